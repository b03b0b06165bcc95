"""What `fit` and `evaluate` share, so that on the same rows they reach the same verdict."""

from argparse import Namespace
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from emodist.cli.common import make_backbone, make_method, say, settle_encoder
from emodist.corpus.layout import NONE
from emodist.corpus.ratings import Ratings
from emodist.errors import InputError
from emodist.evaluation.agreement import (
    Agreement,
    describe_faults,
    format_agreement,
    measure_agreement,
)


def make_methods(names: Sequence[str], options: Namespace, ratings: Ratings) -> dict[str, Any]:
    """With an encoder that reads the texts. An option that none of them uses is refused."""
    methods = {name: make_method(name, options) for name in names}
    unused = {
        "--vectors": options.vectors and not _any_takes(methods, "vectors"),
        "--encoder": options.encoder and not _uses_encoder(methods, options),
        "--device": options.device != "auto" and not _any_takes(methods, "device"),
    }
    if refused := [option for option, is_unused in unused.items() if is_unused]:
        raise InputError(
            f"{' and '.join(refused)} would have no effect on {' or '.join(methods)}. "
            "transfer reads --encoder; edl_meta and edl_cnn read --vectors, or else --encoder."
        )
    if _uses_encoder(methods, options):
        settle_encoder(options, ratings.texts + ratings.unlabelled)
    return {name: make_method(name, options) for name in names}


def require_mix_for(method: str, ratings: Ratings) -> None:
    if not ratings.has_mix and method != "transfer":
        raise InputError(
            f"{method} predicts a mix, and these ratings have none: they are one score, or on a "
            "scale that starts below 0. The default method, transfer, learns such scores."
        )


def select_readable_rows(
    ratings: Ratings, methods: Mapping[str, Any], options: Namespace
) -> tuple[list[str], pd.DataFrame]:
    """Without the texts that are not in the encoder's language, of which it warns."""
    if not _uses_encoder(methods, options):
        return ratings.texts, ratings.scores
    readable = make_backbone(options).check_readable(ratings.texts)
    return list(compress(ratings.texts, readable)), ratings.scores[readable]


def select_rows_with_emotion(
    texts: list[str], scores: pd.DataFrame, at_least: int
) -> tuple[list[str], pd.DataFrame]:
    """Those that have a mix to learn and to test on."""
    has_mix = scores.any(axis=1).to_numpy()
    if has_mix.sum() < at_least:
        raise InputError(
            f"This needs at least {at_least} different texts with a score above 0, and there "
            f"are {has_mix.sum()}."
        )
    if left_out := np.count_nonzero(~has_mix):
        say(f"Left out of the mix, as without emotion: {left_out:,} of {len(texts):,}.")
    return list(compress(texts, has_mix)), scores[has_mix]


def share_word_vectors(
    methods: Mapping[str, Any], texts: list[str], options: Namespace, opened: Any = None
) -> None:
    """Look the words up once, for all the folds. A fitted model may have `opened` the vectors."""
    from emodist.text.tokens import tokenize
    from emodist.text.vector_sources import open_vectors
    from emodist.text.vectors import WordTable, lookup_corpus_words

    if on_words := [method for method in methods.values() if hasattr(method, "vectors")]:
        tokens = tokenize(texts)
        matrix = lookup_corpus_words(
            open_vectors(opened or on_words[0].vectors, options.device), tokens
        )
        for method in on_words:
            method.set_params(vectors=WordTable.from_words(tokens.words, matrix))


def report_agreement(ratings: Ratings, predicted: pd.DataFrame | None) -> Agreement | None:
    """`predicted` has out-of-fold scores, by position in `ratings.texts`."""
    if agreement := measure_agreement(ratings.by_rater, predicted):
        print(f"\n{format_agreement(agreement)}")
        column = ratings.layouts[0].rater
        faults = describe_faults(agreement, None if column == NONE else column)
        say(*(f"warning: {fault}" for fault in faults))
    return agreement


def _any_takes(methods: Mapping[str, Any], setting: str) -> bool:
    return any(hasattr(method, setting) for method in methods.values())


def _uses_encoder(methods: Mapping[str, Any], options: Namespace) -> bool:
    return _any_takes(methods, "encoder") or (
        _any_takes(methods, "vectors") and not options.vectors
    )
