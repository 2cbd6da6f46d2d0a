"""From a BERT model's safetensors to an int8 ONNX graph, without torch. The graph takes one text at a time."""

import json
import math
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file

from dhee.store.errors import ModelUnavailable
from dhee.store.host_files import drafted
from dhee.store.models.encoder import Encoder, Floats, Text

_FUSED = "com.microsoft"
_PROBES: list[Text] = [
    ("Which port does the server use?", "The development server listens on port 8080 unless PORT is set."),
    ("Which port does the server use?", "Bread is baked until its crust is brown."),
]


class Bert(NamedTuple):
    weights: Mapping[str, Floats]
    layers: int
    heads: int
    epsilon: float

    @property
    def classifies(self) -> bool:
        return "classifier.weight" in self.weights


def convert(folder: str, target: str) -> None:
    try:
        bert = _load(folder)
        os.makedirs(os.path.dirname(target), exist_ok=True)
        with drafted(target) as draft:
            for largest in (127, 63):  # Without VNNI, a CPU's sums overflow unless the weights keep to 7 bits.
                with open(draft, "wb") as file:
                    file.write(_Graph(bert, largest).build().SerializeToString())
                if _agrees(bert, Encoder(os.path.join(folder, "tokenizer.json"), draft)):
                    return
            advice = "choose one with an ONNX file"
            raise ModelUnavailable(f"the model in {folder} gives other results once converted; {advice}")
    except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
        raise ModelUnavailable(f"the model in {folder} cannot be converted: {error}") from error


def _load(folder: str) -> Bert:
    with open(os.path.join(folder, "config.json"), "rb") as file:
        config = json.load(file)
    design = (config.get("model_type"), config.get("hidden_act"), config.get("position_embedding_type", "absolute"))
    if design != ("bert", "gelu", "absolute"):
        raise ValueError(f"it is of type {design[0]}, and only BERT models work without an ONNX file")
    stored = load_file(os.path.join(folder, "model.safetensors"))
    weights = {name.removeprefix("bert."): array.astype(np.float32, copy=False) for name, array in stored.items()}
    return Bert(weights, config["num_hidden_layers"], config["num_attention_heads"], config["layer_norm_eps"])


def _agrees(bert: Bert, encoder: Encoder) -> bool:
    for probe, found in zip(_PROBES, encoder.run(_PROBES), strict=True):
        inputs = encoder.tokens(probe)
        wanted = _reference(bert, inputs["input_ids"], inputs["token_type_ids"])
        if bert.classifies:
            close = np.abs(found - wanted).max() < 0.5
        else:
            a, b = found.mean(axis=0), wanted.mean(axis=0)
            close = a @ b > 0.98 * np.linalg.norm(a) * np.linalg.norm(b)
        if not close:
            return False
    return True


