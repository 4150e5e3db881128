"""Find the titles, notes, tables and headers in a grid of cell texts: a CSV file or a sheet."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count
from typing import NamedTuple

from chunkmill.convert.builder import Builder
from chunkmill.convert.headers import SAMPLE, VALUE, mark_header
from chunkmill.document import Cell, Item, Locator

Merge = tuple[int, int, int, int]  # first row, first column, last row, last column; from 1
Corners = dict[tuple[int, int], tuple[int, int]]  # a merge's last row and column by its first


class Row(NamedTuple):
    """The filled cells of a row."""

    number: int
    columns: tuple[int, ...]
    texts: tuple[str, ...]

    def values(self) -> dict[int, str | None]:
        """The columns that hold a year, date or number, and which of these."""
        matches = zip(self.columns, map(VALUE.fullmatch, self.texts), strict=True)
        return {column: match.lastgroup for column, match in matches if match}


def add_grid(
    out: Builder,
    rows: Iterable[tuple[int, Sequence[str]]],
    *,
    sheet: str = "",
    parent: Item | None = None,
    merges: Sequence[Merge] = (),
) -> None:
    """Add a grid's tables and the text around them.

    `rows` are (row number from 1, texts from column A), in order; empty ones may be left out.
    `merges` is read only after the last row.
    """
    blocks = _blocks(out, rows)
    corners = {(top, left): (bottom, right) for top, left, bottom, right in merges}
    before = out.locator
    for notes, table in _sections(blocks, corners):
        for note in notes:
            place = f"{sheet}!{column_name(note.columns[0])}{note.number}"
            out.locator = Locator(anchor=place if sheet else f"row {note.number}")
            out.text(" ".join(note.texts), parent=parent)
        if table:
            _add_table(out, table, corners, sheet, parent)
    out.locator = before


def column_name(number: int) -> str:
    """1 is A, 27 is AA."""
    rest, letter = divmod(number - 1, 26)
    return (column_name(rest) if rest else "") + chr(ord("A") + letter)


def _blocks(out: Builder, rows: Iterable[tuple[int, Sequence[str]]]) -> list[list[Row]]:
    """The runs of rows between empty rows."""
    blocks: list[list[Row]] = []
    shapes: dict[tuple[int, ...], tuple[int, ...]] = {}  # rows of one shape share their columns
    cells, previous = 0, -1
    for number, raw in rows:
        texts = list(map(str.strip, raw))
        if columns := tuple(compress(count(1), texts)):
            cells += len(columns)
            out.require(cells, "max_cells", "table cells")
            if number != previous + 1:
                blocks.append([])
            columns = shapes.setdefault(columns, columns)
            blocks[-1].append(Row(number, columns, tuple(filter(None, texts))))
            previous = number
    return blocks


def _sections(blocks: list[list[Row]], corners: Corners) -> Iterator[tuple[list[Row], list[Row]]]:
    """Yield the rows of each table, with the title and note rows above it."""
    if all(len(row.columns) == 1 for block in blocks for row in block):
        yield _single_column(blocks)
        return
    above: list[Row] = []
    table: list[Row] = []
    notes: list[Row] = []
    for block in blocks:
        start = _table_start(block, corners)
        notes += block[:start]
        if not (body := block[start:]):
            continue
        if table and _continues(table, body, titled=bool(notes)):
            table += notes + body
        else:
            yield above, table
            above, table = notes, body
        notes = []
    yield above, table
    yield notes, []


def _single_column(blocks: list[list[Row]]) -> tuple[list[Row], list[Row]]:
    """Rows of one cell each are a list under a header, unless they are prose or scattered."""
    rows = [row for block in blocks for row in block]
    start = 0
    if len(blocks) > 1 and len(blocks[0]) <= 3 and not blocks[1][0].values():
        start = len(blocks[0]) if len(blocks[1]) > len(blocks[0]) else 0
    body = rows[start:]
    if len(body) < 2 or len(body[0].texts[0]) > 60 or len({row.columns for row in body}) > 1:
        return rows, []
    return rows[:start], body


def _table_start(block: list[Row], corners: Corners) -> int:
    """How many of a block's first rows are titles or notes."""
    start = next((i for i, row in enumerate(block) if len(row.columns) > 1), len(block))
    sample = block[start : start + SAMPLE]
    if not sample:
        return start
    width = max(len(row.columns) for row in sample)
    left = min(row.columns[0] for row in sample)
    # Lines such as "Exported:, 3 May" above a full row of names.
    for offset, row in enumerate(sample[:-1] if width > 2 else ()):
        if len(row.columns) > 2:
            if len(row.columns) >= width - 1 and "number" not in row.values().values():
                start += offset
            break
        labelled = width > 3 or len(row.columns) == 1 or row.texts[0].endswith(":")
        grouping = _names_groups(row, sample[offset + 1], corners)
        if not labelled or grouping or row.columns[0] != left:
            break
    if start and len((last := block[start - 1]).columns) == 1 and last.columns[0] > left:
        # One name over the right-hand columns belongs to the header.
        unnamed_index = width == 2 and block[start].values()
        start -= bool(unnamed_index or (last.number, last.columns[0]) in corners)
    return start


