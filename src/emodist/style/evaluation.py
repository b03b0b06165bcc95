"""Every measure of a style model, on the held-out rows of a table from `corpora`."""

from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score

from emodist.style.metrics import (
    TextClassifier,
    find_word_set,
    measure_bleu,
    measure_decoded_words,
    measure_edits,
    measure_word_overlap,
    run_probes,
)
from emodist.style.pretrained import LanguageModel
from emodist.style.rewriter import Encoding, Rewriter
from emodist.text.features import Features


class StyleEvaluation(NamedTuple):
    metrics: dict[str, float]
    rewrites: pd.DataFrame  # source, label, target, rewrite, judged
    codes: Encoding  # of the test rows


class StyleEvaluator:
    """The judge and the probes learn from at most `max_rows` training rows, TF-IDF from all.

    Each test row is rewritten in `targets` other labels, which take turns.
    """

    def __init__(
        self,
        rows: pd.DataFrame,
        features: Features,
        language_model: LanguageModel,
        *,
        max_rows: int,
        targets: int,
    ) -> None:
        all_train, self._test = (rows[rows["split"] == x] for x in ("train", "test"))
        self._train = all_train.sample(min(max_rows, len(all_train)), random_state=0)
        self._judge = TextClassifier(*_get_texts_and_labels(self._train), features)
        self._tfidf = TextClassifier(*_get_texts_and_labels(all_train), None)
        self._known = set().union(*map(find_word_set, rows["text"][rows["split"] != "test"]))
        self._targets = targets

        @cache  # every model rewrites the same sources
        def measure_perplexity(texts: tuple[str, ...]) -> float:
            nats, tokens = language_model.negative_log_likelihood(list(texts))
            return float(np.median(np.exp(nats / tokens)))

        self._measure_perplexity = measure_perplexity

    def evaluate(self, model: Rewriter) -> StyleEvaluation:
        train, train_labels = _get_texts_and_labels(self._train)
        test, labels = _get_texts_and_labels(self._test)
        train_codes, codes = model.encode(train), model.encode(test)
        metrics = dict(self._baselines)
        for name, seen, unseen in zip(Encoding._fields, train_codes, codes, strict=True):
            probes = run_probes(seen, train_labels, unseen, labels)
            metrics[f"{name}_probe"] = max(probes.values())
            metrics |= {f"{name}_probe_{kind}": score for kind, score in probes.items()}
        metrics["content_word_overlap"] = measure_decoded_words(
            train_codes.content, train, codes.content, test
        )
        metrics["reconstruction_overlap"] = measure_word_overlap(test, model.reconstruct(test))
        if hasattr(model, "make_frames"):  # its decoder reads those, not the content vector
            frames = [["_".join(x) for x in model.make_frames(y)] for y in (train, test)]
            classifier = TextClassifier(frames[0], train_labels, None)
            metrics["frame_probe"] = self._measure_accuracy(classifier, frames[1])
        rewrites = self._rewrite_test_rows(model)
        metrics |= self._measure_transfer(rewrites)
        return StyleEvaluation(
            {name: round(float(value), 4) for name, value in metrics.items()},
            rewrites[["source", "label", "target", "rewrite", "judged"]],
            codes,
        )

    def _measure_accuracy(self, classifier: TextClassifier, texts: list[str]) -> float:
        return balanced_accuracy_score(self._test["label"], classifier(texts))

    @cached_property
    def _baselines(self) -> dict[str, float]:
        """What can be reached without any style model."""
        texts, labels = _get_texts_and_labels(self._test)
        judge, tfidf = (self._measure_accuracy(x, texts) for x in (self._judge, self._tfidf))
        origins, test_origins = (x["origin"].tolist() for x in (self._train, self._test))
        by_origin = TextClassifier(origins, self._train["label"].to_numpy(), None)
        return {
            "chance": 1 / len(set(labels)),
            "supervised_accuracy": max(judge, tfidf),
            "judge_accuracy": judge,
            "tfidf_accuracy": tfidf,
            "origin_accuracy": self._measure_accuracy(by_origin, test_origins),
        }

    def _rewrite_test_rows(self, model: Rewriter) -> pd.DataFrame:
        labels, test = model.labels_, self._test.rename(columns={"text": "source"})
        source_label, turn = test["label"].map(labels.index), test.groupby("label").cumcount()
        parts = []
        for number, target in enumerate(labels):
            due = ((number - source_label) % len(labels) - turn) % (len(labels) - 1) < self._targets
            rows = test[due & (source_label != number)]
            parts.append(rows.assign(target=target, rewrite=model.rewrite(rows["source"], target)))
        rewrites = pd.concat(parts).sort_index(kind="stable", ignore_index=True)
        return rewrites.assign(judged=self._judge(rewrites["rewrite"].tolist()))

    def _measure_transfer(self, rows: pd.DataFrame) -> dict[str, float]:
        sources, rewrites = rows["source"].tolist(), rows["rewrite"].tolist()
        before, after = (self._measure_perplexity(tuple(x)) for x in (sources, rewrites))
        metrics = {
            "transfer_accuracy": (rows["judged"] == rows["target"]).mean(),
            "tfidf_transfer_accuracy": (self._tfidf(rewrites) == rows["target"]).mean(),
            "word_overlap": measure_word_overlap(sources, rewrites),
            "source_perplexity": before,
            "perplexity": after,
            "perplexity_ratio": after / before,
            **measure_edits(sources, rewrites, self._known),
        }
        if "reference" in rows:
            references = rows["reference"].tolist()
            metrics["bleu"] = measure_bleu(references, rewrites)
            metrics["source_bleu"] = measure_bleu(references, sources)
            metrics["human_transfer_accuracy"] = (self._judge(references) == rows["target"]).mean()
            metrics["human_word_overlap"] = measure_word_overlap(sources, references)
        return metrics


def _get_texts_and_labels(rows: pd.DataFrame) -> tuple[list[str], np.ndarray]:
    return rows["text"].tolist(), rows["label"].to_numpy()
