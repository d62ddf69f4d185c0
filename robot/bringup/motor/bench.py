"""Bench: one enabled motor, whose motion is bounded and ends in damping."""

import contextlib
import math
import signal
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from robot.bringup.motor.can_session import Line
from robot.bringup.periodic import ticks
from robot.bringup.range_check import SLOWEST, SpeedCheck, candidates, fitting_presets
from robot.drivers.base import Array, DeviceError
from robot.drivers.can import codec
from robot.process.realtime import ENDING_SIGNALS
from robot.rig.format import MotorRanges

PERIOD = 0.002  # [s]
_SILENCE = 0.1  # [s]
_HOTTEST = 80.0  # [°C]
_BRAKE = 1.0  # [N·m·s/rad]
_BRAKING = (0.1, 2.0)  # [s] the least and the most
_STILL = 0.1  # [rad/s]
_ZEROING = 3.0  # [s] as some motors write to their flash
# [rad] after which speeds that far off end a run:
_FIRST_LOOK = 0.05
_FAR_OFF = 2.5
_AT_ZERO = 0.01  # [rad]


class BenchError(DeviceError):
    """The motor did not do what was asked, or did more."""


class Limits(NamedTuple):
    """What a run stays within."""

    torque: float = 2.0  # [N·m] with which it is pulled toward its target
    travel: float = 1.0  # [rad] each way from where it began


class Gains(NamedTuple):
    """Those of the motor's own loop."""

    kp: float  # [N·m/rad]
    kd: float  # [N·m·s/rad]

    def on_wire(self) -> "Gains":
        """Return the nearest that a frame can say."""
        steps = codec.KP_RANGE / 0xFFF, codec.KD_RANGE / 0xFFF
        return Gains(
            *(min(round(g / step), 0xFFF) * step for g, step in zip(self, steps, strict=True))
        )


class Run(NamedTuple):
    """A row for each frame that was answered. Angles are from where the bench began."""

    gains: Gains
    time: Array  # [s] from the run's start
    target: Array  # [rad] from that time until the next
    position: Array  # [rad]
    velocity: Array  # [rad/s]
    torque: Array  # [N·m] as the motor tells it
    bias: float  # [N·m] as a frame has no exact zero for its speed and its torque


