"""A training, from its start or its checkpoint to the files that policy-ctrl loads."""

import contextlib
import hashlib
import math
import os
import signal
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger

from cheetah.files.errors import InputError
from cheetah.files.kinds import PLOT, marked
from cheetah.files.outputs import Kind, check_outputs, naming, replacing, reserved
from cheetah.model.robot import Robot, load_robot
from cheetah.policy import PolicyDescription
from cheetah.policy.description import POLICY_FILE
from sim.experiments.report import progress as progress_bar
from sim.learning.environments import VelocityVectorEnv
from sim.training.checkpoint import CHECKPOINT, Progress, load_checkpoint, save_checkpoint
from sim.training.curve import CURVE, write_curve
from sim.training.mirror import mirrors
from sim.training.networks import PRODUCER, Networks
from sim.training.vec_env import TrainingEnv

_MODEL = Kind("a model of `train`", marked(b"", PRODUCER.encode()))
_FILES = {
    "policy.yaml": POLICY_FILE,
    "policy.onnx": _MODEL,
    "checkpoint.npz": CHECKPOINT,
    "curve.csv": CURVE,
    "curve.png": PLOT,
}
_ROBOTS = 384
_ROLLOUT = 24  # steps of each robot between two updates
_PPO = {
    "batch_size": 1536,
    "n_epochs": 4,
    "gamma": 0.97,
    "gae_lambda": 0.92,
    "ent_coef": 0.004,
    "max_grad_norm": 1.0,
    "target_kl": 0.04,
}
_LEARNING_RATES = (1e-3, 3e-5)  # at the start and at the end
_FIRST_NOISE = 0.25  # σ of the actions
_SAVING_PERIOD = 60.0  # [s]
_MOST_THREADS = 8  # networks this small gain nothing from more


class _CoreSharing(BaseCallback):
    """Gives PyTorch the cores only for updates: its idle threads spin, and slow the physics."""

    def __init__(self, threads: int) -> None:
        super().__init__()
        self._threads = threads

    def _on_rollout_start(self) -> None:
        torch.set_num_threads(1)

    def _on_rollout_end(self) -> None:
        torch.set_num_threads(self._threads)

    def _on_step(self) -> bool:
        return True


def train_policy(
    folder: Path,
    options: dict[str, Any],
    steps: int | None,
    default_steps: int,
    seed: int,
    threads: int | None,
) -> Path | None:
    """Train in `folder`, with an environment's `options`. Return the policy file, if it finished.

    A training that is there goes on, up to `steps`, or else to the number that it was begun with.
    """
    robot = load_robot(options["robot"])
    options = options | {"robot": robot, "threads": threads}
    envs = VelocityVectorEnv(_ROBOTS, **options)
    with naming(folder):
        folder.mkdir(parents=True, exist_ok=True)
    checkpoint = folder / "checkpoint.npz"
    with contextlib.closing(envs), reserved(checkpoint, "training"):
        check_outputs((folder / name, kind) for name, kind in _FILES.items())
        description = envs.description.model_copy(update={"model": "policy.onnx"})
        task = {
            "robot": hashlib.sha256(robot.name.encode()).hexdigest(),
            "policy file": hashlib.sha256(description.model_dump_json().encode()).hexdigest(),
        }
        sharing = _CoreSharing(threads or min(os.cpu_count() or 1, _MOST_THREADS))
        ppo = _new_ppo(envs, robot, seed)
        if checkpoint.exists():
            progress = load_checkpoint(checkpoint, task, ppo.policy)
        elif (folder / "policy.onnx").exists():
            raise InputError(f"{folder}: has a policy, but no checkpoint. Choose another --out")
        else:
            progress = Progress(task=task, goal=default_steps)
        progress = progress.model_copy(update={"goal": steps or progress.goal})
        ppo.set_random_seed((seed + progress.steps) % 2**31)
        with _stop_requests() as stop:
            for _ in _learn(ppo, sharing, progress, stop):
                _save(folder, progress, ppo.policy, description)
    return folder / "policy.yaml" if progress.steps >= progress.goal else None


def _new_ppo(envs: VelocityVectorEnv, robot: Robot, seed: int) -> PPO:
    networks = {
        "mirrors": mirrors(envs.description, robot),
        "log_std_init": math.log(_FIRST_NOISE),
        "optimizer_kwargs": {"eps": 1e-5, "fused": True},
    }
    ppo = PPO(
        Networks,
        TrainingEnv(envs),
        n_steps=_ROLLOUT,
        policy_kwargs=networks,
        seed=seed,
        device="cpu",
        **_PPO,
    )
    ppo.set_logger(Logger(None, []))
    return ppo


def _learn(
    ppo: PPO, callback: BaseCallback, progress: Progress, stop: threading.Event
) -> Iterator[None]:
    """Add to `progress` until its goal or `stop`. Yield whenever it is time to save."""
    saved = time.monotonic()
    began = saved - (progress.curve[-1]["seconds"] if progress.curve else 0.0)
    first, last = _LEARNING_RATES
    ppo.num_timesteps = progress.steps
    ppo.lr_schedule = lambda _: first + (last - first) * progress.steps / progress.goal
    done = min(progress.steps, progress.goal)
    with progress_bar("Training", progress.goal, "step", initial=done, unit_scale=True) as bar:
        while progress.steps < progress.goal:
            ppo.learn(1, callback, log_interval=None, reset_num_timesteps=False)  # one rollout
            row = {"steps": ppo.num_timesteps, "seconds": round(time.monotonic() - began, 1)}
            means = ppo.env.take_means() | {"noise": ppo.policy.log_std.exp().mean().item()}
            progress.curve.append(row | {name: float(f"{v:.4g}") for name, v in means.items()})
            shown = f"reward {means['reward']:.2f}, off by {means['speed_error']:.2f} m/s"
            bar.set_postfix_str(shown, refresh=False)
            bar.update(min(progress.steps, progress.goal) - bar.n)
            if stop.is_set():
                break
            if time.monotonic() - saved > _SAVING_PERIOD:
                yield
                saved = time.monotonic()
    yield


def _save(folder: Path, progress: Progress, networks: Networks, d: PolicyDescription) -> None:
    save_checkpoint(folder / "checkpoint.npz", progress, networks)
    with replacing(folder / "policy.onnx", _MODEL) as draft:
        draft.write_bytes(networks.actor_onnx())
    d.save(folder / "policy.yaml")
    write_curve(folder / "curve.csv", folder / "curve.png", progress.curve)


@contextlib.contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Yield an event that Ctrl-C and its like set, so that an update is never cut in half."""
    stop = threading.Event()
    signals = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
    heeded = [each for each in signals if signal.getsignal(each) != signal.SIG_IGN]  # as by nohup
    earlier = {each: signal.signal(each, lambda *_: stop.set()) for each in heeded}
    try:
        yield stop
    finally:
        for each, handler in earlier.items():
            signal.signal(each, handler)
