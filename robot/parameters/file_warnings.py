"""The one warning about a parameter file: which of its keys did nothing, and why."""

import collections
import difflib
from collections.abc import Collection, Sequence

from cheetah.files.errors import match_name, quoted
from robot.parameters.legacy_keys import DEAD, LIVE, REPLACED

CHANGES = "-changes"  # ends the collection name of a file that leaves out what is at its default
_UNKNOWN = "unknown"
_REASONS = {
    **dict.fromkeys(" ".join(LIVE.values()).split(), "not parameters of what is running"),
    **{key: reason for reason, keys in REPLACED.items() for key in keys.split()},
    **dict.fromkeys(DEAD.split(), "dead in the original too"),
}
_LISTED = 3  # names in a remark; the others are counted
_LONGEST_KEY = 80  # characters that are shown unquoted


def remarks(
    keys: Collection[str], repeated: Sequence[str], collection: object, names: Collection[str]
) -> list[str]:
    """Return what to say of a file's `keys` and collection name, given the parameters' `names`."""
    if not keys and collection is None:
        return ["it is empty"]
    ignored = collections.defaultdict(list)
    for key in keys:
        if not match_name(key, names):
            ignored[_REASONS.get(match_name(key, _REASONS) or "", _UNKNOWN)].append(key)
    said = []
    if unknown := ignored.pop(_UNKNOWN, None):
        said.append(f"unknown: {_listed([_with_hint(key, names) for key in unknown], 5)}")
    if repeated:
        said.append(f"given twice, so the first counts: {_listed(repeated)}")
    whole = collection is not None and not str(collection).endswith(CHANGES)
    if whole and (remark := _against_collection(keys, collection, names)):
        said.append(remark)
    if ignored:
        groups = [f"{_listed(group, 2)} ({reason})" for reason, group in ignored.items()]
        said.append(f"ignored: {', '.join(groups)}")
    return said


def _against_collection(keys: Collection[str], given: object, names: Collection[str]) -> str:
    """Hold a file to its collection name. One without a name is a few changes, and lacks none."""
    held = [kind for kind, live in LIVE.items() if any(match_name(k, keys) for k in live.split())]
    kind = match_name(given, LIVE)
    if kind is None or (held and kind not in held):
        expected = " or ".join(held or LIVE)
        return f"the collection name is {quoted(given)}, not {expected}, but keys load by name"
    missing = [k for k in LIVE[kind].split() if match_name(k, names) and not match_name(k, keys)]
    return f"missing, so left unchanged: {_listed(missing)}" if missing else ""


def _with_hint(key: str, names: Collection[str]) -> str:
    nearest = difflib.get_close_matches(key[:80].lower(), names, n=1, cutoff=0.8)
    spelt = key if key.isidentifier() and len(key) <= _LONGEST_KEY else quoted(key)
    return f"{spelt} (did you mean {nearest[0]}?)" if nearest else spelt


def _listed(names: Sequence[str], most: int = _LISTED) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
