"""What differs from one episode to the next: the robot's errors, its load, and the ground."""

import math
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_args

import numpy as np
import pydantic
from pydantic import Field

from cheetah.files.errors import InputError, located, quoted
from cheetah.files.schema import FileModel
from cheetah.model.robot import Robot
from sim.physics.base import Truth
from sim.physics.true_robot import TrueRobot
from sim.scenario.condition import Condition
from sim.scenario.format import MAX_DURATION, Payload
from sim.start import Start
from sim.terrain import Terrain, generate_terrain, load_terrain
from sim.terrain.description import PLANE
from sim.terrain.generated import Kind
from sim.world.placement import place_robot

MAX_TERRAINS = 100
_HEADINGS = 8  # in which a robot may start
_LEVELS = 3  # of difficulty, for each kind of generated terrain
_FRICTION = (0.4, 1.0)  # of generated terrain
_PAYLOAD = 0.15  # of the robot's mass
_CONDITIONS = [  # a description's rotors are seldom measured
    "healthy",
    "worn",
    {"like": "healthy", "rotor_inertia": 0.5, "strength": 1.05},
    {"like": "worn", "rotor_inertia": 1.6, "latency": 0.012},
]

_Mass = Annotated[float, Field(ge=0, le=1e4)]


class Settings(FileModel):
    """An environment's options that are plain data. docs/simulate/learning.md has each."""

    condition: Annotated[list[Condition], Field(min_length=1)] = Field(
        _CONDITIONS, validate_default=True
    )
    terrain: Annotated[list[Any], Field(min_length=1, max_length=MAX_TERRAINS)] | None = None
    difficulty: float = Field(0.3, ge=0, le=1)
    payload: tuple[_Mass, _Mass] | None = None  # [kg] the least and the most
    push: float | None = Field(None, ge=0, le=1e5)  # [N] the most
    duration: float = Field(20.0, gt=0, le=MAX_DURATION)  # [s]
    dynamics_dt: float = Field(0.004, ge=1e-4, le=0.005)  # [s]
    threads: int | None = Field(None, ge=1, le=1024)

    @pydantic.field_validator("condition", mode="before")
    @classmethod
    def _conditions(cls, given: Any) -> Any:
        return [Condition.named(e) for e in (given if isinstance(given, list | tuple) else [given])]

    @pydantic.field_validator("terrain", mode="before")
    @classmethod
    def _terrains(cls, given: Any) -> Any:
        return given if given is None or isinstance(given, list | tuple) else [given]

    @pydantic.field_validator("payload", mode="before")
    @classmethod
    def _range(cls, given: Any) -> Any:
        return given if given is None or isinstance(given, list | tuple) else (given, given)


class Episode(NamedTuple):
    """How an episode begins."""

    true: TrueRobot
    terrain: int
    pose: Truth


class Episodes:
    """Draws episodes. The terrains are made once, and each episode picks one."""

    def __init__(self, robot: Robot, settings: Settings) -> None:
        self._robot = robot
        self._conditions = settings.condition
        self._payloads = settings.payload or (0.0, _PAYLOAD * robot.mass)
        with located("terrain"):
            given = [_loaded(each) for each in settings.terrain or ()]
        self.terrains = given or _generated(settings.difficulty)
        self._poses: dict[tuple[int, int], Truth] = {}

    def draw(self, random: np.random.Generator) -> Episode:
        """Return the next episode."""
        choices = len(self._conditions), len(self.terrains), _HEADINGS, 2**62
        condition, terrain, heading, seed = random.integers(choices).tolist()
        payload = Payload(mass=random.uniform(min(self._payloads), max(self._payloads)))
        true = TrueRobot(self._robot, self._conditions[condition], seed, payload)
        if (terrain, heading) not in self._poses:  # placing takes as long as a hundred steps
            pose = self._poses[terrain, heading] = Truth()
            start = Start(yaw=2 * math.pi * heading / _HEADINGS)
            place_robot(self._robot, self.terrains[terrain], start, 0, pose)
        return Episode(true, terrain, self._poses[terrain, heading])


def _loaded(given: Any) -> Terrain:
    if isinstance(given, Terrain):
        return given
    if not isinstance(given, str | Path | dict):
        raise InputError(f"got {quoted(given)}; expected a name, a file, a mapping or a Terrain")
    return load_terrain(None if given == PLANE else given)


def _generated(hardest: float) -> list[Terrain]:
    """Return planes, and each kind of terrain at a few difficulties up to `hardest`."""
    kinds = get_args(Kind)
    wanted = [(kind, hardest * (level + 1) / _LEVELS) for level in range(_LEVELS) for kind in kinds]
    wanted += [(kinds[0], 0.0)] * len(kinds)
    frictions = np.random.default_rng(0).uniform(*_FRICTION, len(wanted))
    return [
        generate_terrain(kind, difficulty, seed, friction=frictions[seed])
        for seed, (kind, difficulty) in enumerate(wanted)
    ]
