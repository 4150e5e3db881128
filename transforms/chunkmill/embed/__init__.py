"""Texts to vectors, as sentence-transformers makes them."""

from collections.abc import Iterator, Sequence

import numpy as np

from chunkmill.chunk import hub
from chunkmill.chunk.options import DEFAULT_TOKENIZER
from chunkmill.chunk.tokenizer import Tokenizer
from chunkmill.embed.model import Model
from chunkmill.errors import UsageError

# Tokens a batch, padding included. A CPU is fastest while a batch stays in its cache.
_CPU_BATCH, _GPU_BATCH = 768, 65_536


class Embedder:
    """Call it with texts to get one float32 row for each. It refuses a text that it would cut.

    `model` is a Hugging Face name or a folder. On a CPU, BERT-like models run on ONNX Runtime.
    """

    def __init__(self, model: str = DEFAULT_TOKENIZER, *, gpu: bool = False) -> None:
        self.model, self._gpu = Model(model), gpu
        self.model.require_runtime(gpu)
        self._tokenizer = Tokenizer(self.model.tokenizer)
        self._encode = self._bert if self.model.pooling and not gpu else self._torch
        if self._encode == self._bert:
            from chunkmill.embed.bert import Bert

            self._network = Bert(self.model.folder, self.model.config)
            return
        import torch
        from sentence_transformers import SentenceTransformer

        if gpu and not torch.cuda.is_available():
            raise UsageError(
                "PyTorch finds no CUDA device. Install its CUDA build, or drop --gpus."
            )
        try:
            with hub.quiet():
                device = "cuda" if gpu else "cpu"
                self._modules = SentenceTransformer(str(self.model.folder), device=device)
        except Exception as error:  # any parser of any of its files may fail
            cause = str(error).strip().partition("\n")[0].rstrip(".: ")
            raise UsageError(f"Cannot load {model}: {cause}. Check --model.") from None
        if gpu:
            torch.set_float32_matmul_precision("high")  # tensor cores, with float32's range
        else:
            self._modules.float()

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        if isinstance(texts, str) or not texts:
            raise UsageError("Give a list of one or more texts.")
        counts = np.array(self._tokenizer.count(texts))
        if counts.max() > self.model.window:
            reads = f"{self.model.name} reads {self.model.window}"
            raise UsageError(f"A text has {counts.max():,} tokens, and {reads}. Shorten it.")
        batches = list(self._batches(counts))
        vectors = np.concatenate([self._encode([texts[at] for at in rows]) for rows in batches])
        return vectors[np.argsort(np.concatenate(batches))].astype(np.float32, copy=False)

    def _batches(self, counts: np.ndarray) -> Iterator[np.ndarray]:
        """Longest first. `Bert` does not pad, so each of its batches is of one length."""
        order = np.argsort(-counts, kind="stable")
        while len(order):
            longest = counts[order[0]]
            rows = order[: max((_GPU_BATCH if self._gpu else _CPU_BATCH) // max(longest, 1), 1)]
            if self._encode == self._bert:
                rows = rows[counts[rows] == longest]
            yield rows
            order = order[len(rows) :]

    def _bert(self, texts: list[str]) -> np.ndarray:
        states = self._network(np.array(self._tokenizer.encode(texts)))
        vectors = states[:, 0].copy() if self.model.pooling == "cls" else states.mean(axis=1)
        if self.model.normalized:
            vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        return vectors

    def _torch(self, texts: list[str]) -> np.ndarray:
        # No default prompt: its tokens were not counted, so it could push text out of the window.
        return self._modules.encode(
            texts, prompt="", batch_size=len(texts), show_progress_bar=False
        )
