import os
import re

import numpy as np
import pytest
import yaml

from cheetah.files.errors import InputError
from robot import RobotRunner
from robot.cli import controller as cli
from robot.parameter_files import MAX_KEYS, read_parameter_file, save_parameter_file, saved_files
from robot.parameters.legacy_keys import DEAD, LIVE, REPLACED
from sim.engine.parameter_router import ParameterRouter
from sim.engine.run import simulate
from tests.reference import shared_file
from user.mit_controller import MITController

SAMPLE = """\
__collection-name__: robot-parameters
controller_dt : 0.001
cheater_mode: 1
Kp_body : [14., 2, .5]
mpc_horizon: 8
imu_process_noise_position: 0.0000001
"""
MEANING = {
    "controller_dt": 0.001,
    "cheater_mode": True,
    "kp_body": (14, 2, 0.5),
    "mpc_horizon": 8,
    "imu_process_noise_position": 1e-7,
}
RESAVED = {
    "as it is": lambda text: text,
    "BOM": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "Chinese": lambda text: "# 参数：机器狗\n" + text.replace("\n", "  # 增益\n"),
    "blank rows": lambda text: text.replace("\n", "\n\n   \n"),
    "tabs": lambda text: (
        "\ufeff\t#\n" + text.replace(": ", "\t:\t").replace("\n", "\t\n\t\r\n \t#\n")
    ),
    "whole floats": lambda text: re.sub(r": (\d+)\n", r": \1.0\n", text),
    "bare points": lambda text: re.sub(r": (\d+)\n", r": \1.\n", text),
    "exponents": lambda text: text.replace("0.0000001", "1e-07").replace(" 0.002", " 2e-03"),
    "repeats": lambda text: text + "".join(f"\n{k}: 77" for k in re.findall(r"(?m)^[\w-]+", text)),
    "upper case": lambda text: re.sub(r"(?m)^[\w-]+", lambda key: key[0].upper(), text),
}
ORIGINALS = [
    "simulator-defaults",
    "mini-cheetah-defaults",
    "cheetah-3-defaults",
    "mc-mit-ctrl-user-parameters",
    "c3-jpos-user-parameters",
    "no-parameters",
    "initial_jpos_ctrl",
]


def in_force(runner):
    return dict(runner.parameters.robot.current) | dict(runner.parameters.user.current)


@pytest.fixture
def runner():
    return RobotRunner(MITController, "mini-cheetah")


@pytest.fixture
def read(runner, tmp_path):
    tuning = ParameterRouter(runner.robot, lambda _: None)
    tuning.connect(None, runner.parameters.describe())

    def read(text=None, path=tmp_path / "file.yaml"):
        if text is not None:
            path.write_bytes(text.encode())
        return read_parameter_file(path, tuning.schemas)

    read.names = list(tuning.schemas)
    return read


def original(name):
    return shared_file(f"original-config/{name}.yaml")


@pytest.mark.parametrize("resave", RESAVED)
def test_a_file_means_the_same_however_it_was_saved(runner, read, resave):
    runner.set_parameters(read(RESAVED[resave](SAMPLE))[0])
    assert in_force(runner).items() >= MEANING.items()


@pytest.mark.parametrize("name", ORIGINALS)
def test_each_key_of_an_original_file_is_loaded_or_accounted_for(read, name):
    text = original(name).read_text()
    keys = {key.lower(): value for key, value in yaml.safe_load(text).items()}
    for resave in RESAVED.values():
        values, warning = read(resave(text))
        assert values == {key: value for key, value in keys.items() if key in read.names}
        assert "unknown" not in warning and "collection name" not in warning
        assert "\n" not in warning and len(warning.partition(": ")[2]) < 400


def test_the_tables_name_only_the_originals_keys():
    keys = {key for name in ORIGINALS for key in yaml.safe_load(original(name).read_text())}
    named = " ".join([*LIVE.values(), DEAD, *REPLACED.values()]).split()
    assert len(named) == len(set(named)) and set(named) - keys == {"num_moving_legs"}


