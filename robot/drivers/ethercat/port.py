"""Chain: EtherCAT slaves, through pysoem."""

import contextlib
import sys
from collections.abc import Sequence

from robot.drivers.base import DeviceError

_INIT = 1
_SAFE_OP = 4
_OP = 8
_ERROR = 0x10  # this flag is also its acknowledgement
_STATES = {0: "not answering", 1: "in INIT", 2: "in PRE-OP", 4: "in SAFE-OP", 8: "in OP"}
_SAFE_OP_WAIT = 8_000_000  # [µs]
_OP_WAIT = 50_000  # [µs] in each round
_OP_ROUNDS = 41
_LOOK_EVERY = 50  # short cycles between two looks at the states, which hold the GIL


class Chain:
    """Brings the slaves to OP with outputs of zero, and exchanges their process data."""

    def __init__(self, adapter: str, count: int, sizes: tuple[int, int], timeout: float) -> None:
        """Expect `count` slaves of these output and input `sizes` [bytes], or raise DeviceError."""
        import pysoem

        self.trouble: tuple[int, str] | None = None  # a slave that has left OP, and its state
        self.may_recover = False  # whether the outputs are harmless, so that it may return
        self._adapter = adapter
        self._timeout = round(1e6 * timeout)
        self._short_cycles = 0
        self._master = master = pysoem.Master()
        master.always_release_gil = True
        try:
            master.open(adapter)
        except ConnectionError:
            raise DeviceError(
                f"cannot open the network adapter {adapter}. Check that `ip link` lists it as up. "
                "EtherCAT needs raw sockets: run as root, or allow them with "
                f"`sudo setcap cap_net_raw+ep $(realpath {sys.executable})`"
            ) from None
        try:
            self._configure(count, sizes)
            self._start([bytes(sizes[0])] * count)
        except BaseException:
            self.close()
            raise

    def _configure(self, count: int, sizes: tuple[int, int]) -> None:
        master = self._master
        if (found := max(master.config_init(), 0)) != count:
            raise DeviceError(
                f"{self._adapter}: found {found} EtherCAT slaves; the rig needs {count}. "
                "Check the power and the cable of each: a missing one shifts the legs after it"
            )
        try:
            master.config_map()
        except Exception as error:  # pysoem's have no common base
            raise DeviceError(f"{self._adapter}: cannot map the process data: {error!r}") from None
        self._slaves = list(master.slaves)
        self._expected = master.expected_wkc
        for index, slave in enumerate(self._slaves):
            if (given := (len(slave.output), len(slave.input))) != sizes:
                raise DeviceError(
                    f"{self._adapter}: slave {index} ({slave.name}) takes {given[0]} bytes and "
                    f"gives {given[1]}; expected {sizes[0]} and {sizes[1]}. Check its firmware"
                )
        master.config_dc()

    def _start(self, outputs: list[bytes]) -> None:
        master = self._master
        if master.state_check(_SAFE_OP, _SAFE_OP_WAIT) == _SAFE_OP:
            self._cycle(outputs)
            master.state = _OP
            master.write_state()
            for _ in range(_OP_ROUNDS):
                self._cycle(outputs)
                if master.state_check(_OP, _OP_WAIT) == _OP:
                    return
        master.read_state()
        states = "; ".join(f"slave {i} is {self._state(i)}" for i in range(len(self._slaves)))
        raise DeviceError(f"{self._adapter}: no start: {states}. Switch the boards off and on")

    def exchange(self, outputs: Sequence[bytes], /) -> list[bytes] | None:
        """Run one cycle. Return each slave's inputs, or None if the working counter was low."""
        counter = self._cycle(outputs)
        if counter >= self._expected and not self.trouble:  # SAFE-OP counts too, but drives nothing
            self._short_cycles = 0
            return [slave.input for slave in self._slaves]
        if counter > 0:  # frames do come back, so asking is quick
            if self._short_cycles % _LOOK_EVERY == 0:
                self._look()
            self._short_cycles += 1
        return None

    def _cycle(self, outputs: Sequence[bytes]) -> int:
        for slave, output in zip(self._slaves, outputs, strict=True):
            slave.output = output
        self._master.send_processdata()
        return self._master.receive_processdata(self._timeout)

    def _look(self) -> None:
        self._master.read_state()
        self.trouble = None
        for index, slave in reversed(list(enumerate(self._slaves))):
            if slave.state != _OP:
                self.trouble = index, self._state(index)
            if self.may_recover and slave.state & ~_ERROR == _SAFE_OP:
                slave.state = slave.state if slave.state & _ERROR else _OP
                slave.write_state()

    def _state(self, index: int) -> str:
        slave = self._slaves[index]
        name = _STATES.get(slave.state & ~_ERROR, f"in state {slave.state}")
        return f"{name}, with status code {slave.al_status:#06x}" if slave.state & _ERROR else name

    def close(self) -> None:
        """Take the slaves out of OP, and close the adapter."""
        with contextlib.closing(self._master) as master:
            master.state = _INIT
            master.write_state()
