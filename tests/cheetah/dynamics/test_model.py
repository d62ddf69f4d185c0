"""FloatingBaseModel against Cheetah-Software, Pinocchio, and the laws of mechanics."""

import dataclasses

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from cheetah import InputError, RobotState, load_robot
from tests.cheetah.robots import (
    SHIPPED,
    assert_close,
    edited,
    model_at,
    random_state,
    recorded_state,
    rotation,
    skewed,
    without_rotors,
)
from tests.reference import reference


@pytest.mark.parametrize("name", SHIPPED)
def test_dynamics_match_the_reference(name):
    robot = load_robot(name)
    for case in reference(f"dynamics_{SHIPPED[name]}")["cases"]:
        model = model_at(robot, recorded_state(case))
        frames = robot.frames(case["q"])
        knees_and_feet = np.stack([frames.pivot[:, 2], frames.foot], axis=1).reshape(8, 3)
        points = np.vstack([robot.bodies.trunk_corners, knees_and_feet])
        ours = {
            "mass_matrix": model.mass_matrix(),
            "gravity_force": model.gravity_force(),
            "coriolis_force": model.coriolis_force(),
            "id_force": model.inverse_dynamics(case["id_nu_dot"]),
            "aba_nu_dot": model.forward_dynamics(case["aba_tau"]),
            "foot_position": model.foot_positions(),
            "foot_velocity": model.foot_velocities(),
            "foot_jacobian": model.foot_jacobians(),
            "foot_jdot_nu": model.foot_drifts(),
            "contact_point_position": case["position"] + rotation(case["quat"]).apply(points),
            "leg_p": robot.foot_positions(case["q"]) - robot.hip_positions,
            "leg_J": robot.leg_jacobians(case["q"]),
        }
        for field, value in ours.items():
            assert_close(value, case[field], name=field)


@pytest.mark.parametrize("which", [*SHIPPED, 0, 1])
def test_dynamics_without_rotors_match_pinocchio(which):
    pin = pytest.importorskip("pinocchio")
    from sim.bench.pinocchio_model import pinocchio_model

    robot = edited(which, without_rotors) if which in SHIPPED else skewed(which, rotors=False)
    theirs, rng = pinocchio_model(robot), np.random.default_rng(0)
    data, swap = theirs.createData(), np.r_[3:6, :3, 6:18]  # Pinocchio puts the linear part first
    for _ in range(5):
        state, nu_dot, tau = random_state(rng), rng.normal(size=18), rng.normal(size=12)
        model = model_at(robot, state)
        q, v = np.r_[state.position, np.roll(state.quat, -1), state.q], nu_of(state)[swap]
        assert_close(model.mass_matrix(), pin.crba(theirs, data, q)[np.ix_(swap, swap)])
        assert_close(model.gravity_force(), pin.computeGeneralizedGravity(theirs, data, q)[swap])
        force = pin.rnea(theirs, data, q, v, nu_dot[swap])
        assert_close(model.inverse_dynamics(nu_dot), force[swap])
        acceleration = pin.aba(theirs, data, q, v, np.r_[np.zeros(6), tau])
        assert_close(model.forward_dynamics(tau), acceleration[swap])
        assert_close(model.center_of_mass(), pin.centerOfMass(theirs, data, q))
        for leg in range(4):
            foot, axes = theirs.getFrameId(f"foot{leg}"), pin.LOCAL_WORLD_ALIGNED
            jacobian = pin.computeFrameJacobian(theirs, data, q, foot, axes)
            assert_close(model.foot_jacobians()[leg], jacobian[:3, swap])
            pin.forwardKinematics(theirs, data, q, v, np.zeros(18))
            position = pin.updateFramePlacement(theirs, data, foot).translation
            assert_close(model.foot_positions()[leg], position)
            drift = pin.getFrameClassicalAcceleration(theirs, data, foot, axes).linear
            assert_close(model.foot_drifts()[leg], drift)


def nu_of(state):
    return np.r_[state.omega_body, state.v_body, state.qd]


def moved(state, nu, dt):
    """Return the state whose pose is dt further along ν, to first order."""
    R = rotation(state.quat)
    return dataclasses.replace(
        state,
        position=state.position + dt * R.apply(nu[3:6]),
        quat=(R * Rotation.from_rotvec(dt * nu[:3])).as_quat(scalar_first=True),
        q=state.q + dt * nu[6:],
    )


def rate(function, state, nu, dt=1e-6):
    return (function(moved(state, nu, dt)) - function(moved(state, nu, -dt))) / (2 * dt)


