"""cheetah-robot import."""

import shlex
import zlib
from collections.abc import Sequence
from pathlib import Path

from cheetah.files.errors import InputError, quoted
from cheetah.files.kinds import head
from cheetah.files.outputs import Kind, check_output, check_suffix, write_text
from cheetah.files.reader import MAX_BYTES, read_bytes
from cheetah.files.schema import validate
from cheetah.model.checks import check_workable
from cheetah.model.description import LEG_NAMES
from cheetah.model.importing.imported import Imported
from cheetah.model.importing.source import Source, find_robot, read_source
from cheetah.model.plausibility import implausibilities
from cheetah.model.robot import Robot
from cheetah.model.writer import description_text
from cheetah.recovery.outlook import recovery_outlook

_TITLE = "Imported from"
_SEAL = "# Checksum, by which `import` knows a file that you have edited:"


def _seal(content: bytes) -> str:
    return f"{_SEAL} {zlib.crc32(content):08x}\n"


def _is_unedited(path: Path) -> bool:
    """A file without a checksum may have been edited, which is why the earlier one is kept."""
    if not head(path).startswith(f"# {_TITLE}".encode()):
        return False
    content, seal, rest = read_bytes(path, MAX_BYTES).partition(_SEAL.encode())
    return not seal or seal + rest == _seal(content).encode()


_IMPORTED = Kind("an unedited import", _is_unedited, kept=True)


def import_robot(
    file: str, out: Path | None, arguments: Sequence[str], lock: Sequence[str], meshes: str | None
) -> None:
    """Write a robot file, and say what was inferred."""
    path = find_robot(file)
    choices = {"arguments": _pairs("--arg", arguments), "lock": _pairs("--lock", lock)}
    imported = read_source(validate(Source, {"from": file, "meshes": meshes} | choices), Path())
    check_workable(robot := Robot(imported.description, path))
    imported.notes.extend(implausibilities(robot))
    out = out or Path(f"{path.name.partition('.')[0] or 'robot'}.yaml")
    check_suffix(out, (".yaml", ".yml"))
    check_output(out, _IMPORTED, [path])
    title = f"{_TITLE} {path.name}. SI units; an inertia is xx, yy, zz, xy, xz, yz."
    text = description_text(imported.description, [title, *imported.notes], out.parent)
    write_text(out, _IMPORTED, text + _seal(text.encode()))
    print(*_report(robot, imported), sep="\n")
    print(f"Wrote {out}. Try it: cheetah-sim --demo --robot {shlex.quote(str(out))}")


def _pairs(option: str, words: Sequence[str]) -> dict[str, str]:
    """Return each NAME=VALUE. ROS writes NAME:=VALUE."""
    if bare := [word for word in words if "=" not in word]:
        raise InputError(f"{option}: got {quoted(bare[0])}; expected NAME=VALUE")
    return {name.removesuffix(":"): value for name, value in (w.split("=", 1) for w in words)}


def _report(robot: Robot, imported: Imported) -> list[str]:
    size = " × ".join(f"{side:.3g}" for side in robot.description.trunk.size)
    sources = dict.fromkeys([*LEG_NAMES, "trunk"], "as its file says") | imported.sources
    lines = [
        f"{robot.name}: {robot.mass:.2f} kg, with legs of {robot.leg_length:.3f} m. "
        f"It stands {robot.stand_height:g} m high.",
        f"Trunk: {size} m, {sources['trunk']}.",
    ]
    knees = robot.chains.pose(robot.stand_pose).points
    for name, leg, (_, _, knee, foot) in zip(LEG_NAMES, robot.legs, knees, strict=True):
        way = "forward" if knee[0] > foot[0] else "backward"
        lines.append(f"{name}: its knee points {way}. Its foot is {sources[name]}.")
        lines += [
            f"    {joint.name}: sign {joint.sign:+}, {joint.limits[0]:.2f} to "
            f"{joint.limits[1]:.2f} rad, {joint.actuator.torque_limit:g} N·m"
            for joint in leg.joints
        ]
    lines.append(recovery_outlook(robot))
    if imported.ignored:
        lines.append(f"Ignored: {', '.join(imported.ignored)}.")
    return lines + [f"Note: {note}" for note in imported.notes]
