"""One training loop for both models. A run that goes on from its checkpoint ends the same."""

import hashlib
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.optim import Adam, Optimizer
from tqdm import tqdm

from emodist.errors import InputError
from emodist.files import atomic_write
from emodist.hardware import mixed_precision
from emodist.schedules import learning_rate_factor
from emodist.style.muon import Muon

CHECKPOINT_SECONDS = 30.0

LossTerms = dict[str, Tensor]  # `loss` is minimised; the others are only recorded


class Checkpoint(NamedTuple):
    path: Path
    identity: str  # of the data and the settings; a file of any other is not resumed

    @classmethod
    def for_run(cls, path: Path, parts: Iterable[bytes]) -> "Checkpoint":
        digests = b"".join(hashlib.sha256(part).digest() for part in parts)
        return cls(path, hashlib.sha256(digests).hexdigest())

    def write(self, optimisers: list[Optimizer], history: list[dict[str, float]]) -> None:
        tensors = {"history": torch.tensor([[*row.values()] for row in history])}
        for number, (weights, state) in enumerate(_list_states(optimisers)):
            saved = {"weights": weights.detach(), **state}
            tensors |= {f"{number}/{name}": x.contiguous() for name, x in saved.items()}
        with atomic_write(self.path) as partial:
            save_file(tensors, partial, {"identity": self.identity, "terms": " ".join(history[0])})

    def restore(self, optimisers: list[Optimizer]) -> list[dict[str, float]]:
        """The history so far."""
        if not self.path.exists():
            return []
        try:
            with safe_open(self.path, "pt") as file:
                metadata, names = file.metadata(), file.keys()
                tensors = {name: file.get_tensor(name).clone() for name in names}
            same = metadata["identity"] == self.identity
        except Exception as error:  # the library's own error has no narrower base
            raise InputError(f"{self.path} is not a checkpoint, so it is left as it is.") from error
        if not same:
            return []
        history, states = tensors.pop("history").tolist(), _list_states(optimisers)
        for key, values in tensors.items():
            number, name = key.split("/")
            weights, state = states[int(number)]
            if name == "weights":
                weights.data.copy_(values)
            else:
                state[name] = values.to(weights.device)
        return [dict(zip(metadata["terms"].split(), row, strict=True)) for row in history]


def _list_states(optimisers: list[Optimizer]) -> list[tuple[Tensor, dict[str, Tensor]]]:
    return [(x, each.state[x]) for each in optimisers for x in each.param_groups[0]["params"]]


def train(
    compute_losses: Callable[[int, np.random.Generator], LossTerms],
    weights: list[nn.Parameter],
    *,
    steps: int,
    learning_rate: float,
    seed: int,
    checkpoint: Checkpoint | None,
    by_muon: Sequence[Tensor] = (),
) -> pd.DataFrame:
    """Minimise `loss` by Adam, or some `weights` `by_muon`. It returns each term, a row a step."""
    by_adam = [x for x in weights if all(x is not y for y in by_muon)]
    optimisers = [
        Adam(by_adam, learning_rate, betas=(0.9, 0.98), fused=True),
        Muon(list(by_muon), learning_rate),
    ]
    if checkpoint:  # other word vectors give other weights to start from
        start = (x.detach().cpu().numpy().tobytes() for x in weights)
        checkpoint = Checkpoint.for_run(checkpoint.path, [checkpoint.identity.encode(), *start])
    history = checkpoint.restore(optimisers) if checkpoint else []
    saved, done = time.monotonic(), len(history)
    bar = {"initial": done, "total": steps, "delay": 3, "leave": False, "disable": None}
    for step in tqdm(range(done, steps), "Training", **bar):
        # Each step has its own seed, so a checkpoint needs no generator's state.
        rng = np.random.default_rng([seed, step])
        torch.manual_seed(rng.integers(2**62))
        with mixed_precision(weights[0].device):
            terms = compute_losses(step, rng)
        terms["loss"].backward()
        nn.utils.clip_grad_norm_(weights, 5.0, foreach=True)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = learning_rate * learning_rate_factor(step, steps)
            optimiser.step()
            optimiser.zero_grad()
        history.append({name: value.item() for name, value in terms.items()})
        if checkpoint and time.monotonic() - saved >= CHECKPOINT_SECONDS:
            checkpoint.write(optimisers, history)
            saved = time.monotonic()
    return pd.DataFrame(history)
