"""Generate and rerank: of many ways to fill a sentence's blanks, the best change of emotion."""

from collections.abc import Callable
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from emodist.style.infill import settings
from emodist.style.infill.blanks import (
    Blank,
    drop_negations,
    fill_blanks,
    find_additions,
    find_opinions,
)
from emodist.style.infill.opinions import INCOMING, WORDS
from emodist.style.infill.writer import Writer
from emodist.style.pretrained import LanguageModel
from emodist.style.target import measure_mix_overlap
from emodist.style.words import find_bare_words

Choices = list[tuple[str, float]]  # for one blank, the best first: a word and its cost


class _Candidate(NamedTuple):
    text: str
    cost: float
    overlap: float = 0  # of its mix with the target, once it has been read


class Search:
    """The writer proposes, the reader scores, and the proofreader checks what could still win."""

    def __init__(
        self,
        writer: Writer,
        predict_mixes: Callable[[list[str]], np.ndarray],
        proofreader: LanguageModel | None,
        target: np.ndarray,
        strength: float,
    ) -> None:
        self._writer, self._predict_mixes, self._proofreader = writer, predict_mixes, proofreader
        self._target, self._strength = target, strength
        self._word_overlaps = measure_mix_overlap(predict_mixes(WORDS), target)

    def rewrite(self, texts: list[str]) -> list[str]:
        """A text competes with its rewrites, and so stays unless one is worth its cost."""
        pools = self._read([[_Candidate(text, 0)] for text in texts])
        for pool, new in zip(pools, self._read(self._replace_words(texts)), strict=True):
            pool += new
        short = [x for x in pools if max(x, key=self._score).overlap < settings.ENOUGH_OVERLAP]
        added = self._add_feelings([max(pool, key=self._score) for pool in short])
        for pool, new in zip(short, self._read(added), strict=True):
            pool += new
        least = max(settings.MIN_OVERLAP, settings.MIN_OF_EVEN_SHARE / len(self._target))
        for pool in pools:
            pool[1:] = [x for x in pool[1:] if x.overlap * self._strength >= least]
        return [best.text for best in self._proofread(pools)]

    def _score(self, candidate: _Candidate) -> float:
        """The logarithm rewards the first part of the way, and the cube the last."""
        reached = np.log(candidate.overlap + 0.1) + candidate.overlap**3
        return self._strength * reached - candidate.cost

    def _replace_words(self, texts: list[str]) -> list[list[_Candidate]]:
        """Every opinion word that is not of the target is replaced, or they would clash."""
        drafts = [*map(drop_negations, texts)]
        kept = {
            x for x, y in zip(WORDS, self._word_overlaps, strict=True) if y > settings.KEPT_OVERLAP
        }
        blanks = [[x for x in find_opinions(draft) if x.word not in kept] for draft in drafts]
        pools = []
        for draft, own, choices in zip(drafts, blanks, self._choose(blanks), strict=True):
            pools.append([] if own else [_Candidate(draft, settings.COST_OF_EDITING)])
            for rank in range(settings.CHOICES if own else 0):
                words, costs = zip(*_pick_distinct(choices, rank, draft), strict=True)
                cost = settings.COST_OF_EDITING + np.mean(costs)
                pools[-1].append(_Candidate(fill_blanks(own, words), cost))
        return pools

    def _add_feelings(self, bases: list[_Candidate]) -> list[list[_Candidate]]:
        pools: list[list[_Candidate]]
        additions, pools = [find_additions(base.text) for base in bases], []
        for base, own, choices in zip(bases, additions, self._choose(additions), strict=True):
            clash = -np.log(base.overlap + settings.LEAST_OVERLAP)
            pools.append([])
            for blank, options in zip(own, choices, strict=True):
                cost = base.cost + settings.COST_PER_CLASH_NAT * clash
                cost += settings.COST_OF_CLAUSE * ("remark" in blank.kinds)
                pools[-1] += [
                    _Candidate(fill_blanks([blank], [word]), cost + more)
                    for word, more in options[: settings.CHOICES]
                ]
        return pools

    def _choose(self, blanks: list[list[Blank]]) -> list[list[Choices]]:
        mixes = np.tile(self._target, (len(blanks), 1))
        push = settings.PUSH * np.log(self._word_overlaps + 0.01)
        return _rank_words(self._writer, blanks, mixes, push)

    def _read(self, pools: list[list[_Candidate]]) -> list[list[_Candidate]]:
        mixes = self._predict_mixes([x.text for x in chain(*pools)])
        overlaps = iter(measure_mix_overlap(mixes, self._target))
        return [[x._replace(overlap=next(overlaps)) for x in pool] for pool in pools]

    def _proofread(self, pools: list[list[_Candidate]]) -> list[_Candidate]:
        """Each pool's best. Its first is the source, and only a possible winner is proofread."""
        if not self._proofreader:
            return [max(pool, key=self._score) for pool in pools]
        best, costs = [pool[0] for pool in pools], dict[str, float]()
        waiting = [sorted(pool[1:], key=self._score) for pool in pools]
        for _ in range(settings.PROOFREAD):
            tried = {
                row: pool.pop()
                for row, pool in enumerate(waiting)
                if pool and self._score(pool[-1]) > self._score(best[row])
            }
            unread = sorted(
                {x.text for row in tried for x in (pools[row][0], tried[row])} - {*costs}
            )
            if unread:
                # With a line break, since a sentence must be able to end there.
                nats, tokens = self._proofreader.negative_log_likelihood([f"{x}\n" for x in unread])
                costs.update(zip(unread, nats - settings.NATS_PER_TOKEN * tokens, strict=True))
            for row, new in tried.items():
                excess = max(0, costs[new.text] - costs[pools[row][0].text] - settings.FREE_NATS)
                read = new._replace(cost=new.cost + settings.COST_PER_SENTENCE_NAT * excess)
                best[row] = max(best[row], read, key=self._score)
        return best


