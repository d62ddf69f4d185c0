"""What an experiment changes: a scenario's key or a parameter, or one entry of either."""

import copy
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from cheetah.files.errors import InputError, choose, located, match_name, quoted
from sim.scenario.format import Scenario, make_scenario

SET = "set"  # before a parameter's name, it tells that from a scenario's key
KEYS = [key for key in Scenario.model_fields if key != "format"]


@dataclass(frozen=True)
class Key:
    """A name such as seed, events[1].velocity[0], gait_period or kp_body[2], in its parts."""

    steps: tuple[str, ...]
    is_parameter: bool

    @classmethod
    def parse(cls, text: str) -> Self:
        """A name that is no scenario's key is taken for a parameter's."""
        steps = tuple(filter(None, map(str.strip, re.split(r"[.\[\]]", text))))
        if not steps:
            raise InputError(f"got {quoted(text)}; expected a name")
        if key := match_name(steps[0], KEYS):
            return cls((key, *steps[1:]), is_parameter=False)
        prefixed = len(steps) > 1 and match_name(steps[0], [SET])
        return cls(steps[1:] if prefixed else steps, is_parameter=True)

    def spelled(self, parameters: Iterable[str]) -> Self:
        """Return the key as its owner spells it, or raise InputError."""
        if not self.is_parameter:
            return self
        name = choose("parameter", self.steps[0], parameters)
        return type(self)((name, *self.steps[1:]), is_parameter=True)

    def __str__(self) -> str:
        first, *rest = self.steps
        prefix = f"{SET}." if self.is_parameter and first in KEYS else ""
        return prefix + first + "".join(f"[{s}]" if s.isdecimal() else f".{s}" for s in rest)


Settings = Sequence[tuple[Key, Any]]


def with_keys(content: Mapping[str, Any], settings: Settings) -> dict[str, Any]:
    """Return a scenario's whole content, with those of `settings` that are its keys."""
    changed = dict(content)
    for key, value in sorted(settings, key=lambda each: len(each[0].steps)):  # wholes, then parts
        if not key.is_parameter:
            one_file = key.steps == ("parameter_files",) and isinstance(value, str)
            with located(key):
                changed = _replaced(changed, key.steps, [value] if one_file else value)
    return changed


def parameter_changes(in_force: Mapping[str, Any], settings: Settings) -> dict[str, Any]:
    """Return those of `settings` that are parameters, whole. Other entries are as `in_force`."""
    changes: dict[str, Any] = {}
    for key, value in sorted(settings, key=lambda each: len(each[0].steps)):
        if key.is_parameter:
            name, *entry = key.steps
            if entry and name not in changes:
                changes[name] = in_force[choose("parameter", name, in_force)]
            with located(key):
                changes[name] = _replaced(changes.get(name), entry, value)
    return changes


def without_parameters(
    content: Mapping[str, Any], settings: Settings, names: Collection[str]
) -> tuple[dict[str, Any], Settings]:
    """Return a scenario's content and `settings`, neither of which sets these parameters."""
    events = [event.model_dump(by_alias=True) for event in make_scenario(dict(content)).events]
    for event in events:
        event["set"] = {k: v for k, v in event["set"].items() if not match_name(k, names)}
    kept = [(k, v) for k, v in settings if not (k.is_parameter and match_name(k.steps[0], names))]
    return {**content, "events": events}, kept


def _replaced(whole: Any, steps: Sequence[str], value: Any) -> Any:
    """Return a copy of `whole` with `value` at the end of `steps`."""
    if not steps:
        return value
    step = steps[0]
    changed = copy.copy(whole)
    if isinstance(whole, list):
        if not (step.isdecimal() and len(step) < 10 and int(step) < len(whole)):
            raise InputError(f"there is no entry {step}: the list has {len(whole)}, counted from 0")
        changed[int(step)] = _replaced(whole[int(step)], steps[1:], value)
    elif isinstance(whole, dict):
        names = {str(name): name for name in whole}
        name = choose("key", step, names) if steps[1:] else match_name(step, names) or step
        name = names.get(name, name)
        changed[name] = _replaced(whole.get(name), steps[1:], value)
    else:
        advice = "Write it out in the scenario, or vary it whole"
        raise InputError(f"{quoted(whole)} has no part {step!r}. {advice}")
    return changed
