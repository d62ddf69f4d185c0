"""A plain MuJoCo loop around RobotRunner, on Unitree's own model. It shares nothing with `sim`."""

import collections
import xml.etree.ElementTree as ET

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from cheetah.records import Operator, Sensors
from robot import RobotRunner
from tests.reference import shared_file
from user.mit_controller import MITController

STEP = 0.001  # [s]


def go2_model(step_height):
    """The file as it is, less the meshes that only draw it, on a floor with a step at x = 1 m."""
    root = ET.parse(shared_file("mjcf/go2.xml")).getroot()
    for parent in root.iter():
        parent[:] = [each for each in parent if each.tag != "mesh" and "mesh" not in each.attrib]
    world = root.find("worldbody")
    ET.SubElement(world, "geom", type="plane", size="0 0 1")
    if step_height:
        ET.SubElement(world, "geom", type="box", size=f"9 9 {step_height}", pos="10 0 0")
    model = mujoco.MjModel.from_xml_string(ET.tostring(root, "unicode"))
    model.opt.timestep = STEP
    return model


class Wear:
    """The errors of a tired robot, drawn from a seed. Without one, there are none."""

    def __init__(self, model, seed):
        self.random, on = np.random.default_rng(seed), seed is not None
        sign = self.random.choice([-1, 1], 7)
        self.ticks_late = self.steps_late = 0
        self.lag, self.strength, self.drag = 1.0, 1.0, 0.0
        self.rate_noise, self.vibration = 0.15 * on, 1.0 * on
        self.offset = on * self.random.uniform(-0.02, 0.02, 12)
        self.tilt = Rotation.from_rotvec(on * 0.017 * sign[:3] * (1, 1, 0))
        self.gyro_bias, self.accel_bias = on * 0.003 * sign[2:5], on * 0.1 * sign[4:]
        if on:
            self.ticks_late, self.steps_late = 2, 2  # 6 ms in all
            self.lag, self.drag = 1 - np.exp(-STEP / 0.003), 0.04
            self.strength = 0.85 * self.random.uniform(0.95, 1.05, 12)
            model.dof_frictionloss[6:] = 0.5
            model.body_ipos[1, :2] += (
                sign[5:] * (0.02, 0.01) * model.body_mass.sum() / model.body_mass[1]
            )

    def noise(self, sigma, size=3):
        return sigma * self.random.standard_normal(size)


def trot(robot, speed, duration, worn_seed=None, kick=None, step_height=0.0):
    """Return rows of t, x, z and forward speed, or None if the trunk lands or it gives up.

    It ramps from t = 1 s at 1 m/s². A `kick` is a time and a velocity to the left.
    """
    model = go2_model(step_height)
    data, wear = mujoco.MjData(model), Wear(model, worn_seed)
    runner, sensors, operator = RobotRunner(MITController, robot), Sensors(), Operator()
    runner.set_parameters({"control_mode": 4})
    joints = [model.joint(name) for name in runner.robot.joint_names]
    angles, rates = ([getattr(j, name)[0] for j in joints] for name in ("qposadr", "dofadr"))
    motors = [list(model.actuator_trnid[:, 0]).index(joint.id) for joint in joints]
    signs, limits = runner.robot.joint_signs, model.actuator_ctrlrange[motors, 1]
    data.qpos[2], data.qpos[angles] = (
        runner.robot.stand_height,
        signs * runner.robot.stand_pose.flat,
    )
    mujoco.mj_forward(model, data)
    readings = collections.deque(maxlen=wear.ticks_late + 1)
    commands = collections.deque(maxlen=wear.steps_late + 1)
    torque, rows = np.zeros(12), []
    while data.time < duration:
        if kick and data.time >= kick[0]:
            data.qvel[1], kick = data.qvel[1] + kick[1], None
        attitude = Rotation.from_quat(data.sensor("imu_quat").data, scalar_first=True) * wear.tilt
        gyro, accel = wear.tilt.apply([data.sensor(n).data for n in ("imu_gyro", "imu_acc")], True)
        readings.append(
            (
                attitude.as_quat(scalar_first=True),
                gyro + wear.gyro_bias + wear.noise(0.03 * wear.vibration),
                accel + wear.accel_bias + wear.noise(wear.vibration),
                (signs * data.qpos[angles] + wear.offset).reshape(4, 3),
                (signs * data.qvel[rates] + wear.noise(wear.rate_noise, 12)).reshape(4, 3),
            )
        )
        sensors.quat, sensors.omega_body, sensors.accel_body, sensors.q, sensors.qd = readings[0]
        sensors.time = sensors.imu_time = sensors.leg_time = data.time
        operator.velocity[0] = np.clip(data.time - 1, 0, speed)
        c = runner.step(sensors, operator)
        law = [each.flatten() for each in (c.kp, c.q_des, c.kd, c.qd_des, c.tau_ff)]
        for _ in range(round(runner.dt / STEP)):
            commands.append(law)
            kp, q_des, kd, qd_des, tau_ff = commands[0]
            q, qd = signs * data.qpos[angles] + wear.offset, signs * data.qvel[rates]
            asked = np.clip(kp * (q_des - q) + kd * (qd_des - qd) + tau_ff, -limits, limits)
            torque += wear.lag * (wear.strength * asked - torque)
            data.ctrl[motors] = signs * (torque - wear.drag * np.abs(torque) * np.tanh(qd))
            mujoco.mj_step(model, data)
        touching = model.geom_bodyid[data.contact.geom]
        trunk_down = (np.sort(touching) == (0, 1)).all(axis=1).any()
        if trunk_down or data.xmat[1, 8] < 0.5 or runner.report.control_mode != 4:
            return None
        rows.append((data.time, data.qpos[0], data.qpos[2], data.xmat[1, ::3] @ data.qvel[:3]))
    return np.array(rows)
