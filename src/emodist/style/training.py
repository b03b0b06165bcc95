"""One training loop for both models. A run that goes on from its checkpoint ends the same."""

import hashlib
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor, nn
from tqdm import tqdm

from emodist.errors import InputError
from emodist.files import replacing

CHECKPOINT_SECONDS = 30.0

Terms = dict[str, Tensor]  # `loss` is minimised; the others are only recorded


def has_bfloat16(device: torch.device) -> bool:
    """In hardware. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return any(map(torch.cpu.get_capabilities().get, ["avx512_bf16", "amx_bf16"]))


def fast_precision(device: torch.device) -> AbstractContextManager:
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))


class Checkpoint(NamedTuple):
    path: Path
    identity: str  # of the data and the settings; a file of any other is not resumed

    @classmethod
    def of(cls, path: Path, parts: Iterable[bytes]) -> "Checkpoint":
        digests = b"".join(hashlib.sha256(part).digest() for part in parts)
        return cls(path, hashlib.sha256(digests).hexdigest())

    def write(self, optimiser: torch.optim.Optimizer, history: list[dict[str, float]]) -> None:
        tensors = {"history": torch.tensor([[*row.values()] for row in history])}
        for number, weights in enumerate(_weights(optimiser)):
            state = {"weights": weights.detach(), **optimiser.state[weights]}
            tensors |= {f"{number}/{name}": x.contiguous() for name, x in state.items()}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self.path) as partial:
            save_file(tensors, partial, {"identity": self.identity, "terms": " ".join(history[0])})

    def restore(self, optimiser: torch.optim.Optimizer) -> list[dict[str, float]]:
        """The history so far."""
        if not self.path.exists():
            return []
        try:
            with safe_open(self.path, "pt") as file:
                about, names = file.metadata(), file.keys()
                tensors = {name: file.get_tensor(name).clone() for name in names}
            same = about["identity"] == self.identity
        except Exception as error:  # the library's own error has no narrower base
            raise InputError(f"{self.path} is not a checkpoint, so it is left as it is.") from error
        if not same:
            return []
        history, weights = tensors.pop("history").tolist(), _weights(optimiser)
        for key, values in tensors.items():
            number, name = key.split("/")
            if name == "weights":
                weights[int(number)].data.copy_(values)
            else:
                optimiser.state[weights[int(number)]][name] = values.to(weights[0].device)
        return [dict(zip(about["terms"].split(), row, strict=True)) for row in history]


def _weights(optimiser: torch.optim.Optimizer) -> list[Tensor]:
    return [weights for group in optimiser.param_groups for weights in group["params"]]


def train(
    terms_at: Callable[[int, np.random.Generator], Terms],
    weights: list[nn.Parameter],
    *,
    steps: int,
    learning_rate: float,
    seed: int,
    checkpoint: Checkpoint | None,
) -> pd.DataFrame:
    """Adam, with a short warm-up and a fall to 0 over the second half. A row of terms a step."""
    optimiser = torch.optim.Adam(weights, learning_rate, betas=(0.9, 0.98), fused=True)
    if checkpoint:  # other word vectors give other weights to start from
        start = (x.detach().cpu().numpy().tobytes() for x in weights)
        checkpoint = Checkpoint.of(checkpoint.path, [checkpoint.identity.encode(), *start])
    history = checkpoint.restore(optimiser) if checkpoint else []
    saved, done = time.monotonic(), len(history)
    bar = {"initial": done, "total": steps, "delay": 3, "leave": False, "disable": None}
    for step in tqdm(range(done, steps), "Training", **bar):
        # Each step has its own seed, so a checkpoint needs no generator's state.
        rng = np.random.default_rng([seed, step])
        torch.manual_seed(rng.integers(2**62))
        with fast_precision(weights[0].device):
            terms = terms_at(step, rng)
        optimiser.zero_grad()
        terms["loss"].backward()
        nn.utils.clip_grad_norm_(weights, 5.0, foreach=True)
        pace = min((step + 1) / 20, 1, 2 * (1 - step / steps))
        optimiser.param_groups[0]["lr"] = learning_rate * pace
        optimiser.step()
        history.append({name: value.item() for name, value in terms.items()})
        if checkpoint and time.monotonic() - saved >= CHECKPOINT_SECONDS:
            checkpoint.write(optimiser, history)
            saved = time.monotonic()
    return pd.DataFrame(history)
