"""cheetah-robot param."""

import sys
from pathlib import Path

from cheetah.files.errors import InputError, choose, located, quoted
from robot.panel.base_client import PanelClient
from robot.panel.client import RobotClient
from robot.panel.protocol import ROLE
from robot.panel.socket_client import SocketClient
from robot.parameter_files import (
    NEVER_SAVED,
    read_parameter_file,
    save_for_next_start,
    save_parameter_file,
)
from robot.parameters.paths import with_paths
from robot.parameters.text import read_pairs, typed_values
from robot.parameters.values import defaults_of, help_text, schemas_of, written
from robot.process.local_socket import connect, simulator_name
from robot.process.messages import LinkError, Message

_NEEDS = {"get": "NAME…", "set": "NAME=VALUE…", "load": "FILE…"}


def run_param(action: str, words: list[str], lcm: str | None, original: str | None) -> None:
    """Do `action` on the robot at the URL `lcm`, or without one, on what runs on this computer."""
    if option := next((word for word in words if word.startswith("--")), None):
        raise InputError(f"there is no option {quoted(option)}. See cheetah-robot param --help")
    if action in _NEEDS and not words:
        raise InputError(f"expected: cheetah-robot param {action} {_NEEDS[action]}")
    if action == "save" and len(words) > 1:
        raise InputError("expected: cheetah-robot param save [FILE]")
    if original and action in ("list", "get", "save"):
        raise InputError("Cheetah-Software does not tell its values, and a get would end it")
    pairs = read_pairs(words) if action == "set" else []
    with _connect(lcm, original) as client:
        schemas = schemas_of(client.topics["controller"])
        if action == "list":
            _list(client, schemas, words)
        elif action == "get":
            for name in [choose("parameter", word, schemas) for word in words]:
                print(written(client.topics["values"][name]))
        elif action == "set":
            _set(client, schemas, pairs)
        elif action == "load":
            _load(client, schemas, [Path(word) for word in words])
        else:
            _save(client, schemas, Path(words[0]) if words else None)


def _connect(lcm: str | None, original: str | None) -> PanelClient:
    if lcm is not None or original:
        robot = RobotClient(lcm, original=original)
        if warning := robot.topics["status"].get("warning"):
            raise LinkError(warning)
        return robot
    if not (probe := connect(name := simulator_name(), ROLE)):
        raise LinkError(f"no simulator named {name!r} is running. For a robot, add --lcm")
    probe.close()
    simulator = SocketClient(name)
    simulator.request("state")  # its answer comes after the schemas and values
    return simulator


def _list(client: PanelClient, schemas: Message, words: list[str]) -> None:
    values = client.topics["values"]
    found = [
        name
        for name, schema in schemas.items()
        if all(w.lower() in f"{name} {schema.get('description', '')}".lower() for w in words)
    ]
    if not found:
        raise InputError(f"no parameter's name or help has {quoted(' '.join(words))}")
    if len(found) == 1:
        print(help_text(found[0], schemas[found[0]]))
    width = max(map(len, found))
    for name in sorted(found, key=lambda name: (schemas[name]["owner"], name.lower())):
        schema = schemas[name]
        mark = " " if values[name] == schema.get("default") else "*"
        value = f"{written(values[name])} {schema.get('unit', '')}"
        meaning = schema.get("description", "")
        print(f"{schema['owner']:9} {mark} {name:{width}}  {value:24} {meaning}".rstrip())


def _set(client: PanelClient, schemas: Message, pairs: list[tuple[str, str]]) -> None:
    values = typed_values(pairs, schemas)
    if isinstance(client, SocketClient):  # a robot's paths are on its own computer
        values = with_paths(values, schemas, Path())
    for name, value in client.request("set", values=values).items():
        print(f"{name} = {written(value)}")


def _load(client: PanelClient, schemas: Message, paths: list[Path]) -> None:
    values: Message = {}
    for path in paths:
        found, warning = read_parameter_file(path, schemas)
        values |= {name: found[name] for name in found if name not in NEVER_SAVED}
        if warning:
            print(f"Warning: {warning}", file=sys.stderr)
    with located(", ".join(map(str, paths))):
        print(f"Loaded {len(client.request('set', values=values))} values.")


def _save(client: PanelClient, schemas: Message, file: Path | None) -> None:
    topics = client.topics
    sets = {
        owner: {name: topics["values"][name] for name in schemas if schemas[name]["owner"] == owner}
        for owner in ("robot", "user")
    }
    if not topics["controller"]["name"]:
        raise InputError("no controller is attached, so there is nothing to save")
    if file:
        save_parameter_file(
            file, sets["robot"] | sets["user"], others=schemas, defaults=defaults_of(schemas)
        )
        print(f"Saved in {file}.")
    elif "motors" in topics["status"]:  # a robot
        print(f"Saved on the robot, in {' and '.join(client.request('save'))}.")
    else:
        names = topics["world"]["robot"]["name"], topics["controller"]["name"]
        paths = save_for_next_start(*names, sets, defaults_of(schemas))
        print(f"Saved in {' and '.join(map(str, paths))}.")
