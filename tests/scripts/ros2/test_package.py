"""What can be known of the package without ROS."""

import ast
import re
import sys
from xml.etree import ElementTree

import yaml

from cheetah.waypoints.message import MAX_NUMBERS
from tests.scripts.ros2.ros import PACKAGE, ROOT


def test_it_is_python_3_10_and_imports_only_what_it_declares():
    imported = set()
    for file in [*PACKAGE.glob("cheetah_ros/*.py"), *PACKAGE.glob("launch/*.py")]:
        for node in ast.walk(ast.parse(file.read_text("utf-8"), feature_version=(3, 10))):
            if isinstance(node, ast.Import):
                imported |= {each.name.partition(".")[0] for each in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
    declared = {
        each.text for each in ElementTree.parse(PACKAGE / "package.xml").iter("exec_depend")
    }
    programs = {"rmw_fastrtps_cpp", "rviz2"}
    assert imported - sys.stdlib_module_names - {"cheetah_ros"} == declared - programs


def test_the_manual_and_the_layout_agree_with_the_node():
    manual = (ROOT / "docs/simulate/ros2.md").read_text("utf-8")
    source = "".join(file.read_text("utf-8") for file in PACKAGE.glob("cheetah_ros/*.py"))
    settings = re.findall(r'"(\w+)": _Setting', source)
    assert settings and all(f"`{name}`" in manual for name in settings)
    assert f"{MAX_NUMBERS:,} numbers" in manual
    layout = yaml.safe_load((PACKAGE / "rviz/cheetah.rviz").read_text("utf-8"))
    displays = layout["Visualization Manager"]["Displays"]
    topics = [each[key]["Value"] for each in displays for key in each if key.endswith("Topic")]
    assert topics and all(f', "{topic}", ' in source for topic in topics)
