"""Headings that only their type shows, and their levels."""

import re
from collections import Counter
from itertools import pairwise

from chunkmill.convert.pdf.page import Block, Page, Style
from chunkmill.convert.pdf.patterns import LEADER, MARKER, NUMBERED, SENTENCE_END

_ASIDE = re.compile(r"(?i)(notes?|tip|hint|warning|caution|important)[:!]?$|(source|note)s?:")


def mark(pages: list[Page], body: Style) -> None:
    """Label the headings that the outline lacks. They go under the last more prominent one."""
    running = _running_styles(pages) | {body}
    path: list[tuple[Block, bool]] = []  # the open headings, and whether the outline has them
    for page in pages:
        found = [
            item
            for index, item in enumerate(page.blocks)
            if item.label == "section_header"
            or (_may_be_heading(item) and _stands_out(item, page, index, body, running))
        ]
        # A line just before a more prominent heading is a kicker: it has no section of its own.
        kickers = {
            item
            for item, following in pairwise(page.blocks)
            if item in found and following in found and _rank(item)[0] < _rank(following)[0]
        }
        for item in found:
            listed = item.label == "section_header"
            if not listed:
                if item in kickers:
                    continue
                item.label, item.level = "section_header", _level(item, path)
            path = [*(step for step in path if step[0].level < item.level), (item, listed)]


def _running_styles(pages: list[Page]) -> set[Style]:
    """The styles in which more is paragraphs than short lines."""
    balance: Counter[Style] = Counter()
    for item in (item for page in pages for item in page.blocks if item.label == "text"):
        size = sum(len(line.text) for line in item.lines)
        sentences = size > 160 or (size > 60 and item.lines[-1].text.endswith("."))
        balance[item.style] += size if sentences else -size
    return {style for style, excess in balance.items() if excess > 0}


def _may_be_heading(item: Block) -> bool:
    """Whether a block is worded like a heading."""
    if item.label != "text" or len(item.lines) > 4 or len(text := item.text) > 160:
        return False
    marker = MARKER.match(text)
    return not (
        sum(map(str.isalpha, text)) < max(2, 0.45 * len(text))
        or (marker and not marker["number"])
        or text.endswith((",", ";", "。"))
        or "=" in text
        or "@" in text
        or "://" in text
        or LEADER.search(text)
        or _ASIDE.match(text)
        or any(  # a row of a contents list, a form or a running header
            right.x0 - left.x1 > 4 * item.style.size and len(left.text) > 3
            for line in item.lines
            for left, right in pairwise(line.spans)
        )
    )


def _stands_out(item: Block, page: Page, index: int, body: Style, running: set[Style]) -> bool:
    text, style = item.text, item.style
    numbered = NUMBERED.match(text)
    ahead = [b for b in page.blocks[index + 1 : index + 4] if b.lines]
    following = ahead[0] if ahead else None
    spans = [span for line in item.lines for span in line.spans if any(map(str.isalpha, span.text))]
    least = max(span.style.size for span in item.lines[-1].spans)
    if least > (1.15 if style.font else 1.35) * body.size and style not in running:
        if text[0].islower():
            return least > 1.5 * body.size
        return not text.endswith(".") or len(text) < 50 or least > 1.4 * body.size
    if (
        not following
        or len(item.lines) > 2
        or text[0].islower()
        or item.y1 < 0.07 * page.height
        or style.size < 0.85 * min(body.size, following.style.size)
        or (text.endswith(".") and not (numbered and len(text) < 60))
    ):
        return False
    if page.blocks[index + 1].label in ("picture", "table") and not numbered and abs(item.x - page.blocks[index + 1].x) < style.size:
        return False  # centred over what it names
    plain = [span.style for span in spans if not span.style.mono]
    if plain and all(look.bold for look in plain) and style not in running:
        return following.style != style or following.label != "text" or bool(numbered) or text.isupper()
    # Weaker signs count only on a line that leads into running text.
    leads = any(b.label in ("text", "code") and len(b.text) > 70 for b in ahead[:2])
    if not leads or not plain or len(text) > 90 or following.y0 < item.y0 or text.endswith(SENTENCE_END) and text[-1] != "?":
        return False
    if style not in running and style != following.style:
        if all(look.color != body.color for look in plain) or style.size > 1.06 * body.size:
            return True
        if all(look.font not in (body.font, following.style.font) for look in plain):
            before = page.blocks[index - 1]
            spaced = not index or before.y0 > item.y0 or item.y0 - before.y1 > following.y0 - item.y1 - 1
            return bool(numbered) or (spaced and before.label != "picture" and len(item.lines) == 1)
    return len(item.lines) == 1 and ((text.isupper() and len(text) > 5) or bool(numbered and numbered[2] and not text[-1].isdigit()))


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
