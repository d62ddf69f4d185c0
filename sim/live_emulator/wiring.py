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
from sim.emulators.hardware import EmulatedHardware
from sim.emulators.spine_board import SpineBoard
from sim.emulators.ti_board import TiChain
from sim.live_emulator.ports import CanLine, Line, PortServer, SerialLine, SpiLine
from sim.live_emulator.veth import EthercatLine

TITLE = "# Written by `cheetah-sim emulate`. Its ports exist while that runs.\n"
EMULATED_RIG = Kind(
    "a rig that `emulate` wrote", lambda path: head(path).startswith(TITLE.encode())
)
_WIRES: dict[type[Bus], Any] = {SpineBoard: SpiLine, CanBus: CanLine, TiChain: EthercatLine}
_CAN_OPTIONS = ("bitrate", "master_id")  # the others are those of the real adapter


class Wiring:
    """`wires` has each bus by its name, "imu" and "radio"."""

    def __init__(self, hardware: EmulatedHardware, board: PortServer) -> None:
        self._imu = SerialLine(board, "imu", hardware.imu)
        self._radio = SerialLine(board, "radio", hardware.receiver)
        self._buses: dict[str, Line] = {
            name: _WIRES[type(bus)](board, f"bus{i}", bus)
            for i, (name, bus) in enumerate(hardware.buses.items())
        }
        self.wires = self._buses | {"imu": self._imu, "radio": self._radio}
        self.serve = board.serve

    def flush(self) -> None:
        """Pass on what the IMU and the radio have sent."""
        self._imu.flush()
        self._radio.flush()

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
        content["imu"]["port"] = self._imu.port
        content["radio"]["port"] = self._radio.port
        text = yaml.safe_dump({"format": 1} | content, sort_keys=False, default_flow_style=None)
        if path.is_file() and path.read_bytes() != (TITLE + text).encode():
            print(f"{path} was different. It is kept as {keep_copy(path).name}.", flush=True)
        write_text(path, EMULATED_RIG, TITLE + text)
