"""Console: what a person beside the robot does, by typed commands."""

import inspect
import math
import os
import select
import signal
import time
from typing import Any, get_args

import numpy as np

from cheetah.files.errors import InputError, choose, match_name, quoted
from robot.rig.format import JOINTS
from sim.emulators.go2.built_in import Manner
from sim.emulators.radio import MODES
from sim.engine.simulation import Simulation
from sim.live_emulator.link import LiveLink

_SPEED = 3.0  # [rad/s] at which a joint is moved
_LONGEST_LINE = 1000  # [bytes]
_FASTEST = 50.0  # [m/s] or [rad/s], as in a scenario


class Keyboard:
    """The lines on standard input, without waiting."""

    def __init__(self) -> None:
        signal.signal(signal.SIGTTIN, signal.SIG_IGN)  # or typing would stop a background job
        self._typed = b""
        self._ended = False

    def line(self) -> str:
        """Return the next whole line, or "" if there is none."""
        if b"\n" not in self._typed and not self._ended and select.select([0], (), (), 0)[0]:
            try:
                more = os.read(0, _LONGEST_LINE)
            except OSError:  # the terminal is somebody else's at present
                return ""
            self._typed = self._typed[-_LONGEST_LINE:] + (more or b"\n")
            self._ended = not more
        if b"\n" not in self._typed:
            return ""
        line, _, self._typed = self._typed.partition(b"\n")
        return line.decode("utf-8-sig", "replace")


