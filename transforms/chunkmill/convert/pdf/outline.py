"""Find the headings that a PDF's outline names."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from chunkmill.convert.pdf.page import Block, Line, Page, Style, block
from chunkmill.convert.pdf.patterns import NUMBERED, leader

_PREFIX = re.compile(r"(chapter|appendix|part|section|annex|第)?(\d*|[a-z]\d*|[ivxlc]+)[章部节節]?")
_NOT_WORD = re.compile(r"[\W_]+")
_NEAR = 40  # points


class Bookmark(NamedTuple):
    title: str
    level: int
    page: int
    y: float | None  # from the top of the page


def mark(pages: list[Page], outline: list[Bookmark], body: Style) -> None:
    for bookmark in outline:
        for page in pages[bookmark.page - 1 : bookmark.page + 1]:  # a target may precede a break
            if _match(bookmark, page, body):
                break


def _match(bookmark: Bookmark, page: Page, body: Style) -> bool:
    """Make a heading of the lines that best match a bookmark."""
    title = _key(NUMBERED.sub("", bookmark.title))
    y = bookmark.y if bookmark.page == page.number and not page.turns else None
    matches = []
    for index, item in enumerate(page.blocks):
        if title and item.label in ("text", "code") and (found := _opening(item, title)):
            count, exact = found
            prominent = item.style.size > 1.1 * body.size or item.lines[0].style.bold
            distance = _NEAR + item.y0 / 10 if y is None else abs(item.y0 - y)
            if (exact or prominent or distance < _NEAR) and not leader(item.text):
                doubts = 3 * (not exact) + 2 * (not prominent) + (count < len(item.lines))
                matches.append((distance + _NEAR * doubts, index, count))
    if not matches:
        return False
    _, index, count = min(matches)
    item = page.blocks[index]
    head, tail = _split(item.lines, count, title)
    start = index - 1 if index and _is_number(page.blocks[index - 1]) else index
    number = [line for before in page.blocks[start:index] for line in before.lines]
    heading = block("section_header", number + head)
    heading.level = bookmark.level
    rest = [block(item.label, tail)] if tail else []
    page.blocks[start : index + 1] = [heading, *rest]
    return True


def _opening(item: Block, title: str) -> tuple[int, bool] | None:
    """How many of a block's first lines spell a title, and whether they say nothing more."""
    text = ""
    for count, line in enumerate(item.lines[:4], 1):
        text += _key(line.text)
        before, found, after = text.partition(title)
        if found and _PREFIX.fullmatch(before):
            if not after or _run_in(line, title):
                return count, True
            return (len(item.lines), False) if len(item.lines) <= count + 1 else None
        if len(text) > len(title) + 16:
            break
    return None


def _run_in(line: Line, title: str) -> re.Match[str] | None:
    """The stop after a title that opens its paragraph's first line."""
    stops = re.finditer(r"[.:]\s+", line.text)
    return next((stop for stop in stops if _key(line.text[: stop.start()]).endswith(title)), None)


def _split(lines: list[Line], count: int, title: str) -> tuple[list[Line], list[Line]]:
    last = lines[count - 1]
    if not (stop := _run_in(last, title)):
        return lines[:count], lines[count:]
    head, tail = (
        replace(last, text=last.text[: stop.start()]),
        replace(last, text=last.text[stop.end() :]),
    )
    return [*lines[: count - 1], head], [tail, *lines[count:]]


def _is_number(item: Block) -> bool:
    """Whether a block is a chapter's number on a line of its own."""
    match = item.label == "text" and len(item.lines) == 1 and _PREFIX.fullmatch(_key(item.text))
    return bool(match and match[1] and match[2])


@lru_cache(256)  # a page's lines are compared with each of its bookmarks
def _key(text: str) -> str:
    return _NOT_WORD.sub("", unicodedata.normalize("NFKC", text).casefold())
