"""The radio and the panel: which is in charge, and what it asks for."""

import struct
from typing import Any

from cheetah.records import Operator, StopCause
from robot.drivers.base import NEVER, RadioDriver
from robot.drivers.radio.taranis import Taranis
from robot.rig.format import Safety

RADIO = "radio"
PANEL = "panel"
_KNOB_STEPS = 10  # to each side, so that a trembling knob makes no stream of edits
_KNOB_REACH = 0.25  # of the standing height
_STICKS = struct.Struct("7d")  # the start of an Operator: velocity, left_stick and right_stick


class Operators:
    """Whoever enables the motors is in charge, and must stay in touch. Either can stop them."""

    def __init__(self, radio: RadioDriver | None, safety: Safety, stand_height: float) -> None:
        self.in_charge = ""
        self.operator = Operator()  # that of the one in charge
        self.radio_heard = False
        self.panel_heard = False
        self._radio = radio
        self._safety = safety
        self._stand_height = stand_height
        self._from_radio = Operator()
        self._from_panel = Operator()
        self._panel_time = NEVER
        self._mapping = radio.mapping() if radio and radio.mapping else Taranis()
        self._frame_time = NEVER
        self._asked: dict[str, Any] | None = None  # by the switches; None until they show "off"
        self._radio_expected = False
        self._knob_position = 0.0

    def hear_panel(self, operator: Operator, now: float) -> None:
        """Take a panel's sticks, which also show that it is alive."""
        self._from_panel.assign(operator)
        self._panel_time = now
        self.panel_heard = True

    def listen(self, now: float) -> dict[str, Any]:
        """Renew `operator`. Return the parameters that the radio's switches have just changed."""
        self.panel_heard = now - self._panel_time <= self._safety.panel_timeout
        changes = self._listen_to_radio(self._radio, now) if self._radio else {}
        if self.in_charge:
            self.operator.assign(self._from_radio if self.in_charge == RADIO else self._from_panel)
        self._radio_expected = bool(self.in_charge) and (self._radio_expected or self.radio_heard)
        return changes

    def stop_cause(self) -> StopCause:
        """Return why the operators' state forbids driving, if it does."""
        if self.panel_heard and self._from_panel.estop:
            return StopCause.OPERATOR
        if (self._radio_expected or self.in_charge == RADIO) and not self.radio_heard:
            return StopCause.RADIO_LOST
        if self.in_charge == PANEL and not self.panel_heard:
            return StopCause.PANEL_LOST
        return StopCause.NONE

    def dismiss(self) -> None:
        """Leave nobody in charge. A run switch that is on must go off before it counts again."""
        self.in_charge = ""
        self._radio_expected = False
        self.operator.clear()
        self._mapping.reset()
        self._asked = None if self._asked else self._asked

    def _listen_to_radio(self, radio: RadioDriver, now: float) -> dict[str, Any]:
        frame = radio.frame
        self.radio_heard = now - frame.time <= self._safety.radio_timeout and not frame.failsafe
        if not self.radio_heard:
            self._asked = None
        if not self.radio_heard or frame.time == self._frame_time:
            return {}
        self._frame_time = frame.time
        request = self._mapping.read(frame)
        before = self._asked
        if not request.run:
            self._asked = {}
            stops = before or request.stop or self.in_charge == RADIO
            return {"control_mode": 0} if stops else {}
        if before is None:
            return {}
        sticks = *request.velocity, *request.left_stick, *request.right_stick
        _STICKS.pack_into(self._from_radio.raw, 0, *sticks)
        asked = self._asked = dict(request.parameters)
        if "cmpc_gait" in asked:
            knob = self._knob(request.height)
            asked["body_height"] = round(self._stand_height * (1 + _KNOB_REACH * knob), 3)
        return {name: value for name, value in asked.items() if before.get(name) != value}

    def _knob(self, position: float) -> float:
        if abs(position - self._knob_position) * _KNOB_STEPS >= 1:
            self._knob_position = round(position * _KNOB_STEPS) / _KNOB_STEPS
        return self._knob_position
