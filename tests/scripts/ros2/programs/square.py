"""Walks a robot round a square of 2 m, and calls each service. It knows only the manual."""

import math

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, KeyValue
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

CORNERS = [(2, 0), (2, 2), (0, 2), (0, 0)]  # [m] ahead and to the left of the start

rclpy.init()
node = rclpy.create_node("square")
publisher = node.create_publisher(Twist, "cmd_vel", 1)
odometry = []
node.create_subscription(Odometry, "odom", odometry.append, 1)


def call(kind, name, request):
    client = node.create_client(kind, name)
    client.wait_for_service()
    while True:  # the first answer is lost if the server has not yet found this client
        future = client.call_async(request)
        rclpy.spin_until_future_complete(node, future, timeout_sec=5)
        if future.done():
            return future.result()


def trigger(name):
    answer = call(Trigger, name, Trigger.Request())
    assert answer.success, f"{name}: {answer.message}"
    print(f"Called {name}", flush=True)


def look():
    odometry.clear()
    while not odometry:
        rclpy.spin_once(node)
    return odometry[-1]


def place():
    pose = look().pose.pose
    q = pose.orientation
    yaw = math.atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y**2 + q.z**2))
    return complex(pose.position.x, pose.position.y), yaw


def wait(seconds):
    def now():
        stamp = look().header.stamp
        return stamp.sec + 1e-9 * stamp.nanosec

    end = now() + seconds
    while now() < end:
        pass


def walk_to(goal, heading):
    while True:
        position, yaw = place()
        ahead = (goal - position) * complex(math.cos(yaw), -math.sin(yaw))
        if abs(ahead) < 0.1:
            return
        velocity = ahead * min(1.5, 0.7 / abs(ahead))
        twist = Twist()
        twist.linear.x, twist.linear.y = velocity.real, max(-0.3, min(velocity.imag, 0.3))
        twist.angular.z = max(-1.2, min(2 * math.remainder(heading - yaw, math.tau), 1.2))
        publisher.publish(twist)


look()
height = Parameter("body_height", value=0.27).to_parameter_msg()
request = SetParameters.Request(parameters=[height])
assert call(SetParameters, "cheetah/set_parameters", request).results[0].successful
trigger("stand")
wait(3)
trigger("walk")
origin, first = place()
for side, corner in enumerate(CORNERS):
    turn = complex(math.cos(first), math.sin(first))
    walk_to(origin + turn * complex(*corner), first + side * math.pi / 2)
print(f"Round, at a height of {look().pose.pose.position.z:.3f} m", flush=True)
wait(2)
trigger("lie_down")
reports = []
node.create_subscription(DiagnosticArray, "diagnostics", reports.append, 1)
while not (reports and KeyValue(key="state", value="Passive") in reports[-1].status[0].values):
    look()
trigger("stop")
trigger("release")
