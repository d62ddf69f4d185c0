"""Samples: the joints' motion and what drove it, from a log or a CSV recording."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cheetah.files.errors import InputError, located
from cheetah.files.kinds import LOG
from cheetah.files.shipped import missing_file
from cheetah.jit import Array
from cheetah.model.robot import Robot
from robot.log.read.columns import read_columns
from robot.log.read.reader import open_recording
from robot.log.read.runs import Run
from robot.log.read.tables import Fields

MAX_ROWS = 100_000  # that are used
_LONGEST_STEP = 0.02  # [s] the median, between rows
_LAW = ("q_des", "qd_des", "kp", "kd", "tau_ff")


@dataclass(frozen=True)
class Samples:
    """Arrays have a row for each time, and a column for each joint. It has `law`, `tau` or both."""

    time: Array  # [s] increasing
    q: Array  # [rad]
    qd: Array  # [rad/s] as the boards' dampers see it
    law: Array | None  # (5, rows, 12): q_des, qd_des, kp, kd and tau_ff, as they were sent
    tau: Array | None  # [N·m] measured
    quat: Array | None  # (rows, 4) of the trunk, which is level without it
    driven: Array  # (rows,) whether the motors had those commands
    hold: float = 0.0  # [s] for which each command is known to have been held


def read_samples(
    path: Path, kp: float | None = None, kd: float | None = None, run: int | None = None
) -> tuple[Samples, Robot | None]:
    """Return a file's samples and, for a log, its robot. The gains are a recording's."""
    if not path.is_file():
        raise InputError(missing_file("log or CSV", path))
    robot = None
    if LOG.recognises(path):
        recording = open_recording(path, run)
        if not isinstance(recording, Run):
            raise InputError(f"{path}: a log of Cheetah-Software cannot be fitted")
        if kp is not None or kd is not None:
            raise InputError(f"{path} has its gains, so leave out --kp and --kd")
        robot = recording.robot
        samples = _from_log(recording)
    else:
        fields = read_columns(path)
        with located(path):
            samples = _from_columns(fields, kp, kd)
    if len(samples.time) < 2 or not 0 < np.median(np.diff(samples.time)) <= _LONGEST_STEP:
        raise InputError(f"{path}: expected a row at least every {1e3 * _LONGEST_STEP:g} ms")
    return samples, robot


def _from_log(run: Run) -> Samples:
    """Take the ticks from the first in which the motors were driven."""
    names = ["sensors.time", "sensors.disabled", "report.stop_cause", "command.enable"]
    names += [f"sensors.{name}" for name in ("q", "qd", "tau", "quat")]
    names += [f"command.{name}" for name in _LAW]
    blocks: list[Fields] = []
    for block in run.ticks.blocks(range(len(run.times))):
        if blocks or _is_driven(block).any():
            blocks.append({name: block[name] for name in names if name in block})
        if blocks and len(blocks) * len(blocks[0]["sensors.time"]) >= MAX_ROWS:
            break
    if not blocks:
        raise InputError("the motors are never on in this log")
    fields = {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
    flat = {name: each.reshape(len(each), -1) for name, each in fields.items()}
    tau = flat.get("sensors.tau")
    return Samples(
        fields["sensors.time"],
        flat["sensors.q"],
        flat["sensors.qd"],
        np.array([flat[f"command.{name}"] for name in _LAW]),
        tau if tau is not None and tau.any() else None,
        flat["sensors.quat"],
        _is_driven(fields),
        run.header.dt,
    )


def _is_driven(fields: dict[str, Array]) -> Array:
    is_off = fields["sensors.disabled"].astype(bool) | (fields["report.stop_cause"] != 0)
    return fields["command.enable"].astype(bool) & ~is_off


def _from_columns(fields: Fields, kp: float | None, kd: float | None) -> Samples:
    flat = {name: each.reshape(len(each), -1)[:MAX_ROWS] for name, each in fields.items()}
    time = fields["t"][:MAX_ROWS]
    q, qd, tau, quat = (flat.get(f"sensors.{name}") for name in ("q", "qd", "tau", "quat"))
    q_des = flat.get("command.q_des")
    if q is None:
        raise InputError("has no joint angles; expected the columns q0 to q11")
    if (np.diff(time) <= 0).any():
        raise InputError("expected rows whose times increase")
    if qd is None:
        qd = np.gradient(q, time, axis=0)
    law = None
    if q_des is not None and kp is not None and kd is not None:
        zeros = np.zeros_like(q)
        law = np.array([q_des, zeros, zeros + kp, zeros + kd, zeros])
    elif tau is None:
        raise InputError(
            "has neither torques, tau0 to tau11, nor targets, q_des0 to q_des11"
            if q_des is None
            else "has only targets. Give the gains that followed them, as --kp and --kd"
        )
    return Samples(time, q, qd, law, tau, quat, np.ones(len(time), bool))
