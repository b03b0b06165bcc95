"""Any sentence encoder from the model hub or a folder, in torch."""

from collections.abc import Iterator, Mapping
from threading import Lock

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from transformers.utils import logging

from emodist.errors import InputError
from emodist.hardware import chunks_by_size, pick_device
from emodist.text.pieces import PieceEncoder, Spans, fingerprint_of

_TOKENS_AT_ONCE = {"cpu": 1 << 9, "cuda": 1 << 15}  # a CPU gains more from less padding


class SentenceEncoder(PieceEncoder):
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
        return fingerprint_of((name, x.detach().cpu().contiguous().numpy()) for name, x in weights)

    @torch.no_grad()
    def merge(self, adapter: Mapping[str, np.ndarray]) -> None:
        """Add `up/<layer> @ down/<layer>` to each layer's weights. It then costs nothing to run."""
        for name in [key.removeprefix("up/") for key in adapter if key.startswith("up/")]:
            weights = self.model[0].auto_model.get_submodule(name).weight
            weights.addmm_(*(weights.new_tensor(adapter[f"{x}/{name}"]) for x in ("up", "down")))

    def _spans(self, texts: list[str]) -> list[Spans]:
        with self._tokenising:
            return self.model.tokenizer(
                texts, add_special_tokens=False, return_offsets_mapping=True, verbose=False
            )["offset_mapping"]

    @torch.inference_mode()
    def _batches(
        self, pieces: list[str], sizes: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        device = self.model.device
        for batch in chunks_by_size(sizes, _TOKENS_AT_ONCE[device.type]):
            with self._tokenising:
                inputs = self.model.preprocess([pieces[i] for i in batch], prompt=self.prompt)
            inputs = {k: x.to(device) if torch.is_tensor(x) else x for k, x in inputs.items()}
            yield batch, self.model(inputs)["sentence_embedding"].cpu().numpy()
