"""The robot seen from its side, as CasADi functions. Left and right legs move alike.

The coordinates y are the trunk's x, z and pitch, then front hip, front knee, hind hip and hind
knee. Ab/ad stays at zero. Torques and ground forces are those of one leg of each pair.
"""

from typing import Any, TypeAlias

import casadi as ca
import numpy as np

from cheetah.files.errors import InputError
from cheetah.jit import Array
from cheetah.model.multibody import LINK, ROTOR
from cheetah.model.robot import Robot
from cheetah.plans.plan import planar

Symbol: TypeAlias = Any  # a CasADi expression
X, Z, PITCH = range(3)
JOINTS = slice(3, 7)
_STICKING = 0.5  # [rad/s] dry friction is rounded off below this rate, for the solver's sake


class PlanarModel:
    """Lagrange's equations of the trunk, the links and the rotors. Points are columns (x, z)."""

    def __init__(self, robot: Robot) -> None:
        b = robot.bodies
        if not np.allclose(np.abs(b.axis[:, 1:, LINK, 1]), 1.0, atol=1e-3):
            raise InputError(f"{robot.name} has hips or knees that do not turn about the y axis")
        y, v, a = (ca.SX.sym(name, 7) for name in "yva")
        trunk = y[:2]
        pitch = y[PITCH]
        masses = [(b.trunk_mass, b.trunk_inertia[1, 1], trunk + _turn(pitch, b.trunk_com), pitch)]
        knees = []
        feet = []
        for leg in range(4):
            pivot = trunk
            angle = pitch
            for j, q in enumerate((0.0, y[3 + leg // 2 * 2], y[4 + leg // 2 * 2])):
                for at in ((leg, j, ROTOR), (leg, j, LINK)):  # the link last: it is the next parent
                    origin = pivot + _turn(angle, b.offset[at])
                    turned = angle + b.ratio[at] * b.axis[at][1] * q
                    com = origin + _turn(turned, b.com[at])
                    masses.append((b.mass[at], b.inertia[at][1, 1], com, turned))
                pivot = origin
                angle = turned
            if leg % 2:
                knees.append(pivot)
                feet.append(pivot + _turn(angle, b.foot_offset[leg]) - [0, b.foot_radius[leg]])
        corners = [trunk + _turn(pitch, corner) for corner in b.trunk_corners[[0, 1, 4, 5]]]

        kinetic = sum(
            0.5 * m * ca.sumsqr(ca.jtimes(com, y, v)) + 0.5 * inertia * ca.jtimes(turn, y, v) ** 2
            for m, inertia, com, turn in masses
        )
        center: Symbol = sum(m * com for m, _, com, _ in masses) / robot.mass
        momentum = ca.gradient(kinetic, v)
        force = ca.jtimes(momentum, v, a) + ca.jtimes(momentum, y, v)
        force -= ca.gradient(kinetic - robot.weight * center[1], y)
        rates = v[JOINTS]
        friction = planar(b.damping) * rates + planar(b.friction) * ca.tanh(rates / _STICKING)

        self.inverse_dynamics = _function([y, v, a], force)  # (7,), for whole pairs of legs
        self.momentum = _function([y, v], momentum)  # M v
        self.friction = _function([v], friction)  # [N·m] (4,)
        self.feet = _function([y], ca.horzcat(*feet))  # [m] the soles, front and hind
        self.foot_jacobian = _function([y], ca.jacobian(ca.vertcat(*feet), y))  # (4, 7)
        self.knees = _function([y], ca.horzcat(*knees))
        self.corners = _function([y], ca.horzcat(*corners))  # of the trunk
        self.center_of_mass = _function([y], center)


def _turn(angle: Symbol, point: Array) -> Symbol:
    """Return the (x, z) of a point that is turned about +y."""
    c = ca.cos(angle)
    s = ca.sin(angle)
    return ca.vertcat(c * point[0] + s * point[2], c * point[2] - s * point[0])


def _function(arguments: list[Symbol], result: Symbol) -> Symbol:
    return ca.Function("planar", arguments, [ca.cse(result)])
