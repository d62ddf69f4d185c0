"""cheetah-robot import."""

import shlex
import zlib
from pathlib import Path

from cheetah.files.kinds import head
from cheetah.files.outputs import Kind, check_output, check_suffix, write_text
from cheetah.files.reader import MAX_BYTES, read_bytes
from cheetah.files.shipped import find_file
from cheetah.model.checks import check_workable
from cheetah.model.description import LEG_NAMES
from cheetah.model.plausibility import implausibilities
from cheetah.model.robot import Robot
from cheetah.model.urdf.importer import Imported, import_urdf
from cheetah.model.writer import description_text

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


def import_robot(urdf: str, out: Path | None) -> None:
    """Write a URDF's robot file, and say what was inferred."""
    path = find_file("URDF", urdf)
    imported = import_urdf(path)
    check_workable(robot := Robot(imported.description, path))
    imported.notes.extend(implausibilities(robot))
    out = out or Path(f"{path.name.partition('.')[0] or 'robot'}.yaml")
    check_suffix(out, (".yaml", ".yml"))
    check_output(out, _IMPORTED, [path])
    title = f"{_TITLE} {path.name}. SI units; an inertia is xx, yy, zz, xy, xz, yz."
    text = description_text(imported.description, [title, *imported.notes])
    write_text(out, _IMPORTED, text + _seal(text.encode()))
    print(*_report(robot, imported), sep="\n")
    print(f"Wrote {out}. Try it: cheetah-sim --demo --robot {shlex.quote(str(out))}")


def _report(robot: Robot, imported: Imported) -> list[str]:
    size = " × ".join(f"{side:.3g}" for side in robot.description.trunk.size)
    lines = [
        f"{robot.name}: {robot.mass:.2f} kg, with legs of {robot.leg_length:.3f} m. "
        f"It stands {robot.stand_height:g} m high.",
        f"Trunk: {size} m, {imported.sources['trunk']}.",
    ]
    knees = robot.chains.pose(robot.stand_pose).points
    for name, leg, (_, _, knee, foot) in zip(LEG_NAMES, robot.legs, knees, strict=True):
        way = "forward" if knee[0] > foot[0] else "backward"
        lines.append(f"{name}: its knee points {way}. Its foot is {imported.sources[name]}.")
        lines += [
            f"    {joint.name}: sign {joint.sign:+}, {joint.limits[0]:.2f} to "
            f"{joint.limits[1]:.2f} rad, {joint.actuator.torque_limit:g} N·m"
            for joint in leg.joints
        ]
    return lines + [f"Note: {note}" for note in imported.notes]
