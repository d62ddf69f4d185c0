"""A robot and its panels in one thread, on a network and a clock that a test controls."""

import itertools
import random

from cheetah import load_robot
from cheetah.parameters import Parameters, parameter
from cheetah.records import LegCommands, Operator, Report, Sensors
from robot.panel.lcm.keys import own_key
from robot.panel.lcm.link import RobotLink
from robot.panel.server import PanelServer
from robot.parameters.sets import RunnerParameters

STEP = 0.005  # [s]
MODES = {0: "Passive", 1: "StandUp"}


class Mine(Parameters):
    depth: float = parameter(0.2, "How deep to squat", "m", ge=0, le=0.5)
    Kp_body: tuple[float, float, float] = (1.0, 2.0, 3.0)
    use_wbc: bool = True


class Robot:
    """A RobotAccess that notes what it is told."""

    def __init__(self, clock):
        self.robot, self._clock = load_robot("m"), clock
        self.sensors, self.operator = Sensors(), Operator()
        self.commands, self.report = LegCommands(), Report()
        self.channels, self.delivered = [], []
        self.signal_names, self.edits, self.beats = [], [], []
        self.status = {"motors": "off", "cause": "", "in_charge": "", "timing": {}}
        self.status |= {"radio": False, "dry_run": False}
        self._parameters = RunnerParameters(Mine, MODES, self.robot)
        self.controller = {"controller": "Mine", "modes": list(MODES.items())}
        self.controller["parameters"] = self._parameters.describe()

    def set(self, values):
        self._parameters.apply(values)
        self.edits.append(values)
        self.controller["parameters"] = self._parameters.describe()
        if "control_mode" in values:
            on = self._parameters.robot.current.control_mode
            self.status |= {"motors": "on" if on else "off", "in_charge": "panel" if on else ""}

    def deliver(self, channel, data):
        self.delivered.append((channel, data))

    def drive(self, operator):
        self.operator.assign(operator)
        self.beats.append(self._clock())
        if operator.estop and self.status["motors"] == "on":
            self.status["motors"] = "damping"


class Bus:
    def __init__(self, world, channels):
        self.channels, self.waiting, self._world = channels, [], world
        self.deaf = self.mute = False
        self.delay = 0.0  # [s] added to what it sends

    def send(self, channel, data):
        world = self._world
        world.sent.append((channel, data))
        for bus in world.buses * (not self.mute):
            for _ in range(world.copies * (channel in bus.channels and not bus.deaf)):
                if world.random.random() >= world.loss:
                    due = world.now + self.delay + world.jitter * world.random.random()
                    bus.waiting.append((due, channel, data))

    def take(self):
        due = sorted(each for each in self.waiting if each[0] <= self._world.now)
        self.waiting = [each for each in self.waiting if each[0] > self._world.now]
        return [each[1:] for each in due]


class Panel:
    def __init__(self, world, link):
        self.link, self.bus, self._world = link, world.buses[-1], world
        self.topics, self.heard, self.answers, self._numbers = {}, [], {}, itertools.count()
        world.polled.append(self)

    def poll(self):
        for message in self.link.poll():
            if "topic" in message:
                self.topics[message["topic"]] = message["data"]
                self.heard.append((message["topic"], message["data"]))
            else:
                assert message["id"] not in self.answers
                self.answers[message["id"]] = message

    def send(self, op, **arguments):
        self.link.ask(number := next(self._numbers), op, arguments)
        return number

    def ask(self, op, **arguments):
        number = self.send(op, **arguments)
        self._world.until(lambda: number in self.answers)
        return self.answers[number]

    def set(self, **values):
        return self.ask("set", values=values)


class World:
    def __init__(self):
        self.now, self.random = 100.0, random.Random(0)
        self.loss, self.jitter, self.copies = 0.0, 0.0, 1
        self.buses, self.polled, self.sent = [], [], []
        self.robot = self.server = None

    def clock(self):
        return self.now

    def open_bus(self, url, channels):
        self.buses.append(Bus(self, channels))
        return self.buses[-1]

    def start_robot(self, key=None, admits_original=False):
        """Without a `key`, it shares this user's settings with the panels."""
        self.robot = Robot(self.clock)
        self.server = PanelServer(
            self.robot, "memq://", key or own_key(), admits_original, self.open_bus, self.clock
        )
        self.polled.append(self.server)

    def panel(self, drives=True):
        panel = Panel(self, RobotLink("memq://", drives, self.open_bus, self.clock))
        if self.server:
            self.until(lambda: "state" in panel.topics)
            self.run(0.1)
        return panel

    def run(self, seconds):
        for _ in range(round(seconds / STEP)):
            self.now += STEP
            if self.server:
                self.robot.report.time += STEP
                self.server.on_tick()
            for each in self.polled:
                each.poll()

    def until(self, condition):
        end = self.now + 10
        while not condition():
            assert self.now < end
            self.run(STEP)
