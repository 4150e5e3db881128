"""An embedding model's files, and what they say about it. Nothing here loads the weights."""

import hashlib
import json
import os
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from chunkmill.chunk import hub
from chunkmill.chunk.tokenizer import resolve
from chunkmill.errors import UsageError

_SMALL_FILES = ["*.json", "*.txt", "*.model"]
_WEIGHTS = ("*.safetensors", "*pytorch_model*.bin")  # the second only where the first is lacking
_EXPORTS = ["onnx/*", "openvino/*", "coreml/*"]
_POOLING_FLAGS = {"pooling_mode_cls_token": "cls", "pooling_mode_mean_tokens": "mean"}
_MOST_GRAPH_BYTES = 1.9e9  # an ONNX graph is one protobuf message


class Model:
    def __init__(self, name: str) -> None:
        self.name = os.path.abspath(name) if os.path.isdir(name) else name
        self.folder = _locate(self.name)
        self.config = self._read("config.json", {})
        self._modules = self._read("modules.json", [])
        self.tokenizer = resolve(self.name, max_tokens=1)  # a window of 1 then means unknown
        limits = (self.tokenizer.window, self.config.get("max_position_embeddings", 0))
        self.window: int = min((limit for limit in limits if limit > 1), default=1 << 30)
        self._kinds = [module["type"].rpartition(".")[2] for module in self._modules]
        self.normalized = "Normalize" in self._kinds

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the weights and the modules, wherever they lie."""
        digest = hashlib.sha256()
        for folder in sorted({"", *(module["path"] for module in self._modules)}):
            place = self.folder / folder
            for path in [*_weights(place), *place.glob("config.json"), *place.glob("modules.json")]:
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    @cached_property
    def pooling(self) -> str | None:
        """`cls` or `mean`, if that and `bert.Bert` are all there is to the model."""
        config = self.config
        plain = (
            config.get("model_type") in ("bert", "roberta", "xlm-roberta")
            and config.get("hidden_act") == "gelu"
            and config.get("position_embedding_type", "absolute") == "absolute"
            and not (config.get("is_decoder") or config.get("auto_map"))
            and 48 * config["hidden_size"] ** 2 * config["num_hidden_layers"] < _MOST_GRAPH_BYTES
            and (self.folder / "model.safetensors").exists()
            and not self._read("sentence_bert_config.json", {}).get("do_lower_case")
            and not self._read("config_sentence_transformers.json", {}).get("truncate_dim")
        )
        if not plain or not self._modules:
            return "mean" if plain else None
        if self._kinds != ["Transformer", "Pooling", *["Normalize"] * self.normalized]:
            return None
        stated = self._read(f"{self._modules[1]['path']}/config.json", {})
        modes = [
            value if key == "pooling_mode" else _POOLING_FLAGS.get(key)
            for key, value in stated.items()
            if key.startswith("pooling_mode") and value
        ]
        return modes[0] if modes in (["cls"], ["mean"]) else None

    def require_runtime(self, gpu: bool) -> None:
        if self.pooling and not gpu:
            if not find_spec("onnx"):
                raise UsageError("Embedding needs the embed extra: install chunkmill[embed].")
        elif not find_spec("sentence_transformers"):
            needs = "--gpus" if gpu else self.name
            raise UsageError(
                f"{needs} needs the embed-torch extra: install chunkmill[embed-torch]."
            )

    def _read(self, name: str, absent: Any) -> Any:
        path = self.folder / name
        try:
            return json.loads(path.read_bytes()) if path.exists() else absent
        except ValueError as error:
            raise UsageError(f"Cannot read {path}: {error}. Mend it, or copy it again.") from None


def _weights(folder: Path) -> list[Path]:
    return next((found for pattern in _WEIGHTS if (found := sorted(folder.glob(pattern)))), [])


def _locate(name: str) -> Path:
    """The model's folder. The hub is asked only if the cache does not hold all of it."""
    if os.path.isdir(name):
        folder = Path(name)
    elif name.startswith((".", "/", "~")) or name.count("/") > 1:
        raise UsageError(f"The model {name} is not a folder on this machine. Check --model.")
    else:
        folder = _cached(name) or _download(name)
    if not _weights(folder):
        raise UsageError(f"{name} holds no model weights. Name an embedding model with --model.")
    return folder


def _cached(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        listed = Path(str(try_to_load_from_cache(name, "modules.json")))
        modules = json.loads(listed.read_bytes())
    except (OSError, ValueError):
        return None
    for module in modules:
        kind, folder = module["type"].rpartition(".")[2], listed.parent / module["path"]
        if kind != "Normalize" and not (folder / "config.json").exists():
            return None
        if kind not in ("Normalize", "Pooling") and not _weights(folder):
            return None
    return listed.parent


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    for weights in _WEIGHTS:
        try:
            with hub.quiet():
                wanted = [*_SMALL_FILES, weights]
                folder = Path(
                    snapshot_download(name, allow_patterns=wanted, ignore_patterns=_EXPORTS)
                )
        except Exception as error:  # whatever the HTTP client raises
            raise UsageError(
                f"Cannot download the model {name} ({type(error).__name__}). "
                "Check the name and the network, or give a folder with --model."
            ) from None
        if _weights(folder):
            break
    return folder
