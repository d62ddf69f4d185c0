"""Ports that record what a driver sends, and answer as a test says."""

import collections

import numpy as np

from cheetah.files.reader import read_yaml
from cheetah.files.shipped import find_file
from robot.drivers.base import MotorCommands
from robot.drivers.registry import build_drivers
from robot.rig.format import make_rig

PERIOD = 1e-4  # drivers sleep for a period when they open and close


def content(rig):
    return read_yaml(find_file("rig", rig))


def opened(rig, name, port, period=PERIOD):
    """Return one driver of a shipped rig, or of a rig's content, on `port`."""
    rig = make_rig(content(rig) if isinstance(rig, str) else rig)
    driver = dict(build_drivers(rig, period, {name: port}))[name]
    driver.open()
    return driver


def enable(driver, targets=0.0):
    targets = np.broadcast_to(targets, driver.commands.targets.shape)
    driver.commands = MotorCommands(targets, True)
    for step in range(20):
        driver.step(0.002 * step)
        if driver.is_enabled:
            return driver
    raise AssertionError("it never became enabled")


class Spi:
    def __init__(self, reply=bytes(132)):
        self.reply, self.sent = reply, []

    def xfer2(self, data):
        self.sent.append(bytes(data))
        return list(self.reply)

    def close(self):
        pass


class Can:
    def __init__(self):
        self.sent, self.unread = [], collections.deque()

    def send(self, message, timeout=None):
        self.sent.append((message.arbitration_id, bytes(message.data)))

    def recv(self, timeout=None):
        return self.unread.popleft() if self.unread else None

    def shutdown(self):
        pass

    def to(self, motor_id):
        return [data.hex() for identifier, data in self.sent if identifier == motor_id]


class Chain:
    def __init__(self, inputs=None):
        self.inputs, self.sent = inputs, []

    def exchange(self, outputs):
        self.sent.append(list(outputs))
        return self.inputs

    def close(self):
        pass


class Serial:
    def __init__(self, answers=None):
        self.answers, self.sent, self.unread = list(answers or ()), [], b""

    def write(self, data):
        self.sent.append(data)
        self.unread += self.answers.pop(0) if self.answers else b""

    def read(self, size):
        data, self.unread = self.unread[:size], self.unread[size:]
        return data

    def close(self):
        pass
