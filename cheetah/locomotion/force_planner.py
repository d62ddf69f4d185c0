"""Planning the ground's forces: the base class, and the convex MPC."""

from numpy.typing import ArrayLike

from cheetah.component import Component
from cheetah.jit import Array, Record, mat, shape, stage, vec3
from cheetah.locomotion.horizon import Horizon, HorizonParameters
from cheetah.math.linalg import copy
from cheetah.model.similarity import similar
from cheetah.mpc.dense import MAX_DENSE_HORIZON, DenseMpc
from cheetah.mpc.problem import MpcProblem
from cheetah.mpc.sparse import SparseMpc
from cheetah.parameters import Gains, parameter


class ForcePlanner(Component):
    """Chooses the ground's force on each standing foot. Override `plan`.

    A controller names the subclass in its class attribute `force_planner`.

    Attributes:
        solves: How often `plan` has been called.
        failures: How often it found no forces.
    """

    solves = 0
    failures = 0

    def plan(self, horizon: Horizon) -> ArrayLike | None:
        """Return the forces to apply now.

        It is called every `mpc_step`, and whenever a foot lands or lifts.

        Args:
            horizon: The body's state, and the contacts, footholds and references ahead.

        Returns:
            The ground's force on each foot [N], (4, 3), in the heading frame. That of a swinging
            foot is ignored. For None, or a force that is not finite, the feet share the weight.
        """
        raise NotImplementedError(f"{type(self).__name__} must define plan()")

    def draw_plan(self, horizon: Horizon) -> None:
        """Draw the last plan with `self.draw`. It is called on every tick, and `plan` is not.

        Args:
            horizon: What `plan` was last given.
        """


class MpcParameters(HorizonParameters):
    """Weights act along the heading, to the left, and up; or on roll, pitch and yaw."""

    cmpc_use_sparse: bool = parameter(
        False, f"Use the sparse MPC, as any horizon above {MAX_DENSE_HORIZON} does"
    )
    mpc_angle_weights: Gains = parameter(
        (2, 2, 10), "Cost of orientation errors", "1/rad²", times=(0.1, 10)
    )
    mpc_position_weights: Gains = parameter(
        similar((6, 6, 50), m=-2), "Cost of position errors", "1/m²", times=(0.1, 4)
    )
    mpc_omega_weights: Gains = parameter(
        similar((0.01, 0.01, 0.3), s=2), "Cost of angular velocity errors", "s²/rad²", within=(0, 1)
    )
    mpc_velocity_weights: Gains = parameter(
        similar((0.3, 0.3, 0.1), m=-2, s=2), "Cost of velocity errors", "s²/m²", within=(0.02, 2)
    )
    mpc_force_weight: float = parameter(
        0.3, "Cost of a force the size of the robot's weight", ge=1e-4, le=1e3, within=(0.01, 30)
    )


class _Weights(Record):
    state: Array = shape(12)
    force: float  # [1/N²]


class _Solution(Record):
    force: Array = shape(4, 3)  # [N] heading frame


class ConvexMpc(ForcePlanner):
    """The standard force planner: convex MPC of one rigid body (Di Carlo et al., 2018)."""

    def initialize(self) -> None:
        self._dense = DenseMpc()
        self._solver: DenseMpc | SparseMpc = self._dense
        self._weights = _Weights()
        self._solution = _Solution()

    def configure(self, parameters: MpcParameters) -> None:
        p = parameters
        pose = p.mpc_angle_weights + p.mpc_position_weights
        self._weights.state[:] = pose + p.mpc_omega_weights + p.mpc_velocity_weights
        self._weights.force = p.mpc_force_weight / self.robot.weight**2
        if not (p.cmpc_use_sparse or p.mpc_horizon > MAX_DENSE_HORIZON):
            self._solver = self._dense
        elif self._solver is self._dense:
            self._solver = SparseMpc()

    def plan(self, horizon: Horizon) -> Array | None:
        problem = horizon.problem
        _weigh(self._weights, problem)
        if not self._solver.solve(problem):
            return None
        _first_forces(problem, self._solution)
        return self._solution.force


@stage
def _weigh(weights: _Weights, p: MpcProblem) -> None:
    copy(weights.state, p.weights)
    p.force_weight = weights.force


@stage
def _first_forces(p: MpcProblem, solution: _Solution) -> None:
    for leg in range(4):
        solution.force[leg] = vec3(0.0, 0.0, 0.0)
    for i in range(min(p.count, 4)):
        if p.step[i] == 0:
            solution.force[p.leg[i]] = mat(p.surface) @ p.solution[3 * i :]
