"""Commander: the node as the robot's operator. It has the velocity, the heartbeat and the modes."""

import dataclasses
import math
import time
from collections.abc import Callable
from typing import Any

from cheetah_ros.clock import RobotClock
from cheetah_ros.link import Link, Message, RefusedError

PASSIVE = 0
_ON = 1  # the control_mode that switches on a controller that has no states
_STILL = (0.0, 0.0, 0.0)
_HEARTBEAT = 0.02  # [s]
_INTRODUCTION = 0.1  # [s] of heartbeats, by which a robot's watchdog has heard one
_CONFIRMATION = 2.0  # [s] at most, for the readings to show what was done


@dataclasses.dataclass
class _Lowering:
    """A robot on its way down: JointPD leads it to a crouch, and on to its resting pose."""

    mode: int
    users_target: Any  # the joint_pd_target to put back
    resting_pose: Any  # None once that is the target
    began: float = math.inf  # [s] when the present move did


class Commander:
    """Call `update` often. A real robot damps when those calls end."""

    def __init__(self, link: Link, clock: RobotClock) -> None:
        self._link = link
        self._clock = clock
        self._next_beat = 0.0  # [s]
        self.reset()

    def reset(self) -> None:
        """Begin again, with a robot that has just connected."""
        self._beats = False  # from the first request to switch a real robot on
        self._lowering: _Lowering | None = None
        self._velocity = _STILL
        self._given = -math.inf  # [s] of the robot's time
        self._lasts = 0.0  # [s]
        self._unsent = False

    @property
    def may_drive(self) -> bool:
        """Whether a velocity would reach the controller."""
        status = self._link.topics.get("status", {})
        in_charge = self._beats and status.get("driving") and status["in_charge"] == "panel"
        return self._link.is_simulator or bool(in_charge)

    def drive(self, velocity: tuple[float, float, float] = _STILL, lasts: float = 0.0) -> None:
        """Command vx, vy [m/s] and a yaw rate [rad/s], for `lasts` seconds of the robot's time."""
        self._velocity = velocity
        self._given = self._clock.now()
        self._lasts = lasts
        self._unsent = True

    def update(self) -> None:
        """Send the velocity if that is due, and carry on with lying down."""
        self._send_velocity()
        if self._lowering:
            self._lower(self._lowering)

    def set(self, values: Message) -> None:
        """Change parameters, or raise RefusedError. With a control_mode, the node takes charge."""
        if "control_mode" in values:
            if values["control_mode"] != PASSIVE and self._link.is_robot and not self._beats:
                self._link.ask("drive")
                self._beats = True
                self._wait(lambda: False, _INTRODUCTION)
            if self._lowering:
                values = {"joint_pd_target": self._lowering.users_target} | values
        self._link.ask("set", values=values)
        if "control_mode" in values:
            self._lowering = None
            mode = values["control_mode"]  # which a real robot's controller gets a little later
            self._wait(lambda: self._asked_mode() == mode, _CONFIRMATION)

    def stand(self) -> str:
        """Stand up, or stop walking."""
        return self._enter("StandUp")

    def walk(self) -> str:
        """Follow cmd_vel, after standing up if need be."""
        return self._enter("Locomotion")

    def lie_down(self) -> str:
        """Fold the legs slowly, and then switch the motors off."""
        self._refresh()
        self._require_running()
        modes = self._modes()
        topics = self._link.topics
        if "JointPD" not in modes or "joint_pd_target" not in topics["values"]:
            if not self._link.is_robot:
                raise RefusedError(f"{self._controller()} cannot lie down. Call stop, to damp")
            self.set({"control_mode": PASSIVE})
            return "The legs damp, and then the motors go off"
        if self._asked_mode() == PASSIVE:
            return "The motors are already off"
        if not self._lowering:
            schemas = topics["controller"]["schemas"]
            crouch = schemas["user"]["properties"]["joint_pd_target"]["default"]
            rest = schemas["robot"]["properties"]["target_jpos"]["default"]
            lowering = _Lowering(modes["JointPD"], topics["values"]["joint_pd_target"], rest)
            self.set({"control_mode": lowering.mode, "joint_pd_target": crouch})
            self._lowering = lowering
        return "Lying down"

    def stop(self) -> str:
        """Press the e-stop."""
        self._link.ask("estop")
        self.drive()
        self._wait(lambda: self._stop_cause() != "" and self._motors() != "on", _CONFIRMATION)
        return "The legs are damping. Call release to go on"

    def release(self) -> str:
        """Release an e-stop. A robot that is not stopped would go limp, so it is left alone."""
        self._refresh()
        self._controller()
        if not self._stop_cause():
            return "The robot is not stopped"
        self.set({"control_mode": PASSIVE})
        self._wait(lambda: not self._stop_cause(), _CONFIRMATION)
        return "Released"

    def _enter(self, state: str) -> str:
        self._refresh()
        self._require_running()
        modes = self._modes()
        if modes and state not in modes:
            raise RefusedError(f"{self._controller()} has no state {state}. Set control_mode")
        self.set({"control_mode": modes.get(state, _ON)})
        self._wait(lambda: self._motors() == "on" or self._stop_cause() != "", _CONFIRMATION)
        self._require_running()
        return f"Asked for {state}" if modes else f"{self._controller()} is on"

    def _send_velocity(self) -> None:
        """A simulator lets the velocity expire by itself, so that it does if the node hangs."""
        age = self._clock.now() - self._given
        velocity = self._velocity if 0 <= age < self._lasts else _STILL
        if self._beats and time.monotonic() >= self._next_beat:
            if self._link.tell("drive", velocity=velocity):
                self._next_beat = max(self._next_beat + _HEARTBEAT, time.monotonic())
        elif self._link.is_simulator and self._unsent:
            left = max(self._lasts - age, 0.0)
            self._unsent = not self._link.tell("drive", velocity=velocity, lasts=left)

    def _lower(self, lowering: _Lowering) -> None:
        values = self._link.topics.get("values", {})
        readings = self._link.topics.get("readings")
        if not readings or "joint_pd_target" not in values:
            self._lowering = None
        elif self._asked_mode() != lowering.mode or self._stop_cause():
            self._lowering = None
            self.set({"joint_pd_target": lowering.users_target})
        elif readings["estimate"]["control_mode"] == lowering.mode:
            lowering.began = min(lowering.began, readings["time"])
            if readings["time"] < lowering.began + values["servo_move_time"]:
                return
            if pose := lowering.resting_pose:  # which takes the weight off the legs
                lowering.resting_pose = None
                lowering.began = math.inf
                self.set({"joint_pd_target": pose})
            else:
                self._lowering = None
                self.set({"control_mode": PASSIVE, "joint_pd_target": lowering.users_target})

    def _wait(self, done: Callable[[], bool], timeout: float) -> None:
        def beat_until_done() -> bool:
            self._send_velocity()
            return done()

        self._link.wait(beat_until_done, timeout)

    def _refresh(self) -> None:
        """Wait for the next readings: the last may be from before an e-stop."""
        last = self._link.topics.get("readings")
        self._wait(lambda: self._link.topics.get("readings") is not last, _CONFIRMATION)

    def _require_running(self) -> None:
        self._controller()
        if cause := self._stop_cause():
            raise RefusedError(f"the robot is stopped: {cause}. Call release first")

    def _controller(self) -> str:
        """Return the controller's name, or raise RefusedError if there is none."""
        self._link.require_model()
        if not (name := self._link.topics.get("controller", {}).get("name")):
            raise RefusedError("no controller is attached")
        return name

    def _asked_mode(self) -> int | None:
        return self._link.topics.get("values", {}).get("control_mode")

    def _modes(self) -> dict[str, int]:
        return {name: mode for mode, name in self._link.topics["controller"]["modes"]}

    def _motors(self) -> str:
        """Return "off", "on" or "damping". A simulator's have no switch."""
        return self._link.topics.get("status", {}).get("motors", "" if self._stop_cause() else "on")

    def _stop_cause(self) -> str:
        topics = self._link.topics
        return topics.get("status", {}).get("cause") or topics.get("readings", {}).get("estop", "")
