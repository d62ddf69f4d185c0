"""A controller on emulated hardware, each in processes of its own, on the wall clock."""

import contextlib
import json
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from robot.link.address import LinkError

_PATIENCE = 180.0  # [s] for any one thing to happen, which may include compiling


class Program:
    """One of our commands, with what it prints and the JSON that it leaves at its end."""

    def __init__(self, folder: Path, name: str, *arguments: str) -> None:
        """The last argument is the option that takes the JSON file."""
        self._output, self._results = folder / f"{name}.txt", folder / f"{name}.json"
        with self._output.open("wb") as file:
            self.process = subprocess.Popen(
                [sys.executable, "-P", *arguments, self._results],
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )

    @property
    def output(self) -> str:
        """All that it has printed."""
        return self._output.read_text(encoding="utf-8", errors="replace")

    def expect(self, text: str, after: str = "") -> None:
        """Wait until it has printed `text`, later than `after`."""
        deadline = time.monotonic() + _PATIENCE
        while True:
            hopeful = self.process.poll() is None and time.monotonic() < deadline
            if text in self.output[self.output.find(after) :]:
                return
            if not hopeful:
                raise LinkError(f"waited in vain for {text!r}, after:\n{self.output}")
            time.sleep(0.05)

    def end(self) -> None:
        """Ask it to end, and see that it does."""
        self.process.send_signal(signal.SIGTERM)
        try:
            self.process.wait(20.0)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    def results(self) -> dict[str, Any]:
        """End it, and return its JSON."""
        self.end()
        return json.loads(self._results.read_text(encoding="utf-8"))


@contextlib.contextmanager
def rehearsal(
    rig: str, robot: str, controller: str, scenario: dict[str, Any]
) -> Iterator[tuple[Program, Program]]:
    """Yield the emulator and the controller, once the motors are driven."""
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as programs:
        folder = Path(name)
        played, wired = folder / "scenario.yaml", str(folder / "rig.yaml")
        played.write_text(json.dumps(scenario), encoding="utf-8")
        options = ["--rig", rig, "--scenario", str(played), "--write-rig", wired, "--json"]
        emulator = Program(folder, "emulator", "-m", "sim", "emulate", *options)
        programs.callback(emulator.end)
        emulator.expect("Ready.")
        options = ["--rig", wired, "--lcm", "memq://", "--timing"]
        host = Program(folder, "controller", "-m", "robot", controller, robot, "r", *options)
        programs.callback(host.end)
        host.expect("Ready")
        emulator.expect("Motors: driven.")
        yield emulator, host
