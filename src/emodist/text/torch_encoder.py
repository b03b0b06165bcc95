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
from transformers import PreTrainedTokenizerFast
from transformers.utils import logging

from emodist.batches import batch_by_size
from emodist.hardware import map_batches, pick_device, reporting_gpu_memory
from emodist.text.encoding import ChunkingEncoder, Spans, open_encoder_files, read_tokenizer
from emodist.text.hub import CORE_FILES, require_vocabulary
from emodist.text.lora import compute_lora_updates
from emodist.text.record import E5_PROMPT, PROBE_TEXT, EncoderConfig, Record, hash_weights

_TOKENS_AT_ONCE = {"cpu": 1 << 9, "cuda": 1 << 15}  # a CPU gains more from less padding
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


class SentenceEncoder(ChunkingEncoder):
    """`config` overrides what the encoder's files say.

    With `core_only` it says everything, and only the three files of the 8-bit encoder are needed.
    """

    _tokenising = Lock()  # each call changes the tokeniser's settings, and Dask calls in threads

    def __init__(
        self,
        name: str,
        revision: str | None = None,
        device: str = "auto",
        config: EncoderConfig = _AS_IT_IS,
        core_only: bool = False,
    ) -> None:
        logging.disable_progress_bar()  # of loading the weights; a download keeps its own
        where, files = pick_device(device), CORE_FILES if core_only else _USUAL_FILES
        with open_encoder_files(_add_owner(name), revision, files) as (folder, commit):
            self.model = SentenceTransformer(str(folder), device="cpu", local_files_only=True)
            self.model.float().eval()
            if core_only:
                self._use_plain_tokenizer(folder)
            elif not self._is_static:
                require_vocabulary(self.model.tokenizer)
            weights = self.model.named_parameters()
            fingerprint = hash_weights((key, x.detach().contiguous().numpy()) for key, x in weights)
            if config.prompt is None:
                config = config._replace(prompt=self._find_prompt(folder, fingerprint))
            self._configure(config)
            self.record = Record(name, commit, fingerprint, self._get_config(config.layers))
            self.encode([PROBE_TEXT])  # so that a model that cannot run is refused here
        with reporting_gpu_memory():
            self.model.to(where)

    @classmethod
    def from_record(cls, record: Record, device: str, core_only: bool = False) -> Self:
        """Run as recorded. Its own `record` keeps the output, to check once any update is in."""
        self = cls(record.name, record.revision, device, record.config, core_only)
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

    def _use_plain_tokenizer(self, folder: Path) -> None:
        """Without tokenizer_config.json, transformers guesses a tokeniser from the network."""
        tokenizer, first = read_tokenizer(folder), self.model[0]
        padding = tokenizer.id_to_token(first.auto_model.config.pad_token_id)
        first.processor = PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token=padding)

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
        if config.layers:
            del model[0].auto_model.encoder.layer[config.layers :]
        self.window = None if self._is_static else model.max_seq_length
        for place, module in enumerate(model):
            if config.pooling and isinstance(module, Pooling):
                modes = config.pooling.split("+")
                model[place] = Pooling(module.embedding_dimension, modes, config.pool_prompt)
        if config.unit and not isinstance(model[-1], Normalize):
            model.append(Normalize())
        elif config.unit is False and isinstance(model[-1], Normalize):
            del model[-1]

    def _get_config(self, layers: int | None) -> EncoderConfig:
        unit = isinstance(self.model[-1], Normalize)
        config = EncoderConfig(self.prompt, unit=unit, window=self.window, layers=layers)
        for module in self.model:
            if isinstance(module, Pooling):
                modes = "+".join(np.atleast_1d(module.pooling_mode))
                return config._replace(pooling=modes, pool_prompt=module.include_prompt)
        return config

    @property
    def _is_static(self) -> bool:
        return isinstance(self.model[0], StaticEmbedding)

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
            yield from map_batches(run, batch_by_size(sizes, _TOKENS_AT_ONCE[device.type]))


def _add_owner(name: str) -> str:
    """As sentence-transformers does for the likes of all-MiniLM-L6-v2."""
    if (
        Path(name).name != name
        or Path(name).is_dir()
        or name.lower() in ORIGINAL_TRANSFORMER_MODELS
    ):
        return name
    return f"sentence-transformers/{name}"
