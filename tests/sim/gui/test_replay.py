"""cheetah-sim replay, as a user runs it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

from cheetah import load_robot
from robot.log.read.reader import open_recording
from sim.engine.run import simulate
from tests.programs import xdotool

WALK = {"duration": 2, "events": [{"set": {"control_mode": 4}, "velocity": [1, 0, 0]}]}


@pytest.fixture
def replay(start, tmp_path):
    simulate(WALK, tmp_path / "walk.lcmlog")
    return lambda *options: start("cheetah-sim", "replay", "walk.lcmlog", *options)


@pytest.mark.heavy
def test_rerun_exits_0_and_then_1_with_the_first_difference(replay, tmp_path):
    assert replay("--rerun").expect("all 1,001 ticks are the same").status() == 0
    changed = replay("--rerun", "--set", "Kp_body=90,90,90", "--json", "out.json")
    assert changed.expect("The first difference is at tick").status() == 1
    assert json.loads((tmp_path / "out.json").read_text())["signal"].startswith("command.")
    assert replay("--rerun", "--speed", 2).status() == 2


def test_a_gif_has_a_frame_for_each_moment(replay, screen, tmp_path):
    screen()
    rendering = replay("--video", "a.gif", "--from", 1, "--to", 1.4, "--size", "320x200")
    assert rendering.status() == 0, rendering.output
    with Image.open(tmp_path / "a.gif") as gif:
        first = np.array(gif.convert("L"), float)
        gif.seek(5)
        assert (gif.n_frames, gif.size) == (11, (320, 200))
        assert np.abs(np.array(gif.convert("L")) - first)[50:].max() > 100


@pytest.mark.skipif(not shutil.which("ffprobe"), reason="needs ffmpeg")
def test_ffprobe_reads_the_video(replay, screen, tmp_path):
    screen()
    assert replay("--video", "a.mp4", "--speed", 4, "--size", "320x200").status() == 0
    probe = "ffprobe -v error -show_entries stream=width,nb_frames -of csv=p=0"
    assert subprocess.check_output([*probe.split(), tmp_path / "a.mp4"]).strip() == b"320,16"


@pytest.mark.skipif(not shutil.which("xdotool"), reason="needs xdotool")
def test_the_window_takes_keys_and_ends(replay, screen):
    screen()
    window = replay("--size", "1024x576")
    found = xdotool("search", "--sync", "--onlyvisible", "--name", "Cheetah replay")
    xdotool("windowfocus", "--sync", found)
    xdotool("key", "--delay", "150", "End", "shift+Left", "Right", "Home", "space", "ctrl+q")
    assert window.status() == 0 and "Traceback" not in window.output


@pytest.mark.skipif(not shutil.which("xdotool"), reason="needs xdotool")
def test_a_force_and_a_velocity_are_plotted_zoomed_and_read(replay, screen, tmp_path, monkeypatch):
    screen()
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    force, log = "true.foot_force.FR.z", tmp_path / "walk.lcmlog"
    command = [sys.executable, "-m", "tests.sim.gui.plot_session", log, force, tmp_path / "a.csv"]
    shown = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[3], timeout=120))
    assert shown["panels"] == [["true.v_world.x", "true.v_world.y"], ["true.position.z"], [force]]
    (times, speeds), _, (same_times, forces) = shown["ranges"]
    assert times == same_times == pytest.approx([-5 * 0.8**6, 0])
    assert speeds[1] < 5 and forces[1] > 40
    recording, read = open_recording(log, None, None), shown["readings"]
    row = recording.read([np.abs(recording.times - read["t"]).argmin()])
    assert 1.3 < read["t"] < 1.5 and read[force] == row["true.foot_force"][0, 0, 2]
    assert f"true.v_world.x = {row['true.v_world'][0, 0]:.4g} m/s" in shown["captions"]
    header, *rows = (tmp_path / "a.csv").read_text().splitlines()
    assert header.endswith(f"{force} [N]") and len(rows) == pytest.approx(1.31 / 0.002, abs=2)


@pytest.mark.heavy
def test_a_video_has_the_meshes_camera_and_layers_that_are_asked_for(start, screen, tmp_path):
    screen()
    trimesh.creation.box((0.4, 0.2, 0.1)).export(tmp_path / "a.stl")
    green = {"file": "a.stl", "color": [0, 1, 0]}
    robot = load_robot("m").description.model_dump(mode="json")
    robot["visuals"] = {"trunk": [green], "FR_hip": [{"file": "gone.stl"}]}
    (tmp_path / "a.yaml").write_text(json.dumps(robot))
    simulate({"robot": str(tmp_path / "a.yaml"), "duration": 0.02}, tmp_path / "a.lcmlog")

    def green_pixels(*options):
        video = "--video", "a.png", "--size", "320x200", "--camera", "top"
        rendering = start("cheetah-sim", "replay", "a.lcmlog", *video, *options)
        assert rendering.status() == 0 and "gone.stl is missing" in rendering.output
        with Image.open(tmp_path / "a.png") as picture:
            red, green, _ = np.array(picture.convert("RGB"), int).T
        return np.argwhere(green > red + 80)

    width, height = np.ptp(green_pixels("--layers", "robot"), axis=0)
    assert width / height == pytest.approx(2, rel=0.1)
    assert not green_pixels("--layers", "shapes,floor").size
