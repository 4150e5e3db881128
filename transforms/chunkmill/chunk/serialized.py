"""The walk for a user's serializer provider, whose serializer writes what it has a say in."""

from typing import Any

from docling_core.transforms.serializer.base import BaseSerializerProvider
from docling_core.transforms.serializer.markdown import (
    MarkdownDocSerializer,
    MarkdownTextSerializer,
)
from docling_core.types.doc import DoclingDocument, RefItem

from chunkmill.chunk.foreign import locate
from chunkmill.chunk.options import ChunkOptions
from chunkmill.chunk.pieces import Piece, cite_whole
from chunkmill.chunk.tables import TABLE_SEP
from chunkmill.chunk.walk import HEADINGS, Steps, Walk
from chunkmill.document import Document, Item

_FILTERS = {"labels", "pages", "start_idx", "stop_idx"}
_HOOKS = ("post_process", "serialize", "serialize_hyperlink", "serialize_bold", "serialize_italic")


class SerializedWalk(Walk):
    """Tables, pictures and forms are always the serializer's; text only if it has its own way."""

    def __init__(
        self,
        document: Document,
        options: ChunkOptions,
        source: DoclingDocument,
        provider: BaseSerializerProvider,
    ) -> None:
        self._source = source
        self._serializer: Any = provider.get_serializer(doc=source)
        params = getattr(self._serializer, "params", None)
        given = params.model_fields_set if params else set()
        if params and "layers" in given:
            self.layers = frozenset(layer.value for layer in params.layers)
        super().__init__(document, options)
        if given & _FILTERS:
            self.exclude(self._serializer.get_excluded_refs())
        kind = type(self._serializer)
        self._own_text = type(getattr(self._serializer, "text_serializer", None)) is not (
            MarkdownTextSerializer
        ) or any(getattr(kind, n, None) is not getattr(MarkdownDocSerializer, n) for n in _HOOKS)

    def _written(self, item: Item) -> tuple[str, list[Item]]:
        """What the serializer makes of an item, and the other items that it used up for that."""
        node = RefItem(cref=item.self_ref).resolve(self._source)  # type: ignore[call-arg]
        visited: set[str] = set()
        layers = {"layers": {node.content_layer}} if item.content_layer != "body" else {}
        result = self._serializer.serialize(item=node, visited=visited, **layers)
        refs = [span.item.self_ref for span in result.spans]
        if item.data is not None:
            refs += visited  # rich cells
        return result.text.strip(), [self._left.pop(ref) for ref in refs if ref in self._left]

    def _own(self, item: Item) -> None:
        if self._own_text and item.label in ("inline", "code"):
            self._add(self._piece(item))
        else:
            super()._own(item)

    def _text(self, item: Item) -> Piece | None:
        if not self._own_text or item.label in HEADINGS or item.children:
            return super()._text(item)
        self._marker = ""  # the serializer writes its own
        return self._piece(item)

    def _piece(self, item: Item) -> Piece | None:
        text, others = self._written(item)
        sources = others if item.label == "inline" else [item, *others]
        cites = [cite for source in sources for cite in locate(source, text)]
        return Piece(text, cites, lines=item.label == "code") if text else None

    def _form(self, item: Item) -> Steps:
        self._add(self._piece(item))
        yield item.children

    def _figure(self, item: Item) -> Steps:
        text, others = self._written(item)
        if text and item.data is not None:
            self._table_text(item, text, others)
        elif text:
            self._add(Piece(text, [c for i in (item, *others) for c in locate(i, text)]))
        elif item.data is None:
            self._textless(item)
        yield ()

    def _table_text(self, item: Item, text: str, others: list[Item]) -> None:
        """Add a table so that a cut falls between rows and repeats the header."""
        splitter = getattr(self._serializer, "table_serializer", None)
        header, body = splitter.get_header_and_body_lines(table_text=text) if splitter else ([], [])
        start = text.find(header[0].strip()) if header else -1
        end = text.find(body[0].strip(), start + len("".join(header).strip())) if body else -1
        if not 0 <= start < end:
            start = end = 0
        before, table = text[:start].strip(), text[start:]
        above = [other for other in others if other.text and other.text.strip() in before]
        if before:
            self._add(Piece(before, [c for i in above or [item] for c in locate(i, before)]))
        cites = cite_whole(item, 0, len(table))
        for other in others:
            if other not in above and other.text and other.text.strip() in table:
                cites += locate(other, table)
        opening = text[start:end] if self._options.repeat_table_header else ""
        closing = next((t for t in ("</tbody></table>", "</table>") if table.endswith(t)), "")
        self._add(Piece(table, cites, True, 0, TABLE_SEP, opening, closing * bool(opening), True))
