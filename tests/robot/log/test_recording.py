import json
import os
from pathlib import Path

import lcm
import numpy as np
import pytest

from cheetah.files.errors import InputError
from robot.log.analysis.rerun import rerun_log
from robot.log.read.reader import Log
from robot.log.write import black_box, files
from robot.log.write.black_box import BlackBox, faults_folder
from robot.log.write.files import BackgroundFile
from robot.log.write.recorder import Recorder
from robot.process import ring
from sim.engine.run import simulate
from tests.robot.log.conftest import TROT
from tests.robot.log.loops import MINE, Loop


def lcm_events(path):
    return [(e.eventnum, e.timestamp, e.channel, e.data) for e in lcm.EventLog(str(path))]


def test_lcms_reader_and_the_header_alone_give_the_trace(trot):
    path, trace = trot
    numbers, stamps, channels, data = zip(*lcm_events(path), strict=True)
    assert numbers == tuple(range(len(numbers))) and channels[0] == "cheetah_header"
    assert list(stamps) == sorted(stamps) and stamps[-1] - stamps[0] == 2_000_000
    header = json.loads(data[0])
    assert header["format"] == 1 and header["robot"]["name"] == "mini-cheetah"
    assert header["parameters"]["gait"] == "trot" and header["code"]["cheetah-control"]
    dtype = np.dtype([(name, np.dtype(layout)) for name, layout in header["records"].items()])
    ticks = [d for c, d in zip(channels, data, strict=True) if c == "cheetah_tick"]
    ticks = np.frombuffer(b"".join(tick.ljust(dtype.itemsize) for tick in ticks), dtype)
    np.testing.assert_array_equal(ticks["sensors"]["true_position"][:, 0], trace["x"])
    np.testing.assert_array_equal(ticks["report"]["v_world"][:, 1], trace["est_vy"])
    notes = [json.loads(d) for c, d in zip(channels, data, strict=True) if c == "cheetah_note"]
    assert {"set": {"swing_height": 0.08}} in notes
    assert {"simulator": {"simulation_speed": 2}} in notes


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_warns_once_and_changes_nothing(trot, capsys):
    np.testing.assert_array_equal(simulate(TROT, Path("/dev/full")), trot[1])
    assert capsys.readouterr().err.count("No space left on device") == 1


def test_a_refused_run_leaves_an_old_log_alone(tmp_path):
    (path := tmp_path / "old.lcmlog").write_text("old")
    with pytest.raises(InputError):
        simulate({"events": [{"at": 1, "set": {"gait": "hop"}}]}, path)
    assert path.read_text() == "old"


def test_two_writers_do_not_share_a_file(tmp_path, capsys):
    first, second = (Loop(Recorder.to_file(tmp_path / "a")).run(60) for _ in range(2))
    first.run(10).recorder.close()
    second.recorder.close()
    assert "another program is writing to it" in capsys.readouterr().err
    assert len(Log(tmp_path / "a").recording().times) == 70


def test_a_log_cut_anywhere_opens_up_to_its_last_whole_event(trot, tmp_path):
    whole, events = trot[0].read_bytes(), lcm_events(trot[0])
    ends = np.cumsum([28 + len(channel) + len(data) for *_, channel, data in events])
    ticks = np.cumsum([channel == "cheetah_tick" for *_, channel, _ in events])
    cuts = np.random.default_rng(0).integers(ends[10], ends[50], 8)
    for size in [*cuts, *(ends[20] + np.array([-1, 0, 1, 27, 28, 29]))]:
        (path := tmp_path / f"{size}.lcmlog").write_bytes(whole[:size])
        log, last = Log(path), np.searchsorted(ends, size, "right") - 1
        assert log.unread == size - ends[last]
        x = log.recording().read()["true.position"][:, 0]
        np.testing.assert_array_equal(x, trot[1]["x"][: ticks[last]])


def test_zeros_after_a_power_cut_are_left_out(trot, tmp_path):
    (path := tmp_path / "cut").write_bytes(trot[0].read_bytes() + bytes(4096))
    assert (log := Log(path)).unread == 4096 and len(log.recording().times) == 1001


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"format": 1, "controller"', b'"format": 7, "controller"', "needs a later release"),
        (b'"dt": 0.002', b'"dt": 0.0.2', "not JSON"),
        (b'"dt": 0.002', b'"dt": -1.02', "dt: got -1.02"),
        (b'["<f8"', b'["|O8"', "formats"),
        (b'"signals"]', b'"signets"]', "damaged"),
        (b"\xed\xa1\xda\x01", b"t,x,", "not an LCM log"),
    ],
)
def test_a_bad_header_is_named(trot, tmp_path, old, new, message):
    (path := tmp_path / "bad").write_bytes(trot[0].read_bytes().replace(old, new, 1))
    with pytest.raises(InputError, match=message):
        Log(path)


