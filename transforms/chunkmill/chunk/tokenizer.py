"""Tokenizers: resolved once on the driver into a spec, from which any worker loads its own."""

import re
from collections.abc import Sequence
from typing import Any

import msgspec

from chunkmill.chunk.fast import Fast
from chunkmill.chunk.spec import TokenizerSpec, resolve

__all__ = ["Tokenizer", "TokenizerSpec", "resolve"]

_BATCH = 1024  # texts a call: an `Encoding` takes about a hundred bytes a token
_LONG = 15_000  # characters, past which a text is quicker to count in stretches
_STRETCH = re.compile(r".{1,10000}+[^ \n]*+", re.DOTALL)


class Tokenizer:
    def __init__(self, spec: TokenizerSpec) -> None:
        self.spec = spec
        self.backend = _load(spec)  # the authority
        self._fast = Fast(spec.data, self.backend) if spec.kind == "tokenizers" else None
        self.specials = len(self.encode([""])[0])
        # Whether texts joined by white space have exactly the tokens that they have apart.
        self.additive = bool(self._fast and self._fast.additive)

    def __reduce__(self) -> tuple[Any, ...]:
        return Tokenizer, (self.spec,)

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """The ids that the model receives, special tokens included."""
        if self.spec.kind == "tokenizers":
            return [encoding.ids for encoding in self.backend.encode_batch_fast(texts)]
        if self.spec.kind == "tiktoken":
            return [self.backend.encode_ordinary(text) for text in texts]
        return [self.backend.encode(text) for text in texts]

    def count(self, texts: Sequence[str]) -> list[int]:
        """The number of ids that `encode` gives for each text."""
        specials = self.specials
        return [length + specials for length in self.lengths(texts)]

    def lengths(self, texts: Sequence[str]) -> list[int]:
        """Like `count`, without the special tokens that go around a text."""
        if self.additive and max(map(len, texts), default=0) > _LONG:
            return [sum(self._lengths(_STRETCH.findall(text))) for text in texts]
        return self._lengths(texts)

    def _lengths(self, texts: Sequence[str]) -> list[int]:
        found: list[int] = []
        for at in range(0, len(texts), _BATCH):
            batch = texts[at : at + _BATCH]
            if self._fast:
                found += self._fast.lengths(batch)
            else:
                found += [len(ids) - self.specials for ids in self.encode(batch)]
        return found


def _load(spec: TokenizerSpec) -> Any:
    if spec.kind == "tokenizers":
        import tokenizers

        return tokenizers.Tokenizer.from_buffer(spec.data)
    if spec.kind == "tiktoken":
        import tiktoken

        pattern, ranks, special = msgspec.msgpack.decode(spec.data)
        return tiktoken.Encoding(
            spec.name, pat_str=pattern, mergeable_ranks=ranks, special_tokens=special
        )
    return spec.data
