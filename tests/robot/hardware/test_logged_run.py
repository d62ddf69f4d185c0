"""The logs of the bridge's real processes, on emulated devices."""

from cheetah.records import StopCause
from robot.log.read.reader import Log
from robot.log.write.black_box import faults_folder
from tests.network import emulate
from tests.programs import until

SCENARIO = """
duration: 3600
start: {pose: lying}
events: [{set: {control_mode: 6}}, {at: 1, fault: radio_lost}]
"""


def test_a_fault_saves_a_black_box_and_the_log_runs_again(start, tmp_path):
    (tmp_path / "scenario.yaml").write_text(SCENARIO)
    emulator = emulate(start, (), tmp_path / "rig.yaml", "--scenario", "scenario.yaml")
    options = "--rig", "rig.yaml", "--log", "run.lcmlog", "--lcm", "memq://"
    controller = start("mit-ctrl", "m", "r", *options).expect("Saving the last")
    whole = tmp_path / "run.lcmlog"
    until(lambda: Log(whole).recording().read()["report.stop_cause"].any())  # it may lag
    for program in (controller, emulator):
        program.process.terminate()
        assert program.status() == 0, program.output

    (box,) = faults_folder().iterdir()
    for path in (whole, box):
        log = Log(path)
        (run,), notice = log.runs, f"E-stop: {StopCause.RADIO_LOST.text}. The legs are damping."
        assert not log.unread and notice in [note.content.notice for note in run.notes]
        ticks = run.read()
        assert ticks["command.kp"].any() and 6 in ticks["report.control_mode"]
        assert StopCause.RADIO_LOST in ticks["report.stop_cause"]
    replay = start("cheetah-sim", "replay", "run.lcmlog", "--rerun")
    assert replay.status() == 0 and "bit for bit" in replay.output, replay.output
