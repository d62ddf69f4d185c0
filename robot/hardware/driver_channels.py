"""The original's raw LCM channels: what the drivers last sent and received."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cheetah.jit import Array, Integers, Record, shape, stage
from cheetah.math.rotations import rotation_from_quat, rpy_from_rotation
from cheetah.model.description import JOINT_KINDS
from robot.drivers.ethercat.codec import COMMAND, DATA, word_index
from robot.drivers.ethercat.driver import EthercatDriver
from robot.drivers.imu.microstrain import Microstrain
from robot.drivers.imu.microstrain_stream import MipStream
from robot.drivers.imu.vectornav import VectorNav
from robot.drivers.joint_table import POSITION, VELOCITY, JointTable
from robot.drivers.registry import Drivers
from robot.drivers.spine.codec import Transfer
from robot.drivers.spine.driver import SpineDriver
from robot.rig.format import JOINTS

# An LCM field's name has {} for the joint, or for the axis.
_SPI_COMMAND = ("q_des_{}", "qd_des_{}", "kp_{}", "kd_{}", "tau_{}_ff")
_ECAT_COMMAND = {
    "q_des": "q_des_{}",
    "qd_des": "qd_des_{}",
    "kp_joint": "kp_joint_{}",
    "kd_joint": "kd_joint_{}",
    "tau_ff": "tau_{}_ff",
}
_ECAT_JOINTS = {"q": "q_{}", "dq": "dq_{}", "tau": "tau_{}", "tau_des": "tau_des_{}"}
_ECAT_AXES = {"position": "{}", "velocity": "d{}", "force": "f{}"}
_ECAT_COUNTERS = ("loop_count_ti", "ethercat_count_ti", "microtime_ti")


class _Spi(Record):
    command: Array = shape(5, 3, 4)  # by row, kind of joint and leg
    data: Array = shape(2, 3, 4)
    sent_flags: Array = shape(4)
    flags: Array = shape(4)
    status: Array = shape(1)  # cycles × 65536, as an int32


class _Places(Record):
    """Of each joint of a board."""

    leg: Integers = shape(6)
    kind: Integers = shape(6)
    slot: Integers = shape(6)
    counts_cycles: bool  # it is the first board


class _Microstrain(Record):
    rpy: Array = shape(3)  # [rad]
    counts: Array = shape(2)  # of good packets, and of bad ones


class _Channels:
    """The channels that a rig has, with the arrays behind their fields."""

    def __init__(self, drivers: Drivers) -> None:
        self.types: dict[str, str] = {}
        self.sources: dict[str, dict[str, Array]] = {}
        self._updates: list[Callable[[], None]] = []
        buses = drivers.buses.values()
        if boards := [bus for bus in buses if isinstance(bus, SpineDriver)]:
            self._add_spine(boards)
        if chains := [bus for bus in buses if isinstance(bus, EthercatDriver)]:
            self._add_ethercat(chains[0])
        if isinstance(drivers.imu, Microstrain):
            self._add_microstrain(drivers.imu)
        if isinstance(drivers.imu, VectorNav):
            self._add_vectornav(drivers.imu)

    def refresh(self) -> None:
        """Copy the drivers' latest into `sources`."""
        for update in self._updates:
            update()

    def _add(self, channel: str, kind: str, fields: dict[str, Array]) -> None:
        self.types[channel] = kind
        self.sources[channel] = fields

    def _add_spine(self, boards: Sequence[SpineDriver]) -> None:
        spi = _Spi()
        sent = _rows(_SPI_COMMAND, spi.command) | {"flags": spi.sent_flags}
        self._add("spi_command", "spi_command_t", sent)
        more = {"flags": spi.flags, "spi_driver_status": spi.status}
        self._add("spi_data", "spi_data_t", _rows(("q_{}", "qd_{}"), spi.data) | more)
        places = [_places(board) for board in boards]
        places[0].counts_cycles = True
        for board, place in zip(boards, places, strict=True):
            self._updates.append(
                functools.partial(_copy_board, board.table, board.frames, place, spi)
            )

    def _add_ethercat(self, chain: EthercatDriver) -> None:
        """The entries are the slaves in the order of the chain, as they are on the wire."""
        count = len(chain.inputs) // DATA.itemsize
        command = np.zeros(4, COMMAND)
        data = np.zeros(4, DATA)
        fields = {name: command[name] for name in ("enable", "max_torque")}
        floats, copy_command = _as_rows(command, _split(command, _ECAT_COMMAND, JOINT_KINDS))
        self._add("ecat_cmd", "ecat_command_t", fields | floats)
        low_halves = data.view("<i2").reshape(4, -1)
        fields = {name: low_halves[:, 2 * word_index(DATA, name, 0)] for name in _ECAT_COUNTERS}
        views = _split(data, _ECAT_AXES, "xyz") | _split(data, _ECAT_JOINTS, JOINT_KINDS)
        floats, copy_data = _as_rows(data, views)
        self._add("ecat_data", "ecat_data_t", fields | floats)
        sent = command[:count].view("u1").data
        received = data[:count].view("u1").data

        def update() -> None:
            sent[:] = chain.outputs
            received[:] = chain.inputs

        self._updates += [update, copy_command, copy_data]

    def _add_microstrain(self, imu: Microstrain) -> None:
        stream = imu.stream
        rest = _Microstrain()
        fields = {"quat": stream.quat, "omega": stream.vectors[0], "acc": stream.vectors[1]}
        fields |= {"rpy": rest.rpy, "good_packets": rest.counts[:1], "bad_packets": rest.counts[1:]}
        self._add("microstrain", "microstrain_lcmt", fields)
        self._updates.append(functools.partial(_describe_microstrain, stream, rest))

    def _add_vectornav(self, imu: VectorNav) -> None:
        """It is in the sensor's axes, and sent only when a packet has come."""
        row = np.zeros(12)  # the last is the count of packets at the last refresh
        fields = {"q": row[:4], "w": row[4:7], "a": row[7:10], "due": row[10:11]}
        self._add("hw_vectornav", "vectornav_lcmt", fields)

        def update() -> None:
            (w, x, y, z), count = imu.quat, imu.good
            row[:] = (x, y, z, w, *imu.omega, *imu.accel, count != row[11], count)

        self._updates.append(update)


