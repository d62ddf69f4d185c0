"""VisionLocomotion: Locomotion that looks where it steps."""

from collections.abc import Iterator
from typing import Self

import numpy as np
import pydantic
from numpy.typing import ArrayLike

from cheetah.estimation.estimate import StateEstimate
from cheetah.estimation.ground import PLANTED, Ground
from cheetah.files.errors import choose, located
from cheetah.gait.gaits import AUTO
from cheetah.jit import stage, vec
from cheetah.locomotion.locomotion import Locomotion, Walker
from cheetah.locomotion.parameters import LocomotionParameters
from cheetah.math.rotations import frame_from_normal, rotation_z
from cheetah.model.robot import Robot
from cheetah.mpc.problem import MpcProblem
from cheetah.parameters import parameter
from cheetah.vision.footsteps import (
    FootstepParameters,
    choose_footholds,
    clear_ground,
    make_footsteps,
)
from cheetah.vision.grid import GroundMap, Scan
from cheetah.vision.ground_plane import GroundPlane, fit_ground_plane, start_ground_plane
from cheetah.vision.map_analysis import MapAnalysisParameters, align, analyse_map
from cheetah.vision.steering import Steering, SteeringParameters, steer

__all__ = ["VisionLocomotion", "VisionParameters"]


class VisionParameters(
    SteeringParameters, FootstepParameters, MapAnalysisParameters, LocomotionParameters
):
    """The parameters of VisionLocomotion."""

    vision_gait: str = parameter("trot_walk", "The gait while there is a map")
    vision_gait_period: float = parameter(
        lambda robot: round(2.35 * robot.time_scale, 2),
        "Its period: long enough for a high step",
        "s",
        ge=0.1,
        le=5,
        within=lambda robot: (1.5 * robot.time_scale, 4.7 * robot.time_scale),
    )
    vision_crouch: float = parameter(
        lambda robot: round(0.1 * robot.stand_height, 2),
        "How much lower the trunk is on rough ground, for the legs to reach further",
        "m",
        ge=0,
        le=0.2,
        within=lambda robot: (0, 0.3 * robot.stand_height),
    )
    vision_map_timeout: float = parameter(
        0.5, "Time without a map after which the robot walks blind", "s", gt=0, le=60
    )

    def choices(self, robot: Robot) -> dict[str, list[str]]:
        return super().choices(robot) | {"vision_gait": list(self.gaits)}

    @pydantic.model_validator(mode="after")
    def _check_vision_gait(self, info: pydantic.ValidationInfo) -> Self:
        if info.context:
            with located("vision_gait"):
                self.__dict__["vision_gait"] = choose("gait", self.vision_gait, self.gaits)
        return self


class VisionLocomotion(Locomotion):
    """Give each new map to `see`. Without a fresh one, it is plain Locomotion."""

    parameters: VisionParameters
    _reading: Iterator[None] | None  # what is left to do for the newest map

    def __init__(self, owner: Walker) -> None:
        robot = owner.estimator.model.robot
        self.map = GroundMap()
        self.has_map = False
        self._steps = make_footsteps(robot)
        self._plane = GroundPlane()
        self._steering = Steering()
        self._steering.half_size[:2] = np.abs(robot.stance_feet[:, :2]).max(axis=0)
        self._plane.spacing = 0.16 * robot.stand_height
        self._plane.blend = owner.dt / (owner.dt + 0.6 * robot.time_scale)
        self._treads = Ground()  # only its normal is used
        super().__init__(owner)

    def reset(self) -> None:
        self.has_map = False
        self._map_age = 0.0
        self._reading = None
        super().reset()

    @property
    def overdue(self) -> bool:
        """Whether it has waited for a map for longer than vision_map_timeout."""
        return self._map_age > self.parameters.vision_map_timeout

    def see(self, scan: Scan) -> None:
        """Walk by this map a few ticks from now. It is skipped if the last is still being read."""
        self._reading = self._reading or self._read(scan)

    def _read(self, scan: Scan) -> Iterator[None]:
        yield from analyse_map(scan, self.parameters, self.map)
        align(self.map, self.ground.soles[self.estimate.contact > PLANTED])
        self._map_age = 0.0
        self._reading = None
        if not self.has_map:
            self.has_map = True
            self._steps.has_chosen[:] = 0
            start_ground_plane(self.ground, self._plane)
            self._treads.normal = self.ground.normal
            self._configure()

    def run(self, velocity: ArrayLike, halt: bool = False) -> None:
        gait = self._owner.parameters.gait  # vision_gait replaces it, but not its wish to stand
        super().run(velocity, halt or gait == "stand" or (gait == AUTO and not np.any(velocity)))

    def estimate_ground(self) -> None:
        if self._reading:
            next(self._reading, None)
        self._map_age += self.schedule.dt
        if self.has_map and self.overdue:
            self.has_map = False
            self._configure()
        if not self.has_map:
            super().estimate_ground()
            return
        self.terrain.update(self.estimate)
        fit_ground_plane(self.map, self.estimate, self.feet, self._plane, self.ground, self._treads)
        self.friction_estimator.update(self._contact, self.estimate, self._treads)
        self.mass_estimator.update(self._contact, self.estimate)

    def plan_body(self) -> None:
        if self.has_map and self.desired.command.any():
            steer(self.map, self.estimate, self._steering, self.desired)
        super().plan_body()

    def plan_footholds(self) -> None:
        super().plan_footholds()
        if self.has_map:
            choose_footholds(self.map, self.schedule, self.estimate, self._steps, self.feet)

    def plan_swings(self) -> None:
        super().plan_swings()
        if self.has_map:
            clear_ground(self.map, self.schedule, self._steps, self.feet)

    def _fill_horizon(self) -> None:
        super()._fill_horizon()
        if self.has_map:
            _stand_on_treads(self.estimate, self._treads, self.horizon.problem)

    def _configure(self) -> None:
        super()._configure()
        p = self.parameters
        steps = self._steps
        plane = self._plane
        steering = self._steering
        steps.search_radius = p.vision_search_radius
        steps.margin = p.vision_edge_margin
        steps.max_rise = plane.max_rise = p.vision_max_rise
        steps.clearance = p.swing_height
        plane.crouch = p.vision_crouch
        steering.max_speed = p.vision_max_speed
        steering.rough_speed = p.vision_rough_speed
        steering.margin = p.vision_obstacle_margin
        steering.world_frame_command = p.world_frame_command
        if self.has_map:
            gait = {"gait": p.vision_gait, "gait_period": p.vision_gait_period}
            self.selector.configure(p.model_copy(update=gait))
            # The map says where the ground is. A shin that brushes an edge must not undo a step.
            self.reflexes.state.stumble_force = np.inf
            self.reflexes.state.max_ground_error = p.vision_edge_height


@stage
def _stand_on_treads(estimate: StateEstimate, treads: Ground, p: MpcProblem) -> None:
    """The trunk leans with a flight of stairs, but friction acts about the treads' normal."""
    normal = vec(treads.normal) @ rotation_z(estimate.rpy[2])
    p.surface[:] = frame_from_normal(normal, 0.0)
