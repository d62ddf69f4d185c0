"""cheetah-robot plan."""

from pathlib import Path

import click
from tqdm import tqdm

from cheetah.extras import import_extra
from cheetah.files.errors import InputError
from cheetah.files.kinds import PLAN
from cheetah.files.outputs import check_output, write_text
from cheetah.model.robot import load_robot
from cheetah.plans.files import plan_text
from cheetah.plans.plan import Motion


def make_plan(motion: Motion, robot_name: str, distance: float | None, out: Path) -> None:
    """Optimise a plan, and write it to `out`. A failure leaves that file as it was."""
    import_extra("casadi", "plan")
    from cheetah.plans.optimizer import PlanningError, optimize

    robot = load_robot(robot_name)
    if out.suffix.lower() == ".dat":
        raise InputError(f"{out}: plans are written as YAML. Give a name that ends in .yaml")
    check_output(out, PLAN, filter(None, [robot.path]))
    with tqdm(desc=f"Optimising a {motion}", unit=" iterations", leave=False, disable=None) as bar:
        try:
            plan = optimize(robot, motion, distance, bar.update)
        except PlanningError as error:
            advice = ". Try another --distance" if motion == "jump" else ""
            raise click.ClickException(f"{error}{advice}") from None
    write_text(out, PLAN, plan_text(plan))
    print(
        f"Wrote {out}: a {motion} for {robot.name}, with {plan.takeoff:.2f} s on the ground and "
        f"{plan.duration - plan.takeoff:.2f} s in the air. Set {motion}_plan to it."
    )
