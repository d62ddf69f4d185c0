"""The process data of a Cheetah 3 leg's TI board: memory images, with no scaling or checksum."""

import numpy as np

_TRIPLE = ("<f4", (3,))  # a triple is x, y, z or ab/ad, hip, knee
_COUNT = "<u4"

COMMAND = np.dtype(
    [
        ("position_des", *_TRIPLE),  # [m] of the foot, in the hip's frame
        ("velocity_des", *_TRIPLE),  # [m/s]
        ("kp", *_TRIPLE),  # [N/m]
        ("kd", *_TRIPLE),  # [N·s/m]
        ("enable", _COUNT),  # 0 or 1. More would ask for a calibration
        ("zero", _COUNT),  # 1 would zero the encoders
        ("force_ff", *_TRIPLE),  # [N]
        ("tau_ff", *_TRIPLE),  # [N·m]
        ("zero_offset", *_TRIPLE),
        ("q_des", *_TRIPLE),  # [rad]
        ("qd_des", *_TRIPLE),  # [rad/s]
        ("kp_joint", *_TRIPLE),  # [N·m/rad]
        ("kd_joint", *_TRIPLE),  # [N·m·s/rad]
        ("max_torque", "<f4"),  # [N·m]
    ]
)
DATA = np.dtype(
    [
        ("position", *_TRIPLE),  # [m]
        ("velocity", *_TRIPLE),  # [m/s]
        ("force", *_TRIPLE),  # [N]
        ("q", *_TRIPLE),  # [rad]
        ("dq", *_TRIPLE),  # [rad/s]
        ("tau", *_TRIPLE),  # [N·m]
        ("tau_des", *_TRIPLE),  # [N·m]
        ("loop_count_ti", _COUNT),
        ("ethercat_count_ti", _COUNT),
        ("microtime_ti", _COUNT),
    ]
)
TARGETS = ("q_des", "qd_des", "kp_joint", "kd_joint", "tau_ff")  # the rows of MotorCommands.targets


def word_index(layout: np.dtype[np.void], field: str, slave: int, entry: int = 0) -> int:
    """Return where an entry of a field is, among the 32-bit words of a chain's images."""
    return (slave * layout.itemsize + layout.fields[field][1]) // 4 + entry  # type: ignore[index]
