"""A way from the back onto the belly, searched for in the robot's own cross-section.

The robot moves slowly, and so rolls while its centre of mass is ahead of its lowest points. Each
side's legs take poses from a grid. A breadth-first search over both sides keeps, for every pair of
poses, the farthest that the trunk can have rolled when the legs get there.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cheetah.jit import Array
from cheetah.model.clearance import leg_gaps
from cheetah.model.robot import Robot
from cheetah.model.statics import link_moments
from cheetah.recovery.poses import RecoveryPoses

_Singles: TypeAlias = NDArray[np.float32]  # which halve the memory of all pairs
_Indices: TypeAlias = NDArray[np.int8]  # into _TILTS
_Path: TypeAlias = list[tuple[tuple[int, ...], int]]  # each step's cell of the grid, and its tilt

_TILTS = np.radians(np.arange(198, 17, -6))  # from beyond the back to nearly upright
_ON_BACK = 3
_UPRIGHT = len(_TILTS)
_UNREACHED = -1
# The grid, from the fold.
_SPREADS = np.linspace(-1, 1, 7)  # of ab/ad's range
_RAISES = np.linspace(-2.0, 2.4, 12)  # [rad] of the thigh
_STRETCHES = np.linspace(0, 1, 5)  # of the knee's range
_FOLD = 3, 5, 0
_MARGINS = (0.15, 0.1, 0.06, 0.03)  # of the leg's length: levers to try for, the safest first
_GAP = 0.01  # of the leg's length, from the trunk and from the leg before or behind
_GRAZE = 0.01  # of the leg's length, by which shapes may overlap between two poses
_BETWEEN = 9  # poses that are checked on the way between two
_REPAIRS = 8  # searches for a way whose every move is clear
_MAX_STEPS = 40
# The knees fold first if they can: long legs that swept through the ground would throw it over.
_FOLDING_ORDERS = ((2,), (0, 2), (1, 2), (0, 1), (1, 0))
_SIDES = (0, 1, 2), (3, 4, 5)  # the search's axes. The sides move in turn, so one always props


class Waypoint(NamedTuple):
    """A pose on the way, and how far the trunk has rolled there at the least."""

    pose: Array  # [rad] (4, 3)
    tilt: float  # [rad] from upright
    folding: tuple[int, ...]  # the joints to fold in turn from there, before the rest


def plan_rollover(robot: Robot, low_side: float) -> list[Waypoint]:
    """Return poses that roll the folded robot over its left (+1) or right (−1) side, or none."""
    recovery = RecoveryPoses(robot)
    poses = recovery.grid(_SPREADS, _RAISES, _STRETCHES)
    levers = _levers(robot, poses.reshape(-1, 4, 3), low_side)
    gaps = leg_gaps(robot, poses)
    # Shapes that overlap even in the fold stand for their parts too roughly to be obeyed.
    least = np.minimum(gaps[_FOLD], _GAP * robot.leg_length)
    obeyed = least >= 0
    clear = ((gaps >= least) | ~obeyed).all(axis=-1)
    sides = np.stack([clear[..., ::2].all(axis=-1), clear[..., 1::2].all(axis=-1)])

    def blocked(way: list[Array]) -> NDArray[np.bool_]:
        """Return whether the right and the left legs meet the robot in each move, (n − 1, 2)."""
        between = np.linspace(way[:-1], way[1:], _BETWEEN)
        meets = (leg_gaps(robot, between) < -_GRAZE * robot.leg_length) & obeyed
        return meets.any(axis=(0, -1)).reshape(-1, 2, 2).any(axis=1)

    def folding(pose: Array) -> tuple[int, ...]:
        for order in _FOLDING_ORDERS:
            if not blocked([pose, *recovery.folds(pose, order)]).any():
                return order
        return _FOLDING_ORDERS[0]

    path = _clear_path(levers / robot.leg_length, sides, poses, blocked)
    tilts = np.append(_TILTS, 0.0)
    return [
        Waypoint(pose := _pose(poses, at), tilts[max(tilt - 1, 0)], folding(pose))
        for at, tilt in path
    ]


def _pose(poses: Array, at: tuple[int, ...]) -> Array:
    return np.where([[True], [False], [True], [False]], poses[at[:3]], poses[at[3:]])


def _clear_path(
    levers: Array,
    sides: NDArray[np.bool_],
    poses: Array,
    blocked: Callable[[list[Array]], NDArray[np.bool_]],
) -> _Path:
    """Search again, without the poses that a leg could reach only through the robot.

    `sides` says which poses are clear for the right and the left legs. If no way is clear all
    along, the first one found is returned, as a leg may slide past a corner.
    """
    first: _Path = []
    repairs = 0
    for margin in _MARGINS:
        rests = _resting_tilts((levers > margin).reshape(-1, *poses.shape[:3] * 2))
        while path := _search(np.where(np.logical_and.outer(*sides), rests, np.int8(_UNREACHED))):
            first = first or path
            cells = [_FOLD * 2, *(at for at, _ in path)]
            if not (faults := np.argwhere(blocked([_pose(poses, at) for at in cells]))).size:
                return path
            if (repairs := repairs + 1) > _REPAIRS:
                return first
            move, side = faults[0]
            sides[side][cells[move + 1][3 * side : 3 * side + 3]] = False
    return first


def _levers(robot: Robot, poses: Array, low_side: float) -> Array:
    """Return how far [m] the centre of mass is ahead of the support: [tilt, right, left pose]."""
    bodies = robot.bodies
    sin = np.sin(_TILTS)
    cos = np.cos(_TILTS)
    down = np.column_stack([0 * sin, low_side * sin, -cos])
    ahead = np.column_stack([0 * sin, -low_side * cos, -sin])
    moments = link_moments(bodies, poses).sum(axis=2) + bodies.trunk_mass * bodies.trunk_com / 4
    limbs = robot.chains.pose(poses).points[:, :, 2:]
    middle = moments.sum(axis=1) / robot.mass
    ends = bodies.trunk_corners[np.argsort(-down @ bodies.trunk_corners.T, kind="stable")[:, :2]]
    depths = []
    supports = []
    shifts = []
    for legs in ([0, 2], [1, 3]):
        points = np.zeros((len(_TILTS), len(poses), 6, 3))  # two corners, and knees and feet
        points[:, :, :2] = ends[:, None]
        points[:, :, 2:] = limbs[:, legs].reshape(-1, 4, 3)
        points[:, :, 3::2] += bodies.foot_radius[legs, None] * down[:, None, None]
        x = points[..., 0] - middle[:, :1]
        depth, support = _resting_point(x, *(np.matvec(points, v[:, None]) for v in (down, ahead)))
        depths.append(depth)
        supports.append(support)
        shifts.append((ahead @ moments[:, legs].sum(axis=1).T / robot.mass).astype(np.float32))
    on_right = depths[0][:, :, None] > depths[1][:, None]
    support = np.where(on_right, supports[0][:, :, None], supports[1][:, None])
    return shifts[0][:, :, None] + shifts[1][:, None] - support


def _resting_point(x: Array, depth: Array, y: Array) -> tuple[_Singles, _Singles]:
    """Return the depth and y of the lowest point at x = 0 between any two of the last axis's.

    The trunk is free to pitch, so it rests on one point before its centre of mass and one behind.
    """
    i, j = np.triu_indices(x.shape[-1], 1)
    straddles = x[..., i] * x[..., j] < 0
    share = x[..., i] / np.where(straddles, x[..., i] - x[..., j], 1.0)
    depth, y = (v[..., i] + share * (v[..., j] - v[..., i]) for v in (depth, y))
    lowest = np.where(straddles, depth, -np.inf).argmax(axis=-1)[..., None]
    depth, y = (np.take_along_axis(v, lowest, -1)[..., 0] for v in (depth, y))
    return depth.astype(np.float32), y.astype(np.float32)


def _resting_tilts(rolls: NDArray[np.bool_]) -> _Indices:
    """Return where the trunk comes to rest from each tilt, in each pair of poses.

    Where it does not roll on, it rolls back. Two more rows keep _UPRIGHT and _UNREACHED.
    """
    rests = np.empty((_UPRIGHT + 2, *rolls.shape[1:]), np.int8)
    rests[0] = 0
    rests[_UPRIGHT] = _UPRIGHT
    rests[_UNREACHED] = _UNREACHED
    for tilt in range(1, _UPRIGHT):
        rests[tilt] = np.where(rolls[tilt - 1], np.int8(tilt), rests[tilt - 1])
    for tilt in reversed(range(_UPRIGHT)):
        np.copyto(rests[tilt], rests[tilt + 1], where=rolls[tilt])
    return rests


def _search(rests: _Indices) -> _Path:
    """Return the fewest steps from the fold until it is upright: each one's cell and tilt."""
    reached = np.full(rests.shape[1:], _UNREACHED, np.int8)
    reached[_FOLD * 2] = rests[_ON_BACK][_FOLD * 2]
    steps = [reached]
    while (reached := steps[-1]).max() < _UPRIGHT:
        best = reached.copy()  # of each cell's neighbours
        for axis in _SIDES[len(steps) % 2]:
            row = best.swapaxes(0, axis)
            pairs = np.maximum(row[1:], row[:-1])
            row[1:] = pairs
            np.maximum(row[:-1], pairs, out=row[:-1])
        steps.append(np.take_along_axis(rests, best[None], axis=0)[0])
        if len(steps) > _MAX_STEPS or (len(steps) > 2 and np.array_equal(steps[-1], steps[-3])):
            return []
    path: _Path = []
    around: tuple[slice, ...] = (slice(None),) * 6
    for n, reached in list(enumerate(steps))[:0:-1]:
        # Of the cells from which the trunk has rolled farthest, take that nearest to the fold.
        corner = [part.start or 0 for part in around]
        cells = np.argwhere(reached[around] == reached[around].max()) + corner
        at = tuple(cells[np.abs(cells - _FOLD * 2).sum(axis=1).argmin()].tolist())
        if at != _FOLD * 2 and (not path or at != path[-1][0]):
            path.append((at, int(reached[at])))
        around = tuple(
            slice(max(i - 1, 0), i + 2) if axis in _SIDES[n % 2] else slice(i, i + 1)
            for axis, i in enumerate(at)
        )
    return path[::-1]
