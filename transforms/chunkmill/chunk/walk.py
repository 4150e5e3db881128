"""One pass over a document's tree, in reading order, into sections of flat pieces."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from msgspec import structs

from chunkmill.chunk import rare
from chunkmill.chunk.inline import inline_piece
from chunkmill.chunk.items import code_piece, flat, index, list_marker
from chunkmill.chunk.options import ChunkOptions
from chunkmill.chunk.outline import Outline
from chunkmill.chunk.pieces import Piece, Section, cite_text, cite_whole, own_text
from chunkmill.chunk.styles import STYLES
from chunkmill.chunk.tables import Table
from chunkmill.document import Document, Item, Ref, TableData

LAYERS = frozenset({"body", "notes"})
LISTS = ("list", "ordered_list")
PICTURES = ("picture", "chart")
HEADINGS = ("title", "section_header")
_BOXES = {"checkbox_selected": "[x] ", "checkbox_unselected": "[ ] "}
_SPECIAL = frozenset({*HEADINGS, *_BOXES, "list_item", "code", "inline"})

Steps = Iterator[Sequence[Ref]]  # a visit yields the children to walk before it goes on


class Walk:
    layers = LAYERS

    def __init__(
        self, document: Document, options: ChunkOptions, headings_as_text: bool = False
    ) -> None:
        self._document, self._options = document, options
        self._left = index(document)  # an item leaves when it is read, so none is read twice
        headings_as_text |= options.chunker == "trivial"
        self._outline = Outline(options.always_emit_headings, headings_as_text)
        self._depth = 0  # of the lists around the item in hand
        self._number = 0  # of the last item of the list in hand
        self._marker = ""  # of a list item whose text is still to come
        self._holding = 0  # how many open elements hold their pieces together
        self._joined = False
        self._captions: tuple[str, ...] = ()
        # Captions and footnotes wait for their table or picture, wherever the tree has them.
        self._waiting = {
            ref.cref: self._left.pop(ref.cref)
            for item in chain(document.tables, document.pictures)
            if item.content_layer in self.layers
            for ref in item.captions + item.footnotes
            if ref.cref in self._left
        }

    def exclude(self, refs: Iterable[str]) -> None:
        """Leave these items out, but not what is under them."""
        for ref in refs:
            self._waiting.pop(ref, None)
            if item := self._left.get(ref):
                self._left[ref] = Item(ref, children=item.children)

    def sections(self) -> list[Section]:
        self._run(self._document.body.children)
        self._outline.leave()
        return self._outline.sections

    def _run(self, refs: Sequence[Ref]) -> None:
        """Walk without recursion, since documents nest deeper than Python's stack."""
        stack: list[tuple[Iterator[Ref], Steps]] = [(iter(refs), iter(()))]
        take, layers = self._left.pop, self.layers
        while stack:
            children, steps = stack[-1]
            for ref in children:
                item = take(ref.cref, None)
                if item is None:
                    continue
                if item.content_layer not in layers:
                    stack.append((iter(item.children), iter(())))
                    break
                if item.text and not (
                    item.children or item.meta or item.captions or item.footnotes
                ):
                    self._own(item)
                else:
                    stack.append((iter(()), self._visit(item)))
                    break
            else:
                if (more := next(steps, None)) is None:
                    stack.pop()
                else:
                    stack[-1] = iter(more), steps

    def _add(self, piece: Piece | None) -> None:
        if piece is None:
            return
        if self._marker and not piece.lines:
            piece.text = self._marker + piece.text
            piece.cites = [cite.moved(len(self._marker)) for cite in piece.cites]
        self._marker = ""
        piece.joined, self._joined = self._joined, self._holding > 0
        piece.captions = self._captions
        self._outline.add(piece)

    def _text(self, item: Item) -> Piece | None:
        text = own_text(item).strip()
        return Piece(text, cite_text(item, text)) if text else None

    def _inline(self, refs: Sequence[Ref]) -> Piece | None:
        return inline_piece(refs, self._left, self.layers, self._document.version)

    def _visit(self, item: Item) -> Steps:
        label = item.label
        if label in LISTS:
            return self._held(self._list(item), self._options.merge_list_items)
        if item.data is not None or label in PICTURES:
            return self._held(self._floating(item))
        if item.graph is not None:
            return self._held(self._form(item))
        if item.text is None and label in ("slide", "sheet", "chapter"):
            return self._scope(item)
        return self._block(item)

    def _held(self, steps: Steps, together: bool = True) -> Steps:
        self._holding += together
        yield from steps
        self._holding -= together
        self._joined &= self._holding > 0

    def _list(self, group: Item) -> Steps:
        outer, self._number = self._number, 0
        self._depth += 1
        yield group.children
        self._depth -= 1
        self._number = outer

    def _scope(self, group: Item) -> Steps:
        self._outline.enter()
        first = self._left.get(group.children[0].cref) if group.children else None
        named = group.label == "sheet" and group.content_layer in self.layers
        if named and group.name and group.name.strip() and first and first.label not in HEADINGS:
            self._outline.heading(Piece(group.name.strip(), []), -1)
        yield group.children
        self._outline.leave()

    def _own(self, item: Item) -> None:
        """Add what an item holds itself, as opposed to its children."""
        label = item.label
        if label not in _SPECIAL:
            self._add(self._text(item))
        elif label == "code":
            self._add(code_piece(item))
        elif label == "inline":
            self._add(self._inline(item.children))
        elif label in HEADINGS:
            self._heading(item)
        else:
            if label == "list_item":
                self._number += 1
                self._marker = list_marker(item, self._number, self._depth)
            self._marker += _BOXES.get(label, "")
            self._add(self._text(item))

    def _heading(self, item: Item) -> None:
        piece = self._text(item)
        child = self._left.get(item.children[0].cref) if item.children else None
        if not piece and child and child.label in ("inline", "code", "formula"):
            piece = self._inline(item.children[:1])
        if piece:
            self._outline.heading(piece, item.level if item.label == "section_header" else 0)

    def _block(self, item: Item) -> Steps:
        self._own(item)
        if item.meta:
            self._notes(item)
        if item.captions or item.footnotes:
            yield item.captions + item.footnotes
        if item.children:
            yield item.children
        if item.label == "list_item":
            self._marker = ""

    def _notes(self, item: Item) -> None:
        for note in rare.notes(item):
            self._add(Piece(note, cite_whole(item, 0, len(note))))

    def _form(self, item: Item) -> Steps:
        for line, provs in rare.graph_lines(item):
            if line:
                placed = structs.replace(item, prov=provs or item.prov)
                self._add(Piece(line, cite_whole(placed, 0, len(line))))
        yield item.children

    def _floating(self, item: Item) -> Steps:
        """A table or picture: its captions, itself, the text inside it, its footnotes."""
        outer = self._captions
        self._left |= {
            ref.cref: self._waiting.pop(ref.cref)
            for ref in item.captions + item.footnotes
            if ref.cref in self._waiting
        }
        captions = [self._left.get(ref.cref) for ref in item.captions]
        self._captions = tuple(c.text.strip() for c in captions if c and c.text and c.text.strip())
        yield from self._figure(item)
        yield item.children
        yield item.footnotes
        self._captions = outer

    def _figure(self, item: Item) -> Steps:
        if item.data is not None:
            yield item.captions
            self._notes(item)
            self._table(item, item.data)
            return
        address = rare.address(item) if self._options.image_references else ""
        mark = f"![Image]({address})" if address else self._options.image_placeholder.strip()
        chart = rare.chart(item)
        if not (mark or chart or rare.notes(item)):
            self._textless(item)
        yield item.captions
        if mark:
            self._add(Piece(mark, cite_whole(item, 0, len(mark))))
        self._notes(item)
        if chart:
            self._table(item, chart)

    def _textless(self, picture: Item) -> None:
        if self._options.chunker != "trivial":
            self._outline.pictures.append(picture)

    def _table(self, item: Item, data: TableData) -> None:
        if item.children:
            cells = [
                structs.replace(cell, text=self._plain(cell.ref) or cell.text) if cell.ref else cell
                for cell in data.table_cells
            ]
            data = TableData(cells)
        locator = self._document.locators.get(item.self_ref)
        table = Table(item, data, STYLES[self._options.tables], locator)
        table.captions = self._captions
        if table.lines:
            self._add(table.piece(0, len(table.lines)))

    def _plain(self, ref: Ref) -> str:
        """The content of a rich cell, as one line."""
        outer = self._outline, self._joined, self._depth, self._marker
        self._outline, self._depth, self._marker = Outline(headings_as_text=True), 0, ""
        self._run([ref])
        pieces = [piece for section in self._outline.sections for piece in section.pieces]
        cited = (cite.item for piece in pieces for cite in piece.cites)
        outer[0].pictures += self._outline.pictures + [i for i in cited if i.label in PICTURES]
        self._outline, self._joined, self._depth, self._marker = outer
        return " ".join(map(flat, pieces))