@pytest.mark.parametrize(
    ("robot", "pose", "files"),
    [
        ("mini-cheetah", "standing", ["mini-cheetah-defaults", "mc-mit-ctrl-user-parameters"]),
        ("cheetah-3", "standing", ["cheetah-3-defaults", "default-user-parameters-file"]),
        ("mini-cheetah", "lying", ["mini-cheetah-defaults", "initial_jpos_ctrl"]),
    ],
)
def test_the_robot_walks_with_the_originals_files(robot, pose, files, capsys):
    ready = 5 if pose == "lying" else 0
    events = [
        {"at": 0, "set": {"control_mode": 1}},
        {"at": ready, "set": {"control_mode": 4}, "velocity": [0.5, 0, 0], "ramp": 0.5},
    ]
    paths = [str(original(name)) for name in ["simulator-defaults", *files]]
    scenario = {"robot": robot, "start": {"pose": pose}, "duration": ready + 3, "events": events}
    trace = simulate(scenario | {"parameter_files": paths})
    end = trace[trace["t"] > ready + 2]
    assert np.hypot(end["vx"], end["vy"]).mean() == pytest.approx(0.5, abs=0.1)
    assert not trace["estop"].any() and not end["trunk_contact"].any()
    assert capsys.readouterr().err.count("Warning") == (2 if pose == "lying" else 3)
    if pose == "lying":  # the front right hip swings out toward mid_jpos
        assert trace["q0"][trace["t"] < 3].min() < -1.2


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        ("Kp_bdy: [1, 1, 1]", "unknown: Kp_bdy (did you mean kp_body?)"),
        (
            "kpCOM: 1\nRPC_mu: 1\ndes_p: 1",
            "ignored: kpCOM, RPC_mu and 1 more (dead in the original too)",
        ),
        ("", "it is empty"),
        ("use_rc: 1", "ignored: use_rc (no radio is needed)"),
        ("tau_ff: 1", "ignored: tau_ff (not parameters of what is running)"),
        ("friction: 1\nfriction: 2", "given twice, so the first counts: friction"),
        ("Friction: 1\nfriction: 2", "given twice, so the first counts: Friction"),
        (
            "__collection-name__: user-parameters\ncheater_mode: 1",
            "the collection name is 'user-parameters', not robot-parameters, but keys load by name",
        ),
        (
            "__collection-name__: robot-parameters\ncheater_mode: 1",
            "missing, so left unchanged: controller_dt, imu_process_noise_position, "
            "imu_process_noise_velocity and 4 more",
        ),
    ],
)
def test_a_warning_names_the_cause(read, tmp_path, text, remark):
    assert read(text)[1] == f"{tmp_path / 'file.yaml'}: {remark}"


def test_the_first_spelling_of_a_key_wins(read):
    assert read("Friction: 1\nfriction: 2")[0] == {"friction": 1}


def test_a_pointer_stands_for_its_target(read, tmp_path):
    (tmp_path / "mine.yaml").write_text("friction: 0.3")
    pointer = '__collection-name__: user-parameter-file\nfile_name : "mine.yaml"'
    assert read(pointer) == ({"friction": 0.3}, "")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file_name: file.yaml", "points at yet another"),
        ("file_name: gone.yaml", "no such parameter file"),
        ("file_name: [1]", "expected the name of a parameter file"),
        ("".join(f"k{i}: 1\n" for i in range(MAX_KEYS + 1)), "limit of 500 keys"),
    ],
    ids=["loop", "gone", "list", "large"],
)
def test_bad_files_are_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_what_is_saved_comes_back_with_f_but_for_the_mode(runner, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("robot.parameter_files.user_config_path", lambda name: tmp_path / name)
    runner.set_parameters(MEANING | {"friction": 0.1 + 0.2, "gait": "pace", "control_mode": 4})
    paths = saved_files("mini-cheetah", "MITController")
    for path, (kind, each) in zip(paths, runner.parameters.describe().items(), strict=True):
        save_parameter_file(path, each["values"], kind)
    assert "control_mode" not in paths[0].read_text()
    fresh = RobotRunner(MITController, "mini-cheetah")
    cli._load_saved(fresh)
    assert in_force(fresh) == in_force(runner) | {"control_mode": 0}
    assert capsys.readouterr().err == ""


def test_f_loads_the_originals_files_but_starts_no_motion(runner, tmp_path, monkeypatch):
    monkeypatch.setattr("robot.parameter_files.user_config_path", lambda name: tmp_path)
    robot, user = saved_files("mini-cheetah", "MITController")
    robot.parent.mkdir()
    robot.write_text("control_mode: 4\n" + original("cheetah-3-defaults").read_text())
    user.write_text(original("mc-mit-ctrl-user-parameters").read_text().replace("500,", "321,"))
    cli._load_saved(runner)
    expected = {"control_mode": 0, "controller_dt": 0.001, "kp_foot": (321, 321, 500)}
    assert in_force(runner).items() >= expected.items()


def test_every_kind_of_value_round_trips(tmp_path):
    values = {"a": 5e-324, "b": [1e22, -1 / 3], "c": "1e5", "d": None, "e": '步 "#: \n', "f": 2}
    save_parameter_file(tmp_path / "a.yaml", values)
    assert read_parameter_file(tmp_path / "a.yaml", {name: {} for name in values}) == (values, "")


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "a.yaml").write_text("a: 1")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space"):
        save_parameter_file(path, {"a": 2})
    assert path.read_text() == "a: 1" and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(("text", "kept"), [("a: 1", 0), ("a: 1  # why", 1), ("a: 1\ndes_p: 2", 1)])
def test_a_save_keeps_the_old_file_if_it_had_more(tmp_path, text, kept):
    (path := tmp_path / "a.yaml").write_text(text)
    for value in (2, 3):
        save_parameter_file(path, {"a": value})
    assert [each.read_text() for each in tmp_path.glob("a.*.yaml")] == [text] * kept
