"""Controllers that ask for the stance at once, in each kind of command."""

import math

from cheetah.locomotion import Locomotion, LocomotionParameters
from robot import RobotController


class Squat(RobotController):
    """The README's."""

    def run(self):
        bend = 0.8 + 0.2 * math.sin(self.time)
        self.legs.command.q_des[:] = (0.0, -bend, 2 * bend)
        self.legs.command.kp_joint[:] = 60.0
        self.legs.command.kd_joint[:] = 1.0


class Joints(RobotController):
    def run(self):
        command, torques = self.legs.command, self.robot.working_torques
        command.q_des = self.robot.stand_pose
        command.kp_joint, command.kd_joint = 4 * torques, 0.06 * torques


class Feet(RobotController):
    def run(self):
        command, robot = self.legs.command, self.robot
        command.p_des = robot.stance_feet - robot.hip_positions
        command.kp_cartesian, command.kd_joint = 15 * robot.weight, 0.06 * robot.working_torques
        command.force_ff[:, 2] = -robot.weight / 4


class Torques(RobotController):
    def run(self):
        command, torques = self.legs.command, self.robot.working_torques
        command.tau_ff = 2.5 * torques * (self.robot.stand_pose - self.legs.data.q)
        command.kd_joint = 0.05 * torques


class Walker(RobotController):
    class Parameters(LocomotionParameters, RobotController.Parameters):
        pass

    def initialize(self):
        self.locomotion = Locomotion(self)

    def run(self):
        self.locomotion.run(self.operator.velocity)
