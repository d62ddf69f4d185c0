"""Print the table of docs/control/vision.md: how many of ten seeded starts get across each terrain.

Words on the command line choose the rows that contain them.
"""

import math
import sys
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from sim.engine.launch import started_controller
from sim.engine.simulation import Simulation
from sim.scenario.format import make_scenario

Content = dict[str, Any]
Course = tuple[Content, float]  # a terrain, and the x [m] to reach
START = 0.8  # [m]
WIDTH = 3.0  # [m]
PIT = 0.6  # [m]
SEEDS = range(10)


def box(depth: float, width: float, x: float, y: float, top: float) -> Content:
    """Return a block from the bottom of the pit up to `top`."""
    size = {"depth": depth, "width": width, "height": top + PIT}
    return {"type": "box", **size, "position": [x, y, (top - PIT) / 2]}


def stairs(rise: float, run: float = 0.28) -> Course:
    """Return five steps, which lead down if `rise` is negative."""
    first = max(-5 * rise, 0)
    terrain = {"before": box(3, WIDTH, START - 1.5, 0, first)}
    for i in range(5):
        terrain[f"step-{i}"] = box(run, WIDTH, START + (i + 0.5) * run, 0, first + (i + 1) * rise)
    terrain["after"] = box(3, WIDTH, START + 5 * run + 1.5, 0, first + 5 * rise)
    return terrain, START + 5 * run + 0.4


def stones(size: float, gap: float = 0.1, uneven: float = 0.0) -> Course:
    """Return about 1.8 m of square pillars in a pit."""
    pitch = size + gap
    random = np.random.default_rng(0)
    rows = round(1.8 / pitch)
    columns = int(1.2 / pitch)
    end = START + rows * pitch + gap
    terrain = {"pit": {"type": "infinite-plane", "height": -PIT}}
    terrain |= {"near": box(3, WIDTH, START - 1.5, 0, 0), "far": box(3, WIDTH, end + 1.5, 0, 0)}
    for i in range(rows):
        for j in range(-columns, columns + 1):
            x = START + gap + size / 2 + i * pitch
            top = random.uniform(-uneven, uneven)
            terrain[f"stone {i} {j}"] = box(size, size, x, j * pitch, top)
    return terrain, end + 0.4


def crosses(course: Course, seed: int, turn: float = 0.0, **keys: Any) -> bool:
    """Return whether it arrives with no fall, no touch of the trunk, and no foot in the pit.

    It starts facing `turn` [rad] away and turns first, so that the map's grid is askew.
    """
    (terrain, goal), random = course, np.random.default_rng(seed)
    start = {"position": random.uniform(-0.15, 0.15, 2).tolist()}
    events = [
        {"set": {"control_mode": 8} | keys.pop("set", {}), "velocity": [0, 0, -turn]},
        {"at": 1, "velocity": [0.5, 0, 0]},
    ]
    content = {"terrain": terrain, "seed": seed, "duration": 20, "events": events}
    content["start"] = start | {"yaw": turn + math.radians(random.uniform(-10, 10))}
    simulation = Simulation(make_scenario(content | keys), lambda events, time: None)
    truth = simulation.truth
    robot = simulation.robot
    with started_controller(simulation) as link:
        simulation.attach(link)
        while not simulation.finished and truth.position[0] < goal:
            simulation.tick()
            if truth.trunk_touched or link.report.stop_cause or link.report.control_mode == 6:
                return False
            if simulation.ticks % 10 == 0:
                feet = Rotation.from_quat(np.roll(truth.quat, -1)).apply(
                    robot.foot_positions(truth.q)
                )
                if truth.position[2] + feet[:, 2].min() < -0.06:
                    return False
    return bool(truth.position[0] >= goal)


POOR_MAPS = {"map_rate": 5, "map_noise": 0.01, "map_delay": 0.25}
TRIALS: dict[str, tuple[Course, Content]] = {
    "Up 13 cm stairs": (stairs(0.13), {}),
    "Up 18 cm stairs": (stairs(0.18), {}),
    "Down 13 cm stairs": (stairs(-0.13), {}),
    "Down 18 cm stairs": (stairs(-0.18), {}),
    "20 cm stones": (stones(0.2), {}),
    "14 cm stones": (stones(0.14), {}),
    "30 cm stones, ±3 cm in height": (stones(0.3, uneven=0.03), {}),
    "20 cm stones, 14 cm gaps": (stones(0.2, 0.14), {}),
    "Up 13 cm stairs, after a turn of 40°": (stairs(0.13), {"turn": 0.7}),
    "20 cm stones, after a turn of 40°": (stones(0.2), {"turn": 0.7}),
    "Up 13 cm stairs, poor maps": (stairs(0.13), {"set": POOR_MAPS}),
    "20 cm stones, poor maps": (stones(0.2), {"set": POOR_MAPS}),
    "Up 13 cm stairs, MuJoCo": (stairs(0.13), {"physics": "mujoco"}),
    "20 cm stones, MuJoCo": (stones(0.2), {"physics": "mujoco"}),
    "Up 18 cm stairs, Cheetah 3": (stairs(0.18), {"robot": "cheetah-3"}),
    "20 cm stones, Cheetah 3": (stones(0.2), {"robot": "cheetah-3"}),
    "Up 13 cm stairs, blind": (stairs(0.13), {"set": {"map_rate": 0}}),
    "20 cm stones, blind": (stones(0.2), {"set": {"map_rate": 0}}),
}

if __name__ == "__main__":
    for name, (course, keys) in TRIALS.items():
        if any(word in name for word in sys.argv[1:] or [""]):
            print(
                f"| {name} | {sum(crosses(course, seed, **keys) for seed in SEEDS)} |", flush=True
            )
