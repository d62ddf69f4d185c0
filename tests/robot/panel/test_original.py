"""Cheetah-Software's parameter protocol: its panel on our robot, and our panel on its robot."""

import re
import struct

import pytest

from cheetah import load_robot
from cheetah.files.errors import InputError
from lcm_types import cheetah_visualization_lcmt, gamepad_lcmt
from robot.panel.legacy import messages as original
from robot.panel.legacy.link import OriginalLink
from robot.panel.legacy.messages import Exchange
from robot.panel.legacy.parameter_names import OriginalNames
from tests.reference import shared_file, vectors
from tests.robot.panel.world import Panel

# Its jpos_ctrl's parameters, by the kinds of request and of parameter.
ROBOT_SET = {
    (1, 1): """control_mode controller_dt foot_height_sensor_noise foot_process_noise_position
        foot_sensor_noise_position foot_sensor_noise_velocity imu_process_noise_position
        imu_process_noise_velocity myValue testValue""",
    (1, 2): "cheater_mode use_rc",
    (1, 3): "kdBase kdCOM kpBase kpCOM stand_kd_cartesian stand_kp_cartesian",
}
JPOS = ROBOT_SET | {(3, 1): "kp kd tau_ff zero calibrate"}


class TheirRobot:
    """Reads the bytes by their offsets, and fails where the original would end."""

    def __init__(self, world, table):
        self.kinds = {name: kinds for kinds, names in table.items() for name in names.split()}
        self.values, self.sticks = {}, None
        self.bus = world.open_bus("", ("interface_request", "interface"))
        world.polled.append(self)

    def poll(self):
        for channel, data in self.bus.take():
            if channel == "interface":
                self.sticks = struct.unpack_from(">4f", data, 64)
                continue
            name = data[8:72].partition(b"\0")[0].decode()
            assert (data[145], data[144]) == self.kinds[name]
            self.values[name] = struct.unpack_from(["<d", "<q", "<3d"][data[144] - 1], data, 80)
            self.bus.send("interface_response", data)
        if self.values.keys() == self.kinds.keys():
            pose = cheetah_visualization_lcmt()
            pose.x, pose.quat, pose.q = [0, 0, 0.25], [1, 0, 0, 0], list(range(12))
            self.bus.send("main_cheetah_visualization", pose.encode())


class TheirPanel:
    def __init__(self, world):
        self.bus, self.pad = world.open_bus("", ("interface_response",)), gamepad_lcmt()
        self._world, self._number = world, 0
        world.polled.append(self)

    def poll(self):
        self.bus.send("interface", self.pad.encode())

    def set(self, name, value, kind=1, request_kind=1):
        for _ in range(5):
            self._number += 1
            data = original.encode_exchange(Exchange(self._number, request_kind, name, kind, value))
            self.bus.send("interface_request", data)
            self._world.run(0.01)
            assert self.bus.take() == [("interface_response", data)]


def attach(world, controller="jpos", start=None):
    names, robot = OriginalNames(controller), load_robot("m")
    return Panel(
        world, OriginalLink("", names, robot, start or {}, True, world.open_bus, world.clock)
    )


@pytest.fixture
def files(tmp_path):
    for kind, table in (("robot", ROBOT_SET), ("user", {(3, 1): JPOS[3, 1]})):
        value = {1: "1", 2: "0", 3: "[1, 2, 3]"}
        lines = [f"{n}: {value[k]}" for (_, k), names in table.items() for n in names.split()]
        (tmp_path / f"{kind}.yaml").write_text("\n".join([*lines, "body_height: 0.2"]))
    return [tmp_path / "robot.yaml", tmp_path / "user.yaml"]


def test_requests_have_the_bytes_of_the_original():
    for each in vectors("lcm")["parameter_requests"]:
        keys = "requestNumber", "requestKind", "name", "parameterKind", "value"
        exchange = Exchange(*(each[key] for key in keys))
        assert original.encode_exchange(exchange).hex() == each["hex"]
        assert original.decode_exchange(bytes.fromhex(each["hex"])) == exchange


def test_its_own_files_start_its_mit_controller(world):
    sheet = shared_file("spec/lcm.md").read_text()
    rows = re.findall(r"^\| (robot|user) .*?\| (\d) \| (.*) \|$", sheet, re.MULTILINE)
    table = {(1 if s == "robot" else 3, int(k)): names.replace(",", "") for s, k, names in rows}
    theirs, names = (
        TheirRobot(world, table),
        ("mini-cheetah-defaults", "mc-mit-ctrl-user-parameters"),
    )
    start = OriginalNames("mit").read([shared_file(f"original-config/{n}.yaml") for n in names])
    panel = attach(world, "mit", start)
    world.until(lambda: "state" in panel.topics)
    assert len(theirs.values) == 18 + 67 and theirs.values["kpBase"] == (300, 200, 100)


