"""The deploy.yaml that Unitree's unitree_rl_lab writes beside a trained policy."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeAlias, TypeVar

from pydantic import Field

from cheetah.files.errors import InputError, choose, located, match_name
from cheetah.files.schema import FileModel, validate
from cheetah.policy.terms import History, Number, Range

_MOTORS = [  # in the order of Unitree's SDK
    f"{leg}_{joint}_joint" for leg in ("FR", "FL", "RR", "RL") for joint in ("hip", "thigh", "calf")
]
_TERMS = {
    "base_lin_vel": "linear_velocity",
    "base_ang_vel": "angular_velocity",
    "projected_gravity": "gravity",
    "velocity_commands": "command",
    "keyboard_velocity_commands": "command",
    "joint_pos_rel": "joint_position",
    "joint_vel_rel": "joint_velocity",
    "last_action": "last_action",
    "gait_phase": "clock",
}
_Entry = TypeVar("_Entry")
_Twelve: TypeAlias = Annotated[tuple[_Entry, ...], Field(min_length=12, max_length=12)]


class _Ranges(FileModel):
    lin_vel_x: Range
    lin_vel_y: Range
    ang_vel_z: Range
    heading: Range | None = None  # which only training uses


class _Velocity(FileModel):
    ranges: _Ranges


class _Commands(FileModel):
    base_velocity: _Velocity


class _Action(FileModel):
    scale: _Twelve[Number]
    offset: _Twelve[Number]
    clip: _Twelve[Range] | None = None  # of the targets
    joint_names: Any = None
    joint_ids: None = None  # a list would pick other joints, or another order


class _Actions(FileModel):
    position: _Action = Field(alias="JointPositionAction")


class _Arguments(FileModel):
    command_name: str | None = None
    period: float | None = None  # [s]


class _Observation(FileModel):
    params: _Arguments | None = None
    clip: Range | None = None
    scale: tuple[Number, ...] | None = None
    history_length: History = 1


class _Deploy(FileModel):
    joint_ids_map: _Twelve[Annotated[int, Field(ge=0, le=11)]]  # the motor of each of its joints
    step_dt: float = Field(gt=0)  # [s]
    stiffness: _Twelve[Number]  # by motor
    damping: _Twelve[Number]  # by motor
    default_joint_pos: _Twelve[Number]
    commands: _Commands | None = None
    actions: _Actions
    observations: dict[str, Any]


def is_deploy_file(content: Mapping[str, Any]) -> bool:
    """Return whether a YAML file is one of unitree_rl_lab's."""
    return match_name("joint_ids_map", map(str, content)) is not None


def from_deploy_file(content: Mapping[str, Any]) -> dict[str, Any]:
    """Return the same policy with the keys of our own file, or raise InputError."""
    deploy = validate(_Deploy, content)
    motors = deploy.joint_ids_map
    action = deploy.actions.position
    listed = dict(deploy.observations)
    by_instant = listed.pop("use_gym_history", False)
    keys: dict[str, Any] = {
        "rate": 1 / deploy.step_dt,
        "joints": [_MOTORS[motor] for motor in motors],
        "default_pose": deploy.default_joint_pos,
        "kp": [deploy.stiffness[motor] for motor in motors],
        "kd": [deploy.damping[motor] for motor in motors],
        "action_scale": action.scale,
        "action_offset": action.offset,
        "target_limits": action.clip,
        "history_layout": "by_instant" if by_instant else "by_term",
        "observation": [],
    }
    if deploy.commands:
        ranges = deploy.commands.base_velocity.ranges
        keys["command_limits"] = ranges.lin_vel_x, ranges.lin_vel_y, ranges.ang_vel_z
    for name, entries in listed.items():
        with located(f"observations.{name}"):
            term = _TERMS[choose("observation", name, _TERMS)]
            seen = validate(_Observation, entries or {})
            if term == "clock":
                if not (seen.params and seen.params.period):
                    raise InputError("params.period: is missing")
                keys["clock_period"] = seen.params.period
        own = {"scale": seen.scale or 1, "limit": seen.clip, "history": seen.history_length}
        keys["observation"].append({"term": term, **own})
    return keys
