import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import distance
from scipy.stats import entropy

from emodist.baselines.mean import Mean
from emodist.corpus.scores import as_distributions
from emodist.errors import InputError
from emodist.evaluation.cross_validation import predict_splits
from emodist.evaluation.metrics import mean_metrics
from emodist.evaluation.splits import make_folds, make_splits


def test_metrics_at_known_values():
    assert mean_metrics(np.array([[1, 0]]), np.array([[0.25, 0.75]])) == pytest.approx(
        {
            "euclidean": 0.75 * 2**0.5,
            "sorensen": 0.75,
            "squared_chi2": 0.45 + 0.75,
            "kl": np.log(4),
            "fidelity": 0.5,
            "intersection": 0.25,
        },
        abs=1e-4,
    )


def test_a_predicted_zero_is_clipped():
    assert mean_metrics(np.array([[1, 0]]), np.array([[0, 1]]))["kl"] == pytest.approx(np.log(1e9))


@given(st.integers(2, 9), st.integers(0, 999))
def test_metrics_agree_with_scipy(labels, seed):
    p, q = np.random.default_rng(seed).dirichlet(np.ones(labels), 2)
    found = mean_metrics(p[None], q[None])
    assert found["kl"] == pytest.approx(entropy(p, q))
    assert found["euclidean"] == pytest.approx(distance.euclidean(p, q))
    assert found["sorensen"] == pytest.approx(distance.braycurtis(p, q))


def test_a_split_is_the_head_of_the_authors_permutation():
    (split,) = make_splits(1250, 10, [345])
    order = np.random.RandomState(345).permutation(1250).tolist()
    assert (split.labelled.tolist(), split.test.tolist()) == (order[:125], order[125:])


@pytest.mark.parametrize(("rows", "percent", "count"), [(1250, 1, 12), (1500, 4.6, 69)])
def test_the_labelled_count_is_rounded_down(rows, percent, count):
    assert len(make_splits(rows, percent, [0])[0].labelled) == count


def test_folds_stay_inside_the_labelled_rows():
    (split,) = make_splits(100, 23, [0])
    folds = make_folds(split, 5)
    assert sorted(np.concatenate([fold.test for fold in folds])) == sorted(split.labelled)
    for fold in folds:
        assert sorted([*fold.labelled, *fold.test]) == sorted(split.labelled)


@given(st.integers(0, 999), st.sampled_from([10, 40, 70]))
def test_no_group_is_on_both_sides_of_a_split_or_a_fold(seed, percent):
    groups = np.random.default_rng(seed).integers(40, size=100)
    splits = make_splits(100, percent, [seed, seed + 1, seed + 2], groups)
    assert {len(x.labelled) for x in splits} == {percent}
    (tested,) = {len(x.test) for x in splits}
    assert tested > 100 - percent - np.bincount(groups).max()
    for _, labelled, test in [*splits, *make_folds(splits[0], 5, groups)]:
        assert not {*groups[labelled]} & {*groups[test]}


def test_a_corpus_of_one_group_is_refused():
    with pytest.raises(InputError, match="near-duplicates"):
        make_splits(50, 10, [0], np.zeros(50, int))


def test_an_empty_side_is_refused():
    with pytest.raises(InputError, match="labels 0 of 50 rows"):
        make_splits(50, 1, [0])


def test_each_split_has_its_own_estimator_which_is_told_the_labels_names(texts, scores):
    splits, models = make_splits(len(texts), 10, [1, 2]), {1: Mean(), 2: Mean()}
    predicted = predict_splits("mean", lambda x: models[x.seed], np.array(texts), scores, splits)
    for split, mixes in zip(splits, predicted, strict=True):
        expected = as_distributions(scores)[1][split.labelled].mean(axis=0)
        np.testing.assert_allclose(mixes, np.tile(expected, (len(split.test), 1)))
        assert models[split.seed].labels_ == list(scores)
