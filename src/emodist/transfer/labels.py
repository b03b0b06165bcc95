"""The labels that can be asked of a prior alone."""

from collections.abc import Sequence
from itertools import combinations

from emodist.corpus.arguments import as_texts
from emodist.corpus.emotions import BASIC_EMOTIONS, canonical_emotion
from emodist.corpus.repeats import normalise_text
from emodist.errors import InputError
from emodist.transfer.prior import Prior


def check_emotions(labels: Sequence[str], prior: Prior) -> list[str]:
    """In lower case, as a file's labels are, and each once."""
    names = list(dict.fromkeys(map(normalise_text, as_texts(labels, "labels"))))
    emotions = {name: canonical_emotion(name) for name in names}
    known = sorted({*BASIC_EMOTIONS, *prior.emotions})
    if "neutral" in emotions.values():
        raise InputError(
            "Leave none and neutral out of the labels: a text that has none of the others gets a "
            "low intensity, and its dominant is none."
        )
    if (unknown := [name for name in names if emotions[name] not in known]) or not names:
        fault = f"does not know {', '.join(map(repr, unknown))}" if names else "needs a label"
        raise InputError(
            f"Without ratings, the model {fault}. It knows {', '.join(known)}; and some other "
            "words for them, such as worry and hope. For any other label, rate some texts and fit "
            "a model."
        )
    for first, second in combinations(names, 2):
        if emotions[first] == emotions[second]:
            raise InputError(
                f"Without ratings, {first!r} and {second!r} are one emotion to the model. "
                "Keep one, or rate some texts and fit a model."
            )
    return names
