"""World: a simulated robot on its terrain. It knows nothing of links, scenarios or logs."""

from collections.abc import Callable

from numpy.typing import ArrayLike

from cheetah.jit import Array, Record, compile_kernels, shape, stage, vec
from cheetah.math.rotations import rotation_from_quat
from cheetah.model.robot import Robot
from cheetah.records import LegCommands, Sensors
from sim.parameters import SimulatorParameters
from sim.physics.base import Physics, Truth
from sim.physics.true_robot import TrueRobot
from sim.start import Start
from sim.terrain import Terrain
from sim.world.boards import Boards
from sim.world.placement import place_at_home, place_robot
from sim.world.sensors.model import SensorModel


class World:
    """Physics, sensors and motor boards. Call `reset`, then `sense` and `step` once per tick.

    Args:
        robot: The description that the motor boards are set up for.
        true_robot: The robot that is simulated, with its own errors.
        terrain: What it stands on.
        engine: The class of the physics.
        parameters: The simulator's parameters. `configure` changes them later.
    """

    def __init__(
        self,
        robot: Robot,
        true_robot: TrueRobot,
        terrain: Terrain,
        engine: Callable[[TrueRobot, Terrain], Physics],
        parameters: SimulatorParameters,
    ) -> None:
        self.robot = robot
        self.true_robot = true_robot
        self.terrain = terrain
        self.parameters = parameters
        self.dt = 0.0  # [s] of a tick
        self._engine = engine
        self._build()

    @property
    def time(self) -> float:
        """The time of the next tick [s]."""
        return self.ticks * self.dt

    def configure(self, parameters: SimulatorParameters) -> None:
        """Use these parameters from the next tick on."""
        self.parameters = parameters
        self.physics.configure(parameters)
        self.sensors.configure(parameters)

    def reset(self, start: Start, dt: float, seed: int = 0, delay: float = 0.0) -> None:
        """Begin at time 0. If the world has stepped, `physics` and `truth` are new objects.

        Args:
            start: The robot's first pose.
            dt: The length of a tick [s].
            seed: Draws a random pose, and the boards' timing. The sensors use the true robot's.
            delay: Of the commands, on top of the true robot's latency [s].
        """
        if self.ticks:
            self._build()
        compile_kernels()
        self.dt = dt
        self.place(start, seed)
        longest_step = self.parameters.dynamics_dt
        latency = self.true_robot.errors["latency"]
        torques = self.robot.working_torques
        self.boards = Boards(self.physics, dt, longest_step, delay, latency, seed, torques)
        self.sensors.start(dt)

    def sense(self, readings: Sensors, faults: set[str]) -> None:
        """Write into `readings` what the robot measures now, under the named sensor faults."""
        self.sensors.sample(self.ticks * self.dt, faults, readings)
        if self.boards.stop_cause != readings.stop_cause:
            readings.stop_cause = self.boards.stop_cause

    def step(self, commands: LegCommands | None) -> None:
        """Advance by one tick. Without commands, the boards time out and damp the legs."""
        self.boards.advance(commands, self.parameters.command_timeout)
        self.ticks += 1

    def place(self, start: Start, seed: int = 0) -> None:
        """Put the robot in a starting pose, clear of the ground."""
        place_robot(self.true_robot.robot, self.terrain, start, seed, self.truth)
        self.physics.lift_clear()

    def go_home(self) -> None:
        """Put the robot in its stance a little above the origin. The IMU feels no jolt."""
        place_at_home(self.true_robot.robot, self.terrain, self.truth)
        self.sensors.restart(self.time)

    def kick(self, linear: ArrayLike, angular: ArrayLike = (0.0, 0.0, 0.0)) -> None:
        """Add a velocity [m/s] and an angular velocity [rad/s] to the trunk, in its own axes."""
        kick = _Kick()
        kick.linear[:] = linear
        kick.angular[:] = angular
        _kick(kick, self.truth)

    def _build(self) -> None:
        self.ticks = 0
        self.physics = self._engine(self.true_robot, self.terrain)
        self.truth = self.physics.truth
        self.sensors = SensorModel(self.true_robot, self.truth)
        self.configure(self.parameters)


class _Kick(Record):
    linear: Array = shape(3)
    angular: Array = shape(3)


@stage
def _kick(kick: _Kick, truth: Truth) -> None:
    truth.v_world[:] = truth.v_world + rotation_from_quat(truth.quat) @ kick.linear
    truth.omega_body[:] = truth.omega_body + vec(kick.angular)
