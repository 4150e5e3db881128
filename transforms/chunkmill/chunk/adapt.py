"""Between Docling's objects and ours: documents and tokenizers."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import msgspec
from docling_core.transforms.chunker.tokenizer.base import BaseTokenizer
from docling_core.types.doc import DoclingDocument, NodeItem

from chunkmill.chunk import hub
from chunkmill.chunk.spec import TokenizerSpec, from_tiktoken, from_transformers, resolve
from chunkmill.chunk.tokenizer import Tokenizer
from chunkmill.document import Document, Ref

_STOCK = "docling_core.transforms.chunker.tokenizer"


def as_structs(document: DoclingDocument) -> Document:
    """Goes by way of dicts, since looking for an attribute that a pydantic model lacks is slow."""
    fields = {
        name: list(map(_fields, value)) if isinstance(value, list) else value
        for name, value in vars(document).items()
    }
    return msgspec.convert(fields, Document, from_attributes=True)


def _fields(item: NodeItem) -> dict[str, Any]:
    fields: dict[str, Any] = vars(item) | {
        "parent": None,
        "children": [Ref(ref.cref) for ref in item.children],
    }
    if data := fields.get("data"):
        fields["data"] = {"table_cells": list(map(vars, data.table_cells))}
    return fields


class NamedTokenizer(BaseTokenizer):
    """A tokenizer given by name, with the methods of Docling's."""

    name: str
    max_tokens: int | None = None

    def count_tokens(self, text: str) -> int:
        return _named(self.name, self.max_tokens).lengths([text])[0]

    def get_max_tokens(self) -> int:
        return _named(self.name, self.max_tokens).spec.max_tokens

    def get_tokenizer(self) -> Any:
        return docling_tokenizer(_named(self.name, self.max_tokens)).get_tokenizer()


def docling_tokenizer(tokenizer: Tokenizer) -> BaseTokenizer:
    """Docling's own class for a loaded tokenizer."""
    spec, backend = tokenizer.spec, tokenizer.backend
    with hub.quiet():
        if spec.kind == "tiktoken":
            from docling_core.transforms.chunker.tokenizer.openai import OpenAITokenizer

            return OpenAITokenizer(tokenizer=backend, max_tokens=spec.max_tokens)
        from docling_core.transforms.chunker.tokenizer.huggingface import HuggingFaceTokenizer
        from transformers import PreTrainedTokenizerFast

        if spec.kind == "tokenizers":
            backend = PreTrainedTokenizerFast(tokenizer_object=backend)
        return HuggingFaceTokenizer(tokenizer=backend, max_tokens=spec.max_tokens)


def load_tokenizer(tokenizer: Any, max_tokens: int | None) -> Tokenizer:
    """From any of Docling's tokenizers, or from a `transformers` tokenizer."""
    if isinstance(tokenizer, NamedTokenizer):
        return _named(tokenizer.name, max_tokens or tokenizer.max_tokens)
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
