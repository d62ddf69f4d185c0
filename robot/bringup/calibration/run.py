"""Calibrating a rig, and writing it."""

import itertools
import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

import yaml

from cheetah.files.errors import InputError
from cheetah.files.kinds import RIG
from cheetah.files.outputs import check_output, keep_copy, naming, write_text
from cheetah.files.shipped import config_folder, user_path
from cheetah.model.robot import Robot
from robot.bringup.calibration.imu import calibrate_imu
from robot.bringup.calibration.joints import JointCalibration
from robot.bringup.calibration.prompts import Person
from robot.bringup.doctor.findings import Finding, has_failure
from robot.bringup.doctor.run import check_devices
from robot.bringup.passive_rig import PassiveRig
from robot.core.class_files import names_a_file
from robot.rig.format import Rig, make_rig
from robot.rig.lookup import calibrated_rig

PARTS = ("joints", "imu")


def calibrate(
    passive: PassiveRig, person: Person, parts: Collection[str] = PARTS, keep: float = 0.035
) -> tuple[Rig | None, list[Finding]]:
    """Return the rig as the robot truly is, unless something failed, and what was found.

    An offset that is within `keep` [rad] of the rig's is left as it is.
    """
    findings = [
        finding
        for finding in check_devices(passive)[0]
        if finding.verdict == "failure" and finding.subject != "radio"
        if ("imu" if finding.subject == "imu" else "joints") in parts
    ]
    rig = passive.rig
    if "joints" in parts and not findings:
        joints, findings = JointCalibration(passive, person, keep).run()
        rig = rig.model_copy(update={"joints": joints})
    if "imu" in parts and rig.imu.bus:
        findings.append(Finding("ok", "imu", f"it is a part of {rig.imu.bus}, and has no mounting"))
    elif "imu" in parts and not has_failure(findings):
        mounting, finding = calibrate_imu(passive, person)
        rig = rig.model_copy(update={"imu": rig.imu.model_copy(update={"mounting": mounting})})
        findings.append(finding)
    return None if has_failure(findings) else rig, findings


def destination(rig: Rig, robot: Robot, given: Path | None) -> Path:
    """Return where a calibrated rig goes, or raise InputError. A shipped one is never replaced."""
    is_shipped = rig.path.resolve().is_relative_to(config_folder())
    path = (given or (calibrated_rig(robot.name) if is_shipped else rig.path)).resolve()
    folder = next(each for each in path.parents if os.path.lexists(each))
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"{path}: cannot be written. Choose another place with --out")
    if path == robot.path or path.is_relative_to(config_folder()):
        raise InputError(f"{path}: that is not a rig of yours. Choose another name with --out")
    if path.exists():
        check_output(path, RIG)
    return path


def write_rig(rig: Rig, robot: Robot, path: Path) -> Path | None:
    """Write `rig` to `path`, whole or not at all. Return the copy of what was there, if any."""
    content: dict[str, Any] = {"format": 1} | rig.model_dump(mode="json", exclude_unset=True)
    if path.parent != rig.folder.resolve():  # its paths were relative to the old file
        if user_path(rig.robot, rig.folder).is_file():
            content["robot"] = str(robot.path)
        for device in filter(
            None, [*content["buses"].values(), content["imu"], content.get("radio")]
        ):
            if names_a_file(device.get("driver", "")):
                device["driver"] = str(user_path(device["driver"], rig.folder.resolve()))
    make_rig(content, path)
    text = yaml.safe_dump(content, sort_keys=False, default_flow_style=None, width=120)
    with naming(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    check_output(path, RIG)
    backup = keep_copy(path) if path.is_file() else None
    write_text(path, RIG, title_of(rig) + text)
    return backup


def title_of(rig: Rig) -> str:
    """Return the comments with which a rig's file begins."""
    content = rig.path.read_bytes() if rig.path.is_file() else b""
    text = yaml.reader.Reader(content).prefix(len(content))  # decoded as the rig itself was
    lines = text.strip("\ufeff\0 \t\r\n").splitlines()
    return "".join(f"{line}\n" for line in itertools.takewhile(lambda s: s[:1] == "#", lines))
