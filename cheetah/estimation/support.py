"""Whether the feet carry the robot, or something else does: a stand, a rope, hands or its belly.

The accelerometer measures all that holds the trunk up, and the legs the ground's force. In a
flight or a fall both are zero, so only a support that the feet do not explain counts.
"""

from cheetah.dynamics.equations import Dynamics
from cheetah.dynamics.model import FloatingBaseModel
from cheetah.estimation.contact import ContactState
from cheetah.estimation.estimate import StateEstimate
from cheetah.jit import Array, Record, cross, dot, kernel, mat, shape
from cheetah.math import GRAVITY
from cheetah.math.rotations import clip

_LIGHTEST = 0.75  # × the described mass: so a robot at rest is unloaded below 0.4 of its weight
_MARGIN = 0.35  # of the weight
_LOADED = 0.5  # of the weight
_HARDEST = 3.0  # [g] more is a blow, which holds nothing up
_DETECTION_TIME = 0.15  # × the robot's time_scale: of its whole weight, unexplained


class Support(Record):
    """A cumulative sum of the support that the feet lack (Page, 1954)."""

    weight: float  # [N]
    detection_time: float  # [s]
    imu_position: Array = shape(3)  # [m] trunk frame
    rising: float  # [m/s] of the centre of mass, relative to the IMU
    specific_force: float  # [g] the specific force on the centre of mass, upward
    evidence: float  # from 0, on its feet, to 1
    unloaded: bool  # since `evidence` was last 1, and until it is 0


class SupportEstimator:
    """Keeps `state.unloaded`."""

    def __init__(self, model: FloatingBaseModel) -> None:
        self.state = Support()
        self.state.weight = model.robot.weight
        self.state.detection_time = _DETECTION_TIME * model.robot.time_scale
        self.state.imu_position = model.robot.bodies.imu_position


@kernel
def update_support(contact: ContactState, estimate: StateEstimate, d: Dynamics, s: Support) -> None:
    """Advance by one tick, once the model is at the estimate.

    Legs that swing, and a spin, move the IMU about the centre of mass. That is taken out.
    """
    M = d.mass_matrix[3:]
    momentum = mat(M) @ d.nu[:3]
    for leg in range(4):
        momentum = momentum + mat(M[:, 6 + 3 * leg :]) @ d.nu[6 + 3 * leg :]
    rising = dot(d.rotation[2], momentum / M[0, 3] - cross(d.nu[:3], s.imu_position))
    specific_force = (estimate.accel_world[2] + (rising - s.rising) / contact.dt) / GRAVITY
    s.rising = rising
    blend = contact.dt / (contact.dt + contact.filter_time)  # as the forces lag
    s.specific_force += blend * (clip(specific_force, -_HARDEST, _HARDEST) - s.specific_force)
    # Of the weight:
    net = 0.0
    pressing = 0.0
    for leg in range(4):
        net += contact.force[leg, 2] / s.weight
        pressing += max(contact.force[leg, 2], 0.0) / s.weight
    lacking = _LOADED - net if s.unloaded else _LIGHTEST * s.specific_force - _MARGIN - pressing
    s.evidence = clip(s.evidence + lacking * contact.dt / s.detection_time, 0.0, 1.0)
    s.unloaded = s.evidence > 0.0 if s.unloaded else s.evidence == 1.0