def raw_channels(
    drivers: Drivers,
) -> tuple[dict[str, str], dict[str, dict[str, Array]], Callable[[], None]]:
    """Return a Feed's `types` and `sources`, and what to call before each of its writes."""
    channels = _Channels(drivers)
    return channels.types, channels.sources, channels.refresh


def _places(board: SpineDriver) -> _Places:
    places = _Places()
    for i, (name, joint) in enumerate(board.joints.items()):
        places.leg[i], places.kind[i] = divmod(JOINTS.index(name), 3)
        places.slot[i] = (joint.id - 1) // 3
    return places


@stage
def _copy_board(table: JointTable, frames: Transfer, at: _Places, spi: _Spi) -> None:
    for i in range(table.count):
        leg = at.leg[i]
        for row in range(5):
            spi.command[row, at.kind[i], leg] = table.targets[row, i]
        spi.data[0, at.kind[i], leg] = table.readings[POSITION, i]
        spi.data[1, at.kind[i], leg] = table.readings[VELOCITY, i]
        spi.sent_flags[leg] = frames.sent_flag
        spi.flags[leg] = frames.flags[at.slot[i]]
    if at.counts_cycles:
        spi.status[0] = (spi.status[0] + 2**16 + 2**31) % 2**32 - 2**31


@stage
def _describe_microstrain(stream: MipStream, out: _Microstrain) -> None:
    out.rpy[:] = rpy_from_rotation(rotation_from_quat(stream.quat))
    out.counts[0] = stream.good
    out.counts[1] = stream.bad


def _rows(patterns: Sequence[str], table: Array) -> dict[str, Array]:
    """Return a view of the four legs for each row and each kind of joint."""
    return {
        pattern.format(kind): row[joint]
        for pattern, row in zip(patterns, table, strict=True)
        for joint, kind in enumerate(JOINT_KINDS)
    }


def _split(
    images: NDArray[Any], patterns: dict[str, str], entries: Sequence[str]
) -> dict[str, Array]:
    """Return a view of the four slaves for each entry of each triple."""
    return {
        pattern.format(entry): images[field][:, index]
        for field, pattern in patterns.items()
        for index, entry in enumerate(entries)
    }


def _as_rows(
    images: NDArray[Any], views: dict[str, Array]
) -> tuple[dict[str, Array], Callable[[], None]]:
    """Return plain arrays for views of float32 in `images`, and what fills all of them at once."""
    words = images.view("<f4")
    firsts = [(view.ctypes.data - words.ctypes.data) // words.itemsize for view in views.values()]
    places = np.add.outer(firsts, np.arange(0, len(words), len(words) // len(images)))
    table = np.zeros(places.shape)
    return dict(zip(views, table, strict=True)), lambda: np.copyto(table, words.take(places))
