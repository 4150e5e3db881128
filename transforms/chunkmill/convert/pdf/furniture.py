"""Running headers, running footers and page numbers."""

import re
from bisect import bisect_left
from collections import defaultdict
from typing import NamedTuple

from chunkmill.convert.pdf.lines import from_row, is_raised
from chunkmill.convert.pdf.page import Line, Page, Style, block, rows
from chunkmill.convert.pdf.patterns import CAPTION

_NUMBER = r"(\d{1,3}|(?=[ivxl])l?x{0,3}(ix|iv|v?i{0,3}))"
_FOLIO = re.compile(rf"(?i)[-–—|\s]*(page\s*)?(\w{{1,2}}-)?{_NUMBER}(\s*(/|of)\s*\d+)?[-–—|\s]*")
_END_NUMBERS = re.compile(r"^\d{1,5}\b|\b\d{1,5}$")
_DIGITS = re.compile(r"\d{1,9}")
# "Problem 3" or "Invoice 1042" may count with the pages too.
_TITLE = re.compile(r"(?i)(?!.*\b(page|p[aá]gina|seite|sida|strona|стр|p\.))[^\d|•–—-]+\d+")
_MARGIN = 0.18  # of the page's height
_NEAR = 8  # pages


class Row(NamedTuple):
    lines: list[Line]
    depth: float  # from the edge of the page
    gap: float  # to the next row inwards
    keys: list[object]


def set_aside(pages: list[Page], body: Style) -> None:
    """Move each page's furniture out of its lines, working inwards from the top and the bottom."""
    edges = [(page, top, _edge(page, top, body)) for page in pages for top in (True, False)]
    seen: dict[object, list[tuple[int, float]]] = defaultdict(list)
    for page, top, edge in edges:
        for row in edge:
            for key in row.keys:
                seen[top, key].append((page.number, row.depth))

    found = []
    enough = 1 if len(pages) < 4 else 2
    for page, top, edge in edges:
        count = 0
        for index, row in enumerate(edge):
            repeats = (_repeats(seen[top, key], page.number, row.depth) for key in row.keys)
            if _in_table(page, row) or not (
                max(repeats, default=0) >= enough
                or (index == count and _has_folio(page, row.lines, top, body, len(pages)))
            ):
                break
            if row.gap > 0.8 * row.lines[0].height:
                count = index + 1
        found += [(page, top, row.lines) for row in edge[:count]]

    everything = sum(len(line.text) for page in pages for line in page.lines)
    if sum(len(line.text) for *_, lines in found for line in lines) > 0.7 * everything:
        return  # the pages are merely alike
    for page, top, lines in found:
        label = "page_header" if top else "page_footer"
        page.furniture.append(block(label, [from_row(page.take(lines))]))


def _edge(page: Page, top: bool, body: Style) -> list[Row]:
    """The outermost rows in a margin."""

    def depth(line: Line) -> float:
        return line.y0 if top else page.height - line.y1

    limit = _MARGIN * page.height
    outer = rows(line for line in page.lines if depth(line) < limit + 40)[:: 1 if top else -1]
    depths = [depth(row[0]) for row in outer] + [page.height]
    return [
        Row(row, at, inner - at - row[0].height, _keys(row, page.number, top, body))
        for row, at, inner in zip(outer[:3], depths, depths[1:], strict=False)
        if at < limit
    ]


def _keys(row: list[Line], page: int, top: bool, body: Style) -> list[object]:
    """What a row may share with its like: its words, or a number that counts with the pages."""
    line = from_row(row)
    text, size = line.text, line.style.size / body.size
    if size > 1.5 or CAPTION.match(text):
        return []
    keys: list[object] = []
    if size < 1.18:
        words = " ".join(part.text for part in row if not _FOLIO.fullmatch(part.text))
        keys.append((words if top else _END_NUMBERS.sub("", words)) or text)
    if top and size > 0.99 and len(row) == 1 and _TITLE.fullmatch(text):
        return keys
    if len(numbers := _DIGITS.findall(text)) < 9:
        keys += [(_DIGITS.sub("", text), int(number) - page) for number in numbers]
    # Beside words that change, the number could also be a section's or a footnote's.
    plain = size < 1.05 and not line.style.bold and not text.endswith(".")
    noted = len(line.spans) > 1 and is_raised(*line.spans[:2])
    if len(row) < 4 and (plain or row[-1].x0 - row[0].x1 > 3 * body.size) and not noted:
        keys += [int(number) - page for number in _END_NUMBERS.findall(text)]
    return keys


def _in_table(page: Page, row: Row) -> bool:
    """Whether a row is a table's, such as a header that is repeated on each page."""
    cells = row.lines
    first, last = cells[0], cells[-1]
    if len(cells) < 2 or row.gap > 2 * first.height:
        return False
    if len(cells) < 4 and (_FOLIO.fullmatch(first.text) or _FOLIO.fullmatch(last.text)):
        return False
    if any(r.y0 < first.y < r.y1 and first.x1 < r.x0 < last.x0 for r in page.rules):
        return True
    reach = row.gap + 1.5 * first.height
    near = [line for line in page.lines if abs(line.y - first.y) < reach and line not in cells]
    narrow = [line for line in near if line.width < 0.4 * page.width]
    return all(sum(line.above_or_below(cell) for line in narrow) == 1 for cell in cells)


def _repeats(places: list[tuple[int, float]], number: int, depth: float) -> int:
    """On how many other pages nearby the same thing is at the same height."""
    start = bisect_left(places, (number - _NEAR,))
    near = places[start : bisect_left(places, (number + _NEAR + 1,))]
    return len({other for other, at in near if other != number and abs(at - depth) < 4})


def _has_folio(page: Page, row: list[Line], top: bool, body: Style, pages: int) -> bool:
    """Whether a row is a page number, or in an extract too short for repeats, holds one."""
    if len(row) == 1 and _FOLIO.fullmatch(row[0].text):
        return True
    if pages > 2 or len(row) > 3 or any(line.style.size > 1.15 * body.size for line in row):
        return False
    numbers = (line for line in page.lines if line.text.isdecimal())
    listed = sum(abs(line.x1 - row[-1].x1) < 1 for line in numbers) > 3  # as in a table of contents
    if CAPTION.match(row[0].text) or (listed and row[-1].y < 0.92 * page.height and not top):
        return False
    if len(row) > 1 and (_FOLIO.fullmatch(row[-1].text) or _FOLIO.fullmatch(row[0].text)):
        return row[-1].x0 - row[0].x1 > 3 * body.size or (top and not row[-1].style.bold)
    return any(re.search(r"^\d+ ?[|•] | [|•] ?\d+$", line.text) for line in row)
