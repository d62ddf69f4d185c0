"""cheetah-sim train."""

import sys
from pathlib import Path

import click

STEPS = 10_000_000


@click.command()
@click.option("--robot", metavar="NAME|FILE", default="mini-cheetah", show_default=True)
@click.option(
    "--out",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    metavar="FOLDER",
    help="For policy.yaml and policy.onnx. A training that is there goes on.",
)
@click.option(
    "--steps",
    type=click.IntRange(1, 10**11),
    help=f"Of 20 ms, by all robots together.  [default: {STEPS}]",
)
@click.option("--rewards", metavar="FILE", help="The weights of the reward's terms.")
@click.option("--policy", metavar="FILE", help="A policy file: what it sees, and its gains.")
@click.option("--terrain", multiple=True, metavar="NAME|FILE", help="[default: generated ones]")
@click.option("--seed", type=click.IntRange(0, 2**31 - 1), default=0, show_default=True)
@click.option("--jobs", type=click.IntRange(1, 256), help="Threads.  [default: one per core]")
def train(
    robot: str,
    folder: Path,
    steps: int | None,
    rewards: str | None,
    policy: str | None,
    terrain: tuple[str, ...],
    seed: int,
    jobs: int | None,
) -> None:
    """Learn to follow velocity commands, and write a policy for policy-ctrl. It needs no GPU."""
    from cheetah.extras import import_extra

    for module in ("gymnasium", "onnxruntime", "onnx", "stable_baselines3"):
        import_extra(module, "train")

    from sim.training.run import train_policy
    from sim.training.trial import report_trials

    given = {"robot": robot, "rewards": rewards, "policy": policy, "terrain": terrain}
    options = {key: value for key, value in given.items() if value}
    if not (file := train_policy(folder, options, steps, STEPS, seed, jobs)):
        print("Interrupted. The same command goes on from here.", file=sys.stderr)
        sys.exit(1)
    print(report_trials(robot, file))
