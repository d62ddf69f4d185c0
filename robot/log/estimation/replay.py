"""Feeding recorded readings to a controller's estimators. The controller itself does not run."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cheetah.estimation.container import EstimatorParameters
from cheetah.estimation.touch import TouchEstimator
from cheetah.files.errors import located
from cheetah.files.ranges import brought_in_range
from cheetah.jit import Array
from cheetah.model.robot import Robot
from cheetah.records import LegCommands, Sensors
from robot.core.controller import RobotController
from robot.core.runner import RobotRunner
from robot.core.sensor_check import sensor_fault
from robot.log.estimation.inputs import COMMANDED, SENSED
from robot.log.header import Header
from robot.log.read.reader import progress
from robot.log.read.tables import Fields
from robot.parameters.text import typed_edits

_TRUNK = ("x", "y", "z", "roll", "pitch", "yaw", "vx", "vy", "vz", "wx", "wy", "wz")
COLUMNS = ["t", *(f"est_{name}" for name in _TRUNK), *(f"contact{leg}" for leg in range(4))]


def prepared_runner(
    controller: type[RobotController],
    robot: Robot,
    dt: float,
    header: Header | None,
    edits: Sequence[tuple[str, str]],
) -> RobotRunner:
    """Return a runner whose estimators have a log's settings, and then `edits`."""
    runner = RobotRunner(controller, robot)
    if header:
        runner.set_parameters(brought_in_range(_settings(header), runner.parameters.schemas())[0])
    with located("--set"):
        runner.set_parameters(typed_edits(edits, runner.parameters) | {"controller_dt": dt})
    runner.start()
    estimator = runner.controller.estimator
    estimator.estimators.insert(0, TouchEstimator(estimator))  # as no plan of the steps is known
    return runner


def replay(runner: RobotRunner, fields: Fields) -> Array:
    """Return a row of COLUMNS for each row of `fields`. A bad reading leaves the estimate."""
    own = runner.controller
    estimate = own.estimate
    sensors = Sensors()
    sent = LegCommands()
    readings = [(getattr(sensors, name), fields.get(f"sensors.{name}")) for name in SENSED]
    commands = [(getattr(sent, name), fields.get(f"command.{name}")) for name in COMMANDED]
    results = estimate.position, estimate.rpy, estimate.v_world, estimate.omega_world
    rows = np.empty((len(fields["t"]), len(COLUMNS)))
    rows[:, 0] = fields["t"]
    with progress("Estimating", len(rows), " rows") as bar:
        for tick, row in enumerate(rows):
            own.time = sensors.time = sensors.imu_time = sensors.leg_time[:] = tick * own.dt
            _take(readings, tick)
            if not sensor_fault(sensors, own.dt):
                own.legs.update_data(sensors, sent)
                own.estimator.run(sensors, own.legs.data)
            _take(commands, tick)
            np.concatenate([*results, estimate.contact], out=row[1:])
            bar.update()
    return rows


def _take(pairs: Sequence[tuple[Array, Array | None]], tick: int) -> None:
    for field, recorded in pairs:
        if recorded is not None:
            field[...] = recorded[tick]


def _settings(header: Header) -> Mapping[str, Any]:
    """Return the standard estimators' parameters that somebody had set."""
    names = EstimatorParameters.model_fields.keys() - header.defaults.keys() - {"cheater_mode"}
    return {name: value for name, value in header.parameters.items() if name in names}
