"""Bad input ends in status 2 and a message that explains it, before anything compiles."""

import signal
from pathlib import Path

import pytest
from click.testing import CliRunner

from cheetah.files.shipped import find_file
from sim.cli.main import main
from sim.recording.trace import COLUMNS

ROBOT = find_file("robot", "mini-cheetah").read_text()
GAIT = "gaits: {hop: {period: 0.3, duty: 0.5, touchdown: [0, 0, 0, 0]}}"
CONTROLLER = "from robot import RobotController\nclass Mine(RobotController): pass\n"


@pytest.fixture
def refusal(tmp_path, monkeypatch):
    """Run s.yaml, with further files, and return the message that refuses it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr("sim.world.world.compile_kernels", lambda: pytest.fail("it compiled"))
    (tmp_path / "folder").mkdir()

    def run(scenario, files=None, arguments=("s.yaml", "--trace", "old.csv")):
        files = {"s.yaml": scenario, "old.csv": ",".join(COLUMNS)} | (files or {})
        for name, text in files.items():
            Path(name).write_text(text)
        result = CliRunner().invoke(main, ["run", *arguments], catch_exceptions=False)
        assert result.exit_code == 2, result.output
        assert {name: Path(name).read_text() for name in files} == files
        return result.stderr

    return run


def assert_says(message, parts):
    assert all(part in message for part in parts.split("|")), message


@pytest.mark.parametrize(
    ("scenario", "parts"),
    [
        ("duration: [1", "line 2|broken YAML"),
        ("start:\n\tyaw: 1", "line 2|tabs"),
        ("- at: 0", "expected lines of the form"),
        ("duration: 1\nduration: 2", "'duration' is given twice|lines 1 and 2"),
        ("duraton: 1", "'duraton'|Did you mean 'duration'?|seed"),
        ("duration: long", "duration: got 'long'|number"),
        ("duration: 1,5", "duration: got '1,5'"),
        ("duration: .nan", "duration: got nan|finite"),
        ("duration: -1", "duration: got -1|above 0"),
        ("duration:", "duration: got nothing"),
        ("seed: 1.5", "seed: got 1.5|whole number"),
        ("link: shared", "'shared'|Did you mean 'shared-memory'?|direct"),
        ("start: lying", "start: got 'lying'|pose, yaw, position"),
        ("start: {pose: lieing}", "start.pose|Did you mean 'lying'?"),
        ("start: {position: [1]}", "start.position: got [1]|2 entries"),
        ("events: {at: 0}", "events: got {'at': 0}|a list"),
        ("events: [{kick: [0, .inf, 0]}]", "events[0].kick[1]: got inf"),
        ("events: [{}, {velocty: [1, 0, 0]}]", "events[1]|Did you mean 'velocity'?"),
        ("events: [{ramp: 1}]", "events[0]|`velocity`"),
        ("events: [{fault: imu_nam}]", "Did you mean 'imu_nan'?"),
        ("events: [{at: 9, set: {gait: trott}}]", "events[0].set|'trott'|'trot'?|pronk"),
        ("events: [{at: 9, set: {gate: trot}}]", "events[0].set|Did you mean 'gait'?"),
        ("events: [{set: {swing_height: .nan}}]", "swing_height: got nan|(m)"),
        ("events: [{set: {body_height: 2}}]", "body_height: got 2|mini-cheetah can reach"),
        ("events: [{set: {control_mode: walk}}]", "control_mode: got 'walk'"),
        ("events: [{set: {dynamics_dt: 1}}]", "dynamics_dt: got 1|at most"),
        ("events: [{at: 1, set: {controller_dt: 0.001}}]", "controller_dt|fixed at 0.002"),
        ("events: [{set: {gait_file: none.yaml}}]", "none.yaml: no such gait file"),
        ("events: [{set: {gait_file: ~nobody-at-all/g.yaml}}]", "no such gait file"),
        ("robot: mini-cheeta", "robot|Did you mean 'mini-cheetah'?|cheetah-3"),
        ("robot: folder", "folder: got a folder"),
        ("robot: ~nobody-at-all/r.yaml", "no such robot file"),
        ('robot: "a\\0b"', "expected a path"),
        ("controller: mti", "controller|Did you mean 'mit'?|file.py:Class"),
        ("controller: none.py:Mine", "none.py: no such controller file"),
        ("parameter_files: [none.yaml]", "none.yaml: no such parameter file"),
    ],
)
def test_scenario(refusal, scenario, parts):
    assert_says(refusal(scenario), f"s.yaml|{parts}")


@pytest.mark.parametrize(
    ("name", "parts"),
    [("ss.yaml", "no such|Did you mean 's.yaml'?"), ("folder", "a folder"), ("dmeo", "'demo'?")],
)
def test_missing_scenario(refusal, name, parts):
    assert_says(refusal("", arguments=[name]), f"{name}|{parts}")


@pytest.mark.parametrize(
    ("old", "new", "parts"),
    [
        ("mass: 3.3", "mas: 3.3", "trunk|Did you mean 'mass'?"),
        ("mass: 3.3", "mass: -3.3", "trunk.mass: got -3.3|above 0"),
        ("name: mini-cheetah", "", "name: is missing"),
        ("[0.011253,", "[-0.011253,", "trunk.inertia|real inertia"),
        ("axis: [1, 0, 0]", "axis: [0, 0, 0]", "legs.FL.joints[0]|axis"),
        ("[0, 0, -0.209]", "[0, 0, -1e300]", "legs.FL.joints[2].position[2]: got -1e+300"),
        ("[0, -0.8, 1.6]", "[0, -46, 92]", "legs.FL|stand: got -46"),
        ("[0, -0.8, 1.6]", "[0, 0, 0]", "legs.FL.stand|bent knee"),
        ("stand_height: 0.29", "stand_height: 2.9", "stand_height: got 2.9|add up to"),
        ("stand_height: 0.29", "stand_height: 0.42", "stand_height|out of reach"),
        ("recovery_search: false", "swing_height: high", "parameters: swing_height: got 'high'"),
    ],
)
def test_robot_file(refusal, old, new, parts):
    assert old in ROBOT
    assert_says(refusal("robot: r.yaml", {"r.yaml": ROBOT.replace(old, new)}), f"r.yaml|{parts}")


def test_massless_legs(refusal):
    lines = [
        f"{line.partition(':')[0]}: {0 if 'mass' in line else [0] * 6}"
        if line.startswith(("          mass:", "          inertia:"))
        else line
        for line in ROBOT.splitlines()
    ]
    message = refusal("robot: r.yaml", {"r.yaml": "\n".join(lines)})
    assert_says(message, "r.yaml: legs.FL.joints[2].link: got mass 0")


@pytest.mark.parametrize(
    ("old", "new", "parts"),
    [
        ("duty: 0.5", "duty: 50", "gaits.hop.duty|got 50|at most 1"),
        ("period", "perod", "gaits.hop|Did you mean 'period'?"),
        ("0, 0, 0, 0", "0, 0", "gaits.hop.touchdown: got [0, 0]|4 entries"),
        ("}}", "", "broken YAML"),
        ("gaits", "stand_height: 29\ngaits", "stand_height: got 29|at most 5"),
        ("hop", "Auto", "auto names the automatic choice"),
        ("hop", "stand", "duty must be 1"),
    ],
)
def test_gait_file(refusal, old, new, parts):
    scenario = "events: [{at: 5, set: {gait_file: g.yaml}}]"
    assert_says(refusal(scenario, {"g.yaml": GAIT.replace(old, new)}), f"g.yaml|{parts}")


def test_parameter_file(refusal):
    message = refusal("parameter_files: [p.yaml]", {"p.yaml": "swing_height: -1"})
    assert_says(message, "p.yaml|swing_height: got -1")


@pytest.mark.parametrize("link", ["direct", "shared-memory"])
@pytest.mark.parametrize(
    ("source", "name", "parts"),
    [
        (CONTROLLER + "def broken(:", "Mine", "line 3: SyntaxError"),
        (CONTROLLER + "import not_installed", "Mine", "line 3|not_installed"),
        (CONTROLLER, "Mien", "Did you mean 'Mine'?"),
        ("x = 1", "Mine", "no subclass of RobotController"),
    ],
)
def test_controller_file(refusal, source, name, parts, link):
    message = refusal(f"controller: c.py:{name}\nlink: {link}", {"c.py": source})
    assert_says(message, f"s.yaml: controller: c.py|{parts}")


@pytest.mark.parametrize("trace", ["s.yaml", "folder/../s.yaml", "r.txt", "g.txt", "link.csv"])
def test_a_trace_may_not_overwrite_an_input(refusal, trace):
    Path("link.csv").symlink_to("s.yaml")
    scenario = "robot: r.txt\nevents: [{set: {gait_file: g.txt}}]"
    message = refusal(scenario, {"r.txt": ROBOT, "g.txt": GAIT}, ["s.yaml", "--trace", trace])
    assert_says(message, f"{trace}|overwrite an input")


@pytest.mark.parametrize("trace", ["nowhere/t.csv", "folder", "old.csv/t.csv"])
def test_a_trace_that_cannot_be_written(refusal, trace):
    assert trace in refusal("", arguments=["s.yaml", "--trace", trace])


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("score estimate --parameters p.txt --json p.txt", "p.txt: this would overwrite"),
        ("bench --json p.txt/times.json", "no folder"),
        ("--at 0 run demo", "go after that word"),
    ],
)
def test_other_commands_check_before_they_work(refusal, arguments, said):
    Path("p.txt").write_text("gait: pace")
    result = CliRunner().invoke(main, arguments.split(), catch_exceptions=False)
    assert result.exit_code == 2 and said in result.stderr
    assert Path("p.txt").read_text() == "gait: pace"


@pytest.mark.parametrize("command", ["sim.cli.main:main", "user.commands:mit_ctrl"])
def test_help_does_not_load_the_compiler(start, command):
    module, function = command.split(":")
    code = f"import atexit, sys, {module}; atexit.register(lambda: print('numba' in sys.modules))"
    program = start("python", "-c", f"{code}; {module}.{function}()", "--help")
    assert program.status() == 0
    assert program.output.startswith("Usage:") and program.output.endswith("False\n")
