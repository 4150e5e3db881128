"""Docling's objects as ours: a document as structs, and its tokenizers as specs."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import msgspec
from docling_core.transforms.chunker.tokenizer.base import BaseTokenizer
from docling_core.types.doc import DoclingDocument

from chunkmill.chunk.spec import TokenizerSpec, from_tiktoken, from_transformers, resolve
from chunkmill.chunk.tokenizer import Tokenizer
from chunkmill.document import Document
from chunkmill.errors import UsageError

_STOCK = "docling_core.transforms.chunker.tokenizer"


def as_structs(document: DoclingDocument) -> Document:
    return msgspec.convert(document, Document, from_attributes=True)


def load_tokenizer(tokenizer: Any, max_tokens: int | None) -> Tokenizer:
    """From a name, one of Docling's tokenizers, or a `transformers` tokenizer."""
    if isinstance(tokenizer, str):
        return _named(tokenizer, max_tokens)
    if not isinstance(tokenizer, BaseTokenizer):
        spec = from_transformers(tokenizer, tokenizer.name_or_path)
        limit = max_tokens or resolve(spec.name).max_tokens
    else:
        limit = max_tokens or tokenizer.get_max_tokens()
        counter = type(tokenizer).count_tokens.__module__
        if counter == f"{_STOCK}.huggingface":
            spec = from_transformers(tokenizer.get_tokenizer(), "tokenizer")
        elif counter == f"{_STOCK}.openai":
            spec = from_tiktoken(tokenizer.get_tokenizer(), "tokenizer")
        else:
            spec = TokenizerSpec("tokenizer", "object", _Counter(tokenizer), "", 0, 0)
    if not limit:
        raise UsageError("The tokenizer's window is unknown. Give max_tokens.")
    return Tokenizer(replace(spec, max_tokens=limit))


@lru_cache(maxsize=4)
def _named(name: str, max_tokens: int | None) -> Tokenizer:
    return Tokenizer(resolve(name, max_tokens))


class _Counter:
    """A user's own `BaseTokenizer`, which gives counts and no ids."""

    def __init__(self, tokenizer: BaseTokenizer) -> None:
        self._tokenizer = tokenizer

    def encode(self, text: str) -> range:
        return range(self._tokenizer.count_tokens(text))
