"""The terms that an observation is made of, as a policy file gives them."""

from typing import Annotated, Any, Literal, Self, TypeAlias

import pydantic
from pydantic import Field

from cheetah.files.errors import InputError
from cheetah.files.schema import FileModel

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
    "constant",
    "height_scan",
    "python",
]
_SIZES = {"joint_position": 12, "joint_velocity": 12, "last_action": 12, "foot_contact": 4}
_OWN_KEYS = {  # that only one term has, and whether it needs them
    "clock": {"phases": False, "waves": False, "when": False},
    "constant": {"value": True},
    "height_scan": {"x": True, "y": True, "offset": False, "fastest": False},
    "python": {"name": True, "length": True},
}


def _check_order(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] > ends[1]:
        raise InputError(f"got {list(ends)}; expected the lower limit first")
    return ends


Number: TypeAlias = Annotated[float, Field(ge=-1e6, le=1e6)]
Range: TypeAlias = Annotated[tuple[float, float], pydantic.AfterValidator(_check_order)]
History: TypeAlias = Annotated[int, Field(ge=1, le=200)]
_Numbers: TypeAlias = Annotated[tuple[Number, ...], Field(min_length=1, max_length=100)]
_Place: TypeAlias = Annotated[float, Field(ge=-10, le=10)]
_Line: TypeAlias = tuple[_Place, _Place, Annotated[int, Field(ge=1, le=100)]]  # first, last, count
_Waves: TypeAlias = Annotated[tuple[Literal["sin", "cos"], ...], Field(min_length=1, max_length=2)]


class Term(FileModel):
    """A part of the observation: scale × its value, which is first brought within `limit`."""

    term: TermName
    scale: tuple[Number, ...] = (1.0,)  # one number, or one for each entry
    history: History | None = None  # in place of the file's
    limit: Range | None = None
    phases: _Numbers | None = None  # [turns] by which each clock is ahead
    waves: _Waves | None = None
    when: Literal["always", "moving"] | None = None  # `moving` gives zeros at a command of zero
    value: _Numbers | None = None
    x: _Line | None = None  # [m] ahead of the trunk, in its heading
    y: _Line | None = None  # [m] to its left
    offset: Number | None = None  # [m] taken from the trunk's height above each point
    fastest: Literal["x", "y"] | None = None  # which changes from one point to the next
    name: str | None = None
    length: Annotated[int, Field(ge=1, le=10_000)] | None = None

    @property
    def clock_phases(self) -> tuple[float, ...]:
        """`phases`, or else one of 0."""
        return self.phases or (0.0,)

    @property
    def clock_waves(self) -> tuple[str, ...]:
        """`waves`, or else both."""
        return self.waves or ("sin", "cos")

    @property
    def size(self) -> int:
        """Its entries at one instant."""
        if self.term == "clock":
            return len(self.clock_phases) * len(self.clock_waves)
        if self.x and self.y:
            return self.x[2] * self.y[2]
        return self.length or len(self.value or ()) or _SIZES.get(self.term, 3)

    @pydantic.field_validator("scale", "value", "waves", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        return value if value is None or isinstance(value, list | tuple) else (value,)

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        for term, keys in _OWN_KEYS.items():
            for key, needed in keys.items():
                given = getattr(self, key) is not None
                if given and term != self.term:
                    raise InputError(f"{key}: belongs to the term {term}, and not to {self.term}")
                if needed and not given and term == self.term:
                    raise InputError(f"{key}: is missing; the term {term} needs it")
        if len(self.scale) not in (1, self.size):
            raise InputError(f"scale: got {len(self.scale)} numbers; expected 1 or {self.size}")
        return self
