"""VelocityTask behind Gymnasium's two interfaces."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from cheetah.files.errors import InputError, choose, located, quoted
from cheetah.files.schema import FileModel, validate
from cheetah.policy import PolicyDescription
from robot.panel.protocol import Twist
from robot.panel.topics import describe_shape
from sim.gui.picture import Photographer
from sim.learning.rewards import StepState
from sim.learning.task import VelocityTask
from sim.terrain import Terrain
from sim.terrain.description import describe_terrain

MAX_ENVIRONMENTS = 16_384
_RENDER_MODES = ["rgb_array"]
_PICTURE = (640, 480)  # [px]
_LARGEST_ACTION = 100.0  # in the space of a policy that has no action_limit


class _ResetOptions(FileModel):
    command: Twist | None = None


class _Common:
    """What both interfaces have."""

    def _open(
        self, count: int, render_mode: str | None, options: dict[str, Any]
    ) -> tuple[Box, Box]:
        """Make the task, and return one robot's spaces of observations and actions."""
        self.render_mode = render_mode and choose("render_mode", render_mode, _RENDER_MODES)
        self._task = VelocityTask(count, **options)
        self._photographers: dict[Terrain, Photographer] = {}
        d = self._task.description
        seen = d.observation_limit or np.inf
        most = d.action_limit or _LARGEST_ACTION
        return Box(-seen, seen, (d.size,)), Box(-most, most, (12,))

    @property
    def description(self) -> PolicyDescription:
        """The policy file of its observations and actions. `description.save(path)` writes it."""
        return self._task.description

    @property
    def state(self) -> StepState | None:
        """The truth after the last step or reset, as the reward's terms see it."""
        return self._task.state

    @property
    def reward_parts(self) -> dict[str, NDArray[np.float64]]:
        """Each term's part of the last reward, (n,)."""
        return self._task.reward_parts

    def _reset(self, random: np.random.Generator, options: dict[str, Any] | None) -> NDArray[Any]:
        with located("options"):
            return self._task.reset(random, validate(_ResetOptions, options or {}).command)

    def _picture(self, i: int) -> NDArray[np.uint8]:
        task = self._task
        if (terrain := task.terrain_of(i)) not in self._photographers:
            shape = describe_shape(task.robot, task.robot.bodies)
            self._photographers[terrain] = Photographer(shape, describe_terrain(terrain, None))
        state = {name: task.batch.truths[name][i] for name in ("position", "quat", "q")}
        return self._photographers[terrain].picture(state, *_PICTURE, None, None, None)


class VelocityEnv(_Common, gymnasium.Env[Any, Any]):
    """One robot that is to follow a commanded velocity: `gymnasium.make("Cheetah/Velocity-v0")`.

    Args:
        render_mode: "rgb_array", or None.
        **options: `robot`, `policy`, `rewards` and the others of the manual's page on learning.

    Raises:
        InputError: An option is not valid.
    """

    metadata = {"render_modes": _RENDER_MODES, "render_fps": 50}  # noqa: RUF012

    def __init__(self, render_mode: str | None = None, **options: Any) -> None:
        self.observation_space, self.action_space = self._open(1, render_mode, options)
        self.metadata = self.metadata | {"render_fps": self.description.rate}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.float32], dict[str, Any]]:
        """Begin an episode. `options={"command": (vx, vy, yaw_rate)}` holds that command."""
        super().reset(seed=seed)
        return self._reset(self.np_random, options)[0], {}

    def step(self, action: ArrayLike) -> tuple[NDArray[Any], float, bool, bool, dict[str, Any]]:
        """Return the observation, the reward, whether it fell, whether time is up, and {}."""
        seen, reward, fell, timed_out = self._task.step(np.asarray(action)[None])
        return seen[0], float(reward[0]), bool(fell[0]), bool(timed_out[0]), {}

    def render(self) -> Any:
        """Return a picture, (480, 640, 3), if there is a render_mode."""
        return self._picture(0) if self.render_mode else None

    def close(self) -> None:
        """Let go of the physics."""
        self._task.batch.close()


class VelocityVectorEnv(_Common, VectorEnv[Any, Any, Any]):
    """Many such robots, stepped by a compiled loop on each core: `gymnasium.make_vec(…)`.

    The step after an episode's end begins the next one, and ignores that robot's action.

    Args:
        num_envs: The number of robots, up to 16,384.
        render_mode: "rgb_array", or None.
        **options: As for VelocityEnv.
    """

    metadata = VelocityEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, num_envs: int = 1, render_mode: str | None = None, **options: Any) -> None:
        if not (isinstance(num_envs, int | np.integer) and 1 <= num_envs <= MAX_ENVIRONMENTS):
            raise InputError(f"num_envs: got {quoted(num_envs)}; expected 1 to {MAX_ENVIRONMENTS}")
        self.num_envs = num_envs = int(num_envs)
        seen, actions = self._open(num_envs, render_mode, options)
        self.single_observation_space = seen
        self.single_action_space = actions
        self.observation_space = batch_space(seen, num_envs)
        self.action_space = batch_space(actions, num_envs)
        self.metadata = self.metadata | {"render_fps": self.description.rate}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.float32], dict[str, Any]]:
        """Begin every robot's episode. `options` are as for VelocityEnv."""
        super().reset(seed=seed)
        return self._reset(self.np_random, options), {}

    def step(self, actions: ArrayLike) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        """Take actions (n, 12), and return VelocityEnv's results as arrays."""
        return *self._task.step(actions), {}

    def render(self) -> Any:
        """Return a picture of each robot, if there is a render_mode."""
        return tuple(map(self._picture, range(self.num_envs))) if self.render_mode else None

    def close_extras(self, **_: Any) -> None:
        """End the threads."""
        if hasattr(self, "_task"):  # Gymnasium also closes one whose options were refused
            self._task.batch.close()
