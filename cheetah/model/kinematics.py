"""Forward kinematics of the legs, in the trunk frame."""

from cheetah.jit import Array, Record, cross, diagonal, kernel, shape, stage, vec, vec3
from cheetah.math.rotations import rotation_about
from cheetah.model.multibody import LINK, Multibody


class LegFrames(Record):
    """Where each link and foot is, in the trunk frame. Indexed [leg, joint]."""

    q: Array = shape(4, 3)  # [rad] the input
    rotation: Array = shape(4, 3, 3, 3)  # link to trunk
    pivot: Array = shape(4, 3, 3)  # [m]
    axis: Array = shape(4, 3, 3)  # unit vectors
    foot: Array = shape(4, 3)  # [m]
    jacobian: Array = shape(4, 3, 3)  # [m/rad] ∂foot/∂q


@stage
def forward_kinematics(bodies: Multibody, frames: LegFrames) -> None:
    """Fill `frames` from its joint angles."""
    for leg in range(4):
        R = diagonal(1.0, 1.0, 1.0)
        p = vec3(0.0, 0.0, 0.0)
        for j in range(3):
            axis = vec(bodies.axis[leg, j, LINK])
            p = p + R @ bodies.offset[leg, j, LINK]
            R = R @ rotation_about(axis, frames.q[leg, j])
            frames.rotation[leg, j] = R
            frames.pivot[leg, j] = p
            frames.axis[leg, j] = R @ axis
        foot = p + R @ bodies.foot_offset[leg]
        frames.foot[leg] = foot
        for j in range(3):
            frames.jacobian[leg, :, j] = cross(frames.axis[leg, j], foot - frames.pivot[leg, j])


@kernel
def pose_legs(bodies: Multibody, q: Array, frames: LegFrames) -> None:
    """Fill `frames` for the joint angles q, (4, 3)."""
    for leg in range(4):
        frames.q[leg] = vec(q[leg])
    forward_kinematics(bodies, frames)
