"""VelocityTask: following a commanded velocity, for any number of robots at once."""

import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cheetah.files.errors import InputError, located
from cheetah.files.schema import validate
from cheetah.jit import Array
from cheetah.model.checks import check_workable
from cheetah.model.robot import Robot, load_robot
from cheetah.policy import PolicyDescription, PolicyState, load_description
from cheetah.policy.actions import Actions
from cheetah.policy.joints import PolicyJoints
from cheetah.policy.observation import Observation, TermFunction
from sim.learning.batch import MAX_DELAY, PhysicsBatch
from sim.learning.default_policy import default_commands, default_policy
from sim.learning.episodes import Episodes, Settings
from sim.learning.rewards import SHIPPED, Rewards, RewardTerm, StepState
from sim.learning.sensing import BatchSensors
from sim.recording.falls import FALLEN_TILT
from sim.terrain import Terrain

_BOARD_DELAY = 0.001  # [s] on top of a condition's latency: one step of the usual physics
_ROBOTS_PER_THREAD = 8  # at least, or waking the thread costs more than it saves
_COMMAND_TIME = 5.0  # [s] between new commands, in the mean
_STANDING = 0.08  # the share of commands that are zero
_UNUSED_AXIS = 0.25  # the chance of each part of any other command to be zero
_PUSH_TIME = 5.0  # [s] between pushes, in the mean
_PUSH_LENGTH = 0.2  # [s]
_PUSH = 0.5  # of the robot's weight
_TWIST_ARM = 0.25  # × its stand_height: the strongest lasting moment ÷ the strongest push
_DEEPEST = 3.0  # [m] below the trunk, which a void reads as in a height scan

Flags = NDArray[np.bool_]


