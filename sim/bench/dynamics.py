"""The dynamics kernels and Pinocchio's algorithms, both called from Python at one state."""

from collections.abc import Callable
from statistics import median
from timeit import repeat
from typing import TypeAlias

import numpy as np

from cheetah.dynamics.equations import update_equation_of_motion, update_feet
from cheetah.dynamics.model import FloatingBaseModel, RobotState, Workspace, accelerate
from cheetah.model.robot import Robot

Calls: TypeAlias = dict[str, Callable[[], None]]

_BATCH = 100
_BATCHES = 15
_WAVE = np.sin(1.0 + np.arange(18))  # makes a tilted, moving state


def time_call(call: Callable[[], None]) -> float:
    """Return the time of one call [s], as the median over batches."""
    return median(repeat(call, number=_BATCH, repeat=_BATCHES)) / _BATCH


def our_calls(robot: Robot) -> Calls:
    """Return our kernels, which include the rotors."""
    model = FloatingBaseModel(robot)
    work = Workspace()
    q = robot.stand_pose.ravel() + 0.1 * _WAVE[6:]
    quat = (1.0, *0.05 * _WAVE[3:6])
    model.set_state(RobotState(0.1 * _WAVE[:3], quat, _WAVE[3:6], _WAVE[:3], q, _WAVE[6:]))
    work.tau = 3.0 * _WAVE[4:16]
    bodies = robot.bodies
    frames = model.frames
    d = model.dynamics

    def equation_of_motion() -> None:
        update_equation_of_motion(bodies, frames, d)

    def forward_dynamics() -> None:
        update_equation_of_motion(bodies, frames, d)
        accelerate(d, work)

    def whole_model() -> None:
        update_equation_of_motion(bodies, frames, d)
        update_feet(frames, d)

    return {call.__name__: call for call in (equation_of_motion, forward_dynamics, whole_model)}


def pinocchio_calls(robot: Robot) -> Calls:
    """Return Pinocchio's way to the same results, without rotors, and the yardstick Y."""
    import pinocchio as pin

    from sim.bench.pinocchio_model import pinocchio_model

    model = pinocchio_model(robot)
    data = model.createData()
    axes = pin.LOCAL_WORLD_ALIGNED
    feet = [model.getFrameId(f"foot{leg}") for leg in range(4)]
    stance = np.r_[0.0, 0.0, robot.stand_height, np.zeros(3), robot.stand_pose.ravel()]
    q = pin.integrate(model, pin.neutral(model), stance + 0.1 * _WAVE)
    v = _WAVE
    a = 2.0 * np.roll(_WAVE, 1)
    tau = 3.0 * np.roll(_WAVE, 2)
    rest = np.zeros(18)

    def equation_of_motion() -> None:
        pin.crba(model, data, q)
        pin.nonLinearEffects(model, data, q, v)

    def forward_dynamics() -> None:
        pin.aba(model, data, q, v, tau)

    def whole_model() -> None:
        equation_of_motion()
        pin.forwardKinematics(model, data, q, v, rest)
        pin.computeJointJacobians(model, data)
        for foot in feet:
            pin.getFrameJacobian(model, data, foot, axes)
            pin.getFrameClassicalAcceleration(model, data, foot, axes)

    def yardstick() -> None:
        pin.aba(model, data, q, v, tau)
        pin.crba(model, data, q)
        pin.rnea(model, data, q, v, a)

    return {c.__name__: c for c in (equation_of_motion, forward_dynamics, whole_model, yardstick)}
