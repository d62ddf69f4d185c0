"""What the sticks and switches of a Taranis X7 ask for."""

from robot.drivers.base import RadioFrame, RadioMapping, RadioRequest

_UP = 0
_MIDDLE = 1
_DOWN = 2
_PASSIVE = 0
_BALANCE_STAND = 3
_LOCOMOTION = 4
_RECOVERY_STAND = 6
_VISION = 8
_BACK_FLIP = 9
_GAITS = (0, 0, 1, 2, 3, 5, 6, 7, 8)  # cmpc_gait, by 3 × switch A + switch B
_DEAD_BAND = 0.1  # of a stick
# [m/s] at full stick, and what the knob adds or takes away:
_SPEED = 2.0
_SPEED_KNOB = 1.5
_SWITCHED = 0.5  # a channel beyond this is a switch at one of its ends


class Taranis(RadioMapping):
    """The original's mapping. It remembers only whether the go switch may fire a backflip."""

    def __init__(self) -> None:
        self._latch = _DOWN
        self._select: int | None = None

    def read(self, frame: RadioFrame) -> RadioRequest:
        """Return what a frame asks for. One in failsafe asks for off."""
        channels = frame.channels
        left_y, right_x, right_y, left_x = (0.0 if abs(x) < _DEAD_BAND else x for x in channels[:4])
        select, a, go, b, run = map(_position, channels[4:9])
        speed_knob, height = channels[10:12]
        run = _UP if frame.failsafe else run
        choice = 3 * a + b
        if run == _DOWN:
            mode = self._running_mode(select, go, choice)
        else:  # a go switch left down must be raised again after this
            mode = _RECOVERY_STAND if run == _MIDDLE else _PASSIVE
            self._latch = _DOWN
        parameters = {"control_mode": mode}
        velocity = (0.0, 0.0, 0.0)
        if mode in (_LOCOMOTION, _VISION):
            speed = _SPEED + _SPEED_KNOB * speed_knob
            parameters["cmpc_gait"] = _GAITS[choice]
            velocity = speed * left_y, -0.5 * speed * left_x, -2 * speed * right_x
        elif mode == _BALANCE_STAND:  # here the left stick is height, and the right one pitch
            left_y, right_y = right_y, left_y
        sticks = (left_x, left_y), (right_x, right_y)
        return RadioRequest(run != _UP, parameters, velocity, *sticks, height)

    def _running_mode(self, select: int, go: int, choice: int) -> int:
        if select != self._select and select != _UP:
            self._latch = go
        self._select = select
        if select == _MIDDLE:
            if go == _UP:
                self._latch = _UP
            return _BACK_FLIP if go == _DOWN and self._latch != _DOWN else _BALANCE_STAND
        if choice == 0:  # with select down, the original stands on two legs
            return _BALANCE_STAND
        return _VISION if (select, choice) == (_DOWN, 1) else _LOCOMOTION


def _position(channel: float) -> int:
    return _UP if channel < -_SWITCHED else _DOWN if channel > _SWITCHED else _MIDDLE
