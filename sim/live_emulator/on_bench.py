"""Running one motor on a bench, in real time."""

import time
from typing import Any

from cheetah.files.errors import located
from robot.rig.motor_presets import preset
from sim.emulators.can_bus import CanBus
from sim.emulators.motor_bench import BenchMotor, Load
from sim.live_emulator.ports import CanLine, PortServer
from sim.live_emulator.process import in_real_time

_IDLE = 0.002  # [s] between steps, when no frame comes


def emulate_bench(name: str, identifier: int, load: Load) -> dict[str, Any]:
    """Serve until interrupted, and return the results."""
    with located("--bench"):
        motor = BenchMotor(identifier, preset(name), load)
    bus = CanBus([motor])
    began = time.monotonic()

    def catch_up() -> None:
        bus.advance(time.monotonic() - began, ())

    with PortServer("a bench") as board, in_real_time():
        wire = CanLine(board, "bench", bus)
        wire.before_frames = catch_up
        print(
            f"Ready: {name} with ID {identifier}, {load.inertia:g} kg·m², {load.friction:g} N·m "
            f"of friction and {load.damping:g} N·m·s/rad of damping.\n"
            f"It is on python-can's `serial` interface, at {wire.port}\nCtrl-C ends it.",
            flush=True,
        )
        while True:
            board.serve(time.monotonic() + _IDLE)
            catch_up()
    truth = {"motor": name, "id": identifier, **load._asdict()}
    return {"format": 1, **truth, "frames": bus.received, "enabled": motor.enabled}
