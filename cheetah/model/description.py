"""The format of a robot file: one trunk and four chains of three joints."""

from typing import Annotated, Any, Literal, Self

import numpy as np
import pydantic
from pydantic import Field

from cheetah.files.errors import InputError, spelled_out
from cheetah.files.schema import FileModel, Vector
from cheetah.jit import Array
from cheetah.model import typical

LEG_NAMES = ("FR", "FL", "HR", "HL")
JOINT_KINDS = ("abad", "hip", "knee")
LINK_NAMES = ("trunk", *(f"{leg}_{kind}" for leg in LEG_NAMES for kind in JOINT_KINDS))
MAX_VISUALS = 1000
MAX_TRUNK_BOXES = 4
_ZERO = (0.0, 0.0, 0.0)
_Share = Annotated[float, Field(ge=0, le=1)]


class Body(FileModel):
    """A rigid body, in its own frame."""

    mass: float = Field(ge=0, le=1e4)  # [kg]
    com: Vector = _ZERO  # [m] centre of mass
    inertia: tuple[float, float, float, float, float, float]  # [kg·m²] about com: xx yy zz xy xz yz

    @pydantic.field_validator("inertia")
    @classmethod
    def _check_inertia(cls, entries: tuple[float, ...]) -> tuple[float, ...]:
        if np.linalg.eigvalsh(_symmetric(entries))[0] < -1e-12:
            raise InputError(f"got {list(entries)}; expected xx yy zz xy xz yz of a real inertia")
        return entries

    @property
    def inertia_matrix(self) -> Array:
        """The inertia about the centre of mass, (3, 3)."""
        return _symmetric(self.inertia)


class Box(FileModel):
    """A box with the trunk's axes."""

    size: tuple[pydantic.PositiveFloat, pydantic.PositiveFloat, pydantic.PositiveFloat]  # [m]
    center: Vector = _ZERO  # [m]


class Trunk(Body):
    """The floating base. The terrain meets it as one box, and the legs as its `shapes`."""

    mass: float = Field(gt=0, le=1e4)
    size: tuple[pydantic.PositiveFloat, pydantic.PositiveFloat, pydantic.PositiveFloat]  # [m]
    box_center: Vector = _ZERO  # [m]
    shapes: tuple[Box, ...] = Field((), max_length=MAX_TRUNK_BOXES)  # by default, that one box


class Rotor(Body):
    """A motor's rotor. It is mounted on the joint's parent, and turns by gear_ratio × q."""

    position: Vector = _ZERO  # [m] in the parent's frame
    rpy: Vector = _ZERO  # [rad] its frame in the parent's; it turns about the joint's `axis`


class Motor(FileModel):
    """The electrical limits of a motor, on its own side of the gears."""

    torque_constant: float = Field(gt=0)  # [N·m/A]
    resistance: float = Field(gt=0)  # [Ω]
    voltage: float = Field(gt=0)  # [V]
    peak_torque: float = Field(gt=0)  # [N·m]


class Actuator(FileModel):
    """What drives a joint."""

    torque_limit: float = Field(gt=0, le=1e5)  # [N·m] the board's, at the joint
    gear_ratio: float = Field(1.0, gt=0, le=1e4)
    motor: Motor | None = None
    damping: float = Field(0.0, ge=0)  # [N·m·s/rad]
    friction: float = Field(0.0, ge=0)  # [N·m]
    armature: float = Field(0.0, ge=0, le=1e4)  # [kg·m²] a rotor's inertia, as the joint feels it
    speed_limit: float | None = Field(None, gt=0, le=1e5)  # [rad/s] where no torque is left
    full_torque_share: float = Field(typical.FULL_TORQUE_SHARE, ge=0, le=0.99)  # of that speed
    continuous_torque: float | None = Field(None, gt=0, le=1e5)  # [N·m] at the joint
    thermal_time: float = Field(typical.THERMAL_TIME, ge=0.1, le=1e6)  # [s] of the winding
    max_temperature: float = Field(typical.MAX_TEMPERATURE, ge=40, le=300)  # [°C]
    angle_step: float = Field(typical.ANGLE_STEP, ge=0, le=0.1)  # [rad] of a reading on the bus
    rate_step: float = Field(typical.RATE_STEP, ge=0, le=10)  # [rad/s]


class Joint(FileModel):
    """A revolute joint and the link that it moves, placed as in a URDF."""

    name: str | None = None
    sign: Literal[1, -1] = 1  # q = sign × the angle of the joint `name` in its source file
    position: Vector  # [m] in the parent's frame
    rpy: Vector = _ZERO  # [rad] the link's frame in the parent's, at q = 0
    axis: Vector  # in the link's frame
    limits: tuple[float, float]  # [rad]
    link: Body
    rotor: Rotor | None = None
    actuator: Actuator

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if np.linalg.norm(self.axis) < 1e-6:
            raise InputError(f"axis: got {list(self.axis)}; expected a direction")
        if self.limits[0] >= self.limits[1]:
            raise InputError(f"limits: got {list(self.limits)}; expected [lower, upper]")
        if self.rotor and self.actuator.armature:
            raise InputError("got a rotor and an armature, which stands for one. Keep one of them")
        return self


