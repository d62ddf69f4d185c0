"""How hot the motors are, and how much of its voltage the battery gives."""

from cheetah.dynamics.heat import AMBIENT_TEMPERATURE, heat_windings
from cheetah.estimation.contact import ContactState
from cheetah.jit import Array, Record, kernel, shape
from cheetah.model.multibody import Multibody
from cheetah.model.robot import Robot
from cheetah.records import Sensors

_SUPPLY_TIME = 3.0  # × the robot's time_scale: each step pulls the voltage down for a moment


class MotorState(Record):
    """What limits the motors beyond their description."""

    blend: float  # share of a new voltage
    temperature: Array = shape(4, 3)  # [°C] measured, or else by the model of the windings
    heat: float  # of the hottest winding: 0 when it is cold, and 1 at its limit
    supply: float  # the battery's voltage ÷ the described one; 1 if it is not measured


class MotorEstimator:
    """Follows the windings in every state, since they also heat up in a stand."""

    def __init__(self, robot: Robot, contact: ContactState) -> None:
        self.state = MotorState()
        self.state.blend = contact.dt / (contact.dt + _SUPPLY_TIME * robot.time_scale)
        self.state.temperature[:] = AMBIENT_TEMPERATURE
        self.state.supply = 1.0


@kernel
def follow_motors(
    bodies: Multibody, sensors: Sensors, contact: ContactState, state: MotorState
) -> None:
    """Advance `state` by one tick."""
    heat_windings(bodies, contact.tau, contact.dt, state.temperature)
    state.heat = 0.0
    for leg in range(4):
        for j in range(3):
            if sensors.motor_temperature[leg, j] > 0.0:
                state.temperature[leg, j] = sensors.motor_temperature[leg, j]
            rise = state.temperature[leg, j] - AMBIENT_TEMPERATURE
            allowed = bodies.max_temperature[leg, j] - AMBIENT_TEMPERATURE
            state.heat = max(state.heat, rise / allowed)
    if sensors.battery_voltage > 0.0:
        supply = min(sensors.battery_voltage / bodies.battery_voltage, 1.0)
        state.supply += state.blend * (supply - state.supply)
