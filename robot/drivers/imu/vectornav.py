"""The driver of a VectorNav IMU, as on Cheetah 3."""

from typing import Literal

from pydantic import Field

from robot.drivers.base import DeviceError
from robot.drivers.imu import vectornav_codec as codec
from robot.drivers.serial_imu import SerialImu

_RELATIVE_HEADING = "1"  # the magnetometer is of no use between motors
_DAMAGED = 3  # the error code for a bad checksum


class VectorNav(SerialImu):
    """Streams quaternion, rate and acceleration in one packet."""

    class Options(SerialImu.Options):
        sensor_port: Literal[1, 2] = 2  # which of the sensor's own serial ports is wired
        divisor: int = Field(4, ge=1, le=16)  # of 800 Hz. Below 4, it needs a higher baud

    baud = 115200
    packets = codec.PACKETS
    world = "ned"

    def set_up(self) -> None:
        self._command("VNRRG,01")  # the model
        self._command("VNRRG,07")
        self._command("VNWRG,7,0")  # no text output
        self._command("VNRRG,07")
        settings = self._command("VNRRG,35")
        settings[1:2] = [_RELATIVE_HEADING]
        self._command(f"VNWRG,35,{','.join(settings)}")
        self._command("VNRRG,35")
        self._command("VNRRG,85")  # the filter's settings
        options = self.options
        self._command(f"VNWRG,75,{options.sensor_port},{options.divisor},1,{codec.FIELDS:X}")

    def take(self, packet: bytes) -> None:
        quat, omega, accel = codec.decode(packet)
        self.report(quat=quat, omega=omega, accel=accel)

    def _command(self, body: str) -> list[str]:
        """Read or write a register, and return its values."""
        verb, register = body.split(",")[:2]

        def find(heard: bytes) -> list[str] | None:
            for kind, number, *values in codec.sentences(heard):
                if kind == verb and number.lstrip("0") == register.lstrip("0"):
                    return values
                if kind == "VNERR" and number.lstrip("0") != str(_DAMAGED):
                    raise DeviceError(
                        f"{self.device.port}: the IMU answers {body} with error {number}. "
                        "Check `options` in the rig file against its manual"
                    )
            return None

        return self.ask(codec.encode(body), find, wait=0.5)
