"""From the lines of all pages to labelled blocks in reading order."""

import re
from collections import Counter

from chunkmill.convert.pdf import drawn, furniture, headings
from chunkmill.convert.pdf.headings import CAPTION, Bookmark
from chunkmill.convert.pdf.lines import MARKER, Joiner, from_row, is_raised
from chunkmill.convert.pdf.page import Block, Line, Page, Style, block, rows
from chunkmill.convert.pdf.paragraphs import line_spacing, paragraphs
from chunkmill.convert.pdf.regions import Item, regions

_NOTE = re.compile(r"\d{1,3}[.)]?\s|[*†‡§¹²³⁴⁵⁶⁷⁸⁹]")


def analyse(pages: list[Page], outline: list[Bookmark], join: Joiner) -> None:
    """Fill in each page's `furniture` and `blocks`."""
    body = _body_style([line for page in pages for line in page.lines])
    furniture.set_aside(pages, body)
    for page in pages:
        page.blocks = _blocks(page, body, join)
        _label_notes(page, body)
    headings.mark(pages, outline, body)
    for item in (item for page in pages for item in page.blocks):
        if item.label == "text" and (marker := MARKER.match(text := item.text)):
            item.label = "list_item" if marker.end() < len(text) and not headings.LEADER.search(text) else "text"


def _body_style(lines: list[Line]) -> Style:
    """The style of running text: long lines count most, and code little."""
    shares: Counter[Style] = Counter()
    for line in lines:
        shares[line.style] += min(len(line.text), 60) ** 2 // (8 if line.style.mono else 1)
    return max(shares, key=shares.__getitem__, default=Style(10))


def _blocks(page: Page, body: Style, join: Joiner) -> list[Block]:
    tables = drawn.take_tables(page, join)
    figures = drawn.take_figures(page)
    items: list[Item] = [*page.lines, *tables, *(figure for figure in figures if figure.lines)]
    blocks: list[Block] = []
    leading = line_spacing(page.lines, 1.35)
    for region in regions(items, body.size, join):
        if not isinstance(region, Block):
            blocks += paragraphs(region, body, leading)
        elif region.label == "picture":
            labels = [from_row(row) for row in rows(region.lines)]
            blocks += [Block(*region.edges, "picture", []), block("paragraph", labels)]
        else:
            blocks.append(region)
    for figure in (figure for figure in figures if not figure.lines):
        below = (i for i, b in enumerate(blocks) if b.y > figure.y and b.above_or_below(figure))
        blocks.insert(next(below, len(blocks)), figure)
    if page.asides:
        blocks.append(block("paragraph", page.asides))
    return blocks


def _label_notes(page: Page, body: Style) -> None:
    """Label captions, and footnotes: small, marked, and with no running text below them."""
    texts = [item for item in page.blocks if item.label == "text"]
    large = [item for item in texts if item.style.size > 0.93 * body.size]
    for item in texts:
        first = item.lines[0]
        if CAPTION.match(first.text) and not headings.LEADER.search(item.text):
            item.label = "caption"
        elif item.y0 > page.height / 2 and item not in large and large:
            marked = _NOTE.match(first.text) or (len(first.spans) > 1 and is_raised(*first.spans[:2]))
            if marked and not any(o.y0 > item.y0 and o.above_or_below(item) for o in large):
                item.label = "footnote"
