"""An attached file: read as any other file, and copied in under its name."""

from typing import NamedTuple

from chunkmill.convert import route
from chunkmill.convert.builder import Builder
from chunkmill.document import Document, Item, Locator, Ref, decode, walk
from chunkmill.errors import DocumentError


class Attachment(NamedTuple):
    name: str
    kind: str  # its media type
    data: bytes
    inline: bool


def add_attachment(attachment: Attachment, out: Builder, level: int) -> None:
    name, kind, data, inline = attachment
    if kind.startswith("image/") and inline:
        out.picture()
    elif "signature" not in kind:
        try:
            converted = _convert(name, kind, data, out)
        except DocumentError as error:
            out.warnings.append(f"The attachment {name} was not read. {error}")
            return
        out.warnings += (f"In the attachment {name}: {text}" for text in converted.warnings)
        out.locator = Locator(name)
        out.heading(name, level)
        _Copy(decode(converted.contents), name, level, out).run()
        out.locator = None


def _convert(name: str, kind: str, data: bytes, out: Builder) -> route.Converted:
    try:
        return route.convert(name, data, out.options, out.expect_pages)
    except DocumentError as error:
        if error.reason != "unsupported" or not kind.startswith("text/"):
            raise
    return route.convert("attachment.txt", data, out.options)  # such as a patch or a script


class _Copy:
    """The message has no pages, so an item's place in the attachment becomes its locator."""

    def __init__(self, source: Document, name: str, level: int, out: Builder) -> None:
        self._source, self._name, self._level, self._out = source, name, level, out
        self._copies = {source.body.self_ref: out.document.body}

    def run(self) -> None:
        order = list(walk(self._source))
        for item, holder in order:
            self._copies[item.self_ref] = self._add(item, self._copies[holder.self_ref])
        for item, _ in order:
            copy = self._copies[item.self_ref]
            copy.captions, copy.footnotes = map(self._moved, (item.captions, item.footnotes))
            for cell in copy.data.table_cells if copy.data else ():
                cell.bbox = None
                cell.ref = cell.ref and next(iter(self._moved([cell.ref])), None)

    def _add(self, item: Item, parent: Item) -> Item:
        out = self._out
        own = self._source.locators.get(item.self_ref, Locator())
        place = own.anchor or own.sheet or (item.prov and f"page {item.prov[0].page_no}")
        out.locator = Locator(f"{self._name}, {place}" if place else self._name)
        if item.data:
            copy = out.table(item.data.table_cells, parent)
        elif item.label in ("title", "section_header"):
            depth = item.level if item.label == "section_header" else 0
            copy = out.heading(item.text or "", self._level + 1 + depth, parent)
        elif item.text is not None:
            copy = out.text(item.text, item.label, parent)
        elif item.self_ref.startswith("#/pictures"):
            copy = out.picture(parent)
        else:
            copy = out.group(item.label, parent, item.name)
        for field in ("content_layer", "marker", "enumerated", "code_language", "formatting"):
            setattr(copy, field, getattr(item, field))
        return copy

    def _moved(self, refs: list[Ref]) -> list[Ref]:
        return [Ref(self._copies[ref.cref].self_ref) for ref in refs if ref.cref in self._copies]
