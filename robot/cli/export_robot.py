"""cheetah-robot export."""

from pathlib import Path
from xml.etree import ElementTree

from cheetah.files.kinds import marked
from cheetah.files.outputs import Kind, check_output, check_suffix, write_text
from cheetah.model.checks import check_workable
from cheetah.model.exporting import mjcf, urdf
from cheetah.model.exporting.links import MARK
from cheetah.model.robot import load_robot

_EXPORTED = Kind("an exported robot", marked(f"<!-- {MARK}".encode()), kept=True)


def export_robot(name: str, out: Path) -> None:
    """Write a robot as a URDF or as MJCF, and say what that format cannot hold."""
    check_suffix(out, (".urdf", ".xml", ".mjcf"))
    check_workable(robot := load_robot(name))
    check_output(out, _EXPORTED, filter(None, [robot.path]))
    is_urdf = out.suffix.lower() == ".urdf"
    root = (urdf.urdf_of if is_urdf else mjcf.mjcf_of)(robot, out.resolve().parent)
    ElementTree.indent(root)
    write_text(out, _EXPORTED, f"<!-- {MARK}. -->\n{ElementTree.tostring(root, 'unicode')}\n")
    print(f"Wrote {out}. The format cannot hold: {urdf.LEFT_OUT if is_urdf else mjcf.LEFT_OUT}.")
