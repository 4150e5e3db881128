"""Users' own Docling classes, named as `module:Class`: chunkers and serializer providers."""

import importlib
from collections.abc import Iterator
from typing import Any

from docling_core.transforms.chunker import BaseChunker
from docling_core.transforms.serializer.base import BaseSerializerProvider
from docling_core.types.doc import DoclingDocument

from chunkmill.chunk.adapt import docling_tokenizer
from chunkmill.chunk.items import index
from chunkmill.chunk.options import ChunkOptions
from chunkmill.chunk.pieces import Cite, Draft, Piece, cite_text, cite_whole
from chunkmill.chunk.tokenizer import Tokenizer
from chunkmill.document import Document, Item
from chunkmill.errors import UsageError


def load_provider(name: str) -> BaseSerializerProvider:
    return _build(name, _load_class(name, BaseSerializerProvider), {})


class ForeignChunker:
    """Runs any `BaseChunker`, with the tokenizer and the given options that it has fields for."""

    def __init__(self, options: ChunkOptions, tokenizer: Tokenizer) -> None:
        kind = _load_class(options.chunker, BaseChunker)
        fields = kind.model_fields
        values = options.model_dump(exclude_defaults=True, exclude={"chunker"})
        if "tokenizer" in fields:
            values["tokenizer"] = docling_tokenizer(tokenizer)
        values["max_tokens"] = tokenizer.spec.max_tokens
        if options.serializer_provider:
            values["serializer_provider"] = load_provider(options.serializer_provider)
        if unused := sorted(values.keys() - fields.keys() - {"tokenizer", "max_tokens", "prefix"}):
            flag = unused[0].replace("_", "-")
            raise UsageError(f"{options.chunker} has no use for --{flag}. Leave it out.")
        self._chunker = _build(options.chunker, kind, {k: values[k] for k in values if k in fields})
        self._prefix = "" if "prefix" in fields else options.prefix
        self._tokenizer = tokenizer

    def drafts(self, source: DoclingDocument, document: Document) -> Iterator[tuple[Draft, str]]:
        """Each chunk, with the text to embed."""
        items = index(document)
        for chunk in self._chunker.chunk(source):
            contents = self._chunker.contextualize(chunk)
            if not contents.strip():
                continue
            meta = vars(chunk.meta)
            refs = dict.fromkeys(item.self_ref for item in meta.get("doc_items") or ())
            cites = [c for ref in refs if ref in items for c in locate(items[ref], chunk.text)]
            piece = Piece(chunk.text, cites, captions=tuple(meta.get("captions") or ()))
            path = tuple(Piece(heading, []) for heading in meta.get("headings") or ())
            contents = self._prefix + contents
            yield (
                Draft(path, "", [piece], chunk.text, self._tokenizer.count([contents])[0]),
                contents,
            )


def locate(item: Item, text: str) -> list[Cite]:
    """Cite an item for a text that another's code made of it, as narrowly as can be told."""
    own = (item.text or "").strip()
    if own and (at := text.find(own)) >= 0:
        return cite_text(item, own, at)
    part = text.strip()
    if own and part and own.count(part) == 1:
        return cite_text(item, part, text.find(part))
    return cite_whole(item, 0, len(text))


def _load_class(name: str, base: type) -> Any:
    module, _, attribute = name.partition(":")
    if not (module and attribute):
        raise UsageError(f"{name!r} is not of the form module:Class.")
    try:
        found = getattr(importlib.import_module(module), attribute)
    except Exception as error:  # importing runs the user's code
        raise UsageError(
            f"Cannot import {name}: {_first_line(error)}. Install it or put it on PYTHONPATH."
        ) from error
    if not (isinstance(found, type) and issubclass(found, base)):
        raise UsageError(f"{name} is not a subclass of Docling's {base.__name__}.")
    return found


def _build(name: str, kind: Any, values: dict[str, Any]) -> Any:
    try:
        return kind(**values)
    except Exception as error:
        raise UsageError(
            f"Cannot create {name}: {_first_line(error)}. Give its arguments defaults."
        ) from error


def _first_line(error: Exception) -> str:
    return " ".join(str(error).split())[:200].rstrip(".")
