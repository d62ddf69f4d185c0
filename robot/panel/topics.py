"""What is told of a robot, real or simulated, as plain data."""

from typing import Any

import numpy as np

from cheetah.jit import Record
from cheetah.model.description import LINK_NAMES
from cheetah.model.exporting.ros import robot_description
from cheetah.model.multibody import Multibody
from cheetah.model.robot import Robot
from cheetah.model.transforms import transform
from cheetah.model.visuals import link_frames
from cheetah.records import LegCommands, Operator, Report, Sensors
from robot.process.messages import Message

RECORDS = {"sensors": Sensors, "report": Report, "command": LegCommands, "operator": Operator}
_DRAWN = """trunk_corners trunk_mass trunk_com offset axis mass com ratio foot_offset foot_radius
q_min q_max thigh_radius shin_radius foot_shape_radius trunk_boxes
trunk_box_center trunk_box_half"""
_SENSED = "quat omega_body accel_body q qd tau motor_temperature battery_voltage"
_ESTIMATED = "control_mode position quat v_world omega_world"
IN_CONTACT = 0.5  # a foot whose contact estimate is higher is shown as down


def describe_shape(robot: Robot, bodies: Multibody) -> Message:
    """Return what a window needs to draw a robot."""
    whole = fields_of(bodies)
    sizes = {"name": robot.name, "weight": robot.weight, "leg_length": robot.leg_length}
    return sizes | {name: whole[name] for name in _DRAWN.split()}


def describe_looks(robot: Robot) -> Message:
    """Return each link's visuals, with their poses in its frame as Multibody has it."""
    frames = link_frames(robot.description)
    frames[:, :3, 3] = 0.0
    return {
        "visuals": [
            [
                each.model_dump(mode="json", exclude={"position", "rpy"})
                | {"pose": np.round(frame @ transform(each.position, each.rpy), 9).tolist()}
                for each in robot.description.visuals.get(name, ())
            ]
            for name, frame in zip(LINK_NAMES, frames, strict=True)
        ]
    }


def describe_model(robot: Robot, simulated: bool) -> Message:
    """Return the robot as a URDF. Its joints' angles are ours times `joint_signs`."""
    return {
        "name": robot.name,
        "simulated": simulated,
        "urdf": robot_description(robot),
        "joint_names": list(robot.joint_names),
        "joint_signs": robot.joint_signs.tolist(),
    }


def describe_readings(sensors: Sensors, report: Report, estop: str) -> Message:
    """Return what a tick has sensed and estimated. It is far shorter than a state."""
    return {
        "time": sensors.time,
        "sensors": {name: sensors.array[name][0].ravel().tolist() for name in _SENSED.split()},
        "estimate": {name: report.array[name][0].tolist() for name in _ESTIMATED.split()},
        "estop": estop,
    }


def world_around(shape: Message) -> Message:
    """Return the topic `world` for a real robot: its estimator takes the ground for level."""
    return {
        "robot": shape,
        "terrain": {"planes": [{"height": 0.0}], "boxes": [], "height_maps": []},
    }


def describe_report(report: Report, recorded: list[str]) -> Message:
    """Return a Report, with its signals under the names `recorded`."""
    fields = fields_of(report)
    return fields | {"signals": dict(zip(recorded, fields["signals"], strict=False))}


def describe_estimate(
    sensors: Sensors, report: Report, operator: Operator, recorded: list[str], estop: str
) -> Message:
    """Return a real robot's state. The estimate and the plan stand where a simulator has truth."""
    believed = describe_report(report, recorded)
    return {
        **{name: believed[name] for name in ("time", "position", "v_world")},
        **{name: getattr(sensors, name).tolist() for name in ("q", "qd", "omega_body")},
        "quat": believed["quat"] if report.quat.any() else [1.0, 0.0, 0.0, 0.0],
        "foot_force": believed["planned_force"],
        "foot_touched": (report.contact > IN_CONTACT).tolist(),
        "report": believed,
        "command": operator.velocity.tolist(),
        "estop": estop,
    }


def fields_of(record: Record) -> dict[str, Any]:
    """Return a record's fields as numbers and lists."""
    return {name: record.array[name][0].tolist() for name in record.dtype.names or ()}
