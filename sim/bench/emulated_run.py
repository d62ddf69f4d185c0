"""A controller on emulated hardware, each in processes of its own, on the wall clock."""

import contextlib
import json
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from robot.process.messages import LinkError

_PATIENCE = 120.0  # [s] for any one thing to happen, which may include compiling


class Program:
    """One of our commands, with all that it prints kept in the file `output`."""

    def __init__(self, output: Path, *arguments: str | Path) -> None:
        self._output = output
        with output.open("wb") as file:
            self.process = subprocess.Popen(
                [sys.executable, "-Pm", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )

    @property
    def output(self) -> str:
        """All that it has printed."""
        return self._output.read_text(encoding="utf-8", errors="replace")

    def expect(self, text: str, after: str = "", unless: Callable[[], object] = bool) -> None:
        """Wait until it has printed `text`, later than `after`, or raise LinkError."""
        deadline = time.monotonic() + _PATIENCE
        while True:
            hopeful = self.process.poll() is None and time.monotonic() < deadline and not unless()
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


class Emulator(Program):
    """`cheetah-sim emulate`, whose files are in `folder`."""

    def __init__(self, folder: Path, rig: str, scenario: dict[str, Any]) -> None:
        self.rig, self._results, played = (folder / n for n in ("rig.yaml", "json", "play.yaml"))
        played.write_text(json.dumps(scenario), encoding="utf-8")
        files = "--scenario", played, "--write-rig", self.rig, "--json", self._results
        super().__init__(folder / "emulator.txt", "sim", "emulate", "--rig", rig, *files)

    def results(self) -> dict[str, Any]:
        """End it, and return its results."""
        self.end()
        return json.loads(self._results.read_text(encoding="utf-8"))


@contextlib.contextmanager
def emulated_run(
    rig: str, robot: str, controller: str, scenario: dict[str, Any]
) -> Iterator[tuple[Emulator, Program]]:
    """Yield the emulator and the controller, once the motors are driven."""
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as programs:
        emulator = Emulator(Path(name), rig, scenario)
        programs.callback(emulator.end)
        emulator.expect("Ready.")
        options = "r", "--rig", emulator.rig, "--lcm", "memq://"
        host = Program(Path(name, "controller.txt"), "robot", controller, robot, *options)
        programs.callback(host.end)
        host.expect("Ready")
        try:
            emulator.expect("Motors: driven.", unless=lambda: "E-stop" in host.output)
        except LinkError:
            raise LinkError(f"the motors were never driven:\n{host.output}") from None
        yield emulator, host
