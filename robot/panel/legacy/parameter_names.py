"""The parameters that Cheetah-Software's controllers have. Any other name or kind ends them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pydantic

from cheetah.files.errors import InputError, choose, located, spelled_out
from cheetah.files.schema import FileModel, Vector, validate
from robot.panel.legacy import messages as original
from robot.panel.legacy.messages import NUMBER, VECTOR, WHOLE, Exchange
from robot.parameter_files import read_parameter_file
from robot.process.messages import Message

_ROBOT = {
    NUMBER: """
        control_mode controller_dt foot_height_sensor_noise foot_process_noise_position
        foot_sensor_noise_position foot_sensor_noise_velocity imu_process_noise_position
        imu_process_noise_velocity myValue testValue
    """,
    WHOLE: "cheater_mode use_rc",
    VECTOR: "kdBase kdCOM kpBase kpCOM stand_kd_cartesian stand_kp_cartesian",
}
_MIT = {
    NUMBER: """
        RPC_mass RPC_mu RPC_use_async_filt RPC_use_pred_comp RPC_use_separate RPC_visualize_pred
        R_control R_prev Swing_traj_height Swing_use_tau_ff cmpc_bonus_swing cmpc_gait
        cmpc_use_sparse cmpc_x_drag gait_max_leg_angle gait_max_stance_time gait_min_stance_time
        gait_override gait_period_time gait_switching_phase gait_type jcqp_alpha jcqp_max_iter
        jcqp_rho jcqp_sigma jcqp_terminate stance_legs use_jcqp use_wbc
    """,
    VECTOR: """
        Kd_body Kd_foot Kd_joint Kd_ori Kp_body Kp_foot Kp_joint Kp_ori Q_ang Q_ori Q_pos Q_vel
        RPC_H_phi0 RPC_H_r_rot RPC_H_r_trans RPC_H_theta0 RPC_Q_dp RPC_Q_dtheta RPC_Q_p RPC_Q_theta
        RPC_R_f RPC_R_r RPC_filter RPC_gravity RPC_inertia Swing_Kd_cartesian Swing_Kd_joint
        Swing_Kp_cartesian Swing_Kp_joint Swing_step_offset des_dp des_dp_max des_dtheta
        des_dtheta_max des_p des_theta des_theta_max two_leg_orient
    """,
}
_USER: dict[str, dict[int, str]] = {
    "mit": _MIT,
    "jpos": {NUMBER: "calibrate kd kp tau_ff zero"},
    "leg-invdyn": {NUMBER: "num_moving_legs"},
    "other": {},  # every controller has the robot's set
}
_MIT_MODES = {0: "Passive", 1: "StandUp", 3: "BalanceStand", 4: "Locomotion", 6: "RecoveryStand"}
_MIT_MODES |= {8: "Vision", 9: "BackFlip", 11: "FrontJump"}
_TYPES: dict[int, Any] = {NUMBER: float, WHOLE: int, VECTOR: Vector}
_BOUNDS: dict[str, Any] = {
    "cheater_mode": {"ge": 0, "le": 0},  # a robot has no truth to give it
    "use_rc": {"ge": 0, "le": 1},
    "controller_dt": {"gt": 0},
}


class OriginalNames:
    """Lets through only the edits that one controller of the original survives."""

    def __init__(self, controller: str) -> None:
        self.controller = choose("controller of Cheetah-Software", controller, _USER)
        self._models: dict[str, type[FileModel]] = {}
        self._kinds: dict[str, tuple[int, int]] = {}  # of the request, and of the parameter
        for owner, request, table in (
            ("robot", original.SET_ROBOT, _ROBOT),
            ("user", original.SET_USER, _USER[self.controller]),
        ):
            kinds = {name: kind for kind, names in table.items() for name in names.split()}
            self._kinds |= {name: (request, kind) for name, kind in kinds.items()}
            fields: dict[str, Any] = {
                name: (_TYPES[kind], pydantic.Field(None, **_BOUNDS.get(name, {})))
                for name, kind in kinds.items()
            }
            self._models[owner] = pydantic.create_model(owner, __base__=FileModel, **fields)

    def describe(self) -> Message:
        """Return the topic `controller`."""
        return {
            "name": f"Cheetah-Software ({self.controller})",
            "modes": list(map(list, _MIT_MODES.items())) if self.controller == "mit" else [],
            "schemas": {owner: model.model_json_schema() for owner, model in self._models.items()},
        }

    def checked(self, values: Mapping[str, Any]) -> Message:
        """Return an edit with the original's spellings and kinds, or raise InputError."""
        named = spelled_out("parameter", values, self._kinds)
        for model in self._models.values():
            given = {name: named[name] for name in named if name in model.model_fields}
            named |= validate(model, given).model_dump(mode="json", include=set(given))
        return named

    def exchange(self, number: int, name: str, value: Any) -> Exchange:
        """Return the request for a value that has been checked."""
        request, kind = self._kinds[name]
        return Exchange(number, request, name, kind, value)

    def read(self, paths: list[Path]) -> Message:
        """Return the values of files that hold every parameter, as its start needs."""
        schemas: Message = {name: {} for name in self._kinds}
        values: Message = {}
        for path in paths:
            found, _ = read_parameter_file(path, schemas)
            with located(path):
                values |= self.checked(found)
        values.pop("control_mode", None)
        missing = [name for name in self._kinds if name not in {*values, "control_mode"}]
        if paths and missing:
            raise InputError(
                f"the files lack {len(missing)} parameters, such as {missing[0]}, and the original "
                "waits for all. Give --parameters for both its robot file and its user file"
            )
        return values
