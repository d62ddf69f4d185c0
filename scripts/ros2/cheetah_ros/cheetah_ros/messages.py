"""The robot's readings as ROS's messages."""

from collections.abc import Sequence

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Quaternion, Transform, TransformStamped, Vector3
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import Header

from cheetah_ros.link import Message
from cheetah_ros.rotations import in_body


def joint_state(header: Header, sensors: Message, model: Message) -> JointState:
    """Return the joints, with the URDF's signs. `effort` is empty unless it is measured."""

    def signed(name: str) -> list[float]:
        return [sign * x for sign, x in zip(model["joint_signs"], sensors[name], strict=True)]

    return JointState(
        header=header,
        name=model["joint_names"],
        position=signed("q"),
        velocity=signed("qd"),
        effort=signed("tau") if any(sensors["tau"]) else [],
    )


def imu(header: Header, sensors: Message) -> Imu:
    """Return the IMU's sample, in the trunk's axes."""
    return Imu(
        header=header,
        orientation=_quaternion(sensors["quat"]),
        angular_velocity=_vector(sensors["omega_body"]),
        linear_acceleration=_vector(sensors["accel_body"]),
    )


def odometry(header: Header, child: str, estimate: Message) -> Odometry:
    """Return the estimate. Its pose is in the header's frame, and its twist in the child's."""
    x, y, z = estimate["position"]
    quat = estimate["quat"]
    message = Odometry(header=header, child_frame_id=child)
    message.pose.pose.position = Point(x=x, y=y, z=z)
    message.pose.pose.orientation = _quaternion(quat)
    message.twist.twist.linear = _vector(in_body(quat, estimate["v_world"]))
    message.twist.twist.angular = _vector(in_body(quat, estimate["omega_world"]))
    return message


def transform(
    stamp: Time, parent: str, child: str, position: Sequence[float], quat: Sequence[float]
) -> TransformStamped:
    """Return the child's pose in the parent's frame. `quat` is (w, x, y, z)."""
    pose = Transform(translation=_vector(position), rotation=_quaternion(quat))
    header = Header(stamp=stamp, frame_id=parent)
    return TransformStamped(header=header, child_frame_id=child, transform=pose)


def _vector(values: Sequence[float]) -> Vector3:
    x, y, z = values
    return Vector3(x=x, y=y, z=z)


def _quaternion(quat: Sequence[float]) -> Quaternion:
    w, x, y, z = quat
    return Quaternion(x=x, y=y, z=z, w=w)
