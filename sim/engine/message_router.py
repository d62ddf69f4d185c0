"""MessageRouter: brings a controller the messages that it has asked for."""

from typing import TYPE_CHECKING

from robot.core.events import Event
from robot.link.base import Link
from robot.telemetry.map_messages import HEIGHTS
from sim.parameters import SimulatorParameters
from sim.world.height_map_sensor import HeightMapSensor

if TYPE_CHECKING:
    from robot.telemetry.subscriber import Subscriber


class MessageRouter:
    """Messages come from LCM, if that is open, and maps from the simulator's HeightMapSensor.

    Once an outside program has sent a height map, the HeightMapSensor gives way to it.
    """

    def __init__(self, mapper: HeightMapSensor, lcm_url: str | None) -> None:
        self.channels: list[str] = []
        self.listener: Subscriber | None = None
        self._mapper = mapper
        self._url = lcm_url
        self._mapped_outside = False

    def note(self, events: list[Event]) -> None:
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
            from robot.telemetry.subscriber import Subscriber  # LCM loads only if it is wanted

            self.listener = Subscriber(self._url)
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
