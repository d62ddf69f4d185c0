"""The Microstrain and VectorNav drivers, against Cheetah-Software's bytes and the manuals'."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cheetah.records import Sensors
from robot.drivers.base import NEVER, DeviceError
from robot.drivers.imu import microstrain_codec as mip
from robot.drivers.imu import vectornav_codec
from robot.drivers.imu.microstrain import Microstrain
from robot.rig.format import ImuMount
from sim.emulators import microstrain as emulated
from tests.reference import vectors
from tests.robot.drivers.ports import Serial, opened


def microstrain():
    steps = vectors("imu-and-rc")["mip"]["setup_sequence"]
    return opened("mini-cheetah", "imu", Serial(bytes.fromhex(s["mock_reply_hex"]) for s in steps))


def vectornav():
    steps = vectors("imu-and-rc")["vectornav"]["setup_sequence"]
    return opened("cheetah-3", "imu", Serial(step["mock_reply"].encode() for step in steps))


def hear(imu, now, *packets):
    imu.port.unread += bytes.fromhex("".join(packets))
    imu.step(now)
    return imu.sample


def test_set_up_matches_byte_for_byte():
    cases = vectors("imu-and-rc")
    expected = [step["command_hex"] for step in cases["mip"]["setup_sequence"]]
    assert [request.hex() for request in microstrain().port.sent] == expected
    expected = [step["command"] for step in cases["vectornav"]["setup_sequence"]]
    assert [request.decode() for request in vectornav().port.sent] == expected


def test_the_manuals_examples():
    cases = vectors("imu-and-rc")
    for packet in map(bytes.fromhex, cases["mip"]["manual_examples"].values()):
        first, *others = mip.fields(packet)
        assert mip.PACKETS.is_valid(packet) and (others or mip.encode(packet[2], *first) == packet)
    sentence = cases["vectornav"]["manual_ascii_example"]
    assert vectornav_codec.encode(sentence[1:-3]).decode() == f"{sentence}\r\n"
    assert vectornav_codec.sentences(sentence.encode()) == [sentence[1:-3].split(",")]
    example = cases["vectornav"]["manual_example"]
    (w, x, y, z), _, _ = vectornav_codec.decode(bytes.fromhex(example["hex"])[2:].ljust(46))
    assert [x, y, z, w] == pytest.approx(example["first_four_floats"])


def test_microstrain_samples():
    cases = vectors("imu-and-rc")["mip"]
    for case in cases["data"]:
        imu, robot = microstrain(), case["robot"]
        assert hear(imu, 1.0, case["imu_packet_hex"]).time == NEVER  # half a sample is none
        sample = hear(imu, 2.0, case["filter_packet_hex"])
        if not case["sensor"]["valid"]:
            assert sample.time == NEVER
            continue
        sign = np.sign(np.dot(sample.quat, robot["quat_wxyz"]))
        assert sign * np.array(sample.quat) == pytest.approx(robot["quat_wxyz"], abs=1e-5)
        assert sample.omega_body == pytest.approx(robot["omega"], abs=1e-5)
        assert sample.accel_body == pytest.approx(robot["acc"], abs=1e-5)
        assert hear(imu, 3.0, cases["bad_checksum_hex"], case["filter_packet_hex"]).time == 1.0
        assert (imu.good, imu.bad) == (3, 1)


def test_vectornav_samples():
    cases, imu = vectors("imu-and-rc")["vectornav"], vectornav()
    flip, ned = np.diag([1, -1, -1]), np.array([[0, 1, 0], [1, 0, 0], [0, 0, -1]])
    for case in cases["data"]:
        sample = hear(imu, 1.0, case["hex"])
        expected = ned @ Rotation.from_quat(case["quat_xyzw"]).as_matrix() @ flip
        rotation = Rotation.from_quat(sample.quat, scalar_first=True).as_matrix()
        np.testing.assert_allclose(rotation, expected, atol=1e-5)
        assert sample.omega_body == pytest.approx(flip @ case["omega"], abs=1e-5)
        assert sample.accel_body == pytest.approx(flip @ case["acc"], abs=1e-5)
    assert hear(imu, 2.0, cases["bad_crc_hex"]).time == 1.0


def test_a_backlog_is_not_taken_for_new():
    imu, packet = vectornav(), vectors("imu-and-rc")["vectornav"]["data"][0]["hex"]
    hear(imu, 1.0, packet * 200)
    assert imu.good < 46 and not imu.port.unread


def test_a_refusal_is_named():
    unknown = mip.encode(mip.SYSTEM, mip.ACK, b"\x10\x01")
    refusal = mip.encode(mip.BASE, mip.ACK, b"\x02\x04")
    with pytest.raises(DeviceError, match=r"refuses to go idle \(failed"):
        opened("mini-cheetah", "imu", Serial([unknown, unknown, refusal]))
    with pytest.raises(DeviceError, match="answers VNRRG,01 with error 04"):
        opened("cheetah-3", "imu", Serial([vectornav_codec.encode("VNERR,04")]))


def test_set_up_gives_up_on_silence():
    imu = Microstrain(ImuMount(driver="microstrain", port="imu"), Serial())
    with pytest.raises(DeviceError, match=r"no answer .* at 921600 baud. Check its power"):
        imu.ask(b"?", lambda heard: None, wait=0.001)
    assert imu.port.sent == [b"?"] * 3


@pytest.mark.parametrize("is_newer", [False, True])
def test_a_microstrain_may_lack_the_optional_commands(is_newer):
    device, truth = emulated.Microstrain((0, -np.pi / 2, np.pi)), Sensors()
    device.is_newer = is_newer
    imu = opened("mini-cheetah", "imu", device)
    truth.quat, truth.omega_body = (1, 0, 0, 0), (0.1, 0.2, 0.3)
    device.sense(truth)
    imu.step(1.0)
    assert imu.sample.time == 1.0 and imu.sample.omega_body == pytest.approx(truth.omega_body)
