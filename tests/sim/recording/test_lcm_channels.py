"""What --lcm sends. In this process LCM is memq:// only; multicast stays in a network namespace."""

import collections
import json
import shutil
import subprocess
import sys

import lcm
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import lcm_types
from cheetah import load_robot
from cheetah.files.errors import InputError
from robot.telemetry.feed import Feed, lcm_url
from robot.telemetry.publisher import Encoder, drain
from robot.telemetry.rows import RowQueue
from sim.engine.launch import started_controller
from sim.engine.run import simulate
from sim.engine.simulation import Simulation
from sim.scenario.format import make_scenario
from tests.marks import heavy

TYPES = {
    "simulator_state": lcm_types.simulator_lcmt,
    "leg_control_command": lcm_types.leg_control_command_lcmt,
    "leg_control_data": lcm_types.leg_control_data_lcmt,
    "state_estimator": lcm_types.state_estimator_lcmt,
    "main_cheetah_visualization": lcm_types.cheetah_visualization_lcmt,
    "wbc_lcm_data": lcm_types.wbc_test_data_t,
}
WALK = {  # stands up, walks along a curve from 1.5 s, and stops on a fault at 2.8 s
    "duration": 3,
    "condition": "ideal",  # so that what the controller reads is what the trace has
    "start": {"pose": "lying", "yaw": 1},
    "events": [
        {"at": 0, "set": {"control_mode": 4, "cheater_mode": 1}},
        {"at": 1.5, "velocity": [0.5, 0, 0.5]},
        {"at": 2.8, "fault": "controller_exception"},
    ],
}


@pytest.fixture(scope="module")
def heard():
    return listen_to(WALK)


def listen_to(scenario):
    """Each channel's fields as arrays, with the trace, when the publisher runs in this process."""
    bus, messages, feeds = lcm.LCM("memq://"), collections.defaultdict(list), []
    bus.subscribe(".*", lambda name, data: messages[name].append(TYPES[name].decode(data)))

    def start(feed, url, sizes, types):
        feeds.append((ring := RowQueue(-1, sizes), types))
        return ring

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Feed, "_start", start)
        simulation, blocks = Simulation(make_scenario(scenario), lcm="memq://"), []
        simulation.trace.sinks.append(lambda rows: blocks.append(rows.copy()))
        with started_controller(simulation) as link:
            simulation.attach(link)
            while not simulation.finished:
                simulation.tick()
    simulation.trace.flush()
    for ring, types in feeds:
        assert drain(ring, Encoder(ring.columns, types), bus) == 0
    while bus.handle_timeout(0):
        pass
    return {"trace": np.concatenate(blocks)} | {
        name: {f: np.array([getattr(m, f) for m in messages[name]]) for f in kind.__slots__}
        for name, kind in TYPES.items()
    }


def columns(trace, names):
    names = names.split() if " " in names else [f"{names}{joint}" for joint in range(12)]
    return np.column_stack([trace[name] for name in names])


def close(a, b, tolerance=1e-5):
    return np.allclose(a, np.reshape(b, np.shape(a)), rtol=1e-6, atol=tolerance)


def test_the_trace_is_the_same_without_lcm(heard):
    assert simulate(WALK).tobytes() == heard["trace"].tobytes()


def test_simulator_state_is_the_truth_in_the_originals_frames(heard):
    trace, state, robot = heard["trace"], heard["simulator_state"], load_robot("mini-cheetah")
    for field, names in [
        ("p", "x y z"),
        ("v", "vx vy vz"),
        ("rpy", "roll pitch yaw"),
        ("omega", "wx wy wz"),
        ("q", "q"),
        ("qd", "qd"),
    ]:
        assert close(state[field], columns(trace, names))
    assert close(state["time"], trace["t"]) and close(state["timesteps"], range(len(trace)))
    assert close(state["tau"][1:], columns(trace, "tau")[:-1])
    turn = Rotation.from_euler("xyz", state["rpy"])
    assert close(Rotation.from_quat(state["quat"], scalar_first=True).as_matrix(), turn.as_matrix())
    assert close(state["R"], turn.inv().as_matrix())
    assert close(turn.apply(state["vb"]), state["v"])
    assert close(turn.apply(state["omegab"]), state["omega"])
    assert close(0.002 * state["vbd"].cumsum(axis=0), state["vb"] - state["vb"][0])
    assert close(0.002 * state["qdd"].cumsum(axis=0), state["qd"] - state["qd"][0])
    feet = state["p"][1300] + turn[1300].apply(robot.foot_positions(state["q"][1300]))
    assert close(state["p_foot"][1300], feet)
    carried = state["f_foot"][1000:1400, :, 2].sum(axis=1).mean()
    assert carried == pytest.approx(robot.weight, rel=0.05)


def test_the_estimate_and_the_legs_are_the_controllers(heard):
    trace, estimate, legs = heard["trace"], heard["state_estimator"], heard["leg_control_data"]
    assert close(estimate["p"], columns(trace, "est_x est_y est_z"))
    assert close(estimate["rpy"], columns(trace, "est_roll est_pitch est_yaw"))
    turn = Rotation.from_quat(estimate["quat"], scalar_first=True)
    assert close(turn.apply(estimate["vBody"]), columns(trace, "est_vx est_vy est_vz"))
    assert close(turn.apply(estimate["vBody"]), estimate["vWorld"])
    assert close(turn.apply(estimate["omegaBody"]), estimate["omegaWorld"])
    assert close(legs["q"], columns(trace, "q")) and close(legs["qd"], columns(trace, "qd"))
    robot = load_robot("mini-cheetah")
    assert close(legs["p"][1300], robot.foot_positions(legs["q"][1300]) - robot.hip_positions)