class Console:
    """Each `do_` method is a command, and its docstring is the help."""

    def __init__(self, simulation: Simulation, link: LiveLink) -> None:
        self.finished = False
        self._simulation = simulation
        self._link = link
        self._held: dict[int, tuple[float, float]] = {}  # by joint: its angle, and its goal [rad]
        self._q = simulation.truth.q.reshape(12)
        self._qd = simulation.truth.qd.reshape(12)
        self._commands = {n[3:]: getattr(self, n) for n in vars(Console) if n.startswith("do_")}

    def obey(self, line: str) -> str:
        """Carry a line out, and return the answer."""
        if not (words := line.partition("#")[0].replace(", ", " ").split()):
            return ""
        try:
            name = choose("command", words[0], self._commands)
            command = self._commands[name]
            try:
                inspect.signature(command).bind(*words[1:])
            except TypeError:
                raise InputError(f"expected: {name} {command.__doc__}") from None
            return command(*words[1:]) or f"Done: {' '.join(words)}"
        except InputError as refusal:
            return f"Refused: {refusal}"

    def hold(self) -> None:
        """Move the joints that are held, for one tick. Driven motors break free."""
        if self._link.motors == "driven":
            self._held.clear()
        dt = self._simulation.dt
        for joint, (angle, goal) in self._held.items():
            speed = min(max((goal - angle) / dt, -_SPEED), _SPEED)
            self._q[joint] = angle
            self._qd[joint] = speed
            self._held[joint] = angle + speed * dt, goal

    def do_mode(self, mode: str) -> None:
        """NAME|NUMBER: set the radio's switches, to off, recovery_stand, locomotion, …"""
        number = mode if mode.isdigit() else MODES[choose("mode", mode, MODES)]
        self._simulation.parameters.set({"control_mode": number})

    def do_gait(self, gait: str) -> None:
        """NAME: pick a gait on the radio."""
        self._simulation.parameters.set({"gait": gait})

    def do_velocity(self, vx: str, vy: str = "0", yaw_rate: str = "0") -> None:
        """VX [VY [YAW_RATE]]: move the radio's sticks, in m/s and rad/s."""
        self._simulation.operator.velocity[:] = [_number(each) for each in (vx, vy, yaw_rate)]

    def do_kick(self, x: str, y: str = "0", z: str = "0") -> None:
        """X [Y [Z]]: add a velocity to the trunk, in m/s and its own axes."""
        self._simulation.world.kick([_number(each) for each in (x, y, z)])

    def do_fault(self, name: str, seconds: str = "") -> None:
        """NAME [SECONDS]: begin a fault, such as imu_silent."""
        fault = choose("fault on this rig", name, sorted(self._link.emulated_faults))
        lasting = _number(seconds, most=1e5) if seconds else math.inf
        self._link.typed_faults[fault] = time.monotonic() + lasting

    def do_mend(self) -> None:
        """: end the faults that were typed."""
        self._link.typed_faults.clear()

    def do_unplug(self, name: str) -> None:
        """NAME: pull the cable of a joint's motor, a bus, the imu or the radio."""
        self._connect(name, plugged=False)

    def do_plug(self, name: str) -> None:
        """NAME: put it back."""
        self._connect(name, plugged=True)

    def do_built_in(self, word: str) -> None:
        """stands|obeys|refuses|never_answers|keeps_writing: set a Go2's own controller."""
        if (go2 := self._link.hardware.go2) is None:
            raise InputError("only a Go2 has a built-in controller")
        chosen: Any = choose("word", word, ["stands", *get_args(Manner)])
        if chosen == "stands":
            go2.built_in.stand()
        else:
            go2.built_in.manner = chosen

    def do_move(self, joint: str, angle: str) -> None:
        """JOINT ANGLE: take a limp joint to an angle, in radians or as 30deg, and hold it."""
        self._take(JOINTS.index(choose("joint", joint, JOINTS)), _angle(angle))

    def do_pose(self, name: str) -> None:
        """zero|stand|rest: do so with every joint."""
        robot = self._simulation.robot
        poses = {"zero": np.zeros(3), "stand": robot.stand_pose, "rest": robot.rest_pose}
        for joint, goal in enumerate(np.resize(poses[choose("pose", name, poses)], 12)):
            self._take(joint, goal)

    def do_release(self) -> None:
        """: let the joints go."""
        self._held.clear()

    def do_tilt(self, roll: str, pitch: str = "0", yaw: str = "0") -> None:
        """ROLL [PITCH [YAW]]: hold the trunk in the air, at these angles."""
        rpy = [_angle(each) for each in (roll, pitch, yaw)]
        self._simulation.parameters.set({"go_home": True, "home_rpy": rpy})

    def do_stand(self, switch: str) -> None:
        """on|off: put the trunk in the test stand, or let it drop."""
        self._simulation.parameters.set({"go_home": choose("word", switch, ("on", "off")) == "on"})

    def do_status(self) -> str:
        """: show what the motors are doing, and the true angles."""
        truth = self._simulation.truth
        angles = zip(JOINTS, self._q, strict=True)
        cells = [f"{name:>9} {angle:6.3f}" for name, angle in angles]
        speed = math.hypot(*truth.v_world[:2])
        height = truth.position[2]
        head = f"Motors {self._link.motors}; trunk {height:.3f} m high, at {speed:.2f} m/s."
        return "\n".join([head, *("".join(cells[i : i + 3]) for i in range(0, 12, 3))])

    def do_help(self) -> str:
        """: show this."""
        parts = {name: str(each.__doc__).partition(": ") for name, each in self._commands.items()}
        return "\n".join(f"{f'{name} {p[0]}':28}  {p[2]}" for name, p in parts.items())

    def do_quit(self) -> None:
        """: stop the emulator."""
        self.finished = True

    def _connect(self, name: str, plugged: bool) -> None:
        wires = self._link.harness.wires
        unplugged = self._link.hardware.unplugged
        if joint := match_name(name, JOINTS):
            (unplugged.discard if plugged else unplugged.add)(joint)
        else:
            wires[choose("device", name, [*wires, *JOINTS])].plugged = plugged

    def _take(self, joint: int, goal: float) -> None:
        if self._link.motors == "driven":
            raise InputError("the motors are driven. Switch them off first: mode off")
        bodies = self._simulation.robot.bodies
        reachable = np.clip(goal, bodies.q_min.flat[joint], bodies.q_max.flat[joint])
        self._held[joint] = float(self._q[joint]), float(reachable)


def _number(text: str, most: float = _FASTEST) -> float:
    try:
        value = float(text.replace("−", "-"))
    except ValueError:
        value = math.nan
    if not abs(value) <= most:
        raise InputError(f"got {quoted(text)}; expected a number from {-most:g} to {most:g}")
    return value


def _angle(text: str) -> float:
    bare = text.lower().removesuffix("deg").removesuffix("°")
    return _number(text, most=7) if bare == text.lower() else math.radians(_number(bare, most=400))
