import numpy as np

from cheetah.records import LegCommands, Sensors
from sim.engine.simulation import Simulation
from sim.scenario.format import make_scenario
from sim.start import Start


def test_a_reset_world_repeats_its_run():
    world = Simulation(make_scenario({"duration": 1})).world
    commands, sensors, runs = LegCommands(), Sensors(), []
    commands.tau_ff[:] = 1.0
    for _ in range(2):
        world.reset(Start(), 0.002)
        rows = []
        for _ in range(100):
            world.sense(sensors, set())
            rows.append([sensors.time, *sensors.q.flat, *sensors.accel_body])
            world.step(commands)
        runs.append(np.array(rows))
    assert np.array_equal(*runs)
    assert world.time == 0.2 and np.ptp(runs[0][:, 1:13], axis=0).max() > 0.01
