"""The robot against boxes and height maps."""

import numpy as np
import pytest

from cheetah import load_robot
from sim.engine.run import simulate
from tests.sim.physics.rig import DT, ENGINES, FLOOR, NATIVE, ROBOTS, Rig, box

each_engine = pytest.mark.parametrize("engine", ENGINES)
LIMIT = 0.005  # [m]


def mesh(heights, grid, corner, **more):
    shape = {"grid": grid, "left_corner_loc": corner, "height_map": np.asarray(heights).tolist()}
    return {"map": {"type": "mesh", **shape, **more}}


BUMPS = mesh(np.random.default_rng(0).uniform(0, 0.06, (41, 41)), 0.1, [-2, -2, 0])


@each_engine
@pytest.mark.parametrize("robot", ROBOTS)
@pytest.mark.parametrize("terrain", [None, "stairs", BUMPS], ids=["plane", "stairs", "bumps"])
def test_nothing_sinks_in_a_drop(engine, robot, terrain):
    rig = Rig(engine, robot, terrain, 1, pose="drop", position=(1.3 * (terrain == "stairs"), 0))
    rig.hold().truth.v_world = 1, 0, -2.5
    assert max(rig.run(0.004).sinking(rods=terrain is not BUMPS) for _ in range(100)) < LIMIT
    assert rig.truth.v_world[2] > -2.5  # it has landed


@each_engine
@pytest.mark.parametrize("speed", [1, 4])
@pytest.mark.parametrize("kind", ["box", "map"])
def test_a_foot_does_not_pass_into_a_riser(engine, speed, kind):
    wall = {"wall": box((2, 2, 0.05), [1.3, 0, 0.025])}
    if kind == "map":
        wall = mesh(np.full((3, 3), 0.05), 1, [0.3, -1, 0])
    rig = Rig(engine, terrain={"floor": {"type": "infinite-plane", "mu": 0}} | wall).hold()
    rig.truth.v_world[0] = speed
    feet = np.array([rig.run(DT).feet() for _ in range(150)])[:, :2]
    assert 0.29 < feet[feet[..., 2] < 0.045, 0].max() < 0.3 + LIMIT


@pytest.mark.parametrize("engine", NATIVE)
def test_a_foot_pressed_into_the_corner_of_a_stair_stays_on_the_tread(engine):
    stairs = {"steps": 2, "rise": 0.1, "run": 1.25, "width": 3, "position": [-1, 0, 0], "mu": 0}
    rig = Rig(engine, terrain={"stairs": {"type": "stairs", **stairs}}).hold()
    rig.configure(
        use_spring_damper=engine == "spring", go_home=True, home_pos=(0.1, 0, 0.37), home_kp_lin=1e3
    )
    assert rig.run(2).feet()[:2, (0, 2)] == pytest.approx(np.array([[0.25, 0.1]] * 2), abs=0.004)
    assert (rig.truth.foot_force[:2, (0, 2)] * (-1, 1) > 5).all()


@pytest.mark.parametrize("engine", NATIVE)
@pytest.mark.parametrize("pose", ["standing", "back"])
@pytest.mark.parametrize("overlap", [0, 0.03])
def test_seams_between_boxes_are_not_felt(engine, pose, overlap):
    size = (0.2 + overlap, 0.3, 0.1)
    tiles = {
        f"{i} {j}": box(size, [0.2 * i, 0.3 * j + 0.04, -0.05], mu=0.05)
        for i in range(-3, 16)
        for j in range(-2, 5)
    }
    ends = []
    for terrain in (tiles, {"floor": {"type": "infinite-plane", "mu": 0.05}}):
        rig = Rig(engine, terrain=terrain, pose=pose).hold()
        rig.truth.v_world = 2, 0.6, 0
        ends.append(rig.run(1).truth.position)
    assert ends[0] == pytest.approx(ends[1], abs=1e-3)


@each_engine
@pytest.mark.parametrize("speed", [0.5, 4])
def test_a_shin_stops_at_an_edge(engine, speed):
    """A thin rail passes behind the front feet and below the knees, where only shins meet it."""
    rig = Rig(engine)
    knee, foot = rig.truth.position + rig.robot.frames(rig.truth.q).pivot[0, 2], rig.feet()[0]
    x, _, z = (knee + foot) / 2
    rail = Rig(engine, terrain={"rail": box((0.01, 2, 0.01), [x - 0.025, 0, z])})
    rail.truth.assign(rig.truth)
    rail.hold().truth.v_world = -speed, 0, -speed
    for _ in range(40):
        rail.run(DT)
        knee = rail.truth.position + rail.rotation @ rail.robot.frames(rail.truth.q).pivot[0, 2]
        along, to_rail = rail.feet()[0] - knee, np.array([x - 0.025, 0, z]) - knee
        if 0 < along @ to_rail < along @ along:
            assert np.cross(along, to_rail)[1] > 0
    assert rail.momentum()[0][0] > -0.9 * speed * rail.robot.mass


