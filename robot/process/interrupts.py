"""Holding back Ctrl-C for the moment in which it would lose what has been recorded."""

import contextlib
import signal
import threading
from collections.abc import Iterator

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextlib.contextmanager
def uninterrupted() -> Iterator[None]:
    """Raise KeyboardInterrupt only after the block. A second one is not held back."""
    heard = False

    def hear(*_: object) -> None:
        nonlocal heard
        if heard:  # the block may be waiting for a pipe that nobody reads
            raise KeyboardInterrupt
        heard = True

    raising = [each for each in _SIGNALS if signal.getsignal(each) is signal.default_int_handler]
    with contextlib.ExitStack() as stack:
        for number in raising if threading.current_thread() is threading.main_thread() else ():
            stack.callback(signal.signal, number, signal.default_int_handler)
            signal.signal(number, hear)
        yield
    if heard:
        raise KeyboardInterrupt
