"""Train a prior by multi-task LoRA fine-tuning of an encoder, and calibrate it for 8 bits."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional

from emodist.corpus.emotions import BASIC_EMOTIONS
from emodist.hardware import reporting_gpu_memory
from emodist.schedules import learning_rate_factor
from emodist.text.lora import attach_lora, export_lora
from emodist.text.torch_encoder import SentenceEncoder

_MAX_TOKENS = 64
_BASIC_HEADS = [f"six:{emotion}" for emotion in BASIC_EMOTIONS]


def _draw_batches(
    rows: pd.DataFrame, lengths: np.ndarray, counts: Mapping[str, int], size: int, seed: int
) -> list[np.ndarray]:
    """Row numbers. A batch is of one corpus and of like lengths; rare emotions are drawn first."""
    rng, batches = np.random.default_rng(seed), []
    for corpus, count in counts.items():
        of_corpus = np.flatnonzero(rows["corpus"] == corpus)
        mixes = rows.iloc[of_corpus][_BASIC_HEADS].fillna(0).to_numpy()
        mixes = np.column_stack([mixes, ~mixes.any(axis=1)])
        odds = mixes @ (mixes.sum(axis=0) + 1) ** -1.0
        for done in range(0, count, len(of_corpus)):
            drawn = rng.choice(
                of_corpus, min(len(of_corpus), count - done), replace=False, p=odds / odds.sum()
            )
            drawn = drawn[np.argsort(lengths[drawn] + rng.random(len(drawn)))]
            batches += np.array_split(drawn, -(-len(drawn) // size))
    return [batches[i] for i in rng.permutation(len(batches))]


@reporting_gpu_memory()
def train_prior(
    encoder: SentenceEncoder,
    rows: pd.DataFrame,
    *,
    counts: Mapping[str, int],
    rank: int,
    batch_size: int,
    learning_rate: float,
    seed: int,
    frozen_layers: int = 0,
    progress: Callable[[int], object] = lambda rows: None,
) -> tuple[dict[str, np.ndarray], list[str]]:
    """The prior's arrays and the names of its heads. `encoder` is left with the LoRA update in it.

    `counts` says how many rows of each corpus are seen, repeats included. The lowest
    `frozen_layers` get no update, and so need no backward pass.
    """
    torch.manual_seed(seed)
    heads = [*_BASIC_HEADS, *sorted(rows.columns.drop(["corpus", "text", *_BASIC_HEADS]))]
    model, prompt, six = encoder.model, encoder.prompt, len(_BASIC_HEADS)
    device = model.device
    ids = model.tokenizer(
        [prompt + x for x in rows["text"]], truncation=True, max_length=_MAX_TOKENS
    )
    lengths = np.array([len(binary_losses) for binary_losses in ids["input_ids"]])
    batches = _draw_batches(rows, lengths, counts, batch_size, seed)
    targets = torch.tensor(rows[heads].to_numpy(np.float32), device=device)

    def embed(batch: np.ndarray) -> Tensor:
        tokens = model.tokenizer.pad({name: [ids[name][i] for i in batch] for name in ids})
        inputs = {name: torch.tensor(x, device=device) for name, x in tokens.items()}
        return model(inputs)["sentence_embedding"]

    # Dropout stays off: no row is seen more than twice, and it is slow on a CPU.
    model.eval().requires_grad_(False)
    sample = torch.cat([embed(batch) for batch in batches[:16]])
    centre, spread = sample.mean(0), sample.var(0).sum().sqrt() / 8

    layers = {
        name: layer
        for name, layer in model[0].auto_model.named_modules()
        if isinstance(layer, nn.Linear)
        and name.startswith("encoder.layer.")
        and int(name.split(".")[2]) >= frozen_layers
    }
    loras = nn.ModuleList(attach_lora(layer, rank) for layer in layers.values()).to(device)
    output = nn.Linear(len(centre), len(heads), device=device)
    with torch.no_grad():
        output.weight.zero_()
        output.bias.copy_(targets.nanmean(0).logit(1e-3))[:six] = 0
    # A corpus's base rates are a fixed offset, so the shared head does not learn them.
    corpus_bias = torch.zeros(len(rows), six, device=device)
    for corpus in counts:
        seen = np.concatenate([b for b in batches if rows["corpus"].iloc[b[0]] == corpus])
        of_corpus = torch.tensor((rows["corpus"] == corpus).to_numpy(), device=device)
        corpus_bias[of_corpus] = targets[seen, :six].mean(0).log().nan_to_num(-30)

    learned = [*loras.parameters(), *output.parameters()]
    optimiser = torch.optim.AdamW(learned, learning_rate, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: learning_rate_factor(step, len(batches))
    )
    for batch in batches:
        embeddings, wanted = (embed(batch) - centre) / spread, targets[batch]
        logits, known, wanted = output(embeddings), ~wanted.isnan(), wanted.nan_to_num()
        binary_losses = functional.binary_cross_entropy_with_logits(
            logits, wanted, known, reduction="none"
        )
        loss = functional.cross_entropy(logits[:, :six] + corpus_bias[batch], wanted[:, :six])
        loss = loss + binary_losses[:, six:].sum(1).mean() / 2
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(learned, 2.0)
        optimiser.step()
        schedule.step()
        progress(len(batch))

    weights = output.weight / spread
    arrays = {"weights": weights, "bias": output.bias - weights @ centre}
    lora = export_lora(dict(zip(layers, loras, strict=True)))  # type: ignore[arg-type]
    return {name: x.detach().cpu().numpy() for name, x in arrays.items()} | lora, heads


def calibrate(
    encoder: SentenceEncoder, texts: list[str]
) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """What `QuantisedEncoder` needs: each layer's input statistics, and the preprocessing."""
    seen: dict[str, list[torch.Tensor]] = defaultdict(list)

    def watch(name: str, layer: torch.nn.Module) -> Any:
        def record(_: object, inputs: tuple[torch.Tensor]) -> None:
            tokens = inputs[0].flatten(0, 1)
            seen[name].append(torch.stack([tokens.mean(0), tokens.abs().amax(0)]))

        return layer.register_forward_pre_hook(record)

    hooks = [
        watch(name, layer)
        for name, layer in encoder.model[0].auto_model.encoder.named_modules(prefix="encoder")
        if isinstance(layer, torch.nn.Linear) and not name.endswith((".key", ".value"))  # as query
    ]
    lengths = [np.linalg.norm(encoder.encode([text])) for text in texts]  # alone: no padding
    for hook in hooks:
        hook.remove()
    arrays = {}
    for name, parts in seen.items():
        means, maxima = torch.stack(parts, dim=1)
        arrays[f"inputs/{name}"] = torch.stack([means.mean(0), maxima.amax(0)]).half().cpu().numpy()
    unit = bool(np.allclose(lengths, 1, atol=1e-3))
    return arrays, {"window": encoder.window, "prompt": encoder.prompt, "unit": unit}