@pytest.mark.parametrize("buried", [0, 0.05])
def test_a_shin_sunk_in_a_soft_floor_still_meets_a_post(buried):
    post = box((0.04, 0.04, 0.02 + 2 * buried), [0.5, 0.15, 0.01])
    rig = Rig("spring", terrain={"floor": {"type": "infinite-plane", "mu": 0}, "post": post})
    rig.truth.q = 0, 0, np.pi / 2  # on its knees, with the shins flat on the floor
    rig.truth.position[2], rig.truth.v_world[1] = 0.208, 0.2
    rig.truth.position[0] = 0.5 - rig.feet()[1, 0] + 0.1
    rig.hold()
    assert 0.125 < max(rig.run(0.005).feet()[1, 1] for _ in range(50)) < 0.14


@each_engine
@pytest.mark.parametrize("size", [(0.1, 2, 0.5), (0.06, 0.06, 0.5)], ids=["beam", "post"])
def test_the_trunk_rests_on_a_box_that_none_of_its_corners_reach(engine, size):
    rig = Rig(engine, terrain=FLOOR | {"prop": box(size, [0, 0, 0.25])})
    rig.truth.position, rig.truth.quat, rig.truth.q = (0, 0, 0.6), (1, 0, 0, 0), 0
    rig.hold().run(0.5)
    assert rig.truth.position[2] == pytest.approx(0.55, abs=LIMIT)
    assert rig.truth.trunk_touched


@each_engine
def test_feet_rest_on_the_surface_that_height_at_gives(engine):
    rig = Rig(engine, terrain={"map": BUMPS["map"] | {"mu": 2}}, position=(0.03, 0.07)).hold()
    feet = rig.run(0.5).feet()
    above = feet[:, 2] - rig.terrain.height_at(feet[:, 0], feet[:, 1])
    assert np.sort(above)[:3] == pytest.approx(0, abs=0.002)


@pytest.mark.parametrize("engine", NATIVE)
def test_a_foot_passes_over_a_cliff_in_a_height_map(engine):
    heights = np.zeros((100, 3))
    heights[50:] = 0.3
    for shift in np.linspace(0, 0.004, 5):
        rig = Rig(engine, terrain=mesh(heights, 0.01, [-0.2 + shift, -0.12, 0])).hold()
        rig.truth.position, rig.truth.quat, rig.truth.q = (
            (0, 0, 0.61),
            (1, 0, 0, 0),
            rig.robot.stand_pose,
        )
        rig.hold().truth.v_world[0] = 4
        assert rig.run(0.04).truth.v_world[0] == pytest.approx(4, abs=0.01)


@pytest.mark.parametrize("engine", ENGINES)
def test_trotting_into_risers_sinks_nothing(engine):
    rig = Rig(engine, terrain="stairs")
    walk = {"control_mode": 4, "gait": "trot", "use_spring_damper": engine == "spring"}
    physics = "mujoco" if engine == "mujoco" else "native"
    events = [{"set": walk}, {"velocity": [1, 0, 0], "ramp": 0.5}]
    trace = simulate({"terrain": "stairs", "physics": physics, "duration": 2, "events": events})
    assert trace["x"].max() > 1
    for row in trace[len(trace) // 2 :: 4]:
        rig.put(row)
        assert rig.sinking() < LIMIT


@each_engine
@pytest.mark.parametrize("kind", ["box", "map"])
def test_a_round_foot_keeps_its_radius_from_floor_and_wall(engine, kind):
    robot = load_robot("mini-cheetah")
    robot.bodies.foot_radius = 0.02
    wall = {"wall": box((2, 2, 0.06), [1.3, 0, 0.03], mu=0)}
    if kind == "map":
        wall = mesh(np.full((3, 3), 0.06), 1, [0.3, -1, 0], mu=0)
    rig = Rig(engine, robot, {"floor": {"type": "infinite-plane", "mu": 0}} | wall).hold()
    assert rig.run(0.3).feet()[:, 2] == pytest.approx(0.02, abs=0.002)
    rig.truth.v_world[0] = 0.3
    reached = max(rig.run(0.005).feet()[0, 0] for _ in range(80))
    assert reached == pytest.approx(0.28, abs=0.006)  # MuJoCo's padding is 5 mm
