"""Finding each joint's motor, sign and offset, from limp legs that a person moves."""

import math
from typing import NamedTuple

import numpy as np

from robot.bringup.calibration.instructions import move_of, reference_pose, reference_request
from robot.bringup.calibration.prompts import Person, have_held, require_fresh
from robot.bringup.doctor.findings import Finding
from robot.bringup.passive_rig import PassiveRig
from robot.bringup.range_check import (
    SLOWEST,
    SPEED_TOLERANCE,
    SpeedCheck,
    candidates,
    fitting_presets,
)
from robot.drivers.base import Array
from robot.rig.format import JOINTS, JointWiring, MotorRanges
from robot.rig.motor_presets import PRESETS, motor_of

_LEAST_TURN = 0.04  # [rad] which a motor still shows if its position range is far too small
_CLEAR_LEAD = 2.0  # of the motor that turned most, over the next
_BY_EYE = 0.25  # the error of an angle that a person judges
_LEAST_PATH = 0.3  # [rad] for a verdict on the speeds
_UNKNOWN_RANGE = 65.0  # [rad/s] of a motor that the rig does not describe


class _Seen(NamedTuple):
    """What a move showed, in the angles of the motor as the old rig decodes them."""

    place: int  # the entry of JOINTS that has this motor in the old rig
    at_reference: float  # [rad]
    ratio: float  # the motor's turn ÷ the one that was asked for, through the joint's belt