def test_our_panel_starts_drives_and_stops_it_on_a_lossy_network(world, files):
    world.loss, world.jitter = 0.2, 0.02
    panel = attach(world, start=OriginalNames("jpos").read(files))
    world.run(3)
    theirs = TheirRobot(world, JPOS)
    world.until(lambda: "state" in panel.topics)
    assert theirs.values["control_mode"] == (0,) and panel.topics["state"]["q"][1] == [3, 4, 5]
    assert panel.set(KP="3", control_mode=1)["result"] == {"kp": 3, "control_mode": 1}
    panel.ask("drive", velocity=[0.5, 0.25, 2])
    world.run(0.3)
    assert theirs.sticks == (-0.25, 0.5, -1, 0) and theirs.values["kp"] == (3,)
    panel.ask("estop")
    assert "e-stop is down" in panel.set(control_mode=1)["refused"]
    world.run(0.3)
    assert theirs.values["control_mode"] == (0,) and not any(theirs.sticks)


def test_attaching_does_not_drop_a_robot_that_is_running(world, files):
    theirs = TheirRobot(world, JPOS)
    theirs.values = dict.fromkeys(theirs.kinds, (4,))
    attach(world, start=OriginalNames("jpos").read(files))
    world.run(2)
    assert theirs.values["kp"] == (1,) and theirs.values["control_mode"] == (4,)


@pytest.mark.parametrize(
    "values",
    [
        {"body_height": 1},
        {"Kp_body": [1, 2, 3]},
        {"kp": [1, 2, 3]},
        {"kpCOM": 1},
        {"kd": "nan"},
        {"use_rc": 0.5},
        {"cheater_mode": 1},
        {"kp": 1, "nothing": 1},
        {"kp": None},
    ],
)
def test_what_would_end_it_is_never_sent(world, values):
    panel = attach(world)
    assert "refused" in panel.set(**values) and "refused" in panel.ask("save")
    assert {channel for channel, _ in world.sent} == {"interface"}


def test_files_that_would_leave_it_waiting_are_refused(files):
    with pytest.raises(InputError, match="lack 5 parameters"):
        OriginalNames("jpos").read(files[:1])


def test_an_edit_of_a_silent_one_ends(world):
    assert "did not acknowledge kp" in attach(world).set(kp=1)["refused"]


@pytest.mark.parametrize("stop", ["Back", "Passive"])
def test_its_panel_can_only_stop_our_robot_unless_it_is_admitted(world, capsys, stop):
    world.start_robot()
    theirs, robot = TheirPanel(world), world.robot
    theirs.pad.leftStickAnalog = [0.25, 0.5]
    world.run(0.5)
    theirs.set("depth", 0.3)
    theirs.set("control_mode", 1.0)
    assert not robot.edits and not robot.beats
    assert "result" in world.panel().set(control_mode=1) and not robot.operator.velocity.any()
    theirs.pad.back = int(stop == "Back")
    theirs.set("control_mode", float(stop == "Back"))
    assert robot.status["motors"] == "damping"
    theirs.pad.back = 0
    world.run(1)
    theirs.set("control_mode", 0.0)
    assert robot.operator.estop and robot.edits == [{"control_mode": 1}]
    assert capsys.readouterr().err.count("--allow-unsigned") == 1


def test_its_panel_tunes_drives_and_stops_our_robot(world, capsys):
    world.start_robot(admits_original=True)
    theirs, robot = TheirPanel(world), world.robot
    theirs.set("control_mode", 1.0)  # from its file, as it starts
    assert not robot.edits
    for name, value in (("myValue", 1.0), ("nothing", 1.0), ("depth", 9.0), ("use_wbc", 0.0)):
        theirs.set(name, value)
    theirs.set("Kp_body", [4.0, 5.0, 6.0], kind=3, request_kind=3)
    world.run(0.5)
    theirs.set("control_mode", 1.0)
    assert robot.edits == [{"use_wbc": 0}, {"Kp_body": [4, 5, 6]}, {"control_mode": 1}]
    said = capsys.readouterr().err
    assert said.count("Refused") == 3 and "'nothing'" in said and "at most 0.5" in said
    theirs.pad.leftStickAnalog = [0.25, 0.5]
    world.run(0.1)
    assert robot.operator.velocity.tolist() == [0.5, -0.25, 0]
    theirs.pad.back = 1
    world.run(0.1)
    assert robot.status["motors"] == "damping"
