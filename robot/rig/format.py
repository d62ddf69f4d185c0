"""The format of a rig file, which says what is wired where."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import Field

from cheetah.files.errors import InputError, choose, located, match_name, spelled_out
from cheetah.files.reader import read_yaml
from cheetah.files.schema import FileModel, Vector, validate
from cheetah.files.shipped import find_file, user_path
from cheetah.model.description import JOINT_KINDS, LEG_NAMES

JOINTS = [f"{leg}_{kind}" for leg in LEG_NAMES for kind in JOINT_KINDS]  # at 3 × leg + joint
_BusName = Annotated[str, Field(coerce_numbers_to_str=True)]


class Device(FileModel):
    """Something that one driver talks to."""

    driver: str  # a shipped driver's name, or file.py:Class
    port: str  # a device file, a CAN channel or a network adapter
    options: dict[str, Any] = Field(default_factory=dict)  # which the driver checks

    @pydantic.field_validator("port")
    @classmethod
    def _could_be_a_path(cls, port: str) -> str:
        user_path(port)
        return port


class Accessory(Device):
    """An IMU or a radio: a device of its own, or a part of the one that is `bus`."""

    driver: str = ""
    port: str = ""
    bus: _BusName | None = None

    @pydantic.model_validator(mode="after")
    def _check_source(self) -> Self:
        own = self.model_dump(exclude={"bus"}, exclude_defaults=True)
        if self.bus is not None and own:
            raise InputError(f"got both `bus` and `{next(iter(own))}`. A bus's part has only `bus`")
        lacking = [key for key in ("driver", "port") if key not in self.model_fields_set]
        if self.bus is None and lacking:
            raise InputError(f"lacks `{lacking[0]}`; expected `driver` and `port`, or else `bus`")
        return self


class ImuMount(Accessory):
    """An IMU, and how it is mounted."""

    mounting: Vector = (0.0, 0.0, 0.0)  # [rad] roll, pitch and yaw of its axes in the trunk's


class MotorRanges(FileModel):
    """A kind of MIT-frame motor. The ranges are those of its firmware."""

    family: Literal["mit", "cubemars", "damiao", "robstride"] = "mit"  # the layout of its replies
    position_range: float = Field(gt=0, le=1e3)  # ± [rad]
    velocity_range: float = Field(gt=0, le=1e3)  # ± [rad/s]
    torque_range: float = Field(gt=0, le=1e4)  # ± [N·m]


class JointWiring(FileModel):
    """A joint's motor: q = (motor angle − offset) × sign × belt."""

    bus: _BusName
    id: int = Field(ge=1, le=255)  # CAN: the motor's. SPIne: 1 to 6. EtherCAT: 1 to 12
    sign: Literal[1, -1] = 1
    offset: float = Field(0.0, ge=-100, le=100)  # [rad] at the motor
    belt: float = Field(1.0, ge=0.01, le=100)  # turns of the joint per turn of the motor
    gain_scale: float | None = Field(None, gt=0, le=1e4)  # of kp and kd on the wire; None: belt²
    motor: str | MotorRanges | None = None  # on CAN: a preset's name, or the ranges

    @property
    def stiffening(self) -> float:
        """The gains that the joint gets ÷ those that were asked for."""
        return self.gain_scale / self.belt**2 if self.gain_scale else 1.0


class Safety(FileModel):
    """When the watchdog damps the legs, or refuses to enable them."""

    sensor_timeout: float = Field(0.02, gt=0, le=1)  # [s] since a motor's or the IMU's last reading
    command_timeout: float = Field(0.02, gt=0, le=1)  # [s] since the last sample that was answered
    radio_timeout: float = Field(0.1, gt=0, le=2)  # [s]
    panel_timeout: float = Field(0.25, gt=0, le=2)  # [s]
    max_temperature: float = Field(80.0, gt=0, le=200)  # [°C]
    min_charge: float = Field(10.0, ge=0, le=50)  # [%] of a battery that tells it
    pose_tolerance: float | None = Field(0.5, gt=0)  # [rad] at the first enabling; None: any pose


class Rig(FileModel):
    """A robot's wiring. Paths are relative to `folder`."""

    format: Literal[1] = 1
    robot: str
    buses: dict[_BusName, Device] = Field(min_length=1, max_length=12)
    joints: dict[str, JointWiring]  # all of JOINTS, in that order
    imu: ImuMount
    radio: Accessory | None = None
    safety: Safety = Field(default_factory=Safety)
    _path: Path = pydantic.PrivateAttr(Path("rig"))

    @pydantic.field_validator("joints", mode="before")
    @classmethod
    def _all_joints(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        named = spelled_out("joint", given, JOINTS)
        if missing := [name for name in JOINTS if name not in named]:
            raise InputError(f"lacks {', '.join(missing)}")
        return {name: named[name] for name in JOINTS}

    @pydantic.field_validator("joints")
    @classmethod
    def _spell_buses(
        cls, joints: dict[str, JointWiring], info: pydantic.ValidationInfo
    ) -> dict[str, JointWiring]:
        buses = info.data.get("buses", ())
        return {
            name: joint.model_copy(update={"bus": match_name(joint.bus, buses) or joint.bus})
            for name, joint in joints.items()
        }

    @pydantic.field_validator("imu", "radio")
    @classmethod
    def _spell_bus(cls, part: Accessory | None, info: pydantic.ValidationInfo) -> Accessory | None:
        if part is None or part.bus is None or "buses" not in info.data:
            return part
        return part.model_copy(update={"bus": choose("bus", part.bus, info.data["buses"])})

    @pydantic.model_validator(mode="after")
    def _check_addresses(self) -> Self:
        taken: dict[tuple[str, int], str] = {}
        for name, joint in self.joints.items():
            if joint.bus not in self.buses:
                buses = ", ".join(self.buses)
                raise InputError(f"joints.{name}.bus: got {joint.bus!r}; expected one of {buses}")
            if (other := taken.setdefault((joint.bus, joint.id), name)) != name:
                raise InputError(f"{other} and {name} both have id {joint.id} on {joint.bus!r}")
        return self

    @property
    def path(self) -> Path:
        """Its file, for messages."""
        return self._path

    @property
    def folder(self) -> Path:
        """What its paths are relative to."""
        return self._path.parent

    def joints_on(self, bus: str) -> dict[str, JointWiring]:
        """Return the joints of one bus, by name."""
        return {name: joint for name, joint in self.joints.items() if joint.bus == bus}


def load_rig(name: str | Path, folder: Path = Path()) -> Rig:
    """Return a shipped rig, such as "mini-cheetah-can", or the one in a file."""
    path = find_file("rig", name, folder)
    return make_rig(read_yaml(path), path)


def make_rig(content: dict[str, Any], path: Path = Path("rig")) -> Rig:
    """Return the rig that a file at `path` would be, if it held `content`."""
    with located(path):
        rig = validate(Rig, content)
    rig._path = path
    return rig
