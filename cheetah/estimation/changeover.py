"""Changeover: the estimate stays continuous when it begins to come from another source."""

import math

from cheetah.estimation.estimate import StateEstimate, set_attitude
from cheetah.jit import Array, Record, mat, shape, stage, vec
from cheetah.math.rotations import rotation_exp, rotation_log, rotation_z

_FADE_TIME = 3.0  # × the robot's time_scale


class _Offset(Record):
    """From the source's estimate to the one that the controller has."""

    kept: float  # share of `tilt` and `velocity` that outlasts a tick
    turn: Array = shape(3, 3)  # about the vertical
    shift: Array = shape(3)  # [m]
    tilt: Array = shape(3)  # [rad] rotation vector, trunk axes
    velocity: Array = shape(3)  # [m/s] trunk axes


class Changeover:
    """Keeps the world frame that a controller has planned in. Other differences fade."""

    def __init__(self, dt: float, time_scale: float) -> None:
        self._offset = _Offset()
        self._offset.kept = math.exp(-dt / (_FADE_TIME * time_scale))

    def match(self, old: StateEstimate, new: StateEstimate) -> None:
        """From now on, make the source of `new` carry on from `old`, which is of the same tick."""
        _match(old, new, self._offset)

    def apply(self, estimate: StateEstimate) -> None:
        """Change the source's estimate in place, once per tick."""
        _apply(self._offset, estimate)


@stage
def _match(old: StateEstimate, new: StateEstimate, offset: _Offset) -> None:
    D = mat(old.rotation) @ mat(new.rotation).T
    offset.turn[:] = turn = rotation_z(math.atan2(D[1][0] - D[0][1], D[0][0] + D[1][1]))
    offset.shift[:] = old.position - turn @ new.position
    offset.tilt[:] = rotation_log((turn @ mat(new.rotation)).T @ mat(old.rotation))
    offset.velocity[:] = vec(old.v_body) - new.v_body


@stage
def _apply(offset: _Offset, e: StateEstimate) -> None:
    R = mat(offset.turn) @ mat(e.rotation) @ rotation_exp(vec(offset.tilt))
    set_attitude(e, R, e.omega_body, e.accel_body)
    e.position[:] = mat(offset.turn) @ e.position + offset.shift
    e.v_body[:] = vec(e.v_body) + offset.velocity
    e.v_world[:] = R @ e.v_body
    offset.tilt[:] = offset.kept * vec(offset.tilt)
    offset.velocity[:] = offset.kept * vec(offset.velocity)
