"""Finding how the IMU is mounted, from gravity in three poses of the trunk."""

import itertools
import math

import numpy as np
from scipy.spatial.transform import Rotation

from robot.bringup.calibration.prompts import Person, have_held, require_fresh
from robot.bringup.doctor.findings import Finding
from robot.bringup.doctor.sensor_checks import degrees_between
from robot.bringup.passive_rig import PassiveRig
from robot.drivers.base import Array

_POSES = (
    ("Hold the trunk level, with its back up.", "tilt 0"),
    ("Raise its nose by about 30°, and hold it.", "tilt 0 -30deg"),
    ("Make it level again, raise its left side by about 30°, and hold it.", "tilt 30deg"),
)
_LEAST_TILT = 10.0  # [°]
_MOST_TILT = 120.0  # [°]
# [°] within which a simpler mounting is believed:
_LEVEL_BY_EYE = 5.0
_HEADING_BY_EYE = 15.0
_QUARTERS = (0.0, math.pi, math.pi / 2, -math.pi / 2)
_UPSIDE_DOWN = -0.9  # the cosine between the z axes


def calibrate_imu(passive: PassiveRig, person: Person) -> tuple[tuple[float, ...], Finding]:
    """Return the true roll, pitch and yaw of the IMU [rad], and how they differ from the rig's."""
    given = passive.rig.imu.mounting
    retry_hint = ""
    old = Rotation.from_euler("xyz", given)
    while (axes := _trunk_axes(passive, person, retry_hint)) is None:
        retry_hint = "Those were not a tilt to the front and one to the left. Once more. "
    measured = Rotation.align_vectors(np.eye(3), axes, weights=[1, 1, np.inf])[0] * old
    if _is_near(old, measured):
        return given, Finding("ok", "imu", "it is mounted as the rig says")
    square = sorted(itertools.product(_QUARTERS, repeat=3), key=np.count_nonzero)
    rpy = next((r for r in square if _is_near(Rotation.from_euler("xyz", r), measured)), None)
    mounting = tuple(round(float(angle), 5) for angle in rpy or measured.as_euler("xyz"))
    error = math.degrees((Rotation.from_euler("xyz", mounting) * old.inv()).magnitude())
    how = "upside down" if axes[2][2] < _UPSIDE_DOWN else f"turned by {error:.0f}°"
    angles = ", ".join(f"{math.degrees(angle):.0f}°" for angle in mounting)
    return mounting, Finding("fixed", "imu", f"wrong mounting: it read {how}. It is at {angles}")


def _trunk_axes(passive: PassiveRig, person: Person, retry_hint: str) -> Array | None:
    """Return the trunk's x, y and z in the axes that the rig takes for the trunk's, if they fit."""
    ups = []
    for request, emulator_command in _POSES:
        held = have_held(passive, person, f"{retry_hint}imu: {request}", emulator_command)
        retry_hint = ""
        require_fresh(held, ["imu"])
        ups.append(np.median(held.accel_body, axis=0))
    z, *tilted = (up / np.linalg.norm(up) for up in ups)
    if not all(_LEAST_TILT < degrees_between(z, up) < _MOST_TILT for up in tilted):
        return None
    x, y = (up - (up @ z) * z for up in tilted)  # what is raised takes a share of gravity
    if degrees_between(np.cross(z, x), y) > 2 * _HEADING_BY_EYE:
        return None
    return np.array([x / np.linalg.norm(x), y / np.linalg.norm(y), z])


def _is_near(simple: Rotation, measured: Rotation) -> bool:
    error = simple * measured.inv()
    tilt = degrees_between(error.apply([0, 0, 1]), np.array([0, 0, 1]))
    return tilt < _LEVEL_BY_EYE and math.degrees(error.magnitude()) < _HEADING_BY_EYE
