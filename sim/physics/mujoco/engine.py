"""MuJoCo as the physics: its dynamics, collision and contact, under our boards and actuators."""

import math

import mujoco
import numpy as np

from cheetah.jit import Array, Integers, Record, shape, stage, vec
from cheetah.math.linalg import copy
from cheetah.math.rotations import rotation_from_quat
from cheetah.model.multibody import Multibody
from cheetah.records import LegCommands
from sim.physics.actuation import Actuation, finish_actuation, limit_torques, request_forces
from sim.physics.base import Physics, Stand, Truth
from sim.physics.motors import Motors
from sim.physics.mujoco.foreign import load_world
from sim.physics.mujoco.world import build_world, set_time_step
from sim.physics.true_robot import TrueRobot
from sim.terrain import Terrain

_LIFTS = 20  # the most that it takes to lift a robot clear
_CLEAR = 1e-4  # [m]


# These records lie over MuJoCo's own arrays, so kernels exchange a step's data in one call.
class _Positions(Record):
    position: Array = shape(3)
    quat: Array = shape(4)
    hinges: Array = shape(12)


class _Freedoms(Record):
    linear: Array = shape(3)  # world axes
    angular: Array = shape(3)  # trunk axes
    hinges: Array = shape(12)


class _Readings(Record):
    feet: Array = shape(4, 4)  # the number of contacts, and their force [N]
    leg_contacts: Array = shape(4)  # with the terrain
    all_contacts: float  # with it. What no leg has is the trunk's, or of a body fixed to that
    self_contacts: float


class _Work(Record):
    hinge: Integers = shape(4, 3)
    sign: Array = shape(4, 3)
    armature: Array = shape(12)  # [kg·m²] the rotors'
    change: Array = shape(18)  # Δν
    again: bool  # the step asked too much of a motor


class MujocoPhysics(Physics):
    """The second opinion. `model` and `data` are MuJoCo's."""

    def __init__(self, true: TrueRobot, terrain: Terrain) -> None:
        world = load_world(true, terrain) if true.mjcf else build_world(true, terrain)
        super().__init__(true, terrain)
        self.model = world.model
        self.notices = world.notices
        self._world = world
        model = self.model
        self.data = data = mujoco.MjData(model)
        self.mass = self.stand.mass = float(model.body_subtreemass[0])
        self._longest_step = model.opt.timestep if world.foreign else math.inf
        self._dt = 0.0
        work = _Work()
        work.hinge[:] = world.hinge
        work.sign = world.sign
        work.armature = model.dof_armature[6:]
        state = self.bodies, self.motors, self.truth, Actuation(), work
        pose = (_Positions(data.qpos), _Freedoms(data.qvel))
        force = _Freedoms(data.qfrc_applied)
        joints = _Freedoms(model.dof_armature), _Freedoms(model.dof_frictionloss)
        self._before = *state, *pose, force, *joints
        self._after = *state, *pose, _Readings(data.sensordata)
        first = mujoco.mjtWarning.mjWARN_BADQPOS
        last = mujoco.mjtWarning.mjWARN_BADQACC
        self._blow_ups = data.warning.number[int(first) : int(last) + 1]

    def lift_clear(self) -> None:
        model = self.model
        data = self.data
        truth = self.truth
        world = self._world
        for _ in range(_LIFTS * world.foreign):
            data.qpos[:7] = *truth.position, *truth.quat
            data.qpos[7 + world.hinge] = world.sign * truth.q
            mujoco.mj_fwdPosition(model, data)
            on_terrain = (model.geom_bodyid[data.contact.geom] == 0).any(axis=1)
            if (depth := -np.min(data.contact.dist[on_terrain], initial=0.0)) < _CLEAR:
                return
            truth.position[2] += depth

    def step(self, commands: LegCommands, dt: float, count: int) -> None:
        if math.isnan(self.truth.position[0]):
            return
        if dt > self._longest_step:
            parts = math.ceil(dt / self._longest_step - 1e-9)
            dt = dt / parts
            count = count * parts
        if dt != self._dt:
            self._dt = self.model.opt.timestep = dt
            if not self._world.foreign:
                set_time_step(self.model, dt)
        while count:
            _write(*self._before, self.stand, commands, dt)
            mujoco.mj_step(self.model, self.data)
            count -= _read(*self._after, dt)
        if self._blow_ups.any():  # MuJoCo has started again at the origin, as if all were well
            self._blow_ups[:] = 0
            self.truth.position[:] = self.truth.quat[:] = math.nan


@stage
def _write(
    bodies: Multibody,
    motors: Motors,
    truth: Truth,
    drive: Actuation,
    work: _Work,
    qpos: _Positions,
    qvel: _Freedoms,
    force: _Freedoms,
    armature: _Freedoms,
    friction: _Freedoms,
    stand: Stand,
    commands: LegCommands,
    dt: float,
) -> None:
    """Damping goes in as dt × kd of armature, which makes it implicit for the contacts too."""
    if not work.again:
        request_forces(bodies, motors, commands, stand, truth, dt, drive)
    copy(truth.quat, qpos.quat)
    qpos.position[:] = vec(truth.position)
    qvel.linear[:] = vec(truth.v_world)
    qvel.angular[:] = vec(truth.omega_body)
    force.linear[:] = rotation_from_quat(truth.quat) @ drive.force[3:]
    force.angular[:] = vec(drive.force)
    armature.linear[:] = dt * vec(drive.damping[3:])
    armature.angular[:] = dt * vec(drive.damping)
    for leg in range(4):
        for j in range(3):
            i = 6 + 3 * leg + j
            hinge = work.hinge[leg, j]
            sign = work.sign[leg, j]
            qpos.hinges[hinge] = sign * truth.q[leg, j]
            qvel.hinges[hinge] = sign * truth.qd[leg, j]
            force.hinges[hinge] = sign * drive.force[i]
            armature.hinges[hinge] = work.armature[hinge] + dt * drive.damping[i]
            friction.hinges[hinge] = drive.friction[leg, j]


@stage
def _read(
    bodies: Multibody,
    motors: Motors,
    truth: Truth,
    drive: Actuation,
    work: _Work,
    qpos: _Positions,
    qvel: _Freedoms,
    readings: _Readings,
    dt: float,
) -> bool:
    """Take the step's result and return true, unless it must be tried again."""
    for leg in range(4):
        for j in range(3):
            qd = work.sign[leg, j] * qvel.hinges[work.hinge[leg, j]]
            work.change[6 + 3 * leg + j] = qd - truth.qd[leg, j]
    work.again = limit_torques(bodies, motors, work.change, truth, drive)
    if work.again:
        return False
    copy(qpos.quat, truth.quat)
    truth.position[:] = vec(qpos.position)
    truth.v_world[:] = vec(qvel.linear)
    truth.omega_body[:] = vec(qvel.angular)
    on_legs = readings.leg_contacts
    truth.trunk_touched |= readings.all_contacts > on_legs[0] + on_legs[1] + on_legs[2] + on_legs[3]
    truth.self_touched |= readings.self_contacts > 0.0
    for leg in range(4):
        for j in range(3):
            hinge = work.hinge[leg, j]
            sign = work.sign[leg, j]
            truth.q[leg, j] = sign * qpos.hinges[hinge]
            truth.qd[leg, j] = sign * qvel.hinges[hinge]
        truth.foot_force[leg] = vec(readings.feet[leg, 1:])
        truth.foot_touched[leg] |= readings.feet[leg, 0] > 0.0
    finish_actuation(bodies, drive, work.change, dt, motors, truth)
    return True
