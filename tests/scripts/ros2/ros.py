"""Starting the node, and speaking ROS to it through programs/probe.py."""

import contextlib
import json
import select
import subprocess
from pathlib import Path
from types import SimpleNamespace

from tests.programs import PATIENCE

ROOT = Path(__file__).parents[3]
PYTHON = ROOT / ".venv-ros/bin/python"
PACKAGE = ROOT / "scripts/ros2/cheetah_ros"
PROGRAMS = Path(__file__).with_name("programs")
_TYPES = {bool: (1, "bool"), int: (2, "integer"), float: (3, "double"), str: (4, "string")}
_TYPES[list] = 8, "double_array"


class Ros(contextlib.ExitStack):
    """Programs run on the robot's side of the cable, unless another is given."""

    def __init__(self, cable, start):
        super().__init__()
        self._cable, self._start = cable, start

    def node(self, *arguments, with_tf=False):
        path = f"PYTHONPATH={PACKAGE}" + f":{PROGRAMS}" * with_tf
        prefix = [*self._cable.robot, "env", path]
        return self._start(PYTHON, "-m", "cheetah_ros", *arguments, prefix=prefix)

    def program(self, path):
        return self._start(PYTHON, path, prefix=self._cable.robot)

    def probe(self, side=None, *settings):
        command = [*(side or self._cable.robot), "env", *settings, PYTHON, PROGRAMS / "probe.py"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        process = self.enter_context(subprocess.Popen(command, text=True, **pipes))
        self.callback(process.kill)
        return Probe(process)


class Probe:
    def __init__(self, process):
        self._process = process
        self.namespace = ""

    def do(self, *call):
        print(json.dumps(call), file=self._process.stdin, flush=True)
        assert select.select([self._process.stdout], [], [], PATIENCE)[0], f"no answer to {call}"
        line = self._process.stdout.readline()
        return json.loads(line, object_hook=lambda fields: SimpleNamespace(**fields))

    def take(self, topic, kind, latched=False, patience=None):
        return self.do("take", self._named(topic), kind, latched, patience)

    def publish(self, topic, kind, **fields):
        self.do("publish", self._named(topic), kind, fields)

    def trigger(self, service):
        return self.do("call", self._named(service), "std_srvs/Trigger", {})

    def status(self):
        return self.take("diagnostics", "diagnostic_msgs/DiagnosticArray").status[0]

    def told(self, key):
        return {each.key: each.value for each in self.status().values}.get(key, "")

    def set(self, name, value):
        number, field = _TYPES[type(value)]
        given = {"name": name, "value": {"type": number, f"{field}_value": value}}
        return self._parameters("set_parameters", "SetParameters", parameters=[given]).results[0]

    def get(self, name):
        fields = dict(_TYPES.values())
        values = self._parameters("get_parameters", "GetParameters", names=[name]).values
        has_value = values and values[0].type
        return getattr(values[0], f"{fields[values[0].type]}_value") if has_value else None

    def describe(self, name):
        return self._parameters("describe_parameters", "DescribeParameters", names=[name])

    def _parameters(self, service, kind, **fields):
        return self.do("call", self._named(f"cheetah/{service}"), f"rcl_interfaces/{kind}", fields)

    def _named(self, name):
        return name if name.startswith("/") else f"{self.namespace}/{name}"


def xyz(vector):
    return [vector.x, vector.y, vector.z]


def xyzw(quaternion):
    return [*xyz(quaternion), quaternion.w]


def seconds(stamp):
    return stamp.sec + 1e-9 * stamp.nanosec
