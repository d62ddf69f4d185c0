"""Recording a runner with no simulator."""

from pathlib import Path

from cheetah.records import Operator, Sensors
from robot.core.runner import RobotRunner
from robot.link.endpoint import Endpoint
from tests.robot.log.mine import Mine

MINE = Path(__file__).with_name("mine.py")


class Loop:
    """Mine, on a robot that stands quite still."""

    def __init__(self, recorder):
        self.runner, self.recorder = RobotRunner(Mine, "m"), recorder
        self.sensors = sensors = Sensors()
        sensors.quat[0], sensors.accel_body[2], sensors.q = 1, 9.81, self.runner.robot.stand_pose
        self.runner.start()
        recorder.follow(Endpoint(self.runner).log)

    def run(self, ticks, polled=True):
        sensors, operator = self.sensors, Operator()
        for _ in range(ticks):
            sensors.time = sensors.imu_time = sensors.leg_time[:] = 50 + 0.002 * self.runner.ticks
            operator.clear()
            self.runner.step(sensors, operator)
            if polled:
                self.recorder.count_tick()
        return self
