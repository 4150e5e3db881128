"""BERT and RoBERTa encoders on ONNX Runtime's fused kernels, straight from their safetensors."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from safetensors import SafetensorError
from safetensors.numpy import load_file

from chunkmill.errors import UsageError

_FUSED = "com.microsoft"


class Bert:
    """Maps rows of token ids, all of one length, to the last layer's states. Uses one thread."""

    def __init__(self, folder: Path, config: dict[str, Any]) -> None:
        path = folder / "model.safetensors"
        try:
            weights = {_plain(name): array for name, array in load_file(path).items()}
            self._words, self._places, self._types = (
                weights[f"embeddings.{kind}_embeddings.weight"].astype(np.float32, copy=False)
                for kind in ("word", "position", "token_type")
            )
            graph = _Graph(weights, config).encoder()
        except (SafetensorError, KeyError) as error:
            raise UsageError(f"{path} is damaged or incomplete ({error}). Copy it again.") from None
        del weights
        self._padding = config.get("pad_token_id", 1) if config["model_type"] != "bert" else None
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every length
        # Its own fusion of the residuals with the layer norms is slower than the separate steps.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def __call__(self, ids: np.ndarray) -> np.ndarray:
        places = np.arange(ids.shape[1])
        if self._padding is not None:  # RoBERTa counts from its padding id, and skips that token
            real = ids != self._padding
            places = real.cumsum(axis=1) * real + self._padding
        inputs = self._words[ids] + self._places[places] + self._types[0]
        return self._session.run(None, {"inputs": inputs})[0]


def _plain(name: str) -> str:
    """A weight's name without a task head's prefix, or an old checkpoint's terms."""
    name = re.sub(r"^(bert|roberta)\.", "", name)
    return name.replace(".gamma", ".weight").replace(".beta", ".bias")


class _Graph:
    def __init__(self, weights: dict[str, np.ndarray], config: dict[str, Any]) -> None:
        self.weights, self.config = weights, config
        self.graph = helper.make_graph([], "encoder", [], [])

    def encoder(self) -> bytes:
        states = self._norm("embeddings", "inputs")
        for number in range(self.config["num_hidden_layers"]):
            states = self._layer(f"encoder.layer.{number}", states)
        shape = ["texts", "tokens", self.config["hidden_size"]]
        for ends, name in ((self.graph.input, "inputs"), (self.graph.output, states)):
            ends.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(self.graph, ir_version=8, opset_imports=opsets).SerializeToString()

    def _layer(self, name: str, states: str) -> str:
        products, biases = zip(
            *(self._dense(f"{name}.attention.self.{x}", states) for x in ("query", "key", "value")),
            strict=True,
        )
        heads = self.config["num_attention_heads"]
        mixed = self._node("MultiHeadAttention", *products, np.concatenate(biases), num_heads=heads)
        states = self._residual(f"{name}.attention.output", mixed, states)
        wide = self._node("BiasGelu", *self._dense(f"{name}.intermediate.dense", states))
        return self._residual(f"{name}.output", wide, states)

    def _residual(self, name: str, inputs: str, skipped: str) -> str:
        change = self._node("Add", *self._dense(f"{name}.dense", inputs))
        return self._norm(name, self._node("Add", change, skipped))

    def _norm(self, name: str, inputs: str) -> str:
        epsilon = self.config.get("layer_norm_eps", 1e-12)
        scale_and_shift = self._pair(f"{name}.LayerNorm")
        return self._node("LayerNormalization", inputs, *scale_and_shift, epsilon=epsilon)

    def _dense(self, name: str, inputs: str) -> tuple[str, np.ndarray]:
        """The product, and the bias that the next kernel adds."""
        weight, bias = self._pair(name)
        return self._node("MatMul", inputs, weight.T), bias

    def _pair(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def _node(self, kind: str, *inputs: str | np.ndarray, **how: Any) -> str:
        name, names = f"node{len(self.graph.node)}", []
        for at, value in enumerate(inputs):
            names.append(value if isinstance(value, str) else f"{name}.{at}")
            if not isinstance(value, str):
                array = value.astype(np.float32, copy=False)
                self.graph.initializer.append(numpy_helper.from_array(array, names[-1]))
        domain = _FUSED if kind in ("MultiHeadAttention", "BiasGelu") else ""
        self.graph.node.append(helper.make_node(kind, names, [name], domain=domain, **how))
        return name