class Foot(FileModel):
    """A sphere on the last link."""

    position: Vector  # [m] of its centre
    radius: float = Field(0.0, ge=0, le=1)  # [m]


class LegShapes(FileModel):
    """The radii [m] of the two capsules and the sphere with which a leg meets the robot."""

    thigh: float | None = Field(None, gt=0, le=1)
    shin: float | None = Field(None, gt=0, le=1)
    foot: float | None = Field(None, gt=0, le=1)


class Leg(FileModel):
    """Ab/ad, hip and knee, a foot, and two poses."""

    joints: tuple[Joint, Joint, Joint]
    foot: Foot
    shapes: LegShapes = Field(default_factory=LegShapes)
    stand: Vector  # [rad] puts the foot over its place in a stance, and bends the knee its way
    rest: Vector  # [rad] folded, with the trunk on the ground

    @pydantic.model_validator(mode="after")
    def _check_poses(self) -> Self:
        for name, pose in (("stand", self.stand), ("rest", self.rest)):
            for joint, angle in zip(self.joints, pose, strict=True):
                if not joint.limits[0] <= angle <= joint.limits[1]:
                    raise InputError(f"{name}: got {angle}; expected one in {list(joint.limits)}")
        return self


class Legs(FileModel):
    """The four legs. A right leg that is left out mirrors the left one."""

    FR: Leg | None = None
    FL: Leg
    HR: Leg | None = None
    HL: Leg

    def in_order(self) -> tuple[Leg, Leg, Leg, Leg]:
        """Return FR, FL, HR and HL."""
        return self.FR or _mirrored(self.FL), self.FL, self.HR or _mirrored(self.HL), self.HL


class Sensing(FileModel):
    """Where the IMU is, and which other sensors there are."""

    imu_position: Vector = _ZERO  # [m] in the trunk's frame
    foot_force: bool = False  # a pad in each foot
    motor_temperature: bool = False


class Battery(FileModel):
    """The motors' supply."""

    voltage: float | None = Field(None, ge=1, le=1e4)  # [V] at which the motors' curves hold
    resistance: float | None = Field(None, ge=0, le=100)  # [Ω]
    capacity: float | None = Field(None, gt=0, le=1e7)  # [W·h]


class Visual(FileModel):
    """Something that a link is drawn with, in the link's frame."""

    shape: Literal["mesh", "box", "sphere", "cylinder", "capsule"] = "mesh"
    file: str | None = Field(None, max_length=4096)  # of a mesh: STL, OBJ or DAE
    texture: str | None = Field(None, max_length=4096)  # a picture, in place of the mesh's own
    position: Vector = _ZERO  # [m]
    rpy: Vector = _ZERO  # [rad]
    size: Vector = (1.0, 1.0, 1.0)  # [m] of the box around the shape; a mesh's scale
    color: tuple[_Share, _Share, _Share] | None = None  # red, green and blue
    own_colors: bool = True  # those in a mesh's file come before `color`

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if (self.shape == "mesh") != bool(self.file):
            raise InputError("file: a mesh needs one, and no other shape has one")
        return self


class Description(FileModel):
    """A robot file."""

    format: Literal[1] = 1
    name: str = Field(min_length=1, max_length=64)
    stand_height: float = Field(gt=0, le=10)  # [m] of the trunk's origin above the ground
    trunk: Trunk
    legs: Legs
    sensors: Sensing = Field(default_factory=Sensing)
    battery: Battery = Field(default_factory=Battery)
    parameters: dict[str, Any] = Field(default_factory=dict)  # defaults that suit this robot
    visuals: dict[str, tuple[Visual, ...]] = Field(default_factory=dict)  # by LINK_NAMES

    @pydantic.field_validator("visuals")
    @classmethod
    def _check_visuals(cls, visuals: dict[str, Any]) -> dict[str, Any]:
        if (count := sum(map(len, visuals.values()))) > MAX_VISUALS:
            raise InputError(f"got {count:,}; expected at most {MAX_VISUALS:,}")
        return spelled_out("link", visuals, LINK_NAMES)


def _symmetric(entries: tuple[float, ...]) -> Array:
    xx, yy, zz, xy, xz, yz = entries
    return np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, zz]])


def _mirrored(leg: Leg) -> Leg:
    """Reflect a leg in the x-z plane. Ab/ad keeps its sense, so its angles change sign."""
    content = _reflect(leg.model_dump())
    abad = content["joints"][0]
    abad["axis"] = [-entry for entry in abad["axis"]]
    abad["limits"] = (-abad["limits"][1], -abad["limits"][0])
    for pose in ("stand", "rest"):
        content[pose] = (-content[pose][0], *content[pose][1:])
    return Leg.model_validate(content)


_REFLECTION = {
    "position": (1, -1, 1),
    "com": (1, -1, 1),
    "rpy": (-1, 1, -1),
    "axis": (-1, 1, -1),
    "inertia": (1, 1, 1, -1, 1, -1),
}


def _reflect(value: Any, key: str = "") -> Any:
    if key in _REFLECTION:
        return np.multiply(value, _REFLECTION[key]).tolist()
    if isinstance(value, dict):
        return {name: _reflect(entry, name) for name, entry in value.items() if name != "name"}
    return [_reflect(entry) for entry in value] if key == "joints" else value
