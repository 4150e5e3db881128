"""Word documents: paragraphs, tables and drawings in reading order, notes after their reference."""

import re
from collections.abc import Iterator
from functools import cached_property

from chunkmill.convert.builder import Builder
from chunkmill.convert.office.drawing import (
    Place,
    add_graphic,
    alt_text,
    body_text,
    comment,
    warn_of_object,
)
from chunkmill.convert.office.package import A, Element, Package, Part, R, W
from chunkmill.convert.office.word_headings import outline
from chunkmill.convert.office.word_styles import LONGEST_HEADING
from chunkmill.convert.office.word_tables import table_cells
from chunkmill.convert.office.word_text import Note, Paragraph, Paragraphs, accept_changes
from chunkmill.document import Cell, Item

Anchored = list[Note | Element]
_SENTENCE = re.compile(r"[^\W_a-z][^=<>{}\\]*[.?!:]['\"”’)]?|[^=<>{}\\\n]{160,}")
_VML = "{urn:schemas-microsoft-com:vml}"


def read(data: bytes, out: Builder, depth: int = 0) -> None:
    document = Package(data, out).main("document", "Word")
    paragraphs = Paragraphs(document)
    story = Story(document, paragraphs, Place(out), depth)
    for body in accept_changes(document.root).iterchildren(W + "body"):
        outline(body, paragraphs.styles)
        story.add(body)
    for kind in ("header", "footer"):
        parts = document.all(kind)
        for text in dict.fromkeys(story.flat(accept_changes(part.root)) for part in parts):
            if text:
                out.text(text, f"page_{kind}")