def test_the_command_has_its_cartesian_part():
    heard = listen_to({"duration": 2, "events": [{"set": {"control_mode": 52}}]})
    command = heard["leg_control_command"]
    assert command["kp_cartesian"][-1].min() > 0
    assert command["p_des"][-1] == pytest.approx(heard["leg_control_data"]["p"][-1], abs=0.05)


def test_the_command_is_damping_in_an_estop(heard):
    command = heard["leg_control_command"]
    assert command["kd_joint"][-1].min() > 0
    assert not any(values[-1].any() for field, values in command.items() if field != "kd_joint")


def test_the_viewer_gets_sixty_frames_a_second(heard):
    ticks = np.ceil(np.arange(181) / 60 / 0.002 - 1e-6).astype(int)
    assert close(heard["main_cheetah_visualization"]["x"], heard["state_estimator"]["p"][ticks])


def test_whole_body_data_is_sent_only_while_it_runs(heard):
    wbc, state = heard["wbc_lcm_data"], heard["simulator_state"]
    walking = np.flatnonzero(heard["trace"]["control_mode"] == 4)[-len(wbc["Fr"]) :]
    assert 0 <= (heard["trace"]["control_mode"] == 4).sum() - len(wbc["Fr"]) <= 1
    assert close(wbc["body_pos"], state["p"][walking])
    assert close(wbc["foot_pos"], state["p_foot"][walking])
    assert close(wbc["body_pos_cmd"], wbc["body_pos"], 0.15)
    assert close(wbc["body_ori_cmd"], wbc["body_ori"], 0.1)
    assert np.array_equal(wbc["jpos_cmd"], heard["leg_control_command"]["q_des"][walking])
    swinging = wbc["contact_est"] == 0
    assert swinging.any() and not wbc["Fr"][:, 2::3][swinging].any()
    for force in (wbc["Fr"][:, 2::3], wbc["Fr_des"][:, 2::3]):
        assert force.sum(axis=1).mean() == pytest.approx(load_robot("m").weight, rel=0.1)


def test_the_url_given_outranks_the_environment(monkeypatch):
    monkeypatch.setenv("LCM_DEFAULT_URL", "memq://a")
    assert (lcm_url(""), lcm_url("memq://b")) == ("memq://a", "memq://b")


def test_a_url_that_lcm_refuses_is_bad_input():
    with pytest.raises(InputError, match="cannot open LCM at 'nothing://'"):
        Feed("nothing://", {}, {"a": {"b": np.zeros(1)}})


# Runs the command in its arguments, and prints the channel and TTL of each datagram that it sent.
LISTENER = """
import json, socket, subprocess, sys
for words in ("link set lo up multicast on", "route add 224.0.0.0/4 dev lo"):
    subprocess.run(["ip", *words.split()], check=True)
ear = socket.socket(type=socket.SOCK_DGRAM)
ear.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
ear.setsockopt(socket.IPPROTO_IP, 12, 1)  # IP_RECVTTL
ear.bind(("", 7667))
ear.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, bytes([239, 255, 76, 67, 0, 0, 0, 0]))
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
ear.settimeout(0.2)
heard = []
try:
    while True:
        data, [(_, _, ttl)], _, _ = ear.recvmsg(2000, 100)
        heard.append([data[8:].partition(b"\\0")[0].decode(), int.from_bytes(ttl, sys.byteorder)])
except TimeoutError:
    print(json.dumps(heard))
"""


@pytest.fixture
def in_namespace(tmp_path, monkeypatch, compiled):
    """Runs `cheetah-sim run` for 11 ticks, in a network namespace that reaches nothing."""
    unshare = ["unshare", "--map-root-user", "--net"]
    if not all(map(shutil.which, ["unshare", "ip"])) or subprocess.call([*unshare, "true"]):
        pytest.skip("needs iproute2, and the privilege to make a network namespace")
    monkeypatch.delenv("LCM_DEFAULT_URL", raising=False)
    (tmp_path / "on.yaml").write_text("sim_state_lcm: 1\nsim_lcm_ttl: 255")

    def run(*options, link="direct", listen=True):
        scenario = {"duration": 0.02, "link": link, "parameter_files": ["on.yaml"]}
        (path := tmp_path / "scenario.yaml").write_text(json.dumps(scenario))
        listener = [sys.executable, "-c", LISTENER] if listen else []
        program = [
            sys.executable,
            "-c",
            "from sim.cli.main import main; main()",
            "run",
            path,
            *options,
        ]
        command = [*unshare, *listener, *program]
        return subprocess.run(command, capture_output=True, text=True, timeout=120)

    return run


@pytest.mark.parametrize("link", ["direct", heavy("shared-memory")])
def test_every_tick_is_multicast_with_ttl_0(in_namespace, link):
    result = in_namespace("--lcm", link=link)
    assert result.returncode == 0 and "Warning: LCM" not in result.stderr, result.stderr
    counts = collections.Counter(map(tuple, json.loads(result.stdout)))
    counts.pop(("wbc_lcm_data", 0), None)
    expected = {(name, 0): 11 for name in list(TYPES)[:4]}
    assert counts == expected | {("main_cheetah_visualization", 0): 2}


def test_a_parameter_file_does_not_switch_it_on(in_namespace):
    assert json.loads(in_namespace().stdout) == []


def test_a_missing_route_is_answered_with_the_remedy(in_namespace):
    result = in_namespace("--lcm", listen=False)
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert "ip route add 224.0.0.0/4 dev lo" in result.stderr
