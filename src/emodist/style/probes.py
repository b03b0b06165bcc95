"""Classifiers that the style models never saw: the probes, and the judge of rewrites."""

import warnings

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.utils.class_weight import compute_sample_weight

from emodist.style.measures import word_overlap, words
from emodist.text.features import Features
from emodist.text.tokens import split_words


def _logistic(strength: float = 1) -> LogisticRegression:
    return LogisticRegression(C=strength, class_weight="balanced", max_iter=300)


def probe(
    train: np.ndarray, train_labels: np.ndarray, test: np.ndarray, test_labels: np.ndarray
) -> dict[str, float]:
    """The balanced accuracy of a linear classifier and of an MLP, both fresh.

    The vectors are standardised, so that a model cannot hide a label in small numbers.
    """
    scaler, classes = StandardScaler().fit(train), np.unique(train_labels)
    train, test = scaler.transform(train), scaler.transform(test)
    numbers = np.searchsorted(classes, train_labels)
    network = MLPClassifier([256], early_stopping=True, n_iter_no_change=6, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        found = {
            "linear": _logistic().fit(train, numbers),
            "mlp": network.fit(train, numbers, compute_sample_weight("balanced", numbers)),
        }
    return {
        name: balanced_accuracy_score(test_labels, classes[model.predict(test)])
        for name, model in found.items()
    }


class Judge:
    """Logistic regression on the TF-IDF of words and pairs, with a text's `features` if given."""

    def __init__(self, texts: list[str], labels: np.ndarray, features: Features | None) -> None:
        self._features = features
        self._words = TfidfVectorizer(
            tokenizer=split_words, token_pattern=None, ngram_range=(1, 2), sublinear_tf=True
        ).fit(texts)
        self._model = _logistic(3).fit(self._read(texts), labels)

    def __call__(self, texts: list[str]) -> np.ndarray:
        return self._model.predict(self._read(texts))

    def _read(self, texts: list[str]) -> csr_array:
        words = self._words.transform(texts)
        return hstack([words, self._features(texts)], "csr") if self._features else words


def words_read(train: np.ndarray, seen: list[str], test: np.ndarray, unseen: list[str]) -> float:
    """The word overlap of a text with what a linear map reads from its vector, told how many."""
    bag = CountVectorizer(analyzer=words, max_features=3000)
    present, scaler = bag.fit_transform(seen), StandardScaler().fit(train)
    train, test = scaler.transform(train), scaler.transform(test)
    weights = np.linalg.solve(train.T @ train + np.eye(train.shape[1]), (present.T @ train).T)
    likeliest = np.argsort(-(test @ weights + np.asarray(present.mean(0))))
    names = bag.get_feature_names_out()
    read = (names[row[: len(words(x))]] for row, x in zip(likeliest, unseen, strict=True))
    return word_overlap(unseen, [*map(" ".join, read)])
