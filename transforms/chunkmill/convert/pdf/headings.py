"""Headings and their levels: from the outline where there is one, and from their type."""

import re
import unicodedata
from typing import NamedTuple

from chunkmill.convert.pdf.lines import MARKER
from chunkmill.convert.pdf.page import Block, Page, Style, block

CAPTION = re.compile(
    r"(?i:(?P<table>table|tab\.|tabelle|tableau|tabla|tabella|tabela|таблица|表|표)"
    r"|figure|fig\.?|figura|abbildung|abb\.|chart|diagram|exhibit|graph|listing|рис\.|рисунок|図|图|圖|그림)"
    r"\s*([A-Z]?[-.]?\d+([-.–]\d+)*[a-z]?|[IVX]+)(?=[.:：]?\s*$|[.:：]\s|\s*[-–—|]\s|\s[^a-z])"
)
LEADER = re.compile(r"(?<![.·…] )(?<![.·…])((?:[.·…] ?){4,}+)\s*([\divxlc, –-]*)$")
_NUMBERED = re.compile(r"(\d{1,2}|[A-Z](?=\.)|[IVX]+(?=\.))((?:\.\d{1,2})*)\.?\s+(?=[^\W\d])")
_PREFIX = re.compile(r"(chapter|appendix|part|section|annex|第)?(\d*|[a-z]\d*|[ivxlc]+)[章部节節]?")
_NOT_WORD = re.compile(r"[\W_]+")


class Bookmark(NamedTuple):
    title: str
    level: int
    page: int
    y: float | None  # from the top of the page


def mark(pages: list[Page], outline: list[Bookmark], body: Style) -> None:
    """Label the blocks that are headings, and give them levels."""
    by_number = {page.number: page for page in pages}
    for bookmark in outline:
        for number in (bookmark.page, bookmark.page + 1):  # a target may precede a page break
            if number in by_number and _match(bookmark, by_number[number], body):
                break
    path: list[tuple[Block, bool]] = []  # the open headings, and whether the outline has them
    for page in pages:
        for item, following in zip(page.blocks, [*page.blocks[1:], None], strict=False):
            listed = item.label == "section_header"
            if item.label == "text" and _stands_out(item, following, body):
                item.label, item.level = "section_header", _level(item, path)
            if item.label == "section_header":
                path = [*(step for step in path if step[0].level < item.level), (item, listed)]


def _level(item: Block, path: list[tuple[Block, bool]]) -> int:
    """A heading that the outline lacks goes under the last one that is more prominent."""
    for above, listed in reversed(path):
        if _above(above, item) or (listed and _rank(item)[0] <= _rank(above)[0] and _rank(item) != _rank(above)):
            return above.level + 1
    return 1


def _above(first: Block, second: Block) -> bool:
    a, b = _NUMBERED.match(first.text), _NUMBERED.match(second.text)
    if a and b and _rank(first) == _rank(second):
        return a[2].count(".") < b[2].count(".")
    return _rank(first) > _rank(second)


def _rank(item: Block) -> tuple[float, bool, bool, bool]:
    style = item.style
    return round(style.size), style.bold, item.text.isupper(), not style.italic


def _key(text: str) -> str:
    return _NOT_WORD.sub("", unicodedata.normalize("NFKC", text).casefold())


def _match(bookmark: Bookmark, page: Page, body: Style) -> bool:
    """Make a heading of the lines that best match a bookmark."""
    title = _key(bookmark.title)
    bare = _key(_NUMBERED.sub("", bookmark.title, count=1))
    y = bookmark.y if bookmark.page == page.number and not page.turns else None
    best: tuple[float, int, int] | None = None
    for index, item in enumerate(page.blocks):
        if item.label not in ("text", "code") or not bare or LEADER.search(item.lines[0].text):
            continue
        prominent = item.style.size > 1.1 * body.size or item.lines[0].style.bold
        distance = abs(item.y0 - y) if y is not None else item.y0 / 10
        text = ""
        for count, line in enumerate(item.lines[:4], 1):
            text += _key(line.text)
            if text.endswith(bare) and _PREFIX.fullmatch(text[: -len(bare)]):
                cost = distance + 100 * (not prominent) + 30 * (count < len(item.lines))
            elif text.startswith(title) and count == len(item.lines) and (prominent or (y is not None and distance < 40)) and len(text) < len(title) + 120:
                cost = distance + 120
            elif len(text) < len(title):
                continue
            else:
                if len(text) < len(title) + 12 or count < len(item.lines) <= 2:
                    continue
                break
            best = min(best or (cost, index, count), (cost, index, count))
            break
    if not best:
        return False
    _, index, count = best
    lines = page.blocks[index].lines
    start, head = index, lines[:count]
    if index and _is_number(page.blocks[index - 1]):  # "Chapter 1" on a line of its own
        start, head = index - 1, page.blocks[index - 1].lines + head
    heading = block("section_header", head)
    heading.level = bookmark.level
    rest = [block(page.blocks[index].label, lines[count:])] if lines[count:] else []
    page.blocks[start : index + 1] = [heading, *rest]
    return True


def _is_number(item: Block) -> bool:
    match = item.label == "text" and len(item.lines) == 1 and _PREFIX.fullmatch(_key(item.text))
    return bool(match and match[1] and match[2])


def _stands_out(item: Block, following: Block | None, body: Style) -> bool:
    if len(item.lines) > 3:
        return False
    text, style = item.text, item.style
    letters = sum(map(str.isalpha, text))
    if len(text) > 160 or letters < max(2, 0.45 * len(text)) or text[0].islower() or "=" in text:
        return False
    marker, numbered = MARKER.match(text), _NUMBERED.match(text)
    if (marker and not marker["number"]) or LEADER.search(text) or text.endswith((",", ";", "。")):
        return False
    if style.size > (1.15 if style.font else 1.35) * body.size:
        return not text.endswith(".") or len(text) < 50
    if style.size < 0.9 * body.size or not following or (text.endswith(".") and not numbered):
        return False
    if following.label == "text" and following.style == style and not numbered and len(following.lines) > 2 and style != body:
        return False
    spans = [span for line in item.lines for span in line.spans if any(map(str.isalpha, span.text))]
    if not body.bold and all(span.style.bold or span.style.mono for span in spans) and any(span.style.bold for span in spans):
        return len(item.lines) < 3
    # Weaker signs count only on one line that leads into running text.
    if len(item.lines) > 1 or len(text) > 80 or text.endswith(":") or len(following.text) < 80 or following.label != "text":
        return False
    if all(span.style.color != body.color for span in spans) and "/" not in text and following.style.color != style.color:
        return True
    differs = all(span.style.font != following.style.font and not span.style.mono for span in spans)
    return (text.isupper() and letters > 4) or (differs and bool(numbered or style.size > 1.04 * body.size or style.italic and text.istitle()))
