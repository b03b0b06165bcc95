"""Generate and rerank: of many ways to fill a sentence's blanks, the best change of emotion."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from emodist.style.infill import settings
from emodist.style.infill.frames import SUBJECTS, Frame, Masker, add_clause_blank
from emodist.style.infill.lexicon import Lexicon
from emodist.style.infill.writer import Writer
from emodist.style.pretrained import LanguageModel
from emodist.style.words import find_bare_words, find_words, fold_case, is_stop_word


@dataclass
class _Candidate:
    text: str
    cost: float
    overlap: float = 1  # of its mix with the target; perfect until it has been read


@dataclass
class _SearchState:
    source: Masker
    change: np.ndarray  # from its mix toward the target, at unit length
    best: _Candidate
    waiting: list[_Candidate] = field(default_factory=list)
    seen: set[str] = field(default_factory=set)
    fluency_cost: float | None = None


class Search(NamedTuple):
    """The lexicon, the reader and the proofreader score in turn, each only what could still win."""

    lexicon: Lexicon
    writer: Writer
    predict_mixes: Callable[[list[str]], np.ndarray]
    proofreader: LanguageModel | None
    strength: float

    def rewrite(self, texts: list[str], target: np.ndarray) -> list[str]:
        """A text competes with its rewrites, and so stays if it has the `target` mix already."""
        states = []
        for text, mix in zip(texts, self.predict_mixes(texts), strict=True):
            change = (target - mix) / max(np.linalg.norm(target - mix), 1e-9)
            source = Masker(text, self.lexicon)
            overlap = np.minimum(mix, target).sum()
            cost = _compute_lexicon_cost(source, change) * (1 - overlap)
            states.append(
                _SearchState(source, change, _Candidate(text, cost, overlap), seen={text})
            )
        for number in range(len(settings.ROUNDS)):
            left = [
                x
                for x in states
                if x.best.overlap < settings.ENOUGH_OVERLAP or x.best.cost > settings.ENOUGH_COST
            ]
            if fresh := self._generate(left, target, number):
                mixes = self.predict_mixes([new.text for new in fresh])
                for new, mix in zip(fresh, mixes, strict=True):
                    new.overlap = np.minimum(mix, target).sum()
            for _ in range(settings.PROOFREAD_PER_ROUND):
                self._proofread(left)
        return [state.best.text for state in states]

    def _score(self, candidate: _Candidate) -> float:
        """The logarithm rewards the first part of the way, and the cube the last."""
        reached = np.log(candidate.overlap + 0.1) + candidate.overlap**3
        return self.strength * reached - candidate.cost

    def _generate(
        self, states: list[_SearchState], target: np.ndarray, number: int
    ) -> list[_Candidate]:
        tries = [(state, frame) for state in states for frame in _propose_frames(state, number)]
        frames, fresh = [frame for _, frame in tries], []
        draws, push = settings.ROUNDS[number]
        written = self.writer.fill(frames, np.tile(target, (len(frames), 1)), draws, push)
        for (state, frame), options in zip(tries, written, strict=True):
            for fills, log_probability in options:
                cost = _compute_edit_cost(frame, fills, log_probability, self.lexicon)
                if np.isinf(cost):
                    continue
                text = frame.fill(fills)
                if text in state.seen or _has_new_repeats(text, frame.source):
                    continue
                cost += _compute_lexicon_cost(Masker(text, self.lexicon), state.change)
                new = _Candidate(text, cost)
                if self._score(new) > self._score(state.best):
                    state.seen.add(text)
                    state.waiting.append(new)
                    fresh.append(new)
        return fresh

    def _proofread(self, states: list[_SearchState]) -> None:
        """A sentence's top candidate becomes its best, if it still wins once proofread."""
        pairs = []
        for state in states:
            state.waiting.sort(key=self._score)
            if state.waiting and self._score(state.waiting[-1]) > self._score(state.best):
                pairs.append((state, state.waiting.pop()))
        if pairs and self.proofreader:
            unread = [state for state, _ in pairs if state.fluency_cost is None]
            texts = [state.source.text for state in unread] + [new.text for _, new in pairs]
            costs = iter(_compute_fluency_cost(texts, self.proofreader))
            for state in unread:
                state.fluency_cost = next(costs)
            for state, new in pairs:
                new.cost += max(0, next(costs) - state.fluency_cost)
        for state, new in pairs:
            state.best = max(state.best, new, key=self._score)