class Bench:
    """It sends only a target, kp and kd, whose effect no wrong speed or torque range can scale.

    So a motor that loses its host also just holds a target that is within the travel.
    """

    def __init__(self, line: Line, motor_id: int, motor: MotorRanges, limits: Limits) -> None:
        self.line = line
        self.id = motor_id
        self.motor = motor
        self.limits = limits
        self.speeds = SpeedCheck([SLOWEST * motor.velocity_range])
        self._latest = self._expect(None)
        self.origin = self._latest.position  # [rad]

    def zero(self) -> None:
        """Make the present angle the motor's zero. It is not enabled."""
        self._exchange(codec.EXIT)
        self._expect(None)
        self._exchange(codec.SET_ZERO)
        for _ in ticks(self.line.clock, 0.05, _ZEROING):
            if (reply := self._exchange(None)) and abs(reply.position) < _AT_ZERO:
                return
        raise BenchError(f"motor {self.id} has not taken the new zero. Use its maker's tool")

    @contextlib.contextmanager
    def enabled(self) -> Iterator[None]:
        """Enable the motor. Whatever happens then, damp it until it is still, and disable it."""
        if abs(self.origin) + 1.5 * self.limits.travel > self.motor.position_range:
            raise BenchError(f"at {self.origin:.2f} rad it is near the end of its range. Zero it")
        try:
            for frame in (None, codec.ENTER, codec.NEUTRAL, codec.ENTER, codec.NEUTRAL):
                self._latest = self._expect(frame)
            yield
        finally:
            handlers = {number: signal.signal(number, signal.SIG_IGN) for number in ENDING_SIGNALS}
            try:
                self._stop()
            finally:
                for number, handler in handlers.items():
                    signal.signal(number, handler)

    def follow(self, path: Callable[[float], float], gains: Gains, duration: float) -> Run:
        """Pull toward `path`, an angle [rad] for each time [s], within the limits."""
        clock = self.line.clock
        gains = gains.on_wire()
        rows = []
        reach = self.limits.torque / gains.kp
        travel = self.limits.travel
        count = 2 * self.motor.position_range / 0xFFFF  # [rad]
        nudged = gains.kp + 1e-6, gains.kd + 1e-6  # as the encoding rounds down
        began = clock.monotonic()
        missed = 0.0
        for now in ticks(clock, PERIOD, duration):
            at = self._latest.position - self.origin
            wanted = path(now - began)
            target = min(max(wanted, at - reach, -travel), at + reach, travel)
            target = count * round(target / count)
            frame = codec.encode_command(
                self.motor, self.origin + target + count / 2, 0, *nudged, 0
            )
            sent = clock.monotonic()
            reply = self._exchange(frame)
            middle = (sent + clock.monotonic()) / 2
            if reply:
                self._latest = reply
                missed = 0.0
                self._guard(middle, reply)
                rows.append((middle - began, target, reply.position - self.origin, *reply[2:4]))
            elif (missed := missed + clock.monotonic() - now) > _SILENCE:
                raise BenchError(
                    f"motor {self.id} has fallen silent. Check its cable and its power"
                )
        if len(rows) < 3:
            raise BenchError(f"motor {self.id} hardly answers. Check its cable, and this computer")
        time, targets, position, velocity, torque = np.array(rows).T
        bias = -(self.motor.torque_range + gains.kd * self.motor.velocity_range) / 0xFFF
        return Run(gains, time, targets, position, velocity, torque, bias)

    def wrong_ranges(self, speed: float | None, torque: float | None) -> BenchError:
        """Explain that true speeds and torques are these factors times the ones that are told."""
        told = (("speeds", speed), ("torques", torque))
        parts = [
            f"its {name} read {1 / k:.2f} times what its angles imply" for name, k in told if k
        ]
        fitting = candidates(fitting_presets(self.motor, None, speed, torque))
        return BenchError(f"wrong motor range: {', and '.join(parts)}. {fitting} Correct --motor")

    def _guard(self, now: float, reply: codec.Reply) -> None:
        self.speeds.add([now], [reply.position], [reply.velocity])
        factor = self.speeds.factor(0, _FIRST_LOOK)
        turned = abs(reply.position - self.origin)
        if reply.fault or reply.is_enabled is False:
            raise BenchError(f"motor {self.id} reports: {reply.fault or 'it is not enabled'}")
        if reply.temperature > _HOTTEST:
            raise BenchError(f"motor {self.id} is at {reply.temperature:.0f} °C. Let it cool")
        if turned > self.limits.travel:
            raise BenchError(f"it has turned {turned:.2f} rad, past --travel. Is a weight pulling?")
        if (
            factor and not 1 / _FAR_OFF < factor < _FAR_OFF
        ):  # it may be turning far more than we see
            raise self.wrong_ranges(factor, None)

    def _stop(self) -> None:
        brake = codec.encode_command(self.motor, 0, 0, 0, _BRAKE, 0)
        clock, (least, most) = self.line.clock, _BRAKING
        began = clock.monotonic()
        slowest = _STILL + 2 * self.motor.velocity_range / 0xFFF
        reply = self._exchange(brake)
        for now in ticks(clock, PERIOD, most):
            reply = self._exchange(brake)
            if reply and abs(reply.velocity) < slowest and now - began > least:
                break
        if reply:  # a motor that we cannot hear may be turning still, so it is left damping
            for frame in (codec.NEUTRAL, codec.NEUTRAL, codec.EXIT, codec.EXIT):
                self._exchange(frame)

    def _exchange(self, frame: bytes | None) -> codec.Reply | None:
        """With no frame, only read the motor, which must be disabled."""
        wait = 5 * PERIOD
        replies = (
            self.line.ask(self.id, frame, wait) if frame else self.line.ask_idle(self.id, wait)
        )
        message = next(replies, None)
        if message is None:
            return None
        if (reply := codec.decode_reply(self.motor, message.data)) is None:
            raise BenchError(
                f"motor {self.id} answers with {len(message.data)} bytes, which no "
                f"{self.motor.family} motor does. Correct --motor"
            )
        return reply

    def _expect(self, frame: bytes | None) -> codec.Reply:
        for _ in range(math.ceil(_SILENCE / PERIOD / 5)):
            if reply := self._exchange(frame):
                return reply
        raise BenchError(f"motor {self.id} does not answer. Try cheetah-robot motor scan")
