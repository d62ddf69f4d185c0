"""The driver's codec and the emulator's, each against the bytes of Unitree's SDK."""

import numpy as np
import pytest

from robot.dds import participant, unitree_types
from robot.drivers.base import RadioFrame
from robot.drivers.unitree import codec
from robot.drivers.unitree.rates import learn_rates, make_rate_scale
from robot.drivers.unitree.remote import KEYS, RemoteKeys, decode_remote
from robot.process.messages import LinkError
from sim.emulators.go2 import messages
from tests.reference import shared_file, vectors

V = vectors("go2-dds")
COMMAND, STATE = V["lowcmd"][2], V["lowstate"][0]


def test_the_types_have_unitrees_identifiers():
    for name, ids in V["type_ids"].items():
        ours = unitree_types.identifiers_of(unitree_types.TYPES[name])
        assert ours == (ids["minimal"], ids["complete"])
    unitree_types.check_identifiers()


def test_a_wrong_type_is_refused_before_the_domain_is_joined(monkeypatch):
    monkeypatch.setitem(unitree_types.IDENTIFIERS, "LowCmd_", ("00", "00"))
    monkeypatch.setattr("cyclonedds.domain.Domain", lambda *_: pytest.fail("it joined"))
    with pytest.raises(LinkError, match="LowCmd_ unlike Unitree"):
        participant.Participant("lo", 0, {}, {})


def test_where_there_is_no_wheel_the_steps_are_given(monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    assert "CYCLONEDDS_HOME" in participant.installation_steps()


def test_commands():
    ours = codec.Codec()
    idle = ours.command()
    ours.wire.targets[:] = np.outer([0, 0, 0, 3, 0], np.ones(12))
    damping = ours.command()
    assert [each[:-5:-1].hex() for each in (idle, damping)] == [c["crc"] for c in V["lowcmd"][:2]]
    given = COMMAND["motors_0_to_11"]
    ours.wire.targets[:] = np.array([given[name] for name in ("q", "dq", "kp", "kd", "tau")])
    assert ours.command().hex() == COMMAND["cdr"]


def test_states():
    ours = codec.Codec()
    state, imu = ours.read_state(bytes.fromhex(STATE["cdr"])), STATE["imu_state"]
    assert list(state.imu) == imu["quaternion"] + imu["gyroscope"] + imu["accelerometer"]
    motors = STATE["motors_0_to_11"]
    rows = [motors[name] for name in ("q", "dq", "tau_est", "temperature", "lost")]
    assert ours.wire.motors.tolist() == [*rows, [flags for flags, _ in motors["reserve"]]]
    assert list(state.foot_force) == STATE["foot_force"]
    assert (state.charge, state.tick, state.flags, state.voltage) == (76, 123456, 5, 29.5)
    assert state.remote.hex() == V["remote"][1]["hex"]


def test_calls():
    request, response = (bytes.fromhex(V[key]["cdr"]) for key in ("request", "response"))
    data = V["response"]["data"]
    assert codec.encode_request(123456789, 1001) == request
    assert codec.decode_reply(response) == (123456789, 1001, 0, data.encode())
    parsed = messages.parse_request(request)
    assert parsed[1:] == (1001, True, b"{}") and messages.response(parsed, 0, data) == response


def test_the_emulators_messages():
    payload = bytes.fromhex(COMMAND["cdr"])
    command = messages.parse_command(payload)
    for name, values in COMMAND["motors_0_to_11"].items():
        assert command["motor_cmd"][name][:12].tolist() == values
    assert messages.parse_command(payload[:99] + b"\1" + payload[100:]) is None
    state = np.zeros((), messages.LOW_STATE)
    for name, value in STATE.items():
        if isinstance(value, dict):
            part = state["motor_state"][:12] if name == "motors_0_to_11" else state[name]
            for field, numbers in value.items():
                part[field] = numbers
        elif name not in ("note", "crc", "cdr"):
            state[name] = value
    state["wireless_remote"] = list(bytes.fromhex(V["remote"][1]["hex"]))
    assert messages.serialise(state).hex() == STATE["cdr"]


@pytest.mark.parametrize("vector", V["remote"])
def test_the_remote(vector):
    channels = zip(("Lx", "Ly", "Rx", "Ry", *KEYS), decode_remote(bytes.fromhex(vector["hex"])))  # noqa: B905
    assert {name: value for name, value in channels if value} == vector["nonzero"]


def test_only_a_fresh_press_switches_on_and_the_stop_key_wins():
    keys = RemoteKeys()

    def hold(*held):
        return keys.read(RadioFrame(0.0, (0, 1, 0, 0, *(float(key in held) for key in KEYS))))

    assert not hold("L1", "R1").run and not hold("X").run and not hold("L1").run
    assert hold("L1", "R1").parameters == {"control_mode": 6}
    assert hold("X", "Left").parameters == {"control_mode": 4, "cmpc_gait": 8}
    assert (hold().velocity[0], hold("R2").velocity[0]) == (1, 2.5)
    assert hold("L2", "B").stop and not hold("B", "L1", "R1").run and not hold("L1", "R1").run


def test_the_rates_of_a_real_go2_lose_their_excess():
    rows = np.loadtxt(shared_file("recordings/go2_hanging.csv.gz"), delimiter=",", skiprows=1)
    t, q, reported = rows[:4000, 0], rows[:4000, 1:13], rows[:4000, 13:25]
    slope = np.gradient(q, t, axis=0)
    for given in (reported, slope):  # the second is a simulator's
        rates, wire = make_rate_scale(), codec.Wire()
        for time, *motors in zip(t, q, given, strict=True):
            wire.motors[:2] = motors
            learn_rates(wire, time, rates)
        left = np.sum(given / rates.scale * slope, axis=0) / np.sum(slope**2, axis=0)
        assert left == pytest.approx(1, abs=0.04)
