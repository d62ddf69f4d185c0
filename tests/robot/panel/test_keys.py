"""Who may command a robot: keys, pairing, strangers and replays."""

import os
import pwd
import secrets
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from cheetah import load_robot
from cheetah.files.errors import InputError
from robot.cli.main import main
from robot.panel.lcm import keys, transport
from robot.panel.server import MAX_PANELS
from robot.rig.format import load_rig
from robot.rig.lookup import rig_for

OTHER = bytes(range(32))
PAIR = "cheetah-robot pair"


def stranger_sends(world, owner, op, number, name=None, key=None, **arguments):
    """Send a fresh request, with all that can be learnt by listening to the owner."""
    overheard = (
        transport.unpack(d, 10**6) for c, d in reversed(world.sent) if c == transport.TO_ROBOT
    )
    last = next(overheard)
    changes = {"op": op, "id": number, "arguments": arguments, "signed": True}
    data = transport.pack(last | changes | {"panel": name or last["panel"]})
    owner.bus.send(
        transport.TO_ROBOT, transport.sign(key, transport.TO_ROBOT, data) if key else data
    )


def requests(world):
    return [data for channel, data in world.sent if channel == transport.TO_ROBOT]


def test_a_panel_without_the_key_watches_and_stops_until_it_is_paired(world):
    world.start_robot(OTHER)
    panel, robot = world.panel(), world.robot
    assert panel.topics["values"]["depth"] == 0.2 and not panel.topics["status"]["paired"]
    answers = [panel.set(control_mode=1), panel.set(depth=0.3), panel.ask("save")]
    answers.append(panel.ask("drive", velocity=[1, 0, 0]))
    assert not robot.beats and "result" in panel.ask("estop") and robot.operator.estop
    answers += [panel.ask("release"), panel.set(control_mode=0)]
    assert all(PAIR in answer["refused"] for answer in answers)
    assert not robot.edits and robot.operator.estop and not robot.operator.velocity.any()

    keys.hold_key(OTHER)
    world.run(2)
    assert "result" in panel.ask("release") and "result" in panel.set(control_mode=1)


@pytest.mark.parametrize("key", [None, OTHER])
def test_the_name_of_a_paired_panel_gives_a_stranger_nothing(world, key):
    world.start_robot()
    owner, robot = world.panel(), world.robot
    owner.set(control_mode=1)
    owner.link._drives, beats = False, len(robot.beats) + 1
    for op, arguments in (("drive", {"velocity": [1, 0, 0]}), ("set", {"values": {"depth": 0.4}})):
        stranger_sends(world, owner, op, 10**9, key=key, **arguments)
        world.run(0.05)
    assert len(robot.beats) <= beats and not robot.operator.velocity.any()
    stranger_sends(world, owner, "estop", 10**9, key=key)
    world.run(0.3)
    stranger_sends(world, owner, "release", 10**9 + 1, key=key)
    world.run(0.3)
    assert robot.operator.estop and len(robot.edits) == 1
    # Nor have its high numbers made the owner's requests look old.
    assert "result" in owner.ask("release") and not robot.operator.estop
    assert "result" in owner.ask("estop") and robot.operator.estop


def test_a_lost_estop_is_sent_again_whatever_a_stranger_has_had_answered(world):
    world.start_robot()
    owner = world.panel()
    owner.bus.mute = True
    owner.send("estop")
    owner.bus.mute = False
    number = transport.unpack(requests(world)[-1], 10**6)["id"]
    stranger_sends(world, owner, "watch", number)
    stranger_sends(world, owner, "save", number)
    world.run(0.3)
    assert world.robot.operator.estop


def test_watchers_leave_room_for_a_paired_panel(world):
    world.start_robot()
    first = world.panel(drives=False)
    for _ in range(2 * MAX_PANELS):
        stranger_sends(world, first, "watch", 1, name=secrets.token_hex(4))
    assert "result" in world.panel().set(control_mode=1)


@pytest.mark.parametrize("pause", [0, 1, 3, 10])
@pytest.mark.parametrize("where", ["the same run", "another run with the same key"])
def test_a_recording_does_nothing(world, where, pause):
    began = world.now
    world.start_robot()
    panel = world.panel()
    panel.ask("release")
    panel.set(control_mode=1, depth=0.3)
    panel.ask("drive", velocity=[1, 0, 0])
    world.run(0.1)
    panel.set(control_mode=0)
    world.polled.remove(panel)
    world.run(0.01)
    recording = requests(world)
    if where != "the same run":
        world.polled.remove(world.server)
        world.now = began  # as after a reboot, so that the stamps look fresh
        world.start_robot()
    robot = world.robot
    world.run(pause)
    before = len(robot.edits), len(robot.beats)
    for data in recording * 3:
        panel.bus.send(transport.TO_ROBOT, data)
        world.run(0.02)
    assert (len(robot.edits), len(robot.beats)) == before and robot.status["motors"] == "off"


