"""python -m scripts.endurance: each shipped rig trots against its emulator, with no privilege.

It needs a quiet computer. Cheetah 3 and the Go2 need a network of their own, so run it with
`unshare --map-root-user --net`.
"""

import subprocess
import sys

import click

from cheetah.files.shipped import shipped_names
from robot.process.messages import LinkError
from sim.bench.onboard import measure_onboard

_LEAST_SPEED = 0.7  # [m/s] by the wall clock, of the 1 m/s that is asked for


@click.command()
@click.argument("rigs", nargs=-1)
@click.option("--runs", default=5, show_default=True)
@click.option("--seconds", default=60, show_default=True)
@click.option("--timeout", default=0.5, show_default=True, help="The least of a rig's time-outs.")
def main(rigs: tuple[str, ...], runs: int, seconds: int, timeout: float) -> None:
    """Print a line for each run, and exit with 1 if any did not trot to its end."""
    if "go2" in (rigs := rigs or tuple(shipped_names("rig"))):  # DDS needs the adapter lo
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    failures = 0
    for rig in rigs:
        for run in range(1, runs + 1):
            lasted, text = _trot(rig, seconds, timeout)
            failures += not lasted
            print(f"{'ok' if lasted else 'FAIL':5}{rig}, run {run}: {text}", flush=True)
    sys.exit(int(failures > 0))


def _trot(rig: str, seconds: int, timeout: float) -> tuple[bool, str]:
    try:
        result = measure_onboard(rig, seconds, timeout, "memq://")
    except LinkError as error:
        return False, str(error)
    troubles = result["stops"] + ["It fell."] * result["fell"]
    rows = result["processes"].items()
    times = ", ".join(
        f"{name} {row['cpu_us']:.0f} µs = {row['in_y'] or 0:.0f} Y" for name, row in rows
    )
    text = f"{result['distance']:.1f} m, {result['served']:.1%} of periods, "
    text += f"{result['waited']:.2f} s waited for the watchdog; {times}"
    lasted = not troubles and result["distance"] > _LEAST_SPEED * seconds
    return lasted, " ".join([text, *troubles])


if __name__ == "__main__":
    main()
