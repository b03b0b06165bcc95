"""A BERT in 8-bit integers, as an ONNX graph that is built here and not exported.

Each token is quantised on its own and there is no padding, so a text's embedding does not depend
on the rest of its batch.
"""

from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from emodist.text.bert import Arrays, Bert

_CONTRIB = "com.microsoft"
_ZERO_POINT = np.uint8(128)  # of the unsigned activations


def quantise(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Integers (outputs, inputs), and a scale for each output.

    Without VNNI, an x86 CPU adds each two neighbouring products in 16 bits, and saturates. That
    cannot happen while no pair of weights adds up to over 128.
    """
    even, odd = weights[:, ::2], weights[:, 1::2]
    largest = np.maximum(np.abs(weights).max(axis=1), np.abs(even + odd).max(axis=1))
    scales = largest.clip(min=1e-12) / 127
    return np.rint(weights / scales[:, None]).astype(np.int8), scales


class _GraphBuilder:
    def __init__(self, weights: Arrays, calibration: Arrays, epsilon: float) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self._weights, self._calibration, self._epsilon = weights, calibration, epsilon

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """An input is the name of an earlier result, or a constant."""
        names = [x if isinstance(x, str) else self._constant(x) for x in inputs]
        output = f"result{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def _layer(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def layer_norm(self, x: str, layer: str) -> str:
        return self.op("LayerNormalization", x, *self._layer(layer), epsilon=self._epsilon)

    def linear(self, x: str, *layers: str) -> list[str]:
        """The outputs of some layers that share their input."""
        mean, maxima = self._calibration[f"inputs/{layers[0]}"].astype(np.float32)
        smoothing = np.float32(1)
        if not layers[0].endswith(".output.dense"):
            # After a LayerNorm, a few channels are far larger than the rest, and would leave them
            # few levels. The weights take half of that (SmoothQuant: Xiao et al. 2023).
            largest = np.max([np.abs(self._layer(name)[0]).max(axis=0) for name in layers], axis=0)
            smoothing = np.sqrt(maxima.clip(min=1e-2) / largest.clip(min=1e-3))
            x = self.op("Mul", x, 1 / smoothing)
        top = self.op("ReduceMax", self.op("Abs", x), [-1])
        step = self.op("Mul", top, np.float32(1 / 127))
        integers = self.op("QuantizeLinear", self.op("Div", x, step), np.float32(1), _ZERO_POINT)

        def output(weights: np.ndarray, bias: np.ndarray) -> str:
            rounded, scales = quantise(weights * smoothing)
            # The bias makes up for the mean error of rounding.
            bias_correction = weights @ mean - scales * (rounded @ (mean / smoothing))
            inputs = integers, rounded.T, np.float32(1), scales, _ZERO_POINT
            product = self.op("MatMulIntegerToFloat", *inputs, domain=_CONTRIB)
            return self.op("Add", self.op("Mul", product, step), bias + bias_correction)

        return [output(*self._layer(name)) for name in layers]

    def add_and_norm(self, x: str, residual: str, block: str) -> str:
        (change,) = self.linear(x, f"{block}.dense")
        return self.layer_norm(self.op("Add", change, residual), f"{block}.LayerNorm")


def build_bert_graph(bert: Bert, calibration: Arrays) -> bytes:
    """From `embedded` (texts, tokens, width) to the mean of each text's last layer.

    `calibration` has `inputs/<layer>`: the mean and the greatest magnitude of each input channel.
    """
    weights, config, _ = bert
    graph = _GraphBuilder(weights, calibration, config["layer_norm_eps"])
    x = graph.layer_norm("embedded", "embeddings.LayerNorm")
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        parts = graph.linear(x, *(f"{layer}.attention.self.{x}" for x in ("query", "key", "value")))
        heads = config["num_attention_heads"]
        attended = graph.op("MultiHeadAttention", *parts, num_heads=heads, domain=_CONTRIB)
        x = graph.add_and_norm(attended, x, f"{layer}.attention.output")
        hidden = graph.op("Gelu", *graph.linear(x, f"{layer}.intermediate.dense"))
        x = graph.add_and_norm(hidden, x, f"{layer}.output")
    pooled = graph.op("ReduceMean", x, [1], keepdims=0)

    shape = ["texts", "tokens", config["hidden_size"]]
    ends = [helper.make_tensor_value_info("embedded", TensorProto.FLOAT, shape)]
    ends += [helper.make_tensor_value_info(pooled, TensorProto.FLOAT, shape[::2])]
    whole = helper.make_graph(graph.nodes, "bert", ends[:1], ends[1:], graph.constants)
    versions = [helper.make_opsetid("", 21), helper.make_opsetid(_CONTRIB, 1)]
    return helper.make_model(whole, ir_version=10, opset_imports=versions).SerializeToString()
