"""How tuning judges a set of parameters."""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from cheetah.files.errors import InputError, located, quoted
from sim.experiments.runs import Outcome, Run
from sim.experiments.signal_metrics import metric_name

DEFAULT_WEIGHTS = {"velocity_error": 1.0, "yaw_rate_error": 0.3, "tilt": 1.0}
_ERROR_MISHAP = 3.0  # worse than a fall on the first tick, which is 2
_MAX_WEIGHT = 1e12


@dataclass(frozen=True, order=True)
class Score:
    """Less is better. Staying up comes first, so that no weights can make a fall pay."""

    mishap: float  # mean of 0 for a run that stays up, else 1 + the share of it that was left
    cost: float  # mean of the weighted metrics, over the runs that have them
    lost: int = field(compare=False)  # runs with a mishap
    runs: int = field(compare=False)

    @classmethod
    def of(cls, results: Sequence[tuple[Run, Outcome]], weights: Mapping[str, float]) -> Self:
        """Score some runs, in whatever order they finished."""
        mishaps = []
        costs = []
        for run, outcome in results:
            terms = [(outcome.figures.get(name), weight) for name, weight in weights.items()]
            if known := [figure * weight for figure, weight in terms if figure is not None]:
                costs.append(math.fsum(known))
            whole = len(known) == len(terms)
            mishaps.append(_mishap(outcome, run.content["duration"]) if whole else _ERROR_MISHAP)
        cost = statistics.fmean(costs) if costs else math.inf
        return cls(statistics.fmean(mishaps), cost, sum(map(bool, mishaps)), len(mishaps))

    def __str__(self) -> str:
        return f"cost {self.cost:.3g}, {self.lost} of {self.runs} lost"


def parse_weights(options: Sequence[str]) -> dict[str, float]:
    """Return the weights of options such as `tilt` or `distance=-1`, or else the default ones."""
    weights = {}
    for option in options:
        name, _, text = option.partition("=")
        with located(f"--cost {quoted(option)}"):
            try:
                weight = float(text or 1)
            except ValueError:
                weight = math.nan
            if not 0 < abs(weight) <= _MAX_WEIGHT:
                raise InputError("expected METRIC, or METRIC=WEIGHT with a number other than 0")
            weights[metric_name(name)] = weight
    return weights or DEFAULT_WEIGHTS


def _mishap(outcome: Outcome, duration: float) -> float:
    figures = outcome.figures
    times = [figures["fell_at"], figures["estop_at"], 0.0 if figures["stood_at"] is None else None]
    return max((2 - time / duration for time in times if time is not None), default=0.0)
