"""Opening a CAN bus with python-can."""

import difflib
from collections.abc import Mapping
from typing import Annotated, Any

import pydantic
from pydantic import Field

from cheetah.files.errors import match_name, unknown_name
from cheetah.files.schema import FileModel
from robot.drivers.base import DeviceError
from robot.drivers.ports import CanPort

QUEUE_LENGTH = 24  # frames: two steps of twelve motors. More would only hold old commands
_RESTART_MS = 10  # without it, Linux leaves an adapter in bus-off for good
_OWN_KEYS = ("interface", "bitrate", "master_id")


class CanOptions(FileModel):
    """A CAN bus's options. Any other key is passed on to python-can."""

    interface: str = "socketcan"
    bitrate: int = Field(1_000_000, ge=10_000, le=1_000_000)  # [bit/s]
    master_id: list[Annotated[int, Field(ge=0, le=0x7FF)]] = Field(default_factory=list)
    passed_on: dict[str, Any] = Field(default_factory=dict)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _set_others_aside(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        others = {key: value for key, value in given.items() if not _is_meant_for_us(key)}
        return {key: given[key] for key in given if key not in others} | {"passed_on": others}

    @pydantic.field_validator("master_id", mode="before")
    @classmethod
    def _one_or_several(cls, given: Any) -> Any:
        return given if isinstance(given, list | tuple) else [given]


def _is_meant_for_us(key: str) -> bool:
    """python-can ignores what it does not know, so a misspelt key of ours must not reach it."""
    return bool(difflib.get_close_matches(key.lower(), _OWN_KEYS, cutoff=0.85))


def open_can(channel: str, options: CanOptions) -> CanPort:
    """Open a bus, or raise DeviceError."""
    import can

    interface = match_name(options.interface, can.VALID_INTERFACES)
    if interface is None:
        known = sorted(can.VALID_INTERFACES)
        raise DeviceError(unknown_name("CAN interface", options.interface, known))
    settings: dict[str, Any] = {"bitrate": options.bitrate, **options.passed_on}
    if interface in ("serial", "slcan"):  # they wait for this long, whatever `recv` is told
        settings.setdefault("timeout", 0)
    try:
        bus = can.Bus(channel, interface, ignore_config=True, **settings)
    except Exception as error:  # each interface raises what its maker's library does
        raise _refusal(channel, interface, options.bitrate, error) from None
    try:
        bus.recv(0)  # a SocketCAN adapter that is down opens, and fails only here
    except (can.CanError, OSError) as error:
        bus.shutdown()
        raise _refusal(channel, interface, options.bitrate, error) from None
    return bus


def link_command(channel: str, bitrate: int) -> str:
    """Return the command that sets up a SocketCAN adapter which is down."""
    settings = f"bitrate {bitrate} restart-ms {_RESTART_MS}"
    return f"sudo ip link set {channel} up txqueuelen {QUEUE_LENGTH} type can {settings}"


def _refusal(channel: str, interface: str, bitrate: int, error: Exception) -> DeviceError:
    remedy = "Check the adapter, and `port` and `options` in the rig file"
    if interface == "socketcan":
        remedy = f"Check that `ip link` lists it, and run: {link_command(channel, bitrate)}"
    return DeviceError(f"cannot open the CAN bus {channel}: {error}. {remedy}")
