"""The targets for the whole-body controller."""

from cheetah.control.desired_state import DesiredState
from cheetah.dynamics.equations import Dynamics, centroidal_inertia
from cheetah.estimation.mass import MassEstimate
from cheetah.gait.footholds import Feet
from cheetah.gait.scheduler import Schedule
from cheetah.jit import Record, cross, kernel, mat, stage, vec, vec3
from cheetah.math import GRAVITY
from cheetah.math.linalg import inverse
from cheetah.math.rotations import rotation_exp, rotation_log
from cheetah.parameters import Parameters, parameter
from cheetah.wbc.contacts import Contacts
from cheetah.wbc.tasks import FeetTarget, OrientationTarget, PositionTarget


class TargetParameters(Parameters):
    """How much of the trunk's error the WBC corrects at once, rather than leaving it to the MPC."""

    wbc_level_share: float = parameter(0.1, "Share of the horizontal error", ge=0, le=1)
    wbc_height_share: float = parameter(0.5, "Share of the vertical error", ge=0, le=1)
    wbc_angle_share: float = parameter(0.25, "Share of the orientation's error", ge=0, le=1)


class FeedbackShare(Record):
    """TargetParameters, for the kernel."""

    wbc_level_share: float
    wbc_height_share: float
    wbc_angle_share: float


@stage
def aim_tasks(
    share: FeedbackShare,
    d: Dynamics,
    desired: DesiredState,
    load: MassEstimate,
    s: Schedule,
    feet: Feet,
    contacts: Contacts,
    orientation: OrientationTarget,
    position: PositionTarget,
    swing: FeetTarget,
) -> None:
    """Write the target of each of the four standard tasks."""
    _aim_feet(s, feet, contacts, swing)
    _aim_body(share, d, desired, load, contacts, orientation, position)


@kernel
def _aim_body(
    share: FeedbackShare,
    d: Dynamics,
    desired: DesiredState,
    load: MassEstimate,
    contacts: Contacts,
    orientation: OrientationTarget,
    position: PositionTarget,
) -> None:
    """Ask for the accelerations that the planned forces give, and for a share of the error.

    The swinging legs are steered relative to these targets, so a target that the trunk cannot
    meet, as in flight, would make the feet miss theirs.
    """
    R = mat(d.rotation)
    com = d.position + R @ d.com
    force = vec3(0.0, 0.0, 0.0)
    moment = vec3(0.0, 0.0, 0.0)
    for leg in range(4):
        if contacts.standing[leg]:
            force = force + contacts.force[leg]
            moment = moment + cross(d.foot_position[leg] - com, contacts.force[leg])
    position.acceleration[:] = force / load.mass - vec3(0.0, 0.0, GRAVITY)
    orientation.alpha[:] = R @ (inverse(centroidal_inertia(d)) @ (moment @ R))

    linear = vec3(share.wbc_level_share, share.wbc_level_share, share.wbc_height_share)
    v = R @ d.nu[3:6]
    omega = R @ d.nu[:3]
    angular = share.wbc_angle_share
    position.position[:] = d.position + linear * (vec(desired.position) - d.position)
    position.velocity[:] = v + linear * (desired.velocity - v)
    orientation.rotation[:] = rotation_exp(angular * rotation_log(desired.rotation @ R.T)) @ R
    orientation.omega[:] = omega + angular * (vec3(0.0, 0.0, desired.yaw_rate) - omega)


@kernel
def _aim_feet(s: Schedule, feet: Feet, contacts: Contacts, target: FeetTarget) -> None:
    """Make each foot a contact or a task."""
    for leg in range(4):
        contacts.standing[leg] = s.in_stance[leg]
        target.swinging[leg] = 1 - s.in_stance[leg]
        target.position[leg] = vec(feet.position[leg])
        target.velocity[leg] = vec(feet.velocity[leg])
        target.acceleration[leg] = vec(feet.acceleration[leg])
