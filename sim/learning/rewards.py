"""The reward: a weighted sum of terms, each a NumPy function of all the robots at once."""

import dataclasses
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

from cheetah.files.errors import InputError, located, spelled_out
from cheetah.files.reader import read_yaml
from cheetah.files.schema import FileModel, validate
from cheetah.files.shipped import find_file
from cheetah.jit import Array
from cheetah.model.robot import Robot

SHIPPED = "velocity"
_SPEED_WIDTH = 0.25  # × the robot's speed_scale: the error at which the reward is 1/e
_TURN_WIDTH = 0.1  # [rad] per its time_scale, likewise
_TROT = np.array([0.0, 0.5, 0.5, 0.0])  # [turns] by which each leg is ahead of the clock
_SWING_SHARE = 0.46  # of a turn of the clock
_LIFT = 0.28  # × the robot's stand_height, in the middle of a swing
_SWING = 1.2  # × its time_scale: a shorter swing costs
_LONGEST_SWING = 2.5  # × its time_scale: a longer one earns no more


@dataclasses.dataclass
class StepState:
    """The truth at the end of a step. The first axis of each array is the environment."""

    robot: Robot
    dt: float  # [s] of a step
    time: Array  # [s] (n,) since the episode began
    clock: Array | None  # [turns] (n,) from 0 to 1, if the policy has a clock_period
    command: Array  # (n, 3) vx and vy [m/s], and the yaw rate [rad/s]
    position: Array  # [m] (n, 3) world
    rotation: Array  # (n, 3, 3) trunk to world
    v_body: Array  # [m/s] (n, 3)
    omega_body: Array  # [rad/s] (n, 3)
    q: Array  # [rad] (n, 4, 3)
    qd: Array  # [rad/s] (n, 4, 3)
    tau: Array  # [N·m] (n, 4, 3)
    default_pose: Array  # [rad] (4, 3) the policy's
    action: Array  # (n, 12) of this step
    previous_action: Array  # (n, 12)
    foot_position: Array  # [m] (n, 4, 3) world
    foot_velocity: Array  # [m/s] (n, 4, 3) world
    foot_lift: Array  # [m] (n, 4) above where the foot last touched
    foot_force: Array  # [N] (n, 4, 3) world
    contact: NDArray[np.bool_]  # (n, 4) the foot touched the terrain during the step
    air_time: Array  # [s] (n, 4) that the foot had been in the air before the step
    collided: NDArray[np.bool_]  # (n,) a thigh or a shin touched the terrain, or the robot itself
    fell: NDArray[np.bool_]  # (n,) which ends the episode


RewardTerm: TypeAlias = Callable[[StepState], ArrayLike]


def _squares(values: Array) -> Array:
    return np.square(values).reshape(len(values), -1).sum(axis=1)


def _speed_error(s: StepState) -> Array:
    return np.sqrt(_squares((s.v_body - s.command)[:, :2])) / s.robot.speed_scale


def _yaw_rate_error(s: StepState) -> Array:
    return np.abs(s.omega_body[:, 2] - s.command[:, 2]) * s.robot.time_scale


def _height(s: StepState) -> Array:
    soles = np.sort(s.foot_position[..., 2] - s.robot.bodies.foot_radius, axis=1)
    return _squares((s.position[:, 2] - soles[:, :2].mean(axis=1)) / s.robot.stand_height - 1)


def _trot_lift(s: StepState) -> Array:
    """Return how high each foot of a trot is now, from 0 to 1, (n, 4). Told to stand, all are 0."""
    assert s.clock is not None
    swung = (s.clock[:, None] + _TROT) % 1 / _SWING_SHARE
    return np.sin(np.pi * swung) * (swung < 1) * s.command.any(axis=1, keepdims=True)


def _gait(s: StepState) -> Array:
    if s.clock is None:
        return np.zeros_like(s.time)
    return (s.contact == (_trot_lift(s) > 0)).mean(axis=1)


def _foot_lift(s: StepState) -> Array:
    if s.clock is None:
        return np.zeros_like(s.time)
    return _squares(s.foot_lift / (_LIFT * s.robot.stand_height) - _trot_lift(s) ** 1.5)


def _air_time(s: StepState) -> Array:
    swings = np.minimum(s.air_time / s.robot.time_scale, _LONGEST_SWING) - _SWING
    landed = s.contact & (s.air_time > 0)
    return (landed * swings).sum(axis=1) * s.command.any(axis=1) * s.robot.time_scale / s.dt


TERMS: dict[str, RewardTerm] = {  # config/rewards/velocity.yaml says what each is
    "alive": lambda s: ~s.fell,
    "velocity": lambda s: np.exp(-_speed_error(s) / _SPEED_WIDTH),
    "speed_error": _speed_error,
    "yaw_rate": lambda s: np.exp(-_yaw_rate_error(s) / _TURN_WIDTH),
    "yaw_rate_error": _yaw_rate_error,
    "vertical_speed": lambda s: _squares(s.v_body[:, 2] / s.robot.speed_scale),
    "rocking": lambda s: _squares(s.omega_body[:, :2] * s.robot.time_scale),
    "tilt": lambda s: _squares(s.rotation[:, 2, :2]),
    "height": _height,
    "pose": lambda s: _squares(s.q - s.default_pose),
    "torque": lambda s: _squares(s.tau / s.robot.working_torques),
    "action_rate": lambda s: _squares(s.action - s.previous_action),
    "gait": _gait,
    "foot_lift": _foot_lift,
    "air_time": _air_time,
    "slip": lambda s: _squares(
        s.contact[..., None] * s.foot_velocity[..., :2] / s.robot.speed_scale
    ),
    "collision": lambda s: s.collided,
    "fall": lambda s: s.fell / s.dt,
}


class _Weights(FileModel):
    rewards: dict[str, Annotated[float, Field(ge=-1e9, le=1e9)]]


class Rewards:
    """`weights` are a file's, or a mapping that is laid over the shipped file's."""

    def __init__(
        self, weights: str | Path | Mapping[str, float], own: Mapping[str, RewardTerm]
    ) -> None:
        self._terms = TERMS | dict(own)
        if isinstance(weights, Mapping):
            self.weights = self._read(SHIPPED) | self._checked(weights)
        else:
            self.weights = self._read(weights)
        if unused := [name for name in own if name not in self.weights]:
            raise InputError(f"the reward term {unused[0]} has no weight. Give it one in `rewards`")

    def parts(self, state: StepState) -> dict[str, Array]:
        """Return each term's part of this step's reward, (n,): weight × value × dt."""
        parts = {}
        for name, weight in self.weights.items():
            if weight:
                value = np.asarray(self._terms[name](state), float)
                if value.shape != state.time.shape or not np.isfinite(value).all():
                    expected = f"expected finite numbers of the shape {state.time.shape}"
                    raise InputError(f"the reward term {name} gave {value!r:.80}; {expected}")
                parts[name] = weight * state.dt * value
        return parts

    def _read(self, name: str | Path) -> dict[str, float]:
        content = read_yaml(path := find_file("reward", name))
        with located(path):
            return self._checked(content)

    def _checked(self, weights: Mapping[str, float]) -> dict[str, float]:
        named = spelled_out("reward term", weights, self._terms)
        return validate(_Weights, {"rewards": named}).rewards
