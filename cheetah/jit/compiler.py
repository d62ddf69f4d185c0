"""The stage decorator, its cache, and compiling ahead of the first tick."""

import functools
import gc
import hashlib
import inspect
import os
import re
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from tqdm import tqdm

from cheetah.files.folders import cache_folder
from cheetah.jit.inline import StageCompiler
from cheetah.jit.lock import CompileLock
from cheetah.jit.record import Record
from cheetah.jit.second_core import compiling_on_a_second_core

_Function = TypeVar("_Function", bound=Callable[..., Any])
_IMPORT = re.compile(r"^(?:from|import) ([\w.]+)", re.MULTILINE)
_SCALARS = {float: numba.float64, int: numba.int64, bool: numba.boolean}
_INSTALL = hashlib.sha256(os.fsencode(sys.prefix + __file__)).hexdigest()[:16]
_CACHE = cache_folder() / "kernels" / _INSTALL
_LOCK = CompileLock(_CACHE)
_COMPILING = "Compiling kernels. This happens once, and takes up to a minute."
_WAITING = "Waiting for another program that is compiling kernels"
# Their stages are over in microseconds, of which letting go of the GIL would be a large share.
_KEEPING_THE_GIL = ("cheetah", "robot")
_stages: list[Any] = []


class _Stage(functools.partial[Any]):
    """Passes a call on with no Python frame. It is copied and pickled by name, as functions are."""

    def __reduce__(self) -> Any:
        return vars(self)["__qualname__"]


def stage(function: _Function) -> _Function:
    """Declare a kernel that Python calls during a tick, and that `compile_kernels` prepares.

    Its annotations (records, float, int and bool) are its one signature, so a call goes straight
    to the machine code. Numba's dispatch on argument types would cost more than most stages.
    One of yours releases the GIL. Its cache follows the modules that its own imports.
    """
    kinds = _signature(function)
    if numba.config.DISABLE_JIT:  # NUMBA_DISABLE_JIT=1, for stepping through kernels in a debugger
        return function
    chosen = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(_cache_folder(function.__module__))
    try:
        options = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
        options["nogil"] = function.__module__.partition(".")[0] not in _KEEPING_THE_GIL
        compiled = numba.njit(cache=True, pipeline_class=StageCompiler, **options)(function)
    finally:
        numba.config.CACHE_DIR = chosen
    _stages.append(compiled)
    # Before it loads from its cache, Numba would spend half a second preparing to compile.
    compiled._cache.load_overload = compiled._cache._load_overload

    def first_call(*arguments: Any) -> Any:
        _compile([compiled])
        entry = compiled.get_overload(kinds)
        call.__setstate__((entry, (), {}, vars(call)))  # later calls go straight there
        return entry(*arguments)

    call: Any = functools.update_wrapper(_Stage(first_call), function)
    vars(call)["_numba_type_"] = compiled._numba_type_  # lets other kernels call it
    return cast("_Function", call)


def compile_kernels() -> None:
    """Load or compile every stage imported so far, with a progress bar if that takes a while."""
    _compile(_stages)


def compile_last_first(until: Callable[[], bool]) -> None:
    """Fill the cache for another process, which holds the lock and begins with the first stage."""
    for each in reversed(_stages):
        if not (_is_cached(each) or until()):
            _compile_one(each)


def is_compiling() -> bool:
    """Return whether a program of this installation is compiling or loading kernels now."""
    return _LOCK.is_held()


def _compile(stages: list[Any]) -> None:
    waiting = [each for each in stages if not each.signatures]
    if not waiting:
        return
    with _LOCK.held("" if all(map(_is_cached, waiting)) else _WAITING):
        # The program before may have compiled them.
        if missing := [each.py_func for each in waiting if not _is_cached(each)]:
            _LOCK.announce(_COMPILING)
        hidden = None if missing else True  # None: unless there is a terminal
        with compiling_on_a_second_core(missing):
            for each in tqdm(waiting, "Compiling", unit="kernel", leave=False, disable=hidden):
                _compile_one(each)
                if missing:
                    _LOCK.note_progress()


def _compile_one(compiled: Any) -> None:
    """Load or compile a stage. The garbage collector waits: it would take a tenth of the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        compiled.compile(_signature(compiled.py_func))
    finally:
        gc.collect(0)
        if enabled:
            gc.enable()


def _is_cached(compiled: Any) -> bool:
    function = compiled.py_func
    return any(_cache_folder(function.__module__).glob(f"*/*.{function.__qualname__}-*.nbi"))


def _signature(function: Callable[..., Any]) -> tuple[Any, ...]:
    kinds = []
    for name, parameter in inspect.signature(function, eval_str=True).parameters.items():
        kind = parameter.annotation
        if kind not in _SCALARS and not (isinstance(kind, type) and issubclass(kind, Record)):
            raise TypeError(
                f"{name} of the stage {function.__name__} must be annotated as a Record, "
                "float, int or bool. An array goes into a Record"
            )
        kinds.append(_SCALARS.get(kind) or kind._numba_type_)
    return tuple(kinds)


@functools.cache
def _source(module: str) -> str:
    return Path(sys.modules[module].__file__ or "").read_text(encoding="utf-8")


@functools.cache
def _imports(module: str) -> frozenset[str]:
    """Return the loaded modules of this library, or of its own package, that `module` imports."""
    ours = ("cheetah", module.partition(".")[0])
    names = _IMPORT.findall(_source(module))
    return frozenset(n for n in names if n.partition(".")[0] in ours and n in sys.modules)


@functools.cache
def _cache_folder(module: str) -> Path:
    """Return a folder named for the module's source and all that it imports.

    Numba watches only a kernel's own file, so it would miss a change to a callee or a record.
    """
    modules = {module}
    while fresh := {name for each in modules for name in _imports(each)} - modules:
        modules |= fresh
    sources = "".join(map(_source, sorted(modules)))
    folder = _CACHE / module / hashlib.sha256(sources.encode()).hexdigest()[:16]
    if not folder.exists():
        shutil.rmtree(folder.parent, ignore_errors=True)  # compiled from earlier versions
    return folder
