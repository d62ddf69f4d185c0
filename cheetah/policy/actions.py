"""Actions: from a network's output to the joints' targets, for one robot or for many at once."""

import numpy as np

from cheetah.jit import Array
from cheetah.policy.description import PolicyDescription
from cheetah.policy.joints import PolicyJoints
from cheetah.policy.observation import within


class Actions:
    """`last` is each robot's latest action within its limit, and before the filter, (n, 12)."""

    def __init__(self, description: PolicyDescription, joints: PolicyJoints, count: int) -> None:
        self.last = np.zeros((count, 12))
        self._filtered = np.zeros((count, 12))
        self._description = description
        self._joints = joints

    def reset(self, robot: int) -> None:
        """Forget one robot's actions."""
        self.last[robot] = 0.0
        self._filtered[robot] = 0.0

    def take(self, actions: Array) -> Array:
        """Return the targets [rad], (n, 4, 3), for actions (n, 12)."""
        kept = self._description.action_filter
        self.last = within(np.array(actions, float), self._description.action_limit)
        self._filtered = kept * self._filtered + (1 - kept) * self.last
        return self._joints.targets(self._filtered)
