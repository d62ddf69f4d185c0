"""A person who handles a robot at random: lifts it, stops it, changes its modes and settings."""

import math
import random

import numpy as np

from cheetah import InputError
from cheetah.math import GRAVITY
from tests.user.driving import at, columns, drive
from tests.user.test_parameter_ranges import drawn, runner_of

ON_A_STAND = ("jpos", "leg-invdyn", "mcspi", "trajectory")  # they do not balance
STUNTS = (9, 11)
_NOT_EDITED = ("control_mode", "sensor_timeout", "cmpc_gait")


class Handler:
    """Call it on every tick. `held` has, for each, whether hands carried or had just let go."""

    def __init__(self, controller, robot, seed):
        self.random, self.done, self.held = random.Random(seed), [], []
        runner = runner_of(controller, robot)
        self._modes = [mode for mode in runner.controller.modes if mode] or [1]
        self._schemas = {
            name: schema
            for name, schema in runner.parameters.schemas().items()
            if schema.get("anyOf", [schema])[0]["type"] != "string" and not schema.get("at_start")
            if name not in _NOT_EDITED
        }
        self._fixed = controller in ON_A_STAND
        self._in_hand, self._next, self._later, self._free_at = self._fixed, 0.4, [], 0.0

    def __call__(self, simulation):
        self._simulation, now = simulation, simulation.time
        while self._later and self._later[0][0] <= now:
            self._later.pop(0)[1]()
        if now >= self._next and not self._later:
            self._next = now + self.random.uniform(0.2, 0.9)
            self.random.choice([self._console, self._stop, self._mode, self._mode, self._edit])()
        self.held.append(self._in_hand or now < self._free_at)

    def _set(self, **values):
        self.done.append((round(self._simulation.time, 3), values))
        self._simulation.parameters.set(values)

    def _after(self, delay, action):
        self._later.append((self._simulation.time + delay, action))

    def _console(self):
        truth, height = self._simulation.truth, self._simulation.robot.stand_height
        (x, y, _), (w, _, _, z) = truth.position.tolist(), truth.quat.tolist()
        yaw, lean = 2 * math.atan2(z, w), [self.random.uniform(-0.2, 0.2) for _ in "xy"]
        if self._fixed or self._simulation.report.control_mode in STUNTS:
            self._edit()
        elif self._in_hand:
            self._set(home_pos=[x, y, 1.2 * height], home_rpy=[0, 0, yaw])
            self._after(0.3, self._let_go)
        else:
            self._in_hand, up = True, self.random.uniform(1.3, 2) * height
            self._set(go_home=True, home_pos=[x, y, up], home_rpy=[*lean, yaw])

    def _let_go(self):
        self._in_hand, self._free_at = False, self._simulation.time + 0.1
        self._set(go_home=False)

    def _stop(self):
        def release():
            self._simulation.operator.estop = False
            self._after(0.05, lambda: self._set(control_mode=0))
            self._after(self.random.uniform(0.06, 0.7), self._mode)

        self.done.append((round(self._simulation.time, 3), "e-stop"))
        self._simulation.operator.estop = True
        self._after(self.random.uniform(0.02, 0.8), release)

    def _mode(self):
        speeds = [self.random.uniform(-most, most) for most in (0.6, 0.2, 0.6)]
        self._simulation.operator.velocity = speeds
        self._set(control_mode=self.random.choice(self._modes))

    def _edit(self):
        names = self.random.sample(list(self._schemas), 4)
        try:
            self._set(**{name: drawn(self._schemas[name], self.random) for name in names})
        except InputError:  # such as a trajectory that is too fast for the motors
            self.done.pop()


def violence(controller, robot, link, seed, duration, first=None, **keys):
    """Return what was violent in one run, if anything, with what had been done until then."""
    handler = Handler(controller, robot, seed)
    first = at(0, go_home=controller in ON_A_STAND, **first or {})
    keys |= {"controller": controller, "robot": robot, "link": link, "duration": duration}
    run = drive(first, seed=seed, watch=handler, **keys)
    trace, body = run.trace, run.robot
    stunt = np.isin(trace["control_mode"], STUNTS)
    for tick in np.flatnonzero(stunt[:-1] & ~stunt[1:]):  # one that is stopped flies on
        stunt |= (trace["t"] >= trace["t"][tick]) & (trace["t"] < trace["t"][tick] + 1)

    rising = trace["vz"].clip(0) ** 2 / (2 * GRAVITY)
    thrown = ~np.array(handler.held) & (rising > 0.25 * body.stand_height)
    qd, tau = columns(trace, "qd"), columns(trace, "tau")
    in_air = np.repeat([trace[f"contact{leg}"] == 0 for leg in range(4)], 3, axis=0).T
    racing = in_air & (np.abs(qd) > 0.9 * body.bodies.no_load_speed.ravel()) & (qd * tau > 0)
    for what, ticks in (("thrown", thrown), ("at its speed limit", racing.any(axis=1))):
        if (ticks := ticks & ~stunt).any():
            time, mode = trace[["t", "control_mode"]][ticks.argmax()].tolist()
            done = [each for each in handler.done if each[0] <= time]
            return f"{what} at {time:.3f} s in mode {mode:g}, after {done}"
    return None
