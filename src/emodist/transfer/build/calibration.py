"""Measure what an encoder's layers take in, so that it can run in 8 bits."""

from collections import defaultdict

import numpy as np
import torch

from emodist.text.torch_bert import TorchBert


def calibrate(encoder: TorchBert, texts: list[str]) -> dict[str, np.ndarray]:
    """The mean and the greatest magnitude of each layer's inputs, which `QuantisedBert` needs."""
    seen: dict[str, list[torch.Tensor]] = defaultdict(list)

    def watch(name: str, layer: torch.nn.Module) -> torch.utils.hooks.RemovableHandle:
        def record(_: object, inputs: tuple[torch.Tensor]) -> None:
            tokens = inputs[0].flatten(0, 1)
            seen[name].append(torch.stack([tokens.mean(0), tokens.abs().amax(0)]))

        return layer.register_forward_pre_hook(record)

    hooks = [
        watch(name, layer)
        for name, layer in encoder.model.encoder.named_modules(prefix="encoder")
        if isinstance(layer, torch.nn.Linear) and not name.endswith((".key", ".value"))  # as query
    ]
    for text in texts:
        encoder.encode([text])  # alone, so that nothing is padding
    for hook in hooks:
        hook.remove()
    arrays = {}
    for name, parts in seen.items():
        means, maxima = torch.stack(parts, dim=1)
        arrays[f"inputs/{name}"] = torch.stack([means.mean(0), maxima.amax(0)]).half().cpu().numpy()
    return arrays
