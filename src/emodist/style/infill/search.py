"""Of many ways to blank and fill a sentence, the one that changes its emotion and little else."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from emodist.hardware import chunks_by_size
from emodist.style.infill.frames import SUBJECTS, Frame, Sentence, with_remark
from emodist.style.infill.lexicon import Lexicon
from emodist.style.infill.writer import Writer
from emodist.style.words import bare_words, folded, is_stop_word, words_of

_CHARACTERS_AT_ONCE = 1 << 14
# The draws and the push of each round. A sentence leaves once it is near enough to the target.
_ROUNDS = [((0,), 1.5), ((0, 1), 2.5), ((2, 3, 4), 3.0)]
_NEAR_ENOUGH = 0.9
_AGAINST = 0.18  # a word that pulls so far from the target is blanked out
# What a change costs, beside the log of the share of the target that a rewrite reaches.
_PER_NAT, _PER_WORD, _PER_TOPIC, _PER_REMARK = 0.08, 0.03, 0.3, 0.15


@dataclass
class Candidate:
    text: str
    cost: float  # of the change alone
    nearness: float = 0  # the overlap of its mix with the target


def write(
    writer: Writer, frames: list[Frame], mixes: np.ndarray, draws: tuple[int, ...], push: float
) -> list[list[tuple[list[str], float]]]:
    """`Writer.fill`, in batches of like lengths."""
    found: list[list[tuple[list[str], float]]] = [[] for _ in frames]
    sizes = np.array([20 + sum(map(len, frame.kept)) for frame in frames], int)
    for rows in chunks_by_size(sizes, _CHARACTERS_AT_ONCE // len(draws)):
        fills = iter(writer.fill([frames[row] for row in rows], mixes[rows], draws, push))
        for row in rows:
            found[row] = list(islice(fills, len(draws)))
    return found


def rewrite(
    texts: list[str],
    target: np.ndarray,
    lexicon: Lexicon,
    writer: Writer,
    mix_of: Callable[[list[str]], np.ndarray],
    strength: float,
) -> list[str]:
    """A text competes with its rewrites, and so stays if it has the `target` mix already."""

    def merit(candidate: Candidate) -> float:
        return (
            strength * (np.log(candidate.nearness + 0.02) + candidate.nearness**3) - candidate.cost
        )

    mixes, sentences = mix_of(texts), [Sentence(text, lexicon) for text in texts]
    nearness = np.minimum(mixes, target).sum(1)
    best = [Candidate(text, 0, near) for text, near in zip(texts, nearness, strict=True)]
    seen = [{text} for text in texts]
    for number, (draws, push) in enumerate(_ROUNDS):
        tries = [
            (row, frame)
            for row, sentence in enumerate(sentences)
            if best[row].nearness < _NEAR_ENOUGH or best[row].cost > 0.8
            for frame in _frames(sentence, target - mixes[row], number)
        ]
        frames, fresh = [frame for _, frame in tries], []
        written = write(writer, frames, np.tile(target, (len(frames), 1)), draws, push)
        for (row, frame), options in zip(tries, written, strict=True):
            for fills, log_probability in options:
                cost = _cost(frame, fills, lexicon) - _PER_NAT * log_probability
                # Reading is the slow part, so not for what could not win even on the target.
                if merit(Candidate("", cost, 1)) > merit(best[row]):
                    text = frame.filled(fills)
                    if text not in seen[row] and not _stutters(text, texts[row]):
                        seen[row].add(text)
                        left = _against(Sentence(text, lexicon), target - mixes[row]) - _AGAINST
                        fresh.append((row, Candidate(text, cost + left.clip(0).sum() * 2)))
        if fresh:
            for (row, new), mix in zip(fresh, mix_of([x.text for _, x in fresh]), strict=True):
                new.nearness = np.minimum(mix, target).sum()
                best[row] = max(best[row], new, key=merit)
    return [candidate.text for candidate in best]


def _against(sentence: Sentence, change: np.ndarray) -> np.ndarray:
    """How far each word pulls the other way."""
    return -sentence.effects @ change / max(np.linalg.norm(change), 1e-9)


def _frames(sentence: Sentence, change: np.ndarray, number: int) -> list[Frame]:
    """Blanks for the words that work against the `change`; wider ones in later rounds."""
    against = _against(sentence, change)
    clear, marks = sentence.strongest(against, _AGAINST), sentence.strongest(against, _AGAINST, 1)
    kinds = [marks, sentence.widened(marks, 2)]
    if number:
        kinds.append(sentence.widened(sentence.strongest(against, 0.1, at_least=number), number, 1))
    frames = [*map(sentence.frame, kinds), with_remark(sentence.frame(clear), SUBJECTS[number % 2])]
    return [frame for frame in dict.fromkeys(frames) if frame.removed]


def _cost(frame: Frame, fills: list[str], lexicon: Lexicon) -> float:
    """Each word that goes or comes costs a little, and more if it names a thing, not a feeling."""
    new, old = ({*words_of(folded(" ".join(x)))} for x in (fills, frame.removed))
    empty_remark = not fills or not (fills[-1] or frame.removed[-1])
    if empty_remark or not new <= lexicon.rows.keys():
        return np.inf
    topics = [lexicon.rows[x] for x in new ^ old if x in lexicon.rows and not is_stop_word(x)]
    neutral = np.maximum(0, 1 - 2 * np.linalg.norm(lexicon.effects[topics], axis=1))
    return (
        _PER_REMARK * (not frame.removed[-1])
        + _PER_WORD * len(new ^ old)
        + _PER_TOPIC * neutral.sum()
    )


def _stutters(text: str, source: str) -> bool:
    """Whether it says a word twice that the source does not, or has no word left."""

    def repeats(words: list[str]) -> int:
        words = [word.partition("'")[0] for word in words]  # "I I'm"
        meant = [word for word in words if not is_stop_word(word)]
        return len(meant) - len({*meant}) + sum(map(str.__eq__, words, words[1:]))

    words = bare_words(text)
    return not words or repeats(words) > repeats(bare_words(source))
