"""StandUp: from lying to a stance, which it then holds."""

import numpy as np

from cheetah.control.jpos_initializer import JPosInitializer
from cheetah.estimation.posture import is_lying
from cheetah.jit import Array
from cheetah.parameters import Parameters, parameter
from user.mit_controller.fsm import PASSIVE, STAND_UP, FSMState

_THERE = 0.03  # of the height: no rise is needed for less


class StandUpParameters(Parameters):
    """StandUp's settings."""

    stand_up_time: float = parameter(
        lambda robot: round(6 * robot.time_scale, 1),
        "Time to rise by the full height",
        "s",
        ge=0.1,
        le=20,
    )
    stand_up_kp: float = parameter(
        lambda robot: float(f"{2.5 * robot.weight / robot.stand_height:.2g}"),
        "Stiffness of each leg in StandUp",
        "N/m",
        ge=0,
        le=1e6,
    )
    stand_up_kd: float = parameter(
        lambda robot: float(f"{0.25 * robot.mass / robot.time_scale:.2g}"),
        "Damping of each leg in StandUp",
        "N·s/m",
        ge=0,
        le=1e5,
    )


class StandUp(FSMState):
    """Tucks the feet in if the robot is lying, then pushes them straight down to `body_height`."""

    mode, name = STAND_UP, "StandUp"
    entered_from = (PASSIVE,)
    is_waypoint = True

    def enter(self) -> None:
        c = self.controller
        c.estimator.contact.plant_all()
        c.report.planned_contact[:] = 1.0
        self._tuck = JPosInitializer(c.robot, c.legs.data.q) if is_lying(c.model) else None
        self._begin(c.legs.data.p)

    def _begin(self, feet: Array) -> None:
        """Start a move from `feet`, in the hip frames, to the height that is asked for now."""
        c = self.controller
        self._height, self._began, self._start = c.parameters.body_height, c.time, feet.copy()
        self._travel = np.zeros((4, 3))
        self._travel[:, 2] = c.robot.bodies.foot_radius - self._height - c.robot.hip_positions[:, 2]
        self._travel[:, 2] -= feet[:, 2]
        self._share = np.abs(self._travel).max() / self._height
        self._duration = max(c.parameters.stand_up_time * np.sqrt(self._share), c.dt)
        self._feet = self._start

    def run(self, leaving: bool) -> None:
        c, command = self.controller, self.controller.legs.command
        if self._tuck:
            if self._tuck.run(c.legs, c.time - self._began):
                return
            self._tuck = None
            self._begin(c.legs.data.p)
        elif c.parameters.body_height != self._height:
            self._begin(self._feet)
        s = min((c.time - self._began) / self._duration, 1.0)
        command.p_des = self._feet = self._start + self._travel * (s * s * (3 - 2 * s))
        command.v_des = self._travel * (6 * s * (1 - s) / self._duration)
        command.kp_cartesian, command.kd_cartesian = (
            c.parameters.stand_up_kp,
            c.parameters.stand_up_kd,
        )
        command.force_ff[:, 2] = -c.robot.weight / 4
        command.tau_ff = c.model.dynamics.gravity[6:].reshape(4, 3)
        c.report.planned_force[:] = 0.0, 0.0, c.robot.weight / 4
        c.report.foothold[:] = c.report.foot_target[:] = c.model.dynamics.foot_position

    def can_leave(self) -> bool:
        arrived = self._share < _THERE or self.controller.time - self._began >= self._duration
        return not self._tuck and bool(arrived)
