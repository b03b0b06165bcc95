"""Train a prior: multi-task LoRA fine-tuning of an encoder, on labels and a teacher's outputs."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional

from emodist.corpus.emotions import BASIC_EMOTIONS
from emodist.hardware import has_bfloat16, mixed_precision, reporting_gpu_memory
from emodist.schedules import learning_rate_factor
from emodist.text.lora import attach_lora, export_lora
from emodist.text.torch_bert import TorchBert
from emodist.transfer.build.rows import KEYS
from emodist.transfer.build.teacher import Teacher

_SIX = len(BASIC_EMOTIONS)
_SPREAD = 8  # the length of a standardised embedding, which sets how fast the heads learn

# Each term's weight in the loss, where the six emotions' cross-entropy has 1. People's labels are
# single ticks, far noisier than a graded rating; but only they say what people call neutral.
_HEAD_WEIGHTS = {"rated": 0.5, "intensity": 1.0, "valence": 1.0, "goemotions:neutral": 0.6}
_TICK_WEIGHT = 0.15
_EMBEDDING_WEIGHT = 1.0
_INVARIANCE_WEIGHT = 3.0


@reporting_gpu_memory()
def train_prior(
    encoder: TorchBert,
    rows: pd.DataFrame,
    drawn: np.ndarray,
    teacher: Teacher | None,
    *,
    epochs: int,
    rank: int,
    frozen_layers: int,
    batch_size: int,
    learning_rate: float,
    seed: int,
    progress: Callable[[int], object] = lambda rows: None,
) -> dict[str, np.ndarray]:
    """The LoRA update, and the `weights` and `bias` of a head for each target in `rows`.

    An epoch is of the rows that are `drawn`. A `teacher` fills in the targets that they lack, and a
    `projection` of the embedding learns to give its own; the heads then read that. The lowest
    `frozen_layers` get no update, and so need no backward pass. `encoder` keeps the update.
    """
    torch.manual_seed(seed)
    model, device, heads = encoder.model, encoder.device, rows.columns.drop(KEYS)
    ids, lengths = encoder.tokenise(rows["text"].iloc[drawn].tolist())
    sets = _number_sets(rows["variant_of"].to_numpy()[drawn])
    rng = np.random.default_rng(seed)
    batches = [b for _ in range(epochs) for b in _make_batches(sets, lengths, batch_size, rng)]
    targets, taught = (
        torch.tensor(x[drawn], device=device) for x in _merge_targets(rows[heads], teacher)
    )
    weights = [
        _HEAD_WEIGHTS.get(x, _HEAD_WEIGHTS.get(x.split(":")[0], _TICK_WEIGHT)) for x in heads
    ]
    head_weights = torch.tensor(weights, device=device)
    invariant = torch.tensor(heads.str.match("six:|intensity"), device=device)

    def embed(batch: np.ndarray) -> Tensor:
        with mixed_precision(device):
            return encoder.embed([ids[i] for i in batch])

    modules = model.encoder.named_modules(prefix="encoder")
    layers = {name: layer for name, layer in modules if isinstance(layer, nn.Linear)}
    if has_bfloat16(device):  # once, or autocast would convert these weights at every step
        nn.ModuleList(layers.values()).bfloat16()
    sample = torch.cat([embed(batch) for batch in batches[:16]])
    centre, scale = sample.mean(0), _SPREAD / sample.var(0).sum().sqrt()

    layers = {name: x for name, x in layers.items() if int(name.split(".")[2]) >= frozen_layers}
    loras = [attach_lora(layer, rank) for layer in layers.values()]
    width = taught.shape[1] or len(centre)
    project = nn.Linear(len(centre), width, bias=False) if teacher else nn.Identity()
    output = nn.Linear(width, len(heads))
    learned = [*nn.ModuleList([*loras, project, output]).to(device).parameters()]
    with torch.no_grad():
        output.weight.zero_()
        output.bias.copy_(targets.nanmean(0).nan_to_num().logit(1e-3))

    optimiser = torch.optim.AdamW(learned, learning_rate, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: learning_rate_factor(step, len(batches))
    )
    for batch in batches:
        embeddings = project((embed(batch) - centre) * scale)
        logits = output(embeddings)
        loss = _label_loss(logits, targets[batch], head_weights)
        loss += _INVARIANCE_WEIGHT * _spread_within_sets(logits[:, invariant], sets[batch])
        if teacher:
            errors = (embeddings / _SPREAD - taught[batch].nan_to_num()) * ~taught[batch].isnan()
            loss += _EMBEDDING_WEIGHT * errors.square().sum()
        optimiser.zero_grad()
        (loss / batch_size).backward()
        nn.utils.clip_grad_norm_(learned, 2.0)
        optimiser.step()
        schedule.step()
        progress(len(batch))
    model.float()

    # The centre and the scale go into the heads, which then read the encoder's own embedding.
    arrays = {"weights": output.weight * scale, "bias": output(project(-centre * scale))}
    if isinstance(project, nn.Linear):
        arrays["projection"] = project.weight
    lora = export_lora(dict(zip(layers, loras, strict=True)))
    return {name: x.detach().cpu().numpy() for name, x in arrays.items()} | lora


def _number_sets(variant_of: np.ndarray) -> np.ndarray:
    """From 0. A set that is drawn twice has two numbers."""
    return np.cumsum(np.diff(variant_of, prepend=variant_of[0]) != 0)


def _make_batches(
    sets: np.ndarray, lengths: np.ndarray, size: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """Positions of rows of like lengths, so that little is padding. A set's rows stay together."""
    mean_lengths = np.bincount(sets, lengths) / np.bincount(sets)
    order = np.argsort((mean_lengths.round() + rng.random(len(mean_lengths)))[sets], kind="stable")
    starts = np.flatnonzero(np.diff(sets[order], prepend=-1))
    cuts = starts[np.flatnonzero(np.diff(starts // size)) + 1]
    batches = np.split(order, cuts)
    return [batches[i] for i in rng.permutation(len(batches))]


def _merge_targets(labels: pd.DataFrame, teacher: Teacher | None) -> tuple[np.ndarray, np.ndarray]:
    """Each row's targets for the heads and for the embedding, with NaN where it has none."""
    targets = labels.to_numpy(np.float32, copy=True)
    if not teacher:
        return targets, np.empty((len(targets), 0), np.float32)
    known, logits = targets[teacher.rows], torch.from_numpy(teacher.logits)
    outputs = torch.hstack([logits[:, :_SIX].softmax(1), logits[:, _SIX:].sigmoid()])
    targets[teacher.rows] = np.where(np.isnan(known), outputs.numpy(), known)
    embeddings = np.full((len(targets), teacher.embeddings.shape[1]), np.nan, np.float32)
    embeddings[teacher.rows] = teacher.embeddings
    return targets, embeddings


def _label_loss(logits: Tensor, targets: Tensor, head_weights: Tensor) -> Tensor:
    """Cross-entropy, summed over the rows: of the six emotions' mix, and of each other head."""
    weights, targets = head_weights * ~targets.isnan(), targets.nan_to_num()
    mix = functional.cross_entropy(logits[:, :_SIX], targets[:, :_SIX], reduction="sum")
    return mix + functional.binary_cross_entropy_with_logits(
        logits[:, _SIX:], targets[:, _SIX:], weights[:, _SIX:], reduction="sum"
    )


def _spread_within_sets(logits: Tensor, sets: np.ndarray) -> Tensor:
    """Counterfactual logit pairing (Garg et al. 2019): the squared distances to each set's mean."""
    same = torch.as_tensor(sets[:, None] == sets, device=logits.device).float()
    return (logits - same @ logits / same.sum(1, keepdim=True)).square().mean(1).sum()
