"""One thread steps every device. No driver may take the others down with it."""

import threading
import time

import pytest

from robot.hardware.cycle import Cycle, Task
from robot.process import realtime
from robot.process.timing import Timing
from tests.programs import PATIENCE

PERIOD = 0.002


def run(step, enough):
    """Run a device that does `step`, and a bus behind it. Return the cycle and what it said."""
    sent, said, deadline = [], [], time.monotonic() + PATIENCE
    tasks = [Task(n, w, 1, Timing(PERIOD)) for n, w in (("imu", step), ("bus", sent.append))]
    cycle = Cycle(tasks, PERIOD, said.append)
    cycle.run(0.01, lambda: (len(sent) > 20 and enough(said)) or time.monotonic() > deadline)
    assert len(sent) > 20
    return cycle, said


@pytest.fixture(autouse=True)
def _ordinary(monkeypatch):
    monkeypatch.setattr(realtime, "set_priority", lambda _: False)


@pytest.mark.parametrize("spins", [False, True])
def test_the_buses_go_on_when_a_driver_never_returns(spins):
    released, calls = threading.Event(), []

    def hang(now):
        calls.append(now)
        while not released.is_set():
            released.wait(0 if spins else None)

    try:
        cycle, said = run(hang, lambda said: any("imu" in text for text in said))
    finally:
        released.set()
    assert len(calls) == 1 and "The driver of imu is stuck in its step." in said
    assert not cycle.failed


def test_and_when_it_raises():
    cycle, said = run(lambda _: 1 / 0, bool)
    assert cycle.failed and sum("ZeroDivisionError" in text for text in said) == 1
