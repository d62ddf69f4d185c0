"""The rule for every file that a command or a call writes.

An output replaces only an earlier output of its own kind. It never replaces an input, a file of
another kind, or a file that another program is still writing. Of some kinds, the earlier file is
kept under another name. A link stands for its target. A device or a pipe is written as it is.
"""

import contextlib
import dataclasses
import fcntl
import filecmp
import hashlib
import itertools
import os
import secrets
import shutil
import stat
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from cheetah.files.errors import InputError, located
from cheetah.files.folders import private_folder

_OWN_OUTPUTS = (1, 2)  # the descriptors of standard output and standard error


@dataclasses.dataclass(frozen=True)
class Kind:
    """A kind of output."""

    name: str  # as in "this is not a trace"
    recognises: Callable[[Path], bool]  # by its content, as any release wrote it
    kept: bool = False  # an earlier one gets another name, instead of being replaced


class OutputError(OSError):
    """A file could not be written. Commands print the message and exit with status 1."""

    def __str__(self) -> str:
        return f"{self.filename}: cannot be written: {self.strerror}"


@contextlib.contextmanager
def naming(path: Path) -> Iterator[None]:
    """Make an OSError raised inside name `path`, as that of a full disk does not."""
    try:
        yield
    except OutputError:
        raise
    except OSError as error:
        raise OutputError(error.errno, error.strerror or str(error), str(path)) from None


def check_output(path: Path | None, kind: Kind, inputs: Iterable[Path] = ()) -> None:
    """Raise InputError if the rule forbids `path`, or it cannot be written. It is left as it is.

    Call it before the work begins. `inputs` are looked at only if there is a file to lose.
    """
    if path is None or _own_output(path):
        return
    if os.path.isdir(path):  # noqa: PTH112, as Path's tests raise in a folder that is closed to us
        raise InputError(f"{path}: got a folder; expected a file")
    if _is_file(path):
        if any(map(path.samefile, filter(_is_file, inputs))):
            raise InputError(f"{path}: this would overwrite an input. Choose another name")
        with contextlib.suppress(PermissionError), path.open("rb") as file:
            _lock(file, path, fcntl.LOCK_SH)
        _check_kind(path, kind)
    exists = os.access(path, os.F_OK)
    folder = _target(path).parent
    if not (exists or os.access(f"{folder}/.", os.F_OK)):
        missing = folder if os.path.lexists(path) else path.parent
        raise InputError(f"{path}: cannot be written: there is no folder {missing}")
    if not os.access(path if exists else folder, os.W_OK):
        raise InputError(f"{path}: cannot be written: permission denied")


def check_outputs(outputs: Iterable[tuple[Path | None, Kind]], inputs: Iterable[Path] = ()) -> None:
    """Check each of a command's outputs, and that no two of them are one file."""
    given = [(path, kind) for path, kind in outputs if path]
    for (one, kind), (other, second) in itertools.combinations(given, 2):
        if not is_stream(one) and _target(one) == _target(other):
            raise InputError(f"{other}: {kind.name} and {second.name} need a file each")
    for (path, kind), each in zip(given, itertools.tee(inputs, len(given)), strict=True):
        check_output(path, kind, each)


def check_suffix(path: Path | None, suffixes: Sequence[str]) -> None:
    """Raise InputError unless `path` ends in one of these, in any letter case."""
    if path and path.suffix.lower() not in suffixes:
        *others, last = filter(None, suffixes)
        endings = f"{', '.join(others)} or {last}" if others else last
        raise InputError(f"{path}: expected a name that ends in {endings}")


def is_stream(path: Path) -> bool:
    """Return whether `path` is a device, a pipe, or wherever this program's own output goes."""
    return bool(_own_output(path)) or (os.access(path, os.F_OK) and not _is_file(path))


