"""What a robot is taken to have where its description is silent.

Unless a line says otherwise, the figures are the Mini Cheetah's, in proportion to its size.
"""

CONTINUOUS_TORQUE = 0.4  # of the peak torque
THERMAL_TIME = 40.0  # [s]
MAX_TEMPERATURE = 100.0  # [°C]
FULL_TORQUE_SHARE = 0.5  # of the speed limit. A Go2 has 0.45, and a Mini Cheetah 0.73.
ANGLE_STEP = 381e-6  # [rad]
RATE_STEP = 0.064  # [rad/s]
THIGH_RADIUS = 0.053  # of the thigh's or shin's length
SHIN_RADIUS = 0.025  # of the thigh's or shin's length
FOOT_RADIUS = 0.06  # of the thigh's or shin's length

BATTERY_VOLTAGE = 24.0  # [V]
BATTERY_CAPACITY = 12.0  # [W·h] per kg of the robot
# These two are in units of m g √(g h), for a robot of mass m that stands at the height h.
SHORT_CIRCUIT_POWER = 56.0  # V² ÷ R of the battery
CONTINUOUS_HEAT = 0.41  # of one winding, at its continuous torque
