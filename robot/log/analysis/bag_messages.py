"""A log's ticks as the messages that the ROS 2 node publishes."""

from collections.abc import Iterator
from typing import Any, TypeAlias
from xml.etree import ElementTree

import numpy as np
from scipy.spatial.transform import Rotation

from cheetah.jit import Array
from cheetah.model.exporting.ros import BASE_LINK, robot_description
from cheetah.records import StopCause
from robot.log.read.runs import Run
from robot.log.read.tables import Fields

TOPICS = {
    "/robot_description": "std_msgs/msg/String",
    "/tf_static": "tf2_msgs/msg/TFMessage",
    "/clock": "rosgraph_msgs/msg/Clock",
    "/joint_states": "sensor_msgs/msg/JointState",
    "/imu": "sensor_msgs/msg/Imu",
    "/odom": "nav_msgs/msg/Odometry",
    "/tf": "tf2_msgs/msg/TFMessage",
    "/diagnostics": "diagnostic_msgs/msg/DiagnosticArray",
}
LATCHED = "/robot_description", "/tf_static"
Entry: TypeAlias = tuple[str, int, Any]  # topic, time [ns] and message

_NANOSECONDS = 10**9
_TF_PERIOD = 20_000_000  # [ns] which is enough for a picture
_DIAGNOSTICS_PERIOD = 500_000_000  # [ns] and at each change
_OK = 0  # levels of a DiagnosticStatus
_ERROR = 2
_UNKNOWN = np.zeros(36)  # covariances


