"""Running headers, running footers and page numbers."""

import re
from bisect import bisect_left
from collections import defaultdict

from chunkmill.convert.pdf.lines import from_row
from chunkmill.convert.pdf.page import Line, Page, Style, block, rows
from chunkmill.convert.pdf.patterns import CAPTION

_NUMBER = r"(\d{1,4}|(?=[ivxl])l?x{0,3}(ix|iv|v?i{0,3}))"
_FOLIO = re.compile(rf"(?i)[-–—|\s]*(page\s*)?(\w{{1,2}}-)?{_NUMBER}(\s*(/|of)\s*\d+)?[-–—|\s]*")
_END_NUMBERS = re.compile(r"^\d{1,5}\b|\b\d{1,5}$")
_DIGITS = re.compile(r"\d+")
_MARGIN = 0.18  # of the page's height
_NEAR = 8  # pages

Row = list[Line]


def set_aside(pages: list[Page], body: Style) -> None:
    """Move each page's furniture out of its lines, working inwards from the top and the bottom."""
    edges = [(page, top, _edge(page, top)) for page in pages for top in (True, False)]
    seen: dict[object, list[tuple[int, float]]] = defaultdict(list)
    for page, top, edge in edges:
        for row, _ in edge:
            for key in _keys(page, row):
                seen[top, key].append((page.number, _depth(page, row, top)))

    for page, top, edge in edges:
        taken = 0
        for index, (row, gap) in enumerate(edge):
            line, depth = from_row(row), _depth(page, row, top)
            repeats = max(_repeats(seen[top, key], page.number, depth) for key in _keys(page, row))
            large = line.style.size > 1.25 * body.size
            if CAPTION.match(line.text):
                break
            if repeats >= min(2, max(len(pages) // 2, 1)) and not large:
                if gap > 0.8 * line.height:
                    taken = index + 1
            elif index == taken and gap > 0.8 * line.height and _has_folio(row, top, body, len(pages)):
                taken = index + 1
            else:
                break
        for row, _ in edge[:taken]:
            page.furniture.append(block("page_header" if top else "page_footer", [from_row(page.take(row))]))
    for page in pages:
        if not page.lines and len(pages) == 1:  # all there is cannot be furniture
            page.lines, page.furniture = [item.lines[0] for item in page.furniture], []


def _edge(page: Page, top: bool) -> list[tuple[Row, float]]:
    """The outermost rows in a margin, each with the gap between it and the rest of the page."""
    limit = _MARGIN * page.height
    outer = rows(line for line in page.lines if _depth(page, [line], top) < limit + 40)
    outer = outer if top else outer[::-1]
    depths = [_depth(page, row, top) for row in outer] + [page.height]
    return [
        (row, depths[index + 1] - depths[index] - row[0].height)
        for index, row in enumerate(outer[:3])
        if depths[index] < limit
    ]


def _depth(page: Page, row: Row, top: bool) -> float:
    return row[0].y0 if top else page.height - row[0].y1


def _keys(page: Page, row: Row) -> list[object]:
    """What a row shares with its like: its words, or a number that counts with the pages."""
    text = " ".join(line.text for line in row)
    counters = [int(number) - page.number for number in _END_NUMBERS.findall(text)]
    # Numbers may differ from page to page only if there are few of them, unlike in a table's row.
    words = _DIGITS.sub("#", text) if len(_DIGITS.findall(text)) <= 2 else text
    return [words, *counters]


def _repeats(places: list[tuple[int, float]], number: int, depth: float) -> int:
    """On how many other pages nearby the same thing is at the same height."""
    start = bisect_left(places, (number - _NEAR,))
    near = places[start : bisect_left(places, (number + _NEAR + 1,))]
    return len({other for other, at in near if other != number and abs(at - depth) < 4})


def _has_folio(row: Row, top: bool, body: Style, pages: int) -> bool:
    """Whether a row is a page number, or in an extract too short for repeats, holds one."""
    if len(row) == 1 and _FOLIO.fullmatch(row[0].text):
        return True
    if pages > 2 or len(row) > 3 or any(line.style.size > 1.15 * body.size for line in row):
        return False
    if len(row) > 1 and (_FOLIO.fullmatch(row[-1].text) or _FOLIO.fullmatch(row[0].text)):
        return row[-1].x0 - row[0].x1 > 3 * body.size or (top and not row[-1].style.bold)
    return any(re.search(r"^\d+ ?[|•] | [|•] ?\d+$", line.text) for line in row)
