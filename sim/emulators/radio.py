"""A Taranis X7 in an operator's hands, and its SBUS receiver."""

from collections.abc import Collection, Container, Sequence

from cheetah.files.errors import InputError
from sim.emulators.serial_device import RateTimer, SerialDevice

# A switch's counts, which are also a stick's ends and centre:
UP = 172
MIDDLE = 992
DOWN = 1811
LEFT_Y, RIGHT_X, RIGHT_Y, LEFT_X, SELECT, A, GO, B, RUN, _UNUSED, SPEED_KNOB, HEIGHT_KNOB = range(
    12
)
GAIT_NUMBERS = {0: 1, 1: 2, 2: 3, 3: 4, 5: 5, 6: 6, 7: 7, 8: 8}  # to 3 A + B
MODES = {
    "off": 0,
    "stand_up": 1,  # which the radio has only as a recovery stand
    "balance_stand": 3,
    "locomotion": 4,
    "recovery_stand": 6,
    "vision": 8,
    "backflip": 9,
}
# The run and select switches, and 3 A + B where it is not the gait's, for each control_mode.
_SWITCHES = {
    0: (UP, UP, None),
    1: (MIDDLE, UP, None),
    3: (DOWN, UP, 0),
    4: (DOWN, UP, None),
    6: (MIDDLE, UP, None),
    8: (DOWN, DOWN, 1),
    9: (DOWN, MIDDLE, None),
}
_WALKING = (4, 8)
_BACKFLIP = 9
_PERIOD = 0.01  # [s] between frames
_FRAMES_TO_FIRE = 5  # for which the go switch is seen up, before it is flicked down
_FRAME_LOST_AND_FAILSAFE = 0x0C


class Transmitter:
    """It starts switched on, with every switch up and the sticks and knobs centred."""

    def __init__(self) -> None:
        self.on = True
        self.channels = [UP if SELECT <= i < SPEED_KNOB else MIDDLE for i in range(16)]
        self._mode = 0
        self._gait = 0
        self._frames_to_fire = 0

    def request(
        self,
        control_mode: int,
        velocity: Sequence[float] = (0.0, 0.0, 0.0),
        gait_number: int | None = None,
    ) -> None:
        """Set the switches and sticks for a mode, vx and vy [m/s] and a yaw rate [rad/s].

        The speed knob is turned as low as will do, which keeps the sticks out of their dead band.
        Without `gait_number` the gait stays.
        """
        self.check(control_mode, gait_number)
        channels = self.channels
        self._gait = self._gait if gait_number is None else gait_number
        channels[RUN], channels[SELECT], selector = _SWITCHES[control_mode]
        positions = divmod(GAIT_NUMBERS[self._gait] if selector is None else selector, 3)
        channels[A], channels[B] = ((UP, MIDDLE, DOWN)[position] for position in positions)
        if control_mode != self._mode:
            channels[GO] = UP
            self._mode = control_mode
            self._frames_to_fire = _FRAMES_TO_FIRE * (control_mode == _BACKFLIP)
        vx, vy, yaw_rate = velocity if control_mode in _WALKING else (0.0, 0.0, 0.0)
        sticks = {LEFT_Y: vx, LEFT_X: -2 * vy, RIGHT_X: -yaw_rate / 2}
        speed = min(max(0.5, *map(abs, sticks.values())), 3.5)
        channels[SPEED_KNOB] = _counts((speed - 2) / 1.5)
        for stick, value in sticks.items():
            channels[stick] = _counts(value / speed)

    @staticmethod
    def check(control_mode: int, gait_number: int | None = None) -> None:
        """Raise InputError if no position of the switches asks for this."""
        check_request("the radio has no switch", control_mode, _SWITCHES, gait_number, GAIT_NUMBERS)

    def transmit(self) -> list[int]:
        """Return the channels of the next frame."""
        if self._frames_to_fire:
            self._frames_to_fire -= 1
            if not self._frames_to_fire:
                self.channels[GO] = DOWN
        return list(self.channels)


class SbusReceiver(SerialDevice):
    """Without its transmitter it repeats the last channels, and sets the failsafe flag."""

    def __init__(self, transmitter: Transmitter) -> None:
        super().__init__()
        self._transmitter = transmitter
        self._timer = RateTimer(_PERIOD)
        self._channels = list(transmitter.channels)

    def advance(self, now: float, faults: Container[str] = ()) -> None:
        """Send a frame, if one is due at `now` [s]."""
        if self._timer.is_due(now):
            heard = self._transmitter.on and "radio_lost" not in faults
            if heard:
                self._channels = self._transmitter.transmit()
            bits = sum((count & 0x7FF) << 11 * i for i, count in enumerate(self._channels))
            flags = 0 if heard else _FRAME_LOST_AND_FAILSAFE
            self._send(b"\x0f" + bits.to_bytes(22, "little") + bytes([flags, 0]))


def _counts(value: float) -> int:
    return round(UP + (min(max(value, -1.0), 1.0) + 1) * (DOWN - UP) / 2)


def check_request(
    lack: str, mode: int, modes: Collection[int], gait: int | None, gaits: Collection[int]
) -> None:
    """Raise InputError, beginning with `lack`, if a transmitter cannot ask for a mode or gait."""
    for what, given, possible in (("control_mode", mode, modes), ("gait number", gait or 0, gaits)):
        if given not in possible:
            known = ", ".join(map(str, possible))
            raise InputError(f"{lack} for {what} {given}; it has {known}")
