"""What is drawn about the robot to explain it: forces, its support, and the controller's plan."""

import collections
from collections.abc import Container

import numpy as np

from robot.process.messages import Message
from sim.gui.colors import BLUE, GREEN, PURPLE, RED, rgba
from sim.gui.scene.shapes import Shapes
from sim.gui.scene.solids import Array

GHOST = "Estimate"
FORCES = "Contact forces"
SUPPORT = "Centre of mass and support"
PLAN = "Footholds and swings"
DRAWINGS = "Controller's drawings"
ROBOT = "Robot"
SHAPES = "Collision shapes instead"
FLOOR = "Floor"
ANCHORED = "Take the estimate's drift out of plans"
LEGEND = {GHOST: BLUE, FORCES: RED, SUPPORT: GREEN, PLAN: PURPLE}
LAYERS = (ROBOT, SHAPES, FLOOR, *LEGEND, DRAWINGS, ANCHORED)
OFF_AT_FIRST = {SHAPES}

_AROUND = np.array([0, 1, 3, 2])  # the legs, in order around the trunk
_PHASE = np.linspace(0, 1, 17)[:, None]
_CIRCLE = np.hstack([np.cos(2 * np.pi * _PHASE), np.sin(2 * np.pi * _PHASE), 0 * _PHASE])


def annotate(
    state: Message, feet: Array, com: Array, drift: Array, scale: Message, shown: Container[str]
) -> Shapes:
    """Return the shapes of the layers `shown`, in the world frame.

    `feet` and `com` are true [m]. `drift` [m] moves the estimator's world onto the true one.
    `scale` has the robot's `size` [m] and `weight` [N].
    """
    shapes: Shapes = collections.defaultdict(list)
    size = scale["size"]
    touching = np.array(state["foot_touched"], bool)
    lift = np.array([0, 0, 0.008 * size])  # keeps a line out of the ground
    if FORCES in shown:
        vectors = np.array(state["foot_force"]) * (size / scale["weight"])
        for foot, vector in zip(feet[touching], vectors[touching], strict=True):
            vector /= max(1, float(np.linalg.norm(vector)) / (2 * size))
            arrow = {"base": foot, "vector": vector, "width": 0.02 * size, "color": rgba(RED)}
            shapes["arrow"].append(arrow)
    if SUPPORT in shown and touching.any():
        corners = feet[_AROUND[touching[_AROUND]]] + lift
        below = np.array([*com[:2], corners[:, 2].mean()])
        shapes["path"] += [
            {"points": np.vstack([corners, corners[:1]]), "color": rgba(GREEN)},
            {"points": [com, below], "color": rgba(GREEN, 0.5)},
        ]
        shapes["sphere"].append({"center": below, "radius": 0.028 * size, "color": rgba(GREEN)})
    if PLAN in shown and not state["estop"] and (report := state["report"]):
        for stance, path, foothold in zip(
            report["planned_contact"], report["swing_path"], report["foothold"], strict=True
        ):
            if not stance and np.any(path):
                ring = np.add(foothold, drift) + lift + 0.06 * size * _CIRCLE
                shapes["path"] += [
                    {"points": _arc(*np.add(path, drift)), "color": rgba(PURPLE)},
                    {"points": ring, "color": rgba(PURPLE)},
                ]
    return shapes


def _arc(start: Array, apex: Array, end: Array) -> Array:
    """Return the parabola through three points."""
    s = _PHASE
    return start * (1 - s) * (1 - 2 * s) + apex * 4 * s * (1 - s) + end * s * (2 * s - 1)
