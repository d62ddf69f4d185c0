"""Print the table of docs/simulate/robots.md: what robots do with no settings, in both physics.

    python -m scripts.robot_trials [--physics NAME] [--trial NAME] [ROBOT ...]

A robot is a file, a shipped robot or a variant. With none, the Unitrees and all variants run.
"""

import functools
import math
import tempfile
from collections.abc import Callable
from pathlib import Path

import click
import numpy as np

from cheetah import load_robot
from scripts.urdf_variants import VARIANTS
from sim.engine.launch import started_controller
from sim.engine.simulation import Simulation
from sim.scenario.format import make_scenario
from sim.score.trials import Content, mean_velocity, run_until_fall

PHYSICS = ("native", "mujoco")
_STAND_UP = 1
_LOCOMOTION = 4


def time_to_stand(shared: Content, pose: str, mode: int = _LOCOMOTION) -> float | None:
    """Return when [s] it is level at its height in `mode`, and stays so for 0.5 s; within 15 s."""
    events = [{"set": {"control_mode": mode}}]
    content = shared | {"start": {"pose": pose}, "duration": 15, "events": events}
    simulation = Simulation(make_scenario(content), lambda events, time: None)
    truth = simulation.truth
    height = simulation.robot.stand_height
    steady = 0
    with started_controller(simulation) as link:
        simulation.attach(link)
        while not simulation.finished and not link.report.stop_cause:
            simulation.tick()
            level = math.hypot(*truth.quat[1:3]) < math.sin(0.1 / 2)
            there = link.report.control_mode == mode and abs(truth.position[2] / height - 1) < 0.1
            steady = steady + 1 if level and there else 0
            if steady * simulation.dt >= 0.5:
                return (simulation.ticks - steady) * simulation.dt
    return None


def speed_held(shared: Content, gait: str, speed: float) -> float | None:
    """Return the mean speed [m/s] over 3 s, if it is within 10 % of the command."""
    events = [{"at": 0.5, "velocity": [speed, 0, 0], "ramp": speed}]
    rows = run_until_fall(shared, gait, events, duration=speed + 4.5)
    reached = math.nan if rows is None else mean_velocity(rows[rows["t"] > speed + 1.5])[0]
    return reached if abs(reached - speed) <= 0.1 * speed else None


def tilt_after_kicks(shared: Content) -> float | None:
    """Return the largest tilt [°] of a trot that is kicked by 1 m/s in four directions in turn."""
    kicks = [(0, 1, 0), (1, 0, 0), (0, -1, 0), (-1, 0, 0)]
    events = [{"at": 1 + 1.7 * i, "kick": kick} for i, kick in enumerate(kicks)]
    if (rows := run_until_fall(shared, "trot", events, duration=8)) is None:
        return None
    return math.degrees(np.arccos(np.cos(rows["roll"]) * np.cos(rows["pitch"])).max())


TRIALS: dict[str, Callable[[Content], float | None]] = {
    "lying": functools.partial(time_to_stand, pose="lying", mode=_STAND_UP),
    "trot": functools.partial(speed_held, gait="trot", speed=1.5),
    "pace": functools.partial(speed_held, gait="pace", speed=0.5),
    "kicks": tilt_after_kicks,
    "side": functools.partial(time_to_stand, pose="side"),
    "back": functools.partial(time_to_stand, pose="back"),
}


@click.command(help=__doc__)
@click.argument("robots", nargs=-1)
@click.option("--physics", type=click.Choice(PHYSICS), multiple=True, default=PHYSICS)
@click.option("--trial", type=click.Choice(list(TRIALS)), multiple=True, default=list(TRIALS))
def main(robots: tuple[str, ...], physics: tuple[str, ...], trial: tuple[str, ...]) -> None:
    print(f"| Robot | kg | {' | '.join(trial)} |\n|---|---|{'---|' * len(trial)}")
    with tempfile.TemporaryDirectory() as folder:
        for name in robots or ("a1", "go1", "go2", *VARIANTS):
            file = str(VARIANTS[name].write(Path(folder, "v.urdf"))) if name in VARIANTS else name
            cells = [Path(name).name, f"{load_robot(file).mass:.1f}"]
            for kind in trial:
                figures = [TRIALS[kind]({"robot": file, "physics": each}) for each in physics]
                cells.append(" / ".join("fails" if x is None else f"{x:.2f}" for x in figures))
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
