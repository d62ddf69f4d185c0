"""The Vision state, in the simulator. LCM is memq:// only."""

import runpy

import numpy as np
import pytest

from cheetah.files.errors import InputError
from robot.telemetry.feed import Feed
from robot.telemetry.rows import RowQueue
from sim.engine.launch import started_controller
from sim.engine.run import simulate
from sim.engine.simulation import Simulation
from sim.scenario.format import load_scenario, make_scenario
from tests.test_docs import ROOT, block
from tests.user.driving import ask, at, drive, modes

TRIALS = runpy.run_path(str(ROOT / "scripts/vision_trials.py"))
AHEAD = {"velocity": [0.6, 0, 0]}


def unharmed(trace):
    return not trace["trunk_contact"].any() and not trace["estop"].any() and modes(trace) == [8]


def test_the_shipped_scenario_crosses_the_stairs_and_stops_at_the_wall():
    trace = simulate(load_scenario("vision"))
    assert unharmed(trace) and trace["z"].max() > 0.9
    assert trace["x"][-1] > 5.5 and trace["x"].max() < 5.75


def test_the_shipped_scenario_crosses_the_stones():
    trace = simulate(load_scenario("vision-stones"))
    assert unharmed(trace) and trace["x"][-1] > 3.2 and trace["z"].min() > 0.24


def test_the_map_is_what_keeps_feet_out_of_gaps_even_when_its_grid_is_askew():
    crosses, stones = TRIALS["crosses"], TRIALS["stones"](0.2)
    assert crosses(stones, 0, turn=0.7) and not crosses(stones, 0, set={"map_rate": 0})


def test_it_stops_at_a_cliff_and_slides_along_it():
    table = {"type": "box", "depth": 2, "width": 8, "height": 1, "position": [0, 0, 0]}
    run = drive(
        ask(0, 8), {"velocity": [3, 0, 0]}, terrain={"t": table}, start={"yaw": 0.6}, duration=5
    )
    assert unharmed(run.trace) and run.trace["x"].max() < 0.75
    assert run.trace["vy"][-500:].mean() > 0.1


def test_without_maps_it_walks_blind_and_says_so_once():
    run = drive(ask(0, 8), AHEAD, at(0.5, map_rate=0), at(2, map_rate=10), duration=2.5)
    assert run.said == ["Vision has no fresh map, and walks blind.", "Vision has a map again."]
    assert run.trace["vx"][400:].min() > 0.45


def test_locomotion_and_vision_change_over_in_stride_and_only_vision_wants_maps():
    wanted = []
    events = ask(0, 4), AHEAD, ask(1, 8), ask(1.93, 4)
    run = drive(*events, duration=2.6, watch=lambda s: wanted.append(bool(s.messages.channels)))
    assert modes(run.trace) == [4, 8, 4] and run.trace["vx"][400:].min() > 0.45
    assert wanted == list(run.trace["control_mode"] == 8)


def test_it_stands_when_asked_to_and_draws():
    drawn = []

    def watch(simulation):
        simulation.link.request("watch_drawing")
        simulation.on_events = lambda events, time: drawn.extend(e.get("drawing") for e in events)

    trace = drive(ask(0, 8), at(0.6, gait="stand"), duration=1.8, watch=watch).trace
    assert all(trace[f"contact{leg}"][-200:].all() for leg in range(4))
    assert any(len(each.get("sphere", ())) == 2 for each in filter(None, drawn))


def test_an_unknown_gait_is_bad_input():
    with pytest.raises(InputError, match=r"vision_gait.*trot_walk"):
        drive(at(0, vision_gait="trot_wlak"))


def test_both_links_give_the_same_trace(compiled):
    keys = {"terrain": "tall-stairs", "start": {"position": [0.5, 0]}, "duration": 1.2}
    a, b = (drive(ask(0, 8), AHEAD, link=k, **keys).trace for k in ("direct", "shared-memory"))
    assert a.tobytes() == b.tobytes() and a["pitch"][-1] < -0.05


def test_a_map_from_lcm_takes_the_place_of_the_simulators(monkeypatch):
    monkeypatch.setattr(Feed, "_start", lambda _, url, sizes, types: RowQueue(-1, sizes))
    scenario = make_scenario({"events": [ask(0, 8), AHEAD], "duration": 2.5})
    simulation, names = Simulation(scenario, lcm="memq://"), {}
    exec(block("docs/control/vision.md", "python", "def send_map"), names)
    with started_controller(simulation) as link:
        simulation.attach(link)
        while not simulation.finished:
            simulation.tick()
            if simulation.ticks % 50 == 1:  # a wall at x = 0.9, which the terrain lacks
                x = link.report.position[0] + 0.015 * (np.indices((100, 100))[0] - 50)
                names["send_map"](
                    simulation.messages.listener.bus, 1.0 * (x > 0.9), link.report.position
                )
    assert 0.45 < simulation.truth.position[0] < 0.6
