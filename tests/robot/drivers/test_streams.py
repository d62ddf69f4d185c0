"""Properties of the stream parsers: split, corrupt and random bytes."""

import binascii
import random

import pytest

from robot.drivers.imu import microstrain_codec as mip_codec
from robot.drivers.imu import vectornav_codec
from robot.drivers.imu.microstrain import Microstrain
from robot.drivers.imu.vectornav import VectorNav
from robot.drivers.packets import PacketStream
from robot.drivers.radio import sbus_codec
from robot.drivers.radio.sbus import Sbus
from robot.rig.format import ImuMount
from tests.robot.drivers.ports import Serial

SEEDS = range(40)


def mip_packet(rng):
    kind = rng.choice([mip_codec.IMU_DATA, mip_codec.FILTER_DATA])
    data = rng.choice([rng.randbytes(rng.choice([0, 12, 18, 40])), b"\x75\x65" * 6])
    return mip_codec.encode(kind, rng.randrange(3, 6), data)


def vectornav_packet(rng):
    body = b"\x01\x30\x01" + rng.choice([b"\xfa\x01\x30\x01", b"data"]) + rng.randbytes(36)
    return b"\xfa" + body + binascii.crc_hqx(body, 0).to_bytes(2)


def sbus_frame(rng):
    """Its data is full of the bytes that begin and end a frame."""
    data = bytes(rng.choice([0x0F, 0, rng.randrange(256), rng.randrange(256)]) for _ in range(22))
    return b"\x0f" + data + bytes([rng.randrange(4), rng.choice([0, 4])])


def pieces(rng, data):
    while data:
        size = rng.choice([1, 2, 7, 30, 200])
        yield data[:size]
        data = data[size:]


def damaged(rng, packet):
    at = rng.randrange(1, len(packet))
    flipped = bytes([packet[at] ^ 1 << rng.randrange(8)])
    return rng.choice(
        [packet[:at], packet[at:], packet[:at] + flipped + packet[at + 1 :], rng.randbytes(at)]
    )


FORMATS = [(mip_codec.PACKETS, mip_packet), (vectornav_codec.PACKETS, vectornav_packet)]


@pytest.mark.parametrize("packets, make", FORMATS)
def test_every_whole_packet_is_found_and_no_other(packets, make):
    for rng in map(random.Random, SEEDS):
        whole, stream = [make(rng) for _ in range(30)], PacketStream(packets)
        noise = [damaged(rng, make(rng)) if rng.random() < 0.4 else b"" for _ in whole]
        data = b"".join(map(bytes.__add__, noise, whole)) + bytes(261)
        found = [packet for piece in pieces(rng, data) for packet in stream.feed(piece)]
        assert found == whole and stream.bad


def test_sbus_frames_may_come_in_any_pieces():
    for rng in map(random.Random, SEEDS):
        frames, stream, found = [sbus_frame(rng) for _ in range(20)], sbus_codec.FrameStream(), []
        for frame in frames:
            for piece in (b"", *pieces(rng, frame), b""):
                found += stream.feed(piece)
        assert found == [*map(sbus_codec.decode, frames)] and not stream.bad


@pytest.mark.parametrize("pause", [[b""], []], ids=["with pauses", "back to back"])
def test_sbus_resynchronises(pause):
    for rng in map(random.Random, SEEDS):
        frames, stream, found = [sbus_frame(rng) for _ in range(60)], sbus_codec.FrameStream(), []
        sent = [*frames[:10], damaged(rng, frames[10]), *frames[11:]]
        for piece in (piece for frame in sent for piece in (*pieces(rng, frame), *pause)):
            found += stream.feed(piece)
        recovered = frames[15:] if pause else frames[40:]
        assert found[-len(recovered) :] == [*map(sbus_codec.decode, recovered)]


@pytest.mark.parametrize(
    "kind, make", [(Microstrain, mip_packet), (VectorNav, vectornav_packet), (Sbus, sbus_frame)]
)
def test_no_bytes_make_a_driver_raise_or_hoard(kind, make):
    rng, driver = random.Random(1), kind(ImuMount(driver="any", port="any"), Serial())
    for step in range(1500):
        packet = make(rng)
        driver.port.unread += rng.choice([b"", packet, damaged(rng, packet), rng.randbytes(300)])
        driver.step(0.002 * step)
        assert (driver._held if kind is Microstrain else len(driver._stream._rest)) < 600
    assert driver.good and driver.bad


def test_the_microstrains_kernel_finds_the_packets_that_a_packet_stream_does():
    for rng in map(random.Random, SEEDS):
        driver = Microstrain(ImuMount(driver="microstrain", port="imu"), Serial())
        stream, found = PacketStream(mip_codec.PACKETS), 0
        packets = [mip_packet(rng) for _ in range(30)]
        data = b"".join(damaged(rng, each) if rng.random() < 0.3 else each for each in packets)
        for piece in pieces(rng, data):
            driver.port.unread = piece
            driver.step(1.0)
            found += len(stream.feed(piece))
            assert driver.good == found
        assert bool(driver.bad) == bool(stream.bad)
