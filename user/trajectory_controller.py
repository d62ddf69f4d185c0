"""TrajectoryController: plays timed joint waypoints from a file, or from ROS 2."""

import contextlib
import functools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Self

import numpy as np
import pydantic

from cheetah import InputError, Robot
from cheetah.control.joints import Approach, FeedForward, Motion, RisingGain
from cheetah.files.errors import located
from cheetah.files.stamps import stamped
from cheetah.parameters import Gains, parameter
from cheetah.trajectory import (
    CHANNEL,
    Trajectory,
    Waypoints,
    checked_in_steps,
    load_trajectory,
    unpacked,
)
from robot import RobotController

_SUPPORT_RATE = 2.0  # [1/s] at which trajectory_support comes in
_CLOSED = 1e-3  # [rad] between the ends of a loop
_LATEST_START = 3600.0  # [s] of a message's first waypoint


@functools.lru_cache(maxsize=8)
def _load(stamp: tuple[Path, int, int], robot: Robot, speed: float) -> Trajectory:
    return load_trajectory(stamp[0], robot, speed)


def _gains(robot: Robot, share: float) -> list[float]:
    return [float(f"{share * limit:.2g}") for limit in robot.working_torques.min(axis=0)]


class TrajectoryParameters(RobotController.Parameters):
    """What is played, and how."""

    trajectory_file: Path | None = parameter(None, "Waypoints: CSV, or a JointTrajectory in YAML")
    trajectory_play: bool = parameter(True, "Off stops the joints; on starts from the beginning")
    trajectory_speed: float = parameter(1.0, "Times the file's own", ge=0.01, le=10)
    trajectory_loop: bool = parameter(False, "Repeat it; it must end where it begins")
    trajectory_kp: Gains = parameter(
        lambda robot: _gains(robot, 3.0),
        "Stiffness of ab/ad, hip and knee",
        "N·m/rad",
        times=(0, 2),
    )
    trajectory_kd: Gains = parameter(
        lambda robot: _gains(robot, 0.06),
        "Damping of ab/ad, hip and knee",
        "N·m·s/rad",
        times=(0.4, 2),
    )
    feedforward: bool = parameter(True, "Add inverse dynamics and friction to the PD's torque")
    trajectory_support: float = parameter(
        0.0,
        "Share of the weight that is fed forward to the feet; 1 on the ground",
        ge=0,
        le=3,
        within=(0, 1.5),
    )
    command_latency: float = parameter(
        0.001,
        "From a reading to its command's effect; targets lead by this",
        "s",
        in_simulation=0.0005,  # a physics step, less the half by which its springs act early
        ge=0,
        le=0.05,
        within=(0, 0.02),
    )
    approach_speed: float = parameter(
        1.5, "Top speed on the way to the first waypoint", "rad/s", ge=0.05, le=10, within=(0.05, 4)
    )
    _trajectory: Trajectory | None = pydantic.PrivateAttr(None)

    @property
    def trajectory(self) -> Trajectory | None:
        """The content of trajectory_file, which was checked when it was set."""
        return self._trajectory

    @pydantic.model_validator(mode="after")
    def _load_trajectory(self, info: pydantic.ValidationInfo) -> Self:
        if info.context and self.trajectory_file:
            with located("trajectory_file"):
                stamp = stamped("trajectory", self.trajectory_file)
                self._trajectory = _load(stamp, info.context, self.trajectory_speed)
            first, last = self._trajectory.curve.at([0.0, math.inf]).q
            if self.trajectory_loop and (gap := np.abs(last - first).max()) > _CLOSED:
                raise InputError(f"trajectory_loop: it ends {gap:.3g} rad from where it begins")
        return self


