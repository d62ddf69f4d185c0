import numpy as np
import pytest
import yaml

from cheetah import InputError, load_robot
from cheetah.trajectory import Curve, Waypoints, load_trajectory

CSV = "time,FR_knee,FL_hip\n0,1.5,-0.5\n0.5,2,-1\n1.25,1,0\n"
ROWS = [(0, [1.5, -0.5]), (0.5, [2, -1]), (1.25, [1, 0])]


def message(stamp):
    points = [
        {"positions": q, "velocities": [], "effort": [], "time_from_start": stamp(t)}
        for t, q in ROWS
    ]
    return {"header": {"frame_id": ""}, "joint_names": ["FR_knee", "FL_hip"], "points": points}


ROS1 = message(lambda t: {"secs": int(t), "nsecs": int(t % 1 * 1e9)})
ROS2 = message(lambda t: {"sec": int(t), "nanosec": int(t % 1 * 1e9)})


@pytest.fixture
def load(tmp_path):
    def load(text, robot="mini-cheetah", speed=1.0):
        path = tmp_path / ("a.yaml" if ": " in text else "a.csv")
        path.write_bytes(text.encode())
        return load_trajectory(path, load_robot(robot), speed)

    return load


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n"),
        "Knee test, second time\n\n" + CSV.replace("\n", ",\n,,\n"),
        "# " + CSV.replace(",", " "),
        CSV.upper().replace(",", ";").replace(".", ","),
        CSV.replace(",", "\t").replace("time", "Time (s)"),
        ',"FL_hip", t [ms], FR_knee\n0,-0.5,7000,1.5\n1,-1,7500,2\n2,0,8250,1\n',
        CSV.replace(",", "|").replace("time", "time [seconds]"),
        CSV.replace("-1\n", "-1  # up\n").replace("hip\n", "hip  # left\n"),
        CSV.replace("hip\n", "hip\n# time, angle, angle\n"),
        "2024-05-01 12.30\n" + CSV,
        "Knee test, time, run 2\n" + CSV.replace(",", " "),
        CSV.replace(",", "  ").replace("time", "time [s]").replace("0  1.5", "0\t1.5"),
        yaml.safe_dump(message(str)),
        yaml.safe_dump(ROS1),
        yaml.safe_dump(ROS2) + "---\n",
        yaml.safe_dump(
            {"trajectory": [{"joint_trajectory": ROS2, "multi_dof_joint_trajectory": 0}]}
        ),
        yaml.safe_dump(message(float)),
    ],
)
def test_files_as_they_are_really_saved(load, text):
    trajectory = load(text)
    for time, angles in ROWS:
        expected = np.full(12, 0.25)
        expected[[2, 4]] = angles
        assert trajectory.at(time, np.full(12, 0.25)).q.ravel() == pytest.approx(expected)


def test_angles_have_the_urdfs_signs_and_may_be_in_degrees(load):
    trajectory = load("t,RL_calf_joint [deg]\n0,-90\n", "go1")
    assert trajectory.at(0, np.zeros(12)).q[3, 2] == pytest.approx(np.pi / 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "has no header"),
        ("0,1\n1,2\n", "has no header"),
        pytest.param("\n" * 2**23, "has no header", id="blank lines"),
        (CSV.encode("utf-16-le").decode(), "is not UTF-8"),
        (CSV + CSV, "line 5, time: got 'time'"),
        (yaml.safe_dump(message(lambda t: 1e308 * t)), "time_from_start.sec: got"),
        ("time,FR_knee\n", "has 0 waypoints"),
        (CSV.replace("FR_knee", "FR_nee"), "Did you mean 'FR_knee'"),
        (CSV.replace("FL_hip", "fr_knee"), "given twice"),
        (CSV.replace("0.5,2", "0,2"), "Times must increase"),
        (CSV.replace(",2,", ",nan,"), "line 3, FR_knee: got 'nan'"),
        (CSV.replace(",2,", ","), "line 3: got 2 values; expected 3"),
        (CSV.replace("FL_hip", "FL_hip [turns]"), "expected a unit"),
        (
            CSV.replace(",2,", ",90,"),
            r"FR_knee would be at 90.* -2.85 to 2.85. Angles are in radians",
        ),
        ("t,FR_knee\n0,0\n0.01,1\n", "FR_knee would turn at .* rad/s"),
        ("t,FR_abad\n0,0\n0.02,0.2\n", "FR_abad would need .* N·m"),
        ("t,FR_knee\n0,0\n1e9,1\n", "Times are in s"),
        ("robot: go1\n", "is no JointTrajectory"),
        (yaml.safe_dump(ROS2 | {"joint_names": ["FR_knee"]}), "got 2 numbers; expected 1"),
        (yaml.safe_dump(ROS2 | {"points": ["..."]}), "--full-length"),
    ],
)
def test_what_cannot_be_played_is_refused_with_the_cause(load, text, cause):
    with pytest.raises(InputError, match=cause):
        load(text)


def test_what_is_too_fast_can_be_played_slowly(load):
    trajectory = load("t,FR_knee\n0,0\n0.01,1\n", speed=0.01)
    assert trajectory.at(0.005, np.zeros(12), 0.01).qd[0, 2] == pytest.approx(1.5)


@pytest.mark.parametrize("given", [1, 2, 3])
def test_a_sampled_wave_is_recovered_with_its_derivatives(given):
    def wave(t):
        return np.array([1 - np.cos(t), np.sin(t), np.cos(t)])[..., None]

    knots, between = np.linspace(0, 4 * np.pi, 90), np.linspace(0, 4 * np.pi, 1000)
    curve = Curve(Waypoints(["a"], knots, *wave(knots)[:given]))
    np.testing.assert_allclose(curve.at(between), wave(between), atol=3e-3)


@pytest.mark.parametrize("seed", range(5))
def test_sparse_waypoints_are_met_smoothly_and_not_overshot(seed):
    random = np.random.default_rng(seed)
    knots, q = np.cumsum(random.uniform(0.1, 2, 12)), random.integers(0, 4, (12, 5)).astype(float)
    curve = Curve(Waypoints(list("abcde"), knots, q))
    np.testing.assert_allclose(curve.at(curve.times).q, q, atol=1e-9)
    inner = curve.times[1:-1]
    np.testing.assert_allclose(curve.at(inner - 1e-9), curve.at(inner + 1e-9), atol=1e-3)
    inside = curve.at(np.linspace(curve.times[:-1], curve.times[1:], 50)).q
    assert (
        np.maximum(inside - np.maximum(q[1:], q[:-1]), np.minimum(q[1:], q[:-1]) - inside).max()
        < 0.03
    )
    assert np.abs(curve.at([0, curve.duration]).qd).max() < 1e-9
