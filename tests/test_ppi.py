"""The estimates and their intervals, against other libraries and by simulation."""

import numpy as np
import pytest
from ppi_py import ppi_mean_ci, ppi_mean_pointestimate
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from emodist.analysis.ppi import (
    Sample,
    adjust_by_holm,
    count_to_halve,
    estimate_means,
    find_difference_interval,
    find_p_values,
)


def make_pile(rng, texts, labels=1, skill=0.8):
    """Skewed ratings, and predictions that are shrunk and shifted, as a model's are."""
    ratings = rng.beta(0.6, 2, (texts, labels))
    return ratings, 0.1 + skill * ratings + rng.normal(0, 0.12, ratings.shape)


def take_first(ratings, predictions, n, weights=None):
    weights = np.ones(n) if weights is None else weights
    return Sample(ratings[:n], predictions[:n], weights, predictions.mean(axis=0), n / len(ratings))


@pytest.mark.parametrize("skill", [0, 0.4, 0.8])
def test_a_large_sample_gives_what_ppi_python_gives(skill):
    y, f = make_pile(np.random.default_rng(0), 40_000, skill=skill)
    means, data = estimate_means([take_first(y, f, 2000)]), (y[:2000], f[:2000], f[2000:])
    # Its mean prediction leaves the rated texts out, which only rescales the power.
    exact = ppi_mean_pointestimate(*data, lam=means.power.item() * (1 - 2000 / 40_000))
    assert means.estimate.item() == pytest.approx(exact.item(), abs=1e-12)
    low, high = np.ravel(ppi_mean_ci(*data, alpha=0.05))
    np.testing.assert_allclose(np.ravel(means.find_interval()), [low, high], atol=(high - low) / 20)


def test_weights_act_as_in_ppi_python():
    rng = np.random.default_rng(1)
    (y, f), weights = make_pile(rng, 100_000), rng.uniform(1, 6, 2000)
    means = estimate_means([take_first(y, f, 2000, weights)])
    exact = ppi_mean_pointestimate(y[:2000], f[:2000], f, lam=means.power.item(), w=weights)
    assert means.estimate.item() == pytest.approx(exact.item(), abs=1e-12)
    plain = estimate_means([take_first(y, f, 2000)])
    kish = np.square(weights).mean() / weights.mean() ** 2
    assert (means.dispersion / plain.dispersion).item() == pytest.approx(kish, rel=0.06)


def test_ticks_and_a_useless_model_give_the_intervals_of_wilson_and_newcombe():
    def count(ticked):
        ticks = (np.arange(3000) < ticked)[:, None].astype(float)
        return Sample(ticks, 0 * ticks, np.ones(3000), np.zeros(1), 0.01)

    means = estimate_means([count(12), count(40)])
    first, second = means.take([0]), means.take([1])
    wilson = proportion_confint(12, 3000, method="wilson")
    np.testing.assert_allclose(np.ravel(first.find_interval()), wilson, rtol=1e-3)
    newcombe = confint_proportions_2indep(12, 3000, 40, 3000, method="newcomb")
    np.testing.assert_allclose(
        np.ravel(find_difference_interval(first, second)), newcombe, rtol=1e-3
    )


def test_no_model_makes_an_estimate_less_precise_than_the_ratings_alone():
    rng = np.random.default_rng(2)
    piles = [make_pile(rng, 500, 200, skill) for skill in (-1, 0, 0.1, 3)]
    means = estimate_means([take_first(y, f, 15) for y, f in piles])
    alone = estimate_means([take_first(y, 0 * f, 15) for y, f in piles])
    assert (means.dispersion <= alone.dispersion + 1e-15).all()
    assert (means.dispersion[-1] < alone.dispersion[-1]).mean() > 0.9


@pytest.mark.parametrize(("rated", "rate"), [(10, 0.3), (30, 0.03), (60, 0.01), (150, 0.05)])
def test_a_rare_label_is_covered_by_a_small_sample(rated, rate):
    """Each of the 2,000 labels is a study of its own."""
    rng, truths, samples = np.random.default_rng(3), [0.6 * rate, 1.2 * rate], []
    for truth in truths:
        y = (rng.random((rated, 2000)) < truth / 0.6) * rng.uniform(0.2, 1, (rated, 2000))
        f = 0.05 + 0.4 * y + rng.normal(0, 0.05, y.shape)
        samples.append(Sample(y, f, np.ones(rated), np.full(2000, 0.05 + 0.4 * truth), 0))
    means = estimate_means(samples)
    for (low, high), truth in [
        (means.take([0]).find_interval(), truths[0]),
        (means.take([1]).find_interval(), truths[1]),
        (find_difference_interval(means.take([1]), means.take([0])), truths[1] - truths[0]),
    ]:
        assert ((low <= truth) & (truth <= high)).mean() >= 0.93


def test_a_p_value_is_the_level_at_which_the_interval_touches_zero():
    rng = np.random.default_rng(4)
    means = estimate_means([take_first(*make_pile(rng, 900, 50), 40) for _ in range(2)])
    first, second = means.take([0]), means.take([1])
    p_values = find_p_values(first, second)
    ends = np.abs(find_difference_interval(first, second, p_values))
    np.testing.assert_allclose(ends.min(axis=0), 0, atol=1e-5)
    np.testing.assert_allclose(
        adjust_by_holm(p_values[0] / 20), multipletests(p_values[0] / 20, method="holm")[1]
    )


def test_so_many_more_ratings_halve_the_interval():
    y, f = make_pile(np.random.default_rng(5), 20_000)
    before = estimate_means([take_first(y, f, 1000)])
    more = count_to_halve(before.variances, np.array(1000), np.array(20_000))
    after = estimate_means([take_first(y, f, 1000 + int(more.item()))])
    assert np.ptp(after.find_interval()) / np.ptp(before.find_interval()) == pytest.approx(
        0.5, 0.05
    )
    most = estimate_means([take_first(y, f, 9000)])
    assert np.isnan(count_to_halve(most.variances, *np.array([9000, 20_000])))