def _reference(bert: Bert, ids: Sequence[int], types: Sequence[int]) -> Floats:
    """Run BERT in plain numpy at full precision, to check a converted model against.

    Returns a classifier's logits, or else a vector for each token.
    """
    w = bert.weights

    def linear(x: Floats, name: str) -> Floats:
        return np.asarray(x @ w[f"{name}.weight"].T + w[f"{name}.bias"], np.float32)

    def norm(x: Floats, name: str) -> Floats:
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + bert.epsilon)
        return np.asarray(x * w[f"{name}.LayerNorm.weight"] + w[f"{name}.LayerNorm.bias"], np.float32)

    rows = {"word": list(ids), "position": list(range(len(ids))), "token_type": list(types)}
    x = norm(np.sum([w[f"embeddings.{k}_embeddings.weight"][rows[k]] for k in rows], axis=0), "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(bert.layers)):
        query, key, value = (
            linear(x, f"{layer}.attention.self.{part}").reshape(len(x), bert.heads, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) / math.sqrt(query.shape[-1])
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        heads = np.asarray(shares / shares.sum(-1, keepdims=True) @ value, np.float32)
        mixed = heads.swapaxes(0, 1).reshape(x.shape)
        x = norm(x + linear(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = linear(x, f"{layer}.intermediate.dense")
        wide = wide * (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
        x = norm(x + linear(wide, f"{layer}.output.dense"), f"{layer}.output")
    return linear(np.tanh(linear(x[0], "pooler.dense")), "classifier") if bert.classifies else x


class _Graph:
    def __init__(self, bert: Bert, largest: int) -> None:
        self._bert = bert
        self._largest = largest
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def build(self) -> onnx.ModelProto:
        bert, make = self._bert, onnx.helper
        length = self._op("Squeeze", self._op("Shape", "input_ids", start=1))
        positions = self._op("Range", np.array(0), length, np.array(1))
        x = self._op("Add", self._lookup("word", "input_ids"), self._lookup("position", positions))
        x = self._norm(x, self._lookup("token_type", "token_type_ids"), "embeddings")
        for number in range(bert.layers):
            x = self._layer(x, f"encoder.layer.{number}", first_only=bert.classifies and number == bert.layers - 1)
        if bert.classifies:
            x = self._exact(self._op("Tanh", self._exact(self._op("Flatten", x), "pooler.dense")), "classifier")
        inputs = [
            make.make_tensor_value_info(n, onnx.TensorProto.INT64, [1, "n"]) for n in ("input_ids", "token_type_ids")
        ]
        output = make.make_tensor_value_info(x, onnx.TensorProto.FLOAT, None)
        graph = make.make_graph(self._nodes, "bert", inputs, [output], self._constants)
        return make.make_model(
            graph, ir_version=8, opset_imports=[make.make_opsetid("", 17), make.make_opsetid(_FUSED, 1)]
        )

    def _layer(self, x: str, name: str, *, first_only: bool) -> str:
        """A classifier reads only the first token of the last layer, so the others need not be worked out."""
        asking = self._op("Slice", x, np.array([0]), np.array([1]), np.array([1])) if first_only else x
        parts = {"query": asking, "key": x, "value": x}
        projected = [self._linear(source, f"{name}.attention.self.{part}") for part, source in parts.items()]
        mixed = self._op("MultiHeadAttention", *projected, domain=_FUSED, num_heads=self._bert.heads)
        x = self._norm(self._linear(mixed, f"{name}.attention.output.dense"), asking, f"{name}.attention.output")
        wide = self._op("Gelu", self._linear(x, f"{name}.intermediate.dense"), domain=_FUSED)
        return self._norm(self._linear(wide, f"{name}.output.dense"), x, f"{name}.output")

    def _op(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = []
        for given in inputs:
            if isinstance(given, str):
                names.append(given)
            else:
                names.append(f"constant{len(self._constants)}")
                self._constants.append(onnx.numpy_helper.from_array(given, names[-1]))
        output = f"value{len(self._nodes)}"
        self._nodes.append(onnx.helper.make_node(kind, names, [output], **attributes))
        return output

    def _rounded(self, name: str, largest: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
        """Quantise a weight matrix: each row becomes whole numbers up to `largest`, and a scale."""
        weights = self._bert.weights[f"{name}.weight"]
        scales = np.maximum(np.abs(weights).max(axis=1), 1e-9) / np.float32(largest)
        return np.round(weights / scales[:, None]).astype(np.int8), scales

    def _lookup(self, table: str, indices: str) -> str:
        rows, scales = self._rounded(f"embeddings.{table}_embeddings", 127)
        found = self._op("Cast", self._op("Gather", rows, indices), to=onnx.TensorProto.FLOAT)
        return self._op("Mul", found, self._op("Gather", scales[:, None], indices))

    def _linear(self, x: str, name: str) -> str:
        rows, scales = self._rounded(name, self._largest)
        zeros, bias = np.zeros(len(rows), np.int8), self._bert.weights[f"{name}.bias"]
        return self._op("DynamicQuantizeMatMul", x, np.ascontiguousarray(rows.T), scales, zeros, bias, domain=_FUSED)

    def _exact(self, x: str, name: str) -> str:
        return self._op("Gemm", x, self._bert.weights[f"{name}.weight"], self._bert.weights[f"{name}.bias"], transB=1)

    def _norm(self, x: str, skipped: str, name: str) -> str:
        scale, bias = (self._bert.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self._op("LayerNormalization", self._op("Add", x, skipped), scale, bias, epsilon=self._bert.epsilon)
