"""The error that every kind of bad input becomes."""

import contextlib
import difflib
import reprlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

__all__ = ["located"]

_MOST_LISTED = 40  # names in a message


class InputError(ValueError):
    """Something that the user gave is wrong. Commands print the message and exit with status 2."""


@contextlib.contextmanager
def located(place: object, separator: str = ": ") -> Iterator[None]:
    """Put `place`, such as a file or a key, before the message of an InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}{separator}{error}") from None


def quoted(value: object) -> str:
    """Return a user's value as a message quotes it."""
    printer = reprlib.Repr()
    printer.maxstring = 80
    return "nothing" if value is None else printer.repr(value)


def unknown_name(kind: str, given: object, valid: Iterable[str]) -> str:
    """Say that `given` is no `kind` that we know, with the valid names, or the nearest of many."""
    names = list(valid)
    spellings = {folded(name): name for name in names}
    nearest = difflib.get_close_matches(folded(given)[:200], spellings, n=1, cutoff=0.4)
    hint = f" Did you mean {spellings[nearest[0]]!r}?" if nearest else ""
    if len(names) > _MOST_LISTED:
        close = difflib.get_close_matches(folded(given)[:200], spellings, n=10, cutoff=0.0)
        names = [*map(spellings.__getitem__, close), f"and {len(names) - len(close)} more"]
    return f"unknown {kind} {quoted(given)}.{hint} Accepted: {', '.join(names) or 'none'}"


def match_name(given: object, valid: Iterable[str]) -> str | None:
    """Return the valid name that `given` spells, in any letter case and with - or _."""
    names = list(valid)
    if given in names:
        return str(given)
    return next((name for name in names if folded(name) == folded(given)), None)


def choose(kind: str, given: object, valid: Iterable[str]) -> str:
    """Return the valid name that `given` spells, or raise InputError."""
    names = list(valid)
    name = match_name(given, names)
    if name is None:
        raise InputError(unknown_name(kind, given, names))
    return name


def spelled_out(kind: str, given: Mapping[Any, Any], valid: Iterable[str]) -> dict[str, Any]:
    """Return `given` with each key as the valid name that it spells, or raise InputError."""
    names = list(valid)
    matched = {}
    for spelling, value in given.items():
        name = choose(kind, spelling, names)
        if name in matched:
            raise InputError(f"{name!r} is given twice, once as {quoted(spelling)}. Keep one")
        matched[name] = value
    return matched


def folded(name: object) -> str:
    """Return what all the spellings of a name have in common."""
    return str(name).strip().casefold().replace("-", "_").replace(" ", "_")
