"""Wiring: a wire for every emulated device, and the rig file that leads to them."""

import os
from pathlib import Path
from typing import Any

import yaml

from cheetah.files.kinds import head
from cheetah.files.outputs import Kind, keep_copy, write_text
from cheetah.model.robot import Robot
from robot.rig.format import Rig
from sim.emulators.bus import Bus
from sim.emulators.can_bus import CanBus
from sim.emulators.go2.board import Go2Board
from sim.emulators.hardware import EmulatedHardware, option_number
from sim.emulators.spine_board import SpineBoard
from sim.emulators.ti_board import TiChain
from sim.live_emulator.dds import DdsLine
from sim.live_emulator.ports import CanLine, Line, PortServer, SerialLine, SpiLine
from sim.live_emulator.veth import EthercatLine

TITLE = "# Written by `cheetah-sim emulate`. Its ports exist while that runs.\n"
EMULATED_RIG = Kind(
    "a rig that `emulate` wrote", lambda path: head(path).startswith(TITLE.encode())
)
_WIRES: dict[type[Bus], Any] = {SpineBoard: SpiLine, CanBus: CanLine, TiChain: EthercatLine}
_CAN_OPTIONS = ("bitrate", "master_id")  # the others are those of the real adapter


class Wiring:
    """`wires` has each bus by its name, and "imu" and "radio" if they have their own."""

    def __init__(self, hardware: EmulatedHardware, board: PortServer) -> None:
        devices = {"imu": hardware.imu, "radio": hardware.receiver}
        self._serial = {key: SerialLine(board, key, each) for key, each in devices.items() if each}
        self._buses: dict[str, Line] = {}
        for i, (name, bus) in enumerate(hardware.buses.items()):
            if isinstance(bus, Go2Board):
                domain = option_number(hardware.rig.buses[name], "domain", 0)
                self._buses[name] = DdsLine(board, bus, domain)
            else:
                self._buses[name] = _WIRES[type(bus)](board, f"bus{i}", bus)
        self._dds = [wire for wire in self._buses.values() if isinstance(wire, DdsLine)]
        self._board = board
        self.wires: dict[str, Line] = {**self._buses, **self._serial}

    def serve(self, until: float) -> None:
        """Answer the host, at least once, until the monotonic clock reaches `until` [s]."""
        self._board.serve(until)
        for line in self._dds:
            line.poll()

    def flush(self) -> None:
        """Pass on what the devices have sent unasked."""
        for line in self._serial.values():
            line.flush()
        for dds in self._dds:
            dds.flush()

    def write_rig(self, rig: Rig, robot: Robot, path: Path) -> None:
        """Write `rig` with our ports. Whoever waits for the file finds it whole."""
        content = rig.model_dump(mode="json", exclude_unset=True)
        if rig.robot != robot.name:
            content["robot"] = os.path.realpath(str(robot.path))
        for name, device in content["buses"].items():
            wire = self._buses[name]
            options = device.pop("options", {})
            if isinstance(wire, CanLine):
                options = {k: v for k, v in options.items() if k.lower() in _CAN_OPTIONS}
            device["port"] = wire.port
            if options or wire.options:
                device["options"] = options | wire.options
        for key, line in self._serial.items():
            content[key]["port"] = line.port
        text = yaml.safe_dump({"format": 1} | content, sort_keys=False, default_flow_style=None)
        if path.is_file() and path.read_bytes() != (TITLE + text).encode():
            print(f"{path} was different. It is kept as {keep_copy(path).name}.", flush=True)
        write_text(path, EMULATED_RIG, TITLE + text)
