"""The node and a simulator, as a program on a real rclpy finds them."""

import json
import math
import signal

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cheetah import load_robot
from cheetah.dynamics.model import FloatingBaseModel, RobotState
from robot import read_log
from sim import Client
from tests.programs import until
from tests.scripts.ros2.ros import PROGRAMS, seconds, xyz, xyzw

pytestmark = pytest.mark.heavy
ODOM = "odom", "nav_msgs/Odometry"
IMU = "imu", "sensor_msgs/Imu"
JOINTS = "joint_states", "sensor_msgs/JointState"
TWIST = "cmd_vel", "geometry_msgs/Twist"
TRAJECTORY = "joint_trajectory", "trajectory_msgs/JointTrajectory"


@pytest.fixture
def simulate(start):
    """Start a simulator with its controller, and see both of them end."""
    running = []

    def simulate(*options, controller=None):
        program = start("cheetah-sim", "--headless", "--robot", "go2", *options)
        program.expect("Waiting for a controller")
        running.append((program, client := Client()))
        client.start_controller(controller)
        return program, client

    yield simulate
    for program, client in running:
        client.close()
        program.process.terminate()
        program.status()


def stepped(sim, probe, ticks, *topics):
    """Step a paused simulator, and return its state and each topic's message of the last tick."""
    state = sim.step(ticks)
    until(lambda: seconds(probe.take(*ODOM).header.stamp) > state.time - 0.003)
    return state, *(probe.take(*topic) for topic in topics)


def test_a_program_walks_a_square_and_calls_each_service(ros, simulate, tmp_path):
    ros.node().expect("Waiting for a simulator or a robot")
    simulator, sim = simulate("--log", "run.lcmlog")
    sim.set(simulation_speed=3)
    square = ros.program(PROGRAMS / "square.py")
    assert square.status(within=300) == 0, square.output
    assert "height of 0.27" in square.output or "height of 0.26" in square.output
    assert (sim.get("body_height"), sim.get("control_mode"), sim.state().estop) == (0.27, 0, "")
    simulator.process.terminate()
    simulator.status()

    log = read_log(tmp_path / "run.lcmlog")
    t, position, v = log["t"], log["true.position"], log["true.v_world"]
    walking = log["report.control_mode"] == 4
    path = position[walking, :2] - position[walking][0, :2]
    misses = [np.hypot(*(path - corner).T).min() for corner in [(2, 0), (2, 2), (0, 2)]]
    assert max(misses) < 0.3 and np.hypot(*path[-1]) < 0.4
    # The program's last command was not zero: it expired.
    expired = np.flatnonzero(log["operator.velocity"].any(axis=1))[-1]
    assert walking[expired + 500] and np.hypot(*v[expired + 400 : expired + 500, :2].mean(0)) < 0.05
    lowering = t >= t[walking][-1]
    assert v[lowering, 2].min() > -0.3 and position[-1, 2] < 0.07
    assert log["report.stop_cause"][lowering].any() and not log["report.stop_cause"][walking].any()


