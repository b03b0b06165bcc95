"""A prior's encoder: the mean of a BERT's last layer. It needs three of the model's files."""

import json
from abc import abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from safetensors.numpy import load_file

from emodist.text.encoding import ChunkingEncoder, Spans, open_encoder_files, read_tokenizer
from emodist.text.hub import CORE_FILES
from emodist.text.lora import compute_lora_updates
from emodist.text.record import Record, hash_weights

Arrays = Mapping[str, np.ndarray]
TokenIds = list[int]


class Bert(NamedTuple):
    weights: dict[str, np.ndarray]  # under transformers' names
    config: dict[str, Any]
    record: Record  # with the fingerprint of the weights, as they were read

    @classmethod
    def read(cls, folder: Path, record: Record, prior: Arrays) -> Self:
        """With the `prior`'s LoRA update, and only the layers that the record asks for."""
        weights = load_file(folder / "model.safetensors")
        weights.pop("embeddings.position_ids", None)  # not a weight
        record = record.check_weights("encoder", hash_weights(weights.items()))
        for layer, update in compute_lora_updates(prior):
            weights[f"{layer}.weight"] += update
        config = json.loads((folder / "config.json").read_bytes())
        layers = config["num_hidden_layers"] = record.config.layers or config["num_hidden_layers"]
        used = "embeddings.", *(f"encoder.layer.{n}." for n in range(layers))
        return cls(
            {name: x for name, x in weights.items() if name.startswith(used)}, config, record
        )


class BertEncoder(ChunkingEncoder[TokenIds]):
    """The record says all about how it is run."""

    def __init__(self, record: Record, prior: Arrays) -> None:
        self.record = record
        self.prompt, self.window = record.config.prompt or "", record.config.window
        with open_encoder_files(record.name, record.revision, CORE_FILES) as (folder, _):
            self.tokenizer = read_tokenizer(folder)
            self._load(folder, prior)

    @abstractmethod
    def _load(self, folder: Path, prior: Arrays) -> None: ...

    def tokenise(self, texts: list[str]) -> tuple[list[TokenIds], np.ndarray]:
        encoded = self.tokenizer.encode_batch_fast([self.prompt + x for x in ["", *texts]])
        lengths = np.array([len(x) for x in encoded])
        return [x.ids[: self.window] for x in encoded[1:]], lengths[1:] - lengths[0]

    def _find_token_spans(self, texts: list[str]) -> list[Spans]:
        return [x.offsets for x in self.tokenizer.encode_batch(texts, add_special_tokens=False)]
