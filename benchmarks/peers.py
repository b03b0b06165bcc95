"""`predict` beside the unchanged e5-small-v2, as an expert runs it. It needs the `peers` extra.

Each peer gets texts sorted by length, and the batch size and use of the cores that are fastest on
other texts. Its time has tokenising and pooling, and no loading. The first run exports the models.
"""

import os
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import record, timed
from benchmarks.processes import comments
from benchmarks.throughput import make_distinct, predict
from emodist import EmotionModel
from emodist.batches import batch_by_size
from emodist.hardware import count_threads
from emodist.text.encoding import load_tokenizer, open_encoder_files
from emodist.text.hub import CORE_FILES

ENCODER, FOLDER = "intfloat/e5-small-v2", Path("data/peers")
TOKENS_A_BATCH = 128, 512, 2048
INPUTS = ["input_ids", "attention_mask"]
os.environ |= {"ORT_DISABLE_TELEMETRY": "1", "OPENVINO_TELEMETRY_OPTOUT": "1", "NNCF_CI": "1"}

Batch = dict[str, np.ndarray]
Engine = Callable[[Batch], np.ndarray]  # to the last layer's states


def read_answers() -> pd.Series:
    """The essays that are nearest to 100 words."""
    file = Path(os.environ["EMODIST_DATA"], "empathic_reactions/messages.csv")
    essays = pd.read_csv(file)["essay"].drop_duplicates()
    nearest = (essays.str.split().map(len) - 100).abs().nsmallest(330).index
    return essays[nearest].sample(frac=1, random_state=0)


def make_batches(tokenizer, texts: list[str], budget: int) -> Iterator[Batch]:
    ids = [x.ids[:512] for x in tokenizer.encode_batch_fast([f"query: {x}" for x in texts])]
    lengths = np.array([*map(len, ids)])
    for rows in batch_by_size(lengths, budget):
        mask = np.arange(lengths[rows[0]]) < lengths[rows, None]
        padded = np.zeros(mask.shape, np.int64)
        padded[mask] = np.concatenate([ids[row] for row in rows])
        yield dict(zip(INPUTS, (padded, mask.astype(np.int64)), strict=True))


def export_models(calibration: list[Batch]) -> None:
    import nncf
    import onnx
    import openvino
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model
    from transformers import AutoModel

    class LastLayer(torch.nn.Module):
        """Its attention is written as BERT's first was, which ONNX Runtime knows and fuses."""

        def __init__(self, folder: Path) -> None:
            super().__init__()
            self.bert = AutoModel.from_pretrained(folder)

        def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
            x, bias = self.bert.embeddings(ids), (1.0 - mask[:, None][:, :, None].float()) * -1e4
            for layer in self.bert.encoder.layer:
                own = layer.attention.self
                parts = own.query(x), own.key(x), own.value(x)
                q, k, v = (y.view(*y.shape[:2], 12, 32).permute(0, 2, 1, 3) for y in parts)
                attended = (q @ k.transpose(-1, -2) / 32**0.5 + bias).softmax(-1) @ v
                attended = attended.permute(0, 2, 1, 3).contiguous()
                x = layer.attention.output(attended.view(*attended.shape[:2], 384), x)
                x = layer.output(layer.intermediate(x), x)
            return x

    FOLDER.mkdir(parents=True, exist_ok=True)
    with open_encoder_files(ENCODER, None, CORE_FILES) as (folder, _):
        model, plain = LastLayer(folder).eval(), str(FOLDER / "plain.onnx")
    example = tuple(map(torch.tensor, calibration[-1].values()))
    axes = {name: {0: "texts", 1: "tokens"} for name in INPUTS}
    how = {"input_names": INPUTS, "dynamic_axes": axes, "opset_version": 17, "dynamo": False}
    torch.onnx.export(model, example, plain, **how)

    fused = optimize_model(plain, "bert", num_heads=12, hidden_size=384, opt_level=0)
    print("Fused:", {x: n for x, n in fused.get_fused_operator_statistics().items() if n})
    floats = {"DefaultTensorType": onnx.TensorProto.FLOAT}
    quantize_dynamic(plain, FOLDER / "plain-8.onnx")
    fused.save_model_to_file(str(FOLDER / "fused.onnx"))
    quantize_dynamic(FOLDER / "fused.onnx", FOLDER / "fused-8.onnx", extra_options=floats)

    data, kind = nncf.Dataset(calibration), nncf.ModelType.TRANSFORMER
    quantised = nncf.quantize(openvino.Core().read_model(plain), data, model_type=kind)
    openvino.save_model(quantised, FOLDER / "static-8.xml")


