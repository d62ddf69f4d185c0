import numpy as np
import pytest

from robot.core.drawing import MAX_NUMBERS, MAX_SHAPES, Drawing


@pytest.fixture
def notices():
    return []


@pytest.fixture
def draw(notices):
    drawing = Drawing(notices.append)
    drawing.watched = True
    return drawing


def test_an_unwatched_drawing_does_not_even_look_at_its_arguments(notices):
    class Untouchable:
        def __array__(self, *_, **__):
            raise AssertionError("it was read")

    draw, x = Drawing(notices.append), Untouchable()
    draw.sphere(x), draw.block(x, x), draw.arrow(x, x), draw.cone(x, x, 1)
    draw.path(x), draw.mesh(x, x, 1)
    assert draw.take() == {} and notices == []


def test_shapes_are_copied_when_drawn_and_last_one_tick(draw):
    center = np.array([1.0, 2.0, 3.0])
    draw.sphere(center, 0.1, (0, 0, 1))
    center[:] = 0
    assert draw.take() == {"sphere": [{"center": [1, 2, 3], "radius": 0.1, "color": [0, 0, 1, 1]}]}
    assert not draw.watched and draw.take() == {}


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda d: d.sphere((0, 0)), "center: got shape (2,); expected (3,)"),
        (lambda d: d.sphere((0, 0, np.nan)), "center: expected finite numbers"),
        (lambda d: d.arrow("up", (0, 0, 1)), "base: expected numbers"),
        (lambda d: d.path([1, 2, 3]), "expected (n, 3)"),
        (lambda d: d.cone((0, 0, 0), (0, 0, 1), 1, (255, 0, 0)), "from 0 to 1"),
        (lambda d: d.mesh((0, 0, 0), np.zeros((2, MAX_NUMBERS)), 0.1), f"{MAX_NUMBERS:,}"),
    ],
)
def test_a_bad_shape_is_left_out_with_one_notice(draw, notices, call, words):
    call(draw), call(draw)
    assert not any(draw.take().values())
    assert len(notices) == 1 and words in notices[0]


def test_shapes_past_the_limit_are_left_out(draw, notices):
    for _ in range(MAX_SHAPES + 1):
        draw.sphere((0, 0, 0))
    assert len(draw.take()["sphere"]) == MAX_SHAPES and f"{MAX_SHAPES:,}" in notices[0]
