"""The robot that the physics simulates: a description, with one draw of a condition's errors."""

import re
from pathlib import Path

import numpy as np

from cheetah.dynamics.heat import AMBIENT_TEMPERATURE
from cheetah.files.reader import MAX_BYTES, read_bytes
from cheetah.files.shipped import find_file
from cheetah.jit import Array
from cheetah.model.checks import check_workable
from cheetah.model.multibody import LINK, ROTOR, Multibody
from cheetah.model.robot import Robot, load_robot
from sim.physics.motors import Motors
from sim.scenario.condition import Condition, relative_size
from sim.scenario.format import Payload, Scenario

_STREAM = 101  # of the seed's random numbers
_STRENGTH_SPREAD = 0.05  # each way, from joint to joint
_LOAD_FRICTION = 0.04  # of the torque
# A rotor's inertia at its joint ÷ the peak torque squared [kg·m²/(N·m)²]. It is the same, within
# 2 %, at every joint of a Mini Cheetah, a Go1 and a Go2.
_TYPICAL_ROTOR = 8e-6
_TYPICAL_GEARS = 6.0
_STRONGEST = 0.75  # × weight × leg length: a limit beyond that says nothing of a motor's size
_IDEAL = Condition(like="ideal")
_NO_PAYLOAD = Payload()


class TrueRobot:
    """By default it is `robot` exactly. With `mjcf`, that file gives its bodies and shapes."""

    def __init__(
        self,
        robot: Robot,
        condition: Condition = _IDEAL,
        seed: int = 0,
        payload: Payload = _NO_PAYLOAD,
        mass_scale: float = 1.0,
        mjcf: Path | None = None,
    ) -> None:
        self.robot = robot
        self.mjcf = mjcf
        self.seed = seed
        self.mass_scale = mass_scale
        self.ideal = condition.like == "ideal"  # so it has no fault that `errors` does not name
        self.errors = errors = condition.values(robot.mass)
        self.bodies = Multibody()
        self.motors = Motors()
        self.bodies.assign(robot.bodies)
        random = np.random.default_rng([seed, _STREAM])
        # [m] of the trunk's centre of mass
        self.com_error = errors["com_offset"] * random.choice([-1, 1], 3) * (1, 0.5, 0)
        self.payload_mass = payload.mass  # [kg]
        middle = robot.bodies.trunk_corners.mean(axis=0)
        self.payload_position = np.array(payload.position or middle)  # [m] trunk frame
        # [N·m] (4, 3) the peak torques, where they are believable
        self.rated_torque = np.minimum(
            np.minimum(robot.bodies.torque_limit, robot.bodies.peak_torque),
            _STRONGEST * robot.weight * robot.leg_length,
        )
        self._adds_rotors = not self.ideal or condition.rotor_inertia is not None
        self._set_masses()
        self._set_rotors()
        self._set_motors(random)

    def rotor_inertia(self, described: Array) -> Array:
        """Return the true inertia at each joint [kg·m²], (4, 3), given the described one."""
        typical = _TYPICAL_ROTOR * self.rated_torque**2 / relative_size(self.robot.mass)
        whole = np.where(described > 0, described, self._adds_rotors * typical)
        return self.errors["rotor_inertia"] * whole

    def _set_masses(self) -> None:
        """The payload is a point mass."""
        bodies = self.bodies
        scale = self.mass_scale
        bodies.mass *= scale
        bodies.inertia[:, :, LINK] *= scale
        trunk = scale * bodies.trunk_mass
        com = bodies.trunk_com + self.com_error
        arm = self.payload_position - com
        share = self.payload_mass / (trunk + self.payload_mass)
        spread = trunk * share * (arm @ arm * np.eye(3) - np.outer(arm, arm))
        bodies.trunk_inertia = scale * bodies.trunk_inertia + spread
        bodies.trunk_mass = trunk + self.payload_mass
        bodies.trunk_com = com + share * arm

    def _set_rotors(self) -> None:
        """What a rotor gains is a flat disc. A missing one gets gears too, or it would be huge."""
        bodies = self.bodies
        axis = bodies.axis[:, :, LINK]
        gears = bodies.ratio[:, :, ROTOR]
        spin = bodies.axis[:, :, ROTOR]
        own = np.vecdot(spin, np.matvec(bodies.inertia[:, :, ROTOR], spin))
        true = self.rotor_inertia(gears**2 * own)
        missing = own <= 0
        bodies.inertia[~missing, ROTOR] *= self.errors["rotor_inertia"]
        added = missing & (true > 0)
        gears[added & (gears == 1)] = _TYPICAL_GEARS
        disc = (np.eye(3) + axis[..., None] * axis[..., None, :]) / 2
        bodies.inertia[added, ROTOR] += ((true / gears**2)[..., None, None] * disc)[added]
        bodies.axis[added, ROTOR] = axis[added]

    def _set_motors(self, random: np.random.Generator) -> None:
        motors = self.motors
        errors = self.errors
        alike = self.ideal and errors["strength"] == 1
        spread = random.uniform(-1, 1, (4, 3)) * (0.0 if alike else _STRENGTH_SPREAD)
        motors.strength = errors["strength"] * (1 + spread)
        motors.zero_error = errors["joint_offset"] * random.uniform(-1, 1, (4, 3))
        motors.lag = errors["torque_lag"]
        motors.derates = not self.ideal
        motors.load_friction = _LOAD_FRICTION if errors["friction"] else 0.0
        motors.temperature[:] = AMBIENT_TEMPERATURE
        motors.voltage = self.bodies.battery_voltage
        self.bodies.friction = np.maximum(self.bodies.friction, errors["friction"])


def load_true_robot(scenario: Scenario, described: Robot) -> TrueRobot:
    """Return the robot that a scenario simulates, while its controller is given `described`."""
    robot = described
    name = scenario.true_robot
    as_written = scenario.physics == "mujoco" and "true_robot" not in scenario.objects
    mjcf = _mjcf_path(name, scenario.folder) if name and as_written else None
    if "true_robot" in scenario.objects:
        robot = scenario.objects["true_robot"]
        check_workable(robot)
    elif name and not mjcf:
        robot = load_robot(name, scenario.folder)
        check_workable(robot)
    return TrueRobot(
        robot, scenario.condition, scenario.seed, scenario.payload, scenario.mass_scale, mjcf
    )


def _mjcf_path(name: str, folder: Path) -> Path | None:
    """Return the file's path if its first element is <mujoco>. A URDF may have one further in."""
    if Path(name).suffix.lower() not in (".xml", ".mjcf"):
        return None
    path = find_file("robot", name, folder)
    text = re.sub(rb"(?s)<!--.*?(-->|$)", b"", read_bytes(path, MAX_BYTES))
    first = re.search(rb"<(\w+)", text)
    return path.resolve() if first and first[1] == b"mujoco" else None
