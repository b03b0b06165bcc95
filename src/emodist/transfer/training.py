"""Learn a prior: a low-rank adapter in an encoder's linear layers, and a head for each target."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional

from emodist.text.encoder import SentenceEncoder
from emodist.transfer.emotions import SIX

_MAX_TOKENS = 64
_SIX = [f"six:{emotion}" for emotion in SIX]


class Adapter(nn.Module):
    """Adds `up @ down` to a layer's weights, without the cost of a gradient for all of them."""

    def __init__(self, layer: nn.Linear, rank: int) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.randn(rank, layer.in_features) / layer.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(layer.out_features, rank))
        layer.register_forward_hook(lambda _, x, y: y + x[0] @ self.down.T @ self.up.T)


def _batches(
    rows: pd.DataFrame, lengths: np.ndarray, counts: Mapping[str, int], size: int, seed: int
) -> list[np.ndarray]:
    """Row numbers. A batch is of one corpus and of like lengths; rare emotions are drawn first."""
    rng, found = np.random.default_rng(seed), []
    for corpus, count in counts.items():
        own = np.flatnonzero(rows["corpus"] == corpus)
        mixes = rows.iloc[own][_SIX].fillna(0).to_numpy()
        mixes = np.column_stack([mixes, ~mixes.any(axis=1)])
        odds = mixes @ (mixes.sum(axis=0) + 1) ** -1.0
        for done in range(0, count, len(own)):
            drawn = rng.choice(own, min(len(own), count - done), replace=False, p=odds / odds.sum())
            drawn = drawn[np.argsort(lengths[drawn] + rng.random(len(drawn)))]
            found += np.array_split(drawn, -(-len(drawn) // size))
    return [found[i] for i in rng.permutation(len(found))]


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
    """The prior's arrays and the names of its heads. `encoder` is left with the adapter in it.

    `counts` says how many rows of each corpus are seen, repeats included. The lowest
    `frozen_layers` get no adapter, and so need no backward pass.
    """
    torch.manual_seed(seed)
    heads = [*_SIX, *sorted(rows.columns.drop(["corpus", "text", *_SIX]))]
    model, prompt, six = encoder.model, encoder.prompt, len(_SIX)
    device = model.device
    ids = model.tokenizer(
        [prompt + x for x in rows["text"]], truncation=True, max_length=_MAX_TOKENS
    )
    lengths = np.array([len(each) for each in ids["input_ids"]])
    batches = _batches(rows, lengths, counts, batch_size, seed)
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
    adapters = nn.ModuleList(Adapter(layer, rank) for layer in layers.values()).to(device)
    output = nn.Linear(len(centre), len(heads), device=device)
    with torch.no_grad():
        output.weight.zero_()
        output.bias.copy_(targets.nanmean(0).logit(1e-3))[:six] = 0
    # Each corpus's own taste among the six is an offset, so the shared head does not learn it.
    tastes = torch.zeros(len(rows), six, device=device)
    for corpus in counts:
        seen = np.concatenate([b for b in batches if rows["corpus"].iloc[b[0]] == corpus])
        own = torch.tensor((rows["corpus"] == corpus).to_numpy(), device=device)
        tastes[own] = targets[seen, :six].mean(0).log().nan_to_num(-30)

    learned = [*adapters.parameters(), *output.parameters()]
    optimiser = torch.optim.AdamW(learned, learning_rate, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 20, 1, 2 * (1 - step / len(batches)))
    )
    for batch in batches:
        embeddings, wanted = (embed(batch) - centre) / spread, targets[batch]
        logits, known, wanted = output(embeddings), ~wanted.isnan(), wanted.nan_to_num()
        each = functional.binary_cross_entropy_with_logits(logits, wanted, known, reduction="none")
        loss = functional.cross_entropy(logits[:, :six] + tastes[batch], wanted[:, :six])
        loss = loss + each[:, six:].sum(1).mean() / 2
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(learned, 2.0)
        optimiser.step()
        schedule.step()
        progress(len(batch))

    arrays = {"weights": output.weight / spread}
    arrays["bias"] = output.bias - arrays["weights"] @ centre
    for name, adapter in zip(layers, adapters, strict=True):
        arrays |= {f"{part}/{name}": x.half() for part, x in adapter.named_parameters()}
    return {name: x.detach().cpu().numpy() for name, x in arrays.items()}, heads
