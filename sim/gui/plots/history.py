"""History: the last minute of the signals that are streamed."""

import collections
import itertools

import numpy as np

from robot.process.messages import Message
from sim.gui.scene.solids import Array

SPAN = 60.0  # [s] of simulated time
_BATCH_ROWS = 250


class History:
    """Keeps batches of samples as they came, and forgets the old ones."""

    def __init__(self) -> None:
        self.now = 0.0  # [s] of the last sample
        self._batches: collections.deque[dict[str, Array]] = collections.deque()

    def add(self, samples: Message) -> None:
        """Take a batch: `t`, and a list for each signal. One from before `now` starts afresh."""
        batch = {name: np.array(values, float) for name, values in samples.items()}
        if batch["t"][0] < self.now:
            self.clear()
        self.now = batch["t"][-1]
        last = self._batches[-1] if self._batches else {}
        if last.keys() == batch.keys() and len(last["t"]) < _BATCH_ROWS:  # few and long join faster
            batch = {name: np.append(last[name], batch[name]) for name in self._batches.pop()}
        self._batches.append(batch)
        while self._batches[0]["t"][-1] < self.now - SPAN:
            self._batches.popleft()

    def clear(self) -> None:
        """Forget everything."""
        self._batches.clear()

    def copy(self) -> "History":
        """Return what it holds now, which later samples leave alone."""
        frozen = History()
        frozen.now = self.now
        frozen._batches = self._batches.copy()
        return frozen

    def series(self, name: str, span: float = SPAN) -> tuple[Array, Array]:
        """Return a signal's times [s], which go from −`span` to 0, and its values."""
        since = self.now - span
        late = itertools.takewhile(lambda batch: batch["t"][-1] >= since, reversed(self._batches))
        having = [batch for batch in late if name in batch][::-1]
        t, values = (np.concatenate([[], *(batch[key] for batch in having)]) for key in ("t", name))
        return t[t >= since] - self.now, values[t >= since]
