"""BackFlip and FrontJump: a plan is played once, from a stance to a stance."""

import enum
import math
from typing import ClassVar

import numpy as np

from cheetah.estimation.posture import foot_depths
from cheetah.locomotion import Locomotion
from cheetah.plans.landing import Landing
from cheetah.plans.plan import Motion
from cheetah.plans.playback import Playback
from robot import RobotController
from user.mit_controller import fsm
from user.mit_controller.fsm import FSMState
from user.mit_controller.safety import Check

_LEVEL = 0.15  # [rad] of tilt
_STILL = 0.2  # speeds, in heights or radians per time_scale
_STANDING = 0.6  # of the height: enough to begin
_RISEN = 0.85  # and to hand over
_MAX_FOOT_OFFSET = 0.3  # of the height: how far a foot may be from its place in the stance
_UNEVEN = 0.15  # of the height: how far apart in height the standing feet may be
_TWISTED = 0.08  # of the height: how far a foot may be from the plane of the others
_SIDE_SLOPE = 0.08  # rise over run
_MISLOADED = 0.25  # of the robot's weight
# Times, in the robot's time_scale.
_PAUSE = 1.0  # in the crouch
_OVERDUE = 3.0  # after the plan's end, with no touchdown
_LANDING = 3.0


class _Phase(enum.Enum):
    CROUCH, PLAN, LANDING, STANCE = range(4)


class PlannedMotion(FSMState):
    """Crouches, plays its plan, lands, and then stands until another state is asked for."""

    motion: ClassVar[Motion]
    entered_from = leads_to = (fsm.STAND_UP, fsm.BALANCE_STAND, fsm.LOCOMOTION, fsm.RECOVERY_STAND)

    def __init__(self, controller: RobotController) -> None:
        super().__init__(controller)
        self._stance = Locomotion(controller)

    def refusal(self) -> str | None:
        c = self.controller
        if isinstance(missing := c.parameters.plan(self.motion), str):
            return missing
        robot = c.robot
        feet = c.model.frames.foot
        if self._height() < _STANDING * robot.stand_height or c.estimate.rotation[2, 2] < 0.5:
            return "the robot is not standing"
        if np.abs(feet - robot.stance_feet)[:, :2].max() > _MAX_FOOT_OFFSET * robot.stand_height:
            return self._unsteadiness() or "the feet are not under the hips"
        return self._unsteadiness()

    def enter(self) -> None:
        c = self.controller
        self._playback = Playback(c, c.parameters.plan(self.motion))
        self._landing = Landing(c)
        self._crouch_time = c.parameters.crouch_time
        c.estimator.contact.plant_all()
        self._begin(_Phase.CROUCH)

    def run(self, leaving: bool) -> None:
        c = self.controller
        if following := self._next_phase(c.time - self._began, leaving):
            self._begin(following)
        elapsed = c.time - self._began
        if self._phase is _Phase.CROUCH:
            self._playback.crouch(elapsed, self._crouch_time)
        elif self._phase is _Phase.STANCE:
            self._stance.run((0.0, 0.0, 0.0), halt=True)
        else:
            self._playback.follow(c.time - self._launched)
            if self._phase is _Phase.LANDING:
                self._landing.detect_touchdown()
                self._landing.run()

    def can_leave(self) -> bool:
        risen = self._height() > _RISEN * self.controller.parameters.body_height
        return self._phase is _Phase.STANCE and self._stance.standing and risen

    def _height(self) -> float:
        """Return the trunk's height [m] above its lowest sole."""
        return float(foot_depths(self.controller.model).max())

    def _begin(self, phase: _Phase) -> None:
        self._phase = phase
        self._began = self.controller.time
        upright = phase in (_Phase.CROUCH, _Phase.STANCE)
        self.checks = Check.ALL if upright else Check.JOINT_LIMITS
        if phase is _Phase.PLAN:
            self._launched = self._began
        elif phase is _Phase.STANCE:
            self._stance.reset()

    def _next_phase(self, elapsed: float, leaving: bool) -> _Phase | None:
        c = self.controller
        plan = self._playback.plan
        unit = self.controller.robot.time_scale
        upright = c.estimate.rotation[2, 2] > 0
        if self._phase is _Phase.CROUCH:
            if leaving:
                return _Phase.STANCE
            if elapsed >= self._crouch_time + _PAUSE * unit:
                if reason := self._unsteadiness() or self._misloading():
                    c.notify(f"{self.name} is called off: {reason}.")
                return _Phase.STANCE if reason else _Phase.PLAN
        elif self._phase is _Phase.PLAN:
            descending = elapsed > plan.takeoff and c.estimate.v_world[2] < 0
            if (
                (descending and upright) or elapsed > plan.duration
            ) and self._landing.detect_touchdown():
                return _Phase.LANDING
            if elapsed > plan.duration + _OVERDUE * unit:
                c.notify(f"{self.name} detected no landing.")
                return _Phase.STANCE
        elif self._phase is _Phase.LANDING and (elapsed > _LANDING * unit or not upright):
            return _Phase.STANCE  # whose checks deal with a fall
        return None

    def _unsteadiness(self) -> str | None:
        c = self.controller
        robot = self.controller.robot
        estimate = c.estimate
        speed = float(np.linalg.norm(c.estimate.v_world))
        if c.estimator.support.state.unloaded:
            return "the feet do not carry the robot"
        if (tilt := math.acos(min(estimate.rotation[2, 2], 1.0))) > _LEVEL:
            return f"the trunk is tilted by {math.degrees(tilt):.0f}°"
        if speed > _STILL * robot.stand_height / robot.time_scale:
            return f"the robot is moving at {speed:.1f} m/s"
        if abs(estimate.omega_world[2]) > 0.5 * _STILL / robot.time_scale:
            return "the robot is turning"
        heights = c.model.dynamics.foot_position[estimate.contact > 0.5, 2]
        if len(heights) and np.ptp(heights) > _UNEVEN * robot.stand_height:
            return "the ground is not level"
        if len(heights) == 4:
            across = heights @ (-1, 1, -1, 1) / (robot.stance_feet[:, 1] @ (-1, 1, -1, 1))
            if abs(across) > _SIDE_SLOPE:
                return f"the ground slopes sideways by {math.degrees(math.atan(abs(across))):.0f}°"
            if abs(heights @ (1, -1, -1, 1)) > _TWISTED * robot.stand_height:
                return "the ground is not flat"
        return None

    def _misloading(self) -> str | None:
        c = self.controller
        mass = self.controller.robot.mass
        carried = c.estimator.contact.state.force[:, 2].sum() * mass / c.robot.weight
        if abs(carried - mass) > _MISLOADED * mass:
            return f"the feet carry {carried:.1f} kg, and the robot should have {mass:.1f} kg"
        return None


class BackFlip(PlannedMotion):
    """A full turn backward."""

    mode = fsm.BACK_FLIP
    name = "BackFlip"
    motion = "backflip"


class FrontJump(PlannedMotion):
    """A long jump from a stance."""

    mode = fsm.FRONT_JUMP
    name = "FrontJump"
    motion = "jump"
