"""What every emulated bus of motors is. All quantities here are the motors', not the joints'."""

from collections.abc import Container

# Position [rad], velocity [rad/s], kp [N·m/rad], kd [N·m·s/rad] and feed-forward [N·m].
Law = tuple[float, float, float, float, float]
LIMP: Law = (0.0, 0.0, 0.0, 0.0, 0.0)


class Shaft:
    """A motor's output, where the firmware meets the physics."""

    def __init__(self) -> None:
        self.angle = 0.0  # [rad] the truth
        self.speed = 0.0  # [rad/s] the truth
        self.current: float | None = None  # [N·m] as it measures it; None: what its law asks for
        self.zero = 0.0  # [rad] the angle that its encoder calls 0
        self.plugged = True
        self.enabled = False
        self.command = LIMP  # by its encoder

    def law(self) -> Law:
        """Return what it is doing now, by the true angle."""
        if not (self.enabled and self.plugged):
            return LIMP
        position, velocity, kp, kd, feed_forward = self.command
        return position + self.zero, velocity, kp, kd, feed_forward

    def torque(self) -> float:
        """Return the torque [N·m] that its law asks for."""
        position, velocity, kp, kd, feed_forward = self.law()
        return kp * (position - self.angle) + kd * (velocity - self.speed) + feed_forward


class Bus:
    """Motors behind one port."""

    def __init__(self, motors: dict[int, Shaft]) -> None:
        self.motors = motors  # by their ID in the rig
        self.received = 0  # frames from the host
        # Of its replies:
        self.silent = False
        self.corrupt = False
        # The IDs of the motors that `motor_fault` and `motor_hot` strike, if it can report them.
        self.struck_by: dict[str, list[int]] = {}

    def advance(self, now: float, faults: Container[str]) -> None:
        """Let the firmware's clock reach `now` [s], with the shafts already there."""
        self.silent = "bus_silent" in faults
        self.corrupt = "bus_corrupt" in faults

    def close(self) -> None:
        """Let the host go. The devices stay powered."""
