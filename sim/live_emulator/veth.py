"""EtherCAT on a pair of virtual Ethernet adapters."""

import contextlib
import select
import shutil
import socket
import subprocess

from robot.process.messages import LinkError
from sim.emulators.ethercat_slave import Segment
from sim.emulators.ti_board import TiChain
from sim.live_emulator.ports import Line, PortServer

_ETHERCAT = 0x88A4  # its EtherType
_LONGEST_FRAME = 1518  # [bytes]
_NO_PRIVILEGE = """\
EtherCAT needs a veth pair and raw sockets. Run this and the controller with sudo, or start both
from one shell that has a network of its own: unshare --map-root-user --net"""


class EthercatLine(Line):
    """For pysoem, which opens one adapter. The slaves are behind the other."""

    def __init__(self, board: PortServer, role: str, chain: TiChain) -> None:
        digest = board.path(role).stem[:7]
        number = role.removeprefix("bus")
        self.port = f"ecat{digest}m{number}"
        self.options = {}
        ours = f"ecat{digest}s{number}"
        self._segment = Segment(chain)
        try:
            self._socket = board.enter_context(socket.socket(socket.AF_PACKET, socket.SOCK_RAW))
        except PermissionError:
            raise LinkError(f"no raw socket is allowed. {_NO_PRIVILEGE}") from None
        self._remove()  # one that a crash has left
        _ip("add", self.port, "type", "veth", "peer", "name", ours)
        board.callback(self._remove)
        for adapter in (self.port, ours):
            _ip("set", adapter, "up")
        self._socket.bind((ours, _ETHERCAT))
        self._socket.setblocking(False)
        self._waiting = select.poll()
        self._waiting.register(self._socket, select.POLLIN)
        board.readers[self._socket.fileno()] = self._pass_frame

    def _pass_frame(self) -> None:
        with contextlib.suppress(OSError):  # somebody has taken an adapter down
            sent = self._socket.recv(_LONGEST_FRAME)
            # A master sends the next only when it has given up on the last. It would take late
            # answers for new ones, from boards whose loops have stopped.
            while self._waiting.poll(0):
                sent = self._socket.recv(_LONGEST_FRAME)
            if self.plugged and (returned := self._segment.process(sent)):
                self._socket.send(returned)

    def _remove(self) -> None:
        with contextlib.suppress(LinkError):
            _ip("delete", self.port)


def _ip(*arguments: str) -> None:
    program = shutil.which("ip") or shutil.which("ip", path="/usr/sbin:/sbin")
    if not program:
        raise LinkError("EtherCAT needs the program `ip`: sudo apt install iproute2")
    done = subprocess.run([program, "link", *arguments], capture_output=True, text=True)
    if done.returncode:
        raise LinkError(f"`ip link {arguments[0]}` failed: {done.stderr.strip()}. {_NO_PRIVILEGE}")
