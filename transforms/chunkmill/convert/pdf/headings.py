"""Headings that only their type shows, and their levels."""

import re
from collections import Counter
from itertools import pairwise

from chunkmill.convert.pdf.page import Block, Page, Style
from chunkmill.convert.pdf.patterns import MARKER, NUMBERED, leader

_TECHNICAL = re.compile(r"[=@\\{]|://|www\.")
_DATE = re.compile(r"(\d\d?\.? )?\w+\.?( \d\d?,)? (19|20)\d\d")
_ASIDE = re.compile(r"(?i)(notes?|tip|hint|warning|caution|important)[:!]?$|(source|note)s?:|[*†‡]")


def mark(pages: list[Page], body: Style) -> None:
    """Label the headings that the outline lacks. They go under the last more prominent one."""
    running = _running_styles(pages) | {body}
    path: list[tuple[Block, bool]] = []  # the open headings, and whether the outline has them
    for page in pages:
        found = [
            item
            for index, item in enumerate(page.blocks)
            if item.label == "section_header"
            or (_may_be_heading(item) and _stands_out(page, index, body, running))
        ]
        # A line just before a more prominent heading is a kicker: it has no section of its own.
        kickers = {
            item
            for item, following in pairwise(page.blocks)
            if item in found and following in found and _rank(item)[0] < _rank(following)[0]
        }
        unfit = kickers | _contents_groups(page, found)
        for item in found:
            listed = item.label == "section_header"
            if not listed:
                if item in unfit:
                    continue
                item.label, item.level = "section_header", _level(item, path)
            path = [*(step for step in path if step[0].level < item.level), (item, listed)]


def _contents_groups(page: Page, found: list[Block]) -> set[Block]:
    """The lines that divide a table of contents into parts. Their sections are elsewhere."""
    titles = [a for a, b in pairwise(page.blocks) if a in found and _is_entry(b)]
    styles = Counter(item.style for item in titles)
    return {item for item in titles if styles[item.style] > 1}


def _is_entry(item: Block) -> bool:
    if item.label != "text" or not item.text[-1].isdigit():
        return False
    *words, number = item.lines[-1].spans
    tabbed = words and number.x0 - words[-1].x1 > 4 * item.style.size
    return bool(leader(item.text) or (tabbed and number.text.strip().isdecimal()))


def _running_styles(pages: list[Page]) -> set[Style]:
    """The styles in which more is paragraphs than short lines."""
    balance: Counter[Style] = Counter()
    for item in (item for page in pages for item in page.blocks if item.label == "text"):
        size = round(item.length)
        sentences = size > 160 or (size > 60 and item.lines[-1].text.endswith((".", "。")))
        balance[item.style] += size if sentences else -size
    return {style for style, excess in balance.items() if excess > 0}


def _may_be_heading(item: Block) -> bool:
    """Whether a block is worded like a heading."""
    if item.label != "text" or len(item.lines) > 4 or item.length > 170:
        return False
    text = item.text
    marker, words = MARKER.match(text), NUMBERED.sub("", text)
    return not (
        sum(map(str.isalpha, words)) < max(2, 0.45 * len(words))
        or _DATE.fullmatch(text)
        or (marker and not marker["number"])
        or text.endswith((",", ";", "。", "，", "；", "：", ".”", '."'))
        or _TECHNICAL.search(text)
        or leader(text)
        or _ASIDE.match(text)
        or any(  # a row of a contents list, a form or a running header
            right.x0 - left.x1 > 4 * item.style.size and len(left.text) > 3
            for line in item.lines
            for left, right in pairwise(line.spans)
        )
    )


