"""Time and peak memory of EDLMeta as the corpus grows, each size in a process of its own."""

import resource
from concurrent.futures import ProcessPoolExecutor

from benchmarks.common import format_seconds, record, synthetic, timed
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
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        costs = [pool.submit(measure, *size).result() for size in SIZES]
    first = sum(costs[0][:2])
    rows = (
        [
            *(f"{x:,}" for x in size),
            *map(format_seconds, times),
            f"{sum(times) / first:.1f}",
            f"{peak:.2f} GB",
        ]
        for size, (*times, peak) in zip(SIZES, costs, strict=True)
    )
    header = ["Texts", "Labelled", "Tokens a text", "`fit`", "`predict`", "Against the first row"]
    record("scale", [*header, "Peak memory"], rows)


if __name__ == "__main__":
    main()