def test_false_news_cannot_make_a_panel_sign_for_the_future(world):
    world.start_robot()
    panel = world.panel()
    message = next(
        transport.unpack(d, 10**6) for c, d in reversed(world.sent) if c == transport.TO_PANELS
    )
    panel.bus.send(transport.TO_PANELS, transport.pack(message | {"time": world.now + 60}))
    world.run(0.1)
    assert "result" in panel.set(control_mode=1)
    assert max(transport.unpack(data, 10**6)["heard"] for data in requests(world)) <= world.now


def test_the_key_is_never_sent(world):
    world.start_robot()
    world.panel().set(control_mode=1)
    key = keys.own_key()
    assert not any(key in d or key.hex() in str(transport.unpack(d, 10**6)) for _, d in world.sent)


def test_a_key_is_made_once_and_is_private():
    usual = os.umask(0)
    try:
        key = keys.own_key()
    finally:
        os.umask(usual)
    path = keys.key_file()
    assert keys.own_key() == key and list(path.parent.iterdir()) == [path]
    assert path.stat().st_mode & 0o777 == 0o600 and path.parent.stat().st_mode & 0o777 == 0o700
    path.write_bytes(f"\ufeff{key.hex().upper()}\r\n".encode())
    assert keys.own_key() == key
    path.chmod(0o644)
    with pytest.raises(InputError, match="other users"):
        keys.own_key()
    path.chmod(0o600)
    path.write_text("")
    with pytest.raises(InputError, match="not a key"):
        keys.own_key()
    assert keys.held_keys() == []


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_under_sudo_the_key_belongs_to_the_user_who_ran_it(monkeypatch, tmp_path):
    (home := tmp_path / "ada").mkdir()
    monkeypatch.delenv("XDG_CONFIG_HOME")
    monkeypatch.setattr(pwd, "getpwuid", {1234: SimpleNamespace(pw_dir=str(home))}.__getitem__)
    for name, value in (("HOME", tmp_path / "root"), ("SUDO_UID", 1234), ("SUDO_GID", 567)):
        monkeypatch.setenv(name, str(value))
    key = keys.own_key()
    owners = {path.name: (path.stat().st_uid, path.stat().st_gid) for path in home.rglob("*")}
    assert owners == dict.fromkeys([".config", "cheetah", "key"], (1234, 567))
    (rig := home / ".config/cheetah/rigs/mini-cheetah.yaml").parent.mkdir()
    rig.write_bytes(load_rig("mini-cheetah").path.read_bytes())
    assert rig_for(load_robot("m")).path == rig
    monkeypatch.delenv("SUDO_UID")
    monkeypatch.setenv("HOME", str(home))
    assert keys.held_keys() == [key]


@pytest.fixture
def robot_home(monkeypatch, tmp_path):
    """The home of ada@robot, which an `ssh` of this test's own reaches with no network."""
    (home := tmp_path / "home").mkdir()
    ssh = f'[ "$2" = ada@robot ] || exit 255; cd {home}; HOME=$PWD XDG_CONFIG_HOME= sh -c "$3"'
    (tmp_path / "ssh").write_text(f"#!/bin/sh\n{ssh}\n")
    (tmp_path / "ssh").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.chdir(home)
    return home


@pytest.mark.parametrize(
    ("place", "given"),
    [
        ("cheetah/settings/key", "ada@robot"),
        (".config/cheetah/key", "ada@robot"),
        ("my robot/settings/key", "ada@robot:~/my robot"),
        ("bundle/settings/key", "bundle"),
        ("copied.txt", "copied.txt"),
    ],
)
def test_one_command_pairs(robot_home, place, given):
    Path(place).parent.mkdir(parents=True, exist_ok=True)
    Path(place).write_text(OTHER.hex())
    own = keys.own_key()
    for _ in range(2):
        result = CliRunner().invoke(main, ["pair", given])
        assert result.exit_code == 0 and OTHER.hex() not in result.output, result.output
    assert keys.held_keys() == [own, OTHER]


@pytest.mark.parametrize(
    ("given", "status", "said"),
    [
        ("ada@robot", 2, "found no key"),
        ("ada@elsewhere", 1, "cannot log in"),
        ("robot", 2, "expected user@host"),
        ("../ssh", 2, "is not a key"),
    ],
)
def test_what_cannot_be_paired_is_explained(robot_home, given, status, said):
    result = CliRunner().invoke(main, ["pair", given])
    assert (result.exit_code, said in result.output, keys.held_keys()) == (status, True, [])
