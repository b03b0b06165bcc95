"""Fifty sweeps of rank-5 CP-ALS, against pyttb (the Tensor Toolbox, which the paper used)."""

import numpy as np
import pyttb

from benchmarks.common import parser, timed
from emodist.meta.cp import cp_als
from emodist.meta.tensor import cooccurrences
from emodist.text.tokens import tokenize

SWEEPS = 50


def main() -> None:
    tensor = cooccurrences(tokenize(parser(__doc__).parse_args().corpus().texts), 5)
    ones = np.column_stack([tensor.word, tensor.partner, tensor.sentence]).astype(np.intp)
    shape = (tensor.n_words, tensor.n_words, tensor.n_sentences)
    theirs = pyttb.sptensor(ones, np.ones((len(ones), 1)), shape)

    ours, result = timed(lambda: cp_als(tensor, rank=5, max_sweeps=SWEEPS, tolerance=0), 21)
    peer, (*_, report) = timed(
        lambda: pyttb.cp_als(theirs, 5, maxiters=SWEEPS, stoptol=0, printitn=0), 5
    )
    print(f"emodist {ours:6.3f} s   {len(result.fits) - 1} sweeps   fit {result.fits[-1]:.4f}")
    print(f"pyttb   {peer:6.3f} s   {report['iters'] + 1} sweeps   fit {report['fit']:.4f}")
    print(f"{peer / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
