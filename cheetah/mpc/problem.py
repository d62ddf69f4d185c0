"""The MPC's problem, which a planner fills and a solver reads.

The body has six coordinates, three small angles and the position of its centre of mass, and each
is a double integrator: θ̈ = I⁻¹ Σ r × f, and p̈ = Σ f / m − g. The cost is

    Σ_k ‖state at the end of step k − reference_k‖²_W + force_weight Σ_i ‖f_i − nominal_i‖²,

and every force stays in a friction pyramid. Any level frame will do for the whole problem; in the
heading frame, nothing depends on which way the robot faces.
"""

from cheetah.jit import Array, Integers, Record, shape

MAX_HORIZON = 100
MAX_FORCES = 4 * MAX_HORIZON


class MpcProblem(Record):
    """One solve's data. Each contact force is constant during all or part of one step."""

    horizon: int  # steps
    step_time: float  # [s]
    mass: float  # [kg]
    gravity: Array = shape(3)  # [m/s²] the acceleration without any contact force
    inverse_inertia: Array = shape(MAX_HORIZON, 3, 3)  # [1/(kg·m²)] in each step
    state: Array = shape(12)  # angles, position, angular velocity, velocity
    reference: Array = shape(MAX_HORIZON, 12)  # at the end of each step
    weights: Array = shape(12)
    force_weight: float  # [1/N²] for a contact force that lasts a whole step
    surface: Array = shape(3, 3)  # the pyramid's axes, as columns; z is the normal
    friction: float
    max_force: float  # [N] along the normal

    count: int  # of contact forces, which are in order of step
    leg: Integers = shape(MAX_FORCES)
    step: Integers = shape(MAX_FORCES)
    start: Array = shape(MAX_FORCES)  # [s] from now
    duration: Array = shape(MAX_FORCES)  # [s]
    lever: Array = shape(MAX_FORCES, 3)  # [m] from the centre of mass to the foot
    nominal: Array = shape(MAX_FORCES)  # [N] the vertical force that costs nothing
    solution: Array = shape(3 * MAX_FORCES)  # [N] each contact force's force, in the surface's axes