def test_the_ring_wraps_and_refuses_what_does_not_fit():
    with ring.new_segment(100) as segment:
        writer, reader = ring.ByteRing(segment.fd, 100), ring.ByteRing(segment.fd, 100)
    random, held = np.random.default_rng(1), b""
    for _ in range(2000):
        data = random.bytes(random.integers(1, 60))
        fits = len(held + data) <= 100
        assert writer.put(data) == fits
        held += data * fits
        if random.random() < 0.4:
            assert reader.take() == held
            held = b""


def test_ticks_are_whole_and_on_time_past_the_end_of_the_ring(tmp_path):
    Loop(Recorder.to_file(path := tmp_path / "long")).run(4500).recorder.close()
    assert path.stat().st_size > ring.CAPACITY
    stamps = [each.timestamp for each in lcm.EventLog(str(path)) if each.channel == "cheetah_tick"]
    assert np.diff(stamps).tolist() == 4499 * [2000]
    assert rerun_log(Log(path), controller=str(MINE)) == {"same": True, "ticks": 4500}


def test_a_full_ring_leaves_a_gap_that_a_rerun_owns_up_to(tmp_path):
    loop = Loop(Recorder.to_file(tmp_path / "gap")).run(4500, polled=False)
    loop.recorder.poll()
    loop.run(20).recorder.close()
    run = (log := Log(tmp_path / "gap")).recording()
    assert sum(note.content.lost for note in run.notes) == 4520 - len(run.times) > 0
    assert "lacks" in rerun_log(log, controller=str(MINE))["doubt"]


def test_a_disk_that_hangs_holds_nobody_up(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BACKLOG", 1000)
    os.mkfifo(path := tmp_path / "pipe")  # opening it waits for a reader
    file = BackgroundFile(path, (said := []).append)
    for _ in range(30):
        file.write(bytes(100))
    assert len(said) == 1 and "does not keep up" in said[0]
    file.finish()
    assert path.read_bytes() == bytes(1100)


def test_the_black_box_has_the_seconds_about_a_fault_and_the_edits_before(monkeypatch, capsys):
    monkeypatch.setattr(black_box, "BEFORE", 1)
    monkeypatch.setattr(black_box, "AFTER", 0.5)
    loop = Loop(Recorder(box := BlackBox(print))).run(100)
    loop.runner.set_parameters({"depth": 0.1})
    loop.run(1400)
    box.save()
    box.save()
    loop.run(1000).recorder.close()
    (path,) = faults_folder().iterdir()
    assert str(path) in capsys.readouterr().out
    assert [event[0] for event in lcm_events(path)] == list(range(len(lcm_events(path))))
    run = (log := Log(path)).recording()
    assert 1.6 < run.times[0] <= 2.0 and 3.4 <= run.times[-1] < 3.8
    np.testing.assert_allclose(np.diff(run.times), 0.002)
    assert run.notes[0].content.set == {"depth": 0.1}
    assert np.abs(run.read()["signal.bend"] - 0.8).max() <= 0.1
    outcome = rerun_log(log, controller=str(MINE))
    assert outcome["tick"] == run.first_tick == round(run.times[0] / 0.002)
    assert "begins in mid-run" in capsys.readouterr().out


def test_an_early_fault_is_saved_whole_and_only_the_oldest_files_go(monkeypatch):
    monkeypatch.setattr(black_box, "MAX_FILES", 2)
    faults_folder().mkdir(parents=True)
    for name in ("fault-20010101T000000Z", "fault-20020101T000000Z", "fault-to-keep"):
        (faults_folder() / f"{name}.lcmlog").touch()
    loop = Loop(Recorder(box := BlackBox(print))).run(200)
    box.save()
    loop.recorder.close()
    old, new, kept = sorted(faults_folder().iterdir())
    assert "2002" in old.name and "keep" in kept.name
    assert rerun_log(Log(new), controller=str(MINE)) == {"same": True, "ticks": 200}
