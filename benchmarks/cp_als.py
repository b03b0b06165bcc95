"""Fifty sweeps of rank-5 CP-ALS, against pyttb (the Tensor Toolbox, which the paper used)."""

import numpy as np
import pyttb

from benchmarks.common import format_seconds, record, semeval, timed
from emodist.meta.cp import cp_als
from emodist.meta.tensor import count_cooccurrences
from emodist.text.tokens import tokenize

SWEEPS = 50


def main() -> None:
    tensor = count_cooccurrences(tokenize(semeval().texts), 5)
    ones = np.column_stack([tensor.word, tensor.partner, tensor.sentence]).astype(np.intp)
    shape = (tensor.n_words, tensor.n_words, tensor.n_sentences)
    theirs = pyttb.sptensor(ones, np.ones((len(ones), 1)), shape)

    ours, result = timed(lambda: cp_als(tensor, rank=5, max_sweeps=SWEEPS, tolerance=0), 21)
    peer, (*_, report) = timed(
        lambda: pyttb.cp_als(theirs, 5, maxiters=SWEEPS, stoptol=0, printitn=0), 5
    )
    rows = [
        ["emodist", len(result.fits) - 1, f"{result.fits[-1]:.4f}", format_seconds(ours), 1],
        [
            "pyttb",
            report["iters"] + 1,
            f"{report['fit']:.4f}",
            format_seconds(peer),
            round(peer / ours),
        ],
    ]
    record("cp_als", ["", "Sweeps", "Fit", "Time", "Times as long"], rows)


if __name__ == "__main__":
    main()
