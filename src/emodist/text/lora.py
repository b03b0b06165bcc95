"""LoRA, low-rank adaptation (Hu et al. 2021): fine-tuning that adds `up @ down` to frozen weights.

A prior stores a layer's two matrices as `up/<layer>` and `down/<layer>`.
"""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from torch import Tensor, nn


def attach_lora(layer: "nn.Linear", rank: int) -> "nn.ParameterDict":
    """Add a trainable update to the layer's output, and return its matrices. It starts at zero."""
    import torch  # not at the top: the 8-bit encoder merges an update without it

    down = torch.randn(rank, layer.in_features) / layer.in_features**0.5
    lora = torch.nn.ParameterDict({"down": down, "up": torch.zeros(layer.out_features, rank)})
    layer.register_forward_hook(partial(_add_update, lora))  # joblib cannot store a closure
    return lora


def _add_update(
    lora: "nn.ParameterDict", layer: object, inputs: tuple["Tensor"], output: "Tensor"
) -> "Tensor":
    return output + inputs[0] @ lora["down"].T @ lora["up"].T


def export_lora(layers: Mapping[str, "nn.ParameterDict"]) -> dict[str, np.ndarray]:
    """In half precision, under the names that a prior has for them."""
    return {
        f"{part}/{layer}": matrix.detach().half().cpu().numpy()
        for layer, lora in layers.items()
        for part, matrix in lora.items()
    }


def compute_lora_updates(arrays: Mapping[str, np.ndarray]) -> Iterator[tuple[str, np.ndarray]]:
    """Each layer's name, and what to add to its weights. Merged so, it costs no time to run."""
    for name, up in arrays.items():
        if name.startswith("up/"):
            layer = name.removeprefix("up/")
            yield layer, up.astype(np.float32) @ arrays[f"down/{layer}"].astype(np.float32)
