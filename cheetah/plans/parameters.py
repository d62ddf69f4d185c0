"""Which plans are played, and how stiffly."""

from pathlib import Path
from typing import Self

import pydantic

from cheetah.files.errors import InputError, located
from cheetah.parameters import Parameters, parameter
from cheetah.plans.files import load_plan, shipped_plan
from cheetah.plans.plan import Motion, Plan

__all__ = ["PlanParameters"]


class PlanParameters(Parameters):
    """The settings of a backflip and a jump."""

    backflip_plan: Path | None = parameter(None, "A .yaml or .dat plan; null for the shipped one")
    jump_plan: Path | None = parameter(None, "A .yaml or .dat plan; null for the shipped one")
    crouch_time: float = parameter(
        lambda robot: round(3.5 * robot.time_scale, 1),
        "Time to move from the stance to a plan's first pose",
        "s",
        ge=0.2,
        le=20,
        times=(0.7, 10),
    )
    plan_kp: float = parameter(
        lambda robot: float(f"{2.4 * robot.weight * robot.stand_height:.2g}"),
        "Stiffness of the joints about a plan",
        "N·m/rad",
        ge=0,
        le=1e5,
        times=(0.25, 2),
    )
    plan_kd: float = parameter(
        lambda robot: float(f"{0.3 * robot.weight * robot.stand_height * robot.time_scale:.2g}"),
        "Damping of the joints about a plan",
        "N·m·s/rad",
        ge=0,
        le=1e4,
        times=(0.4, 2),
    )
    _plans: dict[Motion, Plan | str] = pydantic.PrivateAttr(default_factory=dict)

    def plan(self, motion: Motion) -> Plan | str:
        """Return the plan in force, or why there is none. It was read when it was set."""
        return self._plans[motion]

    @pydantic.model_validator(mode="after")
    def _load_plans(self, info: pydantic.ValidationInfo) -> Self:
        if not (robot := info.context):
            return self
        paths: dict[Motion, Path | None] = {"backflip": self.backflip_plan, "jump": self.jump_plan}
        for motion, path in paths.items():
            if path:
                with located(f"{motion}_plan"):
                    self._plans[motion] = load_plan(path, motion, robot)
                continue
            try:
                self._plans[motion] = shipped_plan(motion, robot)
            except InputError as error:
                advice = f"Make one with `cheetah-robot plan {motion}`, and set {motion}_plan to it"
                self._plans[motion] = f"{error}. {advice}"
        return self
