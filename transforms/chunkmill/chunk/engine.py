"""The job's way in: a document's JSON to one plain dict for each chunk."""

import gc
from typing import TYPE_CHECKING, Any

from chunkmill.chunk.options import CHUNKERS, ChunkOptions
from chunkmill.chunk.pack import Packer
from chunkmill.chunk.pieces import Draft
from chunkmill.chunk.tokenizer import Tokenizer, TokenizerSpec
from chunkmill.chunk.walk import PICTURES, Walk
from chunkmill.document import Document, Prov, decode
from chunkmill.errors import UsageError

if TYPE_CHECKING:
    from docling_core.types.doc import DoclingDocument


def check(options: ChunkOptions, spec: TokenizerSpec) -> None:
    """Raise `UsageError` if the options cannot work with this tokenizer."""
    Engine(options, spec)


class Engine:
    def __init__(self, options: ChunkOptions, spec: TokenizerSpec) -> None:
        self.options = options
        self.tokenizer = Tokenizer(spec)
        self._packer = Packer(options, self.tokenizer)
        self._foreign = self._provider = None
        if options.chunker not in CHUNKERS:
            if ":" not in options.chunker:
                names = ", ".join(CHUNKERS)
                raise UsageError(f"No chunker {options.chunker!r}. Use {names} or module:Class.")
            from chunkmill.chunk.foreign import ForeignChunker

            self._foreign = ForeignChunker(options, self.tokenizer)
        elif options.serializer_provider:
            from chunkmill.chunk.foreign import load_provider

            self._provider = load_provider(options.serializer_provider)

    def chunks(self, contents: bytes | str) -> list[dict[str, Any]]:
        # Nothing here makes a cycle, and the collector would scan a large document many times.
        collecting = gc.isenabled() and not (self._foreign or self._provider)
        if collecting:
            gc.disable()
        try:
            return self._chunks(contents)
        finally:
            if collecting:
                gc.enable()

    def _chunks(self, contents: bytes | str) -> list[dict[str, Any]]:
        document = decode(contents)
        if self._foreign:
            found = self._foreign.drafts(_docling_document(contents), document)
            return [_row(draft, document) | {"contents": text} for draft, text in found]
        if self._provider:
            from chunkmill.chunk.serialized import SerializedWalk

            source = _docling_document(contents)
            sections = SerializedWalk(document, self.options, source, self._provider).sections()
        else:
            sections = Walk(document, self.options).sections()
        return [_row(draft, document) for draft in self._packer.pack(sections)]


def _docling_document(contents: bytes | str) -> "DoclingDocument":
    from docling_core.types.doc import DoclingDocument

    return DoclingDocument.model_validate_json(contents)


def _row(draft: Draft, document: Document) -> dict[str, Any]:
    provenance: list[dict[str, Any]] = []
    spanless = []  # pictures without text, which must not be a chunk's first location
    items: dict[str, None] = {}
    pages, has_image, captioned = set(), False, False
    locators = document.locators
    at = -1
    for piece in draft.pieces:
        at = 0 if at < 0 else at + (1 if piece.sep is None else len(piece.sep))
        for cite in piece.cites:
            item, locator, page, box = cite.item, cite.locator, None, None
            ref = item.self_ref
            if not locator and ref in locators:
                locator = locators[ref].anchor or None
            if prov := cite.prov:
                page, box = prov.page_no, _box(prov, document)
                pages.add(page)
            entry = {
                "item": ref,
                "label": item.label,
                "page": page,
                "bbox": box,
                "span": [at + cite.start, at + cite.end],
                "locator": locator,
            }
            if cite.end > cite.start:
                provenance.append(entry)
            else:
                spanless.append(entry)
            items[ref] = None
            has_image = has_image or item.label in PICTURES
        captioned = captioned or bool(piece.captions)
        at += len(piece.text)
    return {
        "contents": draft.context + draft.text,
        "raw_text": draft.text,
        "token_count": draft.tokens,
        "headings": [heading.text for heading in draft.path],
        "captions": draft.captions() if captioned else [],
        "doc_items": list(items),
        "page_numbers": sorted(pages),
        "has_image": has_image,
        "provenance": provenance + spanless,
    }


def _box(prov: Prov, document: Document) -> list[float] | None:
    """Left, top, right and bottom from the top left; None if there is no telling where."""
    box = prov.bbox
    top, bottom = box.t, box.b
    if box.l == box.r and top == bottom:
        return None
    if box.coord_origin != "TOPLEFT":
        if not (page := document.pages.get(prov.page_no)):
            return None
        top, bottom = page.size.height - top, page.size.height - bottom
    return [box.l, top, box.r, bottom] if top <= bottom else [box.l, bottom, box.r, top]