class TrajectoryController(RobotController):
    """Leads the joints to the first waypoint, plays the file, and holds the last.

    A trajectory that comes as a message takes the place of the file, and plays once.
    """

    Parameters = TrajectoryParameters

    def initialize(self) -> None:
        self.feedforward = FeedForward(self.robot)
        self._kp = RisingGain(self.dt)
        stance = self.robot.joint_signs * self.robot.stand_pose.reshape(1, 12)
        still = Waypoints(list(self.robot.joint_names), np.arange(2.0), stance.repeat(2, axis=0))
        with contextlib.suppress(InputError):  # a first check is slow, and no tick may pay for it
            Trajectory(still, self.robot).check()
        self.subscribe(CHANNEL, self._receive)
        self.estop()

    def estop(self) -> None:
        self._reference: Motion | None = None
        self._request: object = None
        self._support = 0.0
        self._newest: tuple[Waypoints, float] | None = None  # message, and its time [s]
        self._intake = self._take_messages()

    def run(self) -> None:
        p = self.parameters
        command = self.legs.command
        if (request := (p.trajectory_file, p.trajectory_play, p.trajectory_speed)) != self._request:
            self._request = request
            self._begin(p.trajectory if p.trajectory_play else None)
            if not p.trajectory_file:
                self.notify("The joints hold still. Set trajectory_file to a CSV or YAML file.")
        next(self._intake)
        # The boards hold a target for a whole tick, so it is that of the middle of its time.
        lead = p.command_latency + self.dt / 2
        wanted = self._reference = self._motion(self.time + lead)
        command.q_des = wanted.q
        command.qd_des = wanted.qd
        command.kp_joint = self._kp.toward(p.trajectory_kp)
        command.kd_joint = p.trajectory_kd
        if p.feedforward:
            torque = self.feedforward.inverse_dynamics(*wanted, self.estimate.quat)
            command.tau_ff = torque + self.feedforward.friction(wanted.qd)
        step = _SUPPORT_RATE * self.dt
        up = self.estimate.rotation[2]
        self._support += min(max(p.trajectory_support - self._support, -step), step)
        command.force_ff = -self._support * max(up[2], 0.0) * self.robot.weight / 4 * up
        self.record("joint_error", wanted.q - lead * wanted.qd - self.legs.data.q)
        self.record("trajectory_time", self._clock)

    def _receive(self, data: bytes) -> None:
        try:
            waypoints = unpacked(data)
        except InputError as error:
            self.notify(f"{CHANNEL} is refused: {error}.")
            return
        self._newest = waypoints, self.time
        if not len(waypoints.times):  # a request to stop waits for no check
            self._intake = self._take_messages()

    def _take_messages(self) -> Iterator[None]:
        """Each step takes one tick. Until a message has passed, the motion before goes on."""
        while True:
            if newest := self._newest:
                self._newest = None
                try:
                    yield from self._check_and_begin(*newest)
                except InputError as error:
                    self.notify(f"{CHANNEL} is refused: {error}.")
            yield

    def _check_and_begin(self, waypoints: Waypoints, arrived: float) -> Iterator[None]:
        if not len(waypoints.times):
            self._begin(None)
            return
        if waypoints.times[0] > _LATEST_START:
            raise InputError(f"its first waypoint is over {_LATEST_START:g} s away")
        trajectory = yield from checked_in_steps(waypoints, self.robot)
        if not self.parameters.trajectory_play:
            raise InputError("trajectory_play is off")
        self._begin(trajectory, arrived + waypoints.times[0] - self.time)

    def _begin(self, trajectory: Trajectory | None, wait: float = 0.0) -> None:
        """Lead the joints to its first waypoint, in `wait` seconds or more. None holds them."""
        p = self.parameters
        self._is_file = trajectory is p.trajectory
        self._held = self._reference.q if self._reference else self.legs.data.q.copy()
        self._playing = trajectory
        self._first = (
            self._playing.at(-1.0, self._held) if self._playing else Motion.still(self._held)
        )
        self._approach = Approach(self._held, self._first.q, self.time, p.approach_speed, wait)
        self._began = self._approach.ends_at
        self._clock = 0.0
        self._ended = False

    def _motion(self, time: float) -> Motion:
        if not self._playing or time < self._approach.ends_at:
            return self._approach.toward(self._first, time)
        duration = self._playing.curve.duration
        speed = self.parameters.trajectory_speed if self._is_file else 1.0
        loops = self.parameters.trajectory_loop and self._is_file
        if (time - self._began) * speed > duration:
            if loops:
                self._began = time if self._ended else self._began + duration / speed
            elif not self._ended:
                self.notify("The trajectory has ended. The joints hold its last waypoint.")
            self._ended = not loops
        clock = (time - self._began) * speed
        self._clock = min(clock, duration)
        return self._playing.at(clock, self._held, speed)
