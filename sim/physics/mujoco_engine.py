"""MuJoCo as the physics: its dynamics, collision and contact, under our boards and actuators."""

import math

import mujoco

from cheetah.jit import Array, Record, shape, stage, vec
from cheetah.math.linalg import copy
from cheetah.math.rotations import rotation_from_quat
from cheetah.model.multibody import Multibody
from cheetah.records import LegCommands
from sim.physics.base import Physics, Stand, Truth
from sim.physics.drive import Drive, limit_torques, request_forces
from sim.physics.mujoco_world import build_model, set_time_step
from sim.terrain import Terrain


# These records lie over MuJoCo's own arrays, so kernels exchange a step's data in one call.
class _Positions(Record):
    position: Array = shape(3)
    quat: Array = shape(4)
    q: Array = shape(4, 3)


class _Freedoms(Record):
    linear: Array = shape(3)  # world axes
    angular: Array = shape(3)  # trunk axes
    joints: Array = shape(4, 3)


class _Readings(Record):
    feet: Array = shape(4, 4)  # the number of contacts, and their force [N]
    trunk_contacts: float


class _Work(Record):
    armature: Array = shape(4, 3)  # [kg·m²] the rotors'
    change: Array = shape(18)  # Δν
    again: bool  # the step asked too much of a motor


class MujocoPhysics(Physics):
    """The second opinion. `model` and `data` are MuJoCo's."""

    def __init__(self, bodies: Multibody, terrain: Terrain) -> None:
        super().__init__(bodies, terrain)
        self.model = model = build_model(bodies, terrain)
        self.data = data = mujoco.MjData(model)
        self._dt, work = 0.0, _Work()
        work.armature = model.dof_armature[6:].reshape(4, 3)
        state = bodies, self.truth, Drive(), work, _Positions(data.qpos), _Freedoms(data.qvel)
        self._before = *state, _Freedoms(data.qfrc_applied), _Freedoms(model.dof_armature)
        self._after = *state, _Readings(data.sensordata)
        first, last = mujoco.mjtWarning.mjWARN_BADQPOS, mujoco.mjtWarning.mjWARN_BADQACC
        self._blow_ups = data.warning.number[int(first) : int(last) + 1]

    def step(self, commands: LegCommands, dt: float, count: int) -> None:
        if math.isnan(self.truth.position[0]):
            return
        if dt != self._dt:
            set_time_step(self.model, dt)
            self._dt = dt
        while count:
            _write(*self._before, self.stand, commands, dt)
            mujoco.mj_step(self.model, self.data)
            count -= _read(*self._after)
        if self._blow_ups.any():  # MuJoCo has started again at the origin, as if all were well
            self._blow_ups[:] = 0
            self.truth.position[:] = self.truth.quat[:] = math.nan


@stage
def _write(
    bodies: Multibody,
    truth: Truth,
    drive: Drive,
    work: _Work,
    qpos: _Positions,
    qvel: _Freedoms,
    force: _Freedoms,
    armature: _Freedoms,
    stand: Stand,
    commands: LegCommands,
    dt: float,
) -> None:
    """Damping goes in as dt × kd of armature, which makes it implicit for the contacts too."""
    if not work.again:
        request_forces(bodies, commands, stand, truth, dt, drive)
    copy(truth.quat, qpos.quat)
    qpos.position[:] = vec(truth.position)
    qvel.linear[:], qvel.angular[:] = vec(truth.v_world), vec(truth.omega_body)
    force.linear[:] = rotation_from_quat(truth.quat) @ drive.force[3:]
    force.angular[:] = vec(drive.force)
    armature.linear[:], armature.angular[:] = dt * vec(drive.damping[3:]), dt * vec(drive.damping)
    for leg in range(4):
        qpos.q[leg], qvel.joints[leg] = vec(truth.q[leg]), vec(truth.qd[leg])
        force.joints[leg] = vec(drive.force[6 + 3 * leg :])
        armature.joints[leg] = work.armature[leg] + dt * vec(drive.damping[6 + 3 * leg :])


@stage
def _read(
    bodies: Multibody,
    truth: Truth,
    drive: Drive,
    work: _Work,
    qpos: _Positions,
    qvel: _Freedoms,
    readings: _Readings,
) -> bool:
    """Take the step's result and return true, unless it must be tried again."""
    for leg in range(4):
        work.change[6 + 3 * leg :] = vec(qvel.joints[leg]) - truth.qd[leg]
    work.again = limit_torques(bodies, work.change, truth, drive)
    if work.again:
        return False
    copy(qpos.quat, truth.quat)
    truth.position[:] = vec(qpos.position)
    truth.v_world[:], truth.omega_body[:] = vec(qvel.linear), vec(qvel.angular)
    truth.trunk_touched |= readings.trunk_contacts > 0.0
    for leg in range(4):
        truth.q[leg], truth.qd[leg] = vec(qpos.q[leg]), vec(qvel.joints[leg])
        truth.foot_force[leg] = vec(readings.feet[leg, 1:])
        truth.foot_touched[leg] |= readings.feet[leg, 0] > 0.0
    return True