def refill_opinions(writer: Writer, texts: list[str], mixes: np.ndarray) -> list[str]:
    """Each text with the opinion words that the writer alone expects, given its mix."""
    blanks = [*map(find_opinions, texts)]
    return [
        fill_blanks(own, [options[0][0] for options in choices]) if own else text
        for text, own, choices in zip(
            texts, blanks, _rank_words(writer, blanks, mixes, 0), strict=True
        )
    ]


def _rank_words(
    writer: Writer, blanks: list[list[Blank]], mixes: np.ndarray, push: np.ndarray | float
) -> list[list[Choices]]:
    """For each blank of each text, the words that may fill it."""
    flat, ranked = [*chain(*blanks)], []
    scores = writer.score_words(flat, np.repeat(mixes, [*map(len, blanks)], axis=0))
    for blank, row in zip(flat, scores, strict=True):
        allowed = _find_incoming(blank.kinds)
        pushed = row + push
        order = allowed[np.argsort(-pushed[allowed], kind="stable")]
        order = order[pushed[order] >= pushed[order[0]] - settings.MAX_NATS_BEHIND]
        ranked.append([(WORDS[x], -settings.COST_PER_FILL_NAT * float(row[x])) for x in order])
    left = iter(ranked)
    return [list(islice(left, len(own))) for own in blanks]


@cache
def _find_incoming(kinds: frozenset[str]) -> np.ndarray:
    return np.flatnonzero([any((word, kind) in INCOMING for kind in kinds) for word in WORDS])


def _pick_distinct(choices: list[Choices], rank: int, text: str) -> Choices:
    """For each blank its word of that rank, or the next that the sentence does not have yet."""
    picked, used = [], set(find_bare_words(text))
    for options in choices:
        unused = [x for x in options if x[0] not in used] or options
        picked.append(unused[min(rank, len(unused) - 1)])
        used.add(picked[-1][0])
    return picked