class VelocityTask:
    """The environments' common part. VelocityEnv has the arguments.

    A robot whose episode has ended is placed anew by the next step, which ignores its action.
    """

    def __init__(
        self,
        count: int,
        robot: Robot | str | Path = "mini-cheetah",
        policy: PolicyDescription | str | Path | None = None,
        rewards: str | Path | Mapping[str, float] = SHIPPED,
        reward_terms: Mapping[str, RewardTerm] | None = None,
        observation_terms: Mapping[str, TermFunction] | None = None,
        **options: Any,
    ) -> None:
        settings = validate(Settings, options)
        self.robot = robot = robot if isinstance(robot, Robot) else load_robot(robot)
        check_workable(robot)
        self.description = d = _description(policy, robot)
        self.dt = 1 / d.rate  # [s]
        for condition in settings.condition:
            if condition.values(robot.mass)["latency"] + _BOARD_DELAY > MAX_DELAY * self.dt:
                raise InputError(f"condition: its latency passes the limit of {MAX_DELAY} steps")
        with located("policy"):
            self._joints = joints = PolicyJoints(d, robot)
            self._observation = Observation(d, joints, count, observation_terms or {})
        self._actions = Actions(d, joints, count)
        self._rewards = Rewards(rewards, reward_terms or {})
        self._episodes = Episodes(robot, settings)
        self._sensors = BatchSensors(count)
        useful = min(os.cpu_count() or 1, max(count // _ROBOTS_PER_THREAD, 1))
        self.batch = PhysicsBatch(
            robot,
            self._episodes.terrains,
            count,
            (joints.kp, joints.kd),
            self.dt,
            settings.dynamics_dt,
            d.interpolate,
            min(settings.threads or useful, count),
        )
        limits = np.array(default_commands(robot))
        self._command_range = np.array(d.command_range if d.command_limits else [-limits, limits])
        self._most_push = _PUSH * robot.weight if settings.push is None else settings.push
        self._last_step = math.ceil(settings.duration / self.dt - 1e-9)
        self._steps = np.zeros(count, int)
        self._ended = np.ones(count, bool)
        self._command = np.zeros((count, 3))
        self._air_time = np.zeros((count, 4))  # [s]
        self._footholds = np.zeros((count, 4))  # [m] the height of each foot when it last touched
        self._push_left = np.zeros(count)  # [s]
        self._held: Array | None = None  # the command, if the caller has chosen it
        self.state: StepState | None = None
        self.reward_parts: dict[str, Array] = {}

    def reset(self, random: np.random.Generator, command: ArrayLike | None = None) -> Array:
        """Begin an episode for every robot, and return the observations."""
        self._random = random
        self._held = None if command is None else np.asarray(command, float)
        self._begin(np.ones_like(self._ended))
        self.batch.advance(None)
        self._ended[:] = False
        self.state = self._true_state(self._actions.last)
        return self._observe(self.state)

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Flags, Flags]:
        """Return the observations, the rewards, which robots fell, and whose time is up."""
        if self.state is None:
            raise InputError("call reset() before the first step()")
        given = np.asarray(actions, float)
        if given.shape != self._actions.last.shape or not np.isfinite(given).all():
            expected = f"expected {len(self._steps)} × 12 finite numbers"
            raise InputError(f"got actions of the shape {given.shape}; {expected}")
        fresh = self._ended
        previous = self._actions.last
        targets = self._actions.take(given)
        self._push()
        self._steps += 1
        self._begin(fresh)
        self.batch.advance(targets)
        self.state = state = self._true_state(previous)
        self.reward_parts = {k: v * ~fresh for k, v in self._rewards.parts(state).items()}
        rewards = sum(self.reward_parts.values(), np.zeros(len(fresh)))
        self._air_time = np.where(state.contact | fresh[:, None], 0.0, self._air_time + self.dt)
        timed_out = (self._steps >= self._last_step) & ~state.fell
        self._ended = state.fell | timed_out
        self._new_commands(self._happens(_COMMAND_TIME))
        return self._observe(state), rewards, state.fell.copy(), timed_out

    def terrain_of(self, i: int) -> Terrain:
        """Return the Terrain that a robot is on."""
        return self._episodes.terrains[self.batch.slots["terrain"][i]]

    def _begin(self, chosen: Flags) -> None:
        for i in np.flatnonzero(chosen).tolist():
            true, terrain, pose = self._episodes.draw(self._random)
            self.batch.place(i, true, pose, terrain, true.errors["latency"] + _BOARD_DELAY)
            self._sensors.draw(i, true, self._random)
            self._actions.reset(i)
        self._steps[chosen] = 0
        self._air_time[chosen] = 0.0
        self._push_left[chosen] = 0.0
        self._new_commands(chosen)
        self._new_twists(chosen)

    def _happens(self, mean_time: float) -> Flags:
        return self._random.random(len(self._steps)) < self.dt / mean_time

    def _new_commands(self, chosen: Flags) -> None:
        if self._held is not None:
            self._command[:] = self._held.clip(*self.description.command_range)
        elif count := int(chosen.sum()):
            least, most = self._command_range
            moving = self._random.random((count, 1)) > _STANDING
            moving = moving & (self._random.random((count, 3)) > _UNUSED_AXIS)
            self._command[chosen] = moving * self._random.uniform(least, most, (count, 3))

    def _new_twists(self, chosen: Flags) -> None:
        """A lasting moment about the vertical stands for feet that grip, or a tether that drags."""
        most = _TWIST_ARM * self.robot.stand_height * self._most_push
        twists = most * self._random.triangular(-1, 0, 1, np.count_nonzero(chosen))
        self.batch.truths["push_moment"][chosen, 2] = twists

    def _push(self) -> None:
        self._new_twists(self._happens(_PUSH_TIME))
        force = self.batch.truths["push"]
        self._push_left -= self.dt
        force[self._push_left < self.dt / 2] = 0.0
        if count := np.count_nonzero(begins := self._happens(_PUSH_TIME)):
            size, angle = self._random.uniform(0, (self._most_push, 2 * math.pi), (count, 2)).T
            force[begins, :2] = size[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
            self._push_left[begins] = _PUSH_LENGTH

    def _true_state(self, previous_action: Array) -> StepState:
        """A robot whose physics has diverged has fallen, and its state reads as zero."""
        truths = self.batch.truths
        slots = self.batch.slots
        fields = {k: truths[k].copy() for k in ("position", "omega_body", "q", "qd", "tau")}
        fields |= {k: slots[k].copy() for k in ("rotation", "foot_position", "foot_velocity")}
        fields["foot_force"] = truths["foot_force"].copy()
        fields["v_body"] = np.vecmat(truths["v_world"], fields["rotation"])
        if (diverged := ~np.isfinite(fields["foot_velocity"].sum(axis=(1, 2)))).any():
            for values in fields.values():
                values[diverged] = 0.0
        contact = truths["foot_touched"] > 0
        heights = fields["foot_position"][..., 2]
        self._footholds = np.where(contact | (self._steps == 0)[:, None], heights, self._footholds)
        period = self.description.clock_period
        return StepState(
            robot=self.robot,
            dt=self.dt,
            time=self._steps * self.dt,
            clock=self._steps * self.dt / period % 1 if period else None,
            command=self._command.copy(),
            default_pose=self._joints.default_pose,
            action=self._actions.last.copy(),
            previous_action=previous_action,
            foot_lift=heights - self._footholds,
            contact=contact,
            air_time=self._air_time.copy(),
            collided=slots["leg_touched"] | truths["self_touched"],
            fell=truths["trunk_touched"] | (fields["rotation"][:, 2, 2] < math.cos(FALLEN_TILT)),
            **fields,
        )

    def _observe(self, true: StepState) -> Array:
        measured = self._sensors.read(true.rotation, true.omega_body, true.q, true.qd, self._random)
        state = PolicyState(
            time=true.time,
            position=true.position,
            v_body=true.v_body,
            contact=true.contact | (true.time == 0)[:, None],  # it was placed on its feet
            command=self._command,
            action=self._actions.last,
            ground=self._ground,
            **measured,
        )
        return self._observation.observe(state).astype(np.float32)

    def _ground(self, x: Array, y: Array) -> Array:
        assert self.state
        heights = [self.terrain_of(i).height_at(x[i], y[i]) for i in range(len(x))]
        return np.maximum(heights, self.state.position[:, 2:] - _DEEPEST)


def _description(policy: PolicyDescription | str | Path | None, robot: Robot) -> PolicyDescription:
    if policy is None:
        return default_policy(robot)
    description = policy if isinstance(policy, PolicyDescription) else load_description(policy)
    if description.encoder:
        raise InputError("policy: has an encoder. Give its history to one network, as `history`")
    return description
