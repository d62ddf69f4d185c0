"""Whether the IMU and the radio of a robot at rest say what they should."""

import math
from collections.abc import Iterator

import numpy as np

from cheetah.math import GRAVITY
from cheetah.math.quaternions import inverse, rotated
from robot.bringup.doctor.findings import Finding
from robot.bringup.passive_rig import PassiveRig, Recording
from robot.drivers.base import NEVER, Array, RadioDriver
from robot.drivers.radio.taranis import Taranis

_UP = np.array([0.0, 0.0, 1.0])
# [Hz] which leave a margin below 100 and 200:
_LEAST_RATE = 90.0
_GOOD_RATE = 180.0
_GRAVITY_TOLERANCE = 0.05
_LEVEL = 10.0  # [°]
_TILTED = 30.0  # [°]
_AGREEING = 10.0  # [°]
_MOST_DRIFT = 0.05  # [rad/s]


def degrees_between(a: Array, b: Array) -> float:
    """Return the angle between two vectors."""
    return math.degrees(math.atan2(np.linalg.norm(np.cross(a, b)), a @ b))


def check_imu(passive: PassiveRig, recording: Recording) -> Iterator[Finding]:
    """Judge its rate and the size of gravity, which hold however it is mounted."""
    imu = passive.drivers.imu
    times = np.unique(recording.imu_time[recording.imu_time > NEVER])
    numbers = recording.quat, recording.omega_body, recording.accel_body
    if len(times) < 2:
        text = f"no whole samples come, in {imu.good} good packets and {imu.bad} bad"
        remedy = "Check its cable, its `driver` and `options.baud`, and what it is set to send."
        yield Finding("failure", "imu", text, remedy)
        return
    if not all(np.isfinite(each).all() for each in numbers):
        yield Finding("failure", "imu", "its samples are not finite", "Switch it off and on.")
        return
    rate = (
        1 / np.sort(np.diff(times))[: math.ceil(0.9 * (len(times) - 1))].mean()
    )  # less our stalls
    if recording.time[-1] - times[-1] > max(0.25, 2 / rate):
        yield Finding("failure", "imu", "it has fallen silent", "Check its cable and its power.")
    elif rate < _GOOD_RATE:
        verdict = rate < _LEAST_RATE
        remedy = "Set it to 200 Hz or more, at a baud that carries that."
        yield Finding("failure" if verdict else "warning", "imu", f"only {rate:.0f} Hz", remedy)
    else:
        yield Finding("ok", "imu", f"{rate:.0f} new samples a second")
    if imu.bad > 1 + imu.good / 100:  # we may have begun in the middle of one
        text = f"{imu.bad} of {imu.good + imu.bad} packets were corrupt"
        yield Finding("warning", "imu", text, "Check its cable, and keep it away from the motors.")
    size = float(np.linalg.norm(_mean(recording, recording.accel_body)))
    if abs(size / GRAVITY - 1) > _GRAVITY_TOLERANCE:
        remedy = "Keep the robot still. If it was, check the driver's units, or calibrate the IMU."
        yield Finding("failure", "imu", f"gravity reads {size:.2f} m/s²", remedy)


def check_attitude(recording: Recording) -> Iterator[Finding]:
    """Judge a working IMU's mounting, orientation and gyro, on a trunk that is level and still."""
    accel = _mean(recording, recording.accel_body)
    tilt = degrees_between(accel, _UP)
    size = np.linalg.norm(accel)
    if tilt > _LEVEL:
        how = "upside down" if tilt > 180 - _TILTED else f"tilted by {tilt:.0f}°"
        remedy = (
            "If the trunk is level, `mounting` is wrong: run cheetah-robot calibrate --only imu"
        )
        yield Finding("failure" if tilt > _TILTED else "warning", "imu", f"it reads {how}", remedy)
    else:
        yield Finding("ok", "imu", f"gravity is {size:.2f} m/s², and {tilt:.1f}° from the vertical")
    up = np.array(rotated(inverse(recording.quat[-1]), _UP.tolist()))
    if (error := degrees_between(up, accel)) > _AGREEING:
        text = f"its orientation is {error:.0f}° from what its accelerometer says"
        remedy = "Give its filter time to settle. If it stays, check `options.world`: enu or ned."
        yield Finding("failure", "imu", text, remedy)
    if (drift := np.linalg.norm(_mean(recording, recording.omega_body))) > _MOST_DRIFT:
        remedy = "Keep the robot still. If it was, calibrate the gyro with its maker's tool."
        yield Finding("warning", "imu", f"its gyro reads {drift:.2f} rad/s", remedy)


def check_radio(radio: RadioDriver) -> Finding:
    """Judge the receiver, and whether the transmitter is ready."""
    if radio.frame.time == NEVER and not radio.good:
        remedy = "Switch the transmitter on. Check the receiver's cable, and that SBUS is inverted."
        return Finding("warning", "radio", "no frames come", remedy)
    if radio.frame.time == NEVER or radio.frame.failsafe:
        return Finding("warning", "radio", "it hears no transmitter", "Switch it on, or bind it.")
    if radio.mapping:
        return Finding("ok", "radio", "the transmitter is heard")
    if Taranis().read(radio.frame).run:
        remedy = "Put it up. If it is, the run switch must be on channel 9, counting from 1."
        return Finding("warning", "radio", "the run switch is not at off", remedy)
    return Finding("ok", "radio", "the transmitter is heard, with its run switch at off")


def _mean(recording: Recording, vectors: Array) -> Array:
    return vectors[recording.imu_time > NEVER].mean(axis=0)
