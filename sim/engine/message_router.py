"""Courier: brings a controller the messages that it has asked for."""

from typing import TYPE_CHECKING

from robot.link.base import Link, Message
from robot.telemetry.map_messages import HEIGHTS
from sim.parameters import SimulatorParameters
from sim.world.height_map_sensor import Mapper

if TYPE_CHECKING:
    from robot.telemetry.subscriber import Listener


class Courier:
    """Messages come from LCM, if that is open, and maps from the simulator's Mapper.

    Once an outside program has sent a height map, the Mapper gives way to it.
    """

    def __init__(self, mapper: Mapper, lcm_url: str | None) -> None:
        self.channels: list[str] = []
        self.listener: Listener | None = None
        self._mapper, self._url, self._mapped_outside = mapper, lcm_url, False

    def note(self, events: list[Message]) -> None:
        """Follow the controller's wishes."""
        for event in events:
            if "channels" in event:
                self.want(event["channels"])

    def want(self, channels: list[str]) -> None:
        """Replace the channels."""
        self.channels = channels
        if HEIGHTS not in channels:
            self._mapper.restart()
            self._mapped_outside = False
        if channels and self._url and not self.listener:
            from robot.telemetry.subscriber import Listener  # LCM loads only if it is wanted

            self.listener = Listener(self._url)
        if self.listener:
            self.listener.listen_to(channels)

    def deliver(self, link: Link, time: float, parameters: SimulatorParameters) -> None:
        """Hand over what has arrived. Call it after the controller's tick, before physics."""
        messages = self.listener.take() if self.listener else []
        self._mapped_outside |= any(channel == HEIGHTS for channel, _ in messages)
        if HEIGHTS in self.channels and not self._mapped_outside:
            messages += self._mapper.messages(time, link.report, parameters)
        for channel, data in messages:
            if channel in self.channels:
                link.deliver(channel, data)
