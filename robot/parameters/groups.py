"""The groups in which a panel lists parameters."""

from typing import Any

from cheetah.parameters import Parameters

EVERYDAY = "Everyday"
OWN = "This controller"
OTHER = "Other"
_EVERYDAY = """gait gait_period body_height swing_height body_pitch body_roll body_yaw
max_acceleration friction cheater_mode simulation_speed"""
# By how the module that declares a parameter begins. The first that fits counts.
_BY_MODULE = {
    "cheetah.gait": "Gait",
    "cheetah.control.desired_state": "Commands",
    "cheetah.locomotion.targets": "Commands",
    "cheetah.locomotion.force_planner": "MPC",
    "cheetah.locomotion.horizon": "MPC",
    "cheetah.control.force_limits": "MPC",
    "cheetah.wbc": "Whole-body control",
    "cheetah.locomotion": "Whole-body control",
    "cheetah.estimation": "Estimator",
    "cheetah.vision": "Vision",
    "cheetah.plans": "Flips and jumps",
    "user.mit_controller.states.leg_servos": "Joint and foot servos",
    "user.mit_controller": "Standing and getting up",
    "cheetah.control": "Start and safety",
    "robot.parameters": "Start and safety",
    "sim.parameters": "Physics",
}
_OF_THE_SIMULATOR = {"imu": "IMU", "home": "Test stand", "map": "Height map"}  # by a word of a name
GROUPS = tuple(
    dict.fromkeys([EVERYDAY, OWN, *_BY_MODULE.values(), *_OF_THE_SIMULATOR.values(), OTHER])
)


def with_groups(described: dict[str, Any], model: type[Parameters]) -> dict[str, Any]:
    """Return what a ParameterStore describes, with a `group` in each parameter's schema."""
    for name, schema in described["schema"]["properties"].items():
        schema["group"] = _group(name, model)
    return described


def _group(name: str, model: type[Parameters]) -> str:
    declaring = [kind for kind in model.__mro__ if name in getattr(kind, "model_fields", ())]
    module = declaring[-1].__module__
    group = next((group for start, group in _BY_MODULE.items() if module.startswith(start)), OWN)
    if group != OWN and name in _EVERYDAY.split():
        return EVERYDAY
    words = name.split("_") if module == "sim.parameters" else []
    return next(filter(None, map(_OF_THE_SIMULATOR.get, words)), group)
