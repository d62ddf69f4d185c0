"""PhysicsBatch: many robots in the native physics, stepped by one compiled loop on each core."""

import itertools
import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from cheetah.control.leg_controller import MAX_KD, MAX_KP
from cheetah.dynamics.equations import Dynamics
from cheetah.jit import Array, Record, cross, kernel, mat, shape, stage, vec
from cheetah.math.rotations import rotation_from_quat
from cheetah.model.kinematics import LegFrames, pose_legs
from cheetah.model.multibody import Multibody
from cheetah.model.robot import Robot
from cheetah.records import LegCommands
from sim.learning.record_array import RecordArray, nth
from sim.physics.actuation import Actuation
from sim.physics.base import Stand, Truth
from sim.physics.motors import Motors
from sim.physics.native.collide_boxes import touch_boxes
from sim.physics.native.collide_height_maps import touch_height_maps
from sim.physics.native.collision import FOOT, KNEE, SHIN, TRUNK_EDGE, Touches
from sim.physics.native.contacts import ContactSet
from sim.physics.native.engine import StepWork, begin_step, finish_step, reach_of
from sim.physics.native.mobility import Mobility
from sim.physics.native.momentum import Momentum
from sim.physics.native.solver import ImpulseSolver
from sim.physics.native.terrain_arrays import TerrainArrays, build_scenery
from sim.physics.self_collision import SelfContacts, solid_pairs
from sim.physics.true_robot import TrueRobot
from sim.terrain import Terrain

MAX_DELAY = 6  # periods
_TARGETS = MAX_DELAY + 2


class Slot(Record):
    """What a robot has besides its physics."""

    fresh: bool  # it was just placed, and sits out the next period
    terrain: int
    delay: float  # [s] from a target's sending to the boards
    targets: Array = shape(_TARGETS, 4, 3)  # [rad] of each period, the newest first
    # Results of the last period.
    rotation: Array = shape(3, 3)  # trunk to world
    foot_position: Array = shape(4, 3)  # [m] world
    foot_velocity: Array = shape(4, 3)  # [m/s] world
    leg_touched: bool  # a thigh, a knee or a shin touched the terrain


class _Share(Record):
    """The robots of one thread, and how they are stepped."""

    first: int
    end: int
    steps: int  # in a period
    dt: float  # [s]
    ramp: float  # [s] in which the boards go from one target to the next
    reach: float  # [m]


class PhysicsBatch:
    """Robots of one description, whose boards hold joint targets. They do not meet each other.

    Args:
        robot: The description.
        terrains: Those that a robot can be put on.
        count: The number of robots.
        gains: kp [N·m/rad] and kd [N·m·s/rad], each (4, 3).
        period: The time between targets [s].
        longest_step: Of the physics [s].
        interpolate: Whether the targets move linearly over each period.
        threads: Among which the robots are shared. The results do not depend on it.
    """

    def __init__(
        self,
        robot: Robot,
        terrains: Sequence[Terrain],
        count: int,
        gains: tuple[Array, Array],
        period: float,
        longest_step: float,
        interpolate: bool = False,
        threads: int = 1,
    ) -> None:
        self.slots = RecordArray(Slot, count)
        self.truths = RecordArray(Truth, count)
        self.motors = RecordArray(Motors, count)
        self._bodies = RecordArray(Multibody, count)
        self._momenta = RecordArray(Momentum, count)
        self._contacts = RecordArray(ContactSet, count)
        self._robot = robot
        self._sceneries = [build_scenery(each) for each in terrains]  # which own their heights
        self._works = []
        for first, end in itertools.pairwise(np.linspace(0, count, threads + 1).astype(int)):
            share = _Share()
            share.first = first
            share.end = end
            share.steps = math.ceil(period / longest_step - 1e-9)
            share.dt = period / share.steps
            share.ramp = period if interpolate else share.dt
            share.reach = reach_of(robot.bodies)
            self._works.append(self._work(share, gains))
        self._pool = ThreadPoolExecutor(max(threads - 1, 1), "physics")

    def place(self, i: int, true: TrueRobot, pose: Truth, terrain: int, delay: float) -> None:
        """Put a new robot in a slot. Its boards hold `pose` until the first target arrives."""
        self._bodies.put(i, true.bodies)
        self.motors.put(i, true.motors)
        self.truths.put(i, pose)
        self._momenta.clear(i)
        self._contacts.clear(i)
        slots = self.slots
        slots["fresh"][i] = True
        slots["terrain"][i] = terrain
        slots["delay"][i] = delay
        slots["targets"][i] = pose.q

    def advance(self, targets: Array | None) -> None:
        """Run a period toward targets [rad], (n, 4, 3). With None, every robot must be fresh."""
        if targets is None:
            for work in self._works:  # in one thread, since this call may compile
                _advance(*work)
            return
        bodies = self._robot.bodies
        moving = ~self.slots["fresh"]
        history = self.slots["targets"]
        history[:, 1:] = history[:, :-1]
        history[moving, 0] = targets[moving].clip(bodies.q_min, bodies.q_max)
        own, *others = self._works
        running = [self._pool.submit(_advance, *work) for work in others]
        try:
            _advance(*own)
        finally:
            for each in running:
                each.result()

    def close(self) -> None:
        """End the threads."""
        self._pool.shutdown()

    def _work(self, share: _Share, gains: tuple[Array, Array]) -> tuple[Any, ...]:
        """Return the arguments of `_advance`, with scratch space of the thread's own."""
        terrains = RecordArray(TerrainArrays, len(self._sceneries))
        for i, scenery in enumerate(self._sceneries):
            terrains.put(i, scenery)
        commands = LegCommands()
        commands.kp = np.minimum(gains[0], MAX_KP * self._robot.torque_limits)
        commands.kd = np.minimum(gains[1], MAX_KD * self._robot.torque_limits)
        commands.enable = True
        robots = self.slots, self._bodies, self.truths, self.motors, self._momenta, self._contacts
        return (
            share,
            *(each.first for each in (*robots, terrains)),
            *(LegFrames(), Dynamics(), Touches(), solid_pairs(self._robot), ImpulseSolver()),
            *(Stand(), Actuation(), Mobility(), StepWork(), commands),
        )


