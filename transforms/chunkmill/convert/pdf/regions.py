"""Reading order: cut a page along its white space into columns, tables and runs of lines."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise

from chunkmill.convert.pdf import cells
from chunkmill.convert.pdf.bidi import is_right_to_left
from chunkmill.convert.pdf.joining import Joiner
from chunkmill.convert.pdf.page import Block, Line, Rect, cover, hull, rows
from chunkmill.convert.pdf.patterns import CAPTION, MARKER, UNSPACED, leader

Item = Line | Block
Band = list[Item]
_MATH = re.compile(r"[=∑∫∂√≤≥∈]")
_EQUATION = re.compile(r"\(\d+(\.\d+)*[a-z]?\)")
_PAGE = re.compile(r"(?i)\d{1,4}|[ivx]+|page")
_SECTION = re.compile(r"(\d{1,3}|[A-Z]{1,2})(\.\d+)*\.?")


def regions(
    items: list[Item], em: float, join: Joiner, depth: int = 0
) -> Iterator[list[Line] | Block]:
    """Runs of lines that lie in one column, and the blocks between them, in reading order."""
    bands = _bands(items)
    done = at = 0
    while at < len(bands):
        end, gutters = _side_by_side(bands, at, em)
        if not gutters or depth > 20:
            at += 1
            continue
        if (gutter := _column_gutter(bands[at:end], gutters)) is not None:
            at, end = _column_extent(bands, done, at, end, gutter, em)
            yield from _runs(bands[done:at])
            group = [item for band in bands[at:end] for item in band]
            sides = [[i for i in group if i.x0 < gutter], [i for i in group if i.x0 >= gutter]]
            if is_right_to_left("".join(item.text for item in group)):
                sides.reverse()
            for side in sides:
                yield from regions(side, em, join, depth + 1)
            done = end
        elif _is_heading(bands[at], em):
            end = at + 1
        else:
            end = _table_end(bands, at, end, gutters, em)
            group = [item for band in bands[at:end] for item in band]
            lines = [item for item in group if isinstance(item, Line)]
            if len(lines) == len(group) and is_table(lines):
                yield from _runs(bands[done:at])
                yield cells.table(lines, [], join)
                done = end
        at = end
    yield from _runs(bands[done:])


def is_prose(lines: list[Line]) -> bool:
    """Whether lines are a column of running text: long, and of much the same length."""
    if len(lines) < 2:
        return False
    width = Rect(*hull(lines)).width
    full = sum(
        line.width > max(0.7 * width, 9 * line.style.size)
        and (line.text.count(" ") > 2 or bool(UNSPACED.search(line.text)))
        for line in lines
    )
    return full >= max(2, 0.35 * len(lines))


def _bands(items: list[Item]) -> list[Band]:
    """Cut wherever nothing crosses the page from side to side."""
    bands: list[Band] = []
    bottom = float("-inf")
    for item in sorted(items, key=lambda item: item.y0):
        if item.y0 + 2 > bottom:
            bands.append([])
        bands[-1].append(item)
        bottom = max(bottom, item.y1)
    return bands


def _runs(bands: list[Band]) -> Iterator[list[Line] | Block]:
    run: list[Line] = []
    for item in (item for band in bands for item in band):
        if isinstance(item, Line):
            run.append(item)
            continue
        if run:
            yield run
        yield item
        run = []
    if run:
        yield run


def _side_by_side(bands: list[Band], start: int, em: float) -> tuple[int, list[float]]:
    """How far down vertical strips of white space run from a band, and where they are."""
    if len(bands[start]) == 1:
        return start + 1, []
    taken = cover([(item.x0, item.x1) for item in bands[start]], 0.7 * em)
    end, last = start + 1, max(map(_order, bands[start]))
    while end < len(bands) and len(taken) > 1:
        band = bands[end]
        wider = cover(taken + [(item.x0, item.x1) for item in band], 0.7 * em)
        if not any(taken[0][0] < a[1] < taken[-1][1] for a in wider[:-1]):
            break
        # A wide gap ends the columns, unless one of them was drawn across it.
        if _gap(bands, end) > 2.5 * em and min(map(_order, band)) > last:
            break
        taken, end, last = wider, end + 1, max(last, *map(_order, band))
    return end, [(left[1] + right[0]) / 2 for left, right in pairwise(taken)]


def _gap(bands: list[Band], index: int) -> float:
    return bands[index][0].y0 - max(item.y1 for item in bands[index - 1])


def _order(item: Item) -> int:
    return item.order if isinstance(item, Line) else item.lines[0].order if item.lines else -1


def _column_gutter(bands: list[Band], gutters: list[float]) -> float | None:
    """The gutter, if any, whose two sides are read one after the other instead of row by row."""
    items = [item for band in bands for item in band]
    lines = sorted((item for item in items if isinstance(item, Line)), key=_order)
    columns: list[list[Line]] = [[] for _ in range(len(gutters) + 1)]
    for line in lines:
        columns[bisect(gutters, line.x0)].append(line)
    prose = list(map(is_prose, columns))
    candidates = []
    for index, x in enumerate(gutters):
        left = [line for line in lines if line.x0 < x]
        right = [line for line in lines if line.x0 >= x]
        fewer = min(len(rows(left)), len(rows(right)))
        switches = sum((a.x0 < x) != (b.x0 < x) for a, b in pairwise(lines))
        if not columns[index] or not columns[index + 1]:
            candidates.append((3, x))  # beside a table or a picture
        elif all(_is_label(line.text) for line in columns[index]):
            continue
        elif prose[index] and any(prose[index + 1 : index + 3]):
            if switches <= max(3, fewer / 5) or switches > 1.2 * fewer:
                candidates.append((2, x))
        elif fewer > 1 and switches <= max(1 + (fewer > 3), fewer / 5):
            by_column = len(gutters) > 1 and not any(prose) and is_table(lines)  # as some are drawn
            if not by_column:
                candidates.append((1, x))
    return max(candidates, key=lambda candidate: candidate[0])[1] if candidates else None


def _is_label(text: str) -> bool:
    return bool(MARKER.fullmatch(text) or _SECTION.fullmatch(text)) or len(text) == 1


def _column_extent(
    bands: list[Band], first: int, start: int, end: int, gutter: float, em: float
) -> tuple[int, int]:
    """Add the bands above where one column starts higher, and drop what follows the columns."""
    for index in range(start - 1, first - 1, -1):
        if (
            any(item.x0 < gutter < item.x1 for item in bands[index])
            or _gap(bands, index + 1) > 3 * em
        ):
            break
        if any(item.x0 > gutter for item in bands[index]):
            start = index
    right = [item for band in bands[start:end] for item in band if item.x0 > gutter]
    last, bottom = max(map(_order, right)), max(item.y1 for item in right)
    for index in range(start + 1, end):
        band = bands[index]
        if band[0].y0 > bottom and _gap(bands, index) > em and _order(band[0]) > last:
            return start, index
    return start, end


def _is_heading(band: Band, em: float) -> bool:
    """Whether a band is a section's number and its title."""
    if len(band) != 2 or not isinstance(title := max(band, key=lambda item: item.x0), Line):
        return False
    numbered = any(_SECTION.fullmatch(item.text) for item in band if item is not title)
    return numbered and (title.style.bold or title.style.size > 1.15 * em)


