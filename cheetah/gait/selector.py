"""Which gait to run now, given the one that was asked for."""

from cheetah.control.desired_state import DesiredState, level
from cheetah.estimation.estimate import StateEstimate
from cheetah.gait.gaits import Gait
from cheetah.gait.scheduler import GaitScheduler
from cheetah.jit import Record, stage
from cheetah.math.rotations import norm
from cheetah.model.robot import Robot


class _Calm(Record):
    dt: float  # [s]
    settled_speed: float  # [m/s] below this the robot may stand
    pushed_speed: float  # [m/s] above this it must step
    duration: float  # [s] for which it has been settled


class GaitSelector:
    """A robot that is asked to stand steps until it has stopped, and again if it is pushed."""

    def __init__(self, robot: Robot, scheduler: GaitScheduler) -> None:
        self._scheduler, self._calm = scheduler, _Calm()
        speed_scale = robot.stand_height / robot.time_scale  # [m/s]
        self._calm.dt = scheduler.schedule.dt
        self._calm.settled_speed, self._calm.pushed_speed = 0.07 * speed_scale, 0.2 * speed_scale
        self.active: Gait | None = None

    def configure(self, gaits: dict[str, Gait], name: str, period: float | None) -> None:
        """Ask for the gait `name`, with its own period or the given one."""
        self._stand = gaits["stand"]
        self._wanted = gaits[name].model_copy(update={"period": period or gaits[name].period})
        self._stepping = self._wanted if self._wanted.duty < 1 else gaits["trot"]

    def reset(self) -> None:
        """Start from a settled stance."""
        self.active, self._calm.duration = None, 1e6
        self._scheduler.reset()

    def update(self, estimate: StateEstimate, desired: DesiredState, halt: bool) -> None:
        """Choose the gait for this tick. While it is to stand, zero the command."""
        halt = halt or self._wanted.duty >= 1
        calm_for = _time_calm(estimate, desired, halt, self.active is self._stand, self._calm)
        gait = self._stand if calm_for > self._stepping.period else self._stepping
        if gait is not self.active:
            self.active = gait
            self._scheduler.set_gait(gait)


@stage
def _time_calm(
    estimate: StateEstimate, desired: DesiredState, halt: bool, standing: bool, calm: _Calm
) -> float:
    if halt:
        desired.command[0] = desired.command[1] = desired.command[2] = 0.0
    limit = calm.pushed_speed if standing else calm.settled_speed
    speed = max(norm(level(estimate.v_world)), norm(desired.v_heading))
    still = halt and speed < limit and desired.yaw_rate == 0.0
    calm.duration = calm.duration + calm.dt if still else 0.0
    return calm.duration
