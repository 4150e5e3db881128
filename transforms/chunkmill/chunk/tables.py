"""A table as lines of text, any run of which can be shown under the header and cited."""

from collections.abc import Sequence
from itertools import groupby, product
from typing import NamedTuple

from msgspec import structs

from chunkmill.chunk.pieces import Cite, Piece, cite_whole
from chunkmill.chunk.styles import LABEL_CHARS, Html, Style, html_cell
from chunkmill.convert.grid import column_name
from chunkmill.document import Cell, Item, Locator, TableData

TABLE_SEP = "\n\n"  # Markdown would read a line next to a table as one of its rows


class Rows(NamedTuple):
    """Lines `start` to `end` of a table; with `columns`, those cells of one row."""

    table: "Table"
    start: int
    end: int
    columns: Sequence[int] | None = None


class Table:
    def __init__(self, item: Item, data: TableData, style: Style, locator: Locator | None) -> None:
        self.item, self.style, self.locator = item, style, locator
        self.captions: tuple[str, ...] = ()
        cells = data.table_cells
        self.grid, self._merged = _grid(cells)
        self.width = len(self.grid[0]) if self.grid else 0
        self._head = head = _header_rows(cells, len(self.grid))
        self.names = self._names()
        # The grid row of each line. Empty rows have none, and a lone header is the only line.
        self.numbers = [r for r in range(head, len(self.grid)) if any(self.grid[r])]
        if not self.numbers and any(self.names):
            self.grid[0], self.names, self.numbers, self._head = self.names, [], [0], 0
            self._merged = {}
        self._spanned = bool(self._merged) and isinstance(style, Html)
        self.opening = style.opening(self.names)
        if self._spanned:
            self.opening = "\n".join(["<table>", *self._html(range(self._head), "th"), ""])
        row, grid, names = style.row, self.grid, self.names
        self.lines = [row(grid[r], names) for r in self.numbers]
        if self.lines:
            self.lines[0] = row(grid[self.numbers[0]], names, True)
        self.sizes: list[int] = []  # tokens of each line, once measured
        self._places = _places(item, cells, len(grid))

    def piece(self, start: int, end: int, header: bool = True) -> Piece:
        numbers = self.numbers[start:end]
        lines = self._html(numbers, "td") if self._spanned else self.lines[start:end]
        opening = self.opening if header else self.style.opening(())
        return self.shown(Rows(self, start, end), opening, lines)

    def shown(self, rows: Rows, opening: str, lines: Sequence[str]) -> Piece:
        """The piece that shows `rows` as `lines`."""
        text = opening + "\n".join(lines) + self.style.closing
        numbers = self.numbers[rows.start : rows.end]
        locator = self._locate(numbers[0] if rows.start else 0, numbers[-1], rows.columns)
        cites = cite_whole(self.item, 0, len(text), locator)
        if self._places:
            cites, at = [], len(opening)
            for place, run in groupby(
                zip(numbers, lines, strict=True), lambda pair: self._places[pair[0]]
            ):
                end = at + sum(len(line) + 1 for _, line in run)
                prov = self.item.prov[place]
                cites.append(Cite(at if cites else 0, end - 1, self.item, prov, locator))
                at = end
        return Piece(text, cites, True, 0, TABLE_SEP, "", "", True, rows, self.captions)

    def _names(self) -> list[str]:
        """Each column's name: its header cells from the top down."""
        if not self._head:
            return []
        head = [row.copy() for row in self.grid[: self._head]]
        for r, row in enumerate(head):
            for c in range(self.width if self._merged else 0):
                if (cell := self._merged.get((r, c))) and len(cell.text) <= LABEL_CHARS:
                    row[c] = self.grid[cell.start_row_offset_idx][cell.start_col_offset_idx]
        columns = zip(*head, strict=True)
        return [" / ".join(dict.fromkeys(filter(None, column))) for column in columns]

    def _html(self, numbers: Sequence[int], tag: str) -> list[str]:
        """HTML rows with their merged cells, each clipped to the rows shown."""
        lines = []
        for at, r in enumerate(numbers):
            cells = []
            for c, text in enumerate(self.grid[r]):
                if not (cell := self._merged.get((r, c))):
                    cells.append(html_cell(tag, text))
                elif c == cell.start_col_offset_idx and (
                    not at or numbers[at - 1] < cell.start_row_offset_idx
                ):
                    below = numbers[at : at + cell.end_row_offset_idx - r]
                    down = sum(number < cell.end_row_offset_idx for number in below)
                    cells.append(html_cell(tag, text, down, cell.end_col_offset_idx - c))
            lines.append(f"<tr>{''.join(cells)}</tr>")
        return lines

    def _locate(self, first: int, last: int, columns: Sequence[int] | None) -> str | None:
        place = self.locator
        if not place or last >= len(place.rows):
            return None
        top, bottom = place.rows[first], place.rows[last]
        if not place.sheet or len(place.columns) < self.width:
            return f"rows {top}-{bottom}"
        columns = columns or range(self.width)
        left, right = (column_name(place.columns[columns[i]]) for i in (0, -1))
        return f"{place.sheet}!{left}{top}:{right}{bottom}"


