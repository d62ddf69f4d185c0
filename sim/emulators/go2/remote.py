"""A Go2's wireless remote, in an operator's hands."""

import struct
from collections.abc import Sequence

from sim.emulators.radio import check_request

R1, L1, _START, _SELECT, R2, _L2, _F1, _F2, A, B, X, Y, UP, RIGHT, DOWN, LEFT = (
    1 << bit for bit in range(16)
)
_MODE_KEYS = {0: B, 1: Y, 3: A, 4: X, 6: Y}  # by control_mode
_GAIT_KEYS = {0: UP, 1: DOWN, 5: RIGHT, 8: LEFT}  # by cmpc_gait
_WALKING = 4
_SPEEDS = 1.0, 2.5  # [m/s] at full stick, and with R2
_YAW_RATE = 1.5  # [rad/s] at full stick
_PRESS = 0.05  # [s] for which keys are up, and then down
_REPEAT = 1.0  # [s]
_HEADER = b"\x55\x51"


class Remote:
    """It starts switched on, with no key down and the sticks centred."""

    def __init__(self) -> None:
        self.on = True
        self.held = 0  # keys that stay down
        self.sticks = (0.0, 0.0, 0.0, 0.0)  # left x, right x, right y and left y
        self._mode = 0
        self._gait = 0
        self._pressing = 0
        self._began: float | None = None

    def request(
        self,
        control_mode: int,
        velocity: Sequence[float] = (0.0, 0.0, 0.0),
        gait_number: int | None = None,
    ) -> None:
        """Press the keys of a mode and a gait, and hold the sticks for vx, vy and a yaw rate."""
        self.check(control_mode, gait_number)
        gait = self._gait if gait_number is None else gait_number
        if (control_mode, gait) != (self._mode, self._gait):
            self._pressing = _MODE_KEYS[control_mode]
            self._pressing |= (L1 | R1 | _GAIT_KEYS[gait]) * bool(control_mode)
            self._began = None
        self._mode = control_mode
        self._gait = gait
        vx, vy, yaw_rate = velocity if control_mode == _WALKING else (0.0, 0.0, 0.0)
        is_fast = max(abs(vx), 2 * abs(vy)) > _SPEEDS[0]
        speed = _SPEEDS[is_fast]
        self.held = R2 * is_fast
        self.sticks = -2 * vy / speed, -yaw_rate / _YAW_RATE, 0.0, vx / speed

    @staticmethod
    def check(control_mode: int, gait_number: int | None = None) -> None:
        """Raise InputError if no key asks for this."""
        check_request("the remote has no key", control_mode, _MODE_KEYS, gait_number, _GAIT_KEYS)

    def transmit(self, now: float, is_noticed: bool) -> bytes:
        """Return its 40 bytes at `now` [s]. The operator presses again until it `is_noticed`."""
        if self._began is None or (now - self._began > _REPEAT and not is_noticed):
            self._began = now
        keys = self.held | self._pressing * (_PRESS <= now - self._began < 3 * _PRESS)
        left_x, right_x, right_y, left_y = (min(max(each, -1.0), 1.0) for each in self.sticks)
        return _HEADER + struct.pack("<H5f16x", keys, left_x, right_x, right_y, 0.0, left_y)
