"""The observation, the actions and the gains of an environment that is given no policy file."""

from cheetah.files.schema import validate
from cheetah.model.robot import Robot
from cheetah.policy import PolicyDescription

_STIFFNESS = 0.55  # [1/rad] × weight × leg length
_DAMPING = 0.14  # × the stiffness × the robot's time_scale
_SPEEDS = (0.85, 0.45)  # × its speed_scale, forward and sideways
_TURN = 0.27  # [rad] per its time_scale
_STRIDE = 2.5  # × its time_scale: the clock's period


def default_commands(robot: Robot) -> list[float]:
    """Return the fastest vx, vy [m/s] and yaw rate [rad/s] that a robot is asked for."""
    speeds = [share * robot.speed_scale for share in _SPEEDS]
    return [round(each, 1) for each in (*speeds, _TURN / robot.time_scale)]


def default_policy(robot: Robot) -> PolicyDescription:
    """Return a description whose actions go from −1 to 1, and that needs no estimator."""
    kp = _STIFFNESS * robot.weight * robot.leg_length
    # Targets that lie beyond the stance make the springs carry the robot when the action is zero.
    lift = robot.frames(robot.stand_pose).jacobian[:, 2]  # [m/rad] (4, 3) ∂(the foot's z)/∂q
    carrying = robot.stand_pose - lift * robot.weight / 4 / kp
    limits = default_commands(robot)
    content = {
        "rate": 50,
        "joints": robot.joint_names,
        "default_pose": (robot.joint_signs * robot.stand_pose.ravel()).round(3).tolist(),
        "kp": _rounded(kp),
        "kd": _rounded(_DAMPING * kp * robot.time_scale),
        "action_offset": (robot.joint_signs * carrying.ravel()).round(3).tolist(),
        "action_scale": [0.5, 0.8, 1.0] * 4,
        "action_limit": 1,
        "observation": [  # each is scaled to about ±1 in a trot
            {"term": "angular_velocity", "scale": _rounded(6 * robot.time_scale)},
            {"term": "gravity", "scale": [8, 8, 0.5]},
            {"term": "command", "scale": [_rounded(2 / each) for each in limits]},
            {"term": "joint_position", "scale": 4},
            {"term": "joint_velocity", "scale": _rounded(robot.time_scale)},
            {"term": "last_action", "scale": 2},
            {"term": "clock", "scale": 2, "when": "moving"},
        ],
        "observation_limit": 100,
        "command_limits": limits,
        "clock_period": _rounded(_STRIDE * robot.time_scale),
    }
    return validate(PolicyDescription, content)


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")
