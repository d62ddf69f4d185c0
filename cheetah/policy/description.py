"""The format of a policy file: what a network was trained to see, and what its actions mean."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pydantic
import yaml
from pydantic import Field

from cheetah.files.errors import InputError, folded, located
from cheetah.files.kinds import yaml_keys
from cheetah.files.outputs import Kind, write_text
from cheetah.files.reader import read_yaml
from cheetah.files.schema import FileModel, validate
from cheetah.files.shipped import find_file
from cheetah.policy.rl_lab import from_deploy_file, is_deploy_file
from cheetah.policy.terms import History, Number, Range, Term

PER_JOINT = ("default_pose", "kp", "kd", "action_scale", "action_offset")
MAX_OBSERVATION = 200_000  # numbers
POLICY_FILE = Kind("a policy file", lambda path: yaml_keys(path) >= {"joints", "observation"}, True)

_Amount = Annotated[float, Field(ge=0, le=1e6)]
_Bound = Annotated[float, Field(gt=0, le=1e9)]
_Numbers = Annotated[tuple[Number, ...], Field(min_length=12, max_length=12)]
_Amounts = Annotated[tuple[_Amount, ...], Field(min_length=12, max_length=12)]
_Ranges = Annotated[tuple[Range, ...], Field(min_length=12, max_length=12)]
_Limit = _Amount | Range  # ± a number, or the least and the most


def _with_bare_names(terms: Any) -> Any:
    if not isinstance(terms, list):
        return terms
    return [{"term": term} if isinstance(term, str) else term for term in terms]


_Terms = Annotated[
    list[Term], Field(min_length=1, max_length=50), pydantic.BeforeValidator(_with_bare_names)
]


class Encoder(FileModel):
    """A network whose output joins the observation of the actor."""

    observation: _Terms | None = None  # by default the actor's terms
    history: History = 1
    output: Literal["first", "last"] = "last"  # its place in the actor's input


class PolicyDescription(FileModel):
    """A policy file. Its lists are in the order of `joints`, with the signs of the robot's URDF."""

    format: Literal[1] = 1
    model: str | None = None  # its ONNX file, from this file's folder
    rate: float = Field(ge=1, le=5000)  # [Hz]
    joints: Annotated[tuple[str, ...], Field(min_length=12, max_length=12)]
    default_pose: _Numbers  # [rad]
    kp: _Amounts  # [N·m/rad]
    kd: _Amounts  # [N·m·s/rad]
    action_scale: _Numbers  # [rad] target = default_pose + action_scale × action
    action_offset: _Numbers | None = None  # [rad] in place of default_pose there
    action_limit: _Bound | None = None
    action_filter: float = Field(
        0.0, ge=0, lt=1
    )  # the share of the filtered action that a step keeps
    target_limits: _Ranges | None = None  # [rad]
    interpolate: bool = False  # move the targets linearly over each period
    observation: _Terms
    encoder: Encoder | None = None
    observation_limit: _Bound | None = None
    history: History = 1  # instants in the observation
    history_order: Literal["oldest_first", "newest_first"] = "oldest_first"
    history_layout: Literal["by_instant", "by_term"] = "by_instant"
    command_limits: tuple[_Limit, _Limit, _Limit] | None = None  # vx, vy [m/s], yaw rate [rad/s]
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

    @property
    def terms(self) -> list[Term]:
        """The terms of the actor, and any that the encoder has of its own."""
        return [*self.observation, *((self.encoder and self.encoder.observation) or ())]

    @property
    def command_range(self) -> tuple[tuple[float, ...], tuple[float, ...]]:
        """The least and the most of vx, vy [m/s] and the yaw rate [rad/s], (2, 3)."""
        limits = self.command_limits or (math.inf,) * 3
        least, most = zip(*(e if isinstance(e, tuple) else (-e, e) for e in limits), strict=True)
        return least, most

    def of_encoder(self) -> Self:
        """Return the description with the encoder's observation in place of the actor's."""
        encoder = self.encoder or Encoder()
        shared = [term.model_copy(update={"history": None}) for term in self.observation]
        own = {"observation": encoder.observation or shared, "history": encoder.history}
        return self.model_copy(update=own | {"encoder": None})

    def save(self, path: str | Path) -> None:
        """Write it as a policy file. An earlier one is kept under another name."""
        content: dict[str, Any] = {"format": self.format}
        content |= self.model_dump(mode="json", exclude_defaults=True)
        for key in self.triples:
            content[key] = content[key][:3]
        text = yaml.safe_dump(content, sort_keys=False, default_flow_style=None)
        write_text(Path(path), POLICY_FILE, text)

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
            return None if value is None else (value,) * 12
        return value * 4 if len(value) == 3 else value

    @pydantic.model_validator(mode="after")
    def _check_observation(self) -> Self:
        if not self.clock_period and any(term.term == "clock" for term in self.terms):
            raise InputError("the term clock needs a clock_period")
        if max(self.size, self.of_encoder().size) > MAX_OBSERVATION:
            raise InputError(f"its observation passes the limit of {MAX_OBSERVATION:,} numbers")
        return self


def load_description(name: str | Path) -> PolicyDescription:
    """Return a shipped description, such as "go1", or the one in a file.

    The file may be the deploy.yaml of unitree_rl_lab.

    Raises:
        InputError: There is no such description, or it is not valid.
    """
    path = find_file("policy", name)
    if path.suffix.lower() in (".onnx", ".pt", ".pth", ".jit"):
        raise InputError(f"{path}: got a model; expected the YAML file that describes it")
    content = read_yaml(path)
    with located(path):
        return validate(
            PolicyDescription, from_deploy_file(content) if is_deploy_file(content) else content
        )
