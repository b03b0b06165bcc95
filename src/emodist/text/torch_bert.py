"""A prior's encoder in torch: for a GPU, and for training."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from transformers import BertConfig, BertModel
from transformers.utils import logging

from emodist.batches import batch_by_size
from emodist.hardware import TOKENS_AT_ONCE, map_batches, pick_device, reporting_gpu_memory
from emodist.text.bert import Arrays, Bert, BertEncoder, TokenIds
from emodist.text.record import Record


class TorchBert(BertEncoder):
    """On a GPU it runs in half precision, unless it is to be `exact`."""

    def __init__(
        self, record: Record, prior: Arrays, device: str = "auto", *, exact: bool = False
    ) -> None:
        self.device = pick_device(device)
        super().__init__(record, prior)
        # Not bfloat16: the embeddings are so alike that its 8 bits would blur their differences.
        precision = torch.float16 if self.device.type == "cuda" and not exact else torch.float32
        with reporting_gpu_memory():
            self.model.to(self.device, precision)

    def _load(self, folder: Path, prior: Arrays) -> None:
        logging.disable_progress_bar()
        weights, config, self.record = Bert.read(folder, self.record, prior)
        self.model = BertModel.from_pretrained(
            None,
            config=BertConfig(**config),
            state_dict={name: torch.from_numpy(x) for name, x in weights.items()},
            add_pooling_layer=False,
            # On a CPU, the fused kernel's backward pass takes several times as long.
            attn_implementation="sdpa" if self.device.type == "cuda" else "eager",
        ).requires_grad_(False)

    def embed(self, ids: list[TokenIds]) -> Tensor:
        lengths = np.array([len(x) for x in ids])
        is_token = np.arange(lengths.max()) < lengths[:, None]
        padded = np.zeros(is_token.shape, np.int64)
        padded[is_token] = np.fromiter(chain.from_iterable(ids), np.int64)
        mask = torch.as_tensor(is_token, device=self.device)
        states = self.model.embeddings(torch.as_tensor(padded, device=self.device))
        padding = mask.to(states.dtype).log()[:, None, None]  # added to the attention's logits
        for layer in self.model.encoder.layer:
            states = layer(states, padding)
        pooled = (states.float() * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        return functional.normalize(pooled) if self.record.config.unit else pooled

    def _encode_batches(
        self, chunks: list[TokenIds], sizes: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        @torch.inference_mode()
        def run(batch: np.ndarray) -> np.ndarray:
            return self.embed([chunks[i] for i in batch]).cpu().numpy()

        with reporting_gpu_memory():
            yield from map_batches(run, batch_by_size(sizes, TOKENS_AT_ONCE[self.device.type]))