def _table_end(bands: list[Band], start: int, end: int, gutters: list[float], em: float) -> int:
    """Leave out the lines after the last row, unless they continue one of its cells."""
    for index in range(start + 1, end):
        if CAPTION.match(bands[index][0].text) or _is_heading(bands[index], em):
            end = index
            break
    while end > start + 1 and len(bands[end - 1]) == 1:
        last = bands[end - 1][0]
        if last.x0 > gutters[0] and _gap(bands, end - 1) < 0.5 * last.height:
            break
        end -= 1
    return end


def is_table(lines: list[Line]) -> bool:
    text_rows = rows(lines)
    split = [row for row in text_rows if len(row) > 1]
    if len(split) < 3 or _is_listing(lines):
        return False
    if sum(bool(leader(line.text) or _MATH.search(line.text)) for line in lines) > len(split) / 3:
        return False
    if any(_EQUATION.fullmatch(row[-1].text) for row in text_rows) and any(
        _MATH.search(line.text) for line in lines
    ):
        return False
    if sum(abs(row[0].y1 - row[1].y1) < 0.25 * row[0].height for row in split) < 0.6 * len(split):
        return False  # neighbours by chance
    gaps = cells.column_gaps(text_rows)
    columns: list[list[Line]] = [[] for _ in range(len(gaps) + 1)]
    for line in (line for row in text_rows for line in row):
        columns[bisect(gaps, line.x)].append(line)
    columns = [
        column
        for column in columns
        if len(column) >= max(2, len(split) / 2) and len({line.text for line in column}) > 1
    ]
    labelled = len(columns) > 1 and all(_is_label(line.text) for line in columns[0])
    if labelled and sum(map(cells.is_number, columns[1])) < len(columns[1]) / 2:
        del columns[0]
    if len(columns) < 2 or (len(columns) < 4 and is_contents(text_rows)):
        return False
    if len(columns) > 2:
        return True
    headed = all(line.style.bold for line in split[0]) and not split[1][-1].style.bold
    terse = not is_prose(columns[1]) and len(split) > 0.6 * len(text_rows)
    return terse or (headed and not labelled and not is_prose(columns[0]) and len(split) > 3)


def _is_listing(lines: list[Line]) -> bool:
    """Whether lines are code, which may have line numbers."""
    words = [line for line in lines if not line.text.isdecimal()]
    return sum(line.style.mono for line in words) > 0.85 * len(words)


def is_contents(text_rows: list[list[Line]]) -> bool:
    """Whether the rows are titles that end in rising page numbers."""
    split = [row for row in text_rows if len(row) > 1]
    ends = [row[-1].text for row in split if _PAGE.fullmatch(row[-1].text)]
    pages = [int(text) for text in ends if text.isdecimal()]
    titled = not any(cells.is_number(row[-2]) for row in split if len(row) > 2)
    headed = not _PAGE.fullmatch(split[0][-1].text)
    return titled and not headed and len(ends) > 0.7 * len(split) and pages == sorted(pages)
