"""The files that a scenario names, packed so that a worker needs no shared disk."""

import ast
import contextlib
import functools
import hashlib
import os
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from cheetah.files.errors import InputError, located
from cheetah.files.reader import parse_yaml, read_bytes
from cheetah.files.shipped import user_path

MAX_BYTES = 256 * 2**20
MAX_FILES = 2000
PACKAGES = ("cheetah", "robot", "sim", "user", "lcm_types")  # which a worker has installed

_ROOT = Path("/")
_ONLY_DRAWN = "visuals"  # a robot file's key for meshes, which no worker reads
_one_at_a_time = threading.Lock()  # runs share sys.path and sys.modules, and Dask has threads


class FileBundle:
    """Any text that names a file brings that file, and those that the file names in turn."""

    def __init__(self) -> None:
        self.files: dict[Path, bytes] = {}  # by absolute path; the paths in them are relative
        self._hashes: dict[Path, bytes] = {}  # of each file as it was read
        self._needs: dict[Path, list[Path]] = {}

    def pack(self, value: Any, folder: Path) -> tuple[Any, str]:
        """Pack the files that `value` names, from `folder`.

        Return it with those paths relative to the resolved folder, and a hash of the files.
        """
        found: list[Path] = []
        packed = self._walk(value, folder.resolve(), found)
        for path in found:  # which grows
            found += [each for each in self._needs[path] if each not in found]
        return packed, hashlib.sha256(b"".join(map(self._hashes.__getitem__, found))).hexdigest()

    @contextlib.contextmanager
    def opened(self, folder: Path) -> Iterator[Path]:
        """Yield what stands here for a resolved `folder`: itself, if no file differs, or a copy."""
        with _one_at_a_time:
            in_place = all(_hash_at(path) == packed for path, packed in self._hashes.items())
            root = _ROOT if in_place else Path(_unpacked(tuple(self.files.items())).name)
            here = root / folder.relative_to(_ROOT)
            if not in_place:
                here.mkdir(parents=True, exist_ok=True)
            with _imports_undone({str(root / path.relative_to(_ROOT)) for path in self.files}):
                yield here

    def _walk(self, value: Any, folder: Path, found: list[Path]) -> Any:
        if isinstance(value, dict):
            return {
                key: entry if key == _ONLY_DRAWN else self._walk(entry, folder, found)
                for key, entry in value.items()
            }
        if isinstance(value, list | tuple):
            return [self._walk(entry, folder, found) for entry in value]
        if not isinstance(value, str) or not (named := named_file(value, folder)):
            return value
        path, ending = named
        self._add(path)
        found.append(path)
        return os.path.relpath(path, folder) + ending

    def _add(self, path: Path) -> None:
        if path in self.files:
            return
        with located(path):
            content = self.files[path] = read_bytes(path, MAX_BYTES)
            if len(self.files) > MAX_FILES or sum(map(len, self.files.values())) > MAX_BYTES:
                limit = f"{MAX_FILES} files and {MAX_BYTES // 2**20} MB"
                raise InputError(f"with this, the files to send pass the limit of {limit}")
        self._hashes[path] = hashlib.sha256(content).digest()
        self._needs[path] = []
        if path.suffix == ".py":
            self._walk(_named_in_python(content, path.parent), path.parent, self._needs[path])
        elif (document := _mapping(content)) is not None:
            packed = self._walk(document, path.parent, self._needs[path])
            if packed != document:
                self.files[path] = yaml.safe_dump(packed, sort_keys=False, encoding="utf-8")


def named_file(text: str, folder: Path) -> tuple[Path, str] | None:
    """Return the absolute path of the file that `text` names, if any, and its ":Class" or ""."""
    name, colon, kind = text.rpartition(":") if ".py:" in text else (text, "", "")
    if "\0" in name or not os.path.isfile(path := user_path(name, folder)):  # noqa: PTH113
        return None  # Path's test would raise for text that is too long for a name
    return path.parent.resolve() / path.name, colon + kind


def _mapping(content: bytes) -> dict[Any, Any] | None:
    """Return a file's content if it is one of our YAML files, which may have any suffix."""
    if b":" not in content[: 2**16]:  # spares a height map the parser
        return None
    try:
        document = parse_yaml(content, first_key_wins=True)
    except InputError:  # if it should have been YAML, its own reader will say so
        return None
    return document if isinstance(document, dict) else None


def _named_in_python(source: bytes, folder: Path) -> list[str]:
    """Return the neighbours that a module imports, and its texts that may name a data file."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):  # loading it will say where
        return []
    modules = [a.name for node in nodes if isinstance(node, ast.Import) for a in node.names]
    modules += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    tops = sorted({name.partition(".")[0] for name in modules} - {"", *PACKAGES})
    names = [f"{top}.py" for top in tops]
    names += [str(path) for top in tops for path in sorted((folder / top).rglob("*.py"))]
    texts = [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
    return names + [text for text in texts if not text.startswith(("/", "~"))]


def _hash_at(path: Path) -> bytes | None:
    try:
        return hashlib.sha256(path.read_bytes()).digest()
    except OSError:
        return None


@functools.lru_cache(maxsize=2)
def _unpacked(files: tuple[tuple[Path, bytes], ...]) -> "tempfile.TemporaryDirectory[str]":
    """Return a folder that stands for the root. It is removed once it has left the cache."""
    root = tempfile.TemporaryDirectory(prefix="cheetah-", dir=Path(tempfile.gettempdir()).resolve())
    for path, content in files:
        copy = root.name / path.relative_to(_ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)
    return root


@contextlib.contextmanager
def _imports_undone(files: set[str]) -> Iterator[None]:
    """Forget a controller's neighbours, so that no run finds another's state or version of them."""
    search_path = list(sys.path)
    before = set(sys.modules)
    try:
        yield
    finally:
        sys.path[:] = search_path
        new = {name: name.partition(".")[0] for name in set(sys.modules) - before}
        theirs = {new[name] for name in new if getattr(sys.modules[name], "__file__", "") in files}
        for name, top in new.items():
            if top in theirs and top not in PACKAGES:
                del sys.modules[name]
