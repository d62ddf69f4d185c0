"""A controller on emulated hardware, each in processes of its own, on the wall clock."""

import contextlib
import ctypes
import fcntl
import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from robot.hardware.results import RunResults, Stop
from robot.process.local_socket import NAME_VARIABLE
from robot.process.messages import LinkError

TROT = {  # a scenario: at 1 m/s from 2 s on
    "duration": 3600,
    "events": [{"set": {"control_mode": 4}}, {"at": 1, "velocity": [1, 0, 0], "ramp": 1}],
}
_PATIENCE = 120.0  # [s] for any one thing to happen, which may include compiling
_DROP_CAPABILITY = 24  # PR_CAPBSET_DROP
_CAPABILITIES = 14, 23  # CAP_IPC_LOCK and CAP_SYS_NICE


def _give_up_privileges() -> None:
    for capability in _CAPABILITIES:
        ctypes.CDLL(None).prctl(_DROP_CAPABILITY, capability)  # only root can, or needs to
    for limit in (resource.RLIMIT_RTPRIO, resource.RLIMIT_NICE, resource.RLIMIT_MEMLOCK):
        resource.setrlimit(limit, (0, 0))


class Program:
    """One of our commands, with all that it prints kept in the file `output`."""

    def __init__(self, output: Path, *arguments: str | Path, ordinary: bool = False) -> None:
        """An `ordinary` one has no right to real-time priority or locked memory, even as root."""
        self._output = output
        folder = str(output.parent)
        # Its black boxes must not replace a robot's, nor its socket a simulator's.
        apart = {"XDG_STATE_HOME": folder, NAME_VARIABLE: folder}
        with output.open("wb") as file:
            fcntl.flock(file, fcntl.LOCK_EX)  # held until the last process with this file ends
            self.process = subprocess.Popen(
                [sys.executable, "-Pm", *arguments],
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                start_new_session=True,
                env=os.environ | apart,
                preexec_fn=_give_up_privileges if ordinary else None,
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
        """Ask it to end, and see that it does, with the processes that it has started."""
        self.process.send_signal(signal.SIGTERM)
        try:
            self.process.wait(20.0)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        deadline = time.monotonic() + _PATIENCE
        while self._is_output_open():  # such as by a watchdog that is saving a black box
            if time.monotonic() > deadline:
                raise LinkError(f"a process has outlived its program, after:\n{self.output}")
            time.sleep(0.05)

    def _is_output_open(self) -> bool:
        with self._output.open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False


class Emulator(Program):
    """`cheetah-sim emulate`, whose files are in `folder`."""

    def __init__(self, folder: Path, rig: str, scenario: dict[str, Any], ordinary: bool) -> None:
        self.rig, self._results, played = (folder / n for n in ("rig.yaml", "json", "play.yaml"))
        played.write_text(json.dumps(scenario), encoding="utf-8")
        files = "--scenario", played, "--write-rig", self.rig, "--json", self._results
        super().__init__(
            folder / "emulator.txt", "sim", "emulate", "--rig", rig, *files, ordinary=ordinary
        )

    def results(self) -> dict[str, Any]:
        """End it, and return its results."""
        self.end()
        return json.loads(self._results.read_text(encoding="utf-8"))


class Controller(Program):
    """A controller's program, on a robot."""

    def __init__(self, folder: Path, *arguments: str | Path, ordinary: bool) -> None:
        self._results = folder / "controller.json"
        options = "--json", self._results
        super().__init__(
            folder / "controller.txt", "robot", *arguments, *options, ordinary=ordinary
        )

    def stops(self) -> list[Stop]:
        """Return its e-stops so far."""
        return self._read()["stops"] if self._results.exists() else []

    def results(self) -> RunResults:
        """End it, and return its results. The stop that this causes is left out."""
        stops = self.stops()
        self.end()
        return RunResults(format=1, stops=stops, timing=self._read()["timing"])

    def _read(self) -> RunResults:
        return json.loads(self._results.read_text(encoding="utf-8"))


@contextlib.contextmanager
def emulated_run(
    rig: str,
    robot: str,
    controller: str,
    scenario: dict[str, Any],
    lcm: str = "memq://",
    ordinary: bool = False,
) -> Iterator[tuple[Emulator, Controller]]:
    """Yield the emulator and the controller, once the motors are driven."""
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as programs:
        emulator = Emulator(Path(name), rig, scenario, ordinary)
        programs.callback(emulator.end)
        emulator.expect("Ready.")
        options = "r", "--rig", emulator.rig, "--lcm", lcm
        host = Controller(Path(name), controller, robot, *options, ordinary=ordinary)
        programs.callback(host.end)
        host.expect("Ready")
        try:
            emulator.expect("Motors: driven.", unless=host.stops)
        except LinkError:
            raise LinkError(f"the motors were never driven:\n{host.output}") from None
        yield emulator, host
