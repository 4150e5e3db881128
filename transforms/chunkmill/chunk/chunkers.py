"""The four chunkers as Docling `BaseChunker`s, with Docling's parameter names."""

import os
from collections.abc import Iterator
from typing import Any, ClassVar, Self

from docling_core.transforms.chunker import BaseChunk, BaseChunker, DocChunk, DocMeta
from docling_core.transforms.chunker.code_chunking.base_code_chunking_strategy import (
    BaseCodeChunkingStrategy,
)
from docling_core.transforms.chunker.hierarchical_chunker import ChunkingSerializerProvider
from docling_core.transforms.serializer.base import BaseSerializerProvider
from docling_core.types.doc import CodeItem, DocItem, DoclingDocument
from pydantic import AliasChoices, ConfigDict, Field, PrivateAttr, model_validator

from chunkmill.chunk.adapt import NamedTokenizer, as_structs, load_tokenizer
from chunkmill.chunk.options import DEFAULT_TOKENIZER, ChunkOptions, TableStyle
from chunkmill.chunk.pack import Packer, unpacked
from chunkmill.chunk.pieces import Cite, Draft, Piece, Section
from chunkmill.chunk.serialized import SerializedWalk
from chunkmill.chunk.walk import Walk


class TrimmedChunk(DocChunk):
    """A chunk whose text to embed starts otherwise than with the prefix and all its headings."""

    contents: str = Field(exclude=True)


class _Chunker(BaseChunker):
    model_config = ConfigDict(arbitrary_types_allowed=True, extra="forbid")
    _policy: ClassVar[str]

    serializer_provider: BaseSerializerProvider = ChunkingSerializerProvider()
    always_emit_headings: bool = False
    tables: TableStyle = "markdown"
    prefix: str = ""
    image_placeholder: str = ""
    image_references: bool = False

    def chunk(self, dl_doc: DoclingDocument, **kwargs: Any) -> Iterator[BaseChunk]:
        options, document = self._options(), as_structs(dl_doc)
        if "serializer_provider" in self.model_fields_set:
            walk: Walk = SerializedWalk(document, options, dl_doc, self.serializer_provider)
        else:
            walk = Walk(document, options)
        if kwargs:  # Docling's filters, such as `pages` and `labels`
            walk.exclude(
                self.serializer_provider.get_serializer(dl_doc).get_excluded_refs(**kwargs)
            )
        for draft in self._pack(walk.sections(), options):
            yield from self._chunks(draft, _doc_items(draft, dl_doc), dl_doc)

    def contextualize(self, chunk: BaseChunk) -> str:
        """The text to embed: the prefix, the headings, then the chunk's text."""
        if isinstance(chunk, TrimmedChunk):
            return chunk.contents
        headings = getattr(chunk.meta, "headings", None) or []
        return self.prefix + self.delim.join([*headings, chunk.text] if chunk.text else headings)

    def _options(self) -> ChunkOptions:
        shared = ChunkOptions.model_fields.keys() - {"tokenizer", "serializer_provider"}
        values = {name: value for name, value in vars(self).items() if name in shared}
        return ChunkOptions(chunker=self._policy, **values)

    def _pack(self, sections: list[Section], options: ChunkOptions) -> list[Draft]:
        return unpacked(sections, options, self.delim)

    def _text(self, draft: Draft) -> str:
        return draft.text

    def _chunks(
        self, draft: Draft, items: list[DocItem], dl_doc: DoclingDocument
    ) -> Iterator[BaseChunk]:
        # A sheet's name or a long prefix comes from no item, which Docling would not validate.
        meta = (DocMeta if items else DocMeta.model_construct)(
            doc_items=items,
            headings=[heading.text for heading in draft.path] or None,
            captions=draft.captions() or None,
            origin=dl_doc.origin,
        )
        chunk = DocChunk(text=self._text(draft), meta=meta)
        contents = draft.context + draft.text
        if self.contextualize(chunk) != contents:
            chunk = TrimmedChunk(text=chunk.text, meta=meta, contents=contents)
        yield chunk


class TrivialChunker(_Chunker):
    """One chunk for each item in reading order, headings included."""

    _policy = "trivial"


