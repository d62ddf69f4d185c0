"""The driver of one CAN bus of MIT-frame motors."""

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from cheetah.files.errors import InputError, located
from robot.drivers.base import NEVER, MotorDriver, MotorReadings
from robot.drivers.can import codec
from robot.drivers.can.codec import ENTER, EXIT, KD_RANGE, KP_RANGE, NEUTRAL
from robot.drivers.can.port import CanOptions, open_can
from robot.drivers.joint_map import JointMap, Ranges
from robot.rig.format import Device, JointWiring
from robot.rig.motor_presets import motor_of

MOST_LOAD = 0.9  # of the bus's time, in the worst case. The rest is for retries
# What every motor gets on successive steps. Each frame is repeated, in case one is lost.
_ENABLING = (ENTER, NEUTRAL, ENTER, NEUTRAL, ENTER)
_DISABLING = (NEUTRAL, NEUTRAL, EXIT, EXIT)  # neutral first, or a motor keeps its gains
_EXIT_EVERY = 50  # steps while disabled, for a motor that was out of reach before
_ENTER_TIME = 0.1  # [s] that a motor has to say that it is enabled
_MOST_FRAMES = 64  # read in one step, so that a babbling bus cannot hold the thread


class CanDriver(MotorDriver):
    """Sends each motor one frame per step. On a real bus, its reply is read by the next step."""

    Options = CanOptions  # type: ignore[assignment]

    def __init__(
        self, device: Device, joints: Mapping[str, JointWiring], period: float, port: Any = None
    ) -> None:
        super().__init__(device, joints, period, port)
        self._ids = [joint.id for joint in joints.values()]
        self.motors = []
        for name, joint in joints.items():
            with located(f"joints.{name}.motor"):
                self.motors.append(motor_of(joint))
        ranges = [
            Ranges(
                motor.position_range, motor.velocity_range, KP_RANGE, KD_RANGE, motor.torque_range
            )
            for motor in self.motors
        ]
        self._map = JointMap(joints, ranges)
        count = len(joints)
        self._senders = self._find_senders()
        self._identifiers = {identifier for identifier, _ in self._senders}
        self.load = self._checked_load()  # the share of the bus's time, in the worst case
        self.replies: list[codec.Reply | None] = [None] * count  # the last of each joint's motor
        self._reply_counts = [0] * count
        self._heard = [[NEVER, 0.0, 0.0, 0.0, np.nan] for _ in joints]  # time, and the reply
        self._faults = [""] * count
        self._has_entered = [False] * count
        self._sent: Sequence[bytes] = [b""] * count
        self._enable = False
        self._switched_at = NEVER
        self._steps = 0
        self._sequence: Iterator[bytes] = iter(())

    @property
    def address(self) -> object:
        return self.options.interface, self.device.port, self.options.passed_on

    def answered(self) -> list[float]:
        """Return the share of its frames that each motor has answered, however late."""
        return [count / max(self._steps, 1) for count in self._reply_counts]

    def _find_senders(self) -> dict[tuple[int, int], int]:
        """Return the index of the joint that a reply is from, by its identifier and first byte."""
        senders: dict[tuple[int, int], int] = {}
        for index, (name, joint) in enumerate(self.joints.items()):
            motor = self.motors[index]
            place = f"joints.{name}.id: got {joint.id}"
            identifiers = codec.reply_identifiers(motor, joint.id, self.options.master_id)
            if joint.id in self.options.master_id:
                raise InputError(f"{place}, the bus's master_id. It would obey the others' replies")
            for key in ((i, b) for i in identifiers for b in codec.first_bytes(motor, joint.id)):
                if (other := senders.setdefault(key, index)) != index:
                    raise InputError(
                        f"{place}, whose replies look like those of {self._map.names[other]}. "
                        "A Damiao motor tells only the low four bits of its ID"
                    )
        return senders

    def _checked_load(self) -> float:
        times = [codec.exchange_bits(motor) / self.options.bitrate for motor in self.motors]
        load = sum(times) / self.period
        if load > MOST_LOAD:
            bus = next(iter(self.joints.values())).bus
            terms = [f"{1e6 * t:.0f}" for t in times]
            raise InputError(
                f"buses.{bus}: overloaded. Its {len(times)} motors need {' + '.join(terms)} = "
                f"{1e6 * sum(times):.0f} µs of every {1e6 * self.period:.0f} µs, which is "
                f"{load:.0%}; expected at most {MOST_LOAD:.0%}. "
                "Spread them over more buses, or raise controller_dt"
            )
        return load

    def open(self) -> None:
        import can

        self._message = can.Message
        self._errors = (can.CanError, OSError)
        if self.port is None:
            self.port = open_can(self.device.port, self.options)
        self._disable_now()  # an earlier run may have left them enabled

    def step(self, now: float) -> None:
        targets, enable = self.commands
        if enable != self._enable:
            self._enable = enable
            self._sequence = iter(_ENABLING if enable else _DISABLING)
            self._switched_at = now
            self._has_entered = [False] * len(self._ids)
        frame = next(self._sequence, None)
        fault = ""
        self._steps += 1
        self.is_enabled = enable and frame is None
        if self.is_enabled:
            targets, fault = self._map.checked(targets)
            rows = zip(self.motors, self._map.to_motor(targets).T.tolist(), strict=True)
            self._send([codec.encode_command(motor, *row) for motor, row in rows])
        else:
            self._send([frame or (NEUTRAL if self._steps % _EXIT_EVERY else EXIT)] * len(self._ids))
        for message in self._receive():
            self._take(message, now)
        times, position, velocity, torque, temperature = np.array(self._heard).T
        q, qd = self._map.to_joint(position, velocity)
        self.torque = self._map.to_joint_torque(torque)
        fault = next(filter(None, self._faults), fault)
        self.readings = MotorReadings(times, q, qd, temperature, fault)

    def close(self) -> None:
        if self.port is not None:
            if hasattr(self, "_message"):  # it was opened
                self._disable_now()
            self.port.shutdown()
            self.port = None
            self.is_enabled = False

    def _disable_now(self) -> None:
        for frame in _DISABLING:
            self._send([frame] * len(self._ids))
            time.sleep(self.period)
            self._receive()

    def _send(self, frames: Sequence[bytes]) -> None:
        self._sent = frames
        for motor_id, data in zip(self._ids, frames, strict=True):
            message = self._message(arbitration_id=motor_id, is_extended_id=False, data=data)
            try:  # noqa: SIM105, as `suppress` costs more than the encoding
                self.port.send(message, 0)
            except self._errors:  # nobody acknowledges, and the adapter's queue is full
                pass

    def _receive(self) -> list[Any]:
        messages: list[Any] = []
        try:
            while len(messages) < _MOST_FRAMES and (message := self.port.recv(0)) is not None:
                messages.append(message)
        except self._errors:
            pass
        return messages

    def _take(self, message: Any, now: float) -> None:
        identifier = message.arbitration_id
        data = message.data
        if message.is_error_frame:
            self.bad += 1
            return
        if message.is_extended_id or identifier not in self._identifiers or data in self._sent:
            return  # another device's, or our own: some interfaces echo
        index = self._senders.get((identifier, data[0])) if data else None
        if index is None or not (reply := codec.decode_reply(self.motors[index], data)):
            self.bad += identifier not in self._ids  # which would be a late echo
            return
        self.good = self.good + 1
        self.replies[index] = reply
        fault = reply.fault
        self._reply_counts[index] += 1
        self._heard[index] = [now, reply.position, reply.velocity, reply.torque, reply.temperature]
        if reply.is_enabled:
            self._has_entered[index] = True
        elif reply.is_enabled is False and self.is_enabled and not fault:
            if self._has_entered[index]:
                fault = "the motor has dropped out of motor mode"
            elif now - self._switched_at > _ENTER_TIME:
                fault = "the motor does not enter motor mode"
        self._faults[index] = fault and f"{self._map.names[index]}: {fault}"
