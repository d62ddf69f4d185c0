"""Pairing: copying a robot's key to this computer. Whoever can log in to a robot may command it."""

import re
import shlex
import subprocess
from pathlib import Path

from cheetah.files.errors import InputError, quoted
from robot.panel.lcm.keys import KEY_BYTES, hold_key, read_key
from robot.process.messages import LinkError

REMOTE = re.compile(r"(\w[\w.-]*@\w[\w.-]*)(?::(.*))?")  # user@host, and perhaps a folder
DEPLOYED = "cheetah"  # the folder of a deployment, in the home of the robot's user
_IN_FOLDER = "settings/key", "cheetah/key", "key"  # of a deployment, of all settings, and of ours
_INSTALLED = '"${XDG_CONFIG_HOME:-$HOME/.config}/cheetah/key"'
_SSH_FAILED = 255
_NO_KEY = "A robot makes its key when it is deployed to, or when its controller first starts"


def pair(robot: str) -> list[Path]:
    """Keep the keys at user@host[:FOLDER], in a folder or in a file. Return where they now are."""
    if remote := REMOTE.fullmatch(robot):
        keys = _fetch(remote[1], (remote[2] or "").removeprefix("~/"))
    elif robot and Path(robot).exists():
        places = Path(robot), *(Path(robot, name) for name in _IN_FOLDER)
        keys = [read_key(path) for path in places if path.is_file()]
    else:
        raise InputError(f"got {quoted(robot)}; expected user@host, a folder or a key's file")
    if not keys:
        raise InputError(f"found no key that you can read at {robot}. {_NO_KEY}")
    return [hold_key(key) for key in keys]


def _fetch(login: str, folder: str) -> list[bytes]:
    places = [shlex.quote(f"{folder or DEPLOYED}/{name}") for name in _IN_FOLDER]
    places.append(shlex.quote(folder) if folder else _INSTALLED)
    script = f'for key in {" ".join(places)}; do echo; head -c 100 -- "$key"; done 2>/dev/null'
    command = ["ssh", "--", login, shlex.join(["sh", "-c", script])]
    done = subprocess.run(command, stdout=subprocess.PIPE)
    if done.returncode == _SSH_FAILED:
        raise LinkError(f"cannot log in to {login} with ssh")
    found = re.findall(rb"(?m)^([0-9a-fA-F]{%d})\r?$" % (2 * KEY_BYTES), done.stdout)
    return [bytes.fromhex(digits.decode()) for digits in found]
