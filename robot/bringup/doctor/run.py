"""Checking a rig without enabling a motor."""

from collections.abc import Iterator

from robot.bringup.doctor.findings import Finding, has_failure
from robot.bringup.doctor.motor_checks import check_motors
from robot.bringup.doctor.sensor_checks import check_attitude, check_imu, check_radio
from robot.bringup.passive_rig import PassiveRig, Recording
from robot.drivers.base import NEVER
from robot.hardware.safety_limits import SafetyLimits

_SETTLING = 0.3  # [s]
_LISTENING = 1.0  # [s]


def check_devices(passive: PassiveRig) -> tuple[list[Finding], Recording]:
    """Return whether the motors and the IMU work, however they are mounted, and what they said."""
    findings = []
    for name, error in passive.unopened.items():
        text, _, remedy = error.partition(". ")
        findings.append(Finding("failure", name, text, remedy))
    passive.record(_SETTLING)
    recording = passive.record(_LISTENING)
    findings += check_motors(passive, recording)
    if _is_there(passive, "imu"):
        findings += check_imu(passive, recording)
    return findings, recording


def _is_there(passive: PassiveRig, key: str) -> bool:
    """Return whether "imu" or "radio" has opened or, as a part of a bus, whether that answers."""
    bus = getattr(passive.rig, key).bus
    return passive.drivers.buses[bus].good > 0 if bus else key not in passive.unopened


def check_rig(passive: PassiveRig) -> Iterator[Finding]:
    """Check everything on a robot that is still and level, with its legs alike on both sides."""
    findings, recording = check_devices(passive)
    yield from findings
    imu_failed = has_failure(finding for finding in findings if finding.subject == "imu")
    if _is_there(passive, "imu") and not imu_failed:
        yield from check_attitude(recording)
    if passive.drivers.radio and _is_there(passive, "radio"):
        yield check_radio(passive.drivers.radio)
    if (tolerance := passive.rig.safety.pose_tolerance) and (passive.joint_time > NEVER).all():
        if odd := SafetyLimits.of(passive.robot, 0.0).odd_pose(passive.q, tolerance):
            remedy = (
                "Lay the legs alike on both sides. If they are, an ID, a sign, an offset or a "
                "motor's range is wrong:\nrun cheetah-robot calibrate"
            )
            yield Finding("failure", "pose", odd, remedy)
        else:
            yield Finding("ok", "pose", "the joints are in range, and left mirrors right")
