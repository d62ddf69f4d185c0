"""A log as a ROS 2 bag, read back by a library that shares nothing with its writer."""

import collections
import gzip
from pathlib import Path

import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation

from cheetah import Robot, load_robot
from cheetah.model.description import Visual
from cheetah.model.exporting.ros import robot_description
from robot import read_log
from sim.engine.run import simulate
from tests.robot.log.test_tools import tool
from tests.scripts.ros2.ros import seconds, xyz, xyzw

pytest.importorskip("rosbags")
reading = pytest.importorskip("mcap_ros2.reader")


def read_bag(folder):
    topics = collections.defaultdict(list)
    for each in reading.read_ros2_messages(folder / f"{folder.name}.mcap"):
        topics[each.channel.topic].append(each.ros_msg)
    return topics


def test_the_bag_has_the_logs_values_and_every_links_frame(tmp_path):
    pinocchio = pytest.importorskip("pinocchio")
    events = [
        {"set": {"control_mode": 4}, "velocity": [0.5, 0, 0.8]},
        {"at": 0.9, "fault": "imu_silent"},
    ]
    scenario = {"robot": "go2", "duration": 1, "start": {"yaw": 1.0}, "events": events}
    simulate(scenario, path := tmp_path / "run.lcmlog")
    tool("export", path, "-o", tmp_path / "bag", "--from", 0.6)
    log = read_log(path, start=0.6)
    bag = read_bag(tmp_path / "bag")
    joints, imu, odom = bag["/joint_states"], bag["/imu"], bag["/odom"]
    for topic in (joints, imu, odom):
        assert [seconds(each.header.stamp) for each in topic] == pytest.approx(log["t"], abs=1e-9)
    assert [seconds(each.clock) for each in bag["/clock"]] == pytest.approx(log["t"], abs=1e-9)
    assert joints[0].name[:3] == ["FR_hip_joint", "FR_thigh_joint", "FR_calf_joint"]
    for field, ours in (("position", "q"), ("velocity", "qd"), ("effort", "tau")):
        unitrees = (log[f"sensors.{ours}"] * [1, -1, -1]).reshape(-1, 12)
        np.testing.assert_array_equal([getattr(each, field) for each in joints], unitrees)
    for values, ours in [
        ([np.roll(xyzw(each.orientation), 1) for each in imu], "sensors.quat"),
        ([xyz(each.angular_velocity) for each in imu], "sensors.omega_body"),
        ([xyz(each.linear_acceleration) for each in imu], "sensors.accel_body"),
        ([xyz(each.pose.pose.position) for each in odom], "report.position"),
        ([np.roll(xyzw(each.pose.pose.orientation), 1) for each in odom], "report.quat"),
    ]:
        np.testing.assert_array_equal(values, log[ours])
    R = Rotation.from_quat([xyzw(each.pose.pose.orientation) for each in odom])
    for part, ours in (("linear", "report.v_world"), ("angular", "report.omega_world")):
        in_world = R.apply([xyz(getattr(each.twist.twist, part)) for each in odom])
        np.testing.assert_allclose(in_world, log[ours], atol=1e-12)
    assert [each.status[0].level for each in bag["/diagnostics"]] == [0, 2]

    model = pinocchio.buildModelFromXML(bag["/robot_description"][0].data)
    angles = dict(zip(joints[0].name, joints[0].position, strict=True))
    data = model.createData()
    pinocchio.framesForwardKinematics(model, data, np.array([angles[n] for n in model.names[1:]]))
    frame = {each.name: data.oMf[i] for i, each in enumerate(model.frames)}
    trunk, *links = bag["/tf"][0].transforms + bag["/tf_static"][0].transforms
    assert (trunk.header.frame_id, trunk.child_frame_id, len(links)) == ("odom", "base_link", 18)
    assert xyz(trunk.transform.translation) == log["report.position"][0].tolist()
    for each in links:
        pose = xyz(each.transform.translation) + xyzw(each.transform.rotation)
        expected = frame[each.header.frame_id].inverse() * frame[each.child_frame_id]
        assert pinocchio.XYZQUATToSE3(np.array(pose)).isApprox(expected, 1e-9)

    (metadata,) = yaml.safe_load((tmp_path / "bag/metadata.yaml").read_text()).values()
    for entry in metadata["topics_with_message_count"]:
        topic = entry["topic_metadata"]
        (qos,) = yaml.safe_load(topic["offered_qos_profiles"])
        assert entry["message_count"] == len(bag[topic["name"]])
        assert (qos["durability"] == 1) == (topic["name"] in ("/robot_description", "/tf_static"))


def test_a_bag_replaces_only_a_bag_of_a_log(trot, tmp_path):
    bag = tmp_path / "bag"
    for end, count in ((0.1, 51), (0.02, 11)):
        tool("export", trot[0], "-o", bag, "--to", end)
        assert len(read_bag(bag)["/odom"]) == count
    assert "--only" in tool("export", trot[0], "-o", bag, "--only", "report", status=2)
    assert "ends at 2 s" in tool("export", trot[0], "-o", bag, "--from", 9, status=2)
    assert "no folder" in tool("export", trot[0], "-o", tmp_path / "no/bag", status=2)
    (bag / "metadata.yaml").write_text("rosbag2_bagfile_information: {}")  # as ROS recorded it
    (tmp_path / "notes").write_text("mine")
    before = {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    for out in (bag, tmp_path, tmp_path / "notes"):
        assert "Choose another name" in tool("export", trot[0], "-o", out, status=2)
    assert before == {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}


def test_a_log_of_the_first_release_makes_a_bag(tmp_path):
    packed = Path(__file__).with_name("first-release.lcmlog.gz").read_bytes()
    (path := tmp_path / "old.lcmlog").write_bytes(gzip.decompress(packed))
    tool("export", path, "-o", tmp_path / "bag")
    joints = read_bag(tmp_path / "bag")["/joint_states"]
    assert len(joints) == len(read_log(path)["t"]) and not joints[-1].effort


def test_meshes_have_urls_and_missing_ones_give_way_to_shapes(tmp_path):
    (mesh := tmp_path / "my trunk.stl").touch()
    visuals = {"trunk": (Visual(shape="mesh", file=str(mesh), size=(1, 1, 1)),)}
    robot = Robot(load_robot("go2").description.model_copy(update={"visuals": visuals}))
    assert f'filename="{mesh.as_uri()}"' in robot_description(robot)
    mesh.unlink()
    urdf = robot_description(robot)
    assert "<mesh" not in urdf and urdf.count("<visual>") == urdf.count("<collision>") > 12