@stage
def _advance(
    share: _Share,
    slots: Slot,
    all_bodies: Multibody,
    truths: Truth,
    all_motors: Motors,
    momenta: Momentum,
    all_contacts: ContactSet,
    terrains: TerrainArrays,
    frames: LegFrames,
    d: Dynamics,
    touches: Touches,
    itself: SelfContacts,
    solver: ImpulseSolver,
    stand: Stand,
    drive: Actuation,
    mobility: Mobility,
    work: StepWork,
    commands: LegCommands,
) -> None:
    """The seven arguments after `share` are the first records of their arrays."""
    for i in range(share.first, share.end):
        slot = nth(slots, i)
        bodies = nth(all_bodies, i)
        truth = nth(truths, i)
        contacts = nth(all_contacts, i)
        terrain = nth(terrains, slot.terrain)
        _clear_touches(truth, slot)
        for step in range(0 if slot.fresh else share.steps):
            _take_targets(share, slot, step, commands)
            begin_step(bodies, truth, frames, d, terrain, touches, itself, share.dt)
            if terrain.boxes:
                touch_boxes(terrain, touches, share.reach)
            touch_height_maps(terrain, touches)
            finish_step(
                bodies, truth, frames, d, terrain, touches, itself, contacts, solver, stand,
                nth(all_motors, i), drive, nth(momenta, i), mobility, work, commands, share.dt,
            )  # fmt: skip
            _note_leg_touches(contacts, slot)
        slot.fresh = False
        _locate_feet(bodies, truth, frames, slot)


@kernel
def _clear_touches(truth: Truth, slot: Slot) -> None:
    truth.trunk_touched = False
    truth.self_touched = False
    slot.leg_touched = False
    for leg in range(4):
        truth.foot_touched[leg] = 0


@kernel
def _take_targets(share: _Share, slot: Slot, step: int, commands: LegCommands) -> None:
    """A target that arrives within a step counts for its part of that step."""
    since = (step + 1) * share.dt - slot.delay  # [s] from a target's arrival to the step's end
    age = 0
    while since <= 0.0 and age < MAX_DELAY:
        since += share.steps * share.dt
        age += 1
    part = min(since / share.ramp, 1.0)
    for leg in range(4):
        before = vec(slot.targets[age + 1, leg])
        commands.q_des[leg] = (1.0 - part) * before + part * vec(slot.targets[age, leg])


@kernel
def _note_leg_touches(contacts: ContactSet, slot: Slot) -> None:
    for i in range(contacts.count):
        part = contacts.part[i]
        if contacts.impulse[i, 0] > 0.0 and (KNEE <= part < FOOT or SHIN <= part < TRUNK_EDGE):
            slot.leg_touched = True


@kernel
def _locate_feet(bodies: Multibody, truth: Truth, frames: LegFrames, slot: Slot) -> None:
    R = rotation_from_quat(truth.quat)
    slot.rotation[:] = R
    pose_legs(bodies, truth.q, frames)
    for leg in range(4):
        foot = vec(frames.foot[leg])
        relative = cross(truth.omega_body, foot) + mat(frames.jacobian[leg]) @ truth.qd[leg]
        slot.foot_position[leg] = truth.position + R @ foot
        slot.foot_velocity[leg] = truth.v_world + R @ relative
