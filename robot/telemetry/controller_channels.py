"""ControllerTelemetry: the channels that Cheetah-Software's controllers publish."""

import operator

import numpy as np

from cheetah.control.leg_controller import LegCommand
from cheetah.jit import Array, Record, compile_kernels, mat, shape, stage
from cheetah.math.rotations import store_quat
from robot.core.observer import Observer
from robot.core.runner import RobotRunner
from robot.telemetry.feed import Feed
from robot.telemetry.rows import Columns

_FRAME_RATE = 60  # [Hz] of main_cheetah_visualization
_TYPES = {
    "leg_control_command": "leg_control_command_lcmt",
    "leg_control_data": "leg_control_data_lcmt",
    "state_estimator": "state_estimator_lcmt",
    "main_cheetah_visualization": "cheetah_visualization_lcmt",
    "wbc_lcm_data": "wbc_test_data_t",
}
_WBC = {  # field: where a WholeBodyController keeps it, and its size
    "contact_est": ("contacts.target.standing", 4),
    "Fr_des": ("contacts.target.force", 12),
    "Fr": ("wbic.result.force", 12),
    "body_pos_cmd": ("position.target.position", 3),
    "body_vel_cmd": ("position.target.velocity", 3),
    "foot_pos_cmd": ("feet.target.position", 12),
    "foot_vel_cmd": ("feet.target.velocity", 12),
    "foot_acc_cmd": ("feet.target.acceleration", 12),
}


class _Attitude(Record):
    rotation: Array = shape(3, 3)
    quat: Array = shape(4)


class ControllerTelemetry(Observer):
    """Samples a started runner. Call `write` after each of its ticks."""

    def __init__(self, runner: RobotRunner, url: str) -> None:
        compile_kernels()
        self._runner = runner
        own = runner.controller
        self._command = own.legs.command
        self._damping = LegCommand()
        self._wbc: object = None  # the one that the feed points at
        self._attitude = _Attitude()
        self._frame = -1
        self._frame_due = np.zeros(1)
        self._wbc_due = np.zeros(1)
        legs = own.legs.data
        e = own.estimate
        dynamics = own.model.dynamics
        sources = {
            "leg_control_command": _command_fields(self._command),
            "leg_control_data": {
                "q": legs.q,
                "qd": legs.qd,
                "p": legs.p,
                "v": legs.v,
                "tau_est": legs.tau,
            },
            "state_estimator": {
                "p": e.position,
                "vWorld": e.v_world,
                "vBody": e.v_body,
                "rpy": e.rpy,
                "omegaBody": e.omega_body,
                "omegaWorld": e.omega_world,
                "quat": e.quat,
            },
            "main_cheetah_visualization": {
                "due": self._frame_due,
                "q": legs.q,
                "x": e.position,
                "quat": e.quat,
            },
            "wbc_lcm_data": {
                "due": self._wbc_due,
                **{field: np.zeros(size) for field, (_, size) in _WBC.items()},
                "body_ori_cmd": self._attitude.quat,
                "body_pos": e.position,
                "body_vel": e.v_world,
                "body_ori": e.quat,
                "body_ang_vel": e.omega_body,
                "foot_pos": dynamics.foot_position,
                "foot_vel": dynamics.foot_velocity,
                "jpos_cmd": self._command.q_des,
                "jvel_cmd": self._command.qd_des,
                "jpos": legs.q,
                "jvel": legs.qd,
            },
        }
        self.feed = Feed(url, _TYPES, sources)

    def end_tick(self) -> None:
        """Take this tick's sample."""
        runner = self._runner
        own = self._runner.controller
        command = self._damping if runner.stop_cause else own.legs.command
        if runner.stop_cause:  # the legs damp, whatever the controller wrote
            command.kd_joint = runner.commands.kd
        if command is not self._command:
            self._command = command
            self.feed.point("leg_control_command", _command_fields(command))
        frame = int(own.time * _FRAME_RATE + 1e-9)
        self._frame_due[0] = frame != self._frame
        self._frame = frame
        wbc = own.wbc_in_use
        own.wbc_in_use = None
        self._wbc_due[0] = wbc is not None
        if wbc is not None:
            if wbc is not self._wbc:
                self._wbc = wbc
                fields = {field: operator.attrgetter(at)(wbc) for field, (at, _) in _WBC.items()}
                self.feed.point("wbc_lcm_data", fields)
            self._attitude.rotation[:] = wbc.orientation.target.rotation
            _fill_quat(self._attitude)
        self.feed.write()


def _command_fields(command: LegCommand) -> Columns:
    names = command.dtype.names or ()
    return {name.replace("force_ff", "f_ff"): getattr(command, name) for name in names}


@stage
def _fill_quat(attitude: _Attitude) -> None:
    store_quat(mat(attitude.rotation), attitude.quat)
