"""The vector environment's speed, beside MuJoCo's physics alone."""

import os
from pathlib import Path
from statistics import median
from time import perf_counter, process_time
from typing import Any
from xml.etree.ElementTree import tostring

import numpy as np
from tqdm import trange

from cheetah.extras import import_extra
from cheetah.files.errors import InputError
from cheetah.model.mjcf import robot_mjcf
from cheetah.model.robot import Robot, load_robot
from cheetah.policy.joints import PolicyJoints
from sim.learning.environments import VelocityVectorEnv

_ROBOT = "go2"
_ENVIRONMENTS = 256
_STEPS = 10  # of every environment, in a repeat
_WARM_UP = 25  # steps
_PEER_STEPS = 1000  # in a repeat
_SUBSTEPS = 5
_DT = 0.004  # [s]
_NOISE = 0.3  # σ of the actions, as early in a training
_UPRIGHT = 0.5  # the cosine of the tilt beyond which MuJoCo's robot starts again
_ALL_SHAPES = 15  # the contact bits with which a plane meets every shape


def measure_learning(repeats: int, mjcf: Path | None) -> dict[str, Any]:
    """Return the medians of steps at 50 Hz in a second. `mjcf` is MuJoCo's model of a Go2."""
    random = np.random.default_rng(0)
    one, every = (VelocityVectorEnv(_ENVIRONMENTS, robot=_ROBOT, threads=n) for n in (1, None))
    robot = load_robot(_ROBOT)
    peer = _MujocoRobot(robot, PolicyJoints(one.description, robot), mjcf)

    def rate(environments: VelocityVectorEnv, clock: Any, steps: int = _STEPS) -> float:
        actions = random.normal(0, _NOISE, (steps, _ENVIRONMENTS, 12))
        began = clock()
        for each in actions:
            environments.step(each)
        return steps * _ENVIRONMENTS / (clock() - began)

    for environments in (one, every):
        environments.reset(seed=0)
        rate(environments, perf_counter, _WARM_UP)
    rates = [
        (rate(one, process_time), rate(every, perf_counter), peer.rate(random))
        for _ in trange(repeats, desc="Timing", unit="repeat", leave=False, disable=None)
    ]
    every.close()
    ours, all_cores, theirs = map(median, zip(*rates, strict=True))
    return {
        "environments": _ENVIRONMENTS,
        "steps_per_core": ours,
        "steps_on_all_cores": all_cores,
        "cores": os.cpu_count(),
        "mujoco_steps_per_core": theirs,
        "mujoco_model": mjcf.name if mjcf else "our Go2",
    }


def format_learning(result: dict[str, Any]) -> str:
    """Return the table that people read."""
    ours = result["steps_per_core"]
    theirs = result["mujoco_steps_per_core"]
    rows = {
        f"{result['environments']} environments, for each core": ours,
        f"The same on {result['cores']} cores, by the clock": result["steps_on_all_cores"],
        f"MuJoCo's physics alone, with {result['mujoco_model']}": theirs,
    }
    lines = [f"{title:46}{rate:>9,.0f}" for title, rate in rows.items()]
    title = "A Go2's steps of 20 ms in a second, with physics steps of 4 ms:"
    return "\n".join([title, *lines, f"For each core, that is {ours / theirs:.1f}× MuJoCo."])


class _MujocoRobot:
    """A model on a plane, under the environment's gains and the same kind of actions."""

    def __init__(self, robot: Robot, joints: PolicyJoints, mjcf: Path | None) -> None:
        self._mujoco = mujoco = import_extra("mujoco", "bench")
        try:
            if mjcf:
                from sim.physics.mujoco.file import read_robot  # which needs MuJoCo

                spec, _ = read_robot(mjcf, [])
            else:
                spec = mujoco.MjSpec.from_string(tostring(robot_mjcf(robot.bodies), "unicode"))
            plane = mujoco.mjtGeom.mjGEOM_PLANE
            spec.worldbody.add_geom(type=plane, size=(0, 0, 1), conaffinity=_ALL_SHAPES)
            spec.option.timestep = _DT
            self._model = model = spec.compile()
            ids = [model.joint(name).id for name in robot.joint_names] if mjcf else range(1, 13)
        except (ValueError, KeyError) as error:
            raise InputError(f"{mjcf}: expected an MJCF file of a Go2: {error}") from None
        self._data = mujoco.MjData(model)
        self._angles = model.jnt_qposadr[list(ids)].reshape(4, 3)
        self._rates = model.jnt_dofadr[list(ids)].reshape(4, 3)
        self._signs = robot.joint_signs.reshape(4, 3) if mjcf else 1
        self._robot = robot
        self._joints = joints
        self._place()

    def rate(self, random: np.random.Generator) -> float:
        """Return steps for each second of processor time inside `mj_step`."""
        data = self._data
        joints = self._joints
        elapsed = 0.0
        for targets in joints.targets(random.normal(0, _NOISE, (_PEER_STEPS, 12))):
            for _ in range(_SUBSTEPS):
                error = self._signs * targets - data.qpos[self._angles]
                data.qfrc_applied[self._rates] = (
                    joints.kp * error - joints.kd * data.qvel[self._rates]
                )
                began = process_time()
                self._mujoco.mj_step(self._model, data)
                elapsed += process_time() - began
            if data.xmat[1, 8] < _UPRIGHT:
                self._place()
        return _PEER_STEPS / elapsed

    def _place(self) -> None:
        self._mujoco.mj_resetData(self._model, self._data)
        self._data.qpos[2] = self._robot.stand_height
        self._data.qpos[self._angles] = self._signs * self._robot.stand_pose
