"""A stance and a resting pose, from the legs' geometry and limits.

`limits` is (4, 3, 2) throughout, in radians, and legs are FR, FL, HR, HL.
"""

import numpy as np

from cheetah.files.errors import InputError
from cheetah.jit import Array
from cheetah.model.chains import Chains, turn_toward
from cheetah.model.description import LEG_NAMES

_SIDES = np.array([-1.0, 1.0, -1.0, 1.0])
# Of the leg's reach, the best first. The Mini Cheetah stands at 0.72.
_HEIGHTS = (0.72, 0.76, 0.68, 0.8, 0.64, 0.85, 0.6, 0.9, 0.5)
_HOME_HEIGHTS = (0.6, 0.85)  # between which a file's own stance is taken
_HOME_ASIDE = 0.15  # of the reach: the farthest that its feet may be from below the hips
# The rest are in radians.
_ROOM = (0.3, 0.05)  # between a stance and a joint's limit: as wanted, and at the least
# [rad] More range to one side, or a bend at zero, shows a knee's way.
_ROOMIER = 0.5
_BENT = 0.2
_FOLD = 2.7
_WIDEST_SPLAY = 0.7
_MARGIN = 0.05  # between the resting pose and a limit


class PoseSolver:
    """Finds poses for four legs."""

    def __init__(self, legs: Chains, limits: Array, foot_radii: Array, home: Array) -> None:
        """`home` [rad], (4, 3), is the file's own stance, or NaN."""
        self._home = home
        self._legs = legs
        self._radii = foot_radii
        self._lower = limits[..., 0]
        self._upper = limits[..., 1]
        self._middle = limits.mean(axis=2)
        self._straight = legs.straight_knees(self._middle[:, 2])
        self._hanging = self._level_hips()

    def stance(self, shift: Array) -> tuple[float, Array]:
        """Return the trunk's height [m] and the joint angles, with each foot below its hip.

        The feet are moved from there by `shift` [m], (3,). A file's own stance comes first.
        """
        pose = self._legs.pose(self._hanging)
        hips = pose.points[:, 1]
        knee_axes = pose.axes[:, 2]
        feet = hips + shift + knee_axes * np.vecdot(knee_axes, pose.feet - hips)[:, None]
        least_bend = np.clip(self._straight, self._lower[:, 2], self._upper[:, 2]) - self._straight
        reach = self._legs.spans(least_bend)
        if height := self._home_height(feet - shift, reach):
            return height, self._home
        for room in _ROOM:
            for share in _HEIGHTS:
                height = round(float(np.min(share * reach + self._radii - hips[:, 2])), 3)
                feet[:, 2] = self._radii - height
                q, found = self._reach(feet, room)
                if found.all():
                    return height, q
        raise InputError(
            f"leg {LEG_NAMES[found.argmin()]} cannot put its foot below its hip with a bent knee, "
            "within its joints' limits. Check their axes, and that the limits are in radians"
        )

    def rest(self, stand: Array, belly: float) -> Array:
        """Return the legs folded, and spread until they clear the height `belly` [m] or a limit."""
        lower = self._lower + _MARGIN
        upper = self._upper - _MARGIN
        straight = self._legs.straight_knees(stand[:, 2])
        standing = self._legs.pose(stand)
        q = stand.copy()
        q[:, 2] = straight + np.sign(stand[:, 2] - straight) * _FOLD
        q = np.clip(q, lower, upper)
        # The joint that swings the leg in the knee's plane keeps the foot below the hip.
        swinging = np.abs(np.vecdot(standing.axes[:, :2], standing.axes[:, 2:])).argmax(axis=1)
        folded = self._legs.pose(q)
        legs = np.arange(4)
        pivots = folded.points[legs, swinging]
        axes = folded.axes[legs, swinging]
        q[legs, swinging] += turn_toward(axes, folded.feet - pivots, standing.feet - pivots)

        outward = np.sign(standing.jacobians[legs, 1, 1 - swinging]) * _SIDES
        spread = np.tile(q, (15, 1, 1))
        spread[:, legs, 1 - swinging] += np.linspace(0, _WIDEST_SPLAY, 15)[:, None] * outward
        spread = np.clip(spread, lower, upper)
        heights = self._legs.pose(spread).points[..., 2]
        clear = np.minimum(heights[..., 2], heights[..., 3] - self._radii).min(axis=1) > belly
        rest: Array = spread[clear.argmax() if clear.any() else -1]
        return rest

    def allows(self, q: Array) -> bool:
        """Return whether a pose is known, and within the limits."""
        return bool(((self._lower <= q) & (q <= self._upper)).all())

    def _home_height(self, usual_feet: Array, reach: Array) -> float | None:
        """Return the trunk's height [m] in the file's stance, if the robot could walk from it."""
        if not self.allows(self._home):
            return None
        pose = self._legs.pose(self._home)
        heights = self._radii - pose.feet[:, 2]
        shares = (pose.points[:, 1, 2] - pose.feet[:, 2]) / reach
        aside = np.linalg.norm((pose.feet - usual_feet)[:, :2], axis=1) / reach
        bent = _HOME_HEIGHTS[0] < shares.min() and shares.max() < _HOME_HEIGHTS[1]
        level = np.ptp(heights) < 0.01 * reach.min()
        fit = bent and level and aside.max() < _HOME_ASIDE
        return round(float(heights.mean()), 3) if fit else None

    def _level_hips(self) -> Array:
        """Return the pose nearest zero in which the legs swing in upright planes."""
        q = np.clip(0.0, self._lower, self._upper)
        pose = self._legs.pose(q)
        legs = np.arange(4)
        for j in (1, 0):  # whichever joint is the ab/ad
            rolls = np.abs(pose.axes[:, j, 0]) > 0.7
            level = q[:, j] + turn_toward(pose.axes[:, j], pose.axes[:, 2], np.array([0, 1.0, 0]))
            ways = np.tile(q, (2, 1, 1))
            ways[..., j] = level, level + np.pi
            ways = self._wrapped(ways)
            angles = ways[..., j]
            feet = self._legs.pose(ways).feet
            beyond = np.abs(angles - np.clip(angles, self._lower[:, j], self._upper[:, j]))
            outboard = _SIDES * (feet[..., 1] - feet[::-1, :, 1]) > 1e-6
            best = np.argmin(100 * beyond + np.abs(angles) - outboard, axis=0)
            q[rolls, j] = angles[best, legs][rolls]
        return q

    def _reach(self, feet: Array, room: float) -> tuple[Array, Array]:
        """Return the best angles for `feet`, by Newton's method from all round, and which exist."""
        legs = np.arange(4)
        q = np.tile(self._hanging, (2, 6, 1, 1))
        swinging = np.abs(self._legs.pose(self._hanging).axes[:, :2, 0]).argmin(axis=1)
        swinging[np.abs(self._legs.axes[:, 0, 2]) > 0.7] = 1
        q[..., legs, swinging] += np.arange(6)[:, None] * np.pi / 3
        q[..., 2] = self._straight + np.array([1.5, -1.5])[:, None, None]
        q = q.reshape(-1, 4, 3)
        slack = (0.01 * self._legs.lengths.min()) ** 2 * np.eye(3)
        for _ in range(20):
            pose = self._legs.pose(q)
            J = pose.jacobians
            error = feet - pose.feet
            step = np.linalg.solve(J.mT @ J + slack, J.mT @ error[..., None])
            q = q + np.clip(step[..., 0], -0.4, 0.4)
        q = self._wrapped(q)
        inside = np.minimum(q - self._lower, self._upper - q).min(axis=2) >= room
        roll = np.cos(q - self._hanging)[:, legs, 1 - swinging]
        found = inside & (np.abs(error).max(axis=2) < 1e-7) & (roll > 0.5)
        best = np.where(found, self._preference(q) + roll, -np.inf).argmax(axis=0)
        return q[best, legs], found.any(axis=0)

    def _preference(self, q: Array) -> Array:
        """A knee bends as in the file's stance; or to more range; or as at zero; or backward."""
        straight = self._legs.straight_knees(q[..., 2])
        pose = self._legs.pose(q)
        way = np.sign(q[..., 2] - straight)
        above = self._upper[:, 2] - straight
        below = straight - self._lower[:, 2]
        roomier = way * (np.minimum(above, np.pi) - np.minimum(below, np.pi)) > _ROOMIER
        as_at_zero = -way * self._legs.straight_knees(np.zeros(4)) > _BENT
        backward = pose.points[..., 2, 0] < pose.feet[..., 0]
        home_bend = (self._home[:, 2] - straight + np.pi) % (2 * np.pi) - np.pi
        preference: Array = (
            8.0 * (way * home_bend > _BENT) + 4.0 * roomier + 2.0 * as_at_zero + backward
        )
        return preference

    def _wrapped(self, q: Array) -> Array:
        wrapped: Array = self._middle + (q - self._middle + np.pi) % (2 * np.pi) - np.pi
        return wrapped
