"""What the estimators need: every reading at even steps of time, derived where it is missing."""

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.spatial.transform import Rotation

from cheetah.estimation.attitude_filter import AttitudeFilter
from cheetah.files.errors import InputError
from cheetah.jit import Array
from cheetah.math import GRAVITY
from robot.log.read.columns import columns_of
from robot.log.read.tables import Fields

SENSED = ("quat", "omega_body", "accel_body", "q", "qd", "tau", "foot_force")
COMMANDED = ("q_des", "qd_des", "kp", "kd", "tau_ff")
FIELDS = [
    *(f"sensors.{name}" for name in SENSED),
    *(f"command.{name}" for name in COMMANDED),
    "true.position",
    "true.quat",
]
_PERIODS = (0.0002, 0.02)  # [s] the range of controller_dt
_LONGEST_GAP = 0.25  # [s]
_EVEN = 0.25  # of the period, within which rows count as evenly spaced
_LARGEST_ANGLE = 7.0  # [rad]
_FORCES = (0.25 * GRAVITY, 4 * GRAVITY)  # [m/s²] what an accelerometer may read, in the mean


def completed(given: Fields) -> tuple[Fields, float, list[str]]:
    """Return the fields, their period [s], and what had to be derived, or raise InputError."""
    _check(given)
    fields, dt = _evenly_spaced(given)
    derived = [] if fields is given else [f"rows every {1000 * dt:.3g} ms, by interpolation"]
    fields = dict(fields)
    if "sensors.quat" not in fields:
        attitude = AttitudeFilter()
        samples = (fields[f"sensors.{name}"].tolist() for name in ("omega_body", "accel_body"))
        quats = [attitude.update(omega, accel, dt) for omega, accel in zip(*samples, strict=True)]
        fields["sensors.quat"] = np.array(quats)
        derived.append("the attitude, from the gyro and the accelerometer")
    if "sensors.omega_body" not in fields:
        R = _rotations(fields)
        turns = (R[:-1].inv() * R[1:]).as_rotvec() / dt
        fields["sensors.omega_body"] = np.vstack([turns[:1], turns])
        derived.append("the angular velocity, from the attitude")
    if "sensors.accel_body" not in fields:
        fields["sensors.accel_body"] = _rotations(fields).apply([0, 0, GRAVITY], inverse=True)
        derived.append("the specific force, as gravity alone")
    if "sensors.qd" not in fields:
        fields["sensors.qd"] = np.gradient(fields["sensors.q"], dt, axis=0)
        derived.append("the joints' rates, from their angles")
    return fields, dt, derived


def _check(fields: Fields) -> None:
    def has(*names: str) -> bool:
        return all(f"sensors.{name}" in fields for name in names)

    def columns(name: str) -> str:
        first, *_, last = columns_of(f"sensors.{name}")
        return f"{first} to {last}"

    if not has("q"):
        raise InputError(f"has no joint angles. The estimators need {columns('q')}")
    if not (has("quat") or has("omega_body", "accel_body")):
        either = f"{columns('quat')}, or {columns('omega_body')} and {columns('accel_body')}"
        raise InputError(f"has no IMU. The estimators need {either}")
    if not (has("tau") or has("foot_force") or "command.kp" in fields):
        either = f"{columns('tau')}, or {columns('foot_force')}"
        raise InputError(f"has nothing that shows contact. The estimators need {either}")
    if (largest := np.median(np.abs(fields["sensors.q"]), axis=0).max()) > _LARGEST_ANGLE:
        raise InputError(f"has joint angles of about {largest:.0f}; expected radians")
    if has("accel_body") and "command.kp" not in fields:
        force = np.mean(np.linalg.norm(fields["sensors.accel_body"], axis=1))
        if not _FORCES[0] < force < _FORCES[1]:
            raise InputError(f"its accelerometer reads {force:.3g}; expected m/s², with gravity")


def _evenly_spaced(fields: Fields) -> tuple[Fields, float]:
    t = fields["t"]
    if len(t) < 2:
        raise InputError("has only one row in that span of time")
    gaps = np.diff(t)
    dt = round(float(gaps.mean()), 9)
    if not _PERIODS[0] <= dt <= _PERIODS[1]:
        raise InputError(f"has a row every {dt:.3g} s; expected 50 to 5000 a second, with t in s")
    if gaps[longest := gaps.argmax()] > _LONGEST_GAP:
        gap = f"from {t[longest]:.3f} to {t[longest + 1]:.3f} s"
        raise InputError(f"has no rows {gap}. Take one side of that gap, with --from or --to")
    if np.abs(gaps - dt).max() < _EVEN * dt:
        return fields, dt
    times, rows = np.unique(t, return_index=True)
    even = np.linspace(t[0], t[-1], len(t))
    spaced = {}
    for name, values in fields.items():
        known = _unflipped(values[rows]) if name.endswith("quat") else values[rows]
        spaced[name] = make_interp_spline(times, known, 1, check_finite=False)(even)
    return spaced, dt


def _unflipped(quats: Array) -> Array:
    """Return each quaternion with the sign that is nearer to the one before."""
    flips = np.append(0, np.cumsum(np.vecdot(quats[1:], quats[:-1]) < 0))
    return quats * (-1.0) ** flips[:, None]


def _rotations(fields: Fields) -> Rotation:
    quats = fields["sensors.quat"]
    if not (valid := np.linalg.norm(quats, axis=1) > 0.5).all():
        raise InputError(f"the quaternion at {fields['t'][valid.argmin()]:g} s is no attitude")
    return Rotation.from_quat(quats, scalar_first=True)