class HierarchicalChunker(_Chunker):
    """One chunk for each element, under its headings."""

    _policy = "hierarchical"
    merge_list_items: bool = True
    code_chunking_strategy: BaseCodeChunkingStrategy | None = None

    def _chunks(
        self, draft: Draft, items: list[DocItem], dl_doc: DoclingDocument
    ) -> Iterator[BaseChunk]:
        if self.code_chunking_strategy and len(items) == 1 and isinstance(items[0], CodeItem):
            serializer = self.serializer_provider.get_serializer(doc=dl_doc)
            return self.code_chunking_strategy.chunk_code_item(
                item=items[0], doc=dl_doc, doc_serializer=serializer, visited=set()
            )
        return super()._chunks(draft, items, dl_doc)


class _LimitedChunker(_Chunker):
    tokenizer: Any = None  # a name or folder, Docling's tokenizer or a `transformers` one
    max_tokens: int = Field(  # the tokenizer's limit, if not given
        None, validation_alias=AliasChoices("max_tokens", "max_tokens_override")
    )  # type: ignore[assignment]
    overlap: int = 0
    min_tokens: int = 0
    repeat_table_header: bool = True
    omit_header_on_overflow: bool = False
    _loaded: Any = PrivateAttr(None)

    @model_validator(mode="before")
    @classmethod
    def _name_tokenizer(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        data = {key: value for key, value in data.items() if value is not None}
        if isinstance(name := data.get("tokenizer", DEFAULT_TOKENIZER), str | os.PathLike):
            limit = data.get("max_tokens", data.get("max_tokens_override"))
            data["tokenizer"] = NamedTokenizer(name=os.fspath(name), max_tokens=limit)
        return data

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._packer(self._options())
        return self

    def _packer(self, options: ChunkOptions) -> Packer:
        loaded = self._loaded
        if not loaded or loaded[0] is not self.tokenizer or loaded[1] != self.max_tokens:
            tokenizer = load_tokenizer(self.tokenizer, self.max_tokens)
            self.max_tokens = tokenizer.spec.max_tokens
            self._loaded = self.tokenizer, self.max_tokens, tokenizer
        return Packer(options, self._loaded[2], self.delim)

    def _pack(self, sections: list[Section], options: ChunkOptions) -> list[Draft]:
        return self._packer(options).pack(sections)


class HybridChunker(_LimitedChunker):
    """Elements cut and merged to fit the limit."""

    _policy = "hybrid"
    merge_peers: bool = True
    merge_list_items: bool = True


class LineBasedTokenChunker(_LimitedChunker):
    """Whole lines up to the limit. As in Docling, a chunk's `text` starts with the prefix."""

    _policy = "line"
    omit_prefix_on_overflow: bool = False

    def chunk_text(self, lines: list[str]) -> list[str]:
        """Pack lines, which carry their own line ends."""
        pieces = [Piece(line, [], sep="") for line in lines if line]
        drafts = self._pack([Section((), pieces)] if pieces else [], self._options())
        return [draft.context + draft.text for draft in drafts]

    def contextualize(self, chunk: BaseChunk) -> str:
        if not isinstance(chunk, TrimmedChunk):
            chunk = chunk.model_copy(update={"text": chunk.text.removeprefix(self.prefix)})
        return super().contextualize(chunk)

    def _text(self, draft: Draft) -> str:
        return self.prefix + draft.text if draft.context.startswith(self.prefix) else draft.text


def _doc_items(draft: Draft, dl_doc: DoclingDocument) -> list[DocItem]:
    """The document's own items; a copy of one that is in more places than the chunk is."""
    cited: dict[str, list[Cite]] = {}
    for piece in draft.pieces:
        for cite in piece.cites:
            cited.setdefault(cite.item.self_ref, []).append(cite)
    items = []
    for ref, cites in cited.items():
        _, kind, number = ref.split("/")
        item = getattr(dl_doc, kind)[int(number)]
        if len(getattr(item, "prov", ())) > 1 and cites[0].item.graph is None:
            used = {id(cite.prov) for cite in cites}
            pairs = zip(item.prov, cites[0].item.prov, strict=True)
            item = item.model_copy(update={"prov": [p for p, ours in pairs if id(ours) in used]})
        if isinstance(item, DocItem):
            items.append(item)
    return items
