"""SensorModel: from the truth to what a controller is told."""

import itertools
from collections.abc import Container, Iterator
from functools import partial

import numpy as np

from cheetah.jit import kernel, stage, vec
from cheetah.math.linalg import copy
from cheetah.model.multibody import Multibody
from cheetah.records import Sensors
from sim.parameters import SimulatorParameters
from sim.physics.base import Truth
from sim.physics.motors import Motors
from sim.physics.true_robot import TrueRobot
from sim.world.jitter import travel_times
from sim.world.sensors.history import SensorHistory, remember
from sim.world.sensors.imu import BLOCK, Imu, configure_imu, draw_imu, sample_imu
from sim.world.sensors.legs import LegSensors, draw_leg_sensors, sample_legs

_STREAM = 102  # of the seed's random numbers


class SensorModel:
    """A robot's sensors, with the errors that its seed draws, and seeded noise."""

    def __init__(self, true: TrueRobot, truth: Truth) -> None:
        self._uniform = np.random.default_rng(true.seed)
        self._random = np.random.default_rng([true.seed, _STREAM])
        self._imu = draw_imu(true.errors, self._random)
        self._legs = draw_leg_sensors(true, self._random)
        self._past = SensorHistory()
        self._samples = 0
        self._latency = true.errors["latency"]
        self._sample = partial(
            _sample, true.bodies, true.motors, truth, self._imu, self._legs, self._past
        )
        self._ages: Iterator[float] = itertools.repeat(0.0)
        self.restart(0.0)

    def start(self, dt: float) -> None:
        """Be sampled every dt seconds, with the condition's latency."""
        self._ages = travel_times(self._latency, dt, self._random.spawn(1)[0])

    def restart(self, time: float) -> None:
        """Forget the motion before `time`, as after the robot is put somewhere else."""
        self._past.count = 0
        self._imu.due = time

    def configure(self, parameters: SimulatorParameters) -> None:
        """Take new parameters."""
        configure_imu(self._imu, parameters)

    def sample(self, time: float, faults: Container[str], sensors: Sensors) -> None:
        """Fill `sensors`. A source that is silent, or fails its checksum, keeps its last sample."""
        row = self._samples % BLOCK
        if row == 0:
            self._imu.noise = self._uniform.uniform(-1.0, 1.0, self._imu.noise.shape)
            self._random.standard_normal(out=self._imu.shaking)
            self._random.standard_normal(out=self._legs.noise)
        self._samples += 1
        imu_works = "imu_silent" not in faults
        bus_works = "bus_silent" not in faults and "bus_corrupt" not in faults
        self._sample(row, time, next(self._ages), imu_works, bus_works, sensors)
        if "imu_nan" in faults:
            sensors.quat[:] = sensors.omega_body[:] = sensors.accel_body[:] = np.nan


@stage
def _sample(
    bodies: Multibody,
    motors: Motors,
    truth: Truth,
    imu: Imu,
    legs: LegSensors,
    past: SensorHistory,
    row: int,
    time: float,
    age: float,
    imu_works: bool,
    bus_works: bool,
    out: Sensors,
) -> None:
    out.time = time
    _copy_truth(truth, out)
    remember(bodies, motors, truth, time, past)
    sample_imu(imu, past, row, age, imu_works, out)
    if bus_works:
        sample_legs(legs, motors, past, row, age, out)


@kernel
def _copy_truth(truth: Truth, out: Sensors) -> None:
    out.has_truth = True
    out.true_trunk_touched = truth.trunk_touched
    out.true_position[:] = vec(truth.position)
    out.true_v_world[:] = vec(truth.v_world)
    out.true_omega_body[:] = vec(truth.omega_body)
    copy(truth.quat, out.true_quat)
    for leg in range(4):
        out.true_q[leg] = vec(truth.q[leg])
        out.true_qd[leg] = vec(truth.qd[leg])
        out.true_tau[leg] = vec(truth.tau[leg])
        out.true_foot_force[leg] = vec(truth.foot_force[leg])
        out.true_foot_touched[leg] = truth.foot_touched[leg]
