"""Reading and checking plans."""

import dataclasses
import os

import numpy as np
import pytest

from cheetah import InputError, load_robot
from cheetah.plans.files import load_plan, plan_text, shipped_plan
from cheetah.plans.parameters import PlanParameters
from cheetah.plans.plan import LOAD, PITCH, QD, TAU, Q, planar
from tests.reference import shared_file

MINI = load_robot("mini-cheetah")
FLIP = shipped_plan("backflip", MINI)


def as_dat(plan):
    """Return a plan in Cheetah-Software's layout."""
    rows = np.array([plan.at(t) for t in np.arange(0, plan.duration, 0.001)])
    data = np.zeros((len(rows), 22), "<f4")
    data[:, :7], data[:, 7:10] = rows[:, 1:8], np.gradient(rows[:, 1:4], 0.001, axis=0)
    data[:, 10:14], data[:, 14:18] = rows[:, QD], 2 * rows[:, TAU]
    data[:, 19::2] = -2 * rows[:, LOAD]
    return data


@pytest.mark.parametrize("motion", ["backflip", "jump"])
@pytest.mark.parametrize("name", ["mini-cheetah", "cheetah-3"])
def test_shipped_plans_leave_a_fifth_of_the_motors_for_feedback(name, motion):
    robot = load_robot(name)
    rows, b = shipped_plan(motion, robot).rows, robot.bodies
    voltage = rows[:, TAU] / planar(b.stall_torque) + rows[:, QD] / planar(b.no_load_speed)
    assert np.abs(rows[:, TAU] / planar(b.torque_limit)).max() < 0.801
    assert np.abs(voltage).max() < 0.85  # the limit of 0.8 holds between the rows
    assert rows[-1, PITCH] == pytest.approx(-2 * np.pi * (motion == "backflip"), abs=1e-3)


def test_rows_are_interpolated_and_the_ends_held():
    for time in (-1, 0, 0.1234, 0.5, FLIP.duration, 9):
        expected = [np.interp(time, FLIP.times, column) for column in FLIP.rows.T]
        np.testing.assert_allclose(FLIP.at(time), expected, atol=1e-12)


def test_a_plan_survives_writing_and_a_windows_editor(tmp_path):
    path = tmp_path / "flip.yaml"
    path.write_text(plan_text(FLIP), encoding="utf-8-sig", newline="\r\n")
    np.testing.assert_array_equal(load_plan(path, "backflip", MINI).rows, FLIP.rows)


def test_a_plan_may_be_in_capitals(tmp_path):
    (path := tmp_path / "flip.yaml").write_text(plan_text(FLIP).upper())
    np.testing.assert_array_equal(load_plan(path, "backflip", MINI).rows, FLIP.rows)


def test_a_plan_is_found_like_any_other_file(tmp_path):
    found = PlanParameters.for_robot(MINI, backflip_plan="mini-cheetah-backflip").plan("backflip")
    np.testing.assert_array_equal(found.rows, FLIP.rows)
    os.mkfifo(pipe := tmp_path / "pipe.yaml")
    causes = {"~nobody-at-all/a.yaml": "no such plan", tmp_path: "got a folder", pipe: "not a file"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            PlanParameters.for_robot(MINI, backflip_plan=name)


def test_a_dat_file_tells_its_motion_and_its_robots_mass(tmp_path):
    as_dat(FLIP).tofile(path := tmp_path / "FLIP.DAT")
    plan = load_plan(path, "backflip", MINI)
    np.testing.assert_allclose(plan.at(0.2), FLIP.at(0.2), atol=1e-4)
    assert plan.mass == pytest.approx(MINI.mass, rel=0.05)
    with pytest.raises(InputError, match="for a backflip, not for a jump"):
        load_plan(path, "jump", MINI)
    with pytest.raises(InputError, match=r"and cheetah-3 has 47\.4 kg"):
        load_plan(path, "backflip", load_robot("cheetah-3"))


@pytest.mark.parametrize(
    ("name", "motion", "rows", "takeoff"),
    [("mc_flip", "backflip", 760, 0.455), ("front_jump_pitchup_v2", "jump", 950, 0.514)],
)
def test_the_originals_plans_load(name, motion, rows, takeoff):
    plan = load_plan(shared_file(f"original-config/{name}.dat"), motion, MINI)
    assert (len(plan.rows), plan.takeoff) == (rows, pytest.approx(takeoff, abs=0.002))
    np.testing.assert_allclose(plan.rows[0, Q], [-1.257, 2.356] * 2, atol=1e-3)


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        (4, np.nan, "row 101, column 5 is not a finite number"),
        (4, 3.0, "row 101: the front knee's angle is 3 rad"),
        (4, 1.0, "row 100: the front knee's step to the next row"),
        (12, -50, "row 101: the hind hip's rate is -50 rad/s"),
        (17, 60, "row 101: the hind knee's torque is 30 N·m; expected -26 to 26"),
    ],
)
def test_a_bad_value_is_refused_when_the_parameter_is_set(tmp_path, column, value, cause):
    data = as_dat(FLIP)
    data[100, column] = value
    data.tofile(path := tmp_path / "flip.dat")
    with pytest.raises(InputError, match=f"backflip_plan: .*flip.dat: {cause}"):
        PlanParameters.for_robot(MINI, backflip_plan=path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.dat", b"", "has 0 bytes"),
        ("cut.dat", bytes(1000), "has 1000 bytes"),
        ("huge.dat", bytes(88 * 20_000), "larger than the limit"),
        ("double.dat", as_dat(FLIP).astype("<f8").tobytes(), "expected little-endian float32"),
        ("swapped.dat", as_dat(FLIP).astype(">f4").tobytes(), "expected little-endian float32"),
        ("text.dat", b"0.1 " * 220, "expected little-endian float32"),
        ("zeros.dat", bytes(880), "must begin with load"),
        ("later.yaml", plan_text(FLIP).replace("format: 1", "format: 2"), "format: got 2"),
        ("cut.yaml", plan_text(FLIP)[:-30] + "]", "a list of 18 entries"),
        ("other.yaml", plan_text(dataclasses.replace(FLIP, robot="go2")), "for go2, not for mini"),
        ("back.yaml", plan_text(dataclasses.replace(FLIP, rows=FLIP.rows[::-1])), "t must start"),
        ("absent.yaml", None, "no such plan file"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    with pytest.raises(InputError, match=cause):
        load_plan(tmp_path / name, "jump" if name == "zeros.dat" else "backflip", MINI)
