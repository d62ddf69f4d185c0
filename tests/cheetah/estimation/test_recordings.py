"""The estimators, on recordings of real robots."""

import itertools

import numpy as np
import pytest
from scipy.signal import find_peaks
from scipy.spatial.transform import Rotation

from cheetah import load_robot
from cheetah.control.leg_controller import LegController
from cheetah.estimation.attitude_filter import AttitudeFilter
from cheetah.estimation.container import EstimatorParameters, StateEstimatorContainer
from cheetah.estimation.touch import TouchEstimator
from cheetah.jit import compile_kernels
from cheetah.math import GRAVITY
from cheetah.records import LegCommands, Sensors
from tests.reference import shared_file


def recording(name):
    """Return the times, and a function that gives the columns which begin with a prefix."""
    path = shared_file(f"recordings/{name}.csv.gz")
    table = np.genfromtxt(path, delimiter=",", names=True)

    def columns(prefix):
        names = [n for n in table.dtype.names if n.rstrip("0123456789wxyz") == prefix]
        return np.column_stack([table[n] for n in names])

    return table["t"], columns


def replay(robot, t, commanded=None, **signals):
    """Return the estimated positions, the trust in each foot, and the feet's heights."""
    robot, dt = load_robot(robot), np.diff(t).mean()
    container = StateEstimatorContainer(robot, dt, EstimatorParameters.for_robot(robot))
    container.estimators.insert(0, TouchEstimator(container))
    compile_kernels()
    legs, sensors, sent, rows = LegController(robot), Sensors(), LegCommands(), []
    for i in range(len(t)):
        for name, signal in signals.items():
            getattr(sensors, name).flat = signal[i]
        if commanded is not None:
            sent.tau_ff.flat = commanded[i]
        legs.update_data(sensors, sent)
        container.run(sensors, legs.data)
        estimate, feet = container.estimate, container.model.dynamics.foot_position
        rows.append((*estimate.position, *estimate.contact, *feet[:, 2]))
    return np.split(np.array(rows), [3, 7], axis=1)


@pytest.mark.parametrize("torque", ["commanded", "tau"])
def test_a_mini_cheetahs_feet_are_not_felt_to_touch_in_the_air(torque):
    t, columns = recording("mini_cheetah_asphalt")
    quat = columns("quat_")
    gravity = Rotation.from_quat(quat, scalar_first=True).apply([0, 0, GRAVITY], inverse=True)
    signals = {"quat": quat, "omega_body": columns("gyro_"), "accel_body": gravity}
    signals |= {"q": columns("q"), "qd": columns("qd"), torque: columns("tau")}
    _, trust, height = replay("mini-cheetah", t, **signals)

    clearance = height - height.min(axis=1, keepdims=True)
    false, felt = [], []
    for leg in range(4):
        tops, _ = find_peaks(clearance[:, leg], prominence=0.04)
        for before, top in itertools.pairwise(tops):
            stride = np.arange(before, top)
            aloft = stride[clearance[stride, leg] > 0.03]
            false.append(trust[aloft, leg].any())
            felt.append(trust[stride, leg].any())
    assert len(false) > 280 and np.mean(false) < 0.02
    assert np.mean(felt) > 0.98


def test_a_go1s_height_and_distance_agree_with_motion_capture():
    t, columns = recording("go1_square")
    gyro, accel, q = columns("gyro_"), columns("accel_"), columns("q")
    attitude, dt = AttitudeFilter(), np.diff(t).mean()
    quat = np.array([attitude.update(*each, dt) for each in zip(gyro, accel, strict=True)])
    signals = {"quat": quat, "omega_body": gyro, "accel_body": accel, "foot_force": columns("foot")}
    position, _, _ = replay("go1", t, q=q, qd=np.gradient(q, dt, axis=0), **signals)

    start, *later = position[np.searchsorted(t, [2, 8, 12, 16, 21])]
    moved = later - start
    distance = np.hypot(moved[:, 0], moved[:, 1])
    assert moved[:, 2] == pytest.approx([0.042, 0.045, 0.029, 0.025], abs=0.05)
    assert distance[:3] == pytest.approx([2.78, 4.09, 2.99], rel=0.03)
    assert distance[3] == pytest.approx(0.19, abs=0.15)  # back at the start, after 12 m
