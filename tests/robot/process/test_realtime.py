import itertools
import os
import time

import numpy as np
import pytest

from cheetah.records import Operator
from robot.hardware.pipe import PacketPipe, pipe_pair
from robot.process import realtime
from robot.process.messages import LinkError
from robot.process.timing import Timing, periods


def test_timing_agrees_with_numpy():
    jitter, work = np.random.default_rng(0).exponential([[50e-6], [400e-6]], (2, 5000))
    timing = Timing(0.002)
    for late, took in zip(jitter, work, strict=True):
        timing.add(10.0, 10.0 + late, 10.0 + late + took)
    summary = timing.summary()
    assert summary["cycles"] == 5000 and summary["missed"] == np.sum(jitter + work > 0.002)
    for name, times in {"jitter": jitter, "work": work}.items():
        expected = 1e6 * np.percentile(times, [50, 99, 100], method="inverted_cdf")
        assert [summary[f"{name}_{k}"] for k in ("p50", "p99", "max")] == pytest.approx(
            expected, abs=6
        )


def test_a_wire_drops_rather_than_waits_and_keeps_order():
    ends, sent, got = pipe_pair(), Operator(), Operator()
    writer, reader = PacketPipe(ends[0]), PacketPipe(ends[1], got)
    queued = 0
    while writer.send_records(sent):
        queued = sent.velocity[0] = queued + 1
    writer.close()
    for number in range(queued):
        assert reader.receive() == {} and got.velocity[0] == number
    with pytest.raises(LinkError):
        reader.receive()
    reader.close()


@pytest.mark.parametrize("cores", [{0}, {0, 1}, {2, 3, 5}, set(range(8))])
@pytest.mark.parametrize("role", ["watchdog", "controller", "takes no cores"])
def test_no_real_time_thread_may_use_the_first_core(cores, role, monkeypatch):
    affinity, policies = set(cores), []
    monkeypatch.setattr(realtime, "_cores", lambda: sorted(cores))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: affinity)
    monkeypatch.setattr(os, "sched_setaffinity", lambda _, new: affinity.intersection_update(new))
    monkeypatch.setattr(os, "sched_setscheduler", lambda _, policy, __: policies.append(policy))
    monkeypatch.setattr(os, "setpriority", lambda *_: None)
    if role != "takes no cores":
        realtime.take_cores(is_watchdog=role == "watchdog")
    assert realtime.set_priority(realtime.WATCHDOG) and affinity
    assert bool(policies) == (len(cores) >= {"watchdog": 2, "controller": 3}.get(role, 99))
    assert not (policies and min(cores) in affinity)


def test_a_cycle_that_overran_is_followed_by_a_rest():
    timing, ends, rests = Timing(0.002), [], []
    for _ in itertools.islice(periods(timing), 4):
        rests += [time.monotonic() - end for end in ends[-1:]]
        time.sleep(0.005)
        ends.append(time.monotonic())
    assert min(rests) >= 176e-6 and timing.skipped >= 3
