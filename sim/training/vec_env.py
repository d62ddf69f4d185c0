"""Our vector environment, behind the interface of Stable-Baselines3."""

from collections import Counter
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray
from stable_baselines3.common.vec_env import VecEnv

from sim.learning.environments import VelocityVectorEnv

_TRUTHS = 16  # numbers after the observation, which only the critic sees


class TrainingEnv(VecEnv):
    """Appends the critic's truths to each observation, and sums what the learning curve shows.

    The library expects a new episode to begin in the step that ends the last. Ours begins a step
    later, so that step is reported as an episode of its own, which ends as the last one did.
    """

    def __init__(self, envs: VelocityVectorEnv) -> None:
        self._envs = envs
        self._sums: Counter[str] = Counter()
        seen = Box(-np.inf, np.inf, (envs.description.size + _TRUTHS,))
        super().__init__(envs.num_envs, seen, envs.single_action_space)

    def reset(self) -> NDArray[np.float32]:
        self._fell = self._timed_out = np.zeros(self.num_envs, bool)
        return self._with_truths(self._envs.reset(seed=self._seeds[0])[0])

    def step_async(self, actions: NDArray[np.float32]) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, Any, Any, list[dict[str, Any]]]:
        seen, rewards, fell, timed_out, _ = self._envs.step(self._actions)
        seen = self._with_truths(seen)
        infos: list[dict[str, Any]] = [{}] * self.num_envs
        for i in np.flatnonzero(timed_out | self._timed_out):
            infos[i] = {"TimeLimit.truncated": True, "terminal_observation": seen[i]}
        ended = fell | timed_out | self._fell | self._timed_out
        self._fell = fell
        self._timed_out = timed_out
        self._add_up(rewards)
        return seen, rewards, ended, infos

    def take_means(self) -> dict[str, float]:
        """Return the means since the last call: rewards and falls a second, and errors."""
        steps = self._sums.pop("steps")
        means = {name: total / steps for name, total in self._sums.items()}
        self._sums.clear()
        return means

    def _add_up(self, rewards: NDArray[np.float64]) -> None:
        s = self._envs.state
        assert s
        values = {
            "reward": rewards / s.dt,
            "speed_error": np.linalg.norm((s.v_body - s.command)[:, :2], axis=1),
            "yaw_rate_error": np.abs(s.omega_body - s.command)[:, 2],
            "falls": s.fell / s.dt,
        }
        values |= {f"reward.{name}": part / s.dt for name, part in self._envs.reward_parts.items()}
        self._sums.update({name: float(each.mean()) for name, each in values.items()}, steps=1)

    def _with_truths(self, seen: NDArray[np.float32]) -> NDArray[np.float32]:
        """Each truth is scaled to about ±1 in a trot."""
        s = self._envs.state
        assert s
        robot = s.robot
        speed = s.v_body - s.command * (1, 1, 0)
        height = s.position[:, 2:] - (s.foot_position[..., 2] - s.foot_lift).mean(1, keepdims=True)
        truths = (
            5 * speed / robot.speed_scale,
            10 * (height / robot.stand_height - 1),
            6 * s.foot_lift / robot.stand_height,
            np.minimum(2 * s.foot_force[..., 2] / robot.weight, 3),
            s.contact,
        )
        return np.hstack([seen, *truths], dtype=np.float32)

    def close(self) -> None:
        self._envs.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self._envs, attr_name)] * self.num_envs

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs

    def set_attr(self, *_: Any, **__: Any) -> None:
        raise NotImplementedError("the robots are not environments of their own")

    env_method = set_attr
