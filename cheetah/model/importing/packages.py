"""Finding a ROS package, and a file in it, from the folders around a robot's file."""

import contextlib
import functools
import glob
import re
from pathlib import Path

from cheetah.files.errors import InputError
from cheetah.files.reader import MAX_BYTES, read_bytes

SCHEME = "package://"
_LEVELS = 5  # of folders around the file that are looked in
_IN_PACKAGE = re.compile(r"(?:(?:package|model)://|\$\(find +)([^/)]+)\)?/*(.*)", re.DOTALL)


def find_package(name: str, folder: Path) -> Path | None:
    """Return the package that holds `folder`, or else the nearest one beside it."""
    around = _around(folder)
    for place in around:
        if place.name == name or _package_name(place) == name:
            return place
    for place in around:
        with contextlib.suppress(OSError):
            named = [*place.glob(f"{glob.escape(name)}/"), *place.glob(f"*/{glob.escape(name)}/")]
            renamed = (each.parent for each in sorted(place.glob("*/package.xml")))
            if found := named or [each for each in renamed if _package_name(each) == name]:
                return found[0]
    return None


class FileFinder:
    """Turns the names in a file in `folder` into absolute paths. Such a path need not exist."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._package = functools.cache(lambda name: find_package(name, self._folder))

    def __call__(self, name: str) -> Path:
        name = name.strip().replace("\\", "/").removeprefix("file://")
        places = _around(self._folder)
        if found := _IN_PACKAGE.fullmatch(name):
            package, name = found.groups()
            places.insert(0, self._package(package) or self._folder / package)
        paths = [place / name for place in places]
        with contextlib.suppress(OSError):  # a name that is too long
            return next((path for path in paths if path.is_file()), paths[0]).resolve()
        return paths[0]


def _around(folder: Path) -> list[Path]:
    return [folder, *folder.parents[:-1]][:_LEVELS]


def _package_name(folder: Path) -> str | None:
    try:
        text = read_bytes(folder / "package.xml", MAX_BYTES)
    except InputError:
        return None
    found = re.search(rb"<name>\s*([\w-]+)\s*</name>", text)
    return found[1].decode() if found else None
