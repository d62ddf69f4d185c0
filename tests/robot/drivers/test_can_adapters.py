"""Adapters behind the real python-can, whose own encoding is the second opinion on ours."""

import os
import socket
import time
import tty

import can
import pytest
from can.interfaces.socketcan.socketcan import build_can_frame, dissect_can_frame

from robot.drivers.base import DeviceError
from robot.drivers.can.adapters import ERROR, Adapter, SocketCanAdapter, adapter_for
from tests.programs import until
from tests.robot.drivers.ports import Can, content, opened

FRAMES = [(1, bytes.fromhex("7fff7ff0000007ff")), (0x7FF, bytes.fromhex("01aabb0daa0a"))]


def message(identifier, data, **flags):
    return can.Message(0.0, identifier, False, data=data, **flags)


def reply(motor, position):
    return bytes([motor]) + position.to_bytes(2) + bytes.fromhex("7ff7ff")


@pytest.fixture
def line():
    """The adapter's end of a serial line, and the path of the host's."""
    ours, theirs = os.openpty()
    tty.setraw(theirs)
    yield ours, os.ttyname(theirs)
    os.close(ours)
    os.close(theirs)


def read_until(file, end):
    data = b""
    while not data.endswith(end):
        data += os.read(file, 4096)
    return data


@pytest.mark.parametrize("interface, end", [("slcan", b"0A\r"), ("serial", b"\x0a\xbb")])
def test_a_line_has_python_cans_bytes_however_they_are_split(line, interface, end):
    far, path = line
    with can.Bus(path, interface, sleep_after_open=0, timeout=0) as bus:
        if interface == "slcan":
            read_until(far, b"O\r")
        adapter = adapter_for(bus, path)
        for frame in FRAMES:
            bus.send(message(*frame))
        expected = read_until(far, end)
        assert adapter.send(FRAMES) == 2 and read_until(far, end) == expected
        heard = []
        for byte in b"\xaa\xffz\r" + expected:
            os.write(far, bytes([byte]))
            heard += adapter.receive()
        until(lambda: heard.extend(adapter.receive()) or len(heard) == 2)
    assert heard == FRAMES


def test_socketcan_has_python_cans_bytes():
    host, kernel = socket.socketpair(type=socket.SOCK_DGRAM)
    with host, kernel:
        adapter = SocketCanAdapter(host)
        assert adapter.send(FRAMES) == 2
        assert [dissect_can_frame(kernel.recv(99))[::3] for _ in FRAMES] == FRAMES
        for each in (message(*FRAMES[1]), message(0x40, bytes(8), is_error_frame=True)):
            kernel.send(build_can_frame(each))
        assert adapter.receive() == [FRAMES[1], (ERROR | 0x40, bytes(8))]
        assert adapter.send(FRAMES * 2000) < 4000 and adapter.receive() == []


def test_a_lawicel_adapters_acknowledgements_leave_no_backlog(line):
    far, path = line
    rig = content("mini-cheetah-can")
    options = {"interface": "slcan", "sleep_after_open": 0}
    rig["buses"]["HL"] = {"driver": "can", "port": path, "options": options}
    driver = opened(rig, "HL", None, 0.002)
    for step in range(100):
        driver.step(0.002 * step)
        os.read(far, 4096)
        lines = [f"z\rt0006{reply(motor, 40000 + step).hex()}\r" for motor in (1, 2, 3)]
        os.write(far, "".join(lines).encode())
        until(lambda: driver.port.serialPortOrig.in_waiting)
    driver.step(0.2)
    driver.close()
    assert driver.readings.q[0] == pytest.approx(40099 * 25 / 65535 - 12.5, abs=1e-6)


def test_nor_on_any_interface_that_gives_none_for_them():
    driver = opened("mini-cheetah-can", "HL", Can(), 0.002)
    driver.port.unread += [None] * 3 + [message(0, reply(motor, 40000)) for motor in (1, 2, 3)]
    driver.step(1.0)
    assert not driver.port.unread and (driver.readings.time == 1.0).all()


def test_what_has_waited_is_not_taken_for_new():
    driver = opened("mini-cheetah-can", "HL", Can(), 0.002)
    driver.step(1.0)
    driver.port.unread += [message(0, reply(1, 40000))] * 1000
    now = 1.5
    while driver.port.unread:
        driver.step(now := now + 0.002)
        assert driver.readings.time[0] < 1.005
    driver.port.unread.append(message(0, reply(1, 40000)))
    driver.step(now := now + 0.002)
    assert driver.readings.time[0] == now


def test_an_interface_that_must_wait_is_refused():
    class Waiting(Can):
        def recv(self, timeout=None):
            time.sleep(0.001)  # as gs_usb does

    with pytest.raises(DeviceError, match=r"waits whenever it is read.*socketcan"):
        opened("mini-cheetah-can", "HL", Waiting(), 0.002)
    assert type(adapter_for(Can(), "can0")) is Adapter
