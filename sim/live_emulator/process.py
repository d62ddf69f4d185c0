"""What makes the emulator's process keep time, and end tidily."""

import contextlib
import sys
from collections.abc import Iterator

from robot.process import realtime
from robot.process.gc import collector_paused

_PRIORITY = realtime.STANDBY + 3  # hardware waits for nobody
_NO_PRIORITY = """\
Warning: running without real-time priority, so on a busy computer the devices answer late, and the
controller's watchdog stops the robot. Lengthen the time-outs under `safety` in the rig, run with
sudo, or put these lines in /etc/security/limits.d/cheetah.conf and log in again:
    YOUR_USER - rtprio 90
    YOUR_USER - nice -20"""


@contextlib.contextmanager
def in_real_time() -> Iterator[bool]:
    """Yield whether priority was allowed. A signal ends the block, and not the program."""
    with collector_paused(), contextlib.suppress(KeyboardInterrupt):
        realtime.take_cores(is_watchdog=False)
        if not (allowed := realtime.set_priority(_PRIORITY)):
            print(_NO_PRIORITY, file=sys.stderr)
        try:
            yield allowed
        finally:
            realtime.drop_priority()
