"""A Go2's main board: it obeys whoever wrote the last command, and holds that for ever."""

import collections
import math
from collections.abc import Container
from typing import Any

import numpy as np

from cheetah.math.quaternions import rpy_from_quat
from cheetah.records import Sensors
from sim.emulators.bus import Bus, Shaft
from sim.emulators.go2 import messages
from sim.emulators.go2.built_in import BuiltIn
from sim.emulators.go2.remote import Remote

COMMANDS = "rt/lowcmd"
STATES = "rt/lowstate"
SERVICES = {f"rt/api/{name}/request": name for name in ("motion_switcher", "sport")}
RESPONSES = {name: f"rt/api/{name}/response" for name in SERVICES.values()}
QUEUE = 16  # messages of a service
_RATE_SCALE = (1.12, 1.15, 1.16) * 4  # reported ÷ true, as recorded on a real Go2
_POSITION_STOP = float(np.float32(2.146e9))
_VELOCITY_STOP = 16000.0
_SERVO = 1  # a motor's mode
_COMMAND_TIMEOUT = 0.1  # [s] a guess. It only sets a flag
_COMMANDS_LOST = 0x01  # of bit_flag
_NOT_CHARGING = 0x04
_REMOTE_LOST = 0x20
_DISCHARGING = 8
_LINK_RATE = 500  # [Hz]
_COLD = 25  # [°C]
_OVERHEATED = 120  # [°C]
_NEARLY_EMPTY = 5  # [%]
_LARGEST = 1e30  # that fits a float32


class Go2Board(Bus):
    """It is also a TopicPort, on which a response is there as soon as `write` returns."""

    def __init__(self) -> None:
        super().__init__({number: Shaft() for number in range(1, 13)})
        self.struck_by = {"motor_fault": [1], "motor_hot": [1]}
        self.built_in = BuiltIn()
        self.remote = Remote()
        self.charge = 100.0  # [%]
        self.commands = 0  # that a host has written, good or bad
        self.requests = 0
        self.clashes = 0  # commands of a host while the built-in controller wrote its own
        self.has_host = False  # one has written or called
        self._now = 0.0
        self._commanded = -math.inf
        self._faults: Container[str] = ()
        self._unread: dict[str, collections.deque[bytes]] = {
            topic: collections.deque(maxlen=QUEUE if topic in RESPONSES.values() else 1)
            for topic in (STATES, COMMANDS, *RESPONSES.values())
        }
        self._state = state = np.zeros((), messages.LOW_STATE)
        self._motor_states = state["motor_state"][:12]
        self._motor_states["reserve"][:, 1] = _LINK_RATE
        state["head"] = 0xFE, 0xEF
        state["imu_state"]["quaternion"][0] = 1.0
        state["bms_state"]["status"] = _DISCHARGING

    def advance(self, now: float, faults: Container[str]) -> None:
        super().advance(now, faults)
        self._now = now
        self._faults = faults
        if (command := self.built_in.command(now, self._motor_states["q"])) is not None:
            self._obey(command)
            self._unread[COMMANDS].append(messages.serialise(command))

    def sense(self, sensors: Sensors, faults: Container[str]) -> None:
        """Publish a state, after `advance`. A part that is silent leaves its last values in it."""
        state = self._state
        self._read_motors(sensors)
        if "imu_silent" not in faults:
            self._read_imu(sensors, "imu_nan" in faults)
        hears_remote = self.remote.on and "radio_lost" not in faults
        if hears_remote:
            state["wireless_remote"].data[:] = self.remote.transmit(self._now, self.has_host)
        is_late = self._now - self._commanded > _COMMAND_TIMEOUT
        flags = _COMMANDS_LOST * is_late | _REMOTE_LOST * (not hears_remote)
        state["bit_flag"] = _NOT_CHARGING | flags
        state["foot_force"] = np.rint(np.fmin(np.fmax(sensors.foot_force, 0), 4095))
        state["power_v"] = sensors.battery_voltage
        state["bms_state"]["soc"] = _NEARLY_EMPTY if "battery_low" in faults else self.charge
        state["tick"] = (1 + round(1000 * self._now)) % 2**32
        payload = messages.serialise(state)
        if not self.silent:
            self._unread[STATES].append(payload[: len(payload) // 2] if self.corrupt else payload)

    def write(self, topic: str, payload: bytes) -> None:
        """Take a host's command or request."""
        self.received += 1
        self.has_host = True
        if topic == COMMANDS:
            self.commands += 1
            self.clashes += self.built_in.is_writing
            if (command := messages.parse_command(payload)) is not None:
                self._obey(command)
        elif request := messages.parse_request(payload):
            self.requests += 1
            service = SERVICES[topic]
            if (answer := self.built_in.serve(service, request)) and request.wants_reply:
                self._unread[RESPONSES[service]].append(messages.response(request, *answer))

    def take(self, topic: str) -> list[bytes]:
        """Return what the robot has published on a topic since the last call."""
        payloads = list(self._unread[topic])
        self._unread[topic].clear()
        return payloads

    def _obey(self, command: Any) -> None:
        self._commanded = self._now
        rows = command["motor_cmd"][["mode", "q", "dq", "tau", "kp", "kd"]][:12].tolist()
        for motor, row, scale in zip(self.motors.values(), rows, _RATE_SCALE, strict=True):
            mode, q, dq, tau, kp, kd = row
            motor.enabled = mode == _SERVO and math.isfinite(sum(row))
            q, kp = (0.0, 0.0) if q == _POSITION_STOP else (q, kp)
            dq, kd = (0.0, 0.0) if dq == _VELOCITY_STOP else (dq, kd)
            motor.command = q, dq / scale, kp, kd * scale, tau  # it damps the rate that it reports

    def _read_motors(self, sensors: Sensors) -> None:
        states = self._motor_states
        motors = self.motors.values()
        rows = [
            (m.enabled, m.angle - m.zero, m.speed * scale, m.current or 0.0, m.plugged)
            for m, scale in zip(motors, _RATE_SCALE, strict=True)
        ]
        *values, plugged = np.array(rows).T
        heard = plugged > 0
        for name, value in zip(("mode", "q", "dq", "tau_est"), values, strict=True):
            np.copyto(states[name], value, "unsafe", heard)
        states["lost"] += ~heard
        states["temperature"] = np.fmin(np.fmax(sensors.motor_temperature.ravel(), _COLD), 127)
        states["reserve"][0, 0] = "motor_fault" in self._faults
        if "motor_hot" in self._faults:
            states["temperature"][0] = _OVERHEATED

    def _read_imu(self, sensors: Sensors, is_broken: bool) -> None:
        imu = self._state["imu_state"]
        values = np.concatenate((sensors.quat, sensors.omega_body, sensors.accel_body))
        if is_broken or not np.abs(values).max() < _LARGEST:
            values[:] = np.nan
        else:
            imu["rpy"] = rpy_from_quat(sensors.quat.tolist())
        imu["quaternion"] = values[:4]
        imu["gyroscope"] = values[4:7]
        imu["accelerometer"] = values[7:]
