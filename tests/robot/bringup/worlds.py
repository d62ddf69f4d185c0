"""Emulated hardware in lock step: each of these is the clock of the tool that it serves."""

import functools
import math

import numpy as np
from scipy.spatial.transform import Rotation

from cheetah.model.robot import load_robot
from cheetah.records import Sensors
from robot.bringup.motor.bench import Limits
from robot.bringup.motor.can_session import Line
from robot.bringup.motor.session import find_bench
from robot.bringup.passive_rig import PassiveRig
from robot.rig.format import JOINTS, make_rig
from robot.rig.motor_presets import preset
from sim.emulators.can_bus import CanBus
from sim.emulators.hardware import EmulatedHardware
from sim.emulators.motor_bench import BenchMotor, Load
from tests.robot.drivers.ports import content

robot_named = functools.cache(load_robot)


def rig_with(name, **changes):
    """Return a shipped rig with changes, by joint's name or "imu"; or "every" joint."""
    given = content(name)
    for key, values in changes.items():
        parts = [given["imu"]] if key == "imu" else [given["joints"].get(key)]
        for part in given["joints"].values() if key == "every" else parts:
            part.update(values)
    return make_rig(given)


class OnStand:
    """A limp robot that is wired as `wiring` says, and a person who is out by up to `error`."""

    def __init__(self, wiring, error=0.0, **others):
        self.robot = robot_named(wiring.robot)
        self.hardware = EmulatedHardware(wiring, self.robot, **others)
        self.sensors, self.faults, self.requests = Sensors(), set(), []
        self.q = self.robot.rest_pose.ravel().copy()
        self.goal, self.error, self.was_enabled = self.q.copy(), error, False
        self._random, self._now = np.random.default_rng(0), 0.0
        self.tilt(0, 0)

    def seen_as(self, rig):
        return PassiveRig(rig, self.robot, self.hardware.ports, self)

    def monotonic(self):
        return self._now

    def sleep(self, seconds):
        sensors, self._now = self.sensors, self._now + seconds
        speed = np.clip((self.goal - self.q) / seconds, -5, 5)
        self.q += speed * seconds
        sensors.q[:], sensors.qd[:] = self.q.reshape(4, 3), speed.reshape(4, 3)
        sensors.time = sensors.imu_time = self._now
        self.hardware.sense(sensors, self.faults)
        self.was_enabled |= any(motor.enabled for motor in self.hardware.motors.values())

    def tilt(self, roll, pitch):
        trunk = Rotation.from_euler("xyz", [roll, pitch, 0.7])
        self.sensors.quat[:] = trunk.as_quat(scalar_first=True)
        self.sensors.accel_body[:] = trunk.inv().apply([0, 0, 9.81])

    def ask(self, request, emulator_command):
        self.requests.append(request)
        assert len(self.requests) < 40, request
        verb, *words = emulator_command.split()
        slips = self._random.uniform(-self.error, self.error, 12)
        if verb == "pose":
            bodies = self.robot.bodies
            self.goal = np.clip(0, bodies.q_min, bodies.q_max).ravel() + slips
        elif verb == "move":
            self.goal[JOINTS.index(words[0])] = _angle(words[1]) + 5 * slips[0]
        else:
            self.tilt(*(np.array([*map(_angle, words), 0.0][:2]) + 2 * slips[:2]))

    def is_done(self):
        return np.allclose(self.q, self.goal)


class OnBench:
    """One motor with a flywheel. `at` holds (time, function) for what happens to it."""

    def __init__(self, motor="ak80-9", load=(0.005, 0.2, 0.01), jitter=0.0):
        self.motor = BenchMotor(3, preset(motor), Load(*load))
        self.bus, self.at, self.faults, self.laws = CanBus([self.motor]), [], set(), []
        self.motor.angle = 2.0
        self.line, self.farthest = Line(self.bus, self), 0.0
        self._now, self._jitter, self._random = 0.0, jitter, np.random.default_rng(0)

    def seen_as(self, motor, *limits):
        return find_bench(self.line, preset(motor), 3, Limits(*limits))

    def monotonic(self):
        return self._now

    def sleep(self, seconds):
        self._now += seconds + self._jitter * self._random.exponential()
        self.laws.append((*self.motor.law(), self.motor.angle))
        self.bus.advance(self._now, self.faults)
        self.farthest = max(self.farthest, abs(self.motor.angle - 2.0))
        if self.at and self._now > self.at[0][0]:
            self.at.pop(0)[1]()


def _angle(word):
    return math.radians(float(word.removesuffix("deg")))