def _continues(table: list[Row], body: list[Row], *, titled: bool) -> bool:
    """Whether the rows after a gap go on under the same header."""
    known = {column for row in table[:SAMPLE] + table[-SAMPLE:] for column in row.columns}
    first = body[0]
    if not known.issuperset(first.columns) or first.texts == table[0].texts:
        return False
    values = first.values()
    if "number" in values.values() or len(body) == 1:
        return True
    # A header has names where the rows above it or below it have values.
    for rows in (table[1:SAMPLE], body[1:SAMPLE]):
        kinds = [row.values() for row in rows]
        valued = [c for c in first.columns if kinds and all(c in kind for kind in kinds)]
        if valued:
            return any(values.get(c) == kind[c] for c in valued for kind in kinds)
    apart = titled or first.number - table[-1].number > 2
    return not (apart and known != {column for row in body[:SAMPLE] for column in row.columns})


def _names_groups(row: Row, below: Row, corners: Corners) -> bool:
    """Whether a row of two cells is the upper part of a header."""
    if len(row.columns) != 2 or row.texts[0].endswith(":"):
        return False
    left, right = row.columns
    repeats = right > left + 1 and len(set(below.texts)) < len(below.texts)
    return (row.number, right) in corners or below.columns[0] == right or repeats


def _add_table(
    out: Builder, table: list[Row], corners: Corners, sheet: str, parent: Item | None
) -> None:
    shapes = {row.columns for row in table}
    columns = sorted(set().union(*shapes))
    numbers = [row.number for row in table]
    index = {column: i for i, column in enumerate(columns)}
    spans = {shape: [(index[c], index[c] + 1) for c in shape] for shape in shapes}
    cells: list[Cell] = []
    for top, row in enumerate(table):
        bottom = top + 1
        cells += [
            Cell(top, bottom, left, right, text)
            for (left, right), text in zip(spans[row.columns], row.texts, strict=True)
        ]
    for cell in cells if corners else ():
        top, left = cell.start_row_offset_idx, cell.start_col_offset_idx
        if corner := corners.get((numbers[top], columns[left])):
            cell.end_row_offset_idx = bisect_right(numbers, corner[0])
            cell.end_col_offset_idx = bisect_right(columns, corner[1])
            cell.row_span = cell.end_row_offset_idx - top
            cell.col_span = cell.end_col_offset_idx - left
    if len(table) == 1 or not (values := table[0].values()) or values != table[1].values():
        mark_header(cells, 1)
    out.locator = Locator(sheet=sheet, rows=numbers, columns=columns if sheet else [])
    out.table(cells, parent)
