"""MITController."""

from collections.abc import Mapping

from cheetah.locomotion import ConvexMpc, ForcePlanner, Locomotion
from cheetah.plans.parameters import PlanParameters
from cheetah.vision.chain import VisionParameters
from cheetah.wbc.controller import WholeBodyController
from robot import RobotController
from user.mit_controller.fsm import PASSIVE, ControlFSM, FsmParameters, FSMState
from user.mit_controller.states.acrobatics import BackFlip, FrontJump
from user.mit_controller.states.balance_stand import BalanceParameters, BalanceStand
from user.mit_controller.states.leg_servos import Impedance, JointPD, ServoParameters
from user.mit_controller.states.locomotion import LocomotionState
from user.mit_controller.states.passive import Passive
from user.mit_controller.states.recovery_stand import RecoveryParameters, RecoveryStand
from user.mit_controller.states.stand_up import StandUp, StandUpParameters
from user.mit_controller.states.vision import Vision


class MITController(RobotController):
    """The walking controller: it runs the state that `control_mode` asks for.

    A subclass may replace any of these class attributes, and RobotController's estimators.

    Attributes:
        chain: The Locomotion class with which the Locomotion state walks.
        force_planner: The class that plans the ground's forces, in every state that steps.
        whole_body_controller: The class that turns them into joint commands.
        states: The FSMState classes.
    """

    class Parameters(
        PlanParameters,
        ServoParameters,
        BalanceParameters,
        RecoveryParameters,
        FsmParameters,
        StandUpParameters,
        VisionParameters,
        RobotController.Parameters,
    ):
        """The parameters of all its states."""

    chain: type[Locomotion] = Locomotion  # how the Locomotion state walks
    force_planner: type[ForcePlanner] = ConvexMpc
    whole_body_controller: type[WholeBodyController] = WholeBodyController
    states: tuple[type[FSMState], ...] = (
        Passive,
        StandUp,
        BalanceStand,
        LocomotionState,
        RecoveryStand,
        Vision,
        JointPD,
        Impedance,
        BackFlip,
        FrontJump,
    )

    @property
    def modes(self) -> Mapping[int, str]:  # type: ignore[override]
        """The name of each state, by its control_mode."""
        return {state.mode: state.name for state in self.states}

    def initialize(self) -> None:
        self.fsm = ControlFSM(self, self.states)

    def run(self) -> None:
        self.fsm.run(self.robot_parameters.control_mode)
        self.active_mode = self.fsm.current.mode

    def estop(self) -> None:
        self.fsm.reset()
        self.active_mode = PASSIVE
