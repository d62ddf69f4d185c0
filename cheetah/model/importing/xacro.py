"""Expanding a xacro file into a URDF, with ROS's own `xacro` package and without ROS.

A xacro file is a program. It runs in a process of its own, so that one that never ends is stopped.
"""

import json
import re
import resource
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from cheetah.files.errors import InputError, unknown_name
from cheetah.files.reader import MAX_BYTES
from cheetah.model.importing.packages import SCHEME, find_package

MAX_SECONDS = 20
_MAX_MEMORY = 2**31  # [bytes]
_LONGEST_MESSAGE = 500  # characters


def expand_xacro(path: Path, arguments: Mapping[str, str], notes: list[str]) -> bytes:
    """Return the URDF that a xacro file makes, given its arguments."""
    command = [sys.executable, "-P", "-m", __name__, str(path.resolve()), json.dumps(arguments)]
    try:
        done = subprocess.run(command, capture_output=True, timeout=MAX_SECONDS)
    except subprocess.TimeoutExpired:
        raise InputError(f"xacro has not finished within the limit of {MAX_SECONDS} s") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"xacro: {said[:_LONGEST_MESSAGE]}")
    if len(done.stdout) > MAX_BYTES:
        raise InputError(f"expands to more than the limit of {MAX_BYTES / 2**20:g} MB")
    guessed, _, urdf = done.stdout.partition(b"\n")
    if guessed:
        notes.append(
            f"No value or default, so `false` is a guess: the argument {guessed.decode()}."
        )
    return urdf


def _expand(path: Path, arguments: dict[str, str]) -> bytes:
    """Return a line with the arguments that had to be guessed, and then the URDF."""
    import xacro
    from xacro import substitution_args

    def find(name: str) -> str:
        """A package that is only named, as by a simulator's plug-in, need not be there."""
        return str(find_package(name, path.parent) or SCHEME + name)

    def argument(name: str, args: Mapping[str, str]) -> str:
        """Many files leave a switch, such as DEBUG, for their launch file to turn off."""
        if name not in args:
            guessed.add(name)
        return args.get(name, "false")

    guessed = set[str]()
    substitution_args._eval_arg = argument
    substitution_args._eval_find = find
    substitution_args._eval_dict["find"] = find
    try:
        document = xacro.process_file(str(path), mappings=dict(arguments))
    except Exception as error:  # whatever the file's own Python has raised
        said = " ".join(str(error).split()) or type(error).__name__
        if lacking := re.search(r"package:/+([\w-]+)/(\S*)", said):
            package, file = lacking.groups()
            said = f"needs {file} of the package {package}. Put that package beside this one"
        advice = f". Give the argument {', '.join(sorted(guessed))} a value" * bool(guessed)
        raise InputError(f"{Path(xacro.filestack[-1]).name}: {said}{advice}") from None
    texts = (Path(file).read_text(errors="replace") for file in (path, *xacro.all_includes))
    declared = r"""(?:<xacro:arg\s[^>]*?name\s*=\s*["']|\barg[ (]+["']?)([\w-]+)"""
    known = sorted({name for text in texts for name in re.findall(declared, text)})
    for name in arguments.keys() - known:
        raise InputError(unknown_name("argument", name, known))
    return f"{', '.join(sorted(guessed))}\n".encode() + document.toxml("utf-8")


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY, _MAX_MEMORY))
    output = sys.stdout.buffer
    sys.stdout = sys.stderr  # the file may print
    try:
        output.write(_expand(Path(sys.argv[1]), json.loads(sys.argv[2])))
    except InputError as refusal:
        sys.exit(f"\n{refusal}")
