"""Worn robots of five kinds take random commands and gaits within the documented envelope."""

import numpy as np
import pytest

from sim.score.trials import run_until_fall

ROBOTS = ["mini-cheetah", "cheetah-3", "a1", "go1", "go2"]
GAITS = ["stand", "walk", "trot", "flying_trot", "pace", "bound", "pronk", "gallop", "auto"]
LEAST, MOST = [-2, -1, -2], [3, 1, 2]  # [m/s, m/s, rad/s]


def random_commands(seed, duration):
    random, events, t = np.random.default_rng(seed), [], 0.0
    while (t := t + random.uniform(0.1, 3)) < duration:
        velocity, gait = random.uniform(LEAST, MOST).tolist(), str(random.choice(GAITS))
        events.append({"at": t, "velocity": velocity, "set": {"gait": gait}})
    return events


@pytest.mark.heavy
@pytest.mark.parametrize("seed", range(100))
def test_a_hundred_worn_robots_stay_up(seed):
    keys = {"robot": ROBOTS[seed % 5], "condition": "worn", "seed": seed, "duration": 30}
    assert run_until_fall({}, "trot", random_commands(seed, 30), **keys) is not None
