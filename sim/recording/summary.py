"""What a run came to, gathered from its trace."""

import math

import numpy as np

from cheetah.model.robot import Robot
from robot.log.analysis.travel import Travel, spent_power
from sim.recording.falls import Falls, first_time
from sim.recording.trace import Rows


class Summary:
    """A sink of the trace. `Falls` says what a fall is, and `Travel` what a speed is."""

    def __init__(self, robot: Robot, floor: float = 0.0) -> None:
        self.floor = floor  # [m] the ground at the start, from which heights count
        self.duration = 0.0  # [s]
        self.distance = 0.0  # [m] along the ground
        self.turned = 0.0  # [rad] to the left
        self.top_speed = 0.0  # [m/s]
        self.final_height = 0.0  # [m]
        self.stood_at: float | None = None  # [s]
        self.fell_at: float | None = None
        self.touched_at: float | None = None
        self.estop_at: float | None = None
        self.diverged_at: float | None = None
        self._robot = robot
        self._falls = Falls(robot, floor)
        self._travel = Travel(robot)
        self._yaw: float | None = None

    @np.errstate(all="ignore")  # physics that diverged is reported as that
    def __call__(self, rows: Rows) -> None:
        tau, qd = (np.column_stack([rows[f"{n}{j}"] for j in range(12)]) for n in ("tau", "qd"))
        velocity = np.column_stack([rows["vx"], rows["vy"]])
        travel = self._travel
        travel.add(rows["t"], velocity, rows["yaw"], spent_power(self._robot, tau, qd))
        self.distance = travel.distance
        self.top_speed = travel.top_speed
        yaws = np.unwrap(np.append(rows["yaw"][0] if self._yaw is None else self._yaw, rows["yaw"]))
        self.turned += float(yaws[-1] - yaws[0])
        self._yaw = float(rows["yaw"][-1])
        self.duration = float(rows["t"][-1])
        self.final_height = float(rows["z"][-1]) - self.floor
        falls = self._falls
        falls.add(rows)
        self.stood_at = falls.stood_at
        self.fell_at = falls.fell_at
        self.touched_at = falls.touched_at
        if self.estop_at is None:
            self.estop_at = first_time(rows, rows["estop"] == 1)
        if self.diverged_at is None:
            self.diverged_at = first_time(rows, ~np.isfinite(rows["z"] + rows["yaw"]))

    def cost_of_transport(self, mass: float) -> float | None:
        """Return it for a robot of this mass [kg], or None if it went nowhere."""
        return self._travel.cost_of_transport(mass)

    def __str__(self) -> str:
        if self.diverged_at is not None:
            return f"The physics diverged at {self.diverged_at:.3f} s, under forces far too large."
        if self.fell_at is not None:
            outcome = f"went down at {self.fell_at:.2f} s"
        elif self.stood_at is None:
            outcome = "never stood"
        else:
            outcome = (
                f"stood up at {self.stood_at:.1f} s and stayed up" if self.stood_at else "stayed up"
            )
        estop = "" if self.estop_at is None else f", with an e-stop at {self.estop_at:.3f} s"
        brushed = self.fell_at is None and self.touched_at is not None
        touch = f" Its trunk touched something at {self.touched_at:.2f} s." if brushed else ""
        return (
            f"The robot {outcome}{estop}.{touch}\n"
            f"It travelled {self.distance:.2f} m at up to {self.top_speed:.2f} m/s, "
            f"turned {round(math.degrees(self.turned))}°, and ended {self.final_height:.2f} m high."
        )
