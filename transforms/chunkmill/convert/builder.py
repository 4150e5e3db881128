"""What every reader writes into: a `Document` under construction, its limits and its warnings."""

from collections.abc import Callable, Iterable, Sequence

from chunkmill.convert.options import ConvertOptions
from chunkmill.document import Cell, Document, Item, Locator, Page, Prov, Ref, Size, TableData
from chunkmill.errors import DocumentError

SCHEMA_VERSION = "1.12.0"


class Builder:
    """Items are added in reading order, under the body unless a `parent` is given.

    A heading's scope ends at the next heading of its level, or with its `slide` or `sheet` group.
    """

    def __init__(
        self, name: str, options: ConvertOptions, on_pages: Callable[[int], None] | None = None
    ) -> None:
        self.options = options
        self.document = Document("DoclingDocument", SCHEMA_VERSION, name, Item("#/body"))
        self.warnings: list[str] = []  # what could not be read; any makes the document `partial`
        self.locator: Locator | None = None  # given to the items that are added next
        self._on_pages = on_pages
        self._cells = 0

    def require(self, amount: float, limit: str, what: str) -> None:
        """Refuse the document if `amount` is past the option named `limit`."""
        if amount > (most := getattr(self.options, limit)):
            flag = limit.replace("_", "-")
            raise DocumentError("too_large", f"Over {most:,} {what}. Raise --{flag} to read it.")

    def expect_pages(self, count: int) -> None:
        """Call before reading pages: checks the limit and lets the time limit scale."""
        self.require(count, "max_pages", "pages")
        if self._on_pages:
            self._on_pages(count)

    def page(self, number: int, width: float, height: float) -> None:
        self.document.pages[number] = Page(number, Size(width, height))

    def text(
        self, text: str, label: str = "text", parent: Item | None = None, prov: Iterable[Prov] = ()
    ) -> Item:
        """Add a text item with any of Docling's text labels: title, code, caption, footnote..."""
        item = self._add(self.document.texts, "texts", label, parent, prov)
        item.text = item.orig = text
        if label in ("page_header", "page_footer"):
            item.content_layer = "furniture"
        return item

    def heading(
        self, text: str, level: int, parent: Item | None = None, prov: Iterable[Prov] = ()
    ) -> Item:
        """Add a heading. Level 0 is the document's title."""
        item = self.text(text, "section_header" if level else "title", parent, prov)
        item.level = min(level, 100) or 1
        return item

    def group(self, label: str, parent: Item | None = None, name: str | None = None) -> Item:
        """Add a `list`, `slide` or `sheet` group. A nested list's parent is a list item."""
        item = self._add(self.document.groups, "groups", label, parent, ())
        item.name = name
        return item

    def list_item(
        self, text: str, group: Item, marker: str = "", prov: Iterable[Prov] = ()
    ) -> Item:
        """Add an item to a list group. `marker` is its number as shown ("3."), if it has one."""
        item = self.text(text, "list_item", group, prov)
        item.marker, item.enumerated = marker, bool(marker)
        return item

    def picture(self, parent: Item | None = None, prov: Iterable[Prov] = ()) -> Item:
        return self._add(self.document.pictures, "pictures", "picture", parent, prov)

    def caption(self, text: str, of: Item, prov: Iterable[Prov] = ()) -> Item:
        """Add a caption to a table, picture or code item."""
        item = self.text(text, "caption", of, prov)
        of.captions.append(Ref(item.self_ref))
        return item

    def table(
        self, cells: list[Cell], parent: Item | None = None, prov: Iterable[Prov] = ()
    ) -> Item:
        """Add a table from its cells, in row order. Empty cells may be left out."""
        rows = max((cell.end_row_offset_idx for cell in cells), default=0)
        columns = max((cell.end_col_offset_idx for cell in cells), default=0)
        self._cells += rows * columns
        self.require(self._cells, "max_cells", "table cells")
        item = self._add(self.document.tables, "tables", "table", parent, prov)
        item.data = TableData(cells, rows, columns)
        return item

    def _add(
        self, items: list[Item], kind: str, label: str, parent: Item | None, prov: Iterable[Prov]
    ) -> Item:
        parent = parent or self.document.body
        item = Item(f"#/{kind}/{len(items)}", label, Ref(parent.self_ref), prov=list(prov))
        items.append(item)
        parent.children.append(Ref(item.self_ref))
        if self.locator:
            self.document.locators[item.self_ref] = self.locator
        return item


def cell(text: str, row: int, column: int, down: int = 1, across: int = 1, *, header: bool) -> Cell:
    return Cell(row, row + down, column, column + across, text, down, across, header)


def grid_cells(rows: Iterable[Sequence[str]], header_rows: int = 1) -> list[Cell]:
    """The cells of a table without merged cells."""
    return [
        Cell(r, r + 1, c, c + 1, text, 1, 1, r < header_rows)
        for r, row in enumerate(rows)
        for c, text in enumerate(row)
        if text
    ]
