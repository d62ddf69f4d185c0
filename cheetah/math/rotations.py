"""Rotations. Matrices map body to world, quaternions are (w, x, y, z), and R = Rz Ry Rx."""

import math

from cheetah.jit import Array, Mat3, Vec3, diagonal, dot, from_rows, kernel, outer, skew, vec3

__all__ = ["frame_from_normal", "norm"]


@kernel
def norm(v: Vec3) -> float:
    """Return the length of a 3-vector."""
    return math.sqrt(dot(v, v))


@kernel
def clip(x: float, low: float, high: float) -> float:
    """Return x, limited to [low, high]."""
    return min(max(x, low), high)


@kernel
def shortened(v: Vec3, longest: float) -> Vec3:
    """Return v, scaled down if it is longer than `longest`."""
    length = norm(v)
    return v * (longest / length) if length > longest else v


@kernel
def wrap_angle(angle: float) -> float:
    """Return the same angle in (−π, π]."""
    return angle - math.tau * math.ceil(angle / math.tau - 0.5)


@kernel
def rotation_about(axis: Vec3, angle: float) -> Mat3:
    """Return the right-handed rotation about a unit axis (Rodrigues' formula)."""
    c = math.cos(angle)
    s = math.sin(angle)
    return diagonal(c, c, c) + s * skew(axis) + outer((1.0 - c) * axis, axis)


@kernel
def rotation_z(yaw: float) -> Mat3:
    """Return the rotation about z, which maps the heading frame to the world."""
    c = math.cos(yaw)
    s = math.sin(yaw)
    return from_rows(vec3(c, -s, 0.0), vec3(s, c, 0.0), vec3(0.0, 0.0, 1.0))


@kernel
def rotation_from_rpy(roll: float, pitch: float, yaw: float) -> Mat3:
    """Return Rz(yaw) Ry(pitch) Rx(roll)."""
    tilt = rotation_about(vec3(0.0, 1.0, 0.0), pitch) @ rotation_about(vec3(1.0, 0.0, 0.0), roll)
    return rotation_z(yaw) @ tilt


@kernel
def rpy_from_rotation(R: Mat3) -> Vec3:
    """Return (roll, pitch, yaw), with yaw in (−π, π]."""
    pitch = math.asin(clip(-R[2][0], -1.0, 1.0))
    return vec3(math.atan2(R[2][1], R[2][2]), pitch, wrap_angle(math.atan2(R[1][0], R[0][0])))


@kernel
def rotation_from_quat(quat: Array) -> Mat3:
    """Return the rotation of a quaternion, which need not have unit length."""
    w = quat[0]
    v = vec3(quat[1], quat[2], quat[3])
    c = w * w - dot(v, v)
    return (diagonal(c, c, c) + 2.0 * (outer(v, v) + w * skew(v))) / (w * w + dot(v, v))


@kernel
def quat_parts(R: Mat3) -> tuple[float, Vec3]:
    """Return the scalar and vector parts of R's unit quaternion, with the scalar not negative.

    Shepperd's method: of the four multiples of the quaternion that R holds, take the largest.
    """
    trace = R[0][0] + R[1][1] + R[2][2]
    twice_sine = vec3(R[2][1] - R[1][2], R[0][2] - R[2][0], R[1][0] - R[0][1])
    symmetric = R + R.T + diagonal(1.0 - trace, 1.0 - trace, 1.0 - trace)
    w = 1.0 + trace
    v = twice_sine
    largest = 1.0 + trace
    for i in range(3):
        if symmetric[i][i] > largest:
            w = twice_sine[i]
            v = symmetric[i]
            largest = symmetric[i][i]
    scale = math.copysign(1.0 / math.sqrt(w * w + dot(v, v)), w)
    return scale * w, scale * v


@kernel
def store_quat(R: Mat3, quat: Array) -> None:
    """Write R's quaternion into `quat`."""
    quat[0], quat[1:] = quat_parts(R)


@kernel
def rotation_exp(rotation_vector: Vec3) -> Mat3:
    """Return the rotation about a vector, by its length."""
    angle = norm(rotation_vector)
    return rotation_about(rotation_vector / max(angle, 1e-300), angle)


@kernel
def rotation_log(R: Mat3) -> Vec3:
    """Return the rotation vector of R, the short way round."""
    w, v = quat_parts(R)
    sine = norm(v)
    return v * (2.0 * math.atan2(sine, w) / max(sine, 1e-300))


@kernel
def frame_from_normal(normal: Vec3, yaw: float) -> Mat3:
    """Return the rotation whose z axis is `normal`, and whose x axis has the heading `yaw`."""
    c = math.cos(yaw)
    s = math.sin(yaw)
    forward = vec3(c * normal[2], s * normal[2], -c * normal[0] - s * normal[1])
    x = forward / norm(forward)
    return from_rows(x, skew(normal) @ x, normal).T


@kernel
def heading_frame(R: Mat3) -> Mat3:
    """Return the rotation about z that has R's yaw."""
    scale = 1.0 / math.sqrt(R[0][0] ** 2 + R[1][0] ** 2 + 1e-300)
    c = R[0][0] * scale
    s = R[1][0] * scale
    return from_rows(vec3(c, -s, 0.0), vec3(s, c, 0.0), vec3(0.0, 0.0, 1.0))
