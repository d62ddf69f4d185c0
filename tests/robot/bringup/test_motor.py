"""One emulated motor on a bench: what is measured, and what bounds its motion."""

import math

import numpy as np
import pytest
from scipy import signal

from cheetah.files.errors import InputError
from robot.bringup.motor import experiments, session
from robot.bringup.motor.bench import BenchError, Gains, Limits
from robot.bringup.motor.can_session import Line
from robot.bringup.motor.load import Load
from robot.rig.motor_presets import preset
from sim.emulators.can_bus import CanBus
from sim.emulators.mit_motor import MitMotor
from tests.robot.bringup.worlds import OnBench


def assert_bounded_and_stopped(world, torque=2.0, travel=1.0):
    target, speed, kp, kd, feed_forward, angle = np.transpose(world.laws)
    assert np.abs(kp * (target - angle)).max() < 1.1 * torque and world.farthest < travel
    assert np.abs(speed).max() < 0.05 and np.abs(feed_forward).max() < 0.05
    assert not world.motor.enabled and abs(world.motor.speed) < 0.2
    assert kp[kd > 0][-1] == 0 and world.motor.command[2:4] == (0, 0)  # damping, then no gains


@pytest.mark.parametrize(
    "motor, load, torque",
    [
        ("mini-cheetah", (0.0023, 0.2, 0.01), 2),
        ("ak80-9", (0.005, 0.2, 0.01), 2),
        ("dm4310", (0.0006, 0.05, 0.002), 2),
        ("robstride-01", (0.03, 0.6, 0.05), 2),
        ("ak80-64", (0.25, 2.0, 0.3), 10),
    ],
)
def test_inertia_and_friction_are_within_a_tenth(motor, load, torque):
    world = OnBench(motor, load, jitter=1e-4)
    results = session.measure(world.seen_as(motor, torque))
    assert (results["inertia"], results["friction"]) == pytest.approx(load[:2], rel=0.1)
    assert results["damping"] == pytest.approx(load[2], rel=0.25)
    assert_bounded_and_stopped(world, torque)


@pytest.mark.parametrize(
    "bandwidth, ratio, friction", [(10, 0.7, 0.2), (5, 0.4, 0.004), (8, 1, 0.004)]
)
def test_proposed_gains_give_the_predicted_response(tmp_path, bandwidth, ratio, friction):
    world = OnBench(load=(0.005, friction, 0.01))
    plot = tmp_path / "plot.png" if friction > 0.1 else None
    results = session.measure(
        world.seen_as("ak80-9"), lambda load: load.gains(bandwidth, ratio), plot
    )
    assert results["largest_difference"] < 0.03
    assert results["measured"] == pytest.approx(results["predicted"], rel=0.05, abs=0.01)
    if plot:
        assert plot.read_bytes().startswith(b"\x89PNG")
    else:  # with little friction, it is the textbook's system
        overshoot = math.exp(-math.pi * ratio / math.sqrt(1 - ratio**2)) if ratio < 1 else 0
        assert results["measured"]["overshoot"] == pytest.approx(overshoot, abs=0.03)
        assert results["measured"]["bandwidth"] == pytest.approx(bandwidth, rel=0.05)
    assert_bounded_and_stopped(world)


def test_the_prediction_agrees_with_scipy():
    world, load = OnBench(load=(0.01, 0.0, 0.02)), Load(0.01, 0.0, 0.02)
    with (bench := world.seen_as("ak80-9")).enabled():
        run = experiments.step(bench, load, Gains(10, 0.2))
    (kp, kd), start = run.gains, run.position[0]
    system = [kp], [0.01, kd + 0.02, kp]
    _, expected, _ = signal.lsim(system, run.target - start, run.time - run.time[0], interp=False)
    np.testing.assert_allclose(load.predict(run) - start, expected, atol=0.002)


@pytest.mark.parametrize(
    "truth, told, expected",
    [
        ("mini-cheetah-2018", "mini-cheetah", r"speeds read 1\.4.* fits mini-cheetah-2018"),
        ("ak70-10", "ak80-9", r"torques read 0\.7.* fits ak70-10"),
        ("ak80-6-v1.0", "ak80-9", r"speeds read [78]\.\d.* fits .*ak80-6-v1.0"),
        ("dm8009", "dm4310", "its registers say --motor damiao,12.5,45,54"),
    ],
)
def test_a_wrong_range_is_named(truth, told, expected):
    world = OnBench(truth)
    with pytest.raises(BenchError, match=f"wrong motor range: .*{expected}"):
        session.measure(world.seen_as(told))
    assert not world.motor.enabled and world.farthest < 1


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.parametrize("event", ["Ctrl-C", "bug", "motor_hot", "motor_fault", "push"])
def test_whatever_happens_it_ends_in_damping(event):
    world = OnBench(load=(0.02, 0.05, 0.0))
    bench = world.seen_as("ak80-9")
    action, error = {
        "Ctrl-C": (interrupt, KeyboardInterrupt),
        "bug": (lambda: 1 / 0, ZeroDivisionError),
        "push": (lambda: setattr(world.motor, "speed", 45.0), BenchError),
    }.get(event, (lambda: world.faults.add(event), BenchError))
    world.at.append((1.0, action))
    with pytest.raises(error):
        session.measure(bench)
    assert not world.motor.enabled
    if event != "motor_fault":  # which disables the motor by itself
        assert_bounded_and_stopped(world, *((3, 1.6) if event == "push" else ()))


def test_a_motor_that_cannot_be_heard_is_left_damping():
    world = OnBench()
    world.at.append((1.0, lambda: world.faults.add("bus_silent")))
    with pytest.raises(BenchError, match="fallen silent"):
        session.measure(world.seen_as("ak80-9"))
    assert world.motor.law()[2:4] == (0, 1)


def test_a_blocked_motor_gets_no_more_than_the_limit():
    world = OnBench(load=(0.005, 5.0, 0.0))
    with pytest.raises(BenchError, match="hardly turns"):
        session.measure(world.seen_as("ak80-9"))
    with (bench := world.seen_as("ak80-9", 2, 3)).enabled():
        assert abs(experiments.jog(bench, 2.0)) < 0.01
    assert_bounded_and_stopped(world)


def test_jog_and_zero():
    world = OnBench()
    with (bench := world.seen_as("ak80-9", 2, 1.3)).enabled():
        assert experiments.jog(bench, -0.8) == pytest.approx(-0.8, abs=0.015)
    assert world.motor.angle == pytest.approx(1.2, abs=0.02)
    bench.zero()
    assert world.motor.zero == world.motor.angle
    world.motor.angle += 12
    with pytest.raises(BenchError, match="near the end of its range"):
        session.measure(world.seen_as("ak80-9"))


def test_scan_tells_the_families_apart():
    names = {2: "mini-cheetah", 7: "ak80-9", 23: "dm4310", 127: "robstride-01"}
    motors = [MitMotor(i, preset(name)) for i, name in names.items()]
    line = Line(CanBus(motors), OnBench())
    found = {each.id: (each.family, each.ranges) for each in line.scan()}
    assert found == {
        2: ("mit", None),
        7: ("cubemars", None),
        23: ("damiao", (12.5, 30, 10)),
        127: ("", None),
    }
    assert not any(motor.enabled for motor in motors)
    with pytest.raises(InputError, match="IDs 2, 7, 23, 127 answer"):
        session.find_bench(line, preset("ak80-9"), None, Limits())


def test_gains_beyond_a_motor_are_refused():
    with pytest.raises(InputError, match=r"Ask for less than 1\.9 Hz"):
        Load(0.3, 0, 0).gains(10, 0.7)
