"""Running MITController in the simulator, tick by tick."""

import itertools
from types import SimpleNamespace

import numpy as np
import yaml

from sim.engine.launch import started_controller
from sim.engine.simulation import Simulation
from sim.scenario.format import make_scenario

ROBOTS = ["mini-cheetah", "cheetah-3"]


def at(time, **values):
    return {"at": time, "set": values}


def ask(time, mode):
    return at(time, control_mode=mode)


def modes(trace):
    return [mode for mode, _ in itertools.groupby(trace["control_mode"])]


def row(trace, time):
    return trace[np.searchsorted(trace["t"], time - 1e-9)]


def columns(rows, name):
    return np.stack([rows[f"{name}{joint}"] for joint in range(12)], axis=-1)


def is_standing(last, robot):
    level = np.cos(last["roll"]) * np.cos(last["pitch"]) > 0.98
    return level and last["z"] > 0.9 * robot.stand_height and not last["estop"]


def tilt(rows):
    """Return the trunk's angle from upright [°]."""
    return np.degrees(np.arccos(np.cos(rows["roll"]) * np.cos(rows["pitch"])))


def slope(roll=0, pitch=0):
    """Return ground that is tilted by these degrees."""
    box = {"type": "box", "depth": 30, "width": 30, "height": 1, "position": [0, 0, -0.5]}
    return {"hill": box | {"orientation": np.radians([roll, pitch, 0]).tolist(), "mu": 0.8}}


def saved(robot, folder):
    path = folder / "robot.yaml"
    path.write_text(yaml.safe_dump(robot.description.model_dump(mode="json")))
    return str(path)


def drive(*events, watch=None, **keys):
    """Return a run's trace, notices and robot. It ends early once `watch(simulation)` is true."""
    blocks, said = [], []
    simulation = Simulation(
        make_scenario({"events": list(events), **keys}),
        lambda events, time: said.extend(e["notice"] for e in events if "notice" in e),
    )
    simulation.trace.sinks.append(lambda rows: blocks.append(rows.copy()))
    with started_controller(simulation) as link:
        simulation.attach(link)
        while not simulation.finished:
            simulation.tick()
            if watch and watch(simulation):
                break
    simulation.trace.flush()
    assert not simulation.controller_failed
    return SimpleNamespace(trace=np.concatenate(blocks), said=said, robot=simulation.robot)
