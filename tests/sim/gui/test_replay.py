"""cheetah-sim replay, as a user runs it."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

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
