"""Our own physics: semi-implicit Euler, with the boards' damping taken implicitly."""

import functools
from collections.abc import Callable

import numpy as np

from cheetah.dynamics.equations import Dynamics, update_equation_of_motion
from cheetah.jit import Array, Record, cross, kernel, mat, shape, stage, vec, vec3
from cheetah.math.rotations import norm, rotation_exp, rotation_from_quat, store_quat
from cheetah.model.kinematics import LegFrames
from cheetah.model.multibody import LINK, Multibody
from cheetah.records import LegCommands
from sim.parameters import SimulatorParameters
from sim.physics.actuation import (
    Actuation,
    finish_actuation,
    limit_torques,
    request_forces,
)
from sim.physics.base import Physics, Stand, Truth
from sim.physics.motors import Motors
from sim.physics.native.collision import (
    FOOT,
    ITSELF,
    JOINT_LIMIT,
    KNEE,
    SHIN,
    TRUNK_EDGE,
    Touches,
    touch_floor,
)
from sim.physics.native.contacts import ContactSet, gather_contacts
from sim.physics.native.mobility import Mobility, invert_mass_matrix, respond
from sim.physics.native.momentum import Momentum, note_momentum, restore_momentum
from sim.physics.native.solver import ImpulseSolver, solve_impulses, stretch_floor
from sim.physics.native.terrain_arrays import TerrainArrays, build_scenery
from sim.physics.self_collision import (
    SelfContacts,
    find_self_contacts,
    overlap_notices,
    solid_pairs,
)
from sim.physics.true_robot import TrueRobot
from sim.terrain import Terrain

# Anything slower than these is seen as a contact before it can sink in.
_FASTEST_POINT = 12.0  # [m/s]
_FASTEST_JOINT = 60.0  # [rad/s]
_LEG_JOLT = 2.0  # [m/s] the most that a leg gains on the trunk in one step


class StepWork(Record):
    """What a step solves for."""

    impulse: Array = shape(18)  # of all but the contacts and dry friction
    change: Array = shape(18)  # Δν


class NativePhysics(Physics):
    """The project's own engine."""

    def __init__(self, true: TrueRobot, terrain: Terrain) -> None:
        super().__init__(true, terrain)
        bodies = self.bodies
        self_contacts = solid_pairs(true.robot)
        self.notices = overlap_notices(true.robot, self_contacts)
        self.touches = Touches()
        self.contacts = ContactSet()
        terrain_arrays = build_scenery(terrain)
        self._world = (
            bodies,
            self.truth,
            LegFrames(),
            Dynamics(),
            terrain_arrays,
            self.touches,
            self_contacts,
        )
        self._solver = ImpulseSolver()
        self._work = (
            *self._world,
            self.contacts,
            self._solver,
            self.stand,
            self.motors,
            Actuation(),
            Momentum(),
            Mobility(),
            StepWork(),
        )
        self._colliders: list[Callable[[], None]] = []
        # Importing a stage has it compiled, which a first run on the plane need not wait for.
        if terrain.boxes:
            from sim.physics.native.collide_boxes import touch_boxes

            reach = reach_of(bodies)
            self._colliders.append(
                functools.partial(touch_boxes, terrain_arrays, self.touches, reach)
            )
        if terrain.height_maps:
            from sim.physics.native.collide_height_maps import touch_height_maps

            self._colliders.append(
                functools.partial(touch_height_maps, terrain_arrays, self.touches)
            )

    def configure(self, parameters: SimulatorParameters) -> None:
        super().configure(parameters)
        self._solver.soft = parameters.use_spring_damper
        self._solver.kp = parameters.floor_kp
        self._solver.kd = parameters.floor_kd

    def step(self, commands: LegCommands, dt: float, count: int) -> None:
        for _ in range(count):
            begin_step(*self._world, dt)
            for collide in self._colliders:
                collide()
            finish_step(*self._work, commands, dt)


def reach_of(bodies: Multibody) -> float:
    """Return the farthest [m] that any of the robot gets from the centre of its trunk's box."""
    middle = bodies.trunk_corners.mean(axis=0)
    links = np.linalg.norm(bodies.offset[:, :, LINK], axis=2).sum(axis=1)
    legs = links + np.linalg.norm(bodies.foot_offset, axis=1) + bodies.foot_radius
    trunk = np.linalg.norm(bodies.trunk_corners[0] - middle)
    return float(max(legs.max() + np.linalg.norm(middle), trunk))


