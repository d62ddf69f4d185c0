"""Selection: the rows and fields of a table that are to be exported."""

import re
from collections.abc import Callable, Iterator, Sequence

from robot.log.read.tables import Fields, Table, TickTable


class Selection:
    """`only` are fields, or their first words; with none it has all. `count` is told of rows."""

    def __init__(
        self, table: Table, rows: range, only: Sequence[str], count: Callable[[int], object]
    ) -> None:
        self.rows = rows
        self.epoch = table.epoch
        self.labels = table.labels
        self.identifier = identifier(table.name)
        self.prefix = "" if isinstance(table, TickTable) else f"{table.name}."  # of its fields
        self._table = table
        self._count = count
        self.choices: list[str] = []  # that `only` may have
        self.examples: Fields = {}  # each chosen field, with no rows
        for name, example in table.read(slice(0)).items():
            whole = self.prefix + name
            ways = table.name if self.prefix else name.partition(".")[0], whole.split("[")[0], whole
            self.choices += ways
            if not only or set(ways) & set(only):
                self.examples[name] = example

    def blocks(self) -> Iterator[Fields]:
        """Yield `t` and the chosen fields, a block of rows at a time."""
        for block in self._table.blocks(self.rows):
            yield {name: block[name] for name in ("t", *self.examples)}
            self._count(len(block["t"]))

    def topics(self) -> dict[str, dict[str, str]]:
        """Group the fields by their record or channel: {topic: {name within it: field}}."""
        topics: dict[str, dict[str, str]] = {}
        for name in self.examples:
            topic, key = (self._table.name, name) if self.prefix else name.split(".", 1)
            topics.setdefault(topic, {})[key] = name
        return topics


def identifier(name: str) -> str:
    """Return a name that is safe for a file, and for a variable in MATLAB."""
    return re.sub(r"^(?![A-Za-z])", "x", re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_"))[:56]
