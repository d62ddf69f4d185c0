"""The shipped Go2 explains the torques of a real one, which hangs and follows random targets."""

import numpy as np
from scipy.ndimage import minimum_filter1d
from scipy.signal import butter, filtfilt

from cheetah import FloatingBaseModel, RobotState, load_robot
from tests.reference import shared_file

KP, KD, PERIOD = 20.0, 0.5, 0.005
DELAY = 0.004  # [s] from a target to its torque


def smooth(signal):
    """Both sides of the equation pass the same filter, at 15 Hz: differences amplify noise."""
    return filtfilt(*butter(2, 15, fs=1 / PERIOD), signal, axis=0)


def torque_errors(robot):
    """Return the RMS torque, and the model's RMS error, of ab/ad, hip and knee [N·m]."""
    rows = np.loadtxt(shared_file("recordings/go2_hanging.csv.gz"), delimiter=",", skiprows=1)
    t, (q, reported, target) = rows[:, 0], np.split(rows[:, 1:], 3, axis=1)
    target = np.column_stack([np.interp(t - DELAY, t, column) for column in target.T])
    tau, slope = smooth(KP * (target - q) - KD * reported), np.gradient(q, PERIOD, axis=0)
    qd, direction = smooth(slope), smooth(np.tanh(slope / 0.1))
    qdd = np.gradient(qd, PERIOD, axis=0)
    model, bodies = FloatingBaseModel(robot), robot.bodies
    used = np.arange(len(t) // 2, len(t), 3)
    needed = np.zeros((len(used), 12))
    for row, i in zip(needed, used, strict=True):
        model.set_state(RobotState(q=q[i], qd=qd[i]))
        row[:] = model.inverse_dynamics(np.r_[np.zeros(6), qdd[i]])[6:]
    needed += bodies.damping.ravel() * qd[used] + bodies.friction.ravel() * direction[used]
    free = minimum_filter1d(q[:, 2::3], 21, axis=0)[used] > bodies.q_min[:, 2] + 0.1  # of the stop
    return [
        np.sqrt(np.mean(each.reshape(-1, 4, 3)[free] ** 2, axis=0))
        for each in (tau[used], tau[used] - needed)
    ]


def test_the_knee_torque_is_within_0_4_newton_metres():
    torque, error = torque_errors(load_robot("go2"))
    assert torque[2] > 1.5
    assert error[2] < 0.4 and error[1] < 0.6
    _, without_rotors = torque_errors(load_robot(shared_file("urdf/go2.urdf")))
    assert without_rotors[2] > 1.0
