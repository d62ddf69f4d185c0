"""Compiled code against the same functions run as plain NumPy."""

import itertools

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from cheetah.jit import (
    Array,
    Integers,
    Record,
    cross,
    diagonal,
    dot,
    from_rows,
    kernel,
    mat,
    outer,
    shape,
    skew,
    stage,
    vec,
    vec3,
    vec18,
)
from cheetah.math import rotations
from cheetah.math.linalg import inverse


class Sample(Record):
    flag: bool
    count: int
    scale: float
    steps: Integers = shape(2)
    table: Array = shape(6, 7)
    vectors: Array = shape(12, 3)
    matrices: Array = shape(6, 3, 3)
    square: Array = shape(19, 19)


def sample():
    s = Sample()
    s.scale, s.table = 1.5, np.random.default_rng(0).normal(size=(6, 7))
    s.square = np.random.default_rng(1).normal(size=(19, 19))
    return s


def assert_compiles_to_the_same(function, *arguments):
    compiled, plain = sample(), sample()
    assert function(compiled, *arguments) == pytest.approx(function.__wrapped__(plain, *arguments))
    for name in Sample.dtype.names:
        assert_allclose(getattr(compiled, name), getattr(plain, name), atol=1e-13, err_msg=name)


@kernel
def _blend(a, b, share=0.25):
    return a + share * (b - a)


@stage
def _operators(s: Sample) -> float:
    a, b, A, v, M = (
        vec(s.table[0]),
        vec(s.table[1:, 2]),
        mat(s.table[2:, 3:]),
        s.vectors,
        s.matrices,
    )
    v[0], v[1], v[2], v[3] = a + b * 2 - s.table[3, :3], -a * b / s.scale, A @ a, a @ A
    v[4], v[5], v[6] = cross(a, b), A[1] + A.T[s.count], vec3(a[0], 1, b[s.count + 2])
    v[7], v[8] = _blend(a, b), _blend(share=0.5, b=a, a=b)
    a += b
    v[9], M[0], M[1] = a, A @ A.T - 2.0 * A, outer(a, b) + skew(a) * diagonal(1, 2.0, a[1])
    M[2], M[3], s.table[1:4, 5] = from_rows(a, b, a).T * b, inverse(A), b
    return dot(a, b) + a @ b


@stage
def _wide(s: Sample) -> float:
    row, column = vec18(s.square[0, 1:]), vec18(s.square[:, 2])
    s.square[3, :18], s.square[4, 1:] = row + 2 * column, row - s.scale * column
    return row @ column


@stage
def _rotations(s: Sample) -> float:
    R = rotations.rotation_exp(2.0 * vec(s.table[0]) - s.table[1, 3:6])
    s.matrices[0], s.matrices[1] = R, rotations.rotation_from_quat(s.table[2])
    s.vectors[0], s.vectors[1] = rotations.rotation_log(R), rotations.rpy_from_rotation(R)
    rotations.store_quat(R, s.table[5, :4])
    return rotations.wrap_angle(7.0)


@stage
def _indexing(s: Sample, start: int, stop: int, row: int) -> float:
    part, column = s.table[start:stop], s.table[start:stop, row]
    s.count, s.steps[-1], s.steps[0] = part.size, len(column), len(s.table[row, start:])
    s.table[row, -2] += 1
    s.vectors[row, :stop] = 2.0
    total = s.table[::2][1, row] + s.table.T[row, 1]
    for i in range(len(part)):
        total += (i + 1) * (part[i][row] + 3 * column[-1 - i])
    return total


def test_small_vectors_have_numpys_operators():
    assert_compiles_to_the_same(_operators)


def test_generalised_vectors_have_numpys_operators():
    assert_compiles_to_the_same(_wide)


def test_rotations_compile_to_what_they_do_in_python():
    assert_compiles_to_the_same(_rotations)


def test_indices_and_slices_mean_what_they_do_in_numpy():
    for start, stop in itertools.product([-9, -2, 0, 3, 6, 9], repeat=2):
        for row in (-1, 0, 4):
            assert_compiles_to_the_same(_indexing, start, stop, row)


