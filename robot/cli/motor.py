"""`cheetah-robot motor`. The heavy imports wait until there is work."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cheetah.files.kinds import json_results
from robot.cli.options import Number, json_option, plot_option, write_json

if TYPE_CHECKING:
    from robot.bringup.motor.bench import Bench

_BUS = (
    click.option("--port", default="can0", help="The CAN channel."),
    click.option("--interface", default="socketcan", help="Of python-can."),
    click.option("--bitrate", type=click.IntRange(10_000, 1_000_000), default=1_000_000),
)
_MOTOR = (
    click.option("--motor", required=True, help="A preset, such as ak80-9; or mit,12.5,65,18."),
    click.option("--id", "motor_id", type=click.IntRange(1, 255), help="If there are several."),
    *_BUS,
)
_TORQUE = click.option("--max-torque", type=Number(0.05, 200), default=2.0, help="In N·m.")
_TRAVEL = click.option("--travel", type=Number(0.1, 6), default=1.0, help="Each way, in radians.")
_RESULTS = json_results("motor", ["format", "id", "inertia"])
_MEASURING = (*_MOTOR, _TORQUE, _TRAVEL, json_option(_RESULTS))
_PLOT = plot_option(default="motor-response.png")
_JOG_MARGIN = 0.5  # [rad] of travel beyond its goal


def _with(*options: Any) -> Any:
    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


@click.group(context_settings={"show_default": True})
def motor() -> None:
    """Try one MIT-frame motor on a bench. Clamp it, and keep clear of its output."""


@motor.command()
@_with(*_BUS)
def scan(**bus: Any) -> None:
    """List the motors on a bus. None is enabled."""
    from robot.bringup.motor import session

    with session.open_line(**bus) as line:
        session.scan(line)


@motor.command()
@_with(*_MOTOR)
def zero(**given: Any) -> None:
    """Make the present angle the motor's zero. It is not enabled."""
    with _bench(**given) as bench:
        bench.zero()
    print(f"Motor {bench.id} read {bench.origin:z.3f} rad, and now reads 0.")


@motor.command()
@click.option("--by", type=Number(-6.3, 6.3), required=True, help="The angle, in radians.")
@_with(*_MOTOR, _TORQUE)
def jog(by: float, **given: Any) -> None:
    """Turn the motor slowly by an angle."""
    from robot.bringup.motor import experiments, session

    with _bench(travel=abs(by) + _JOG_MARGIN, **given) as bench, session.moving(bench):
        turned = experiments.jog(bench, by)
    print(f"It turned {turned:.3f} rad of {by:g}, to {bench.origin + turned:.3f} rad.")


@motor.command()
@_with(*_MEASURING)
def identify(**given: Any) -> None:
    """Check the motor's ranges, and measure its inertia and friction."""
    _measure(None, **given)


@motor.command()
@click.option("--kp", type=Number(0.1, 500), required=True, help="In N·m/rad.")
@click.option("--kd", type=Number(0, 5), required=True, help="In N·m·s/rad.")
@_with(*_MEASURING, _PLOT)
def response(kp: float, kd: float, **given: Any) -> None:
    """Measure and plot a step and a frequency response, with your gains."""
    from robot.bringup.motor.bench import Gains

    _measure(lambda _: Gains(kp, kd), **given)


@motor.command()
@click.option("--bandwidth", type=Number(0.5, 50), default=10.0, help="In Hz, at −3 dB.")
@click.option("--damping-ratio", type=Number(0.2, 3), default=0.7, help="1 does not overshoot.")
@_with(*_MEASURING, _PLOT)
def tune(bandwidth: float, damping_ratio: float, **given: Any) -> None:
    """Propose kp and kd, and measure and plot what they give."""
    _measure(lambda load: load.gains(bandwidth, damping_ratio), **given)


def _measure(choose: Any, file: Path | None, plot: Path | None = None, **given: Any) -> None:
    from robot.bringup.motor import session

    with _bench(**given) as bench:
        results = session.measure(bench, choose, plot)
    write_json(file, _RESULTS, results)


@contextlib.contextmanager
def _bench(
    motor: str, motor_id: int | None, max_torque: float = 0.0, travel: float = 0.0, **bus: Any
) -> Iterator["Bench"]:
    from robot.bringup.motor import session
    from robot.bringup.motor.bench import Limits

    kind = session.named_motor(motor)
    with session.open_line(**bus) as line:
        yield session.find_bench(line, kind, motor_id, Limits(max_torque, travel))
