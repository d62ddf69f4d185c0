"""What the simulator tells its watchers, as plain data that shares nothing with the simulation."""

import importlib.metadata

from cheetah.files.shipped import shipped_names
from cheetah.records import Report, Sensors, StopCause
from robot.core.loading import GROUP
from robot.panel.topics import (
    describe_looks,
    describe_readings,
    describe_report,
    describe_shape,
    fields_of,
)
from robot.process.messages import Message
from sim.engine.simulation import Simulation
from sim.scenario.condition import NAMES
from sim.terrain.description import PLANE, describe_terrain


def describe_world(simulation: Simulation) -> Message:
    """Return the robot's shape and condition, the terrain, and the others that there are."""
    return {
        "robot": describe_shape(simulation.robot, simulation.physics.bodies)
        | describe_looks(simulation.true_robot.robot),
        "terrain": describe_terrain(simulation.terrain, simulation.scenario.terrain),
        "condition": {"name": str(simulation.scenario.condition)},
        "conditions": list(NAMES),
        "robots": shipped_names("robot"),
        "terrains": list(dict.fromkeys([PLANE, *shipped_names("terrain")])),
        "controllers": sorted(importlib.metadata.entry_points(group=GROUP).names),
    }


def describe_controller(simulation: Simulation) -> Message:
    """Return who is attached, its modes, and the schemas of every owner's parameters."""
    attached = simulation.controller if simulation.link else {}
    return {
        "name": attached.get("controller"),
        "modes": attached.get("modes", []),
        "schemas": {owner: each["schema"] for owner, each in simulation.parameters.sets.items()},
    }


def describe_state(simulation: Simulation, recorded: list[str]) -> Message:
    """Return the truth and the Report. `recorded` names the Report's signals."""
    return {
        "time": simulation.time,
        **fields_of(simulation.truth),
        "report": describe_report(simulation.report, recorded) if simulation.link else None,
        "command": simulation.operator.velocity.tolist(),
        "estop": _stop_text(simulation),
    }


def describe_sensing(simulation: Simulation) -> Message:
    """Return the last tick's readings. With no controller, they are only the true joints."""
    if simulation.link and simulation.report.quat.any():
        return describe_readings(simulation.link.sensors, simulation.report, _stop_text(simulation))
    sensors = Sensors()
    sensors.time = simulation.time
    sensors.q = simulation.truth.q
    sensors.qd = simulation.truth.qd
    return describe_readings(sensors, Report(), _stop_text(simulation))


def _stop_text(simulation: Simulation) -> str:
    cause = simulation.report.stop_cause if simulation.link else StopCause.NONE
    return StopCause(cause or simulation.operator.estop * StopCause.OPERATOR).text
