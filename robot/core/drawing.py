"""Drawing: shapes that a controller shows in the simulator's window."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

MAX_SHAPES = 10_000  # of each kind, on one tick
MAX_NUMBERS = 500_000  # in all the shapes of one tick

_ORANGE = (0.93, 0.45, 0.13)
_ONE = ()
_THREE = (3,)


class Drawing:
    """A controller's `self.draw`. Lengths are in metres, in the estimator's world frame.

    A shape lasts for one tick, so draw it on every tick. A colour is red, green, blue and perhaps
    opacity, each from 0 to 1. On a tick that nobody watches, every method returns at once.
    Watching must not change a run, so a bad shape is left out with a notice, and never raises.
    """

    def __init__(self, notify: Callable[[str], None]) -> None:
        self.watched = False  # whether this tick's shapes will be seen
        self._notify = notify
        self._shapes: dict[str, list[dict[str, Any]]] = {}
        self._numbers = 0
        self._faulted: set[str] = set()

    def sphere(self, center: ArrayLike, radius: float = 0.02, color: ArrayLike = _ORANGE) -> None:
        """Draw a ball."""
        if self.watched:
            self._add("sphere", color, center=(center, _THREE), radius=(radius, _ONE))

    def block(
        self,
        center: ArrayLike,
        size: ArrayLike,
        rpy: ArrayLike = (0.0, 0.0, 0.0),
        color: ArrayLike = _ORANGE,
    ) -> None:
        """Draw a box of full `size`, turned about its centre by roll, pitch and yaw [rad]."""
        if self.watched:
            self._add(
                "block", color, center=(center, _THREE), size=(size, _THREE), rpy=(rpy, _THREE)
            )

    def arrow(
        self, base: ArrayLike, vector: ArrayLike, width: float = 0.01, color: ArrayLike = _ORANGE
    ) -> None:
        """Draw an arrow from `base` to `base + vector`, with a shaft `width` across."""
        if self.watched:
            self._add(
                "arrow", color, base=(base, _THREE), vector=(vector, _THREE), width=(width, _ONE)
            )

    def cone(
        self, tip: ArrayLike, axis: ArrayLike, radius: float, color: ArrayLike = _ORANGE
    ) -> None:
        """Draw a cone that opens from `tip` to a disc at `tip + axis`."""
        if self.watched:
            self._add("cone", color, tip=(tip, _THREE), axis=(axis, _THREE), radius=(radius, _ONE))

    def path(self, points: ArrayLike, color: ArrayLike = _ORANGE) -> None:
        """Draw a line through `points`, (n, 3)."""
        if self.watched:
            self._add("path", color, points=(points, ("n", 3)))

    def mesh(
        self, corner: ArrayLike, heights: ArrayLike, cell: float, color: ArrayLike = _ORANGE
    ) -> None:
        """Draw a surface whose node (i, j) is at `corner` + (i cell, j cell, heights[i, j])."""
        if self.watched:
            grid = (heights, ("n", "m"))
            self._add("mesh", color, corner=(corner, _THREE), heights=grid, cell=(cell, _ONE))

    def take(self) -> dict[str, list[dict[str, Any]]]:
        """Return the shapes drawn, by kind, and stop watching."""
        shapes = self._shapes
        self._shapes = {}
        self._numbers = 0
        self.watched = False
        return shapes

    def _add(self, kind: str, color: ArrayLike, **fields: tuple[Any, tuple[Any, ...]]) -> None:
        shapes = self._shapes.setdefault(kind, [])
        try:
            if len(shapes) == MAX_SHAPES:
                raise ValueError(f"a tick takes at most {MAX_SHAPES:,} of them")
            arrays = {name: _checked(name, *given) for name, given in fields.items()}
            numbers = self._numbers + sum(array.size for array in arrays.values())
            if numbers > MAX_NUMBERS:
                raise ValueError(f"the shapes of a tick hold at most {MAX_NUMBERS:,} numbers")
            rgba = _checked("color", color, ("n",)).tolist()
            if len(rgba) not in (3, 4) or min(rgba) < 0 or max(rgba) > 1:
                raise ValueError(f"color: got {rgba}; expected 3 or 4 numbers from 0 to 1")
        except ValueError as error:
            if kind not in self._faulted:
                self._faulted.add(kind)
                self._notify(f"draw.{kind} was left out: {error}")
            return
        self._numbers = numbers
        shapes.append({k: v.tolist() for k, v in arrays.items()} | {"color": [*rgba, 1.0][:4]})


def _checked(name: str, value: Any, shape: tuple[Any, ...]) -> Any:
    """Return `value` as finite numbers. A letter in `shape` stands for any length."""
    try:
        array = np.asarray(value, float)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{name}: expected numbers") from None
    if array.shape != shape and not (
        array.ndim == len(shape)
        and all(isinstance(n, str) or n == got for n, got in zip(shape, array.shape, strict=True))
    ):
        raise ValueError(f"{name}: got shape {array.shape}; expected {shape}".replace("'", ""))
    if not math.isfinite(array.sum()):
        raise ValueError(f"{name}: expected finite numbers")
    return array
