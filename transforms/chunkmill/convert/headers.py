"""Which rows of a table are its header. Cells come in row order."""

import re
from collections.abc import Iterable
from itertools import pairwise, takewhile

from chunkmill.document import Cell

SAMPLE = 20  # rows that are looked at to judge a table
MOST_ROWS = 4  # of a header, unless the file declares more
VALUE = re.compile(
    r"(?P<year>(?:19|20)\d\d(?:[-–/](?:19|20)?\d\d)?)"
    r"|(?P<date>\d{4}[-/]\d\d?|\d{1,4}([-/.])\d\d?\3\d{1,4}([ T].*)?)"
    r"|(?P<number>[-+−(]?[$€£¥₹]? ?-?[.,]?\d[\d\s.,:']*([eE][-+]?\d+)?[%$€£¥₹]?\)?)"
)

Row = dict[int, Cell]  # the filled cells, by their first column


def mark_header(cells: list[Cell], rows: int) -> None:
    """Flag the first `rows` rows as the header, and the rows of names under its groups."""
    top = _top(cells)
    if rows < 2 and _spread_groups(top):
        rows = 2
        first = list(takewhile(lambda cell: not cell.start_row_offset_idx, cells))
        cells[: len(first)] = top[0].values()  # without the empty cells that names now cover
    while 0 < rows < min(len(top) - 1, MOST_ROWS) and _subdivides(top, rows):
        rows += 1
    for cell in takewhile(lambda cell: cell.start_row_offset_idx < rows, cells):
        cell.column_header = True


def starts_with_names(cells: list[Cell]) -> bool:
    """Whether the first row of a table in running text is a header, going by its contents."""
    top = _top(cells)
    if len(top) < 2 or not top[0] or next(iter(top[0].values())).text.endswith(":"):
        return False
    first, kinds = top[0], _kinds(top[0].values())
    width = max(cell.end_col_offset_idx for cell in cells)
    if width <= 2:  # often labels and their values
        values = [row[1] for row in top[1:] if 1 in row]
        return kinds == {None} and len(values) > 2 and None not in _kinds(values)
    years = {column for column, cell in first.items() if _kinds([cell]) == {"year"}}
    if kinds - {"year", None} or "year" in _kinds(top[1][c] for c in years & top[1].keys()):
        return False
    return all(c.text for c in cells[1:] if not c.start_row_offset_idx)


def _spread_groups(top: list[Row]) -> bool:
    """Whether the first row names groups of the second row's columns without merged cells.

    Such a name is repeated, or followed by empty cells, over which it is then spread.
    """
    if len(top) < 3 or "number" in _kinds(top[1].values()):
        return False
    first, names, body = top[0], top[1], top[2:]
    groups: list[tuple[Cell, list[int]]] = []
    for column in sorted(first.keys() | names.keys()):
        cell = first.get(column)
        if cell and not (groups and groups[-1][0].text == cell.text):
            groups.append((cell, []))
        if groups and column in names:
            groups[-1][1].append(column)
    groups = [(cell, columns) for cell, columns in groups if len(columns) > 1]
    labels = [[names[column].text for column in columns] for _, columns in groups]
    if not groups or any(len(set(texts)) < len(texts) for texts in labels):
        return False
    repeated = any(one == other for one, other in pairwise(labels))
    if not repeated and not any(_over_values(names, columns, body) for _, columns in groups):
        return False
    for cell, columns in groups:
        if not first.keys() & columns[1:] and cell.row_span == cell.col_span == 1:
            cell.end_col_offset_idx = columns[-1] + 1
            cell.col_span = cell.end_col_offset_idx - cell.start_col_offset_idx
    return True


def _top(cells: list[Cell]) -> list[Row]:
    rows: list[Row] = []
    for cell in takewhile(lambda cell: cell.start_row_offset_idx < SAMPLE, cells):
        rows += ({} for _ in range(len(rows), cell.start_row_offset_idx + 1))
        if cell.text:
            rows[cell.start_row_offset_idx][cell.start_col_offset_idx] = cell
    return rows


def _kinds(cells: Iterable[Cell]) -> set[str | None]:
    """Year, date, number, or None for other text."""
    return {match.lastgroup if (match := VALUE.fullmatch(c.text)) else None for c in cells}


def _over_values(names: Row, columns: Iterable[int], body: list[Row]) -> bool:
    """Whether these columns hold values, of another kind than their names."""
    below = _kinds(row[column] for column in columns for row in body if column in row)
    return bool(below) and not below & {None, *_kinds(names[column] for column in columns)}


def _subdivides(top: list[Row], number: int) -> bool:
    """Whether a row belongs to the header above it, whose cells reach into it or span its own."""
    above, names, body = top[number - 1], top[number], top[number + 1 :]
    down = any(cell.end_row_offset_idx > number for row in top[:number] for cell in row.values())
    spanned = [
        columns
        for left, cell in above.items()
        if cell.col_span > 1
        and len(columns := [c for c in names if left <= c < cell.end_col_offset_idx]) > 1
    ]
    if "number" in _kinds(names.values()):
        return down and bool(spanned)
    if not spanned:
        return down
    # Merged cells also stand over data, such as "Name" over a first and a last name.
    staggered = min(above) != min(names) or not above.keys() <= names.keys()
    repeated = len({cell.text for cell in names.values()}) < len(names)
    titled = len(above) == 1 and len(names) > 2
    likely = number == 1 and (staggered or repeated or titled)
    return down or likely or any(_over_values(names, columns[1:], body) for columns in spanned)
