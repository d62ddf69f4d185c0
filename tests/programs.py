"""Running the project's commands as real processes."""

import signal
import subprocess
import sys
import time
from pathlib import Path

PATIENCE = 90  # [s] before a program counts as hung, however busy the machine is


class Program:
    """A command of this environment, with all that it prints kept in a file."""

    def __init__(self, log, name, *arguments, prefix=()):
        """`name` may also be a full path. `prefix` is a command that runs it."""
        self._log = log
        with log.open("w") as file:
            self.process = subprocess.Popen(
                [*prefix, Path(sys.executable).parent / name, *map(str, arguments)],
                cwd=log.parent,
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                start_new_session=True,  # a process group, as a terminal would give it
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )

    @property
    def output(self):
        return self._log.read_text()

    @property
    def running(self):
        return self.process.poll() is None

    def expect(self, text, count=1, within=PATIENCE):
        deadline = time.monotonic() + within
        while True:
            hopeful = self.running and time.monotonic() < deadline
            if self.output.count(text) >= count:
                return self
            assert hopeful, f"{text!r} is not in:\n{self.output}"
            time.sleep(0.02)

    def status(self, within=PATIENCE):
        return self.process.wait(within)


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def xdotool(*arguments):
    done = subprocess.run(["xdotool", *arguments], capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
