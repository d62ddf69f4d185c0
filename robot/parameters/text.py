"""Edits as people type them on a command line."""

import itertools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cheetah.files.errors import InputError, choose, quoted
from robot.parameters.paths import with_paths
from robot.parameters.values import schemas_of, typed

if TYPE_CHECKING:
    from robot.parameters.sets import RunnerParameters


def read_pairs(words: Sequence[str]) -> list[tuple[str, str]]:
    """Return each name with its text. Read `a=1 b=1 2 3`, `a = 1` and `a 1` alike."""
    pairs: list[list[str]] = []
    for word, following in itertools.zip_longest(words, words[1:], fillvalue=""):
        if named := re.fullmatch(r"([\w-]+)\s*=(.*)", word, re.DOTALL):
            pairs.append(list(named.groups()))
        elif not pairs or following.startswith("="):
            pairs.append([word])
        else:
            pairs[-1].append(word.removeprefix("="))
    for name, *value in pairs:
        if not value:
            raise InputError(f"{quoted(name)} has no value. Expected NAME=VALUE")
    return [(name, " ".join(value)) for name, *value in pairs]


def typed_values(pairs: Sequence[tuple[str, Any]], schemas: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values that pairs stand for, under their parameters' own names."""
    values = {}
    for spelling, given in pairs:
        if (name := choose("parameter", spelling, schemas)) in values:
            raise InputError(f"{name} is given twice. Keep one")
        values[name] = typed(given, schemas[name]) if isinstance(given, str) else given
    return values


def typed_edits(pairs: Sequence[tuple[str, Any]], parameters: "RunnerParameters") -> dict[str, Any]:
    """Return the values for a controller in this process, with paths from the working folder."""
    roots = {owner: each["schema"] for owner, each in parameters.describe().items()}
    schemas = schemas_of({"schemas": roots})
    return with_paths(typed_values(pairs, schemas), schemas, Path())
