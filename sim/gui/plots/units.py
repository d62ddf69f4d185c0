"""The unit of each signal, by its field in the records."""

_FIELDS = {
    "m": "position foothold foot_target swing_path",
    "m/s": "v_world velocity",
    "m/s²": "accel_body",
    "rad": "q q_des rpy",
    "rad/s": "qd qd_des omega_body omega_world",
    "N": "foot_force planned_force push",
    "N·m": "tau tau_ff",
    "N·m/rad": "kp",
    "N·m·s/rad": "kd",
    "s": "time imu_time leg_time",
    "°C": "motor_temperature",
    "V": "battery_voltage",
}
_UNITS = {field: unit for unit, fields in _FIELDS.items() for field in fields.split()}
_EXCEPTIONS = {"sensors.foot_force": "counts", "operator.velocity.yaw": "rad/s"}


def unit_of(signal: str) -> str:
    """Return the unit of a signal such as true.v_world.x, or "" if it has none that is known."""
    record, _, rest = signal.partition(".")
    if record == "signal":
        return ""
    exception = next((unit for name, unit in _EXCEPTIONS.items() if signal.startswith(name)), "")
    return exception or _UNITS.get(rest.partition(".")[0], "")


def panel_of(signal: str) -> str:
    """Return what the signals that share a panel have in common. A controller's own stay apart."""
    return signal.partition("[")[0] if signal.startswith("signal.") else unit_of(signal)
