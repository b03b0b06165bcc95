"""Measure what an encoder's layers take in, so that it can run in 8 bits."""

from collections import defaultdict
from typing import Any

import numpy as np
import torch

from emodist.text.torch_encoder import SentenceEncoder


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
    reading = {"window": encoder.window, "prompt": encoder.prompt, "unit": unit}
    return arrays, reading | {"layers": encoder.record.config.layers}
