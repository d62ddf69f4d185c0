"""Declaring parameters, their layers, and editing them."""

import enum
from typing import Literal

import pydantic
import pytest

from cheetah import InputError, Robot, load_robot, parameter
from robot import RobotController, RobotRunner


class Side(enum.Enum):
    LEFT = "left"
    RIGHT = "right"


class Tunable(RobotController):
    class Parameters(RobotController.Parameters):
        depth: float = 0.2
        count: int = pydantic.Field(3, ge=1, le=9)
        side: Side = Side.LEFT
        wave: Literal["sine", "square"] = "sine"
        gains: tuple[float, float] = (1, 2)
        lift: float = parameter(lambda robot: robot.weight / 4, "Force per leg", "N", gt=0)
        rows: int = parameter(4, "Size of a buffer", at_start=True)


def values(runner):
    sets = runner.parameters.describe().values()
    return {name: value for each in sets for name, value in each["values"].items()}


def test_layers_are_class_then_robot_description_then_edits():
    small, large = (values(RobotRunner(Tunable, name)) for name in ("m", "3"))
    assert large["lift"] == pytest.approx(load_robot("3").mass * 9.81 / 4)
    assert small["lift"] < large["lift"] and small["depth"] == large["depth"] == 0.2

    given = {"parameters": {"lift": 7, "Depth": 0.1, "of_another_controller": 1}}
    runner = RobotRunner(Tunable, Robot(load_robot("m").description.model_copy(update=given)))
    runner.set_parameters({"depth": 0.3})
    assert (values(runner)["lift"], values(runner)["depth"]) == (7, 0.3)


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ({"depth": float("nan")}, "depth: got nan; expected a finite number"),
        ({"depth": "deep"}, "depth: got 'deep'; expected a finite number"),
        ({"depth": True}, "depth: got 'true'; expected a finite number"),
        ({"count": 10}, "count: got 10; expected a whole number, at least 1 and at most 9"),
        ({"side": "up"}, "side: got 'up'; expected left or right"),
        ({"wave": "sin"}, "Did you mean 'sine'?"),
        ({"gains": [1]}, "gains: got [1]; expected a list of 2 entries"),
        ({"lift": 0}, "lift: got 0; expected a finite number, above 0 (N)"),
        ({"deepth": 1}, "Did you mean 'depth'?"),
        ({"depth": 1, "Depth": 2}, "'depth' is given twice"),
        ({"controller_dt": 1}, "controller_dt: got 1"),
    ],
)
def test_an_edit_applies_whole_or_not_at_all(edit, said):
    runner = RobotRunner(Tunable, "m")
    before = values(runner)
    with pytest.raises(InputError) as refusal:
        runner.set_parameters({"sensor_timeout": 0.5, "rows": 5} | edit)
    assert said in str(refusal.value)
    assert values(runner) == before


@pytest.mark.parametrize(("name", "value"), [("rows", 5), ("controller_dt", 0.001)])
def test_some_are_fixed_at_the_start(name, value):
    runner = RobotRunner(Tunable, "m")
    runner.set_parameters({name: value})
    runner.start()
    runner.set_parameters({name: value, "side": "right"})
    assert runner.controller.parameters.side is Side.RIGHT
    with pytest.raises(InputError, match="fixed"):
        runner.set_parameters({name: 2 * value})


def test_a_name_of_the_robots_set_is_refused():
    class Clashing(RobotController):
        class Parameters(RobotController.Parameters):
            controller_dt: float = 1.0

    with pytest.raises(InputError, match="controller_dt is a robot parameter"):
        RobotRunner(Clashing, "m")


def test_parameters_of_another_base_are_explained():
    class Foreign(RobotController):
        class Parameters(pydantic.BaseModel):
            depth: float = 1.0

    with pytest.raises(InputError, match="must inherit"):
        RobotRunner(Foreign, "m")


def test_a_default_that_an_edit_could_not_give_is_refused_at_once():
    class Unbounded(RobotController):
        class Parameters(RobotController.Parameters):
            limit: float = float("inf")

    with pytest.raises(InputError, match="default parameters: limit: got inf; expected a finite"):
        RobotRunner(Unbounded, "m")
