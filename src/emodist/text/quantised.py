"""A BERT sentence encoder for CPUs: 8-bit integers in ONNX Runtime, and no torch to import."""

import json
import os
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from emodist.errors import InputError
from emodist.hardware import threads
from emodist.text.bert_graph import Arrays, bert_graph
from emodist.text.hub import file_of, tokenizer_of
from emodist.text.pieces import PieceEncoder, Spans, fingerprint_of

_TOKENS_AT_ONCE = 256  # a layer's activations then stay in a core's cache


def read_weights(name: str, revision: str | None) -> tuple[dict[str, np.ndarray], str]:
    """An encoder's weights, and their fingerprint."""
    try:
        weights = load_file(file_of(name, revision, "model.safetensors"))
    except (SafetensorError, TypeError) as error:
        raise InputError(f"Cannot load the sentence encoder {name!r}: {error}") from error
    weights.pop("embeddings.position_ids", None)  # not a weight
    return weights, fingerprint_of(weights.items())


class QuantisedEncoder(PieceEncoder):
    """`arrays` holds an adapter as `SentenceEncoder.merge` takes it, and `inputs/<layer>`.

    `reading` has the `window`, the `prompt`, and whether vectors are of `unit` length.
    """

    def __init__(
        self,
        name: str,
        revision: str | None,
        weights: dict[str, np.ndarray],
        arrays: Arrays,
        reading: Mapping[str, Any],
    ) -> None:
        self.window, self._prompt, self._unit = (reading[x] for x in ("window", "prompt", "unit"))
        self._tokenizer = tokenizer_of(name, revision)
        for layer, up in _group(arrays, "up").items():
            down = arrays[f"down/{layer}"]
            weights[f"{layer}.weight"] += up.astype(np.float32) @ down.astype(np.float32)
        self._words, places, kinds = (
            weights[f"embeddings.{x}_embeddings.weight"] for x in ("word", "position", "token_type")
        )
        self._places = places + kinds[0]
        config = json.loads(file_of(name, revision, "config.json").read_bytes())
        self._session = _session(bert_graph(weights, _group(arrays, "inputs"), config))

    def _spans(self, texts: list[str]) -> Iterator[Spans]:
        return (x.offsets for x in self._tokenizer.encode_batch(texts, add_special_tokens=False))

    def _batches(
        self, pieces: list[str], sizes: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        encoded = self._tokenizer.encode_batch_fast([self._prompt + x for x in pieces])
        ids = [x.ids[: self.window] for x in encoded]
        lengths, batches = np.array([len(x) for x in ids]), []
        for length in np.unique(lengths)[::-1]:
            alike = np.flatnonzero(lengths == length)
            count = min(len(alike), -(-len(alike) * length // _TOKENS_AT_ONCE))
            batches += np.array_split(alike, count)

        def run(batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            tokens = np.array([ids[i] for i in batch])
            embedded = self._words[tokens] + self._places[: tokens.shape[1]]
            (found,) = self._session.run(None, {"embedded": embedded})
            return batch, found / (np.linalg.norm(found, axis=1)[:, None] if self._unit else 1)

        # A batch a core: no core then waits for another in every layer.
        pool = ThreadPoolExecutor(threads())
        try:
            yield from pool.map(run, batches)
        finally:
            pool.shutdown(cancel_futures=True)


def _group(arrays: Arrays, name: str) -> Arrays:
    return {
        key.removeprefix(f"{name}/"): arrays[key] for key in arrays if key.startswith(f"{name}/")
    }


def _session(graph: bytes) -> Any:
    # Its official builds report to Microsoft unless this is set before it starts: see Privacy.md.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # for the Windows builds that ignore the variable
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    slower = ["SkipLayerNormFusion"]  # than the two operations that it replaces
    return onnxruntime.InferenceSession(
        graph, options, ["CPUExecutionProvider"], disabled_optimizers=slower
    )