class JointCalibration:
    """Goes through each leg from the knee up, so that a joint that sags is one already known."""

    def __init__(self, passive: PassiveRig, person: Person, keep: float) -> None:
        """An offset that is within `keep` [rad] of the rig's is left as it is."""
        self._passive = passive
        self._person = person
        self._keep = keep
        self._old = old = list(passive.rig.joints.values())
        self._motors = [motor_of(joint) if joint.motor else None for joint in old]
        self._scale = np.array([joint.sign * joint.belt for joint in old])
        self._offset = np.array([joint.offset for joint in old])
        fastest = [motor.velocity_range if motor else _UNKNOWN_RANGE for motor in self._motors]
        self._speeds = SpeedCheck(SLOWEST * np.array(fastest))
        self._reference = reference_pose(passive.robot)
        self._seen: dict[int, _Seen] = {}

    def run(self) -> tuple[dict[str, JointWiring], list[Finding]]:
        """Return the joints as they truly are, and how they differ from the rig's."""
        for leg in range(4):
            request = f"{JOINTS[3 * leg][:2]}: {reference_request(self._passive.robot, leg)}"
            start = self._held(request, "pose zero")
            for joint in reversed(range(3 * leg, 3 * leg + 3)):
                self._seen[joint] = self._observe(joint, start)
        joints = {}
        findings = []
        for joint, name in enumerate(JOINTS):
            joints[name], changes = self._conclude(joint)
            findings += changes
        return joints, findings or [Finding("ok", "joints", "all twelve are as the rig says")]

    def _held(self, request: str, emulator_command: str) -> Array:
        """Return the motors' own angles in a pose."""
        passive = self._passive

        def watch() -> None:
            self._speeds.add(passive.joint_time, passive.q / self._scale, passive.qd / self._scale)

        held = have_held(passive, self._person, request, emulator_command, watch)
        require_fresh(held, JOINTS)
        return held.q.mean(axis=0) / self._scale + self._offset

    def _observe(self, joint: int, start: Array) -> _Seen:
        """Ask until one motor clearly turns: by the angle asked for, or twice by the same other."""
        move = move_of(self._passive.robot, joint)
        name = JOINTS[joint]
        retry_hint = ""
        emulator_command = f"move {name} {math.degrees(self._reference[joint] + move.turn):.0f}deg"
        earlier: _Seen | None = None
        while True:
            turns = self._held(f"{retry_hint}{name}: {move.request}", emulator_command) - start
            turns[[seen.place for seen in self._seen.values()]] = 0.0
            second, place = np.abs(turns).argsort()[-2:].tolist()
            if abs(turns[place]) < _LEAST_TURN:
                retry_hint = "No new motor turned. "
            elif abs(turns[place]) < _CLEAR_LEAD * abs(turns[second]):
                retry_hint = "Two motors turned. Put the other joints back, and keep them still. "
            else:
                seen = _Seen(place, start[place], turns[place] * self._old[joint].belt / move.turn)
                ratio = abs(seen.ratio) * self._rescaling(joint, place)
                again = earlier and earlier.place == place and earlier.ratio / seen.ratio
                if abs(ratio - 1) < _BY_EYE or abs((again or 0) - 1) < _BY_EYE:
                    return seen
                retry_hint = (
                    f"That reads as {math.degrees(abs(ratio * move.turn)):.0f}°. Once more. "
                )
                earlier = seen

    def _rescaling(self, joint: int, place: int, motor: MotorRanges | None = None) -> float:
        """Return what turns an angle that was decoded for `place` into one of `joint`'s motor."""
        own = motor or self._motors[joint]
        decoded_as = self._motors[place]
        return own.position_range / decoded_as.position_range if own and decoded_as else 1.0

    def _conclude(self, joint: int) -> tuple[JointWiring, list[Finding]]:
        name = JOINTS[joint]
        old = self._old[joint]
        seen = self._seen[joint]
        wired = self._old[seen.place]
        sign = 1 if seen.ratio > 0 else -1
        preset, findings = self._check_ranges(joint)
        angle = seen.at_reference * self._rescaling(joint, seen.place, PRESETS.get(preset))
        offset = round(float(angle - self._reference[joint] / (sign * old.belt)), 4)
        changes = {"bus": wired.bus, "id": wired.id, "sign": sign, "motor": preset or old.motor}
        if seen.place != joint:
            text = f"wrong ID: its motor is {wired.id} on {wired.bus}, not {old.id} on {old.bus}"
            findings.append(
                Finding("fixed", name, f"{text}. The rig gave it to {JOINTS[seen.place]}")
            )
        if sign != old.sign:
            findings.append(Finding("fixed", name, f"wrong sign: it is {sign:+}, not {old.sign:+}"))
        if (error := abs(offset - old.offset) * old.belt) > self._keep:
            changes["offset"] = offset
            degrees = math.degrees(error)
            text = f"wrong offset, by {degrees:.1f}°: it is {offset:g}, not {old.offset:.4g}"
            findings.append(Finding("fixed", name, text))
        changed = {key: value for key, value in changes.items() if value != getattr(old, key)}
        return old.model_copy(update=changed), findings

    def _check_ranges(self, joint: int) -> tuple[str, list[Finding]]:
        """Return the preset to use in place of the rig's motor, if any, and what was wrong."""
        name, motor, (place, _, ratio) = JOINTS[joint], self._motors[joint], self._seen[joint]
        scale = 1 / abs(ratio) / self._rescaling(joint, place)
        speed = self._speeds.factor(place, _LEAST_PATH)
        decoded_as = self._motors[place]
        if speed and motor and decoded_as:
            speed *= (
                self._rescaling(joint, place) * decoded_as.velocity_range / motor.velocity_range
            )
        if abs(1 / scale - 1) >= _BY_EYE:
            text = f"wrong motor range or belt: its angles read {1 / scale:.2f} times the true ones"
        elif speed and abs(speed - 1) > SPEED_TOLERANCE:
            text = f"wrong motor range: its speeds read {1 / speed:.2f} times the true ones"
        else:
            return "", []
        if motor is None:
            remedy = "Check its `belt`, and that its firmware's ranges are those of its board."
            return "", [Finding("failure", name, text, remedy)]
        fitting = fitting_presets(motor, scale, speed, None)
        fitting = [each for each in fitting if PRESETS[each].family == motor.family]
        # Limp legs show nothing of the torque's range, so that must not change on their word.
        if speed and len(fitting) == 1 and PRESETS[fitting[0]].torque_range == motor.torque_range:
            return fitting[0], [Finding("fixed", name, f"{text}. Its motor is {fitting[0]}")]
        remedy = (
            f"{candidates(fitting)} Correct its `motor` or `belt` in the rig file.\n"
            "On a bench, cheetah-robot motor identify measures the ranges."
        )
        return "", [Finding("failure", name, text, remedy)]
