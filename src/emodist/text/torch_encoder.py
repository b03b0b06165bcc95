"""Any sentence encoder from the model hub or a folder, in torch."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from threading import Lock
from typing import Self

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Normalize, Pooling, StaticEmbedding
from sentence_transformers.util import ORIGINAL_TRANSFORMER_MODELS
from transformers.utils import logging

from emodist.batches import batch_by_size
from emodist.hardware import TOKENS_AT_ONCE, map_batches, pick_device, reporting_gpu_memory
from emodist.text.encoding import ChunkingEncoder, Spans, open_encoder_files
from emodist.text.hub import CORE_FILES, require_vocabulary
from emodist.text.lora import compute_lora_updates
from emodist.text.record import E5_PROMPT, PROBE_TEXT, EncoderConfig, Record, hash_weights

_USUAL_FILES = (
    *CORE_FILES,
    "tokenizer_config.json",
    "modules.json",
    "sentence_bert_config.json",
    "1_Pooling/config.json",
)
# E5 needs a prompt, and says so only on its model card. Two sizes are known without the card.
_E5_CARD = b'Each input text should start with "query: "'
_E5_FINGERPRINTS = {
    "1fdbec67931d737d3c3f97e7354662df6a7a4633e6f6e78420b0a88f1126174b",  # e5-small-v2
    "68b00a501a49bdec8e1eacbeaa4f962635f23c7a5ed0043e0dc0b095682bff0f",  # e5-large-v2
}
_AS_IT_IS = EncoderConfig()


class SentenceEncoder(ChunkingEncoder[str]):
    """`config` overrides what the encoder's files say."""

    _tokenising = Lock()  # each call changes the tokeniser's settings, and Dask calls in threads

    def __init__(
        self,
        name: str,
        revision: str | None = None,
        device: str = "auto",
        config: EncoderConfig = _AS_IT_IS,
    ) -> None:
        logging.disable_progress_bar()  # of loading the weights; a download keeps its own
        where = pick_device(device)
        with open_encoder_files(_add_owner(name), revision, _USUAL_FILES) as (folder, commit):
            self.model = SentenceTransformer(str(folder), device="cpu", local_files_only=True)
            self.model.float().eval()
            if not self._is_static:
                require_vocabulary(self.model.tokenizer)
            weights = self.model.named_parameters()
            fingerprint = hash_weights((key, x.detach().contiguous().numpy()) for key, x in weights)
            if config.prompt is None:
                config = config._replace(prompt=self._find_prompt(folder, fingerprint))
            self._configure(config)
            self.record = Record(name, commit, fingerprint, self._get_config())
            self.encode([PROBE_TEXT])  # so that a model that cannot run is refused here
        with reporting_gpu_memory():
            self.model.to(where)

    @classmethod
    def from_record(cls, record: Record, device: str) -> Self:
        """Run as recorded. Its own `record` keeps the output, to check once any update is in."""
        self = cls(record.name, record.revision, device, record.config)
        record.check_weights("encoder", self.fingerprint())
        self.record = self.record._replace(output=record.output)
        return self

    def fingerprint(self) -> str:
        """Of the weights as they were loaded."""
        return str(self.record.fingerprint)

    @torch.no_grad()
    def merge_lora(self, arrays: Mapping[str, np.ndarray]) -> None:
        for layer, update in compute_lora_updates(arrays):
            weights = self.model[0].auto_model.get_submodule(layer).weight
            weights.add_(weights.new_tensor(update))

    def _find_prompt(self, folder: Path, fingerprint: str) -> str:
        """From the files alone, so that a copy under any name has the same."""
        if self.model.default_prompt_name is not None:
            return self.model.prompts[self.model.default_prompt_name] or ""
        card = folder / "README.md"
        is_e5 = fingerprint in _E5_FINGERPRINTS or (card.exists() and _E5_CARD in card.read_bytes())
        return E5_PROMPT if is_e5 else ""

    def _configure(self, config: EncoderConfig) -> None:
        model, self.prompt = self.model, config.prompt or ""
        if self._is_static:
            model.tokenizer.no_truncation()
        elif config.window:
            model.max_seq_length = config.window
        self.window = None if self._is_static else model.max_seq_length
        for place, module in enumerate(model):
            if config.pooling and isinstance(module, Pooling):
                modes = config.pooling.split("+")
                model[place] = Pooling(module.embedding_dimension, modes, config.pool_prompt)
        if config.unit and not isinstance(model[-1], Normalize):
            model.append(Normalize())
        elif config.unit is False and isinstance(model[-1], Normalize):
            del model[-1]

    def _get_config(self) -> EncoderConfig:
        unit = isinstance(self.model[-1], Normalize)
        config = EncoderConfig(self.prompt, unit=unit, window=self.window)
        for module in self.model:
            if isinstance(module, Pooling):
                modes = "+".join(np.atleast_1d(module.pooling_mode))
                return config._replace(pooling=modes, pool_prompt=module.include_prompt)
        return config

    @property
    def _is_static(self) -> bool:
        return isinstance(self.model[0], StaticEmbedding)

    def tokenise(self, texts: list[str]) -> tuple[list[str], np.ndarray]:
        """Only to count: each of sentence-transformers' modules prepares a text in its own way."""
        return texts, np.array([len(x) for x in self._find_token_spans(texts)])

    def _find_token_spans(self, texts: list[str]) -> list[Spans]:
        tokenizer = self.model.tokenizer
        if self._is_static:
            return [x.offsets for x in tokenizer.encode_batch(texts, add_special_tokens=False)]
        with self._tokenising:
            return tokenizer(
                texts, add_special_tokens=False, return_offsets_mapping=True, verbose=False
            )["offset_mapping"]

    def _encode_batches(
        self, chunks: list[str], sizes: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        device = self.model.device

        @torch.inference_mode()
        def run(batch: np.ndarray) -> np.ndarray:
            with self._tokenising:
                inputs = self.model.preprocess([chunks[i] for i in batch], prompt=self.prompt)
            inputs = {k: x.to(device) if torch.is_tensor(x) else x for k, x in inputs.items()}
            return self.model(inputs)["sentence_embedding"].cpu().numpy()

        with reporting_gpu_memory():
            yield from map_batches(run, batch_by_size(sizes, TOKENS_AT_ONCE[device.type]))


def _add_owner(name: str) -> str:
    """As sentence-transformers does for the likes of all-MiniLM-L6-v2."""
    if (
        Path(name).name != name
        or Path(name).is_dir()
        or name.lower() in ORIGINAL_TRANSFORMER_MODELS
    ):
        return name
    return f"sentence-transformers/{name}"
