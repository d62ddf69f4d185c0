"""The limits that the MPC and the WBC both put on ground forces."""

from cheetah.parameters import Parameters, parameter


class ForceLimits(Parameters):
    """The limits of planned forces."""

    friction: float = parameter(
        0.47, "Friction that planned forces may use", gt=0, le=5, within=(0.1, 1)
    )
    max_force: float = parameter(
        lambda robot: round(2.2 * robot.weight),
        "Largest force on a foot",
        "N",
        gt=0,
        le=1e6,
        within=lambda robot: (0.6 * robot.weight, 20 * robot.weight),
    )
