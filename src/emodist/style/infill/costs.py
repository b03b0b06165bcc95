"""What a change to a sentence costs. The prices were set on development rows."""

import numpy as np

from emodist.style.infill.frames import Frame
from emodist.style.infill.lexicon import Lexicon
from emodist.style.pretrained import LanguageModel
from emodist.style.words import bare_words, folded, is_stop_word, words_of

_PER_NAT_OF_FILL, _PER_NAT_OF_SENTENCE = 0.05, 0.13
_PER_WORD, _PER_TOPIC, _PER_LOSS, _PER_REMARK = 0.03, 0.5, 0.15, 0.15
_NATS_PER_TOKEN = 3  # of ordinary English; without this allowance, deleting would always pay


def of_change(frame: Frame, fills: list[str], log_probability: float, lexicon: Lexicon) -> float:
    """Each word that goes or comes costs a little, and more if it names a thing, not a feeling."""
    new, old = ({*words_of(folded(" ".join(x)))} for x in (fills, frame.removed))
    remark = not frame.removed[-1]
    if np.isinf(log_probability) or (remark and not fills[-1]) or not new <= lexicon.rows.keys():
        return np.inf
    topics = [lexicon.rows[x] for x in new ^ old if x in lexicon.rows and not is_stop_word(x)]
    neutral = np.maximum(0, 1 - 2 * np.linalg.norm(lexicon.effects[topics], axis=1))
    lost = max(0, sum(not is_stop_word(x) for x in old) - sum(not is_stop_word(x) for x in new))
    words = _PER_WORD * len(new ^ old) + _PER_TOPIC * neutral.sum() + _PER_LOSS * lost
    return words + _PER_REMARK * remark - _PER_NAT_OF_FILL * log_probability


def of_oddness(texts: list[str], proofreader: LanguageModel) -> np.ndarray:
    """Only the difference between a rewrite's and its source's means anything."""
    nats, tokens = proofreader.surprise([f"{text}\n" for text in texts])  # it must be able to end
    return _PER_NAT_OF_SENTENCE * (nats - _NATS_PER_TOKEN * tokens)


def stutters(text: str, source: str) -> bool:
    """Whether it says a word twice that the source does not, or has no word left."""

    def repeats(words: list[str]) -> int:
        meant = [word for word in words if not is_stop_word(word)]
        stems = [word.partition("'")[0] for word in words]  # as in "I I'm"
        return len(meant) - len({*meant}) + sum(map(str.__eq__, stems, stems[1:]))

    words = bare_words(text)
    return not words or repeats(words) > repeats(bare_words(source))
