"""PolicyController: stands the robot up, and hands it to a learned policy."""

import functools
import math
from pathlib import Path
from typing import Self

import numpy as np
import pydantic

from cheetah import Robot
from cheetah.control.joints import Approach, Motion
from cheetah.control.jpos_initializer import JPosInitializer
from cheetah.estimation.posture import is_on_its_feet
from cheetah.estimation.touch import TouchEstimator
from cheetah.files.errors import located
from cheetah.files.stamps import stamped
from cheetah.parameters import parameter
from cheetah.policy import Network, Policy, load_description
from cheetah.records import StopCause
from robot import RobotController

_Stamp = tuple[Path, int, int]
# Gains for standing up, in proportion to the torque limits. A policy's own may be too soft.
_RISE_KP = 3.0  # [1/rad]
_RISE_KD = 0.06  # [s/rad]
_LIFTED_SPEED = 0.4  # [rad] per the robot's time_scale, of the targets of legs that carry nothing


@functools.lru_cache(maxsize=4)
def _load(file: _Stamp | None, model: _Stamp | None, robot: Robot) -> Policy | None:
    """Check whichever of the two is given. With both, return the policy."""
    with located("policy_file"):
        description = load_description(file[0]) if file else None
    with located("policy_model"):
        network = Network(model[0]) if model else None
    if not (file and description and network):
        return None
    with located("policy_model"):
        network.check(description.size, len(description.joints))
    with located(f"policy_file: {file[0]}"):
        return Policy(description, network, robot)


class PolicyParameters(RobotController.Parameters):
    """Which policy runs."""

    policy_file: Path | None = parameter(None, "The YAML file that describes the policy, or go1")
    policy_model: Path | None = parameter(None, "The ONNX file of its network")
    approach_speed: float = parameter(
        1.5,
        "Top speed of a joint on the way to the default pose",
        "rad/s",
        ge=0.05,
        le=10,
        within=(0.05, 4),
    )
    fall_tilt: float = parameter(
        math.radians(60), "Tilt at which the robot has fallen, and damps", "rad", gt=0, le=4
    )
    _policy: Policy | None = pydantic.PrivateAttr(None)

    @property
    def policy(self) -> Policy | None:
        """What the two files hold, which was checked when they were set."""
        return self._policy

    @pydantic.model_validator(mode="after")
    def _load_policy(self, info: pydantic.ValidationInfo) -> Self:
        if info.context:
            with located("policy_file"):
                file = stamped("policy", self.policy_file) if self.policy_file else None
            with located("policy_model"):
                model = stamped("model", self.policy_model) if self.policy_model else None
            self._policy = _load(file, model, info.context)
        return self


class PolicyController(RobotController):
    """Tucks the legs in unless it is on its feet, rises to the default pose, and runs the policy.

    It starts over after an e-stop, and with another policy.
    """

    Parameters = PolicyParameters
    _approach: Approach | None

    def initialize(self) -> None:
        self.estimator.estimators.insert(0, TouchEstimator(self.estimator))
        self.estop()

    def estop(self) -> None:
        self._files: object = None

    def run(self) -> None:
        p = self.parameters
        command = self.legs.command
        if (files := (p.policy_file, p.policy_model)) != self._files:
            self._files = files
            self._begin()
        if not (policy := self._policy):
            command.kd_joint = self.robot_parameters.estop_damping * self.robot.working_torques
        elif math.acos(np.clip(self.estimate.rotation[2, 2], -1, 1)) > p.fall_tilt:
            self.request_estop(StopCause.FALL)
        elif self._tuck and self._tuck.run(self.legs, self.time - self._began):
            pass
        elif not self._rise(policy):
            self._act(policy)

    def _begin(self) -> None:
        self._policy = policy = self.parameters.policy
        self._began = self.time
        self._approach = None
        self._steps = 0
        on_feet = is_on_its_feet(self.model)
        self._tuck = None if on_feet else JPosInitializer(self.robot, self.legs.data.q)
        if not policy:
            self.notify("The legs are damping. Set policy_file and policy_model.")
        elif policy.description.rate * self.dt > 1 + 1e-9:
            self.notify(
                f"The policy's rate needs a controller_dt of {1 / policy.description.rate:g}."
            )
            self.request_estop()

    def _rise(self, policy: Policy) -> bool:
        """Lead the joints to the default pose. Return False once they are there."""
        command = self.legs.command
        pose = policy.default_pose
        if not self._approach:
            speed = self.parameters.approach_speed
            self._approach = Approach(self.legs.data.q, pose, self.time, speed)
            self._target = self._sent = pose
            policy.reset()
        if self.time >= self._approach.ends_at:
            return False
        command.q_des, command.qd_des, _ = self._approach.toward(Motion.still(pose), self.time)
        command.kp_joint = _RISE_KP * self.robot.working_torques
        command.kd_joint = _RISE_KD * self.robot.working_torques
        return True

    def _act(self, policy: Policy) -> None:
        command = self.legs.command
        d = policy.description
        if not self._steps:
            self._began = self.time
            self._tuck = None
        due = (self.time - self._began) * d.rate + 1e-6  # [periods]
        if due >= self._steps:
            self._last_target = self._target
            self._steps = self._steps + 1
            self._target = policy.step(self.estimate, self.legs.data, self.operator.velocity)
            self.record("action", policy.action)
        command.q_des = self._target
        command.kp_joint = policy.kp
        command.kd_joint = policy.kd
        if d.interpolate:
            left = max(self._steps - due - d.rate * self.dt, 0.0)
            command.q_des += left * (self._last_target - self._target)
        if self.estimator.support.state.unloaded:  # a policy was not trained for the air
            step = _LIFTED_SPEED * self.dt / self.robot.time_scale
            command.q_des = command.q_des.clip(self._sent - step, self._sent + step)
        self._sent = command.q_des.copy()
