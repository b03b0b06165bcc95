"""Of many ways to blank and fill a sentence, the one that changes its emotion and little else."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from emodist.style.infill import costs
from emodist.style.infill.frames import EMOTIONAL, SUBJECTS, Frame, Sentence, with_remark
from emodist.style.infill.lexicon import Lexicon
from emodist.style.infill.writer import Writer
from emodist.style.pretrained import LanguageModel

# The draws and the push of each round. Later rounds try harder, on the sentences that are left.
_ROUNDS = [((0,), 1.5), ((0, 1), 2.5), ((2, 3, 4), 3.0)]
_NEAR_ENOUGH, _CHEAP_ENOUGH = 0.85, 0.8
_PROOFREAD = 2  # candidates of a sentence in a round, at most


@dataclass
class _Candidate:
    text: str
    cost: float
    nearness: float = 1  # the overlap of its mix with the target; perfect until it has been read


@dataclass
class _Job:
    source: Sentence
    change: np.ndarray  # from its mix toward the target, at unit length
    best: _Candidate
    waiting: list[_Candidate] = field(default_factory=list)
    seen: set[str] = field(default_factory=set)
    oddness: float | None = None


class Search(NamedTuple):
    """Three models in turn, each slower than the last, see only what could still win."""

    lexicon: Lexicon
    writer: Writer
    mix_of: Callable[[list[str]], np.ndarray]
    proofreader: LanguageModel | None
    strength: float

    def rewrite(self, texts: list[str], target: np.ndarray) -> list[str]:
        """A text competes with its rewrites, and so stays if it has the `target` mix already."""
        jobs = []
        for text, mix in zip(texts, self.mix_of(texts), strict=True):
            change = (target - mix) / max(np.linalg.norm(target - mix), 1e-9)
            source = Sentence(text, self.lexicon)
            nearness = np.minimum(mix, target).sum()
            unchanged = _Candidate(text, _leftovers(source, change) * (1 - nearness), nearness)
            jobs.append(_Job(source, change, unchanged, seen={text}))
        for number in range(len(_ROUNDS)):
            left = [
                x for x in jobs if x.best.nearness < _NEAR_ENOUGH or x.best.cost > _CHEAP_ENOUGH
            ]
            if fresh := self._write(left, target, number):
                for new, mix in zip(fresh, self.mix_of([x.text for x in fresh]), strict=True):
                    new.nearness = np.minimum(mix, target).sum()
            for _ in range(_PROOFREAD):
                self._promote(left)
        return [job.best.text for job in jobs]

    def _merit(self, candidate: _Candidate) -> float:
        """The logarithm rewards the first part of the way, and the cube the last."""
        reached = np.log(candidate.nearness + 0.1) + candidate.nearness**3
        return self.strength * reached - candidate.cost

    def _write(self, jobs: list[_Job], target: np.ndarray, number: int) -> list[_Candidate]:
        tries = [(job, frame) for job in jobs for frame in _frames(job, number)]
        frames, fresh = [frame for _, frame in tries], []
        written = self.writer.fill(frames, np.tile(target, (len(frames), 1)), *_ROUNDS[number])
        for (job, frame), options in zip(tries, written, strict=True):
            for fills, log_probability in options:
                if np.isinf(cost := costs.of_change(frame, fills, log_probability, self.lexicon)):
                    continue
                text = frame.filled(fills)
                if text in job.seen or costs.stutters(text, frame.source):
                    continue
                new = _Candidate(text, cost + _leftovers(Sentence(text, self.lexicon), job.change))
                if self._merit(new) > self._merit(job.best):
                    job.seen.add(text)
                    job.waiting.append(new)
                    fresh.append(new)
        return fresh

    def _promote(self, jobs: list[_Job]) -> None:
        """Each job's most promising candidate becomes its best, if it still wins once proofread."""
        pairs = []
        for job in jobs:
            job.waiting.sort(key=self._merit)
            if job.waiting and self._merit(job.waiting[-1]) > self._merit(job.best):
                pairs.append((job, job.waiting.pop()))
        if pairs and self.proofreader:
            unread = [job for job, _ in pairs if job.oddness is None]
            texts = [job.source.text for job in unread] + [new.text for _, new in pairs]
            oddness = iter(costs.of_oddness(texts, self.proofreader))
            for job in unread:
                job.oddness = next(oddness)
            for job, new in pairs:
                new.cost += max(0, next(oddness) - job.oddness)
        for job, new in pairs:
            job.best = max(job.best, new, key=self._merit)


def _leftovers(sentence: Sentence, change: np.ndarray) -> float:
    """The cost of words that pull the other way ("rude and friendly"), or too weakly this way."""
    pulls = sentence.effects @ change
    return 2 * (-pulls - EMOTIONAL).clip(0).sum() + max(0, 0.6 - pulls.sum()) / 2


def _frames(job: _Job, number: int) -> list[Frame]:
    """Blanks for the words that work against the change; wider ones in later rounds."""
    sentence = job.source
    against = -sentence.effects @ job.change
    marks = sentence.strongest(against, EMOTIONAL, at_least=1)
    kinds = [marks, sentence.widened(marks, 2)]
    if number:
        more = sentence.strongest(against, EMOTIONAL / 2, at_least=number)
        kinds.append(sentence.widened(more, number, 1))
    remark = with_remark(
        sentence.frame(sentence.strongest(against, EMOTIONAL)), SUBJECTS[number % 2]
    )
    return [x for x in dict.fromkeys([*map(sentence.frame, kinds), remark]) if x.removed]
