"""How far the rating has come, and what the ratings so far are worth."""

import multiprocessing
import signal
import threading
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import compress
from multiprocessing.connection import Connection
from typing import NamedTuple

import numpy as np
import pandas as pd
from tqdm import tqdm

from emodist.analysis.sampling import ROW
from emodist.corpus.ratings import Ratings, gather_ratings
from emodist.corpus.tables import Table
from emodist.errors import InputError
from emodist.evaluation.agreement import (
    Agreement,
    describe_faults,
    describe_model,
    find_disputed,
    measure_agreement,
)
from emodist.rating.questionnaire import RATER, STATUS, Questionnaire
from emodist.rating.store import COMPLETED, SKIPPED, Store

_DISPUTED = 5


class Tally(NamedTuple):
    rated: int  # rows of the sample
    drawn: int
    raters: dict[str, tuple[int, int]]  # how many each has rated and skipped


@dataclass(frozen=True)
class Assessment:
    """What `evaluate` would say now."""

    labels: pd.DataFrame | None  # as in a `Study`
    findings: list[str]  # about the model, or why there is none
    agreement: Agreement | None = None
    faults: list[str] = field(default_factory=list)
    against_rater: str | None = None
    disputed: dict[str, pd.DataFrame] = field(default_factory=dict)  # each text's ratings


def tally(store: Store) -> Tally:
    ratings = store.read_ratings()
    counts = ratings.value_counts([RATER, STATUS]).to_dict()
    names = dict.fromkeys([*store.read_settings()["raters"], *ratings[RATER]])
    return Tally(
        ratings[ratings[STATUS] == COMPLETED][ROW].nunique(),
        len(store.read_sample()),
        {x: (counts.get((x, COMPLETED), 0), counts.get((x, SKIPPED), 0)) for x in names},
    )


class Assessor:
    """It encodes each text once, however often it is asked."""

    def __init__(self, store: Store) -> None:
        from emodist.transfer.backbone import choose_encoder

        self.store, self.settings = store, store.read_settings()
        sample = [*store.read_sample().values()]
        self._encoder = self.settings.get("encoder") or choose_encoder(sample)[0]
        self._embeddings: dict[str, np.ndarray] = {}

    def assess(self) -> Assessment:
        from emodist.evaluation.cross_validation import MIN_ROWS

        questionnaire, table = Questionnaire.from_settings(self.settings), self.store.read_ratings()
        too_few = f"The model is first tested when {MIN_ROWS} texts are rated."
        if not (table[STATUS] == COMPLETED).any():
            return Assessment(None, [too_few])
        try:
            ratings = gather_ratings([Table("the ratings", table, layout=questionnaire.layout)])
        except InputError as error:
            return Assessment(None, [too_few if len(table) < MIN_ROWS else str(error)])

        labels, findings, predicted = None, [too_few], None
        if len(ratings.texts) >= MIN_ROWS:
            try:
                labels, findings, predicted = self._test_model(ratings, questionnaire)
            except (InputError, OSError) as error:  # such as an encoder that cannot be fetched
                findings = [f"The model cannot be tested yet. {error}"]
        if not (agreement := measure_agreement(ratings.by_rater, predicted)):
            return Assessment(labels, findings)
        scores = ratings.by_rater + questionnaire.floor
        disputed = {ratings.texts[x]: scores.loc[x] for x in find_disputed(scores, _DISPUTED)}
        faults, verdict = describe_faults(agreement), describe_model(agreement)
        return Assessment(labels, findings, agreement, faults, verdict, disputed)

    def _test_model(
        self, ratings: Ratings, questionnaire: Questionnaire
    ) -> tuple[pd.DataFrame, list[str], pd.DataFrame]:
        from emodist.evaluation.cross_validation import CrossValidation
        from emodist.evaluation.study import study_scores
        from emodist.transfer.model import EmotionModel

        seed, floor = self.settings["seed"], questionnaire.floor
        model = EmotionModel(self._encoder, random_state=seed, **ratings.scale._asdict())
        backbone = model.make_backbone()
        readable = backbone.check_readable(ratings.texts)
        texts, scores = [*compress(ratings.texts, readable)], ratings.scores[readable]
        if new := [text for text in texts if text not in self._embeddings]:
            self._embeddings |= zip(new, backbone.embed(new), strict=True)
        model.set_params(features=lambda texts: np.array([self._embeddings[x] for x in texts]))

        data = CrossValidation(texts, scores, seed)
        data.require_enough_groups()
        model.fit_unchecked(texts, scores)
        predict = partial(model.predict_split_scores, texts, scores.to_numpy())
        study = study_scores("transfer", data, floor, predict)
        positions = np.flatnonzero(readable)[data.folds.tested]
        return study.labels, study.findings, study.predicted.set_axis(positions)


class Monitor:
    """An `Assessor` in a process of its own, where a refit cannot hold up a rater's next text.

    It starts when it is first asked, and works only while it is being asked.
    """

    def __init__(self, store: Store) -> None:
        self._store, self._lock = store, threading.Lock()
        self._connection: Connection | None = None
        self._latest: Assessment | None = None
        self._asked_at, self._is_busy = -1, False

    def poll(self) -> tuple[Assessment | None, bool]:
        """The latest assessment, without waiting; and whether it has all the ratings."""
        with self._lock:
            try:
                if self._connection and self._connection.poll():
                    self._latest, self._is_busy = self._connection.recv(), False
                if not self._is_busy and self._asked_at != (saves := self._store.count_saves()):
                    self._connection = self._connection or self._start()
                    self._asked_at, self._is_busy = saves, True
                    self._connection.send(None)
            except (EOFError, OSError):  # it has died. The next rating starts another
                self._connection, self._is_busy = None, False
                self._latest = Assessment(None, ["The test of the model failed. Rating goes on."])
            return self._latest, not self._is_busy

    def _start(self) -> Connection:
        # Unlike a pool's worker, this one sees its pipe close, and ends, if the server is killed.
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        with theirs:
            context.Process(target=_answer, args=(self._store, theirs), daemon=True).start()
        return ours


def _answer(store: Store, connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server
    warnings.simplefilter("ignore")  # `fit` will give them once, and not at every rating
    tqdm.set_lock(threading.RLock())  # its own is a semaphore, reported as leaked at the end
    assessor = Assessor(store)
    with suppress(EOFError, ConnectionError):
        while True:
            connection.recv()
            connection.send(assessor.assess())
