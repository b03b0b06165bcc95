"""How a style model is measured: overlap, BLEU, and classifiers that it never saw."""

import re
import warnings
from typing import Any

import numpy as np
from sacrebleu.metrics import BLEU
from scipy.sparse import csr_array, hstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.utils.class_weight import compute_sample_weight

from emodist.style.words import find_bare_words, is_punctuation
from emodist.text.features import Features
from emodist.text.tokens import split_words

_UNKNOWN = re.compile(r"<(?:unk|pad|/?s|extra_id_\d+)>|\[UNK]|\u2047")


def find_word_set(text: str) -> set[str]:
    return {word for word in split_words(text) if not is_punctuation(word)}


def measure_word_overlap(sources: list[str], rewrites: list[str]) -> float:
    """The mean intersection over union of the sets of words, without case or punctuation."""
    pairs = zip(map(find_word_set, sources), map(find_word_set, rewrites), strict=True)
    return float(np.mean([len(a & b) / len(a | b) if a | b else 1 for a, b in pairs]))


def measure_bleu(references: list[str], rewrites: list[str]) -> float:
    """Corpus BLEU-4 from 0 to 100, on lower-cased tokens, with one reference a rewrite."""
    wanted, given = ([" ".join(split_words(x)) for x in texts] for texts in (references, rewrites))
    scorer = BLEU(tokenize="none", smooth_method="none", force=True)  # force: they are tokenised
    return scorer.corpus_score(given, [wanted]).score


def measure_edits(sources: list[str], rewrites: list[str], known: set[str]) -> dict[str, Any]:
    """Shares that the overlap hides. A rare word is one that is not `known`."""
    pairs = list(zip(sources, rewrites, strict=True))
    kept = [word in find_word_set(new) for old, new in pairs for word in find_word_set(old) - known]
    spelled = [(find_bare_words(old), find_bare_words(new)) for old, new in pairs]
    return {
        "unchanged": np.mean([old == new for old, new in spelled]),
        "only_added_to": np.mean([_has_only_a_clause_more(old, new) for old, new in spelled]),
        "only_inserted": np.mean([old != new and _is_within(old, new) for old, new in spelled]),
        "rare_words_kept": np.mean(kept or [True]),
        "unknown_tokens": sum(len(_UNKNOWN.findall(text)) for text in rewrites),
    }


def _has_only_a_clause_more(old: list[str], new: list[str]) -> bool:
    """At its end, or at its start. There, a single word is no clause."""
    added = len(new) - len(old)
    return (added > 0 and new[: len(old)] == old) or (added > 1 and new[added:] == old)


def _is_within(old: list[str], new: list[str]) -> bool:
    """Whether `new` has all of `old`, in order. An article may have changed for a new word."""
    left = iter(x if x != "an" else "a" for x in new)
    return all((x if x != "an" else "a") in left for x in old)


def _make_logistic(inverse_penalty: float = 1) -> LogisticRegression:
    return LogisticRegression(alpha=1 / inverse_penalty, class_weight="balanced", max_iter=300)


def run_probes(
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
        models = {
            "linear": _make_logistic().fit(train, numbers),
            "mlp": network.fit(train, numbers, compute_sample_weight("balanced", numbers)),
        }
    return {
        name: balanced_accuracy_score(test_labels, classes[model.predict(test)])
        for name, model in models.items()
    }


class TextClassifier:
    """Logistic regression on the TF-IDF of words and pairs, with a text's `features` if given."""

    def __init__(self, texts: list[str], labels: np.ndarray, features: Features | None) -> None:
        self._features = features
        self._tfidf = TfidfVectorizer(
            tokenizer=split_words, token_pattern=None, ngram_range=(1, 2), sublinear_tf=True
        ).fit(texts)
        self._model = _make_logistic(3).fit(self._vectorise(texts), labels)

    def __call__(self, texts: list[str]) -> np.ndarray:
        return self._model.predict(self._vectorise(texts))

    def _vectorise(self, texts: list[str]) -> csr_array:
        words = self._tfidf.transform(texts)
        return hstack([words, self._features(texts)], "csr") if self._features else words


def measure_decoded_words(
    train: np.ndarray, seen: list[str], test: np.ndarray, unseen: list[str]
) -> float:
    """The overlap of a text's words with as many that a linear map decodes from its vector."""
    bag = CountVectorizer(analyzer=find_word_set, max_features=3000)
    present, scaler = bag.fit_transform(seen), StandardScaler().fit(train)
    train, test = scaler.transform(train), scaler.transform(test)
    weights = np.linalg.solve(train.T @ train + np.eye(train.shape[1]), (present.T @ train).T)
    likeliest = np.argsort(-(test @ weights + np.asarray(present.mean(0))))
    names = bag.get_feature_names_out()
    read = (names[row[: len(find_word_set(x))]] for row, x in zip(likeliest, unseen, strict=True))
    return measure_word_overlap(unseen, [*map(" ".join, read)])