def _compute_lexicon_cost(sentence: Masker, change: np.ndarray) -> float:
    """The cost of words that pull the other way ("rude and friendly"), or too weakly this way."""
    pulls = sentence.effects @ change
    opposing = (-pulls - settings.EMOTIONAL_EFFECT).clip(0).sum()
    missing = max(0, settings.WANTED_EFFECT - pulls.sum())
    return settings.COST_PER_OPPOSING_EFFECT * opposing + settings.COST_PER_MISSING_EFFECT * missing


def _propose_frames(state: _SearchState, number: int) -> list[Frame]:
    """Blanks for the words that work against the change; wider ones in later rounds."""
    sentence = state.source
    against = -sentence.effects @ state.change
    marks = sentence.mark_strongest(against, settings.EMOTIONAL_EFFECT, at_least=1)
    kinds = [marks, sentence.widen(marks, 2)]
    if number:
        more = sentence.mark_strongest(against, settings.EMOTIONAL_EFFECT / 2, at_least=number)
        kinds.append(sentence.widen(more, number, 1))
    new_clause = add_clause_blank(
        sentence.make_frame(sentence.mark_strongest(against, settings.EMOTIONAL_EFFECT)),
        SUBJECTS[number % 2],
    )
    return [x for x in dict.fromkeys([*map(sentence.make_frame, kinds), new_clause]) if x.removed]


def _compute_edit_cost(
    frame: Frame, fills: list[str], log_probability: float, lexicon: Lexicon
) -> float:
    """Each word that goes or comes costs a little, and more if it names a thing, not a feeling."""
    new, old = ({*find_words(fold_case(" ".join(x)))} for x in (fills, frame.removed))
    new_clause = not frame.removed[-1]
    if (
        np.isinf(log_probability)
        or (new_clause and not fills[-1])
        or not new <= lexicon.rows.keys()
    ):
        return np.inf
    changed = [lexicon.rows[x] for x in new ^ old if x in lexicon.rows and not is_stop_word(x)]
    neutral = np.maximum(
        0, 1 - np.linalg.norm(lexicon.effects[changed], axis=1) / settings.CLEAR_EFFECT
    )
    lost = max(0, sum(not is_stop_word(x) for x in old) - sum(not is_stop_word(x) for x in new))
    return (
        settings.COST_PER_WORD * len(new ^ old)
        + settings.COST_PER_NEUTRAL_WORD * neutral.sum()
        + settings.COST_PER_LOST_WORD * lost
        + settings.COST_OF_NEW_CLAUSE * new_clause
        - settings.COST_PER_FILL_NAT * log_probability
    )


def _compute_fluency_cost(texts: list[str], proofreader: LanguageModel) -> np.ndarray:
    """By the proofreader. Only a rewrite's excess over its source's means anything."""
    lines = [f"{text}\n" for text in texts]  # a sentence must be able to end there
    nats, tokens = proofreader.negative_log_likelihood(lines)
    return settings.COST_PER_SENTENCE_NAT * (nats - settings.NATS_PER_TOKEN * tokens)


def _has_new_repeats(text: str, source: str) -> bool:
    """Whether it says a word twice that the source does not, or has no word left."""

    def count_repeats(words: list[str]) -> int:
        content_words = [word for word in words if not is_stop_word(word)]
        stems = [word.partition("'")[0] for word in words]  # as in "I I'm"
        return len(content_words) - len({*content_words}) + sum(map(str.__eq__, stems, stems[1:]))

    words = find_bare_words(text)
    return not words or count_repeats(words) > count_repeats(find_bare_words(source))
