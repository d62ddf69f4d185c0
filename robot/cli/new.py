"""cheetah-robot new."""

import importlib.util
import json
import keyword
import re
import shlex
import string
import sys
from pathlib import Path

from cheetah.files.errors import InputError, quoted
from cheetah.files.kinds import head
from cheetah.files.outputs import Kind, check_outputs, write_text
from cheetah.files.shipped import user_path
from cheetah.model.robot import load_robot

_TEMPLATES = Path(__file__).with_name("templates")
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_ -]{0,63}")


def make_controller(name: str, kind: str, robot_name: str) -> None:
    """Write a controller, a scenario and a test into the folder `name`. Your edits are safe."""
    folder = user_path(name.removesuffix(".py"))
    module = _module_name(folder.name)
    robot = load_robot(robot_name)
    if Path(robot_name).is_file():
        robot_name = str(robot.path)
    fields = {
        "module": module,
        "Name": "".join(map(str.capitalize, module.removesuffix("_controller").split("_"))),
        "robot": json.dumps(robot_name, ensure_ascii=False),
    }
    files = {
        folder / f"{module}.py": "controller",
        folder / f"{module}.yaml": "scenario",
        folder / f"test_{module}.py": "test",
    }
    texts = {
        path: string.Template((_TEMPLATES / f"{kind}-{part}.txt").read_text("utf-8")).substitute(
            fields
        )
        for path, part in files.items()
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot write there: {error.strerror}") from None
    check_outputs((path, _unedited(text)) for path, text in texts.items())
    for path, text in texts.items():
        write_text(path, _unedited(text), text)
    code, scenario, test, which = (shlex.quote(str(each)) for each in (*files, robot_name))
    print(
        f"Wrote {code}, {scenario} and {test}.\n"
        f"Run it:    cheetah-sim run {scenario}\n"
        f"Watch it:  cheetah-sim --scenario {scenario}\n"
        f"           python {code} {which} s    (in a second terminal)\n"
        f"Test it:   pytest {test}"
    )


def _unedited(text: str) -> Kind:
    return Kind("this very template", lambda path: head(path) == text.encode())


def _module_name(name: str) -> str:
    """Return my_gait for MyGait or my-gait."""
    if not _NAME.fullmatch(name):
        raise InputError(
            f"NAME: got {quoted(name)}; expected a letter, then up to 63 letters, digits, - or _"
        )
    module = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[ -]", "_", name).lower()
    found = importlib.util.find_spec(module)
    if keyword.iskeyword(module) or module in sys.stdlib_module_names or (found and found.origin):
        raise InputError(f"NAME: Python already has a {module!r}. Try my_{module}")
    return module
