"""SimulatorTelemetry: the true state, on LCM's channel simulator_state."""

from cheetah.jit import Array, Record, shape, stage, vec
from cheetah.math.rotations import rotation_from_quat, rpy_from_rotation
from cheetah.model.kinematics import LegFrames, pose_legs
from cheetah.model.multibody import Multibody
from robot.telemetry.feed import Feed, lcm_url
from sim.physics.base import Truth

_CHANNEL = "simulator_state"


class _Derived(Record):
    """The fields of simulator_lcmt that Truth lacks."""

    timesteps: int
    time: float  # [s]
    rpy: Array = shape(3)  # [rad]
    R: Array = shape(3, 3)  # world to trunk: the transpose of our rotations
    omega: Array = shape(3)  # [rad/s] world
    vb: Array = shape(3)  # [m/s] trunk axes
    vbd: Array = shape(3)  # [m/s²] the mean rate of vb since the last tick
    qd: Array = shape(4, 3)  # [rad/s]
    qdd: Array = shape(4, 3)  # [rad/s²] likewise
    p_foot: Array = shape(4, 3)  # [m] world


class SimulatorTelemetry:
    """Samples the truth. An empty `url` stands for the default."""

    def __init__(self, bodies: Multibody, truth: Truth, url: str) -> None:
        self.url = lcm_url(url)
        self._bodies = bodies
        self._truth = truth
        self._frames = LegFrames()
        self._derived = _Derived()
        fields = {name: self._derived.array[name] for name in _Derived.dtype.names or ()}
        fields |= {"p": truth.position, "quat": truth.quat, "v": truth.v_world, "q": truth.q}
        fields |= {"omegab": truth.omega_body, "tau": truth.tau, "f_foot": truth.foot_force}
        self.feed = Feed(self.url, {_CHANNEL: "simulator_lcmt"}, {_CHANNEL: fields})

    def write(self, tick: int, dt: float) -> None:
        """Take the sample at the start of a tick."""
        _derive(tick, dt, self._bodies, self._truth, self._frames, self._derived)
        self.feed.write()


@stage
def _derive(
    tick: int, dt: float, bodies: Multibody, truth: Truth, frames: LegFrames, out: _Derived
) -> None:
    R = rotation_from_quat(truth.quat)
    vb = R.T @ truth.v_world
    rate = 1.0 / dt if tick > 0 else 0.0
    out.timesteps = tick
    out.time = tick * dt
    out.rpy[:] = rpy_from_rotation(R)
    out.R[:] = R.T
    out.omega[:] = R @ truth.omega_body
    out.vbd[:] = rate * (vb - out.vb)
    out.vb[:] = vb
    pose_legs(bodies, truth.q, frames)
    for leg in range(4):
        qd = vec(truth.qd[leg])
        out.qdd[leg] = rate * (qd - out.qd[leg])
        out.qd[leg] = qd
        out.p_foot[leg] = truth.position + R @ frames.foot[leg]
