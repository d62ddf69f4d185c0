"""Target: where a bundle goes, and the copy to there."""

import contextlib
import hashlib
import os
import platform
import re
import shlex
import subprocess
import tarfile
from pathlib import Path

from tqdm import tqdm

from cheetah.files.errors import InputError, quoted
from robot.panel.lcm.pairing import DEPLOYED, REMOTE, pair
from scripts.deploy.bundle import run

_RECEIVE = Path(__file__).with_name("receive.sh")
_MANIFEST = "SHA256SUMS"


class Target:
    """`user@host`, `user@host:FOLDER`, or a folder of this computer."""

    def __init__(self, given: str) -> None:
        if remote := REMOTE.fullmatch(given):
            self.login = remote[1]
            self.folder = (remote[2] or DEPLOYED).removeprefix("~/")
        elif not given.strip() or re.fullmatch(r"[\d.]{7,}|[^/]*[@:].*", given):
            raise InputError(
                f"TARGET: got {quoted(given)}; expected user@host, or a folder such as ./robot"
            )
        elif os.path.lexists(given) and not Path(given).is_dir():
            raise InputError(f"TARGET: {given} is a file; expected user@host, or a folder")
        else:
            self.login = ""
            self.folder = str(Path(given).absolute())

    def machine(self) -> str:
        """Return its kind of processor."""
        name = run(self._command(["uname", "-m"])).strip() if self.login else platform.machine()
        return {"arm64": "aarch64"}.get(name, name)

    def send(self, bundle: Path) -> None:
        """Copy a bundle, and have it installed. Raise OSError if that fails."""
        paths = sorted(bundle.rglob("*"))
        files = [path for path in paths if path.is_file() and not path.is_symlink()]
        sums = (f"{_digest(path)}  {path.relative_to(bundle)}\n" for path in files)
        (bundle / _MANIFEST).write_text("".join(sums), encoding="utf-8")
        receive = self._command(["sh", "-c", _RECEIVE.read_text("utf-8"), "receive", self.folder])
        with (
            contextlib.suppress(BrokenPipeError),  # the receiver has said why
            subprocess.Popen(receive, stdin=subprocess.PIPE) as receiver,
            tarfile.open(fileobj=receiver.stdin, mode="w|", format=tarfile.GNU_FORMAT) as archive,
        ):
            # The manifest goes last, so a copy that has it was not cut short.
            for path in tqdm([*paths, bundle / _MANIFEST], "Copying", leave=False, disable=None):
                archive.add(path, path.relative_to(bundle), recursive=False)
        if receiver.wait():
            raise OSError("the bundle was not installed. What was there before still works")

    def pair(self) -> None:
        """Let this computer command the robot that runs what was sent."""
        pair(f"{self.login}:{self.folder}" if self.login else self.folder)

    def _command(self, words: list[str]) -> list[str]:
        return ["ssh", "-C", "--", self.login, shlex.join(words)] if self.login else words


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
