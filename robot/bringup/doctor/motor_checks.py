"""Whether each motor of a rig answers, and as the rig says that it should."""

from collections.abc import Iterator

import numpy as np

from cheetah.records import StopCause
from robot.bringup.doctor.can_link import describe_link, judge_link
from robot.bringup.doctor.findings import Finding
from robot.bringup.doctor.unitree_checks import check_unitree
from robot.bringup.motor.can_session import Found, Line
from robot.bringup.passive_rig import PassiveRig, Recording
from robot.drivers.base import Array, MotorDriver
from robot.drivers.can import codec as can_codec
from robot.drivers.can.driver import CanDriver
from robot.drivers.unitree.driver import UnitreeDriver
from robot.rig.format import JOINTS

_LEAST_ANSWERED = 0.8  # of the steps
_NOISY = "Check the cable and its plugs, and keep it away from the motors' leads."
_TERMINATION = " A CAN bus needs 120 Ω at each end, and one bit rate."


def check_motors(passive: PassiveRig, recording: Recording) -> Iterator[Finding]:
    """Judge each bus and each of its motors."""
    answered = (np.diff(np.maximum(recording.joint_time, -1.0), axis=0) > 0).mean(axis=0)
    buses = {
        name: bus for name, bus in passive.drivers.buses.items() if name not in passive.unopened
    }
    for name, bus in buses.items():
        shares = answered[[JOINTS.index(joint) for joint in bus.joints]]
        if isinstance(bus, UnitreeDriver):  # its states come at a rate of their own
            yield from check_unitree(passive, name, bus, recording)
            if not shares.any():
                continue
            shares = shares / shares.max()
        if isinstance(bus, CanDriver):  # an adapter may hand over two steps' replies at once
            shares = np.array(bus.answered())
        findings = list(_check_bus(passive, name, bus, shares))
        if isinstance(bus, CanDriver) and (link := describe_link(bus)):
            findings += judge_link(name, link, len(bus.joints), bus.options.bitrate)
        text = f"{', '.join(bus.joints)} answer on {bus.device.port}"
        if isinstance(bus, CanDriver):
            text += f", which is {bus.load:.0%} loaded"
        yield from findings or [Finding("ok", name, text)]


def _check_bus(
    passive: PassiveRig, name: str, bus: MotorDriver, shares: Array
) -> Iterator[Finding]:
    found: dict[int, Found] = {}
    if isinstance(bus, CanDriver):
        ids = [joint.id for joint in bus.joints.values()] if shares.all() else range(1, 256)
        found = {each.id: each for each in Line(bus.port, passive.clock).scan(ids)}
        yield from _check_identities(bus, found)
    if bus.unsent:
        text = f"{bus.device.port} would not take {bus.unsent} frames"
        remedy = "Check that the motors are powered, and the adapter's queue and baud."
        yield Finding("failure", name, text, remedy)
    if not (shares.any() or found or bus.bad):
        remedy = "Check that the motors are powered, the e-stop is released, and the cable is in."
        yield Finding("failure", name, f"nothing answers on {bus.device.port}", remedy)
        return
    if bus.bad:
        text = (
            f"{bus.bad} of {bus.good + bus.bad} replies were corrupt, or from no motor of the rig"
        )
        remedy = _NOISY + _TERMINATION * isinstance(bus, CanDriver)
        yield Finding("failure" if bus.bad > bus.good / 100 else "warning", name, text, remedy)
    if bus.readings.fault:
        remedy = "Mend the cause, and switch the motors off and on."
        yield Finding("failure", name, bus.readings.fault, remedy)
    strangers = sorted(found.keys() - {joint.id for joint in bus.joints.values()})
    each = zip(bus.joints.items(), shares, bus.readings.temperature, strict=True)
    for (joint_name, joint), share, temperature in each:
        if not share and joint.id not in found:
            remedy = "Check its power and its cable, and its `bus` and `id` in the rig file."
            if strangers:
                remedy += (
                    f"\nID {', '.join(map(str, strangers))} answers there, and is in no joint."
                )
            yield Finding("failure", joint_name, f"no answer from ID {joint.id} on {name}", remedy)
        elif 0 < share < _LEAST_ANSWERED:
            yield Finding("failure", joint_name, f"it answers only {share:.0%} of the time", _NOISY)
        elif temperature > passive.rig.safety.max_temperature:
            text = f"{StopCause.MOTOR_HOT.text}, at {temperature:.0f} °C"
            yield Finding("failure", joint_name, text, "Let it cool.")


def _check_identities(bus: CanDriver, found: dict[int, Found]) -> Iterator[Finding]:
    for (name, joint), motor, reply in zip(
        bus.joints.items(), bus.motors, bus.replies, strict=True
    ):
        if (true := found.get(joint.id)) is None:
            continue
        given = motor.position_range, motor.velocity_range, motor.torque_range
        identifiers = can_codec.reply_identifiers(motor, joint.id, bus.options.master_id)
        is_old_cubemars = (true.family, motor.family) == ("mit", "cubemars")
        if true.motors > 1:
            text = f"{true.motors} motors have ID {joint.id}"
            remedy = "Give each an ID of its own."
        elif true.family not in ("", motor.family) and not is_old_cubemars:
            text = f"it answers as a {true.family} motor, and the rig has a {motor.family} one"
            remedy = "Correct its `motor` in the rig file."
        elif true.ranges and not np.allclose(true.ranges, given, rtol=1e-3):
            text = f"wrong motor range: it has {_ranges(true.ranges)}, and the rig {_ranges(given)}"
            remedy = "Correct its `motor` in the rig file."
        elif true.identifier not in identifiers:
            text = f"its replies have the identifier {true.identifier}"
            remedy = f"Add {true.identifier} to `master_id` in its bus's `options`."
        elif reply is None:
            text = "its replies are not understood"
            remedy = "Check its `motor` in the rig file."
        else:
            continue
        yield Finding("failure", name, text, remedy)


def _ranges(ranges: tuple[float, ...]) -> str:
    return "±{:g} rad, ±{:g} rad/s and ±{:g} N·m".format(*ranges)
