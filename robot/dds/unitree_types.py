"""The DDS types of a Go2. They serve discovery only: a sample is its `payload`, as on the wire."""

import functools
from typing import Any

from cyclonedds.idl import make_idl_struct, types

from robot.process.messages import LinkError

# The minimal and the complete XTypes identifier of each type in Unitree's SDKs.
IDENTIFIERS = {
    "LowCmd_": ("832876ceec9737d69f6ed62a3f63", "52cc8eb0d427d692aa2b20a90540"),
    "LowState_": ("853a99e23d0daa1610b65c526b40", "08f239c471d3a27e67e7c7723184"),
    "Request_": ("cba4dc965d393ada76b4de081925", "c47a4429fcbf539486498753c48f"),
    "Response_": ("48c997d379c3e18c530b5f8fe946", "d1c32cc02214901a464a6c51325d"),
}
# An octet is `byte` where there is one. With `uint8` there, Unitree's side crashes in discovery.
_OCTET = getattr(types, "byte", types.uint8)
_F32 = types.float32
_U32 = types.uint32
_array = types.array


def _struct(module: str, name: str, /, **fields: Any) -> Any:
    return make_idl_struct(name, f"{module}.msg.dds_.{name}", fields)


_go = functools.partial(_struct, "unitree_go")
_api = functools.partial(_struct, "unitree_api")
_HEAD = {
    "head": _array[_OCTET, 2],
    "level_flag": _OCTET,
    "frame_reserve": _OCTET,
    "sn": _array[_U32, 2],
    "version": _array[_U32, 2],
    "bandwidth": types.uint16,
}
_MotorCmd = _go(
    "MotorCmd_",
    mode=_OCTET,
    **dict.fromkeys(["q", "dq", "tau", "kp", "kd"], _F32),
    reserve=_array[_U32, 3],
)
_LowCmd = _go(
    "LowCmd_",
    **_HEAD,
    motor_cmd=_array[_MotorCmd, 20],
    bms_cmd=_go("BmsCmd_", off=_OCTET, reserve=_array[_OCTET, 3]),
    wireless_remote=_array[_OCTET, 40],
    led=_array[_OCTET, 12],
    fan=_array[_OCTET, 2],
    gpio=_OCTET,
    reserve=_U32,
    crc=_U32,
)
_ImuState = _go(
    "IMUState_",
    quaternion=_array[_F32, 4],
    **dict.fromkeys(["gyroscope", "accelerometer", "rpy"], _array[_F32, 3]),
    temperature=_OCTET,
)
_MotorState = _go(
    "MotorState_",
    mode=_OCTET,
    **dict.fromkeys(["q", "dq", "ddq", "tau_est", "q_raw", "dq_raw", "ddq_raw"], _F32),
    temperature=_OCTET,
    lost=_U32,
    reserve=_array[_U32, 2],
)
_BmsState = _go(
    "BmsState_",
    **dict.fromkeys(["version_high", "version_low", "status", "soc"], _OCTET),
    current=types.int32,
    cycle=types.uint16,
    bq_ntc=_array[_OCTET, 2],
    mcu_ntc=_array[_OCTET, 2],
    cell_vol=_array[types.uint16, 15],
)
_LowState = _go(
    "LowState_",
    **_HEAD,
    imu_state=_ImuState,
    motor_state=_array[_MotorState, 20],
    bms_state=_BmsState,
    foot_force=_array[types.int16, 4],
    foot_force_est=_array[types.int16, 4],
    tick=_U32,
    wireless_remote=_array[_OCTET, 40],
    bit_flag=_OCTET,
    adc_reel=_F32,
    temperature_ntc1=_OCTET,
    temperature_ntc2=_OCTET,
    power_v=_F32,
    power_a=_F32,
    fan_frequency=_array[types.uint16, 4],
    reserve=_U32,
    crc=_U32,
)
_Identity = _api("RequestIdentity_", id=types.int64, api_id=types.int64)
_RequestHeader = _api(
    "RequestHeader_",
    identity=_Identity,
    lease=_api("RequestLease_", id=types.int64),
    policy=_api("RequestPolicy_", priority=types.int32, noreply=bool),
)
_Request = _api("Request_", header=_RequestHeader, parameter=str, binary=types.sequence[_OCTET])
_ResponseHeader = _api(
    "ResponseHeader_", identity=_Identity, status=_api("ResponseStatus_", code=types.int32)
)
_Response = _api("Response_", header=_ResponseHeader, data=str, binary=types.sequence[_OCTET])
TYPES = {kind.__name__: kind for kind in (_LowCmd, _LowState, _Request, _Response)}


def _serialize(sample: Any, **_: Any) -> bytes:
    return sample.payload


def _deserialize(kind: Any, payload: bytes) -> Any:
    sample = object.__new__(kind)
    sample.payload = payload
    return sample


for _kind in TYPES.values():
    _kind.serialize = _serialize
    _kind.deserialize = classmethod(_deserialize)


def type_of(topic: str) -> Any:
    """Return the type of one of a Go2's topics, such as rt/lowcmd."""
    return TYPES[{name[:-1].lower(): name for name in TYPES}[topic.rpartition("/")[2]]]


def identifiers_of(kind: Any) -> tuple[str, str]:
    """Return the minimal and the complete identifier that discovery will announce."""
    info = kind.__idl__.get_type_info()
    minimal, complete = (each.typeid_with_size.type_id for each in (info.minimal, info.complete))
    return bytes(minimal.value).hex(), bytes(complete.value).hex()


def check_identifiers() -> None:
    """Raise LinkError unless every type is exactly Unitree's."""
    for name, kind in TYPES.items():
        if identifiers_of(kind) != IDENTIFIERS[name]:
            raise LinkError(
                f"this version of cyclonedds declares {name} unlike Unitree, which can crash the "
                "robot's side. Install one that is tested: pip install cyclonedds==11.0.1"
            )
