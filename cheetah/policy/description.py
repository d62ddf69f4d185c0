"""The format of a policy file: what a network was trained to see, and what its actions mean."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import Field

from cheetah.files.errors import InputError, folded, located
from cheetah.files.reader import read_yaml
from cheetah.files.schema import FileModel, validate
from cheetah.files.shipped import find_file

TermName = Literal[
    "linear_velocity",
    "angular_velocity",
    "gravity",
    "joint_position",
    "joint_velocity",
    "last_action",
    "command",
    "foot_contact",
    "clock",
]
PER_JOINT = ("default_pose", "kp", "kd", "action_scale")
_SIZES = {
    "joint_position": 12,
    "joint_velocity": 12,
    "last_action": 12,
    "foot_contact": 4,
    "clock": 2,
}  # the others are vectors of three

_Number = Annotated[float, Field(ge=-1e6, le=1e6)]
_Amount = Annotated[float, Field(ge=0, le=1e6)]
_Bound = Annotated[float, Field(gt=0, le=1e9)]
_History = Annotated[int, Field(ge=1, le=200)]
_Numbers = Annotated[tuple[_Number, ...], Field(min_length=12, max_length=12)]
_Amounts = Annotated[tuple[_Amount, ...], Field(min_length=12, max_length=12)]


class Term(FileModel):
    """A part of the observation: scale × its value."""

    term: TermName
    scale: tuple[_Number, ...] = (1.0,)  # one number, or one for each entry
    history: _History | None = None  # in place of the file's

    @property
    def size(self) -> int:
        """Its entries at one instant."""
        return _SIZES.get(self.term, 3)

    @pydantic.field_validator("scale", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        return value if isinstance(value, list | tuple) else (value,)

    @pydantic.model_validator(mode="after")
    def _check_scale(self) -> Self:
        if len(self.scale) not in (1, self.size):
            raise InputError(f"scale: got {len(self.scale)} numbers; expected 1 or {self.size}")
        return self


class PolicyDescription(FileModel):
    """A policy file. Its lists are in the order of `joints`, with the signs of the robot's URDF."""

    format: Literal[1] = 1
    rate: float = Field(ge=1, le=5000)  # [Hz]
    joints: Annotated[tuple[str, ...], Field(min_length=12, max_length=12)]
    default_pose: _Numbers  # [rad]
    kp: _Amounts  # [N·m/rad]
    kd: _Amounts  # [N·m·s/rad]
    action_scale: _Numbers  # [rad] target = default_pose + action_scale × action
    action_limit: _Bound | None = None
    interpolate: bool = False  # move the targets linearly over each period
    observation: list[Term] = Field(min_length=1, max_length=50)
    observation_limit: _Bound | None = None
    history: _History = 1  # instants in the observation
    history_order: Literal["oldest_first", "newest_first"] = "oldest_first"
    history_layout: Literal["by_instant", "by_term"] = "by_instant"
    command_limits: tuple[_Amount, _Amount, _Amount] | None = None  # vx, vy [m/s], yaw rate [rad/s]
    clock_period: _Bound | None = None  # [s]
    _triples: tuple[str, ...] = pydantic.PrivateAttr(())

    @property
    def triples(self) -> tuple[str, ...]:
        """The lists that were given as three numbers. Here they are repeated four times."""
        return self._triples

    @property
    def size(self) -> int:
        """The entries of the whole observation."""
        return sum(term.size * self.history_of(term) for term in self.observation)

    def history_of(self, term: Term) -> int:
        """Return at how many instants a term is seen."""
        return term.history or self.history

    @pydantic.model_validator(mode="wrap")
    @classmethod
    def _note_triples(cls, given: Any, handler: Any) -> Any:
        description = handler(given)
        if isinstance(given, Mapping):
            lists = {
                folded(k) for k, v in given.items() if isinstance(v, list | tuple) and len(v) == 3
            }
            description._triples = tuple(key for key in PER_JOINT if key in lists)
        return description

    @pydantic.field_validator(*PER_JOINT, mode="before")
    @classmethod
    def _for_each_joint(cls, value: Any) -> Any:
        if not isinstance(value, list | tuple):
            return (value,) * 12
        return value * 4 if len(value) == 3 else value

    @pydantic.field_validator("observation", mode="before")
    @classmethod
    def _bare_names(cls, terms: Any) -> Any:
        if not isinstance(terms, list):
            return terms
        return [{"term": term} if isinstance(term, str) else term for term in terms]

    @pydantic.model_validator(mode="after")
    def _check_clock(self) -> Self:
        if not self.clock_period and any(term.term == "clock" for term in self.observation):
            raise InputError("the term clock needs a clock_period")
        return self


def load_description(name: str | Path) -> PolicyDescription:
    """Return a shipped description, such as "go1", or the one in a file.

    Raises:
        InputError: There is no such description, or it is not valid.
    """
    path = find_file("policy", name)
    if path.suffix.lower() == ".onnx":
        raise InputError(f"{path}: got a model; expected the YAML file that describes it")
    content = read_yaml(path)
    with located(path):
        return validate(PolicyDescription, content)
