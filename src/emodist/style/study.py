"""Every measure of a style model, on held-out rows of a table from `corpora`."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score

from emodist.style import measures
from emodist.style.infill.model import StyleModel
from emodist.style.pretrained import LanguageModel
from emodist.style.probes import Judge, probe, words_read
from emodist.style.rewriter import Encoding, Rewriter
from emodist.text.features import Features


class Outcome(NamedTuple):
    metrics: dict[str, float]
    rewrites: pd.DataFrame  # source, label, target, rewrite, judged
    codes: Encoding  # of the test rows


class Examiner:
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
        everything, self._test = (rows[rows["split"] == x] for x in ("train", "test"))
        self._train = everything.sample(min(max_rows, len(everything)), random_state=0)
        self._judge = Judge(*_columns(self._train), features)
        self._tfidf = Judge(*_columns(everything), None)
        self._known = set().union(*map(measures.words, rows["text"][rows["split"] != "test"]))
        self._language_model, self._targets = language_model, targets

    def examine(self, model: Rewriter) -> Outcome:
        (train, train_labels), (test, labels) = _columns(self._train), _columns(self._test)
        learned, codes = model.encode(train), model.encode(test)
        found = self._yardsticks()
        for name, *vectors in zip(Encoding._fields, learned, codes, strict=True):
            both = probe(vectors[0], train_labels, vectors[1], labels)
            found[f"{name}_probe"] = max(both.values())
            found |= {f"{name}_probe_{kind}": score for kind, score in both.items()}
        found["content_word_overlap"] = words_read(learned.content, train, codes.content, test)
        found["reconstruction_overlap"] = measures.word_overlap(test, model.reconstruct(test))
        if isinstance(model, StyleModel):  # its decoder reads more than the content vector
            seen, unseen = (["_".join(x.kept) for x in model.frames(y)] for y in (train, test))
            found["frame_probe"] = self._accuracy(Judge(seen, train_labels, None), unseen)
        rewrites = self._rewrites(model)
        found |= self._transfer(rewrites)
        metrics = {name: round(float(x), 4) for name, x in found.items()}
        return Outcome(metrics, rewrites[["source", "label", "target", "rewrite", "judged"]], codes)

    def _accuracy(self, judge: Callable[[list[str]], np.ndarray], texts: list[str]) -> float:
        return balanced_accuracy_score(self._test["label"], judge(texts))

    def _yardsticks(self) -> dict[str, float]:
        texts, labels = _columns(self._test)
        judge, tfidf = self._accuracy(self._judge, texts), self._accuracy(self._tfidf, texts)
        by_origin = Judge(self._train["origin"].tolist(), self._train["label"].to_numpy(), None)
        return {
            "chance": 1 / len(set(labels)),
            "supervised_accuracy": max(judge, tfidf),
            "judge_accuracy": judge,
            "tfidf_accuracy": tfidf,
            "origin_accuracy": self._accuracy(by_origin, self._test["origin"].tolist()),
        }

    def _rewrites(self, model: Rewriter) -> pd.DataFrame:
        labels, test = model.labels_, self._test.rename(columns={"text": "source"})
        own, turn = test["label"].map(labels.index), test.groupby("label").cumcount()
        parts = []
        for place, target in enumerate(labels):
            due = ((place - own) % len(labels) - turn) % (len(labels) - 1) < self._targets
            rows = test[due & (own != place)]
            parts.append(rows.assign(target=target, rewrite=model.rewrite(rows["source"], target)))
        rewrites = pd.concat(parts).sort_index(kind="stable", ignore_index=True)
        return rewrites.assign(judged=self._judge(rewrites["rewrite"].tolist()))

    def _transfer(self, rows: pd.DataFrame) -> dict[str, float]:
        sources, rewrites = rows["source"].tolist(), rows["rewrite"].tolist()
        before, after = (
            np.median(np.exp(np.divide(*self._language_model.surprise(x))))
            for x in (sources, rewrites)
        )
        found = {
            "transfer_accuracy": (rows["judged"] == rows["target"]).mean(),
            "tfidf_transfer_accuracy": (self._tfidf(rewrites) == rows["target"]).mean(),
            "word_overlap": measures.word_overlap(sources, rewrites),
            "source_perplexity": before,
            "perplexity": after,
            "perplexity_ratio": after / before,
            **measures.edits(sources, rewrites, self._known),
        }
        if "reference" in rows:
            references = rows["reference"].tolist()
            found["bleu"] = measures.bleu(references, rewrites)
            found["source_bleu"] = measures.bleu(references, sources)
            found["human_transfer_accuracy"] = (self._judge(references) == rows["target"]).mean()
            found["human_word_overlap"] = measures.word_overlap(sources, references)
        return found


def _columns(rows: pd.DataFrame) -> tuple[list[str], np.ndarray]:
    return rows["text"].tolist(), rows["label"].to_numpy()
