"""The shipped controllers' ranges: wide enough for real files, and nowhere violent."""

import random

import numpy as np
import pytest

from cheetah import InputError
from cheetah.files.shipped import find_file, shipped_names
from robot import RobotRunner
from robot.core.loading import load_controller
from robot.parameter_files import read_parameter_file
from sim import simulate
from tests.reference import shared_file

CONTROLLERS = ["mit", "jpos", "leg-invdyn", "mcspi", "trajectory", "policy"]


def runner_of(controller, robot):
    return RobotRunner(load_controller(controller), robot)


@pytest.mark.parametrize("robot", shipped_names("robot"))
@pytest.mark.parametrize("controller", CONTROLLERS)
def test_no_gain_can_be_a_hundred_times_its_default(controller, robot):
    runner = runner_of(controller, robot)
    values = runner.parameters.values()
    for name in values:
        if {"kp", "kd"} & set(name.split("_")):
            with pytest.raises(InputError, match="at most"):
                runner.set_parameters({name: np.multiply(100, values[name]).tolist()})
    if "swing_height" in values:
        with pytest.raises(InputError, match="at most"):
            runner.set_parameters({"swing_height": runner.robot.stand_height})


@pytest.mark.parametrize("robot", ["mini-cheetah", "cheetah-3"])
@pytest.mark.parametrize(
    ("controller", "name"),
    [
        ("mit", "mc-mit-ctrl-user-parameters"),
        ("mit", "mini-cheetah-defaults"),
        ("mit", "cheetah-3-defaults"),
        ("mit", "initial_jpos_ctrl"),
        ("jpos", "c3-jpos-user-parameters"),
        ("mit", None),
    ],
)
def test_shipped_files_are_within_the_ranges(robot, controller, name):
    own = name is None
    path = find_file("parameter", "detuned") if own else shared_file(f"original-config/{name}.yaml")
    runner = runner_of(controller, robot)
    values, warning = read_parameter_file(path, runner.parameters.schemas())
    assert "beyond" not in warning
    runner.set_parameters(values)


def drawn(schema, generator):
    """Return a value anywhere in a range: at one of its ends, half of the time."""
    schema = schema.get("anyOf", [schema])[0]
    if schema["type"] == "array":
        entries = schema.get("prefixItems") or [schema["items"]] * schema["minItems"]
        return [drawn(entry, generator) for entry in entries]
    if schema["type"] == "boolean":
        return generator.random() < 0.5
    low, high = schema.get("minimum", schema.get("exclusiveMinimum", 0) + 1e-6), schema["maximum"]
    value = generator.choice([low, high, *(generator.uniform(low, high) for _ in "ab")])
    return round(value) if schema["type"] == "integer" else value


def edits(runner, seed, duration):
    """Yield events that each edit four numbers or switches, and that the controller accepts."""
    generator, schemas = random.Random(seed), runner.parameters.schemas()
    names = [
        name
        for name, schema in schemas.items()
        if schema.get("anyOf", [schema])[0]["type"] != "string" and not schema.get("at_start")
        if name not in ("control_mode", "sensor_timeout", "cmpc_gait", "cheater_mode")
    ]
    for at in np.arange(0.6, duration, 0.2):
        changes = {name: drawn(schemas[name], generator) for name in generator.sample(names, 4)}
        try:
            runner.set_parameters(changes)
        except InputError:  # such as a trajectory that is too fast for the motors
            continue
        yield {"at": at, "set": changes}


@pytest.mark.heavy
@pytest.mark.parametrize("robot", ["mini-cheetah", "cheetah-3", "go2"])
@pytest.mark.parametrize(
    ("controller", "first"),
    [
        ("mit", {"control_mode": 1}),
        ("mit", {"control_mode": 3}),
        ("mit", {"control_mode": 4}),
        ("mit", {"control_mode": 52}),
        ("jpos", {"go_home": True}),
        ("leg-invdyn", {"go_home": True}),
        ("mcspi", {"go_home": True}),
    ],
)
def test_edits_anywhere_in_the_ranges_neither_throw_nor_thrash(robot, controller, first):
    runner = runner_of(controller, robot)
    events = [{"set": first, "velocity": [0.5 * (first.get("control_mode") == 4), 0, 0]}]
    events += edits(runner, seed=len(robot), duration=5)
    trace = simulate({"robot": robot, "controller": controller, "duration": 5, "events": events})
    trace, body = trace[trace["t"] > 0.6], runner.robot
    rates = np.abs([trace[f"qd{joint}"] for joint in range(12)])
    assert (rates < 0.95 * body.bodies.no_load_speed.reshape(12, 1)).all()
    if "go_home" not in first:
        apex = trace["z"] + trace["vz"].clip(0) ** 2 / (2 * 9.81)
        assert apex.max() < 1.1 * body.height_range[1]
