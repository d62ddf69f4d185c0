"""The state at which a command sent now will act: the estimate, carried across the delay.

The commands that are still on their way give the accelerations that they were planned for (Smith's
predictor). The model there has what has been learnt: the load, and each joint's added inertia.
"""

from cheetah.dynamics.equations import Dynamics, update_equation_of_motion, update_feet
from cheetah.dynamics.model import FloatingBaseModel
from cheetah.estimation.container import StateEstimatorContainer
from cheetah.estimation.delay import HISTORY, DelayState
from cheetah.estimation.estimate import StateEstimate, set_attitude
from cheetah.estimation.leg_errors import LegErrors
from cheetah.estimation.load import Load
from cheetah.jit import Array, Record, kernel, mat, shape, stage, vec, vec18
from cheetah.math.linalg import copy
from cheetah.math.rotations import rotation_exp
from cheetah.model.kinematics import LegFrames
from cheetah.model.multibody import Multibody

_LIGHTEST_TRUNK = 0.5  # × its described mass


class Pending(Record):
    """What the last commands were planned for, in a ring as long as the delay's."""

    newest: int
    nu_dot: Array = shape(HISTORY, 18)
    stance_phase: Array = shape(HISTORY, 4)
    trunk_mass: float  # [kg] as described
    trunk_com: Array = shape(3)  # [m]
    travel: Array = shape(18)  # scratch: ∫ ν dt


class Predictor:
    """Keeps `estimate` and `model` at the time when this tick's command will act."""

    def __init__(self, estimator: StateEstimatorContainer, load: Load) -> None:
        measured, robot = estimator.model, estimator.model.robot
        self.estimate, self.model = StateEstimate(), FloatingBaseModel(robot)
        self.pending, bodies = Pending(), Multibody()
        bodies.assign(robot.bodies)
        self.pending.trunk_mass, self.pending.trunk_com = bodies.trunk_mass, bodies.trunk_com
        known = estimator.contact.delay, self.pending, estimator.contact.errors, load
        now = estimator.estimate, measured.frames, measured.dynamics
        self._records = *known, *now, bodies, self.estimate, self.model.frames, self.model.dynamics

    def reset(self) -> None:
        """Take the commands on their way to be those of a robot that stands still."""
        self.pending.nu_dot[:], self.pending.stance_phase[:] = 0.0, 0.5

    def update(self) -> None:
        """Predict from this tick's estimate."""
        _predict(*self._records)


@kernel
def add_pending(delay: DelayState, nu_dot: Array, stance_phase: Array, pending: Pending) -> int:
    """Note this tick's plan. Return the place of the plan that the next reading will show."""
    pending.newest = (pending.newest + 1) % delay.size
    pending.nu_dot[pending.newest] = vec18(nu_dot)
    copy(stance_phase, pending.stance_phase[pending.newest])
    return (pending.newest - int(delay.delay / delay.dt)) % delay.size


@stage
def _predict(
    delay: DelayState,
    pending: Pending,
    errors: LegErrors,
    load: Load,
    now: StateEstimate,
    frames_now: LegFrames,
    d_now: Dynamics,
    bodies: Multibody,
    then: StateEstimate,
    frames: LegFrames,
    d: Dynamics,
) -> None:
    nu = vec18(d_now.nu)
    travel = delay.delay * nu
    for age in range(int(delay.delay / delay.dt) + 1):
        span = min(delay.delay - age * delay.dt, delay.dt)
        nu_dot = vec18(pending.nu_dot[(pending.newest - age) % delay.size])
        nu = nu + span * nu_dot
        travel = travel + span * (age * delay.dt + 0.5 * span) * nu_dot
    d.nu[:], pending.travel[:] = nu, travel
    half_turn = rotation_exp(0.5 * vec(pending.travel))
    midway = mat(d_now.rotation) @ half_turn
    d.rotation[:] = R = midway @ half_turn
    d.position[:] = then.position[:] = d_now.position + midway @ pending.travel[3:6]
    then.v_body[:], then.v_world[:] = vec(d.nu[3:]), R @ d.nu[3:6]
    set_attitude(then, R, d.nu[:3], now.accel_body)
    copy(now.contact, then.contact)
    for leg in range(4):
        frames.q[leg] = frames_now.q[leg] + vec(pending.travel[6 + 3 * leg :])

    _load_trunk(pending, load, bodies)
    update_equation_of_motion(bodies, frames, d)
    update_feet(frames, d)
    for joint in range(12):
        d.mass_matrix[6 + joint, 6 + joint] += errors.inertia[joint // 3, joint % 3]


@kernel
def _load_trunk(pending: Pending, load: Load, bodies: Multibody) -> None:
    """Give the trunk the mass and the moment that the description lacks."""
    own = pending.trunk_mass
    bodies.trunk_mass = max(own + load.mass - load.own_mass, _LIGHTEST_TRUNK * own)
    bodies.trunk_com[:] = pending.trunk_com + load.mass / bodies.trunk_mass * vec(load.com_offset)
