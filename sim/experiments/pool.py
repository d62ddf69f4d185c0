"""Executors for this machine: this process alone, and a pool that outlives a crash."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any

_ATTEMPTS = 2  # the first death may have been no fault of the job's


class ThisProcess(Executor):
    """Runs each job as it is submitted, where a debugger can stop it."""

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(function(*arguments, **named))
        return future


class LocalPool(Executor):
    """A pool of processes, in which a death costs only the job that was running.

    One death breaks a whole ProcessPoolExecutor, so each process has one to itself, and a thread.
    """

    def __init__(self, size: int) -> None:
        self._threads = ThreadPoolExecutor(size)
        self._own = threading.local()
        self._starting = threading.Lock()
        self._pools: list[ProcessPoolExecutor] = []
        self._others = set(multiprocessing.active_children())
        self._ended = False

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Future[Any]:
        """The future raises BrokenProcessPool if the job ended every process that tried it."""
        return self._threads.submit(self._attempt, function, arguments, named)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """With `cancel_futures`, end the jobs that are running too."""
        if cancel_futures:
            with self._starting:
                self._ended = True
                for process in set(multiprocessing.active_children()) - self._others:
                    process.kill()
        self._threads.shutdown(cancel_futures=cancel_futures)
        for pool in self._pools:
            pool.shutdown()

    def _attempt(self, function: Callable[..., Any], arguments: Any, named: Any) -> Any:
        for _ in range(_ATTEMPTS):
            try:
                with self._starting:
                    if self._ended:
                        break
                    future = self._pool().submit(function, *arguments, **named)
                return future.result()
            except BrokenProcessPool:
                del self._own.pool
        raise BrokenProcessPool

    def _pool(self) -> ProcessPoolExecutor:
        if not hasattr(self._own, "pool"):
            self._own.pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _serve)
            self._pools.append(self._own.pool)
        return self._own.pool


def _serve() -> None:
    """Leave Ctrl-C to the parent, and end when it does, however that comes about."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow(parent: Any) -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=follow, args=[multiprocessing.parent_process()], daemon=True).start()
