"""Each foot's nominal place under the trunk: about the centre of mass, and clear of the others.

In long steps a hind foot overtakes the front foot of its side, so the two take different tracks.
In steps to the side the left and right feet would cross, so they stand wider.
"""

import math
from functools import partial

import numpy as np

from cheetah.control.desired_state import DesiredState, level
from cheetah.estimation.mass import MassEstimate
from cheetah.gait.footholds import Feet
from cheetah.gait.scheduler import Schedule, stance_time
from cheetah.jit import Array, Record, shape, stage, vec, vec3
from cheetah.math import GRAVITY
from cheetah.math.rotations import clip, rotation_z
from cheetah.model.robot import Robot
from cheetah.parameters import Parameters, parameter

_FOLLOWING_TIME = 1.0  # × the robot's time_scale
_OVERSHOOT = 1.3  # a foot's travel under the trunk ÷ that of its stance
# Of the distance between front and hind feet:
_PASSING_FROM = 0.5
_PASSING_BY = 0.25
_WIDEST = 0.25  # of the height, for each foot


class StanceParameters(Parameters):
    """How the feet keep clear of each other."""

    foot_clearance: float = parameter(
        lambda robot: round(
            0.12 * robot.stand_height + 2 * float(robot.bodies.foot_shape_radius.max()), 3
        ),
        "Distance between the centres of two feet that pass each other",
        "m",
        ge=0,
        le=lambda robot: round(0.5 * robot.stand_height, 2),
    )


class _Stance(Record):
    places: Array = shape(4, 3)  # [m] as described, heading frame; z is the foot's radius
    center: Array = shape(3)  # [m] their mean, on the ground
    length: float  # [m] from the hind feet to the front ones
    room: float  # [m] the same, or less if the knees would meet before the feet
    width: float  # [m]
    clearance: float  # [m]
    widest: float  # [m]
    blend: float


class StancePlanner:
    """Each tick's `update` moves `feet.nominal` smoothly, as the command and the load change."""

    def __init__(
        self, robot: Robot, s: Schedule, desired: DesiredState, load: MassEstimate, feet: Feet
    ) -> None:
        self._feet = feet
        self._stance = stance = _Stance()
        stance.places = places = robot.stance_feet
        stance.places[:, 2] = robot.bodies.foot_radius
        stance.center[:2] = places[:, :2].mean(axis=0)
        stance.length = float(np.mean(places[:2, 0] - places[2:, 0]))
        knees = robot.frames(robot.stand_pose).pivot[:, 2, 0]  # each travels half as far as a foot
        stance.room = float(np.clip(2 * np.mean(knees[:2] - knees[2:]), 1e-3, stance.length))
        stance.width = float(np.mean(places[1::2, 1] - places[::2, 1]))
        stance.widest = _WIDEST * robot.stand_height
        stance.blend = s.dt / (s.dt + _FOLLOWING_TIME * robot.time_scale)
        self.update = partial(_place_feet, stance, s, desired, load, feet)

    def configure(self, parameters: StanceParameters) -> None:
        """Take new parameters."""
        self._stance.clearance = parameters.foot_clearance

    def reset(self) -> None:
        """Start from the described stance."""
        self._feet.nominal = self._stance.places


@stage
def _place_feet(
    stance: _Stance, s: Schedule, desired: DesiredState, load: MassEstimate, feet: Feet
) -> None:
    # Of the feet, by their time on the ground:
    center = vec3(0.0, 0.0, 0.0)
    total = 0.0
    for leg in range(4):
        center = center + s.duty[leg] * level(stance.places[leg])
        total = total + s.duty[leg]
    lean = desired.height / GRAVITY * (rotation_z(-desired.yaw) @ load.disturbance)
    shift = lean + load.com_offset + stance.center - center / total
    for leg in range(4):
        front = 1.0 if leg < 2 else -1.0
        left = 1.0 if leg % 2 else -1.0
        place = vec(stance.places[leg])
        v = desired.v_heading + desired.yaw_rate * vec3(-place[1], place[0], 0.0)
        travel = _OVERSHOOT * (stance_time(s, leg) if s.duty[leg] < 1.0 else 0.0) * v
        wider = clip(0.5 * (abs(travel[1]) + stance.clearance - stance.width), 0.0, stance.widest)

        # How far the front foot's track is left of the hind foot's, if neither moves aside.
        forward = abs(desired.v_heading[0]) + 1e-9
        apart = -stance.length * desired.v_heading[1] * math.copysign(1.0 / forward, v[0])
        passing = clip((abs(travel[0]) / stance.room - _PASSING_FROM) / _PASSING_BY, 0.0, 1.0)
        side = 1.0 if apart > 0.5 * left * stance.clearance else -1.0  # the hind go outside
        aside = 0.5 * passing * side * max(stance.clearance - side * apart, 0.0)

        wanted = place + shift + vec3(0.0, left * wider + front * aside, 0.0)
        feet.nominal[leg] = feet.nominal[leg] + stance.blend * (wanted - feet.nominal[leg])
