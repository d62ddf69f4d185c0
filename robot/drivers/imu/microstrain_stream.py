"""A Microstrain's data packets, from the bytes of its port to a sample in the trunk's axes.

It does what a SerialImu does, compiled: at 1,000 packets a second that was the watchdog's largest
task.
"""

import numpy as np
from numpy.typing import NDArray

from cheetah.jit import Array, Record, kernel, mat, shape, stage, vec3
from cheetah.math import GRAVITY
from robot.drivers.imu.microstrain_codec import ACCEL, FILTER_DATA, GYRO, IMU_DATA, QUATERNION, SYNC

_FIRST, _SECOND = SYNC
_HEAD = 4  # [bytes] the sync, the set of data, and the payload's length
_CHECKSUM = 2  # [bytes]
_QUAT, _OMEGA, _ACCEL = range(3)


class MipStream(Record):
    """The first five fields are the result."""

    good: int  # packets
    bad: int  # times that bytes were thrown away
    time: float  # [s] when the sample's oldest part arrived
    quat: Array = shape(4)
    vectors: Array = shape(2, 3)  # rate [rad/s] and specific force [m/s²]
    arrived: Array = shape(3)  # [s] of each part
    to_trunk: Array = shape(3, 3)  # a vector, from the sensor's axes
    to_world: Array = shape(4, 4)  # its quaternion, to the trunk's in a world whose z is up
    data: NDArray[np.uint8] = shape(4096)


@stage
def read_packets(s: MipStream, size: int, now: float) -> int:
    """Take the packets in `size` bytes of `data`. Return how many bytes are left, at its start.

    After a bad packet it looks again from the next byte, so no good one is lost.
    """
    at = 0
    used = 0
    while at < size:
        if s.data[at] != _FIRST or (at + 1 < size and s.data[at + 1] != _SECOND):
            at += 1
            continue
        end = at + _HEAD + int(s.data[at + _HEAD - 1])
        if at + _HEAD > size or end + _CHECKSUM > size:
            break
        if _is_intact(s, at, end):
            _take_fields(s, at, end, now)
            s.good += 1
            s.bad += at > used
            at = end + _CHECKSUM
            used = at
        else:
            at += 1
    s.bad += at > used
    for i in range(size - at):
        s.data[i] = s.data[at + i]
    s.time = min(s.arrived[_QUAT], s.arrived[_OMEGA], s.arrived[_ACCEL])
    return size - at


@kernel
def _is_intact(s: MipStream, start: int, end: int) -> bool:
    """Check Fletcher's sum."""
    total = 0
    total_of_totals = 0
    for i in range(start, end):
        total += int(s.data[i])
        total_of_totals += total
    return total & 0xFF == s.data[end] and total_of_totals & 0xFF == s.data[end + 1]


@kernel
def _take_fields(s: MipStream, start: int, end: int, now: float) -> None:
    data_set = s.data[start + 2]
    at = start + _HEAD
    while at < end and 2 <= s.data[at] <= end - at:
        size = int(s.data[at]) - 2
        kind = s.data[at + 1]
        at += 2
        if data_set == IMU_DATA and size == 12 and kind in (GYRO, ACCEL):
            v = mat(s.to_trunk) @ vec3(_number(s, at), _number(s, at + 4), _number(s, at + 8))
            part = _OMEGA if kind == GYRO else _ACCEL
            s.vectors[part - 1] = v if kind == GYRO else GRAVITY * v
            s.arrived[part] = now
        elif data_set == FILTER_DATA and kind == QUATERNION and size == 18 and s.data[at + 17] & 1:
            for row in range(4):  # the bit above says that it is valid
                s.quat[row] = 0.0
                for i in range(4):
                    s.quat[row] += s.to_world[row, i] * _number(s, at + 4 * i)
            s.arrived[_QUAT] = now
        at += size


@kernel
def _number(s: MipStream, at: int) -> float:
    bits = 0
    for i in range(4):
        bits = bits << 8 | int(s.data[at + i])
    return np.float64(np.uint32(bits).view(np.float32))