class Story:
    """Turns the blocks of a document into items."""

    def __init__(self, part: Part, paragraphs: Paragraphs, place: Place, depth: int) -> None:
        self._part, self._paragraphs, self._place, self._depth = part, paragraphs, place, depth
        self._code: list[str] = []  # lines of the listing that is being read
        self._caption = ""  # waits to see whether a table or picture follows
        self._figure: Item | None = None  # the table or picture just added, if it has no caption

    def add(self, container: Element) -> None:
        for block in self._blocks(container):
            if isinstance(block, Paragraph):
                self._add_paragraph(block)
            elif block.tag == W + "tbl":
                self._add_table(block)
            else:
                self._flush()
                self._add_embedded(block)
        self._flush()

    def flat(self, container: Element) -> str:
        """All text under `container` as one string, with that of its text boxes."""
        anchored: Anchored = []
        texts = [self._cell(container, anchored)[0]]
        for drawing in anchored:
            if not isinstance(drawing, Note):
                texts += map(self.flat, _outermost(drawing, W + "txbxContent"))
        return "\n".join(filter(None, texts))

    def _blocks(self, container: Element) -> Iterator[Paragraph | Element]:
        joined = []
        for element in container.iterchildren(W + "p", W + "tbl", W + "altChunk"):
            if is_paragraph := element.tag == W + "p":
                joined.append(element)
            if joined and not element.get("joined"):
                yield self._paragraphs.read(joined)
                joined = []
            if not is_paragraph:
                yield element
        if joined:
            yield self._paragraphs.read(joined)

    def _add_paragraph(self, paragraph: Paragraph) -> None:
        style, place, text = paragraph.style, self._place, paragraph.text.strip()
        level = style.level if len(text) <= LONGEST_HEADING else None
        ordinary = level is None and not style.caption and not paragraph.number
        if ordinary and (style.code or self._looks_like_code(paragraph)):
            self._code.append(paragraph.text)
        elif text and style.caption:
            self._add_caption(paragraph.numbered(), style.keep_next or bool(paragraph.anchored))
        elif text or (paragraph.number and level is not None):
            self._flush()
            if level is not None and paragraph.numbered():
                place.heading(paragraph.numbered(), level)
            elif paragraph.number and text:
                place.list_item(text, *paragraph.number)
            elif text:
                place.text(text, "formula" if paragraph.formula else "text")
        if paragraph.anchored:
            self._add_anchored(paragraph.anchored)

    def _looks_like_code(self, paragraph: Paragraph) -> bool:
        """A typewriter font marks code, but a sentence in one does not start a listing."""
        if self._code:
            return paragraph.monospace or not paragraph.text.strip()
        return paragraph.monospace and not _SENTENCE.fullmatch(paragraph.text.strip())

    def _add_caption(self, text: str, looks_ahead: bool) -> None:
        self._flush_code()
        if self._caption:
            self._flush()
        if self._figure and not looks_ahead:
            self._place.caption(text, self._figure)
            self._figure = None
        else:
            self._caption = text

    def _add_figure(self, figure: Item | None) -> None:
        self._figure = figure
        if figure and self._caption:
            self._place.caption(self._caption, figure)
            self._caption, self._figure = "", None

    def _flush_code(self) -> None:
        if self._code and (listing := self._place.code(self._code)):
            self._add_figure(listing)
        self._code = []

    def _flush(self) -> None:
        """Write out what waits: a listing, or a caption that no figure followed."""
        self._flush_code()
        if self._caption and self._figure:
            self._place.caption(self._caption, self._figure)
        elif self._caption:
            self._place.text(self._caption, "caption")
        self._caption, self._figure = "", None

    def _add_table(self, table: Element) -> None:
        self._flush_code()
        if self._is_layout(table):
            for element in table.iterfind(f"{W}tr/{W}tc"):
                self.add(element)
            return
        anchored: Anchored = []
        self._add_figure(self._place.table(self._cells(table, anchored)))
        figure = self._figure
        self._add_anchored(anchored)
        self._figure = figure or self._figure

    def _is_layout(self, table: Element) -> bool:
        """Whether a table only arranges text: one cell, or one row with headings or tables."""
        rows = table.findall(W + "tr")
        if len(rows) != 1:
            return False
        names = (style.get(W + "val") for style in table.iter(W + "pStyle"))
        return (
            len(rows[0].findall(W + "tc")) == 1
            or rows[0].find(f"{W}tc/{W}tbl") is not None
            or any(self._paragraphs.styles.get(name).level is not None for name in names)
        )

    def _cells(self, table: Element, anchored: Anchored) -> list[Cell]:
        return table_cells(table, lambda tc: self._cell(tc, anchored), self._paragraphs.styles)

    def _cell(self, container: Element, anchored: Anchored) -> tuple[str, bool]:
        """A cell's text, with a line for each row of a nested table, and whether it stands out."""
        lines, bold = [], True
        for block in self._blocks(container):
            if isinstance(block, Paragraph):
                anchored += block.anchored
                if text := block.numbered():
                    lines.append(f"${text}$" if block.formula else text)
                    bold &= block.bold or block.style.level is not None
            elif block.tag == W + "tbl":
                rows: dict[int, list[str]] = {}
                for cell in self._cells(block, anchored):
                    if cell.text:
                        rows.setdefault(cell.start_row_offset_idx, []).append(cell.text)
                lines += map("; ".join, rows.values())
            else:
                anchored.append(block)
        return "\n".join(lines), bold

    def _add_anchored(self, anchored: Anchored) -> None:
        self._flush_code()
        for thing in anchored:
            if isinstance(thing, Note):
                self._add_note(thing)
            elif thing.tag == W + "altChunk":
                self._add_embedded(thing)
            else:
                self._add_drawing(thing)

    def _add_note(self, note: Note) -> None:
        element = self._notes.pop((W + note.kind, note.id), None)
        if element is not None and (text := self.flat(element)):
            is_comment = note.kind == "comment"
            author = element.get(W + "author")
            self._place.note(comment(author, text) if is_comment else f"{note.mark} {text}")

    @cached_property
    def _notes(self) -> dict[tuple[str, str], Element]:
        return {
            (note.tag, note.get(W + "id")): note
            for kind in ("footnotes", "endnotes", "comments")
            for part in self._part.all(kind)
            for note in accept_changes(part.root)
        }

    def _add_drawing(self, drawing: Element) -> None:
        description = alt_text(next(drawing.iter("{*}docPr", _VML + "shape"), None))
        for embedded in drawing.iterchildren("{*}OLEObject"):
            if embedded.get("DrawAspect") != "Icon":
                warn_of_object(embedded.get("ProgID"), self._place.out)
        tags = W + "txbxContent", A + "txBody", _VML + "textpath", _VML + "imagedata", "{*}pic"
        for element in _outermost(drawing, *tags, "{*}chart", "{*}relIds"):
            if element.tag == W + "txbxContent":
                self.add(element)
            elif element.tag in (A + "txBody", _VML + "textpath"):
                if text := element.get("string") or body_text(element):
                    self._place.text(text)
            else:
                self._add_figure(add_graphic(element, self._part, self._place, description))
                description = ""
        if description:
            self._add_figure(self._place.picture(description))

    def _add_embedded(self, element: Element) -> None:
        from chunkmill.convert.office.word_embedded import add_embedded

        self._place.end_list()
        if part := self._part.related(element.get(R + "id")):
            add_embedded(part, self._depth + 1)


def _outermost(element: Element, *tags: str) -> Iterator[Element]:
    """The elements named `tags`, without those inside a text box, which its paragraphs anchor."""
    inner: set[Element] = set()
    for found in element.iter(*tags):
        if found not in inner:
            yield found
            inner.update(found.iter(*tags))
