"""Any sentence encoder from the model hub or a folder, in torch."""

from collections.abc import Iterator, Mapping
from threading import Lock

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from transformers.utils import logging

from emodist.batches import batch_by_size
from emodist.errors import InputError
from emodist.hardware import pick_device
from emodist.text.encoding import ChunkingEncoder, Spans, hash_weights
from emodist.text.lora import compute_lora_updates

_TOKENS_AT_ONCE = {"cpu": 1 << 9, "cuda": 1 << 15}  # a CPU gains more from less padding


class SentenceEncoder(ChunkingEncoder):
    _tokenising = Lock()  # each call changes the tokeniser's settings, and Dask calls in threads

    def __init__(self, name: str, revision: str | None = None, device: str = "auto") -> None:
        logging.disable_progress_bar()  # of loading the weights; a download keeps its own
        where = str(pick_device(device))
        try:
            self.model = SentenceTransformer(name, revision=revision, device=where).float().eval()
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot load the sentence encoder {name!r}: {error}") from error
        self.prompt = "query: " if "e5-" in name.lower() else ""  # as E5's model card asks
        self.window = self.model.max_seq_length

    def fingerprint(self) -> str:
        weights = self.model.named_parameters()
        return hash_weights((name, x.detach().cpu().contiguous().numpy()) for name, x in weights)

    @torch.no_grad()
    def merge_lora(self, arrays: Mapping[str, np.ndarray]) -> None:
        for layer, update in compute_lora_updates(arrays):
            weights = self.model[0].auto_model.get_submodule(layer).weight
            weights.add_(weights.new_tensor(update))

    def _find_token_spans(self, texts: list[str]) -> list[Spans]:
        with self._tokenising:
            return self.model.tokenizer(
                texts, add_special_tokens=False, return_offsets_mapping=True, verbose=False
            )["offset_mapping"]

    @torch.inference_mode()
    def _encode_batches(
        self, chunks: list[str], sizes: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        device = self.model.device
        for batch in batch_by_size(sizes, _TOKENS_AT_ONCE[device.type]):
            with self._tokenising:
                inputs = self.model.preprocess([chunks[i] for i in batch], prompt=self.prompt)
            inputs = {k: x.to(device) if torch.is_tensor(x) else x for k, x in inputs.items()}
            yield batch, self.model(inputs)["sentence_embedding"].cpu().numpy()
