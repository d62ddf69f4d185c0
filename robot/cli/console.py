"""What the commands share: their exit statuses."""

import contextlib
import io
import signal
import sys
from collections.abc import Iterator

from cheetah.files.errors import InputError
from robot.process.gc import spare_start_and_exit
from robot.process.messages import LinkError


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
