"""The panels, on a connection that leads to a real owner of parameters."""

import enum
import json

import numpy as np
import pytest

pytest.importorskip("PyQt5.QtWidgets", reason="the window needs PyQt5", exc_type=ImportError)

from PyQt5.QtCore import Qt
from PyQt5.QtTest import QTest
from PyQt5.QtWidgets import QLabel, QLineEdit, QWidget

from cheetah import load_robot
from cheetah.files.errors import InputError
from cheetah.parameters import Parameters, ParameterStore, parameter
from robot.parameter_files import read_parameter_file
from robot.parameters.sets import RunnerParameters
from robot.parameters.values import help_text, typed, written
from sim.gui.connection import Connection
from sim.gui.docks.driving import DrivingPanel
from sim.gui.docks.joints import JointPanel
from sim.gui.docks.parameters import ParameterPanel
from sim.gui.input.gamepad import Gamepad
from sim.gui.input.keyboard import Keyboard
from sim.gui.plots.gait_diagram import stances
from sim.gui.plots.history import History
from sim.gui.plots.panel import PlotPanel
from sim.gui.scene.annotations import PLAN, annotate
from user.mcspi_controller import MiniCheetahSpiController
from user.mit_controller import MITController


class Side(enum.Enum):
    LEFT = "left"
    RIGHT = "right"


class Mine(Parameters):
    depth: float = parameter(0.2, "How <b>deep</b> to squat", "m", ge=0, le=0.5)
    gains: tuple[float, float, float] = (1.0, 2.0, 3.0)
    table: list[list[int]] = [[1, 2], [3, 4]]  # noqa: RUF012
    period: float | None = None
    note: str = "12"
    count: int = 3
    loud: bool = False
    side: Side = Side.LEFT


class Owner(Connection):
    """Answers `set` as a controller does, and notes every request."""

    def __init__(self, model=Mine):
        super().__init__()
        self.robot = load_robot("m")
        self.store, self.requests = ParameterStore(model, self.robot), []

    def announce(self):
        described, bodies = self.store.describe(), self.robot.bodies
        limits = {"q_min": bodies.q_min.tolist(), "q_max": bodies.q_max.tolist()}
        controller = {"name": "Mine", "modes": [], "schemas": {"user": described["schema"]}}
        self.receive({"topic": "world", "data": {"robot": limits}})
        self.receive({"topic": "controller", "data": controller})
        self.receive({"topic": "values", "data": described["values"]})

    def _send(self, line):
        self.requests.append(asked := json.loads(line))
        try:
            self.store.current = self.store.preview(changes := asked["arguments"].get("values", {}))
        except InputError as error:
            self.receive({"id": asked["id"], "refused": str(error)})
            return
        values = self.store.describe()["values"]
        self.receive({"topic": "values", "data": values})
        self.receive({"id": asked["id"], "result": {name: values[name] for name in changes}})


