import numpy as np
import pytest

from cheetah.records import Operator
from robot.hardware.pipe import PacketPipe, pipe_pair
from robot.process.messages import LinkError
from robot.process.realtime import Timing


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