@contextlib.contextmanager
def replacing(path: Path, kind: Kind) -> Iterator[Path]:
    """Give a draft to write, with the same suffix. It becomes `path` if the block succeeds."""
    check_output(path, kind)
    target = _target(path)
    streamed = is_stream(path)
    folder = Path(tempfile.gettempdir()) if streamed else target.parent
    draft = folder / f".{secrets.token_hex(8)}{path.suffix}"
    try:
        with naming(path):
            yield draft
            with draft.open("rb") as written:
                if streamed:
                    with _open_stream(path) as stream:
                        shutil.copyfileobj(written, stream)
                    return
                os.fsync(written.fileno())
            check_output(path, kind)  # the work may have taken long
            if target.exists():
                shutil.copymode(target, draft)
                if kind.kept and target.stat().st_size and not filecmp.cmp(target, draft, False):
                    _keep(path)
            draft.replace(target)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def write_text(path: Path, kind: Kind, text: str) -> None:
    """Write a file in one step, so that a crash or a full disk leaves the old one as it was."""
    with replacing(path, kind) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def open_output(path: Path, kind: Kind) -> BinaryIO:
    """Return an unbuffered, empty file that is to grow. Nobody else gets it until it is closed."""
    with naming(path):
        if is_stream(path):
            return _open_stream(path, buffering=0)
        while True:
            with contextlib.ExitStack() as stack:
                file = stack.enter_context(path.open("ab", buffering=0))
                _lock(file, path, fcntl.LOCK_EX)
                status = os.fstat(file.fileno())
                if not (_is_file(path) and os.path.samestat(status, path.stat())):
                    continue  # another program has just moved it
                _check_kind(path, kind)
                if status.st_size and kind.kept:
                    _keep(path)
                elif status.st_nlink > 1:  # its other names keep what they have
                    _target(path).unlink()
                else:
                    file.truncate(0)
                    stack.pop_all()
                    return file


@contextlib.contextmanager
def reserved(path: Path, job: str) -> Iterator[None]:
    """Keep any other `job` from a file that this one is to write again and again."""
    name = hashlib.sha256(os.fsencode(_target(path))).hexdigest()[:16]
    with (private_folder("cheetah") / f"output-{name}.lock").open("wb") as lock:
        _lock(lock, path, fcntl.LOCK_EX, job)
        yield


def keep_copy(path: Path, ending: str = "") -> Path:
    """Copy a file to the first of NAME.1, NAME.2 and so on that is free, and return that."""
    copy = _first_free(path.with_name(f"{path.name}.{n}{ending}") for n in itertools.count(1))
    with naming(copy):
        return Path(shutil.copy2(path, copy))


def _keep(path: Path) -> None:
    target = _target(path)
    kept = _first_free(target.with_stem(f"{target.stem}.{n}") for n in itertools.count(1))
    target.rename(kept)
    with contextlib.suppress(OSError):  # a robot's terminal may have gone
        print(f"The earlier {path} is kept as {kept.name}.", file=sys.stderr)


def _first_free(names: Iterable[Path]) -> Path:
    return next(name for name in names if not os.path.lexists(name))


def _check_kind(path: Path, kind: Kind) -> None:
    with located(path):
        if path.stat().st_size and not (os.access(path, os.R_OK) and kind.recognises(path)):
            raise InputError(
                f"this would overwrite a file that is not {kind.name}. "
                "Choose another name, or delete it"
            )


def _lock(file: BinaryIO, path: Path, how: int, holder: str = "program") -> None:
    try:
        fcntl.flock(file, how | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(f"{path}: another {holder} is writing to it") from None
    except OSError:  # some network file systems have no locks
        pass


def _open_stream(path: Path, buffering: int = -1) -> BinaryIO:
    """Opened by its name, a file that the shell has given us would be emptied."""
    own = _own_output(path)
    return open(os.dup(own) if own else path, "wb", buffering)  # noqa: PTH123


def _own_output(path: Path) -> int:
    """Return the descriptor that a name such as /dev/stdout stands for, or 0."""
    if os.path.abspath(path).startswith(("/dev/", "/proc/")):  # noqa: PTH100, which keeps links
        for descriptor in _OWN_OUTPUTS:
            with contextlib.suppress(OSError):
                if os.path.samestat(path.stat(), os.fstat(descriptor)):
                    return descriptor
    return 0


def _is_file(path: Path) -> bool:
    try:
        return stat.S_ISREG(path.stat().st_mode)
    except (OSError, ValueError):
        return False


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path))