class BagMessages:
    """`types` are the message classes of rosbags, by their full names."""

    def __init__(self, run: Run, types: dict[str, Any]) -> None:
        self._run = run
        self._simulated = run.header.simulated or bool(run.world)  # the last, on an emulated link
        self._make = {name.rpartition("/")[2]: kind for name, kind in types.items()}
        self._urdf = robot_description(run.robot)
        joints = ElementTree.fromstring(self._urdf).findall("joint")
        self._joints = {j.attrib["name"]: {part.tag: part.attrib for part in j} for j in joints}
        self._due = {"/tf": 0, "/diagnostics": 0}  # [ns]
        self._condition: tuple[int, int] | None = None  # the last mode and StopCause

    def latched(self, time: float) -> Iterator[Entry]:
        """Yield what is written once, at `time` [s] of the log."""
        (at,) = self._stamps(np.array([time]))
        fixed = [
            self._joint_transform(self._time(at), name, self._rest(name).as_quat().tolist())
            for name, joint in self._joints.items()
            if "axis" not in joint
        ]
        yield "/robot_description", at, self._make["String"](self._urdf)
        yield "/tf_static", at, self._make["TFMessage"](fixed)

    def of_block(self, block: Fields) -> Iterator[Entry]:
        """Yield the messages of some ticks, in order."""
        robot = self._run.robot
        q, qd, tau = (
            robot.joint_signs * block.get(name, 0 * block["sensors.q"]).reshape(-1, 12)
            for name in ("sensors.q", "sensors.qd", "sensors.tau")
        )
        turns = {name: self._turned(name, q[:, j]) for j, name in enumerate(robot.joint_names)}
        quat = block["report.quat"]
        estimated = np.linalg.norm(quat, axis=1) > 0
        R = Rotation.from_quat(np.where(estimated[:, None], quat, 1.0), scalar_first=True)
        v, omega = (R.inv().apply(block[f"report.{name}_world"].copy()) for name in ("v", "omega"))
        for i, at in enumerate(self._stamps(block["t"])):
            time = self._time(at)
            if self._simulated:
                yield "/clock", at, self._make["Clock"](time)
            effort = tau[i] if tau[i].any() else tau[i, :0]
            joints = self._header(time, ""), list(robot.joint_names), q[i], qd[i], effort
            yield "/joint_states", at, self._make["JointState"](*joints)
            if block["sensors.quat"][i].any():
                yield "/imu", at, self._imu(time, block, i)
            pose = block["report.position"][i].tolist(), _w_last(quat[i])
            if estimated[i]:
                yield "/odom", at, self._odometry(time, *pose, v[i], omega[i])
            if self._is_due("/tf", at, _TF_PERIOD):
                trunk = [self._transform(time, "odom", BASE_LINK, *pose)] if estimated[i] else []
                legs = [
                    self._joint_transform(time, name, turns[name][i].tolist()) for name in turns
                ]
                yield "/tf", at, self._make["TFMessage"](trunk + legs)
            condition = int(block["report.control_mode"][i]), int(block["report.stop_cause"][i])
            if (
                self._is_due("/diagnostics", at, _DIAGNOSTICS_PERIOD)
                or condition != self._condition
            ):
                self._condition = condition
                yield "/diagnostics", at, self._diagnostics(time, *condition)

    def _stamps(self, times: Array) -> list[int]:
        """Return simulated time, or else the time since 1970 [ns]."""
        epoch = 0 if self._simulated else self._run.epoch
        return (1000 * (epoch + np.rint(1e6 * times).astype(np.int64))).tolist()

    def _is_due(self, topic: str, at: int, period: int) -> bool:
        if is_due := at >= self._due[topic]:
            self._due[topic] = at + period
        return is_due

    def _rest(self, joint: str) -> Rotation:
        return Rotation.from_euler("xyz", _numbers(self._joints[joint]["origin"]["rpy"]))

    def _turned(self, joint: str, angles: Array) -> Array:
        """Return the child's quaternions in the parent's frame, (n, 4), with w last."""
        turn = np.outer(np.nan_to_num(angles, posinf=0, neginf=0), self._axis(joint))
        return (self._rest(joint) * Rotation.from_rotvec(turn)).as_quat()

    def _axis(self, joint: str) -> list[float]:
        return _numbers(self._joints[joint]["axis"]["xyz"])

    def _time(self, at: int) -> Any:
        return self._make["Time"](*divmod(at, _NANOSECONDS))

    def _header(self, time: Any, frame: str) -> Any:
        return self._make["Header"](time, frame)

    def _vector(self, values: Array) -> Any:
        return self._make["Vector3"](*values.tolist())

    def _joint_transform(self, time: Any, name: str, xyzw: list[float]) -> Any:
        joint = self._joints[name]
        links = joint["parent"]["link"], joint["child"]["link"]
        return self._transform(time, *links, _numbers(joint["origin"]["xyz"]), xyzw)

    def _transform(
        self, time: Any, parent: str, child: str, xyz: list[float], xyzw: list[float]
    ) -> Any:
        make = self._make
        pose = make["Transform"](make["Vector3"](*xyz), make["Quaternion"](*xyzw))
        return make["TransformStamped"](self._header(time, parent), child, pose)

    def _imu(self, time: Any, block: Fields, i: int) -> Any:
        return self._make["Imu"](
            header=self._header(time, "imu"),
            orientation=self._make["Quaternion"](*_w_last(block["sensors.quat"][i])),
            orientation_covariance=_UNKNOWN[:9],
            angular_velocity=self._vector(block["sensors.omega_body"][i]),
            angular_velocity_covariance=_UNKNOWN[:9],
            linear_acceleration=self._vector(block["sensors.accel_body"][i]),
            linear_acceleration_covariance=_UNKNOWN[:9],
        )

    def _odometry(
        self, time: Any, xyz: list[float], xyzw: list[float], v_body: Array, omega_body: Array
    ) -> Any:
        make = self._make
        pose = make["Pose"](make["Point"](*xyz), make["Quaternion"](*xyzw))
        twist = make["Twist"](self._vector(v_body), self._vector(omega_body))
        return make["Odometry"](
            self._header(time, "odom"),
            BASE_LINK,
            make["PoseWithCovariance"](pose, _UNKNOWN),
            make["TwistWithCovariance"](twist, _UNKNOWN),
        )

    def _diagnostics(self, time: Any, mode: int, cause: int) -> Any:
        controller = self._run.header.controller
        estop = StopCause(cause).text
        values = {"controller": controller.name, "state": controller.modes.get(mode, "")}
        status = self._make["DiagnosticStatus"](
            level=_ERROR if cause else _OK,
            name="cheetah",
            message=f"Stopped: {estop}" if cause else "Running",
            hardware_id=self._run.robot.name,
            values=[self._make["KeyValue"](*pair) for pair in (values | {"estop": estop}).items()],
        )
        return self._make["DiagnosticArray"](self._header(time, ""), [status])


def _numbers(text: str) -> list[float]:
    return [float(word) for word in text.split()]


def _w_last(quat: Array) -> list[float]:
    w, x, y, z = quat.tolist()
    return [x, y, z, w]
