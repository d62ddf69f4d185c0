"""A laptop and a robot's computer, as network namespaces with a cable between them."""

import contextlib
import shutil
import subprocess

import pytest
import yaml

from tests.programs import until

_UNSHARE = ["unshare", "--map-root-user", "--net"]
_TIMEOUTS = {"sensor_timeout": 1, "command_timeout": 1, "radio_timeout": 2, "panel_timeout": 2}


class Cable(contextlib.ExitStack):
    """`laptop` and `robot` are prefixes that run a command there. Each has an adapter eth0."""

    def __enter__(self):
        tools = all(map(shutil.which, ["unshare", "nsenter", "ip"]))
        if not tools or subprocess.call([*_UNSHARE, "true"], stderr=subprocess.DEVNULL):
            pytest.skip("needs iproute2, and the privilege to make a network namespace")
        _, self.laptop = self._hold(_UNSHARE)
        pid, self.robot = self._hold([*self.laptop, "unshare", "--net"])
        ip(self.laptop, f"link add eth0 type veth peer name eth0 netns {pid}")
        for number, side in enumerate((self.laptop, self.robot), 1):
            ip(side, f"address add 192.0.2.{number}/24 dev eth0")
            ip(side, "link set eth0 up")
            ip(side, "link set lo up")
        return self

    def route_multicast(self):
        for side in (self.laptop, self.robot):
            ip(side, "route replace 224.0.0.0/4 dev eth0")

    def cut(self):
        ip(self.laptop, "link set eth0 down")

    def mend(self):
        ip(self.laptop, "link set eth0 up")
        self.route_multicast()

    def _hold(self, command):
        holder = self.enter_context(
            subprocess.Popen([*command, "cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        )
        holder.stdin.write(b"\n")
        holder.stdin.flush()
        assert holder.stdout.readline(), "the namespace was not made"
        enter = ["nsenter", f"--target={holder.pid}", "--user", "--net", "--preserve-credentials"]
        return holder.pid, enter


def ip(side, words):
    return subprocess.check_output([*side, "ip", *words.split()], text=True)


def emulate(start, side, rig, *options):
    """Start an emulated robot, and give its rig time-outs that a busy machine can keep."""
    program = start("cheetah-sim", "emulate", "--write-rig", rig, *options, prefix=side)
    program.expect("Ready.")
    until(rig.exists)
    rig.write_text(yaml.safe_dump(yaml.safe_load(rig.read_text()) | {"safety": _TIMEOUTS}))
    return program
