"""Our own physics: semi-implicit Euler, with the boards' damping taken implicitly."""

import functools
from collections.abc import Callable

import numpy as np

from cheetah.dynamics.actuator import delivered_torque, friction_torque
from cheetah.dynamics.equations import Dynamics, update_equation_of_motion
from cheetah.dynamics.factor import copy_mass_matrix, factorize, unwhiten, whiten
from cheetah.jit import Array, Record, kernel, mat, shape, stage, vec, vec3
from cheetah.math.rotations import rotation_exp, rotation_from_quat, store_quat
from cheetah.model.kinematics import LegFrames
from cheetah.model.multibody import LINK, Multibody
from cheetah.records import LegCommands
from sim.physics.base import Physics, Truth
from sim.physics.contacts import ContactSet, gather_contacts
from sim.physics.impulses import ImpulseSolver, solve_impulses
from sim.physics.scenery import Scenery, build_scenery
from sim.physics.touches import FOOT, JOINT_LIMIT, KNEE, SHIN, TRUNK_EDGE, Touches, touch_floor
from sim.terrain import Terrain

# Anything slower than these is seen as a contact before it can sink in.
_FASTEST_POINT = 12.0  # [m/s]
_FASTEST_JOINT = 60.0  # [rad/s]


class _Step(Record):
    """The unknowns of one step. A joint's torque is τ − kd Δq̇; one at its limit has kd = 0."""

    tau: Array = shape(4, 3)  # [N·m]
    kd: Array = shape(4, 3)  # [N·m·s/rad]
    factor: Array = shape(18, 18)  # of M + dt kd
    change: Array = shape(18)  # Δν


class NativePhysics(Physics):
    """The project's own engine."""

    def __init__(self, bodies: Multibody, terrain: Terrain) -> None:
        super().__init__(bodies, terrain)
        self.touches, self.contacts, scenery = Touches(), ContactSet(), build_scenery(terrain)
        self._world = bodies, self.truth, LegFrames(), Dynamics(), scenery, self.touches
        self._work = self.contacts, ImpulseSolver(), _Step()
        self._colliders: list[Callable[[], None]] = []
        # Importing a stage has it compiled, which a first run on the plane need not wait for.
        if terrain.boxes:
            from sim.physics.boxes import touch_boxes

            reach = _reach(bodies)
            self._colliders.append(functools.partial(touch_boxes, scenery, self.touches, reach))
        if terrain.height_maps:
            from sim.physics.height_maps import touch_height_maps

            self._colliders.append(functools.partial(touch_height_maps, scenery, self.touches))

    def step(self, commands: LegCommands, dt: float, count: int) -> None:
        for _ in range(count):
            _begin_step(*self._world, dt)
            for collide in self._colliders:
                collide()
            _finish_step(*self._world, *self._work, commands, dt)


def _reach(bodies: Multibody) -> float:
    """Return the farthest [m] that any of the robot gets from the centre of its trunk's box."""
    middle = bodies.trunk_corners.mean(axis=0)
    links = np.linalg.norm(bodies.offset[:, :, LINK], axis=2).sum(axis=1)
    legs = links + np.linalg.norm(bodies.foot_offset, axis=1) + bodies.foot_radius
    trunk = np.linalg.norm(bodies.trunk_corners[0] - middle)
    return float(max(legs.max() + np.linalg.norm(middle), trunk))


@stage
def _begin_step(
    bodies: Multibody,
    truth: Truth,
    frames: LegFrames,
    d: Dynamics,
    scenery: Scenery,
    touches: Touches,
    dt: float,
) -> None:
    # With v_body = 0 here, the trunk's linear acceleration is that in a frame which does not turn.
    d.position[:], d.rotation[:] = vec(truth.position), rotation_from_quat(truth.quat)
    d.nu[:3], d.nu[3:] = vec(truth.omega_body), vec3(0.0, 0.0, 0.0)
    for leg in range(4):
        frames.q[leg], d.nu[6 + 3 * leg :] = vec(truth.q[leg]), vec(truth.qd[leg])
    update_equation_of_motion(bodies, frames, d)
    d.nu[3:] = mat(d.rotation).T @ truth.v_world
    touches.margin = _FASTEST_POINT * dt
    touch_floor(bodies, frames, d, scenery, touches)


