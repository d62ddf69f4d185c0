"""The observation, the actions and the gains of an environment that is given no policy file."""

from cheetah.files.schema import validate
from cheetah.model.robot import Robot
from cheetah.policy import PolicyDescription

_STIFFNESS = 0.42  # [1/rad] × weight × leg length
_DAMPING = 0.12  # × the stiffness × the robot's time_scale
_SPEEDS = (0.7, 0.35)  # × its speed_scale, forward and sideways
_TURN = 0.2  # [rad] per its time_scale


def default_commands(robot: Robot) -> list[float]:
    """Return the fastest vx, vy [m/s] and yaw rate [rad/s] that a robot is asked for."""
    speeds = [share * robot.speed_scale for share in _SPEEDS]
    return [round(each, 1) for each in (*speeds, _TURN / robot.time_scale)]


def default_policy(robot: Robot) -> PolicyDescription:
    """Return a description whose actions go from −1 to 1, and that needs no estimator."""
    kp = _STIFFNESS * robot.weight * robot.leg_length
    content = {
        "rate": 50,
        "joints": robot.joint_names,
        "default_pose": (robot.joint_signs * robot.stand_pose.ravel()).round(3).tolist(),
        "kp": float(f"{kp:.2g}"),
        "kd": float(f"{_DAMPING * kp * robot.time_scale:.2g}"),
        "action_scale": [0.4, 0.8, 0.8] * 4,
        "action_limit": 1,
        "observation": [
            {"term": "angular_velocity", "scale": 0.25},
            "gravity",
            "command",
            "joint_position",
            {"term": "joint_velocity", "scale": 0.05},
            "last_action",
        ],
        "observation_limit": 100,
        "command_limits": default_commands(robot),
    }
    return validate(PolicyDescription, content)
