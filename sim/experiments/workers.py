"""Where the jobs of score, sweep and tune run: here, in a pool, or on a Dask cluster."""

import contextlib
import copy
import itertools
import logging
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from typing import Any, TypeVar

from cheetah.extras import import_extra
from cheetah.files.errors import InputError, quoted
from sim.experiments.pool import LocalPool, ThisProcess
from sim.scenario.file_bundle import FileBundle

_Label = TypeVar("_Label")
_Job = TypeVar("_Job")
_Result = TypeVar("_Result")
_CLUSTER_BACKLOG = 2000  # jobs
_CONNECT_TIME = 10  # [s]


@dataclass(frozen=True)
class Workers:
    """An Executor, and the files that its jobs need."""

    executor: Executor
    bundle: Any  # a FileBundle, or the cluster's handle of one
    backlog: int  # jobs that are submitted and not finished, at most
    death: type[Exception] = BrokenProcessPool  # what a job raises if it ends its workers

    def run(
        self, function: Callable[[FileBundle, _Job], _Result], jobs: Iterable[tuple[_Label, _Job]]
    ) -> Iterator[tuple[_Label, _Result | None]]:
        """Yield each job's label with its result, or with None if the job ended its workers."""
        waiting = iter(jobs)
        running: dict[Future[_Result], _Label] = {}
        while True:
            for label, job in itertools.islice(waiting, self.backlog - len(running)):
                running[self.executor.submit(function, self.bundle, job)] = label
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                died = isinstance(future.exception(), self.death)
                yield running.pop(future), None if died else future.result()


@contextlib.contextmanager
def started_workers(
    bundle: FileBundle, processes: int | None = None, scheduler: str | None = None
) -> Iterator[Workers]:
    """Use a Dask cluster, or else `processes` of this machine: by default, one for each core."""
    size = processes or _cores()
    if scheduler:
        with _cluster(bundle, scheduler) as workers:
            yield workers
    elif size == 1:
        yield Workers(ThisProcess(), bundle, backlog=1)
    else:
        with LocalPool(size) as pool:
            try:
                yield Workers(pool, bundle, backlog=2 * size)
            except BaseException:
                pool.shutdown(cancel_futures=True)
                raise


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):  # a batch system may grant only some
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextlib.contextmanager
def _cluster(bundle: FileBundle, address: str) -> Iterator[Workers]:
    distributed = import_extra("distributed", "cluster")
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # we say it in one line
    try:
        client = distributed.Client(address, timeout=_CONNECT_TIME, set_as_default=False)
    except (ValueError, TypeError) as error:
        expected = "expected an address such as tcp://host:8786"
        raise InputError(f"--scheduler: got {quoted(address)}; {expected} ({error})") from None
    except OSError:
        raise ConnectionError(f"no Dask scheduler answers at {address}") from None
    with client:
        if not client.nthreads():
            print(f"Waiting for a worker to join {address}.", file=sys.stderr)
        # A task's result, unlike scattered data, is made again if its worker dies.
        handle = client.submit(copy.copy, bundle, pure=False)
        executor = client.get_executor(pure=False)
        try:
            yield Workers(executor, handle, _CLUSTER_BACKLOG, distributed.KilledWorker)
        except (CancelledError, distributed.client.ClosedClientError):
            raise ConnectionError(f"lost the Dask scheduler at {address}") from None
