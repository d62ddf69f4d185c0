"""Outputs: the topics that tell of the robot's shape and motion."""

from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import Header, String

from cheetah_ros import messages
from cheetah_ros.clock import RobotClock
from cheetah_ros.frames import Frames
from cheetah_ros.link import Link, Message

try:
    from tf2_msgs.msg import TFMessage
except ImportError:  # PyPI's builds of ROS lack it
    TFMessage = None

DEPTH = 10
_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Outputs:
    """Publishes each of the link's readings once."""

    def __init__(self, node: Node, link: Link, clock: RobotClock) -> None:
        self._node = node
        self._link = link
        self._clock = clock
        self._prefix = node.get_parameter("frame_prefix").value
        self._description = node.create_publisher(String, "robot_description", _LATCHED)
        self._joints = node.create_publisher(JointState, "joint_states", DEPTH)
        self._imu = node.create_publisher(Imu, "imu", DEPTH)
        self._odom = node.create_publisher(Odometry, "odom", DEPTH)
        self._time: Publisher | None = None  # of /clock, which a real robot must not have
        self._urdf = ""
        self._readings: Message = {}
        if TFMessage:
            self._tf = node.create_publisher(TFMessage, "/tf", DEPTH)
            self._tf_static = node.create_publisher(TFMessage, "/tf_static", _LATCHED)
        else:
            node.get_logger().warning("tf2_msgs is not installed, so /tf is not published.")

    def update(self) -> None:
        """Publish what is new."""
        model = self._link.model
        readings = self._link.topics.get("readings")
        if not model:
            return
        if model["urdf"] != self._urdf:
            self._describe(model["urdf"])
        if readings and readings is not self._readings:
            has_moved = readings["time"] != self._readings.get("time")
            self._readings = readings
            self._publish(readings, model, has_moved)

    def _describe(self, urdf: str) -> None:
        self._urdf = urdf
        self._frames = Frames(urdf, self._prefix)
        self._description.publish(String(data=self._frames.urdf))
        if TFMessage:
            fixed = self._frames.fixed(self._clock.stamp(self._clock.now()))
            self._tf_static.publish(TFMessage(transforms=fixed))

    def _publish(self, readings: Message, model: Message, has_moved: bool) -> None:
        stamp = self._clock.stamp(readings["time"])
        sensors = readings["sensors"]
        estimate = readings["estimate"]
        odom, base, imu = (self._prefix + name for name in ("odom", "base_link", "imu"))
        if self._clock.is_published:
            self._time = self._time or self._node.create_publisher(Clock, "/clock", DEPTH)
            self._time.publish(Clock(clock=stamp))
        joints = messages.joint_state(Header(stamp=stamp), sensors, model)
        self._joints.publish(joints)
        if any(sensors["quat"]):
            self._imu.publish(messages.imu(Header(stamp=stamp, frame_id=imu), sensors))
        if any(estimate["quat"]):
            self._odom.publish(
                messages.odometry(Header(stamp=stamp, frame_id=odom), base, estimate)
            )
        if TFMessage and has_moved:  # tf2 warns of a stamp that repeats, as in a pause
            moving = self._frames.moving(
                stamp, dict(zip(joints.name, joints.position, strict=True))
            )
            if any(estimate["quat"]) and self._node.get_parameter("publish_odom_tf").value:
                pose = estimate["position"], estimate["quat"]
                moving.append(messages.transform(stamp, odom, base, *pose))
            self._tf.publish(TFMessage(transforms=moving))
