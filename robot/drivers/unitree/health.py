"""Health: what a Go2's states say of its IMU, its remote and its boards."""

from robot.drivers.base import NEVER, ImuSample, RadioFrame
from robot.drivers.unitree.codec import LowState
from robot.drivers.unitree.remote import decode_remote

_REMOTE_LOST = 0x20  # of LowState.flags
_COMMANDS_LOST = 0x01
_FAULTS = {
    0x80: "the main board does not hear the motors",
    0x40: "the main board does not hear its microcontroller",
    0x02: "the main board reports an overcurrent",
}
_ABSENT = 3.0  # [s] of zeros, after which Unitree's SDK too takes the remote to be off
_NO_REMOTE = bytes(40)
_NOISY = 25  # changes, after which an IMU is known to be no constant of a simulator
_LEAST_NOISE = 1e-4  # [rad/s] a gyro that reads less is a simulator's, at rest


class Health:
    """A state repeats the last values of a part that has fallen silent. Those are not renewed."""

    def __init__(self) -> None:
        self.sample = ImuSample()
        self.frame = RadioFrame()
        self.fault = ""
        self._imu: tuple[float, ...] = ()
        self._imu_changes = 0
        self._remote = _NO_REMOTE
        self._channels = decode_remote(_NO_REMOTE)
        self._remote_time = NEVER  # [s] at which it was last more than zeros
        self._obeyed = False  # the robot has shown that it gets our commands

    def take(self, state: LowState, now: float, is_commanding: bool) -> None:
        """Renew `sample`, `frame` and `fault` from a fresh state."""
        self._take_imu(state, now)
        self._take_remote(state, now)
        flags = state.flags
        self.fault = next((text for bit, text in _FAULTS.items() if flags & bit), "")
        self._obeyed = is_commanding and (self._obeyed or not flags & _COMMANDS_LOST)
        if self._obeyed and flags & _COMMANDS_LOST:
            self.fault = "the robot no longer gets our commands"

    def _take_imu(self, state: LowState, now: float) -> None:
        imu = state.imu
        if imu != self._imu:
            self._imu_changes += 1
        elif state.tick and self._imu_changes > _NOISY and max(map(abs, imu[4:7])) > _LEAST_NOISE:
            return
        self._imu = imu
        self.sample = ImuSample(now, imu[:4], imu[4:7], imu[7:])

    def _take_remote(self, state: LowState, now: float) -> None:
        if state.remote != self._remote:
            self._remote = state.remote
            self._channels = decode_remote(state.remote)
        if state.remote != _NO_REMOTE:
            self._remote_time = now
        if now - self._remote_time > _ABSENT:
            return
        if self._channels is None or state.flags & _REMOTE_LOST:
            self.frame = RadioFrame(now, self.frame.channels, failsafe=True)
        else:
            self.frame = RadioFrame(now, self._channels)
