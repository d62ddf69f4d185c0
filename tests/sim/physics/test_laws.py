"""The engines against theory."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cheetah.math import GRAVITY
from tests.sim.physics.rig import DT, ENGINES, NATIVE, ROBOTS, Rig, box

each_robot = pytest.mark.parametrize("robot", ROBOTS)
each_engine = pytest.mark.parametrize("engine", ENGINES)


def flail(rig, seconds, reach=0.6):
    """Throw the robot, spinning, and wave its legs. Yield the time every 10 ms."""
    rig.truth.position[2], rig.truth.omega_body, rig.truth.v_world = 50, (3, -2, 4), (1, 0, 2)
    commands, phase = rig.hold().commands, np.random.default_rng(0).uniform(0, 6, (4, 3))
    commands.kp, commands.kd = 0.2 * commands.kp, 0.2 * commands.kd
    yield 0.0
    for k in range(round(100 * seconds)):
        commands.q_des = rig.robot.stand_pose + reach * (np.sin(0.15 * k + phase) - np.sin(phase))
        rig.run(0.01)
        yield (k + 1) / 100


@each_robot
@pytest.mark.parametrize("engine", NATIVE)
def test_momentum_is_conserved_in_flight(engine, robot):
    rig = Rig(engine, robot)
    times, momenta = zip(*((t, rig.momentum()) for t in flail(rig, 1)), strict=True)
    linear, angular = np.swapaxes(momenta, 0, 1)
    linear[:, 2] += rig.robot.weight * np.array(times)
    assert np.linalg.norm(linear - linear[0], axis=1).max() / rig.robot.mass < 5e-4  # [m/s]
    assert np.linalg.norm(angular - angular[0], axis=1).max() < 5e-4 * np.linalg.norm(angular[0])


@each_robot
def test_both_engines_fly_alike(robot):
    ours, theirs = Rig("impulse", robot), Rig("mujoco", robot)
    apart = np.array([0.1, 0.25, 0.4])  # so that the legs meet nothing
    for _ in zip(flail(ours, 0.5, apart), flail(theirs, 0.5, apart), strict=True):
        assert ours.truth.position == pytest.approx(theirs.truth.position, abs=0.003)
        assert ours.truth.q == pytest.approx(theirs.truth.q, abs=0.01)
        assert Rotation.from_matrix(ours.rotation.T @ theirs.rotation).magnitude() < 0.03
    assert not ours.truth.self_touched


@each_robot
@each_engine
def test_a_standing_robot_is_carried_and_does_not_creep(engine, robot):
    rig = Rig(engine, robot).hold().run(2)
    feet = rig.feet()
    force = np.mean([rig.run(DT).truth.foot_force.sum(axis=0) for _ in range(1000)], axis=0)
    assert force / rig.robot.weight == pytest.approx([0, 0, 1], abs=1e-3)
    assert rig.feet() == pytest.approx(feet, abs=1e-5)
    assert rig.truth.foot_touched.all()
    assert not rig.truth.trunk_touched


@each_engine
@pytest.mark.parametrize(
    ("friction", "heading"), [(0.3, 0), (0.3, math.pi / 4), (0.5, 2), (0.1, 4)]
)
def test_sliding_starts_at_the_friction_angle(engine, friction, heading):
    def speeds(angle):
        rpy = [0, angle, heading]
        center = (-0.5 * Rotation.from_euler("xyz", rpy).apply([0, 0, 1])).tolist()
        slope = {"slope": box((20, 20, 1), center, mu=friction, orientation=rpy)}
        rig = Rig(engine, terrain=slope, pose="back").hold().run(0.5)
        places = [rig.run(0.5).truth.position.copy() for _ in range(3)]
        return np.linalg.norm(np.diff(places, axis=0), axis=1) / 0.5

    assert speeds(math.atan(friction) - math.radians(0.5))[1] < 1e-4
    angle = math.atan(friction) + math.radians(0.5)
    acceleration = GRAVITY * (math.sin(angle) - friction * math.cos(angle))
    tolerance = 0.15 if engine == "mujoco" else 0.05  # its sliding contacts hop
    assert np.diff(speeds(angle))[0] / 0.5 == pytest.approx(acceleration, rel=tolerance)


@pytest.mark.parametrize("stiffness", [5e5, 5e6])
def test_a_soft_floor_follows_its_law_and_switches_live(stiffness):
    rig = Rig().hold().run(0.2)
    rig.configure(use_spring_damper=True, floor_kp=stiffness)
    depth = -rig.run(2).feet()[:, 2]
    assert stiffness * np.sum(depth**1.5) == pytest.approx(rig.robot.weight, rel=0.01)
    rig.configure(use_spring_damper=False)
    assert rig.run(1).feet()[:, 2] == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("engine", ["impulse", "mujoco"])
@pytest.mark.parametrize("restitution", [0, 0.4, 0.8])
def test_restitution_is_the_ratio_of_speeds(engine, restitution):
    floor = {"floor": {"type": "infinite-plane", "restitution": restitution}}
    rig = Rig(engine, terrain=floor, pose="back").hold()
    rig.truth.position[2] += 0.1
    speeds = [rig.run(DT).truth.v_world[2] for _ in range(170)]
    hit = np.argmin(speeds)
    after = max(speeds[hit : hit + 3])
    assert after / -speeds[hit] == pytest.approx(restitution, abs=0.06)


@each_robot
@each_engine
def test_the_stand_holds_the_trunk(engine, robot):
    rig, rpy = Rig(engine, robot).hold(), (0.3, -0.2, 2.0)
    rig.configure(go_home=True, home_pos=(1, 2, 3), home_rpy=rpy, home_kp_lin=1e4)
    rig.run(3)
    assert rig.truth.position == pytest.approx([1, 2, 3 - rig.robot.weight / 1e4], abs=1e-3)
    assert Rotation.from_matrix(rig.rotation).as_euler("xyz") == pytest.approx(rpy, abs=0.01)


@each_engine
@pytest.mark.parametrize(
    "gains", [{}, {"home_kp_lin": 1e9, "home_kd_lin": 0, "home_kp_ang": 1e9, "home_kd_ang": 0}]
)
def test_a_far_stand_tows_at_its_top_speed_and_cannot_pull_through_the_floor(engine, gains):
    rig = Rig(engine).hold()
    rig.configure(go_home=True, home_pos=(0, 0, -1e4), **gains)
    assert rig.run(0.5).sinking() <= 0.003
    rig.configure(go_home=True, home_pos=(1e4, 1e4, 1e4), home_rpy=(3, 1, 2), **gains)
    assert rig.run(1).truth.v_world == pytest.approx([12 / 3**0.5] * 3, rel=0.02)
