"""Trying a policy as policy-ctrl runs it: in the simulator, with its steps of 1 ms."""

import shlex
from pathlib import Path
from typing import Any

import numpy as np

from cheetah.model.robot import load_robot
from cheetah.policy import load_description
from sim.engine.run import simulate
from sim.experiments.report import markdown_table
from sim.learning.default_policy import default_commands

_AXES = ("Forward, m/s", "Sideways, m/s", "Turning, rad/s")
_SHARE = 2 / 3  # of the fastest command
_START = 3.0  # [s] by which the robot has stood up
_SETTLING = 2.0  # [s]
_TIMED = 5.0  # [s]


def follow(policy: Path | str, command: Any, **keys: Any) -> tuple[float, float, float] | None:
    """Return the true mean vx, vy and yaw rate under a command, or None if the robot fell.

    `keys` are a scenario's.
    """
    events = [{"set": {"policy_file": str(policy)}}, {"at": _START, "velocity": list(command)}]
    duration = _START + _SETTLING + _TIMED
    rows = simulate(controller="policy", events=events, duration=duration, **keys)
    if rows["estop"].any() or rows["trunk_contact"][rows["t"] > _START].any():
        return None
    rows = rows[rows["t"] > _START + _SETTLING]
    yaw = np.unwrap(rows["yaw"])
    velocity = ((rows["vx"] + 1j * rows["vy"]) * np.exp(-1j * yaw)).mean()
    return velocity.real, velocity.imag, (yaw[-1] - yaw[0]) / np.ptp(rows["t"])


def report_trials(robot: str, policy: Path) -> str:
    """Return a table of how a worn robot follows each kind of command, and how to run it."""
    d = load_description(policy)
    fastest = np.array(
        d.command_range[1] if d.command_limits else default_commands(load_robot(robot))
    )
    rows = [["On a worn robot", "Command", "Result"]]
    for axis, title in enumerate(_AXES):
        command = (_SHARE * fastest * np.eye(3)[axis]).round(1)
        result = follow(policy, command.tolist(), robot=robot, condition="worn")
        rows.append([title, f"{command[axis]:g}", f"{result[axis]:.2f}" if result else "falls"])
    run = shlex.join(["policy-ctrl", robot, "s", "--set", f"policy_file={policy}"])
    return f"{markdown_table(rows)}\nRun it with: {run}"
