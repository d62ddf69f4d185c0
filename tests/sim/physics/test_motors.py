"""Worn motors, dry friction, heat and the battery, against their equations."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from cheetah import load_robot
from cheetah.dynamics.heat import AMBIENT_TEMPERATURE, heat_windings
from scripts.urdf_variants import VARIANTS
from sim.scenario.condition import Condition
from sim.scenario.format import Payload
from tests.sim.physics.rig import DT, Rig

each_engine = pytest.mark.parametrize("engine", ["impulse", "mujoco"])


def falling(engine, robot="mini-cheetah", like="ideal", **changes):
    rig = Rig(engine, robot, true={"condition": Condition(like=like, **changes)})
    rig.truth.position[2], rig.commands.enable = 1e3, True
    return rig


def stalled(torque):
    """Return a healthy Mini Cheetah that presses every knee on its stop."""
    rig = falling("impulse", like="healthy").hold()
    rig.commands.kp[:, 2] = rig.commands.kd[:, 2] = 0
    rig.commands.tau_ff[:, 2], rig.truth.q[:, 2] = torque, rig.robot.bodies.q_max[:, 2]
    return rig


def test_the_heat_kernel_solves_its_equation_at_any_step():
    bodies, tau = load_robot("m").bodies, np.tile([0, 6.9, 20.0], (4, 1))
    rise = 75 * (tau[0] / (6.9, 6.9, 10.7)) ** 2
    exact = solve_ivp(lambda t, T: (25 + rise - T) / 40, (0, 30), [60] * 3, rtol=1e-10).y[:, -1]
    for steps in (1, 100):
        temperature = np.full((4, 3), 60.0)
        for _ in range(steps):
            heat_windings(bodies, tau, 30 / steps, temperature)
        assert temperature[3] == pytest.approx(exact, abs=1e-3)


def test_a_stalled_motor_heats_as_mit_measured_and_drains_the_battery_by_ohms_law():
    rig = stalled(10.7).run(2)
    heat = 1.5 * 0.173 * (10.7 / (1.5 * 9.33 * 0.05)) ** 2  # [W] into 32 J/K, which lose 0.8 W/K
    rise = 1.25 * heat * (1 - np.exp(-2 / 40))
    assert rig.truth.motor_temperature[:, 2] - AMBIENT_TEMPERATURE == pytest.approx(rise, rel=0.02)
    voltage = (24 + np.sqrt(24**2 - 4 * 0.07 * 4 * heat)) / 2
    assert 24 - rig.truth.battery_voltage == pytest.approx(24 - voltage, rel=0.03)
    assert rig.physics.motors.spent == pytest.approx(2 * 4 * heat * 24 / voltage / 3600, rel=0.03)


def test_a_winding_past_its_limit_is_derated_to_about_its_continuous_torque():
    rig = stalled(26)
    rig.physics.bodies.thermal_time = 1
    assert rig.run(0.05).physics.motors.current[:, 2] == pytest.approx(26)
    assert rig.run(1.5).physics.motors.current[:, 2] == pytest.approx(11.5, abs=0.2)
    assert rig.truth.motor_temperature[:, 2] == pytest.approx(111, abs=1)


def test_an_ideal_robot_stays_cold_and_charged():
    rig = falling("impulse")
    rig.commands.tau_ff = 10
    assert (rig.run(0.2).truth.motor_temperature == 25).all() and rig.truth.battery_voltage == 24


@each_engine
def test_a_flat_battery_and_a_hot_winding_lower_the_curve(engine):
    rig = falling(engine, like="healthy", torque_lag=0)
    motors = rig.physics.motors
    motors.spent, motors.temperature = 108, 95
    volts = rig.run(DT).truth.battery_voltage
    rig.commands.tau_ff[0, 1], rig.truth.qd[0, 1] = 17, 28
    rate = rig.run(DT).truth.qd[0, 1]
    assert volts == pytest.approx(19.2)
    expected = 6 * 1.5 * 0.05 * (volts - 2 * 0.3 * rate) / (0.173 * (1 + 0.0039 * 70))
    assert motors.current[0, 1] == pytest.approx(expected, rel=1e-3)


@each_engine
@pytest.mark.parametrize("name", ["2.5 kg", "2.5 kg, efforts of 1000 N·m"])
def test_a_urdfs_speed_limit_holds_however_steep_the_curve(engine, name, tmp_path):
    rig = falling(engine, load_robot(VARIANTS[name].write(tmp_path / "a.urdf")))
    rig.truth.q[0] = -0.5, 0, 0.9
    c = rig.hold().commands
    c.kp[0, 2], c.kd[0, 2], c.tau_ff[0, 2] = 0, 0, 1e3
    rates = [rig.run(DT).truth.qd[0, 2] for _ in range(40)]
    assert min(rates[-20:]) > 28 and max(rates) < 30.5


@each_engine
def test_torque_follows_its_lag_and_its_strength(engine):
    rig = falling(engine, strength=0.8, torque_lag=0.004)
    rig.commands.tau_ff = 1
    first, last = rig.run(0.004).truth.tau.copy(), rig.run(0.04).truth.tau
    assert first / last == pytest.approx(np.full((4, 3), 1 - np.exp(-1)), abs=1e-3)
    assert np.abs(last / 0.8 - 1).max() <= 0.0501 and np.ptp(last) > 0.03


@each_engine
def test_dry_friction_holds_a_light_link_still_and_then_lets_it_slide(engine, tmp_path):
    light = load_robot(VARIANTS["2.5 kg"].write(tmp_path / "a.urdf"))  # its shin has 1e-4 kg·m²
    rig = falling(engine, light, friction=0.7)
    rig.commands.tau_ff[:, 2], rig.truth.qd[:, 2] = 0.6, 0.3
    rig.run(0.01)
    assert max(np.abs(rig.run(DT).truth.qd).max() for _ in range(100)) < 0.01
    rig.commands.tau_ff[:, 2], rig.commands.kd[:, 2] = 1.0, 0.25
    rates = [rig.run(DT).truth.qd[0, 2] for _ in range(100)]
    # 1 − kd q̇ = 0.7 + 4 % of itself
    assert rates[50:] == pytest.approx([(1 - 0.7 / 0.96) / 0.25] * 50, rel=0.01)


def test_friction_takes_just_the_work_that_it_should():
    rig = falling("impulse", friction=0.5)
    rig.physics.bodies.damping = 0
    rig.truth.qd = np.random.default_rng(0).uniform(-5, 5, (4, 3))
    before = rig.energy()
    travel = sum(DT * np.abs(rig.run(DT).truth.qd).sum() for _ in range(300))
    assert np.abs(rig.truth.qd).max() < 1e-4
    assert before - rig.energy() == pytest.approx(0.5 * travel, rel=0.03)


@each_engine
def test_a_push_and_a_payload_obey_newton(engine):
    rig = Rig(engine, true={"payload": Payload(mass=3, position=(0, 0.1, 0.1))}).hold()
    rig.run(1.5)
    loads = np.mean([rig.run(DT).truth.foot_force[:, 2].copy() for _ in range(100)], axis=0)
    assert loads.sum() == pytest.approx(9.81 * (rig.robot.mass + 3), rel=1e-3)
    assert loads @ rig.feet()[:, 1] == pytest.approx(9.81 * 3 * 0.1, rel=0.1)
    rig.truth.push = 10, 0, 20
    force = np.mean([rig.run(DT).truth.foot_force.sum(axis=0) for _ in range(1000)], axis=0)
    assert force == pytest.approx([-10, 0, loads.sum() - 20], abs=0.1)
