"""A small project of a user's, in which every kind of file names another."""

import pytest
from click.testing import CliRunner

from cheetah.files.shipped import config_folder
from sim.cli.main import main

CONTROLLER = """
import os, time
from pathlib import Path

from parts import gains
from robot import RobotController


class Hold(RobotController):
    class Parameters(RobotController.Parameters):
        bend: float = 0.8
        pair: tuple[float, float] = (0.0, 0.0)
        count: int = 1
        word: str = "fine"
        table: Path | None = None
        gate: str = ""

    def initialize(self):
        gains.uses += 1
        own = self.parameters
        if own.word == "die":
            os._exit(3)
        if own.word.startswith("="):
            raise ValueError(own.word)
        if own.gate and own.word == "wait":
            Path(own.gate, f"{os.getpid()}.pid").touch()
            while not Path(own.gate, "open").exists():
                time.sleep(0.02)
        self.kp = gains.KP * gains.uses * float(Path(__file__).with_name("scale.txt").read_text())
        self.kp += float(own.table.read_text()) if own.table else 0

    def run(self):
        bend = self.parameters.bend
        self.legs.command.q_des[:] = (0.0, -bend, 2 * bend)
        self.legs.command.q_des[:2, 2] += self.parameters.pair[1]
        self.legs.command.kp_joint[:] = self.kp
        self.legs.command.kd_joint[:] = 1.0
"""


@pytest.fixture
def project(tmp_path, monkeypatch, compiled):
    """Return the folder of hold.yaml. The working folder is its parent."""
    folder = tmp_path / "project"
    files = {
        "hold.yaml": "controller: code/hold.py:Hold\nrobot: dog.yaml\nduration: 0.3\n"
        "terrain: ground/map.yaml\nparameter_files: [pointer.yaml]\n",
        "dog.yaml": (config_folder() / "robots" / "mini-cheetah.yaml").read_text(),
        "code/hold.py": CONTROLLER,
        "code/parts/gains.py": "KP, uses = 30.0, 0\n",
        "code/scale.txt": "2",
        "ground/map.yaml": "hill: {type: mesh, grid: 2, left_corner_loc: [-1, -1, 0], "
        f"heightmap_file_name: {folder}/heights.txt}}",
        "heights.txt": "0 0\n0.01 0.02\n",
        "pointer.yaml": "file_name: settings/mine.yaml",
        "settings/mine.yaml": "table: ../table.txt\npair: [0, 0.05]",
        "table.txt": "5",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.fixture
def command(project, monkeypatch):
    """Run cheetah-sim in this process, and return what it printed."""
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def command(line, *more, status=0):
        result = CliRunner().invoke(main, [*line.split(), *more], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return command
