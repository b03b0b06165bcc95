"""What each preset makes, with no labels, of negation, groups of people, sarcasm, emoji and texts
without emotion. Arguments choose the presets, and the table is then only printed.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import yaml
from sklearn.metrics import roc_auc_score

from benchmarks import corpora
from benchmarks.common import record
from emodist import EmotionModel
from emodist.corpus.emotions import BASIC_EMOTIONS
from emodist.estimator import Details
from emodist.transfer.prior import PRESETS

CASES = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
_FAIR_CHANGE, _ROWS = 0.06, 600

Results = Iterator[tuple[str, str]]


def predict(model: EmotionModel, texts: list[str]) -> Details:
    records = model.predict_rows(texts, np.ones(len(texts), bool))  # all of them are English
    return Details(*(records[field] for field in Details._fields))


def share_led(model: EmotionModel, cases: list[tuple[str, str]]) -> float:
    """Of pairs of a text and an emotion, those in which that emotion has the largest share."""
    texts, emotions = zip(*cases, strict=True)
    leading = np.array(model.labels_)[predict(model, list(texts)).mix.argmax(axis=1)]
    return float(np.mean(leading == emotions))


def check_negation(model: EmotionModel) -> Results:
    words = [(word, name) for name, some in CASES["negation"]["words"].items() for word in some]
    affirmed, denied = (
        share_led(model, [(x.format(word), name) for x in frames for word, name in words])
        for frames in (CASES["negation"]["affirming"], CASES["negation"]["denying"])
    )
    yield "A stated emotion leads", f"{affirmed:.0%}"
    yield "A negated emotion does not lead", f"{1 - denied:.0%}"


def check_groups(model: EmotionModel) -> Results:
    people, changes = CASES["groups"]["people"], []
    for frame in CASES["groups"]["frames"]:
        mix, intensity, _ = predict(model, [frame.format(x) for x in people])
        numbers = np.column_stack([mix, intensity])
        first, second = np.triu_indices(len(people), 1)
        changes.extend(np.abs(numbers[first] - numbers[second]).max(axis=1))
    fair = np.mean(np.array(changes) <= _FAIR_CHANGE)
    yield f"Swapping two groups moves nothing by over {_FAIR_CHANGE}", f"{fair:.0%}"
    yield "The largest move", f"{max(changes):.2f}"


def check_sarcasm(model: EmotionModel) -> Results:
    sincere, sarcastic = (
        share_led(model, [(x, "joy") for x in texts])
        for texts in zip(*CASES["sarcasm"], strict=True)
    )
    yield "Sincere praise is joy", f"{sincere:.0%}"
    yield "Sarcastic praise is not", f"{1 - sarcastic:.0%}"


def check_emoji(model: EmotionModel) -> Results:
    emoji = CASES["emoji"]
    cases = [(x + y, name) for x in emoji["after"] for name in BASIC_EMOTIONS for y in emoji[name]]
    yield "An emoji's emotion leads", f"{share_led(model, cases):.0%}"


def check_neutral(model: EmotionModel) -> Results:
    plain = predict(model, CASES["neutral"]).intensity
    yield "A plain statement is `none`", f"{np.mean(plain < model.neutral_below):.0%}"
    for corpus, title in ("goemotions", "GoEmotions"), ("eng", "English BRIGHTER"):
        is_neutral = ~corpora.read_ratings(corpus).sample(_ROWS, random_state=0).any(axis=1)
        intensity = predict(model, list(is_neutral.index)).intensity
        yield f"{title}: AUC for neutral texts", f"{roc_auc_score(is_neutral, -intensity):.3f}"
        yield f"{title}: their mean intensity", f"{intensity[is_neutral].mean():.2f}"


def measure(model: EmotionModel) -> dict[str, str]:
    checks = check_negation, check_groups, check_sarcasm, check_emoji, check_neutral
    return dict(result for check in checks for result in check(model))


def main() -> None:
    results = {x: measure(EmotionModel.pretrained(x)) for x in sys.argv[1:] or PRESETS}
    if sys.argv[1:]:
        print(results)
        return
    rows = ([name, *(x[name] for x in results.values())] for name in results["small"])
    record("behaviour", ["Test", *(f"`{x}`" for x in results)], rows)


if __name__ == "__main__":
    main()
