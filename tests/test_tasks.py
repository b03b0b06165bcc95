import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from emodist.errors import InputError
from emodist.meta.tasks import find_neighbours, make_tasks


@given(st.integers(3, 40), st.integers(2, 25), st.integers(1, 20), st.integers(0, 99))
def test_a_task_is_the_nearest_others_in_two_halves(rows, k, grid, seed):
    points = np.random.default_rng(seed).integers(grid, size=(rows, 2))  # a small grid makes ties
    support, query = make_tasks(points, k, seed)
    size = min(k, rows - 1)
    assert (support.shape[1], query.shape[1]) == (size // 2, size - size // 2)
    for row, (task, distances) in enumerate(
        zip(np.hstack([support, query]), cdist(points, points), strict=True)
    ):
        assert len(set(task) - {row}) == size
        assert sorted(distances[task]) == sorted(np.delete(distances, row))[:size]


def test_the_halves_are_drawn_by_the_seed():
    points = np.random.default_rng(0).random((30, 3))
    first, again, other = (make_tasks(points, 10, seed).support for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


def test_a_test_sentence_keeps_its_nearest_neighbour():
    labelled = np.array([[0.0], [10.0], [4.0]])
    assert find_neighbours(labelled, np.array([[4.0]]), 2).tolist() == [[2, 0]]
    assert find_neighbours(labelled, np.array([[9.0]]), 20).tolist() == [[1, 2, 0]]


def test_two_labelled_rows_are_too_few():
    with pytest.raises(InputError, match="at least 3 labelled"):
        make_tasks(np.eye(2), 20, 0)