def test_other_numba_code_still_indexes_and_allocates():
    tail = numba.njit(lambda x: (x * 2)[1:, -1])
    assert tail(np.arange(6.0).reshape(3, 2)).tolist() == [6, 10]


@pytest.mark.parametrize("wrong", [object(), None, 1.0, np.zeros(3), np.zeros((9, 9))[::2, ::2]])
def test_a_stage_refuses_what_is_not_its_record(wrong):
    with pytest.raises(TypeError, match="expected a record of flag, count"):
        _operators(wrong)


class Position(Record):
    value: Array = shape(3)


class Velocity(Record):
    value: Array = shape(3)


@stage
def _height(position: Position) -> float:
    return position.value[2]


def test_a_record_of_another_class_is_refused_though_its_fields_are_the_same():
    for _ in range(2):
        with pytest.raises(TypeError, match=r"a Position, and not .*Velocity"):
            _height(Velocity())
        assert _height(Position()) == 0
    with pytest.raises(TypeError, match=r"a Position, and not .*Velocity"):
        Position().assign(Velocity())


class Narrow(Record):
    pair: Array = shape(2)
    rows: Array = shape(4, 2)
    table: Array = shape(2, 20)
    after: Array = shape(40)


@kernel
def _vector_in_a_pair(n):
    n.pair[:] = vec3(1.0, 2.0, 3.0)


@kernel
def _matrix_in_two_columns(n):
    n.rows[:] = diagonal(1.0, 2.0, 3.0)


@kernel
def _wide_in_a_short_row(n):
    n.rows[0] = vec18(n.after)


@kernel
def _number_past_the_end(n):
    n.rows[1, 2] = 1.0


@pytest.mark.parametrize(
    "store", [_vector_in_a_pair, _matrix_in_two_columns, _wide_in_a_short_row, _number_past_the_end]
)
def test_a_store_that_cannot_fit_does_not_compile(store):
    with pytest.raises(numba.TypingError, match="an axis of length 2"):
        numba.njit((Narrow._numba_type_,), _nrt=False)(lambda n: store(n))


@stage
def _store(n: Narrow, way: int, i: int) -> None:
    if way == 0:
        n.table[1, i] = 1.0
    elif way == 1:
        n.table[1, i:] = vec3(1.0, 1.0, 1.0)
    elif way == 2:
        n.table[1, i:] = vec18(n.table[0])
    else:
        n.table[i][0] = 1.0


@pytest.mark.parametrize(("way", "last"), [(0, 19), (1, 17), (2, 2), (3, 1)])
def test_a_store_past_the_end_raises_and_writes_nothing(way, last):
    narrow = Narrow()
    narrow.table[0] = 1.0
    with pytest.raises(IndexError, match="outside its array, in the kernel _store"):
        _store(narrow, way, last + 1)
    assert not narrow.table[1].any() and not narrow.after.any()
    _store(narrow, way, last)
    assert narrow.table[1].any() and not narrow.after.any()


def test_a_stage_refuses_a_parameter_that_is_an_array():
    def total(values: Array) -> None: ...

    with pytest.raises(TypeError, match="values of the stage total must be annotated as a Record"):
        stage(total)


def test_assigning_to_a_field_writes_into_it():
    s = Sample()
    view, s.table = s.table, 2.0
    assert view is s.table
    assert_array_equal(s.array["table"], 2.0)
    with pytest.raises(AttributeError, match="no field 'tabel'; it has flag, count"):
        s.tabel = 1.0


def test_records_in_the_same_memory_see_each_other():
    memory = bytearray(16 + Sample.dtype.itemsize)
    one, other = Sample(memory, 16), Sample(memory, 16)
    one.assign(sample())
    one.flag, one.count = True, -3
    assert (other.flag, other.count, other.scale) == (True, -3, 1.5)
    assert other.array[["flag", "count", "scale"]].item() == (True, -3, 1.5)
    assert_array_equal(other.table, sample().table)
    other.clear()
    assert not any(memory)
