"""Real-time priority, cores and locked memory."""

import ctypes
import functools
import os
import resource
import signal

# SCHED_FIFO priorities. The kernel's threaded interrupts are at 50.
STANDBY = 82  # the thread that replaces the watchdog's, if a driver holds that up
WATCHDOG = 80
CONTROLLER = 45
ENDING_SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
_LEAST_NICE = -20
_MCL_CURRENT_AND_FUTURE = 3

NO_PRIVILEGE = """\
Running without real-time priority or locked memory, so a busy computer will stop the robot.
Run with sudo, or put these lines in /etc/security/limits.d/cheetah.conf and log in again:
    YOUR_USER - rtprio 90
    YOUR_USER - nice -20
    YOUR_USER - memlock unlimited"""


def set_priority(priority: int) -> bool:
    """Put the calling thread ahead of ordinary ones. Return whether that was allowed.

    It becomes SCHED_FIFO only if `take_cores` has kept it off the first core. Real-time threads on
    every core could freeze the computer.
    """
    try:
        if _cores()[0] in os.sched_getaffinity(0):
            os.setpriority(os.PRIO_PROCESS, 0, _LEAST_NICE)
        else:
            policy = os.SCHED_FIFO | os.SCHED_RESET_ON_FORK
            os.sched_setscheduler(0, policy, os.sched_param(priority))
    except PermissionError:
        return False
    return True


def drop_priority(thread: int = 0) -> None:
    """Make this thread, or that one, an ordinary one. The flag stays: only root may clear it."""
    os.sched_setscheduler(thread, os.SCHED_OTHER | os.SCHED_RESET_ON_FORK, os.sched_param(0))


def lock_memory() -> bool:
    """Keep this process from ever waiting for a page. Return whether that was allowed."""
    limited = resource.getrlimit(resource.RLIMIT_MEMLOCK)[0] != resource.RLIM_INFINITY
    if limited and os.geteuid() != 0:  # a later allocation would fail at the limit
        return False
    return ctypes.CDLL(None).mlockall(_MCL_CURRENT_AND_FUTURE) == 0


def take_cores(is_watchdog: bool) -> None:
    """Give the watchdog the last core, and others those between, or the first if there are none.

    The kernel throttles all real-time threads of a core on which one spins. A program without the
    privilege keeps all its cores, since it could not hold one against others.
    """
    cores = _cores()
    if _may_have_priority():
        os.sched_setaffinity(0, cores[-1:] if is_watchdog else cores[1:-1] or cores[:1])


def _may_have_priority() -> bool:
    if resource.getrlimit(resource.RLIMIT_RTPRIO)[0]:
        return True
    before = os.getpriority(os.PRIO_PROCESS, 0)
    try:
        os.setpriority(os.PRIO_PROCESS, 0, _LEAST_NICE)
    except PermissionError:
        return False
    os.setpriority(os.PRIO_PROCESS, 0, before)
    return True


@functools.cache
def _cores() -> list[int]:
    """Return the cores that the program was given."""
    return sorted(os.sched_getaffinity(0))
