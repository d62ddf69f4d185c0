"""A log of release 0.1.0, whose Sensors and description had fewer fields: JPos on a Go2."""

import csv
import gzip
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from robot.cli.main import main
from robot.log.analysis.rerun import Rerun
from robot.log.read.reader import Log
from user.jpos_controller import JPosController


@pytest.fixture
def log(tmp_path):
    stored = Path(__file__).with_name("first-release.lcmlog.gz").read_bytes()
    (tmp_path / "old.lcmlog").write_bytes(gzip.decompress(stored))
    return Log(tmp_path / "old.lcmlog")


def test_it_opens_with_its_own_layout_and_robot(log):
    run = log.recording()
    fields = run.read()
    assert "sensors.tau" not in fields and not log.unread
    assert fields["true.position"][:, 2] == pytest.approx(np.full(11, 0.303), abs=0.003)
    assert run.robot.legs[0].joints[0].rotor is None and not run.robot.bodies.imu_position.any()


def test_it_exports(log, tmp_path):
    arguments = ["log", "export", str(log.path), "-o", str(tmp_path / "out.csv")]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert len(rows) == 11 and float(rows[0]["sensors.q.FR.knee"]) == pytest.approx(1.71, abs=0.01)


def test_a_rerun_gives_the_controller_each_field_by_its_name(log):
    seen = []

    class Watching(JPosController):
        def run(self):
            seen.append(self.legs.data.q.copy())
            super().run()

    run = log.recording()
    Rerun(log, run, Watching, {}).compare(tolerance=np.inf)
    assert len(seen) > 5
    np.testing.assert_array_equal(seen, run.read()["sensors.q"][-len(seen) :])