@pytest.fixture
def owner(application, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    return Owner()


@pytest.fixture
def panel(owner):
    made = ParameterPanel(owner, QWidget())
    made.show()
    owner.announce()
    return made


def enter(panel, name, text):
    panel.search.setText(name)
    QTest.keyClick(panel.search, Qt.Key_Return)
    editor = [each for each in panel.table.findChildren(QLineEdit) if each.isVisible()][-1]
    QTest.keyClicks(editor, text)
    QTest.keyClick(editor, Qt.Key_Return)
    QTest.qWait(1)


def test_an_edit_is_marked_and_a_refused_one_says_why(panel, owner):
    enter(panel, "depth", "0.3")
    assert owner.store.current.depth == 0.3 and panel.rows["depth"].text(0) == "● depth"
    enter(panel, "depth", "7")
    assert panel.rows["depth"].text(1) == "0.3" and "at most 0.5 (m)" in panel.help.text()


@pytest.mark.parametrize("text", ["4, 5, 6", "4 5 6", "[4, 5., 6e0]", "(4; 5; 6) "])
def test_a_list_is_read_as_people_type_it(panel, owner, text):
    enter(panel, "gains", text)
    assert owner.store.current.gains == (4, 5, 6)


def test_every_kind_of_value_reads_back_as_it_is_shown_and_has_help(panel, owner):
    for name, schema in panel.schemas.items():
        again = typed(written(schema["default"]), schema)
        assert owner.store.preview({name: again}) == owner.store.defaults
        assert "Takes" in help_text(name, schema)


def test_search_covers_descriptions_which_stay_plain_text(panel):
    panel.search.setText("SQUAT")
    assert [name for name, row in panel.rows.items() if not row.isHidden()] == ["depth"]
    assert "<b>deep</b>" in panel.help.text()
    assert {each.textFormat() for each in panel.findChildren(QLabel)} == {Qt.PlainText}


def test_a_saved_table_loads_again_and_a_bad_file_changes_nothing(panel, owner, tmp_path):
    panel.edit("depth", 0.4), panel.edit("loud", True)
    saved = owner.store.current
    panel.save(tmp_path / "mine.yaml")
    owner.store.current = owner.store.defaults
    panel.load(tmp_path / "mine.yaml")
    assert owner.store.current == saved
    for text, words in (("count: 9\ndepth: 9", "Nothing was loaded"), ("a: [", "broken YAML")):
        (tmp_path / "bad.yaml").write_text(text)
        panel.load(tmp_path / "bad.yaml")
        assert owner.store.current == saved and words in panel.help.text()


def test_the_joint_panel_edits_one_joint_at_a_time(application):
    owner = Owner(MiniCheetahSpiController.Parameters)
    joints = JointPanel(owner)
    owner.announce()
    assert not owner.requests
    joints.editors["joint_enable"][4].click()
    joints.editors["joint_target"][4].setValue(-50)
    now, before = owner.store.current, owner.store.defaults
    assert now.joint_enable == tuple(i == 4 for i in range(12))
    assert now.joint_target == (*before.joint_target[:4], -0.5, *before.joint_target[5:])


def test_plots_stream_what_is_chosen_and_keep_a_spike(owner):
    plots = PlotPanel(owner)
    plots.toggle("signal.mine")
    assert "signal.mine" in owner.requests[-1]["arguments"]["signals"]
    for first in range(0, 10_000, 20):
        ticks = range(first, first + 20)
        samples = {"t": [i / 1000 for i in ticks], "signal.mine": [i == 9001 for i in ticks]}
        owner.receive({"topic": "samples", "data": samples})
    plots.refresh()
    t, values = plots.chart.panels[-1].curves["signal.mine"].getData()
    assert t[0] == pytest.approx(-5, abs=0.01) and values.max() == 1 and len(t) < 2000


def test_plots_keep_a_minute_hold_still_and_remember_their_layout(owner):
    def stream(first, last):
        for second in range(first, last):
            owner.receive({"topic": "samples", "data": {"t": [second], "true.q.FR.hip": [second]}})

    plots = PlotPanel(owner)
    plots.toggle("true.q.FR.hip"), plots.toggle("true.position.z")
    stream(0, 100)
    plots.hold.click()
    stream(100, 200)
    plots.chart.span = 60
    assert plots.chart.visible("true.q.FR.hip")[1].tolist() == list(range(39, 100))
    assert list(PlotPanel(owner).colors) == ["true.v_world.x", "true.v_world.y", "true.q.FR.hip"]


def test_a_slider_covers_the_range_and_asks_only_when_it_is_let_go(panel, owner):
    panel.search.setText("depth")
    (slider,) = panel.sliders.sliders
    slider.setSliderDown(True)
    slider.setSliderPosition(slider.maximum())
    assert not owner.requests
    slider.setSliderDown(False)
    assert owner.store.current.depth == 0.5
    panel.search.setText("count")
    assert not panel.sliders.sliders


def test_the_walking_controllers_parameters_are_in_groups_with_the_everyday_ones_first(owner):
    panel = ParameterPanel(owner, QWidget())
    sets = RunnerParameters(MITController.Parameters, {}, owner.robot).describe()
    schemas = {name: each["schema"] for name, each in sets.items()}
    owner.receive({"topic": "controller", "data": {"schemas": schemas}})
    shown = [title for title, group in panel.groups.items() if not group.isHidden()]
    assert shown[:2] == ["Everyday", "Gait"] and "This controller" not in shown
    groups = [panel.rows[n].parent().text(0) for n in ("gait", "mpc_step", "kp_ori", "slip_speed")]
    assert groups == ["Everyday", "MPC", "Whole-body control", "Estimator"]


def test_a_save_has_only_the_changes_and_loads_with_no_warning(owner, tmp_path):
    owner = Owner(MITController.Parameters)
    panel = ParameterPanel(owner, QWidget())
    owner.announce()
    for changes in ({}, {"kp_joint": [4, 4, 4]}):
        owner.ask("set", values=changes)
        panel.save(path := tmp_path / "mine.yaml")
        assert read_parameter_file(path, panel.schemas) == (changes, "")


def test_an_estop_leaves_no_mode_lit_and_no_plan_drawn(owner):
    driving = DrivingPanel(owner, Keyboard(), Gamepad())
    owner.latest["values"] = {"control_mode": 4}
    driving.modes.offer({0: "Passive", 4: "Walk"})
    feet = np.ones((4, 3))
    report = {"planned_contact": [0] * 4, "swing_path": np.ones((4, 3, 3)), "foothold": feet}
    for estop in ("", "the robot fell"):
        owner.latest["state"] = state = {"estop": estop, "report": report, "foot_touched": [0] * 4}
        driving.refresh()
        drawn = annotate(state, feet, feet[0], feet[0], {"size": 1}, [PLAN])
        assert bool(drawn) == driving.modes.buttons[4].isChecked() == (not estop)


def test_the_gait_diagram_finds_stances_and_forgets_them_at_a_reset():
    history = History()
    history.add({"t": [1.0, 1.25, 1.5, 1.75, 2.0], "foot": [1, 1, 0, 1, 1]})
    assert stances(history, "foot") == [(-1.0, -0.5), (-0.25, 0.0)]
    history.add({"t": [0.0], "foot": [0]})
    assert stances(history, "foot") == []


def test_a_gamepad_drives_from_when_it_is_plugged_in_until_it_is_pulled_out(owner):
    gamepad = Gamepad()
    if gamepad.problem or (gamepad.read() and gamepad.name):
        pytest.skip(gamepad.problem or "a real gamepad is plugged in")
    import sdl2

    driving = DrivingPanel(owner, Keyboard(), gamepad)

    def sent():
        owner.requests.clear()
        driving.poll()
        return {each["op"]: each["arguments"] for each in owner.requests}

    assert sent() == {}
    index = sdl2.SDL_JoystickAttachVirtual(sdl2.SDL_JOYSTICK_TYPE_GAMECONTROLLER, 6, 15, 0)
    stick = sdl2.SDL_JoystickOpen(index)
    sent()
    sdl2.SDL_JoystickSetVirtualAxis(stick, sdl2.SDL_CONTROLLER_AXIS_LEFTX, 2000)
    assert gamepad.name and sent() == {}  # within the dead band
    sdl2.SDL_JoystickSetVirtualAxis(stick, sdl2.SDL_CONTROLLER_AXIS_LEFTX, 0)
    sdl2.SDL_JoystickSetVirtualAxis(stick, sdl2.SDL_CONTROLLER_AXIS_LEFTY, -32768)
    sdl2.SDL_JoystickSetVirtualAxis(stick, sdl2.SDL_CONTROLLER_AXIS_RIGHTX, 32767)
    assert sent()["drive"]["velocity"] == [0.8, 0, -1.5]  # ahead, and turning right
    sdl2.SDL_JoystickSetVirtualButton(stick, sdl2.SDL_CONTROLLER_BUTTON_BACK, 1)
    assert "estop" in sent()
    sdl2.SDL_JoystickDetachVirtual(index)
    assert sent()["drive"]["velocity"] == [0, 0, 0] and gamepad.name is None


def test_pointing_past_a_mode_does_not_start_it(owner):
    modes = DrivingPanel(owner, Keyboard(), Gamepad()).modes
    modes.offer({4: "Walk", 9: "Flip", 11: "Jump"})
    owner.latest["values"] = {"control_mode": 4}
    owner.requests.clear()
    modes.point(1)
    modes.point(1)
    assert not owner.requests
    modes.confirm()
    assert [each["arguments"] for each in owner.requests] == [{"values": {"control_mode": 11}}]
