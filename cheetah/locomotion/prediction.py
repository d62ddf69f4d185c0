"""The state at which a command sent now will act: the estimate, carried across the delay.

The commands that are still on their way give the accelerations that they were planned for (Smith's
predictor). The model there has what has been learnt: the load, and each joint's added inertia.
"""

from functools import partial

from cheetah.control.leg_controller import MAX_SPEED
from cheetah.dynamics.actuator import delivered_torque
from cheetah.dynamics.equations import Dynamics, update_equation_of_motion, update_feet
from cheetah.dynamics.factor import copy_mass_matrix, factorize, unwhiten, whiten
from cheetah.dynamics.model import FloatingBaseModel
from cheetah.estimation.contact import ContactState
from cheetah.estimation.container import StateEstimatorContainer
from cheetah.estimation.delay import HISTORY, DelayState
from cheetah.estimation.estimate import StateEstimate, set_attitude
from cheetah.estimation.leg_errors import LegErrors
from cheetah.estimation.mass import MassEstimate
from cheetah.gait.scheduler import Schedule
from cheetah.jit import Array, Record, kernel, mat, shape, stage, vec, vec3, vec18
from cheetah.math.linalg import copy
from cheetah.math.rotations import clip, rotation_exp
from cheetah.model.kinematics import LegFrames
from cheetah.model.multibody import Multibody
from cheetah.wbc.wbic import WbicResult

_LIGHTEST_TRUNK = 0.5  # × its described mass


class Pending(Record):
    """What the last commands were planned for, in a ring as long as the delay's."""

    newest: int
    nu_dot: Array = shape(HISTORY, 18)
    stance_phase: Array = shape(HISTORY, 4)
    trunk_mass: float  # [kg] as described
    trunk_com: Array = shape(3)  # [m]
    travel: Array = shape(18)  # scratch: ∫ ν dt
    factor: Array = shape(18, 18)  # scratch


class Predictor:
    """Keeps `estimate` and `model` at the time when this tick's command will act.

    Attributes:
        update: Predicts from this tick's estimate.
        send: Notes this tick's WbicResult, and gives the estimator the plan that its next reading
            will show.
    """

    def __init__(self, estimator: StateEstimatorContainer, load: MassEstimate, s: Schedule) -> None:
        measured = estimator.model
        robot = estimator.model.robot
        self.estimate = StateEstimate()
        self.model = FloatingBaseModel(robot)
        self.pending = Pending()
        bodies = Multibody()
        bodies.assign(robot.bodies)
        self.pending.trunk_mass = bodies.trunk_mass
        self.pending.trunk_com = bodies.trunk_com
        contact = estimator.contact
        d = self.model.dynamics
        known = contact.delay, self.pending, contact.errors, load
        now = estimator.estimate, measured.frames, measured.dynamics
        self.update = partial(_predict, *known, *now, bodies, self.estimate, self.model.frames, d)
        self.send = partial(_send, bodies, contact.delay, d, s, self.pending, contact.state)

    def reset(self) -> None:
        """Take the commands on their way to be those of a robot that stands still."""
        self.pending.nu_dot[:] = 0.0
        self.pending.stance_phase[:] = 0.5


@stage
def _send(
    bodies: Multibody,
    delay: DelayState,
    d: Dynamics,
    s: Schedule,
    pending: Pending,
    contact: ContactState,
    plan: WbicResult,
) -> None:
    """The acceleration is the planned one, plus M⁻¹ Δτ for torque that the motors cannot give."""
    pending.newest = at = (pending.newest + 1) % delay.size
    nu_dot = pending.nu_dot[at]
    saturated = False
    nu_dot[:3] = nu_dot[3:] = vec3(0.0, 0.0, 0.0)
    for joint in range(12):
        leg = joint // 3
        j = joint % 3
        given = delivered_torque(bodies, leg, j, plan.tau[leg, j], d.nu[6 + joint])
        nu_dot[6 + joint] = given - plan.tau[leg, j]
        saturated = saturated or given != plan.tau[leg, j]
    if saturated:
        copy_mass_matrix(d.mass_matrix, pending.factor)
        factorize(pending.factor)
        whiten(pending.factor, nu_dot)
        unwhiten(pending.factor, nu_dot)
    nu_dot[:] = vec18(nu_dot) + vec18(plan.nu_dot)
    copy(s.stance_phase, pending.stance_phase[at])
    copy(pending.stance_phase[(at - int(delay.delay / delay.dt)) % delay.size], contact.phase)


@stage
def _predict(
    delay: DelayState,
    pending: Pending,
    errors: LegErrors,
    load: MassEstimate,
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
    d.nu[:] = nu
    pending.travel[:] = travel
    half_turn = rotation_exp(0.5 * vec(pending.travel))
    midway = mat(d_now.rotation) @ half_turn
    d.rotation[:] = R = midway @ half_turn
    d.position[:] = then.position[:] = d_now.position + midway @ pending.travel[3:6]
    then.v_body[:] = vec(d.nu[3:])
    then.v_world[:] = R @ d.nu[3:6]
    set_attitude(then, R, d.nu[:3], now.accel_body)
    copy(now.contact, then.contact)
    for joint in range(12):
        leg = joint // 3
        j = joint % 3
        row = 6 + joint
        frames.q[leg, j] = frames_now.q[leg, j] + pending.travel[row]
        fastest = max(min(bodies.no_load_speed[leg, j], MAX_SPEED), abs(d_now.nu[row]))
        d.nu[row] = clip(d.nu[row], -fastest, fastest)

    _load_trunk(pending, load, bodies)
    update_equation_of_motion(bodies, frames, d)
    update_feet(frames, d)
    for joint in range(12):
        d.mass_matrix[6 + joint, 6 + joint] += errors.inertia[joint // 3, joint % 3]


@kernel
def _load_trunk(pending: Pending, load: MassEstimate, bodies: Multibody) -> None:
    """Give the trunk the mass and the moment that the description lacks."""
    own = pending.trunk_mass
    bodies.trunk_mass = max(own + load.mass - load.own_mass, _LIGHTEST_TRUNK * own)
    bodies.trunk_com[:] = pending.trunk_com + load.mass / bodies.trunk_mass * vec(load.com_offset)