def test_frames_and_signs_in_a_namespace(ros, simulate):
    pinocchio = pytest.importorskip("pinocchio")
    _, sim = simulate("--condition", "ideal")
    ros.node("--ros-args", "-r", "__ns:=/dog", with_tf=True)
    probe = ros.probe()
    probe.namespace = "/dog"
    sim.pause()
    sim.reset()  # so that the run is the same each time
    urdf = probe.take("robot_description", "std_msgs/String", latched=True).data
    model = pinocchio.buildModelFromXML(urdf, pinocchio.JointModelFreeFlyer())
    data = model.createData()
    fixed = json.loads(probe.take("/tf_static", "std_msgs/String", latched=True).data)

    # A left turn, at a forward speed: the twist is in the trunk's axes, whatever the heading.
    sim.set(control_mode=4)
    sim.drive(0.5, 0.0, 0.8)
    state, odom, imu = stepped(sim, probe, 1000, ODOM, IMU)
    assert (odom.header.frame_id, odom.child_frame_id) == ("dog/odom", "dog/base_link")
    assert imu.header.frame_id == "dog/imu" and model.existFrame("dog/imu")
    assert seconds(probe.take("/clock", "rosgraph_msgs/Clock").clock) == seconds(odom.header.stamp)
    assert 1.2 < Rotation.from_quat(xyzw(odom.pose.pose.orientation)).as_rotvec()[2] < 1.8
    assert xyz(odom.pose.pose.position) == pytest.approx(state.position, abs=0.05)
    assert xyz(odom.twist.twist.linear)[:2] == pytest.approx([0.5, 0], abs=0.12)
    assert (odom.twist.twist.angular.z, imu.angular_velocity.z) == pytest.approx(
        (0.8, 0.8), abs=0.2
    )

    sim.drive()
    sim.set(control_mode=3)
    sim.step(1000)
    for axis, name, up in ((0, "body_roll", [0, 1, 0]), (1, "body_pitch", [-1, 0, 0])):
        sim.set(**{"body_roll": 0, "body_pitch": 0, name: 0.3})
        _, odom, imu = stepped(sim, probe, 75, ODOM, IMU)
        for rate in (odom.twist.twist.angular, imu.angular_velocity):
            assert xyz(rate)[axis] > 0.3 and np.abs(xyz(rate)).argmax() == axis
        state, odom, imu, joints = stepped(sim, probe, 700, ODOM, IMU, JOINTS)
        true = Rotation.from_quat(state.quat, scalar_first=True)
        for quaternion in (odom.pose.pose.orientation, imu.orientation):
            rotation = Rotation.from_quat(xyzw(quaternion))
            assert rotation.as_euler("xyz")[axis] == pytest.approx(0.3, abs=0.03)
            assert (rotation.inv() * true).magnitude() < 0.01
        gravity = 9.81 * (math.sin(0.3) * np.array(up) + [0, 0, math.cos(0.3)])
        assert xyz(imu.linear_acceleration) == pytest.approx(gravity, abs=0.4)
        sim.set(**{name: 0})
        sim.step(500)

    # Pinocchio's feet are the simulator's, and stand on its floor.
    sim.set(body_roll=0.2, body_pitch=-0.2, body_yaw=0.2)
    state, odom, joints = stepped(sim, probe, 700, ODOM, JOINTS)
    q = np.concatenate([state.position, np.roll(state.quat, -1), np.zeros(12)])
    for name, angle in zip(joints.name, joints.position, strict=True):
        q[model.joints[model.getJointId(name)].idx_q] = angle
    pinocchio.framesForwardKinematics(model, data, q)
    frame = {each.name: data.oMf[i] for i, each in enumerate(model.frames)}
    feet = np.array([frame[f"dog/{leg}_foot"].translation for leg in ("FR", "FL", "HR", "HL")])
    true_feet = simulators_feet(state)
    assert feet == pytest.approx(true_feet, abs=1e-4)
    assert feet[:, 2] == pytest.approx(0.022, abs=1e-3)  # their radius
    assert dict(zip(joints.name, joints.position, strict=True))["RL_calf_joint"] < -1  # Unitree's
    assert dict(zip(joints.name, joints.effort, strict=True))["RL_calf_joint"] > 1

    sim.resume()
    moving = json.loads(probe.take("/tf", "std_msgs/String").data)
    transforms = {child: (parent, pose) for parent, child, pose in fixed + moving}
    assert transforms.pop("dog/base_link")[0] == "dog/odom" and len(transforms) == 18
    for child, (parent, pose) in transforms.items():
        expected = frame[parent].inverse() * frame[child]
        assert pinocchio.XYZQUATToSE3(np.array(pose)).isApprox(expected, 0.02), child


def simulators_feet(state):
    robot = load_robot("go2")
    model = FloatingBaseModel(robot)
    model.set_state(RobotState(position=state.position, quat=state.quat, q=state.q))
    return model.dynamics.foot_position.copy()


