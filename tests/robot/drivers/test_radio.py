"""SBUS frames and the Taranis's mapping, against Cheetah-Software's."""

import pytest

from robot.drivers.base import NEVER, RadioFrame
from robot.drivers.radio import sbus_codec
from robot.drivers.radio.taranis import Taranis
from tests.reference import vectors
from tests.robot.drivers.ports import Serial, opened

# The original's radio modes. We prepare a backflip, and stand on two legs, in balance stand.
CONTROL_MODES = {0: 0, 12: 6, 3: 3, 11: 4, 6: 8, 4: 3, 5: 9, 20: 3, 21: 3}


def frame(count, flags=0):
    bits = sum(count << 11 * channel for channel in range(16))
    return b"\x0f" + bits.to_bytes(22, "little") + bytes([flags, 0])


def hear(radio, now, data):
    radio.step(now)
    radio.port.unread = data
    radio.step(now)
    radio.step(now)
    return radio.frame


def test_frames_match():
    for case in vectors("imu-and-rc")["sbus"]:
        decoded = sbus_codec.decode(bytes.fromhex(case["hex"]))
        assert list(decoded.channels) == case["channels"]
        assert decoded[1:] == tuple(case[name] for name in decoded._fields[1:])


def test_the_taranis_asks_for_what_it_did():
    taranis, (*cases, one_count_off) = Taranis(), vectors("imu-and-rc")["taranis_sequence"]

    def read(case):
        counts = sbus_codec.decode(bytes.fromhex(case["hex"])).channels
        assert list(counts[:12]) == case["channels_0_to_11"]
        return taranis.read(RadioFrame(0.0, tuple(map(sbus_codec.analogue, counts))))

    for case in cases:
        request, mode = read(case), case["mode"]
        assert request.parameters["control_mode"] == CONTROL_MODES[mode], case["name"]
        assert request.run == (mode != 0)
        (forward, left, _), yaw = case["v_des"], -case["omega_des"][2]
        walks = mode in (11, 6)
        assert request.velocity == pytest.approx(
            (forward, left / 2, yaw) if walks else (0, 0, 0), abs=1e-5
        )
        if walks:
            assert request.parameters["cmpc_gait"] == case["gait"]
            assert request.height == pytest.approx(case["height_variation"], abs=1e-5)
        if mode == 3:
            (roll, pitch), (yaw, height) = request.left_stick, request.right_stick
            expected = *case["rpy_des"], case["height_variation"]
            assert (roll, pitch, yaw, height) == pytest.approx(expected, abs=1e-5)
    assert read(one_count_off).run


def test_one_damaged_frame_moves_no_switch():
    radio = opened("mini-cheetah", "radio", Serial())
    assert hear(radio, 0.0, frame(172)).time == NEVER
    for step, count in enumerate([172, 172, 1811, 172, 172], 1):
        assert hear(radio, 0.01 * step, frame(count)).channels[8] <= 0
    assert radio.frame == (0.05, (-1.0,) * 16, False)


def test_a_lost_frame_is_not_fresh_and_failsafe_is_off():
    radio = opened("mini-cheetah", "radio", Serial())
    for step in range(3):
        hear(radio, 0.01 * step, frame(1811))
    assert hear(radio, 0.03, frame(1811, flags=4)).time == 0.02
    assert Taranis().read(radio.frame).run
    assert not Taranis().read(hear(radio, 0.04, frame(1811, flags=12))).run
