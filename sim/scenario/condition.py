"""A robot's condition: how the true robot differs from its description."""

from typing import Any, Literal

import pydantic
from pydantic import Field

from cheetah.files.errors import choose, located
from cheetah.files.reader import parse_yaml
from cheetah.files.schema import FileModel, validate

MAX_LATENCY = 0.5  # [s]
NAMES = ("healthy", "worn", "ideal")
_USUAL_MASSES = (8.5, 16.5)  # [kg] the robots for which the table holds as it stands
_TABLE = {  # healthy, worn, ideal
    "latency": (0.003, 0.006, 0.0),
    "torque_lag": (0.0005, 0.003, 0.0),
    "strength": (0.95, 0.85, 1.0),
    "friction": (0.2, 0.5, 0.0),
    "rotor_inertia": (1.0, 1.0, 1.0),
    "rate_noise": (0.05, 0.15, 0.0),
    "joint_offset": (0.01, 0.02, 0.0),
    "imu_tilt": (0.005, 0.017, 0.0),
    "imu_drift": (0.003, 0.003, 0.0),
    "vibration": (0.3, 1.0, 0.0),
    "com_offset": (0.01, 0.02, 0.0),
}
_POWER_OF_MASS = {"friction": 4 / 3, "com_offset": 1 / 3}  # of a torque, and of a length


class Condition(FileModel):
    """One of NAMES, with any of its values replaced. A name alone is read as `like`."""

    like: Literal["healthy", "worn", "ideal"] = "healthy"
    latency: float | None = Field(None, ge=0, le=MAX_LATENCY)  # [s] round trip
    torque_lag: float | None = Field(None, ge=0, le=1)  # [s]
    strength: float | None = Field(None, gt=0, le=10)  # true torque ÷ commanded
    friction: float | None = Field(None, ge=0, le=1e4)  # [N·m] dry
    rotor_inertia: float | None = Field(None, ge=0.01, le=100)  # true ÷ described
    rate_noise: float | None = Field(None, ge=0, le=100)  # [rad/s] σ
    joint_offset: float | None = Field(None, ge=0, le=1)  # [rad] half-width
    imu_tilt: float | None = Field(None, ge=0, le=1)  # [rad] in roll and in pitch
    imu_drift: float | None = Field(None, ge=0, le=1)  # [rad/s]
    vibration: float | None = Field(None, ge=0, le=100)  # [m/s²] σ
    com_offset: float | None = Field(None, ge=0, le=1)  # [m] along x, and half that along y

    @classmethod
    def named(cls, given: Any) -> Any:
        """Return a name as the mapping that it stands for, and anything else as it is."""
        if given is None:
            return {}
        is_mapping = isinstance(given, dict | pydantic.BaseModel)
        return given if is_mapping else {"like": choose("condition", given, NAMES)}

    def values(self, mass: float) -> dict[str, float]:
        """Return every value for a robot of this mass [kg]. One that was given is not scaled."""
        column = NAMES.index(self.like)
        size = relative_size(mass)
        usual = {
            key: row[column] * size ** _POWER_OF_MASS.get(key, 0) for key, row in _TABLE.items()
        }
        return usual | self.changes()

    def changes(self) -> dict[str, float]:
        """Return the values that were given."""
        return self.model_dump(exclude={"like"}, exclude_none=True)

    def __str__(self) -> str:
        changes = "".join(f", {key}: {value:g}" for key, value in self.changes().items())
        return f"{{like: {self.like}{changes}}}" if changes else self.like


def parse_condition(text: str) -> Condition:
    """Return the condition of a name, or of a mapping such as "{like: worn, latency: 0.02}"."""
    with located("--condition"):
        return validate(Condition, Condition.named(parse_yaml(text.encode(errors="replace"))))


def relative_size(mass: float) -> float:
    """Return a mass [kg] ÷ the nearest for which the conditions' values were found."""
    return mass / min(max(mass, _USUAL_MASSES[0]), _USUAL_MASSES[1])
