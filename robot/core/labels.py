"""Names for the entries of the records' arrays, for plots and tables."""

import itertools
from collections.abc import Sequence

from cheetah.model.description import JOINT_KINDS, LEG_NAMES

_PER_JOINT = {"q", "qd", "tau", "motor_temperature", "q_des", "qd_des", "kp", "kd", "tau_ff"}
_LAST_AXIS: dict[str, Sequence[str]] = {
    "quat": "wxyz",
    "rpy": ("roll", "pitch", "yaw"),
    "velocity": ("x", "y", "yaw"),
    **dict.fromkeys(_PER_JOINT, JOINT_KINDS),
}
_BY_LENGTH: dict[int, Sequence[str]] = {2: "xy", 3: "xyz", 4: LEG_NAMES}


def entry_labels(field: str, shape: tuple[int, ...]) -> dict[tuple[int, ...], tuple[str, ...]]:
    """Return the words for each index of a record's field, such as ("FR", "knee") for (0, 2)."""
    axes = [_BY_LENGTH.get(n, range(n)) for n in shape]
    if axes:
        axes[-1] = _LAST_AXIS.get(field, axes[-1])
    if field == "swing_path":
        axes[1] = ("lift_off", "apex", "landing")
    return {
        index: tuple(str(axis[i]) for axis, i in zip(axes, index, strict=True))
        for index in itertools.product(*(range(len(axis)) for axis in axes))
    }
