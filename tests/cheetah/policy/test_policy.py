import numpy as np
import pytest

from cheetah import InputError, load_robot
from cheetah.control.leg_controller import LegData
from cheetah.estimation.estimate import StateEstimate
from cheetah.files.schema import validate
from cheetah.policy import Policy, PolicyDescription, load_description


def make(network=None, **changes):
    content = load_description("go1").model_dump() | changes
    return Policy(validate(PolicyDescription, content), network, load_robot("go1"))


def test_joints_are_seen_and_driven_in_the_files_order_and_the_urdfs_signs():
    names = [
        f"{leg}_{j}_joint" for j in ("calf", "hip", "thigh") for leg in ("FL", "RL", "FR", "RR")
    ]
    seen, action = [], np.zeros(12)
    action[1] = 5  # RL's calf
    policy = make(
        lambda observation: seen.append(observation) or action,
        joints=names,
        default_pose=[-1.5] * 4 + [0] * 4 + [0.8] * 4,
        observation=[{"term": "joint_position", "scale": 2}, "last_action", "gravity"],
        action_limit=1,
    )
    estimate, legs = StateEstimate(), LegData()
    estimate.rotation = [[0.8, 0, 0.6], [0, 1, 0], [-0.6, 0, 0.8]]  # nose down
    legs.q = (0, -0.8, 1.5)
    legs.q[0, 1] = -0.9  # FR's thigh
    target = [policy.step(estimate, legs, np.zeros(3)) for _ in "ab"][-1]
    np.testing.assert_allclose(target, [(0, -0.8, 1.5)] * 3 + [(0, -0.8, 1.0)])
    np.testing.assert_allclose(seen[1], [*0.2 * np.eye(12)[10], *np.eye(12)[1], 0.6, 0, -0.8])


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, [1, 10, 1, 10, 2, 20]),
        ({"history_order": "newest_first"}, [2, 20, 1, 10, 1, 10]),
        ({"history_layout": "by_term"}, [1, 1, 2, 10, 10, 20]),
        ({"observation": [{"term": "command", "history": 1}, "linear_velocity"]}, [10, 10, 2, 20]),
        ({"history": 1, "observation_limit": 15, "command_limits": [1.5] * 3}, [1.5, 15]),
    ],
)
def test_history_and_limits(changes, expected):
    policy = make(**{"history": 3, "observation": ["command", "linear_velocity"]} | changes)
    estimate = StateEstimate()
    for step in (1.0, 2.0):
        estimate.v_body = 10 * step
        observation = policy.observe(estimate, LegData(), np.full(3, step))
    assert observation[::3].tolist() == expected and len(observation) == policy.description.size


def test_the_clock_turns_once_in_its_period():
    policy = make(observation=["clock"], clock_period=0.08)
    turn = [policy.observe(StateEstimate(), LegData(), np.zeros(3)) for _ in range(5)]
    np.testing.assert_allclose(turn, [(0, 1), (1, 0), (0, -1), (-1, 0), (0, 1)], atol=1e-12)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"observation": ["gravty"]}, "Did you mean 'gravity'"),
        ({"observation": [{"term": "command", "scale": [1, 2]}]}, "expected 1 or 3"),
        ({"observation": ["clock"]}, "needs a clock_period"),
        ({"kp": [1, 2]}, "kp: .*12 entries"),
        ({"joints": ["FR_hip_joint"] * 12}, "given twice"),
        ({"default_pose": [0, -0.9, 1.8]}, "outside the range of FR_thigh_joint"),
    ],
)
def test_a_bad_description_is_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        make(**changes)


KINDS, LEGS = ("hip", "thigh", "calf"), ("FL", "FR", "RL", "RR")
TRIPLES = {
    "default_pose": [0, 0.9, -1.8],
    "kp": [1, 2, 3],
    "kd": [4, 5, 6],
    "action_scale": [0, 0, 0.3],
}


@pytest.mark.parametrize(
    "names",
    [
        [f"{leg}_{kind}_joint" for kind in KINDS for leg in LEGS],
        [f"{leg}_{kind}_joint" for leg in LEGS for kind in KINDS],
        [f"{end}{side}_{kind}_joint" for end in "FR" for kind in KINDS for side in "LR"],
    ],
)
def test_three_numbers_go_to_the_three_kinds_of_joint(names):
    policy = make(lambda _: np.ones(12), joints=names, **TRIPLES)
    np.testing.assert_array_equal([policy.kp, policy.kd], [[(1, 2, 3)] * 4, [(4, 5, 6)] * 4])
    target = policy.step(StateEstimate(), LegData(), np.zeros(3))
    np.testing.assert_allclose(
        [policy.default_pose, target], [[(0, -0.9, 1.8)] * 4, [(0, -0.9, 1.5)] * 4]
    )


def test_three_numbers_of_no_plain_order_are_refused():
    names = [f"{leg}_{kind}_joint" for kind in sorted(KINDS) for leg in LEGS]
    with pytest.raises(InputError, match=r"default_pose: three numbers .* Give twelve"):
        make(joints=names, **TRIPLES)
