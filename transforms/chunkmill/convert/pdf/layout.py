"""From the lines of all pages to labelled blocks in reading order."""

import re
from collections import Counter

from chunkmill.convert.pdf import furniture, headings, outline
from chunkmill.convert.pdf.figures import take_charts, take_pictures
from chunkmill.convert.pdf.joining import Joiner
from chunkmill.convert.pdf.lines import from_row, is_raised
from chunkmill.convert.pdf.page import Block, Line, Page, Style, block, clusters, rows
from chunkmill.convert.pdf.paragraphs import line_spacing, paragraphs
from chunkmill.convert.pdf.patterns import CAPTION, MARKER, leader
from chunkmill.convert.pdf.regions import Item, regions
from chunkmill.convert.pdf.ruled import take_tables

_NOTE = re.compile(r"\d{1,3}[.)]?\s+[^\d(]|[*†‡§¹²³⁴⁵⁶⁷⁸⁹]")


def analyse(pages: list[Page], bookmarks: list[outline.Bookmark], join: Joiner) -> None:
    """Fill in each page's `furniture` and `blocks`."""
    body = _body_style([line for page in pages for line in page.lines])
    furniture.set_aside(pages, body)
    for page in pages:
        lines = page.lines + page.asides
        page.blocks = _blocks(page, body, join)
        if _letters(page.blocks) < sum(len(line.text) - line.text.count(" ") for line in lines):
            page.blocks = [block("paragraph", [line]) for line in lines]  # lose order before text
        _join_captions(page)
        _label_notes(page, body)
        page.blocks.sort(key=lambda item: item.label == "footnote")  # after the last column
    outline.mark(pages, bookmarks, body)
    headings.mark(pages, body)
    for item in (item for page in pages for item in page.blocks):
        if item.label == "text" and (marker := MARKER.match(text := item.text)):
            item.label = "list_item" if marker.end() < len(text) and not leader(text) else "text"


def _letters(blocks: list[Block]) -> int:
    text = "".join([item.text for item in blocks])
    return len(text) - text.count(" ")


def _body_style(lines: list[Line]) -> Style:
    """The style of running text: long lines count most, and code little."""
    shares: Counter[Style] = Counter()
    for line in lines:
        shares[line.style] += min(len(line.text), 60) ** 2 // (8 if line.style.mono else 1)
    return max(shares, key=shares.__getitem__, default=Style(10))


def _blocks(page: Page, body: Style, join: Joiner) -> list[Block]:
    figures = take_charts(page)
    tables = take_tables(page, join)
    figures += take_pictures(page, body.size)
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
    floating = [figure for figure in figures if not figure.lines]
    for group in clusters(page.asides, body.size):
        floating.append(block("paragraph", sorted(group, key=lambda line: line.order)))
    for item in floating:
        below = (i for i, b in enumerate(blocks) if b.y > item.y and b.above_or_below(item))
        blocks.insert(next(below, len(blocks)), item)
    return blocks


def _join_captions(page: Page) -> None:
    """Join a bare "Figure 3" to the words below it."""
    blocks: list[Block] = []
    for item in page.blocks:
        if blocks and item.label == "text" and len(item.lines) < 4 and _names(blocks[-1], item):
            item = block("text", blocks.pop().lines + item.lines)
        blocks.append(item)
    page.blocks = blocks


def _names(label: Block, words: Block) -> bool:
    if label.label != "text" or len(label.lines) > 1 or not CAPTION.fullmatch(label.text):
        return False
    return words.above_or_below(label) and words.y0 - label.y1 < 1.5 * label.height


def _label_notes(page: Page, body: Style) -> None:
    """Label captions, and footnotes: small, marked, and with no running text below them."""
    texts = [item for item in page.blocks if item.label == "text"]
    large = [item for item in texts if item.style.size > 0.93 * body.size]
    for item in texts:
        first = item.lines[0]
        if CAPTION.match(first.text) and not leader(item.text):
            item.label = "caption"
        elif item.y0 > page.height / 2 and item not in large and large:
            marked = _NOTE.match(first.text) or (
                len(first.spans) > 1 and is_raised(*first.spans[:2])
            )
            if marked and not any(o.y0 > item.y0 and o.above_or_below(item) for o in large):
                item.label = "footnote"
