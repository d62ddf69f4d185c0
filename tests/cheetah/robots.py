"""Seeded robots and states for the tests of the maths."""

import numpy as np
from scipy.spatial.transform import Rotation

from cheetah import FloatingBaseModel, Robot, RobotState, load_robot
from cheetah.model.description import LEG_NAMES, Description

SHIPPED = {"mini-cheetah": "mini_cheetah", "cheetah-3": "cheetah3"}  # and the references' names


def edited(name, edit):
    """Return a shipped robot with four explicit legs, each passed through `edit`."""
    robot = load_robot(name)
    content = robot.description.model_dump(mode="json")
    for leg_name, leg in zip(LEG_NAMES, robot.legs, strict=True):
        content["legs"][leg_name] = leg.model_dump(mode="json")
        edit(content["legs"][leg_name])
    return Robot(Description.model_validate(content))


def without_rotors(leg):
    for joint in leg["joints"]:
        joint["rotor"] = None


def skewed(seed, rotors, skew=0.3):
    """Return a Mini Cheetah in which no axis, frame, offset or inertia is aligned with another."""
    rng = np.random.default_rng(seed)

    def shifted(values, spread):
        return (values + rng.uniform(-spread, spread, 3)).tolist()

    def scramble(body):
        turn = Rotation.random(rng=rng).as_matrix()
        inertia = turn @ np.diag(rng.uniform(1.0, 2.0, 3) * max(body["inertia"])) @ turn.T
        body["inertia"] = inertia[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]].tolist()
        body["com"] = shifted(body["com"], 0.01)

    def edit(leg):
        leg["foot"]["position"] = shifted(leg["foot"]["position"], 0.02)
        for joint in leg["joints"]:
            joint["axis"] = shifted(joint["axis"], skew)
            scramble(joint["link"])
            scramble(joint["rotor"])
            for part in (joint, joint["rotor"]):
                part["position"] = shifted(part["position"], 0.02)
                part["rpy"] = shifted(part["rpy"], skew)
        if not rotors:
            without_rotors(leg)

    content = edited("mini-cheetah", edit).description.model_dump(mode="json")
    scramble(content["trunk"])
    return Robot(Description.model_validate(content))


def knees_forward(leg):
    for pose in ("stand", "rest"):
        leg[pose] = [leg[pose][0], -leg[pose][1], -leg[pose][2]]


def random_state(rng):
    return RobotState(
        position=rng.normal(size=3),
        quat=Rotation.random(rng=rng).as_quat(scalar_first=True),
        omega_body=2 * rng.normal(size=3),
        v_body=2 * rng.normal(size=3),
        q=rng.uniform(-2, 2, 12),
        qd=4 * rng.normal(size=12),
    )


def model_at(robot, state):
    model = FloatingBaseModel(robot)
    model.set_state(state)
    return model


def recorded_state(case):
    names = ("position", "quat", "omega_body", "v_body", "q", "qd")
    return RobotState(**{name: case[name] for name in names})


def rotation(quat):
    return Rotation.from_quat(quat, scalar_first=True)


def assert_close(actual, expected, relative=1e-9, name=""):
    """Compare to within `relative` of the largest expected entry."""
    tolerance = relative * np.abs(expected).max()
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance, err_msg=name)
