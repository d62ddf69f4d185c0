"""The node, and RViz if it is asked for. `--show-args` lists the arguments."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch_ros.actions import Node

from launch import LaunchContext, LaunchDescription

PACKAGE = "cheetah_ros"
TEXTS = {
    "namespace": "Of the topics, the services and the frames",
    "name": "The simulator's or the robot's CHEETAH_SIM_NAME, if not this shell's",
    "params_file": "A YAML file of parameters, the node's or the controller's",
}
SWITCHES = {
    "allow_network": ("false", "Let anyone on the network command a real robot"),
    "rviz": ("false", "Open RViz"),
    "use_sim_time": ("true", "RViz follows /clock. Make it false for a real robot"),
}


def generate_launch_description() -> LaunchDescription:
    """Return the arguments, and the programs that follow from them."""
    texts = [
        DeclareLaunchArgument(name, default_value="", description=text)
        for name, text in TEXTS.items()
    ]
    switches = [
        DeclareLaunchArgument(name, default_value=on, description=text, choices=["true", "false"])
        for name, (on, text) in SWITCHES.items()
    ]
    return LaunchDescription([*texts, *switches, OpaqueFunction(function=_programs)])


def _programs(context: LaunchContext) -> list[Node]:
    given = context.launch_configurations
    namespace = given["namespace"].strip("/")
    options = ["--name", given["name"]] if given["name"] else []
    if given["allow_network"] == "true":
        options.append("--allow-network")
    node = Node(
        package=PACKAGE,
        executable=PACKAGE,
        namespace=namespace or None,
        arguments=options,
        parameters=[given["params_file"]] if given["params_file"] else [],
        output="screen",
    )
    layout = Path(get_package_share_directory(PACKAGE)) / "rviz" / "cheetah.rviz"
    rviz = Node(
        package="rviz2",
        executable="rviz2",
        namespace=namespace or None,
        arguments=["-d", str(layout), "-f", f"{namespace}/odom".lstrip("/")],
        parameters=[{"use_sim_time": given["use_sim_time"] == "true"}],
    )
    return [node, rviz] if given["rviz"] == "true" else [node]
