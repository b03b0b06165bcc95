"""Check and time all that runs on a GPU. It stops at the first check that fails.

It needs no network, no corpus and, of emodist's libraries, only torch, transformers, NumPy, SciPy,
pandas and scikit-learn; and sentence-transformers, to be timed against. So the texts and the
encoder's weights are random. With the argument `toy` it is tiny, runs on the CPU too, and records
nothing.
"""

import sys
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np
import torch
from safetensors.numpy import load, save
from transformers import BertConfig, BertModel, BertTokenizer

from benchmarks.common import (
    describe_machine,
    format_seconds,
    load_oracle,
    record,
    synthetic,
    timed,
)
from emodist.evaluation.splits import make_splits
from emodist.hardware import pick_device
from emodist.meta.adaptation import adapt_and_predict, draw_batches
from emodist.meta.cnn import CNN
from emodist.meta.cp import cp_als
from emodist.meta.maml import MAMLSettings, Problem, meta_train
from emodist.meta.tasks import find_neighbours, make_tasks
from emodist.meta.tensor import count_cooccurrences
from emodist.style.training import train
from emodist.style.vae.data import BatchSampler, Vocabulary
from emodist.style.vae.losses import LossWeights, VAELoss
from emodist.style.vae.network import Architecture, VAENetwork
from emodist.text.record import EncoderConfig, Record
from emodist.text.tokens import tokenize
from emodist.text.torch_bert import TorchBert

Rows = Iterator[tuple[str, str]]
ADAPTATION = {"epochs": 5, "batch_size": 10, "dropout": 0.5}
PAPER = MAMLSettings((3, 4, 5), 100, 0.5, 0.7, 1000, 5, 0.01, 0.1, 1)


class Size(NamedTuple):
    splits: int
    sentences: int
    iterations: int
    texts: int  # for the encoder
    width: int  # of the encoder
    vae_steps: int


FULL, TOY = Size(10, 1250, 1000, 50_000, 384, 200), Size(2, 220, 2, 40, 24, 4)


class Study:
    """Splits of a corpus, as the pipeline has them before meta-training."""

    def __init__(self, size: Size) -> None:
        texts, self.truth, vectors = synthetic(size.sentences)
        tokens, self.splits = tokenize(texts), make_splits(len(texts), 10, range(size.splits))
        self.corpus = tokens, vectors.lookup(tokens.words)
        tensor = count_cooccurrences(tokens, 5)
        self.points = cp_als(tensor, rank=5, max_sweeps=20, tolerance=1e-4).sentence_factors
        self.problems = [
            Problem(rows, self.truth[rows], make_tasks(self.points[rows], 20, seed), seed)
            for seed, rows, _ in self.splits
        ]

    def train(self, settings: MAMLSettings) -> list[CNN]:
        models = meta_train(*self.corpus, self.problems, settings, "auto")
        models[-1].filters.bias.cpu()  # waits for the GPU to finish
        return models

    def list_inputs(self, split: int, count: int | None = None) -> tuple[np.ndarray, ...]:
        rows, test = self.splits[split].labelled, self.splits[split].test[:count]
        near = find_neighbours(self.points[rows], self.points[test], 20)
        return rows, self.truth[rows], test, near

    def predict(self, cnn: CNN, split: int, count: int | None = None) -> np.ndarray:
        plan = ADAPTATION | {"inner_rate": PAPER.inner_rate, "kl_weight": PAPER.kl_weight}
        inputs = self.list_inputs(split, count)
        return adapt_and_predict(cnn, *self.corpus, *inputs, **plan, seed=split)


def compare(title: str, found: np.ndarray, expected: np.ndarray, limit: float) -> tuple[str, str]:
    np.testing.assert_allclose(found, expected, rtol=0, atol=limit, err_msg=title)
    return title, f"differs by {np.abs(found - expected).max():.0e}".replace("0e+00", "0")


