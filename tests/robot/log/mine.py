"""A controller with a memory, late signals, a channel, and a habit of writing into its operator."""

import math

from robot import RobotController, main


class Mine(RobotController):
    class Parameters(RobotController.Parameters):
        depth: float = 0.2

    def initialize(self):
        self.phase = 0.0
        self.subscribe("nudge", self.nudge)

    def nudge(self, data):
        self.phase += len(data)

    def run(self):
        self.operator.velocity[:] += 0.5
        self.phase += self.dt * (1 + self.operator.velocity[0])
        bend = 0.8 + self.parameters.depth * math.sin(self.phase)
        if self.time > 0.099:
            self.record("bend", bend)
            self.record("a, pair", (1, 2))
        self.legs.command.q_des[:] = (0.0, -bend, 2 * bend)
        self.legs.command.kp_joint[:] = 60.0
        self.legs.command.kd_joint[:] = 1.0


if __name__ == "__main__":
    main(Mine)