def placed_bodies(robot, state):
    """Return (body, its centre of mass, its rotation) in the world, from the description alone."""

    def child(parent, part, axis, angle):
        turn = Rotation.from_rotvec(angle * np.divide(axis, np.linalg.norm(axis)))
        frame = parent[1] * Rotation.from_euler("xyz", part.rpy) * turn
        return parent[0] + parent[1].apply(part.position), frame

    trunk = state.position, rotation(state.quat)
    bodies = [(robot.description.trunk, trunk)]
    for leg, angles in zip(robot.legs, state.q.reshape(4, 3), strict=True):
        pose = trunk
        for joint, q in zip(leg.joints, angles, strict=True):
            spin = joint.actuator.gear_ratio * q
            bodies.append((joint.rotor, child(pose, joint.rotor, joint.axis, spin)))
            pose = child(pose, joint, joint.axis, q)
            bodies.append((joint.link, pose))
    return [(body, origin + R.apply(body.com), R) for body, (origin, R) in bodies]


@pytest.fixture(params=[*SHIPPED, "skewed"])
def geared(request):
    return skewed(2, rotors=True) if request.param == "skewed" else load_robot(request.param)


def test_the_mass_matrix_gives_the_kinetic_energy_of_links_and_rotors(geared):
    rng, dt = np.random.default_rng(1), 1e-6
    for _ in range(5):
        state = random_state(rng)
        nu, energy = nu_of(state), 0.0
        before, after = (placed_bodies(geared, moved(state, nu, t)) for t in (-dt, dt))
        for (body, p0, R0), (_, p1, R1) in zip(before, after, strict=True):
            v, omega = (p1 - p0) / (2 * dt), (R0.inv() * R1).as_rotvec() / (2 * dt)
            energy += (body.mass * v @ v + omega @ body.inertia_matrix @ omega) / 2
        assert_close(nu @ model_at(geared, state).mass_matrix() @ nu / 2, energy, 1e-8)


def test_the_gravity_force_is_the_gradient_of_the_potential_energy(geared):
    def potential(state):
        return sum(9.81 * body.mass * com[2] for body, com, _ in placed_bodies(geared, state))

    state = random_state(np.random.default_rng(2))
    gradient = [rate(potential, state, direction) for direction in np.eye(18)]
    assert_close(model_at(geared, state).gravity_force(), gradient, 1e-8)


def test_the_coriolis_force_follows_from_the_mass_matrix(geared):
    """Lagrange's equations, with the trunk's rows in Kirchhoff's form."""

    def momentum(state):
        return model_at(geared, state).mass_matrix() @ nu

    state = random_state(np.random.default_rng(3))
    nu = nu_of(state)
    expected = rate(momentum, state, nu) - [rate(momentum, state, e) @ nu / 2 for e in np.eye(18)]
    angular, linear = momentum(state)[:6].reshape(2, 3)
    expected[:3] += np.cross(state.omega_body, angular) + np.cross(state.v_body, linear)
    expected[3:6] += np.cross(state.omega_body, linear)
    assert_close(model_at(geared, state).coriolis_force(), expected, 1e-7)


def test_the_feets_velocities_and_drifts_are_derivatives(geared):
    state = random_state(np.random.default_rng(4))
    model, nu = model_at(geared, state), nu_of(state)
    velocity = rate(lambda s: model_at(geared, s).foot_positions(), state, nu)
    assert_close(model.foot_velocities(), velocity, 1e-8)
    assert_close(model.foot_jacobians() @ nu, velocity, 1e-8)
    drift = rate(lambda s: model_at(geared, s).foot_velocities(), state, nu)
    assert_close(model.foot_drifts(), drift, 1e-8)


def test_forward_dynamics_undo_inverse_dynamics(geared):
    rng = np.random.default_rng(5)
    model, tau = model_at(geared, random_state(rng)), 5 * rng.normal(size=12)
    assert_close(model.inverse_dynamics(model.forward_dynamics(tau)), np.r_[np.zeros(6), tau])


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("q", [0.0] * 11, r"q: got shape \(11,\)"),
        ("qd", ["fast"] * 12, "qd: .*expected"),
        ("position", [[0, 0], 0, 0], "position: .*expected"),
        ("v_body", [0, np.nan, 0], "v_body: .*finite"),
        ("quat", [0, 0, 0, 0], "unit quaternion"),
    ],
)
def test_a_bad_state_is_refused_and_changes_nothing(field, value, message):
    model = model_at(load_robot("mini-cheetah"), random_state(np.random.default_rng(6)))
    before = bytes(model.dynamics.raw)
    with pytest.raises(InputError, match=message):
        model.set_state(RobotState(**{field: value}))
    assert bytes(model.dynamics.raw) == before
