"""The one YAML reader."""

import re
from pathlib import Path
from typing import Any

import yaml

from cheetah.files.errors import InputError, located, quoted

MAX_BYTES = 8 * 2**20
MAX_DEPTH = 32
MAX_VALUES = 500_000  # with aliases expanded

_TAG = "tag:yaml.org,2002:"
_INTEGER = re.compile(r"[-+]?\d{1,100}$")
_FLOAT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$|[-+]?\.inf$|\.nan$", re.IGNORECASE)
# YAML allows tabs on a blank line and before a comment, and libyaml does not.
_IDLE_TABS = re.compile(rb"^((?:\xef\xbb\xbf)?) *+\t[ \t]*+(?=#|\r?$)", re.MULTILINE)


class _Loader(yaml.CSafeLoader):
    """Reads numbers as people write them: 1e-07 is one, 010 is ten, and 1:30 is text."""

    first_key_wins = False
    repeated: list[str]  # the keys that lost

    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        entries: dict[Any, tuple[yaml.Node, yaml.Node]] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(f"line {key.start_mark.line + 1}: a key must be a plain name")
            first, _ = entries.setdefault(key.value, (key, value))
            if first is key or hasattr(node, "merged"):
                continue
            self.repeated.append(key.value)
            if not self.first_key_wins:
                lines = f"lines {first.start_mark.line + 1} and {key.start_mark.line + 1}"
                raise InputError(f"{quoted(key.value)} is given twice, on {lines}. Keep one")
        if not hasattr(node, "merged"):  # an anchor is flattened again wherever it is merged
            node.value = list(entries.values())
            vars(node)["merged"] = True
        super().flatten_mapping(node)


_Loader.yaml_implicit_resolvers = {
    start: [entry for entry in entries if not entry[0].endswith(("int", "float", "timestamp"))]
    for start, entries in yaml.CSafeLoader.yaml_implicit_resolvers.items()
}
_Loader.add_implicit_resolver(f"{_TAG}int", _INTEGER, "-+0123456789")
_Loader.add_implicit_resolver(f"{_TAG}float", _FLOAT, "-+.0123456789")
_Loader.add_constructor(f"{_TAG}int", lambda _, node: int(node.value))


def read_yaml(
    path: Path, *, first_key_wins: bool = False, repeated: list[str] | None = None
) -> dict[str, Any]:
    """Return the mapping in a YAML file; an empty file is an empty mapping.

    A key given twice is refused, unless `first_key_wins`, as in Cheetah-Software's files.
    It is then added to `repeated`.
    """
    with located(path):
        document = parse_yaml(read_bytes(path, MAX_BYTES), first_key_wins, repeated)
        if document is not None and not isinstance(document, dict):
            raise InputError(f"got {quoted(document)}; expected lines of the form `key: value`")
    return {str(key): value for key, value in (document or {}).items()}


def parse_yaml(
    content: bytes, first_key_wins: bool = False, repeated: list[str] | None = None
) -> Any:
    """Return the value that some YAML spells, by the rules of `read_yaml`."""
    content = _IDLE_TABS.sub(rb"\1", content)
    try:
        _check_size(content)
        loader = _Loader(content)
        loader.first_key_wins = first_key_wins
        loader.repeated = [] if repeated is None else repeated
        return _only_document(loader)
    except yaml.MarkedYAMLError as error:
        raise InputError(_syntax_message(error, content)) from None
    except yaml.reader.ReaderError as error:
        raise InputError(f"byte {error.position} is not text. Save the file as UTF-8") from None
    except InputError:
        raise
    except (ValueError, KeyError, AttributeError) as error:  # a value that defies its !!tag
        raise InputError(f"broken YAML: {error}") from None


def read_bytes(path: Path, limit: int) -> bytes:
    """Return a file's content, refusing one of more than `limit` bytes."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    if len(content) > limit:
        raise InputError(f"is larger than the limit of {limit / 2**20:g} MB")
    return content


def _only_document(loader: _Loader) -> Any:
    """Empty documents do not count: ROS ends each message that it prints with `---`."""
    found = None
    while loader.check_node():
        if (node := loader.get_node()) is None or node.tag == f"{_TAG}null":
            continue
        if found:
            line = node.start_mark.line + 1
            raise InputError(f"line {line}: broken YAML: another document follows `---`. Keep one")
        found = node
    return loader.construct_document(found) if found else None


def _check_size(content: bytes) -> None:
    """Refuse deep nesting and alias bombs, before anything is built from them."""
    count = 0
    opened: list[tuple[str | None, int]] = []
    anchored: dict[str | None, int] = {}
    for event in yaml.parse(content, yaml.CSafeLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, count))
            anchored[event.anchor] = MAX_VALUES  # until it closes, an alias of it never ends
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            anchored[anchor] = count - before
        count += anchored.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(opened) > MAX_DEPTH:
            raise InputError(f"is nested deeper than the limit of {MAX_DEPTH} levels")
        if count > MAX_VALUES:
            raise InputError(f"holds more than the limit of {MAX_VALUES:,} values")


def _syntax_message(error: yaml.MarkedYAMLError, content: bytes) -> str:
    mark = error.problem_mark
    start = error.context_mark
    place = f"line {mark.line + 1}, column {mark.column + 1}: " if mark else ""
    context = f" ({error.context}, from line {start.line + 1})" if start else ""
    advice = "Indent with spaces, not tabs, close every bracket, and start a comment with #"
    lines = content.splitlines()
    text = b"\n".join(lines[max(mark.line - 1, 0) : mark.line + 1]) if mark else b""
    if "\N{NO-BREAK SPACE}".encode() in text:
        advice = "There is a no-break space here or on the line above. Type a plain one"
    elif b"```" in text:
        advice = "Remove the ``` lines that were pasted with it"
    return f"{place}broken YAML: {error.problem}{context}. {advice}"