@stage
def _finish_step(
    bodies: Multibody,
    truth: Truth,
    frames: LegFrames,
    d: Dynamics,
    scenery: Scenery,
    touches: Touches,
    contacts: ContactSet,
    solver: ImpulseSolver,
    step: _Step,
    commands: LegCommands,
    dt: float,
) -> None:
    gather_contacts(bodies, frames, d, scenery, touches, _FASTEST_JOINT * dt, contacts)
    _request_torques(commands, truth, step)
    while True:  # each further pass has at least one more motor at its limit
        _free_motion(bodies, truth, d, dt, step)
        solve_impulses(contacts, solver, step.factor, d.nu, dt, step.change)
        unwhiten(step.factor, step.change)
        if not _limit_torques(bodies, truth, step):
            break
    _report_contacts(contacts, dt, truth)
    _integrate(d, step, dt, truth)


@kernel
def _request_torques(c: LegCommands, truth: Truth, step: _Step) -> None:
    """The boards' law."""
    on = 1.0 if c.enable else 0.0
    for leg in range(4):
        spring = c.kp[leg] * (vec(c.q_des[leg]) - truth.q[leg])
        damper = c.kd[leg] * (vec(c.qd_des[leg]) - truth.qd[leg])
        step.tau[leg], step.kd[leg] = on * (spring + damper + c.tau_ff[leg]), on * vec(c.kd[leg])


@kernel
def _free_motion(bodies: Multibody, truth: Truth, d: Dynamics, dt: float, step: _Step) -> None:
    """Factorize M + dt kd, and set `change` to L Δν without contact."""
    copy_mass_matrix(d.mass_matrix, step.factor)
    for i in range(18):
        step.change[i] = -dt * (d.coriolis[i] + d.gravity[i])
    for leg in range(4):
        for j in range(3):
            i, friction = 6 + 3 * leg + j, friction_torque(bodies, leg, j, truth.qd[leg, j])
            step.factor[i, i] += dt * step.kd[leg, j]
            step.change[i] += dt * (step.tau[leg, j] - friction)
    factorize(step.factor)
    whiten(step.factor, step.change)


@kernel
def _limit_torques(bodies: Multibody, truth: Truth, step: _Step) -> bool:
    """Hold each motor that cannot give its torque at its limit. Return whether there was one."""
    limited = False
    for leg in range(4):
        for j in range(3):
            wanted = step.tau[leg, j] - step.kd[leg, j] * step.change[6 + 3 * leg + j]
            truth.tau[leg, j] = delivered_torque(bodies, leg, j, wanted, truth.qd[leg, j])
            if abs(truth.tau[leg, j] - wanted) > 0.0:
                step.tau[leg, j], step.kd[leg, j], limited = truth.tau[leg, j], 0.0, True
    return limited


@kernel
def _report_contacts(contacts: ContactSet, dt: float, truth: Truth) -> None:
    for leg in range(4):
        truth.foot_force[leg] = vec3(0.0, 0.0, 0.0)
    for i in range(contacts.count):
        part = contacts.part[i]
        if contacts.impulse[i, 0] <= 0.0 and contacts.gap[i] > 0.0:
            continue
        if part < KNEE or TRUNK_EDGE <= part < JOINT_LIMIT:
            truth.trunk_touched = True
        elif FOOT <= part < SHIN:
            force = vec(contacts.impulse[i]) @ contacts.axes[i] / dt
            truth.foot_force[part - FOOT] = truth.foot_force[part - FOOT] + force
            truth.foot_touched[part - FOOT] = 1


@kernel
def _integrate(d: Dynamics, step: _Step, dt: float, truth: Truth) -> None:
    """Velocities first, and then positions with the new ones."""
    R = mat(d.rotation)
    truth.omega_body[:] = omega = truth.omega_body + vec(step.change)
    truth.v_world[:] = v = truth.v_world + R @ step.change[3:6]
    truth.position[:] = truth.position + dt * v
    store_quat(R @ rotation_exp(dt * omega), truth.quat)
    for leg in range(4):
        truth.qd[leg] = qd = truth.qd[leg] + vec(step.change[6 + 3 * leg :])
        truth.q[leg] = truth.q[leg] + dt * qd
