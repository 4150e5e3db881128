"""Write analysed pages into the document."""

from chunkmill.convert.builder import Builder
from chunkmill.convert.pdf import layout
from chunkmill.convert.pdf.joining import Joiner
from chunkmill.convert.pdf.lines import clean
from chunkmill.convert.pdf.outline import Bookmark
from chunkmill.convert.pdf.page import Block, Page, turned_size
from chunkmill.convert.pdf.patterns import CAPTION, MARKER, SENTENCE_END, UNSPACED, leader
from chunkmill.document import Item


def write(pages: list[Page], outline: list[Bookmark], out: Builder) -> None:
    join = Joiner([line for page in pages for line in page.lines])
    layout.analyse(pages, outline, join)
    writer = _Writer(out, join)
    for page in pages:
        writer.page(page)


class _Writer:
    def __init__(self, out: Builder, join: Joiner) -> None:
        self._out, self._join = out, join
        self._lists: list[tuple[float, Item, Item]] = []  # each open list's indent and last item
        self._open: tuple[Page, Block, Item] | None = None  # a paragraph that may continue

    def page(self, page: Page) -> None:
        out = self._out
        out.page(page.number, *turned_size(page.turns, page.width, page.height))
        captions = _captions(page.blocks)
        attached = set(captions.values())
        for block in page.furniture + page.blocks:
            if block.label in ("table", "picture"):
                prov = [page.prov(block)]
                item = out.table(block.cells, prov=prov) if block.cells else out.picture(prov=prov)
                if caption := captions.get(block):
                    text = self._text(caption)
                    out.caption(text, item, [page.prov(caption, 0, len(text))])
                self._lists = []
            elif block not in attached and not self._continues(page, block):
                self._add(page, block)

    def _text(self, block: Block) -> str:
        if block.label == "code":
            return _code(block)
        return self._join([_without_leader(line.text) for line in block.lines])

    def _add(self, page: Page, block: Block) -> None:
        out, text, label = self._out, self._text(block), block.label
        marker = MARKER.match(text) if label == "list_item" else None
        text = text[marker.end() :] if marker else text
        prov = [page.prov(block, 0, len(text))]
        if label in ("page_header", "page_footer", "footnote", "caption", "paragraph"):
            out.text(text, "text" if label == "paragraph" else label, prov=prov)
            return  # these interrupt neither a paragraph nor a list
        if marker:
            group = self._list(block)
            item = out.list_item(text, group, marker["number"] or "", prov)
            self._lists.append((block.x0, group, item))
        elif label == "section_header":
            item, self._lists = out.heading(text, block.level, prov=prov), []
        else:
            item, self._lists = out.text(text, label, prov=prov), []
        self._open = (page, block, item) if label in ("text", "list_item") else None

    def _list(self, block: Block) -> Item:
        """The list that an item belongs to, by its indent."""
        em, lists = block.style.size, self._lists
        while len(lists) > 1 and lists[-1][0] > block.x0 + em:
            lists.pop()
        if lists and not (0.8 * em < block.x0 - lists[-1][0] < 6 * em and len(lists) < 8):
            return lists.pop()[1]
        return self._out.group("list", lists[-1][2] if lists else None)

    def _continues(self, page: Page, block: Block) -> bool:
        """Append a block to the paragraph that broke off at the end of a column or page."""
        if not self._open or block.label != "text":
            return False
        last_page, last, item = self._open
        before, first, end = item.text or "", block.lines[0].text, last.lines[-1]
        next_column = page is last_page and block.y0 < last.y
        broke_off = (
            end.width > max(0.8 * last.width, 10 * end.style.size)
            and not before.endswith(SENTENCE_END)
            and not leader(end.text)
        )
        resumes = first[0].islower() or (UNSPACED.match(first) and len(last.lines) > 1)
        alike = abs(block.style.size - last.style.size) < (0.5 if block.style.font else 2)
        if not (
            (next_column or page.number == last_page.number + 1) and broke_off and resumes and alike
        ):
            return False
        text = self._text(block)
        before = self._join.ending(before, text)
        item.text = item.orig = before + text
        item.prov[-1].charspan = item.prov[-1].charspan[0], len(before)
        item.prov.append(page.prov(block, len(before), len(before) + len(text)))
        self._open = page, block, item
        return True


def _without_leader(text: str) -> str:
    dots = leader(text)
    return f"{text[: dots.start()].rstrip()} … {dots[1]}".strip() if dots and dots[1] else text


def _captions(blocks: list[Block]) -> dict[Block, Block]:
    """The caption of each table and picture: the nearer neighbour that names its kind."""
    found: dict[Block, Block] = {}
    for index, caption in enumerate(blocks):
        if caption.label == "caption" and (match := CAPTION.match(caption.lines[0].text)):
            kind = "table" if match["table"] else "picture"
            before = [b for b in blocks[max(index - 2, 0) : index] if b.label != "paragraph"][-1:]
            near = [
                b
                for b in before + blocks[index + 1 : index + 2]
                if b.label == kind and b not in found
            ]
            if near:
                found[min(near, key=lambda b: max(b.y0 - caption.y1, caption.y0 - b.y1))] = caption
    return found


def _code(block: Block) -> str:
    """The text of a listing, with its indents, alignment and blank lines."""
    sample = max((span for line in block.lines for span in line.spans), key=lambda s: len(s.text))
    pitch = max(sample.width / len(sample.text.strip()), 0.4 * sample.style.size)
    lines, bottom = [], block.y0
    for line in block.lines:
        text, right = "", block.x0
        for span in line.spans:
            spaces = min(int((span.x0 - right) / pitch + 0.3), 120)
            gap = max(spaces, bool(text) and span.text[0] == " ")
            text, right = text + " " * gap + clean(span.text.lstrip()), span.x1
        lines.append("\n" * (line.y0 - bottom > 0.7 * line.height) + text)
        bottom = line.y1
    return "\n".join(lines)