def _stands_out(page: Page, index: int, body: Style, running: set[Style]) -> bool:
    item = page.blocks[index]
    text, style = item.text, item.style
    numbered = NUMBERED.match(text)
    lower = text[numbered.end() if numbered else 0].islower()
    footer = item.y0 > 0.92 * page.height and not (style.bold and style.size > 1.15 * body.size)
    if footer or (not numbered and _in_series(page.blocks, index)):
        return False
    neighbours = page.blocks[max(index - 1, 0) : index + 2]
    if any(
        b.label == "caption" and b.y0 < item.y1 and item.y0 < b.y1 and b.length < 16
        for b in neighbours
    ):
        return False  # the words beside a bare "Figure 3"
    size = max(span.style.size for span in item.lines[-1].spans) if text.isupper() else style.size
    if size > (1.15 if style.font else 1.35) * body.size and style not in running:
        sentence = (lower and not (numbered or style.bold)) or (text[-1] == "." and len(text) > 50)
        return not (lower and text[-1] == ".") and (size > 1.5 * body.size or not sentence)
    if lower or len(item.lines) > 2 or (text[-1] == "." and not (numbered and len(text) < 60)):
        return False
    if page.width > page.height and not index and size > 1.06 * body.size:
        return True  # a slide's title
    ahead = [other for other in page.blocks[index + 1 : index + 5] if other.lines][:3]
    if not ahead or size < 0.85 * min(body.size, ahead[0].style.size):
        return False
    below = page.blocks[index + 1]
    names_it = below.label in ("picture", "table") and abs(item.x - below.x) < size and not numbered
    if names_it or _in_top_margin(page, item, ahead[0]) or not (looks := _looks(item)):
        return False
    if all(look.bold for look in looks) and style not in running:
        return any(other.style in running or other.length > 40 for other in ahead)
    return _faintly_marked(page, index, ahead, body, running)


def _faintly_marked(
    page: Page, index: int, ahead: list[Block], body: Style, running: set[Style]
) -> bool:
    """Colour, face, capitals or a number make a heading only of a line that leads into text."""
    item, following = page.blocks[index], ahead[0]
    text, style, looks = item.text, item.style, _looks(item)
    numbered = NUMBERED.match(text)
    if item.length > 90 or following.y0 < item.y0 or text.endswith(":"):
        return False
    subsection = bool(numbered and numbered[2] and not text[-1].isdigit())
    if subsection and style != body and style != following.style:
        return True
    if not any(other.label in ("text", "code") and other.length > 70 for other in ahead[:2]):
        return False
    before = page.blocks[index - 1] if index else item
    if before.label == "caption" and 0 <= item.y0 - before.y1 < style.size:
        return False  # the caption's credit or link
    spaced = before.y0 >= item.y0 or (
        before.label != "picture" and item.y0 - before.y1 > following.y0 - item.y1 - 1
    )
    alone = len(item.lines) == 1
    if style not in running and style != following.style:
        if all(look.color != body.color for look in looks) or style.size > 1.06 * body.size:
            return True
        if all(look.font not in (body.font, following.style.font) for look in looks):
            return bool(numbered) or (alone and (spaced or text.istitle()))
    scanned = not style.font and spaced and item.length < 50 and text[-1].isalpha()  # type unknown
    return alone and (
        subsection or scanned or (text.isupper() and len(text) > 5 and "_" not in text)
    )


def _looks(item: Block) -> list[Style]:
    """The styles of a block's words, other than code."""
    spans = (span for line in item.lines for span in line.spans)
    return [s.style for s in spans if not s.style.mono and any(map(str.isalpha, s.text))]


def _in_series(blocks: list[Block], index: int) -> bool:
    """Whether a block is one of three in a row in one style, like the entries of a list."""
    style = blocks[index].style
    alike = [
        b.label == "text" and b.style == style and len(b.lines) < 3
        for b in blocks[max(index - 2, 0) : index + 3]
    ]
    return any(all(alike[start : start + 3]) for start in range(len(alike) - 2))


def _in_top_margin(page: Page, item: Block, following: Block) -> bool:
    apart = following.y0 - item.y1 > 1.8 * item.style.size
    return item.y1 < (0.1 if apart else 0.06) * page.height


def _level(item: Block, path: list[tuple[Block, bool]]) -> int:
    rank, number = _rank(item), NUMBERED.match(item.text)
    for above, listed in reversed(path):
        higher, other = _rank(above), NUMBERED.match(above.text)
        if number and other and higher == rank:
            if other[2].count(".") < number[2].count("."):
                return above.level + 1
        elif higher > rank or (listed and higher != rank and higher[0] == rank[0]):
            return above.level + 1
    return 1


def _rank(item: Block) -> tuple[float, bool, bool, bool]:
    style = item.style
    return round(style.size), style.bold, item.text.isupper(), not style.italic
