"""The MuJoCo model of a robot on a terrain."""

from typing import Any
from xml.etree.ElementTree import Element, tostring

import mujoco
import numpy as np

from cheetah.math import GRAVITY
from cheetah.model.description import LEG_NAMES
from cheetah.model.mjcf import PADDING, SHINS, THIGHS, TIPS, TRUNK, add, robot_mjcf
from cheetah.model.multibody import Multibody
from sim.terrain import HeightMap, Terrain
from sim.terrain.shapes import Shape

_IMPEDANCE = (0.999, 0.999, 0.001, 0.5, 2.0)  # nearly rigid at any depth
_RECOVERY = 0.05  # the part of a penetration that one step undoes
_LOWERED = np.array([0.0, 0.0, -PADDING])  # so that the padded robot stands at its true height


def build_model(bodies: Multibody, terrain: Terrain) -> Any:
    """Return the MjModel. Its sensors are each foot's count and force, then the trunk's count."""
    root = robot_mjcf(bodies)
    option = add(root, "option", gravity=(0, 0, -GRAVITY), cone="elliptic", impratio=10)
    # The boards' law and joint friction come from the code that our own physics uses.
    add(option, "flag", actuation="disable", frictionloss="disable", island="disable")
    world, assets, sensors = add(root, "worldbody"), add(root, "asset"), add(root, "sensor")
    if terrain.planes:
        plane = max(terrain.planes, key=lambda each: each.height)
        position = _LOWERED + np.array([0, 0, plane.height])
        _add_shape(world, plane, TIPS | TRUNK, type="plane", pos=position, size=(0, 0, 1))
    for box in terrain.boxes:
        pose = {"pos": box.center + _LOWERED, "xyaxes": box.rotation.T[:2], "size": box.size / 2}
        _add_shape(world, box, TIPS | TRUNK | THIGHS | SHINS, type="box", **pose)
    for i, height_map in enumerate(terrain.height_maps):
        _add_height_map(world, assets, f"map{i}", height_map)
    for leg in LEG_NAMES:
        add(sensors, "contact", geom2=f"{leg}_foot", data="found force", reduce="netforce")
    add(sensors, "contact", geom2="trunk", data="found")

    model = mujoco.MjModel.from_xml_string(tostring(root, "unicode"))
    model.dof_damping[:], model.jnt_solimp[:] = 0.0, _IMPEDANCE
    for start, height_map in zip(model.hfield_adr, terrain.height_maps, strict=True):
        H = height_map.heights
        model.hfield_data[start : start + H.size] = ((H - H.min()) / _span(height_map)).T.ravel()
    return model


def set_time_step(model: Any, dt: float) -> None:
    """Make contacts and joint limits as stiff as the step allows: one step ends an approach."""
    model.opt.timestep = dt
    model.jnt_solref[:] = model.geom_solref[:] = -_RECOVERY / dt**2, -1 / dt
    model.geom_solref[:, 1] *= 1 + model.geom_user[:, 0]  # restitution


def _add_shape(world: Element, shape: Shape, collides: int, **geometry: Any) -> None:
    surface = {"friction": shape.friction, "condim": 3 if shape.friction else 1}
    own = {"priority": 1, "solimp": _IMPEDANCE, "user": shape.restitution, **surface}
    add(world, "geom", contype=0, conaffinity=collides, **own, **geometry)


def _add_height_map(world: Element, assets: Element, name: str, each: HeightMap) -> None:
    columns, rows = each.heights.shape  # MuJoCo's rows run along y
    half = each.grid * (np.array([columns, rows]) - 1) / 2
    add(assets, "hfield", name=name, nrow=rows, ncol=columns, size=(*half, _span(each), 10.0))
    position = each.corner + _LOWERED + (*half, each.heights.min())
    _add_shape(world, each, TIPS | TRUNK | SHINS, type="hfield", hfield=name, pos=position)


def _span(height_map: HeightMap) -> float:
    return max(float(np.ptp(height_map.heights)), 1e-3)