def check_edl_meta(size: Size) -> Rows:
    study = Study(size)
    oracle = load_oracle()(*study.corpus, pad_to=study.corpus[0].lengths.max() + 5)
    schedule = list(draw_batches(20, 300, **ADAPTATION, seed=0))
    for order in 1, 2:
        settings = PAPER._replace(iterations=min(size.iterations, 10), order=order)
        weights = oracle.meta_train(study.problems[0], settings)
        inputs = study.list_inputs(0, 3)
        expected = oracle.adapt_and_predict(weights, *inputs, schedule, settings.inner_rate)
        found = study.predict(study.train(settings)[0], 0, 3)
        yield compare(f"EDL-Meta of order {order}, against plain autograd", found, expected, 1e-4)

    settings = PAPER._replace(iterations=size.iterations)
    first = [study.predict(x, split) for split, x in enumerate(study.train(settings))]
    training, models = timed(lambda: study.train(settings), 3)
    adapting, again = timed(lambda: [study.predict(x, split) for split, x in enumerate(models)], 3)
    yield compare("EDL-Meta with the same seed twice", np.array(again), np.array(first), 0)
    on_cpu = CNN.from_arrays(load(save(models[0].to_arrays())), torch.device("cpu"))
    found = study.predict(on_cpu, 0, 20)
    yield compare("EDL-Meta saved, and loaded on the CPU", found, first[0][:20], 1e-3)
    yield f"{size.splits} splits: meta-training", format_seconds(training)
    yield f"{size.splits} splits: adaptation", format_seconds(adapting)


def check_encoder(size: Size) -> Rows:
    """In the shape of e5-small-v2, with all its layers."""
    texts = synthetic(size.texts, mean_length=19).texts.tolist()
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *(f"w{n}" for n in range(20_000))]
    with tempfile.TemporaryDirectory(suffix="bert") as folder:
        config = BertConfig(hidden_size=size.width, intermediate_size=4 * size.width)
        BertModel(config).save_pretrained(folder)
        BertTokenizer({word: i for i, word in enumerate(words)}).save_pretrained(folder)
        source = Record(folder, config=EncoderConfig(unit=True, window=512))
        encoder, exact = TorchBert(source, {}), TorchBert(source, {}, "cpu")
        found, expected = encoder.encode(texts)[:40], exact.encode(texts[:40])
        yield compare("The encoder in half precision, against the CPU", found, expected, 2e-3)
        ours, _ = timed(lambda: encoder.encode(texts), 3)
        yield "The encoder, texts a second", f"{len(texts) / ours:,.0f}"
        if find_spec("sentence_transformers"):
            from sentence_transformers import SentenceTransformer

            peer = SentenceTransformer(folder, local_files_only=True)
            for title, batch in ("at its defaults", 32), ("in float16, batches of 1,024", 1024):
                peer.encode(texts[: 2 * batch], batch_size=batch)
                theirs, _ = timed(lambda batch=batch: peer.encode(texts, batch_size=batch))
                yield f"Against sentence-transformers {title}", f"{theirs / ours:.1f} times as fast"
                peer.to(encoder.model.dtype)


def check_vae(size: Size) -> Rows:
    texts, mixes, _ = synthetic(size.sentences, mean_length=10)
    vocabulary, device = Vocabulary.from_texts(list(texts), 4000, True), pick_device("auto")
    sampler, precisions = BatchSampler(vocabulary, list(texts), mixes), set()

    def run() -> np.ndarray:
        torch.manual_seed(0)
        network = VAENetwork(Architecture(len(vocabulary.words), 6, 256, 1, 1, False, True))
        network.decoder.register_forward_hook(lambda _, __, out: precisions.add(out[0].dtype))
        losses = VAELoss(network, sampler, "entropy", LossWeights(10, 40, 10)).to(device)
        history = train(
            lambda _, rng: losses(sampler.draw(128, rng, device), 0.003, 0.1),
            list(losses.parameters()),
            steps=size.vae_steps,
            learning_rate=0.003,
            seed=0,
            checkpoint=None,
            by_muon=network.list_inner_matrices(),
        )
        return history["loss"].to_numpy()

    first = run()
    seconds, again = timed(run)
    assert np.isfinite(first).all(), "The VAE's loss is not finite"
    assert torch.float16 not in precisions, "The VAE's gradients may underflow"
    yield compare("The VAE's loss, with the same seed twice", again, first, 0)
    yield "A step of the VAE", format_seconds(seconds / size.vae_steps)


def main(scale: str = "full") -> None:
    size = {"full": FULL, "toy": TOY}[scale]
    rows = (row for check in (check_edl_meta, check_encoder, check_vae) for row in check(size))
    if size is TOY:
        print(*(f"{title}: {result}" for title, result in rows), sep="\n")
    elif pick_device("auto").type == "cuda":
        machine = f"one {torch.cuda.get_device_name()}, with {describe_machine()}"
        record("gpu", ["", "Result"], rows, machine)
    else:
        sys.exit("There is no GPU here. The argument `toy` runs the checks on the CPU.")


if __name__ == "__main__":
    main(*sys.argv[1:])
