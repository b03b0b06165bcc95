"""A prior's encoder for CPUs: 8-bit integers in ONNX Runtime, and no torch to import."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from emodist.hardware import count_threads
from emodist.text.bert import Arrays, Bert, BertEncoder, TokenIds
from emodist.text.cache import load_or_make
from emodist.text.record import Record

_TOKENS_AT_ONCE = 256  # a layer's activations then stay in a core's cache
_BUILDERS = "bert.py", "bert_graph.py", "lora.py"  # a change to one outdates a cached graph


class QuantisedBert(BertEncoder):
    """The prior holds a LoRA update, and the calibration that `build_bert_graph` needs."""

    def _load(self, folder: Path, prior: Arrays) -> None:
        def build() -> dict[str, np.ndarray]:
            from emodist.text.bert_graph import build_bert_graph

            graph = build_bert_graph(Bert.read(folder, self.record, prior), prior)
            return {"graph": np.frombuffer(graph, np.uint8)}

        cached = load_or_make(f"graph-{_hash_inputs(folder, self.record, prior)}", build)
        self._session = _start_session(cached["graph"].tobytes())
        with safe_open(folder / "model.safetensors", "numpy") as file:
            self._words, positions, token_types = (
                file.get_tensor(f"embeddings.{x}_embeddings.weight")
                for x in ("word", "position", "token_type")
            )
        self._positions = positions + token_types[0]

    def _encode_batches(
        self, chunks: list[TokenIds], sizes: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        lengths, batches = np.array([len(x) for x in chunks]), []
        for length in sorted(set(lengths.tolist()), reverse=True):
            same_length = np.flatnonzero(lengths == length)
            count = min(len(same_length), -(-len(same_length) * length // _TOKENS_AT_ONCE))
            batches += np.array_split(same_length, count)

        def run(batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            tokens = np.array([chunks[i] for i in batch])
            embedded = self._words[tokens] + self._positions[: tokens.shape[1]]
            (pooled,) = self._session.run(None, {"embedded": embedded})
            if self.record.config.unit:
                pooled /= np.linalg.norm(pooled, axis=1, keepdims=True)
            return batch, pooled

        # A batch a core: no core then waits for another in every layer.
        pool = ThreadPoolExecutor(count_threads() if len(batches) > 1 else 1)
        try:
            yield from pool.map(run, batches)
        finally:
            pool.shutdown(cancel_futures=True)


def _hash_inputs(folder: Path, record: Record, prior: Arrays) -> str:
    """The encoder's weights count by their file's size and time: reading them is what is slow."""
    weights = (folder / "model.safetensors").resolve()
    status = weights.stat()
    about = weights, status.st_size, status.st_mtime_ns, record.fingerprint, record.config
    digest = sha256(repr(about).encode())
    for file in folder / "config.json", *map(Path(__file__).with_name, _BUILDERS):
        digest.update(file.read_bytes())
    for name in sorted(prior):
        digest.update(name.encode() + prior[name].tobytes())
    return digest.hexdigest()


def _start_session(graph: bytes) -> Any:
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