def _grid(cells: list[Cell]) -> tuple[list[list[str]], dict[tuple[int, int], Cell]]:
    """Each cell's text on one line, and the merged cell at each place that one covers."""
    height = max([c.end_row_offset_idx for c in cells], default=0)
    width = max([c.end_col_offset_idx for c in cells], default=0)
    grid = [[""] * width for _ in range(height)]
    large = {}
    for cell in cells:
        r, c, text = cell.start_row_offset_idx, cell.start_col_offset_idx, cell.text.strip()
        if not text.isprintable():
            text = " ".join(text.split())
        if cell.end_row_offset_idx - r + cell.end_col_offset_idx - c > 2:
            large[r, c] = cell
        if r >= height or c >= width:  # a cell without extent, past the others
            return _grid([_with_extent(cell) for cell in cells])
        row = grid[r]
        # Some converters list a merged cell once for each place, and some let cells overlap.
        row[c] = text if row[c] in ("", text) else f"{row[c]} {text}".rstrip()
    merged: dict[tuple[int, int], Cell] = {}
    for (top, left), cell in large.items():
        rows, columns = range(top, cell.end_row_offset_idx), range(left, cell.end_col_offset_idx)
        area = list(product(rows, columns))
        if not any(grid[r][c] or (r, c) in merged for r, c in area[1:]):
            merged |= dict.fromkeys(area, cell)
            for r in rows if len(label := grid[top][left]) <= LABEL_CHARS else ():
                grid[r][left] = label
    return grid, merged


def _with_extent(cell: Cell) -> Cell:
    return structs.replace(
        cell,
        end_row_offset_idx=max(cell.end_row_offset_idx, cell.start_row_offset_idx + 1),
        end_col_offset_idx=max(cell.end_col_offset_idx, cell.start_col_offset_idx + 1),
    )


def _header_rows(cells: list[Cell], height: int) -> int:
    """How many rows at the top are header. In a table of nothing else, just the first."""
    flagged = {cell.start_row_offset_idx for cell in cells if cell.column_header}
    if len(flagged) > 1:  # a flagged cell beside plain ones names its row, not a column
        flagged -= {
            cell.start_row_offset_idx
            for cell in cells
            if cell.start_col_offset_idx and cell.text and not cell.column_header
        }
    count = next(r for r in range(len(flagged) + 1) if r not in flagged)
    return min(count, 1) if count >= height else count


def _places(item: Item, cells: list[Cell], height: int) -> list[int]:
    """For a table in several places, the place of each row: a new one where rows jump back up."""
    if len(item.prov) < 2:
        return []
    tops: dict[int, float] = {}
    for cell in cells:
        if box := cell.bbox:
            down = box.t if box.coord_origin == "TOPLEFT" else -box.t
            tops.setdefault(cell.start_row_offset_idx, down)
    places, place, above = [], 0, float("-inf")
    for r in range(height):
        top = tops.get(r, above)
        place += top < above
        places.append(place)
        above = top
    return places if place == len(item.prov) - 1 else []
