"""What the commands share: their exit statuses, and how they print a controller's events."""

import contextlib
import io
import signal
import sys
from collections.abc import Iterator
from typing import Any

import click

from cheetah.files.errors import InputError
from robot.process.gc import spare_start_and_exit
from robot.process.local_socket import LinkError


@contextlib.contextmanager
def exit_statuses(interrupted: int = 0) -> Iterator[None]:
    """Say why, and exit with 2 for bad input, 1 for a lost link, `interrupted` for Ctrl-C."""
    spare_start_and_exit()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):  # an ASCII terminal has no ° or ×
        sys.stdout.reconfigure(errors="replace")
    try:
        yield
    except (InputError, LinkError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        sys.exit(interrupted)


def _lcm_url(context: click.Context, option: click.Parameter, given: str | None) -> str | None:
    if given and "://" not in given:
        raise click.BadParameter(f"{given!r} is not a URL. For the default one, put --lcm last")
    return given


def lcm_option(purpose: str) -> Any:
    """Return the option `--lcm [URL]`, whose value is "" where the URL is left out."""
    return click.option(
        "--lcm", is_flag=False, flag_value="", callback=_lcm_url, metavar="[URL]", help=purpose
    )


original_option = click.option(
    "--original",
    metavar="mit|jpos|leg-invdyn|other",
    help="The robot runs this controller of Cheetah-Software.",
)


def print_events(events: list[dict[str, Any]], time: float) -> None:
    """Print the notices and tracebacks among a tick's events."""
    for event in events:
        if text := event.get("notice") or event.get("traceback"):
            print(f"[{time:.3f} s] {text.rstrip()}", file=sys.stderr)


def has_failure(events: list[dict[str, Any]]) -> bool:
    """Return whether the controller raised an exception that nobody asked for."""
    return any("traceback" in event and not event["injected"] for event in events)
