"""The four layouts that cross the boundary between a controller and the world.

They are the same in shared memory, in logs and in kernels. Arrays of shape (4, 3) hold legs
FR, FL, HR, HL, with ab/ad, hip and knee, or x, y and z.
"""

import enum

from cheetah.jit import Array, Record, shape

__all__ = ["LegCommands", "Operator", "Report", "Sensors", "StopCause"]

MAX_SIGNALS = 128


class StopCause(enum.IntEnum):
    """Why the legs are damping."""

    NONE = 0
    OPERATOR = 1
    IMU_INVALID = 2
    IMU_SILENT = 3
    JOINTS_INVALID = 4
    JOINTS_SILENT = 5
    COMMAND_INVALID = 6
    CONTROLLER_EXCEPTION = 7
    CONTROLLER_SILENT = 8
    CONTROLLER_REQUEST = 9
    FALL = 10
    JOINT_LIMIT = 11
    RECOVERY_FAILED = 12
    MOTOR_FAULT = 13
    MOTOR_HOT = 14
    RADIO_LOST = 15
    PANEL_LOST = 16
    SHUTDOWN = 17
    BATTERY_LOW = 18
    MOTORS_HELD = 19

    @property
    def text(self) -> str:
        """The cause, for people."""
        return _CAUSES[self]


_CAUSES = {
    StopCause.NONE: "",
    StopCause.OPERATOR: "the operator pressed the e-stop",
    StopCause.IMU_INVALID: "the IMU sent a sample that is not valid",
    StopCause.IMU_SILENT: "the IMU went silent",
    StopCause.JOINTS_INVALID: "a leg sent a reading that is not finite",
    StopCause.JOINTS_SILENT: "a leg sent no valid reading in time",
    StopCause.COMMAND_INVALID: "the controller gave a command that is not finite",
    StopCause.CONTROLLER_EXCEPTION: "the controller raised an exception",
    StopCause.CONTROLLER_SILENT: "the controller gave no command in time",
    StopCause.CONTROLLER_REQUEST: "the controller asked for it",
    StopCause.FALL: "the robot fell",
    StopCause.JOINT_LIMIT: "a joint is far beyond its range",
    StopCause.RECOVERY_FAILED: "the robot could not get up",
    StopCause.MOTOR_FAULT: "a motor or its board reports a fault",
    StopCause.MOTOR_HOT: "a motor is too hot",
    StopCause.RADIO_LOST: "the radio was lost",
    StopCause.PANEL_LOST: "the operator's panel was lost",
    StopCause.SHUTDOWN: "the program is ending",
    StopCause.BATTERY_LOW: "the battery is nearly empty",
    StopCause.MOTORS_HELD: "another controller may hold the motors",
}


class Sensors(Record):
    """What the robot senses. All times are on one clock, which may start anywhere."""

    time: float  # [s] now
    imu_time: float  # [s] when the last valid IMU sample arrived
    leg_time: Array = shape(4)  # [s] when each leg's last valid reading arrived
    quat: Array = shape(4)  # (w, x, y, z), trunk to the IMU's world
    omega_body: Array = shape(3)  # [rad/s]
    accel_body: Array = shape(3)  # [m/s²] specific force: +9.81 on z at rest
    q: Array = shape(4, 3)  # [rad]
    qd: Array = shape(4, 3)  # [rad/s]
    # Not every robot measures these four. One that is all zeros is not measured.
    tau: Array = shape(4, 3)  # [N·m] the torque that each motor's current stands for
    foot_force: Array = shape(4)  # raw counts: each pad has its own offset and gain
    motor_temperature: Array = shape(4, 3)  # [°C]
    battery_voltage: float  # [V]
    stop_cause: int  # a StopCause, while the boards damp on their own
    disabled: bool  # the operator has not switched the motors on
    # The truth, which only a simulator has, for the cheater estimators and for logs.
    has_truth: bool
    true_position: Array = shape(3)  # [m] world
    true_quat: Array = shape(4)  # (w, x, y, z), trunk to world
    true_v_world: Array = shape(3)  # [m/s]
    true_omega_body: Array = shape(3)  # [rad/s]
    true_q: Array = shape(4, 3)  # [rad]
    true_qd: Array = shape(4, 3)  # [rad/s]
    true_tau: Array = shape(4, 3)  # [N·m] the motors', after limits and before joint friction
    true_foot_force: Array = shape(4, 3)  # [N] from the terrain, world frame
    true_foot_touched: Array = shape(4)  # 1 if it touched the terrain since the last tick
    true_trunk_touched: bool


class Operator(Record):
    """What the person in charge asks for."""

    velocity: Array = shape(3)  # vx, vy [m/s] in the heading frame, and yaw rate [rad/s]
    left_stick: Array = shape(2)  # (right, up), each from −1 to 1
    right_stick: Array = shape(2)  # the same
    left_trigger: float  # 0 to 1
    right_trigger: float  # 0 to 1
    a: bool
    b: bool
    x: bool
    y: bool
    left_bumper: bool
    right_bumper: bool
    left_stick_button: bool
    right_stick_button: bool
    back: bool
    start: bool
    estop: bool


class LegCommands(Record):
    """What the joint boards do: τ = kp (q_des − q) + kd (qd_des − qd) + tau_ff."""

    q_des: Array = shape(4, 3)  # [rad]
    qd_des: Array = shape(4, 3)  # [rad/s]
    kp: Array = shape(4, 3)  # [N·m/rad]
    kd: Array = shape(4, 3)  # [N·m·s/rad]
    tau_ff: Array = shape(4, 3)  # [N·m]
    enable: bool


class Report(Record):
    """What the controller believes and plans, in the estimator's world frame."""

    time: float  # [s] since the first tick
    control_mode: int  # the active state; 0 for a controller without states
    stop_cause: int  # a StopCause
    position: Array = shape(3)  # [m]
    quat: Array = shape(4)  # (w, x, y, z), trunk to world
    rpy: Array = shape(3)  # [rad]
    v_world: Array = shape(3)  # [m/s]
    omega_world: Array = shape(3)  # [rad/s]
    contact: Array = shape(4)  # trust that each foot is planted, from 0 to 1
    planned_contact: Array = shape(4)  # 1 in stance, 0 in swing
    planned_force: Array = shape(4, 3)  # [N] from the ground on each foot
    foothold: Array = shape(4, 3)  # [m] where each foot stands, or will land
    foot_target: Array = shape(4, 3)  # [m] where each foot should be now
    swing_path: Array = shape(4, 3, 3)  # [m] lift-off, apex and landing of each swing
    signals: Array = shape(MAX_SIGNALS)  # from `record`, in the order of their first use