def test_commands_parameters_and_restarts(ros, simulate):
    simulator, sim = simulate()
    node = ros.node("--ros-args", "-p", "swing_height:=0.08", "-p", "control_mode:=4")
    probe = ros.probe()
    until(lambda: sim.get("swing_height") == 0.08)
    assert sim.get("control_mode") == 1

    (height,) = probe.describe("body_height").descriptors
    (ends,) = height.floating_point_range
    assert "above the ground [m]" in height.description and ends.from_value < 0.3 < ends.to_value
    for name, value in [
        *(("body_height", each) for each in (5.0, math.nan, "high")),
        ("kp_body", [1.0, 2.0]),
        ("gait", "moonwalk"),
        ("controller_dt", 0.001),
        ("control_mode", 77),
    ]:
        before = sim.get(name)
        result = probe.set(name, value)
        assert (
            not result.successful and result.reason and probe.get(name) == sim.get(name) == before
        )
    for name, value in [("kp_body", [90.0, 90.0, 110.0]), ("gait_period", 0.4), ("use_wbc", True)]:
        assert probe.set(name, value).successful and probe.get(name) == sim.get(name) == value
    assert probe.set("gait_period", "null").successful and sim.get("gait_period") is None
    sim.set(body_height=0.28, gait_period=0.45)
    until(lambda: (probe.get("body_height"), probe.get("gait_period")) == (0.28, 0.45))

    assert probe.trigger("release").success and sim.get("control_mode") == 1  # it stays up
    assert probe.trigger("stop").success and "operator" in sim.state().estop
    assert "release" in probe.trigger("walk").message and probe.status().level == 2
    assert probe.trigger("release").success and not sim.state().estop

    def arrives(command, topic=TWIST, **fields):
        def has_arrived():
            probe.publish(*topic, **fields)
            return sim.state().command == pytest.approx(command)

        until(has_arrived)

    sim.pause()
    for bad in (math.nan, math.inf, 1e30):
        arrives([0.3, -0.1, 0.2], linear={"x": 0.3, "y": -0.1}, angular={"z": 0.2})
        arrives([0, 0, 0], linear={"x": 0.3}, angular={"z": bad})
    arrives([2, 0, 0.2], linear={"x": 10.0}, angular={"z": 1.0})
    node.process.send_signal(signal.SIGSTOP)
    assert sim.step(240).command[0] == 2 and not sim.step(20).command.any()
    node.process.send_signal(signal.SIGCONT)

    assert probe.set("enable_stamped_cmd_vel", True).successful
    probe = ros.probe()  # a node has one type on a topic
    stamped = "cmd_vel", "geometry_msgs/TwistStamped"
    stepped(sim, probe, 1000)
    old = {"header": {"stamp": {"sec": 1}}, "twist": {"linear": {"x": 0.4}}}
    until(lambda: probe.publish(*stamped, **old) or "old" in probe.told("warning"))
    assert not sim.state().command.any()
    arrives([0.4, 0, 0], stamped, twist={"linear": {"x": 0.4}})

    simulator.process.terminate()
    simulator.status()
    until(lambda: "Waiting" in probe.status().message)
    assert "is running" in probe.trigger("stand").message
    _, sim = simulate("--robot", "mini-cheetah")
    until(lambda: sim.get("swing_height") == 0.08 and probe.get("body_height") == 0.29)
    assert "FR_abad" in probe.take(*JOINTS).name and not sim.state().command.any()
    node.process.send_signal(signal.SIGINT)
    assert node.status() == 0 and "Traceback" not in node.output


def test_a_trajectory_is_checked_and_played(ros, simulate):
    _, sim = simulate(controller="trajectory")
    sim.set(go_home=True)
    ros.node()
    probe = ros.probe()

    def send(names, *points, **more):
        points = [{"positions": q, "time_from_start": {"nanosec": int(1e9 * t)}} for t, q in points]
        probe.publish(*TRAJECTORY, joint_names=names, points=points, **more)

    def angles():
        joints = probe.take(*JOINTS)
        return [joints.position[joints.name.index(name)] for name in names]

    names = ["RL_calf_joint", "FR_thigh_joint"]
    before = angles()
    for key, reason, given in [
        ("warning", "FR_thigh_joint", (["FR_thigh"], (1, [0.5]))),
        ("warning", "expected 2, one for each joint", (names, (1, [0.5]))),
        ("warning", "too long", (names, *[(1, [0.0] * 100)] * 500)),
        ("warning", "positions[0][0]", (names, (1, [math.nan, 0.5]))),
        ("notice", "would be at 1 rad", (names, (1, [1.0, 0.5]))),
        ("notice", "would turn at", (names, (0, [-2.5, 0.5]), (0.01, [-1.0, 0.5]))),
        ("notice", "must increase", (names, (1, [-2.0, 0.5]), (1, [-1.0, 0.5]))),
    ]:
        until(lambda: send(*given) or reason in probe.told(key))  # noqa: B023
    assert angles() == pytest.approx(before, abs=0.05)

    sim.pause()
    due = math.ceil(sim.state().time) + 1
    send(names, (0.5, [-2.2, 0.3]), (1.5, [-1.2, 1.2]), header={"stamp": {"sec": due}})
    stepped(sim, probe, 450)
    assert angles() == pytest.approx(before, abs=0.05)
    sim.resume()
    until(lambda: "has ended" in probe.told("notice"))
    assert angles() == pytest.approx([-1.2, 1.2], abs=0.05)
