"""EmotionModel beside SetFit and plain fine-tuning of the same encoder: KL, and seconds to fit.

A time includes encoding, and not loading. Each fit is appended to `--log`, and is not repeated.
"""

import argparse
import json
import tempfile
import warnings
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from benchmarks import corpora
from benchmarks.common import format_seconds, record, timed
from emodist import EmotionModel
from emodist.corpus.scores import as_distributions
from emodist.evaluation.metrics import mean_metrics
from emodist.text.torch_encoder import SentenceEncoder
from emodist.transfer.backbone import Backbone

PRESETS = {"semeval": "small", "cnn": "small", "eng": "small", "esp": "multilingual"}
TESTED = 400  # rows of each split


def emotion_model(preset, texts, scores, seed):
    model = EmotionModel(preset, random_state=seed)
    model.fit_unchecked(texts[:5], scores[:5])  # loads the encoder
    return partial(model.fit_unchecked, texts, scores), model.predict


def fine_tuning(preset, texts, scores, seed):
    """All the weights, by AdamW on KL divergence: batches of 16, for 10 epochs or 40 steps."""
    encoder = SentenceEncoder(Backbone.from_name(preset, "cpu").name)
    body = torch.nn.Sequential(encoder.model[0], encoder.model[1])  # without the final normalising
    truth = torch.tensor(as_distributions(scores)[1], dtype=torch.float32)
    head = torch.nn.Linear(encoder.encode(["text"]).shape[1], truth.shape[1])
    head.bias.data = (truth.mean(0) + 0.01).log()

    def logits(some):
        return head(body(encoder.model.preprocess(some, encoder.prompt))["sentence_embedding"])

    def fit():
        epochs = max(10, 40 // -(-len(texts) // 16))
        batches = [b for _ in range(epochs) for b in torch.randperm(len(texts)).split(16)]
        groups = [{"params": body.parameters(), "lr": 5e-5}, {"params": head.parameters()}]
        optimiser = torch.optim.AdamW(groups, lr=1e-3, fused=True)
        schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(batches))
        body.train()
        for batch in batches:
            optimiser.zero_grad()
            predicted = logits([texts[i] for i in batch])
            torch.nn.functional.cross_entropy(predicted, truth[batch]).backward()
            optimiser.step()
            schedule.step()

    def predict(some):
        encoder.model.eval()
        order = np.argsort([len(text) for text in some])
        with torch.inference_mode():
            parts = [logits([some[i] for i in rows]) for rows in np.array_split(order, 16)]
        return torch.cat(parts).softmax(1).numpy()[np.argsort(order)]

    return fit, predict


def setfit(preset, texts, scores, seed, steps):
    """Its defaults, on the dominant labels, but for at most `steps` steps."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    name, dominant = Backbone.from_name(preset, "cpu").name, scores.to_numpy().argmax(axis=1)
    model, prompt = SetFitModel.from_pretrained(name), "query: " * ("e5-" in name)
    counts = np.bincount(dominant)
    alike = (counts * (counts + 1) // 2).sum()
    default = -(-2 * max(alike, len(texts) * (len(texts) + 1) // 2 - alike) // 16)
    quiet = {"save_strategy": "no", "report_to": "none", "show_progress_bar": False}
    capped = steps if 0 < steps < default else -1
    settings = TrainingArguments(tempfile.gettempdir(), max_steps=capped, seed=seed, **quiet)
    rows = Dataset.from_dict({"text": [prompt + x for x in texts], "label": dominant.tolist()})

    def predict(some):
        shares = np.zeros((len(some), scores.shape[1]))
        known = model.predict_proba([prompt + x for x in some], as_numpy=True)
        shares[:, model.model_head.classes_] = known
        # A label that was never dominant would get 0, and an endless KL.
        return (len(texts) * shares + 1) / (len(texts) + scores.shape[1])

    return Trainer(model, settings, rows).train, predict


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", nargs="+", default=list(PRESETS))
    parser.add_argument("--labels", nargs="+", type=int, default=[25, 125])
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--setfit-steps", type=int, default=80, help="0: its default, some 700")
    parser.add_argument("--log", type=Path, default=Path("data/peers.jsonl"))
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    methods = {
        "emodist": emotion_model,
        "fine-tuning": fine_tuning,
        f"setfit {options.setfit_steps}": partial(setfit, steps=options.setfit_steps),
    }
    options.log.touch()
    rows = [json.loads(line) for line in options.log.read_text().splitlines()]
    for number, corpus, count in product(range(options.splits), options.corpora, options.labels):
        texts, scores = corpora.read(corpus)
        seed, labelled, test = corpora.splits(count)[number]
        for name, method in methods.items():
            row = {"corpus": corpus, "labels": count, "method": name, "seed": seed}
            if any(row.items() <= done.items() for done in rows):
                continue
            torch.manual_seed(seed)
            fit, predict = method(
                PRESETS[corpus], list(texts[labelled]), scores.iloc[labelled], seed
            )
            row["seconds"] = timed(fit)[0]
            truth = as_distributions(scores)[1][test[:TESTED]]
            row["kl"] = mean_metrics(truth, predict(list(texts[test[:TESTED]])))["kl"]
            rows.append(row)
            with options.log.open("a") as log:
                print(json.dumps(row), file=log)
    table = pd.DataFrame(rows).pivot_table(["kl", "seconds"], ["corpus", "labels"], "method")

    def describe(corpus, count):
        kl, seconds = (table.loc[corpus, count][x][list(methods)] for x in ("kl", "seconds"))
        cells = [f"{x:.3f}, {format_seconds(y)}" for x, y in zip(kl, seconds, strict=True)]
        return [corpora.TITLES[corpus], count, *cells, round(seconds[1:].min() / seconds.iloc[0])]

    header = ["Corpus", "Labels", "emodist", "Fine-tuning", "SetFit", "Times as fast as the faster"]
    record("peers", header, (describe(*x) for x in product(options.corpora, options.labels)))


if __name__ == "__main__":
    main()
