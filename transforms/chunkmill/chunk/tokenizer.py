"""Tokenizers: resolved once on the driver into a spec, from which any worker loads its own."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class TokenizerSpec:
    name: str
    kind: Literal["tokenizers", "tiktoken", "transformers"]
    data: bytes = field(repr=False)  # a `tokenizer.json`, or for the other kinds a pickle
    fingerprint: str
    max_tokens: int
    window: int


def resolve(name: str, max_tokens: int | None = None) -> TokenizerSpec:
    from transformers import AutoTokenizer

    backend = AutoTokenizer.from_pretrained(name).backend_tokenizer
    backend.no_padding()
    backend.no_truncation()
    data = backend.to_str().encode()
    return TokenizerSpec(
        name, "tokenizers", data, hashlib.sha256(data).hexdigest(), max_tokens or 256, 256
    )


class Tokenizer:
    def __init__(self, spec: TokenizerSpec) -> None:
        import tokenizers

        self.spec = spec
        self._backend = tokenizers.Tokenizer.from_buffer(spec.data)
        self.specials = len(self.encode([""])[0])

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        return [e.ids for e in self._backend.encode_batch_fast(texts)]

    def count(self, texts: Sequence[str]) -> list[int]:
        return [len(e) for e in self._backend.encode_batch_fast(texts)]

    def lengths(self, texts: Sequence[str]) -> list[int]:
        return [n - self.specials for n in self.count(texts)]