def open_onnx_runtime(file: str, streams: int) -> Engine:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = count_threads() // streams
    session = onnxruntime.InferenceSession(FOLDER / file, options, ["CPUExecutionProvider"])
    return lambda batch: session.run(None, batch)[0]


def open_openvino(file: str, streams: int) -> Engine:
    """In bfloat16, where the CPU has it and the model is not in 8 bits."""
    import openvino

    settings = {"NUM_STREAMS": streams, "INFERENCE_NUM_THREADS": count_threads()}
    model, requests = openvino.Core().compile_model(FOLDER / file, "CPU", settings), []

    def run(batch: Batch) -> np.ndarray:
        request = requests.pop() if requests else model.create_infer_request()
        states = request.infer(batch)[0]
        requests.append(request)
        return states

    return run


PEERS = {
    "ONNX Runtime, 8 bits": partial(open_onnx_runtime, "plain-8.onnx"),
    "ONNX Runtime, 8 bits, fused": partial(open_onnx_runtime, "fused-8.onnx"),
    "OpenVINO": partial(open_openvino, "plain.onnx"),
    "OpenVINO, 8 bits": partial(open_openvino, "static-8.xml"),
}


def encode(tokenizer, engine: Engine, streams: int, budget: int, texts: list[str]) -> np.ndarray:
    """Each text's mean state, the longest first. So many `streams` of batches run side by side."""

    def run(batch: Batch) -> np.ndarray:
        mask = batch["attention_mask"].astype(np.float32)
        return (mask[:, None] @ engine(batch))[:, 0] / mask.sum(axis=1, keepdims=True)

    with ThreadPoolExecutor(streams) as pool:
        return np.vstack([*pool.map(run, make_batches(tokenizer, texts, budget))])


def main() -> None:
    warnings.simplefilter("ignore")
    tokenizer, rated, answers = load_tokenizer(ENCODER, None), comments(), read_answers().tolist()
    posts = rated.pop("text").tolist()
    to_time, to_tune = [posts[1000:3000], answers[30:]], [posts[:160], answers[:30]]
    if not (FOLDER / "static-8.xml").exists():
        export_models([*make_batches(tokenizer, to_tune[0][:100] + answers[:10], 256)])

    rates = {}
    for name, open_engine in PEERS.items():
        engines = {streams: open_engine(streams) for streams in {1, count_threads()}}
        ways = [
            partial(encode, tokenizer, engines[streams], streams, budget)
            for streams, budget in product(engines, TOKENS_A_BATCH)
        ]
        for way in ways:
            way(posts[:20])
        for tuning, texts in zip(to_tune, to_time, strict=True):
            best = min(ways, key=lambda way, x=tuning: timed(partial(way, x))[0])
            rates.setdefault(name, []).append(len(texts) / timed(partial(best, texts))[0])
            print(name, "streams and tokens a batch:", best.args[2:], flush=True)
    fastest = np.max([*rates.values()], axis=0)

    model = EmotionModel().fit(posts[:125], rated[:125])
    rates["`small`, from Python"] = [
        len(x) / timed(partial(model.predict_frame, x))[0] for x in to_time
    ]
    more = [make_distinct(pd.Series(x), 5 * len(x)) for x in to_time]
    rates["`small`, the whole command"] = [
        len(x) / predict(x, "small", "CSV").seconds for x in more
    ]
    rows = (
        [name, *(f"{x:,.0f} ({x / top:.2f})" for x, top in zip(each, fastest, strict=True))]
        for name, each in rates.items()
    )
    record("tuned_peers", ["", "Comments a second", "Answers a second"], rows)


if __name__ == "__main__":
    main()
