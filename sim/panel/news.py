"""What the simulator tells its watchers, as plain data that shares nothing with the simulation."""

import importlib.metadata
from pathlib import Path
from typing import Any

from cheetah.files.shipped import shipped_names
from cheetah.jit import Record
from cheetah.records import StopCause
from robot.loading import GROUP
from sim.panel.protocol import Message
from sim.simulation import Simulation

PLANE = "plane"  # the name of the terrain of a scenario that gives none


def describe_world(simulation: Simulation) -> Message:
    """Return the robot's shape and the terrain's, and the others that there are to choose."""
    robot, bodies = simulation.robot, simulation.physics.bodies
    return {
        "robot": {
            "name": robot.name,
            "weight": robot.weight,
            "leg_length": robot.leg_length,
            "trunk_corners": bodies.trunk_corners,
            "trunk_mass": bodies.trunk_mass,
            "trunk_com": bodies.trunk_com,
            "offset": bodies.offset,
            "axis": bodies.axis,
            "mass": bodies.mass,
            "com": bodies.com,
            "ratio": bodies.ratio,
            "foot_offset": bodies.foot_offset,
            "foot_radius": bodies.foot_radius,
            "q_min": bodies.q_min,
            "q_max": bodies.q_max,
        },
        "terrain": _describe_terrain(simulation),
        "robots": shipped_names("robot"),
        "terrains": list(dict.fromkeys([PLANE, *shipped_names("terrain")])),
        "controllers": sorted(importlib.metadata.entry_points(group=GROUP).names),
    }


def _describe_terrain(simulation: Simulation) -> Message:
    source, terrain = simulation.scenario.terrain, simulation.terrain
    shapes = {"planes": terrain.planes, "boxes": terrain.boxes, "height_maps": terrain.height_maps}
    name = Path(source).stem if isinstance(source, str) else "inline" if source else PLANE
    return {"name": name} | {kind: list(map(vars, each)) for kind, each in shapes.items()}


def describe_controller(simulation: Simulation) -> Message:
    """Return who is attached, its modes, and the schemas of every owner's parameters."""
    attached = simulation.controller if simulation.link else {}
    return {
        "name": attached.get("controller"),
        "modes": attached.get("modes", []),
        "schemas": {owner: each["schema"] for owner, each in simulation.tuning.sets.items()},
    }


def parameter_values(simulation: Simulation) -> Message:
    """Return the value in force of every parameter."""
    return {k: v for each in simulation.tuning.sets.values() for k, v in each["values"].items()}


def describe_state(simulation: Simulation, recorded: list[str]) -> Message:
    """Return the truth and the Report. `recorded` names the Report's signals."""
    report = _fields(simulation.report)
    report["signals"] = dict(zip(recorded, report["signals"], strict=False))
    cause = simulation.report.stop_cause if simulation.link else StopCause.NONE
    return {
        "time": simulation.time,
        **_fields(simulation.truth),
        "report": report if simulation.link else None,
        "command": simulation.operator.velocity.tolist(),
        "estop": StopCause(cause or simulation.operator.estop * StopCause.OPERATOR).text,
    }


def _fields(record: Record) -> dict[str, Any]:
    return {name: record.array[name][0].tolist() for name in record.dtype.names or ()}
