"""PolicyController: stands the robot up, and hands it to a learned policy."""

import functools
import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pydantic

from cheetah import InputError, Robot
from cheetah.control.joints import Approach, Motion
from cheetah.control.jpos_initializer import JPosInitializer
from cheetah.estimation.posture import is_on_its_feet
from cheetah.estimation.touch import TouchEstimator
from cheetah.files.errors import located
from cheetah.files.stamps import stamped
from cheetah.parameters import parameter
from cheetah.policy import (
    Network,
    Policy,
    PolicyDescription,
    PolicyState,
    ScannedGround,
    load_description,
)
from cheetah.records import StopCause
from robot import RobotController
from robot.map_receiver import MapReceiver

__all__ = ["PolicyController"]

_Stamp = tuple[Path, int, int]
# Gains for standing up, in proportion to the torque limits. A policy's own may be too soft.
_RISE_KP = 3.0  # [1/rad]
_RISE_KD = 0.06  # [s/rad]
_FIRST_MAP = 1.0  # [s] that the first map may take
_LIFTED_SPEED = 0.4  # [rad] per the robot's time_scale, of the targets of legs that carry nothing


class _Parts(NamedTuple):
    """What the files of a policy hold."""

    description: PolicyDescription
    network: Network
    encoder: Network | None


@functools.lru_cache(maxsize=4)
def _description(file: _Stamp) -> PolicyDescription:
    return load_description(file[0])


@functools.lru_cache(maxsize=4)
def _load(
    file: _Stamp | None, model: _Stamp | None, encoder_model: _Stamp | None, robot: Robot
) -> _Parts | None:
    """Check whichever files are given. With all that the policy needs, return it."""
    d = _description(file) if file else None
    size = d.size if d else None
    with located("policy_encoder"):
        encoded = d.of_encoder().size if d else None
        encoder = Network(encoder_model[0], encoded) if encoder_model else None
        if d and encoder and not d.encoder:
            raise InputError("is given, but the policy file has no key `encoder`")
        if d and d.encoder:
            size = d.size + encoder.check(d.of_encoder().size) if encoder else None
    with located("policy_model"):
        network = Network(model[0], size) if model else None
        if not (file and d and network and size):
            return None
        network.check(size, len(d.joints))
    with located(f"policy_file: {file[0]}"):
        any_terms = {term.name: np.asarray for term in d.terms if term.name}
        Policy(d, network, robot, encoder, any_terms)  # which checks the joints
    return _Parts(d, network, encoder)


class PolicyParameters(RobotController.Parameters):
    """Which policy runs."""

    policy_file: Path | None = parameter(None, "The policy's YAML file, or go1 or go2")
    policy_model: Path | None = parameter(None, "Its ONNX file, unless the policy file names it")
    policy_encoder: Path | None = parameter(None, "The ONNX file of its encoder, if it has one")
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
    _parts: _Parts | None = pydantic.PrivateAttr(None)

    @property
    def parts(self) -> _Parts | None:
        """What the files hold, which was checked when they were set."""
        return self._parts

    @pydantic.model_validator(mode="after")
    def _load_policy(self, info: pydantic.ValidationInfo) -> Self:
        if info.context:
            with located("policy_file"):
                file = stamped("policy", self.policy_file) if self.policy_file else None
                named = _description(file).model if file else None
            if file and named and not self.policy_model:
                with located(f"policy_file: {file[0]}: model"):
                    model: _Stamp | None = stamped("model", named, file[0].parent)
            else:
                with located("policy_model"):
                    model = stamped("model", self.policy_model) if self.policy_model else None
            with located("policy_encoder"):
                encoder = stamped("model", self.policy_encoder) if self.policy_encoder else None
            self._parts = _load(file, model, encoder, info.context)
        return self


class PolicyController(RobotController):
    """Tucks the legs in unless it is on its feet, rises to the default pose, and runs the policy.

    It starts over after an e-stop, and with another policy.

    Attributes:
        observation_terms: In a subclass, the function of each term `python`, by its name.
    """

    Parameters = PolicyParameters
    observation_terms: Mapping[str, Callable[[PolicyState], Any]] = {}
    _approach: Approach | None
    _policy: Policy | None
    _ground: ScannedGround | None

    def initialize(self) -> None:
        self.estimator.estimators.insert(0, TouchEstimator(self.estimator))
        self._maps = MapReceiver(self)
        self.estop()

    def estop(self) -> None:
        self._files: object = None

    def run(self) -> None:
        p = self.parameters
        command = self.legs.command
        if (files := (p.policy_file, p.policy_model, p.policy_encoder)) != self._files:
            self._files = files
            self._begin()
        if self._ground and (scan := self._maps.take()):
            self._ground.see(scan, self.time)
        if not (policy := self._policy):
            command.kd_joint = self.robot_parameters.estop_damping * self.robot.working_torques
        elif math.acos(np.clip(self.estimate.rotation[2, 2], -1, 1)) > p.fall_tilt:
            self.request_estop(StopCause.FALL)
        elif self._tuck and self._tuck.run(self.legs, self.time - self._began):
            pass
        elif not self._rise(policy):
            self._act(policy)

    def _begin(self) -> None:
        self._policy = None
        self._ground = None
        self._maps.stop()
        self._began = self.time
        self._approach = None
        self._steps = 0
        on_feet = is_on_its_feet(self.model)
        self._tuck = None if on_feet else JPosInitializer(self.robot, self.legs.data.q)
        if parts := self.parameters.parts:
            try:
                self._start(*parts)
            except InputError as error:
                self.notify(f"The policy cannot run: {error}.")
                self.request_estop()
        elif self.parameters.policy_file and self.parameters.policy_model:
            self.notify("The legs are damping. This policy has an encoder: set policy_encoder.")
        else:
            self.notify("The legs are damping. Set policy_file and policy_model.")

    def _start(self, d: PolicyDescription, network: Network, encoder: Network | None) -> None:
        if d.rate * self.dt > 1 + 1e-9:
            raise InputError(f"its rate needs a controller_dt of {1 / d.rate:g}")
        self._policy = Policy(d, network, self.robot, encoder, self.observation_terms)
        if any(term.term == "height_scan" for term in d.terms):
            self._policy.ground = self._ground = ScannedGround()
            self._said_blind = False
            self._maps.start()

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
            if self._ground:
                self._follow_ground(self._ground)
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

    def _follow_ground(self, ground: ScannedGround) -> None:
        ground.update(self.model, self.estimate, self.time)
        blind = not ground.has_map and self.time - self._began > _FIRST_MAP
        if blind != self._said_blind:
            self._said_blind = blind
            change = "has no fresh map, and sees level ground" if blind else "has a map again"
            self.notify(f"The policy {change}.")