@stage
def begin_step(
    bodies: Multibody,
    truth: Truth,
    frames: LegFrames,
    d: Dynamics,
    terrain_arrays: TerrainArrays,
    touches: Touches,
    self_contacts: SelfContacts,
    dt: float,
) -> None:
    """Find the equation of motion, and what touches the plane or the robot itself."""
    # With v_body = 0 here, the trunk's linear acceleration is that in a frame which does not turn.
    d.position[:] = vec(truth.position)
    d.rotation[:] = rotation_from_quat(truth.quat)
    d.nu[:3] = vec(truth.omega_body)
    d.nu[3:] = vec3(0.0, 0.0, 0.0)
    for leg in range(4):
        frames.q[leg] = vec(truth.q[leg])
        d.nu[6 + 3 * leg :] = vec(truth.qd[leg])
    update_equation_of_motion(bodies, frames, d)
    d.nu[3:] = mat(d.rotation).T @ truth.v_world
    touches.margin = _FASTEST_POINT * dt
    touch_floor(bodies, frames, d, terrain_arrays, touches)
    for leg in range(4):
        spin = vec(truth.qd[leg])
        knee = cross(
            d.link_omega[leg, 1] - vec(d.nu), vec(frames.pivot[leg, 2]) - frames.pivot[leg, 0]
        )
        self_contacts.margin[leg] = dt * (
            _LEG_JOLT + max(norm(mat(frames.jacobian[leg]) @ spin), norm(knee))
        )
    find_self_contacts(bodies, frames, self_contacts)


@stage
def finish_step(
    bodies: Multibody,
    truth: Truth,
    frames: LegFrames,
    d: Dynamics,
    terrain_arrays: TerrainArrays,
    touches: Touches,
    self_contacts: SelfContacts,
    contacts: ContactSet,
    solver: ImpulseSolver,
    stand: Stand,
    motors: Motors,
    drive: Actuation,
    momentum: Momentum,
    mobility: Mobility,
    step: StepWork,
    commands: LegCommands,
    dt: float,
) -> None:
    """Solve for the motors' torques and the contacts' impulses, and integrate."""
    gather_contacts(
        bodies, frames, d, terrain_arrays, touches, self_contacts, _FASTEST_JOINT * dt, contacts
    )
    request_forces(bodies, motors, commands, stand, truth, dt, drive)
    while True:
        for i in range(18):
            step.impulse[i] = dt * (drive.force[i] - d.coriolis[i] - d.gravity[i])
        restore_momentum(momentum, d, truth, step.impulse)
        invert_mass_matrix(d.mass_matrix, drive.damping, dt, mobility)
        respond(mobility, step.impulse, step.change)
        solve_impulses(contacts, solver, mobility, drive, d.nu, dt, step.change)
        if not limit_torques(bodies, motors, step.change, truth, drive):
            break
    stretch_floor(contacts, solver, dt)
    _report_contacts(contacts, dt, truth)
    _integrate(d, step, dt, truth)
    finish_actuation(bodies, drive, step.change, dt, motors, truth)
    note_momentum(d, step.change, dt, truth, momentum)


@kernel
def _report_contacts(contacts: ContactSet, dt: float, truth: Truth) -> None:
    for leg in range(4):
        truth.foot_force[leg] = vec3(0.0, 0.0, 0.0)
    for i in range(contacts.count):
        part = contacts.part[i]
        if contacts.impulse[i, 0] <= 0.0 and contacts.gap[i] > 0.0:
            continue
        if part >= ITSELF:
            truth.self_touched = True
        elif part < KNEE or TRUNK_EDGE <= part < JOINT_LIMIT:
            truth.trunk_touched = True
        elif FOOT <= part < SHIN:
            force = vec(contacts.impulse[i]) @ contacts.axes[i] / dt
            truth.foot_force[part - FOOT] = truth.foot_force[part - FOOT] + force
            truth.foot_touched[part - FOOT] = 1


@kernel
def _integrate(d: Dynamics, step: StepWork, dt: float, truth: Truth) -> None:
    """Velocities first, and then positions with the new ones."""
    R = mat(d.rotation)
    truth.omega_body[:] = omega = truth.omega_body + vec(step.change)
    truth.v_world[:] = v = truth.v_world + R @ step.change[3:6]
    truth.position[:] = truth.position + dt * v
    store_quat(R @ rotation_exp(dt * omega), truth.quat)
    for leg in range(4):
        truth.qd[leg] = qd = truth.qd[leg] + vec(step.change[6 + 3 * leg :])
        truth.q[leg] = truth.q[leg] + dt * qd
