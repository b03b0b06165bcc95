"""Time and peak memory of EDLMeta as the corpus grows, each size in a process of its own."""

import resource
from concurrent.futures import ProcessPoolExecutor

from benchmarks.common import synthetic, timed
from emodist import EDLMeta

# Texts, labelled texts, mean tokens a text.
SIZES = [(1250, 125, 7), (12_500, 1250, 7), (100_000, 125, 7), (1250, 125, 70)]


def measure(sentences: int, labelled: int, length: int) -> tuple[float, float, float]:
    texts, truth, vectors = synthetic(sentences, length)
    model, new = EDLMeta(vectors, device="cpu"), texts[labelled:]
    fit, _ = timed(lambda: model.fit(texts[:labelled], truth[:labelled], new))
    predict, _ = timed(lambda: model.predict(new))
    return fit, predict, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6  # kB on Linux


def main() -> None:
    print("  texts  labelled  tokens    fit s  predict s   ratio  peak GB")
    base = None
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for sentences, labelled, length in SIZES:
            fit, predict, peak = pool.submit(measure, sentences, labelled, length).result()
            base = base or fit + predict
            print(
                f"{sentences:7}{labelled:10}{length:8}{fit:9.1f}{predict:11.1f}"
                f"{(fit + predict) / base:8.1f}{peak:9.2f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
