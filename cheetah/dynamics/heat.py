"""The heat of a motor's winding, as a first-order lag: θ dT/dt = T∞ − T.

Heat goes with the square of the current, so T∞ = T_ambient + (T_max − T_ambient) (τ / τ_c)², and
the continuous torque τ_c holds the winding at its limit. θ is the thermal time.
"""

import math

from cheetah.jit import Array, kernel
from cheetah.model.multibody import Multibody

AMBIENT_TEMPERATURE = 25.0  # [°C]


@kernel
def steady_temperature(bodies: Multibody, leg: int, j: int, tau: float) -> float:
    """Return T∞ [°C], where a winding ends if its current stays that of the torque τ [N·m]."""
    rise = bodies.max_temperature[leg, j] - AMBIENT_TEMPERATURE
    return AMBIENT_TEMPERATURE + rise * (tau / bodies.continuous_torque[leg, j]) ** 2


@kernel
def heat_windings(bodies: Multibody, tau: Array, dt: float, temperature: Array) -> None:
    """Advance `temperature` [°C], (4, 3), by dt seconds at the torques τ [N·m], (4, 3).

    τ is the torque that the currents stand for. The step is exact, however long.
    """
    for leg in range(4):
        for j in range(3):
            gap = steady_temperature(bodies, leg, j, tau[leg, j]) - temperature[leg, j]
            temperature[leg, j] -= gap * math.expm1(-dt / bodies.thermal_time[leg, j])
