"""All that a model learns from a user's rows: the mix, its intensity and its uncertainty."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import entr, rel_entr, softmax
from sklearn.linear_model import RidgeCV

from emodist.transfer.choice import covariance_given, variances
from emodist.transfer.emotions import SIX
from emodist.transfer.label_names import hints
from emodist.transfer.mix import Mix, Validation, fit_mix
from emodist.transfer.prior import Prior

_BLOCK_LENGTHS = (0.85, 0.3)  # of the embedding and of the prior's heads, among the features
_PRIOR_SHARPNESS = 0.75  # under 1: the prior learned from rows that mostly have a single label
_PRIOR_ERROR_SCALE = 0.4


class Details(NamedTuple):
    """A row for each text. One that is blank, or not in the encoder's language, is all 0."""

    mix: np.ndarray  # (texts, labels)
    intensity: np.ndarray  # from 0, no emotion, to 1
    uncertainty: np.ndarray  # the KL divergence to expect between people's ratings and the mix


class Reading(NamedTuple):
    """What the encoder and its prior make of some texts, before any label."""

    features: np.ndarray
    hints: np.ndarray
    intensity: np.ndarray

    @classmethod
    def of(cls, embeddings: np.ndarray, prior: Prior | None, labels: list[str]) -> Self:
        count = len(embeddings)
        if not prior:
            return cls(embeddings.astype(float), np.zeros((count, len(labels), 2)), np.ones(count))
        heads, names = prior.heads(embeddings), prior.about["heads"]
        features = np.hstack([embeddings, np.sqrt(heads)])
        return cls(features, hints(labels, names, heads), heads[:, names.index("intensity")])


def _standardiser(features: np.ndarray, embedded: int) -> tuple[np.ndarray, np.ndarray]:
    """A centre and a scale that give each block its length. The first has `embedded` columns."""
    blocks = zip(np.split(features.var(axis=0), [embedded]), _BLOCK_LENGTHS, strict=True)
    scales = [np.full(len(x), length / max(x.sum() ** 0.5, 1e-3)) for x, length in blocks]
    return features.mean(axis=0), np.concatenate(scales)


class Head(NamedTuple):
    """Arrays alone, so that it saves as it is. A linear map's last weight is its constant."""

    centre: np.ndarray
    scale: np.ndarray
    offsets: np.ndarray
    trust: np.ndarray
    weights: np.ndarray
    intensity: np.ndarray  # the linear map to what the prior's intensity lacks
    covariance: np.ndarray  # of such a map's weights: what the labelled rows leave unknown
    error_scale: np.ndarray

    @classmethod
    def of_prior(cls, prior: Prior) -> Self:
        """The prior's own answer, for the six emotions."""
        zero = np.zeros(sum(prior.arrays["weights"].shape))
        mix = Mix(
            np.zeros(len(SIX)), np.array([_PRIOR_SHARPNESS, 0]), np.zeros((len(zero), len(SIX)))
        )
        intensity, covariance = np.zeros(len(zero) + 2), covariance_given(zero[None][:0])
        error_scale = _PRIOR_ERROR_SCALE / covariance[-1, -1] ** 0.5
        return cls(zero, zero, *mix, intensity, covariance, np.array(error_scale))

    @classmethod
    def fit(
        cls, reading: Reading, embedded: int, scores: np.ndarray, folds: np.ndarray
    ) -> tuple[Self, Validation]:
        """`folds` has a fold for each row with an emotion: the others teach intensity alone."""
        centre, scale = _standardiser(reading.features, embedded)
        features, totals = (reading.features - centre) * scale, scores.sum(axis=1)
        felt = totals > 0
        mixes = scores[felt] / totals[felt, None]

        # A single emotion's head knows how texts differ, but not how common its label is here.
        usual = reading.hints[felt].mean(axis=0) * [0, 1]
        mix, validation = fit_mix(features[felt], reading.hints[felt] - usual, mixes, folds)
        mix = mix._replace(offsets=mix.offsets - usual @ mix.trust)

        inputs = np.column_stack([features, reading.intensity])
        if np.ptp(totals) > 0.05 * totals.max():
            strong = np.quantile(totals[felt], 0.95)  # not the highest: counts have long tails
            lacking = (totals / strong).clip(max=1) - reading.intensity
            ridge = RidgeCV(alphas=[0.1, 0.3, 1, 3, 10, 100]).fit(inputs, lacking)
            intensity = np.append(ridge.coef_, ridge.intercept_)
        else:  # percentages and single labels all have one total, which says nothing
            intensity = np.zeros(inputs.shape[1] + 1)

        covariance = covariance_given(features[felt])
        own = variances(features[felt][folds >= 0], covariance)
        doubts = _doubt(validation.predicted, own / (1 - own))  # as if each row were left out
        error_scale = np.array(
            rel_entr(validation.truth, validation.predicted).sum() / doubts.sum()
        )
        return cls(centre, scale, *mix, intensity, covariance, error_scale), validation

    def details(self, reading: Reading) -> Details:
        features = (reading.features - self.centre) * self.scale
        logits = Mix(self.offsets, self.trust, self.weights).logits(features, reading.hints)
        mix, inputs = softmax(logits, axis=1), np.column_stack([features, reading.intensity])
        return Details(
            mix,
            (reading.intensity + inputs @ self.intensity[:-1] + self.intensity[-1]).clip(0, 1),
            self.error_scale * _doubt(mix, variances(features, self.covariance)),
        )


def _doubt(mix: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """Errors are large where the mix is undecided, and where the text is unlike those labelled."""
    return entr(mix).sum(axis=1) * np.sqrt(variance)
