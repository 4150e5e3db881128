"""Walk a simplified tree and write one item for each block of text."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from chunkmill.convert.builder import Builder
from chunkmill.convert.html.inline import code_text, plain_text, tidy
from chunkmill.convert.html.languages import code_language
from chunkmill.convert.html.parse import BLOCKS, HEADINGS, require_depth
from chunkmill.convert.html.tables import is_layout, table_cells, table_rows
from chunkmill.document import Item, Locator

NUMBER = re.compile(r"-?\d{1,9}")
LONGEST_HEADING = 1000  # characters; more is a heading whose end tag is missing


@dataclass
class OpenList:
    parent: Item | None
    number: int | None  # of the next item; None for bullets
    style: str
    group: Item | None = None


class BlockWriter:
    def __init__(self, out: Builder, part: str = "", title: str = "") -> None:
        self.out = out
        self.part = part  # the file in a book, which comes before the anchors
        self.title = title  # text that is the page's title, if it comes before every heading
        self.h1_level = 0
        out.locator = self._locator("")
        self.parts: list[str] = []  # the text since the last block boundary
        self.images: list[str] = []  # the alternative text of the images in it
        self.parent: Item | None = None
        self.list: OpenList | None = None
        self.bullet: tuple[OpenList, str] | None = None  # a list item that awaits its first text
        self.anchor = ""  # the id nearest before the next text
        self.headings = 0
        self.depth = 0
        self.readers: dict[str, Callable[[LexborNode], None]] = {
            **dict.fromkeys(HEADINGS, self._heading),
            **dict.fromkeys(("ul", "ol", "menu", "dir"), self._list),
            **dict.fromkeys(("pre", "xmp", "listing", "plaintext"), self._code),
            "li": self._list_item,
            "dl": self._definitions,
            "table": self._table,
            "figure": self._figure,
        }

    def write(self, parent: LexborNode) -> None:
        """Write an element's content. Only blocks recurse: old pages leave inline tags open."""
        add = self.parts.append
        resume: list[LexborNode | None] = []
        node = parent.first_child
        while node is not None or resume:
            if node is None:
                node = resume.pop()
                continue
            tag = node.tag
            if tag == "-text":
                add(node.text_content or "")
            elif tag in BLOCKS:
                self._block(node, tag)
            elif tag == "img":
                self.images.append(tidy(node.attributes.get("alt") or ""))
                add(f" {self.images[-1]} ")
            else:
                child = node.first_child
                if child is None or child.tag in HEADINGS:
                    # <a name> marks a place on purpose; an id may be a mere alias.
                    self.anchor = node.attributes.get("name") or self.anchor or node.id or ""
                if child is not None:
                    resume.append(node.next)
                    node = child
                    continue
            node = node.next
        self._flush()

    def _block(self, node: LexborNode, tag: str) -> None:
        self._flush()
        out = self.out
        self.depth += 1
        if self.depth > out.options.max_depth:
            require_depth(self.depth, out)
        locator, headings = out.locator, self.headings
        if anchor := node.id:
            self.anchor = anchor
            out.locator = self._locator(anchor)
        self.readers.get(tag, self.write)(node)
        # An id holds for its element; a heading's and a term's, for what follows too.
        if anchor and headings == self.headings and tag != "dt":
            out.locator, self.anchor = locator, ""
        self.depth -= 1

    def _locator(self, anchor: str) -> Locator | None:
        place = f"{self.part}#{anchor}" if anchor else self.part
        return Locator(place) if place else None

    def _flush(self) -> None:
        if not self.parts:
            return
        text = tidy("".join(self.parts))
        self.parts.clear()
        if self.images:
            alone = text == " ".join(filter(None, self.images)) and not self.bullet
            images, self.images = self.images, []
            if text and not alone:
                self._text(text)
            for alternative in images:
                picture = self.out.picture(self.parent if self.bullet else self._holder())
                if alone and any(map(str.isalnum, alternative)):
                    self.out.caption(alternative, picture)
        elif text:
            self._text(text)

    def _text(self, text: str) -> None:
        self.anchor = ""
        if self.bullet:
            (listing, marker), self.bullet = self.bullet, None
            listing.group = listing.group or self.out.group("list", listing.parent)
            self.parent = self.out.list_item(text, listing.group, marker)
        elif text == self.title and not self.headings:
            self.out.heading(text, 0, self.parent)
            self.headings = self.h1_level = 1
        else:
            self.out.text(text, "text", self.parent)

    def _holder(self) -> Item | None:
        """The parent for an item that is not plain text."""
        if self.bullet:
            self._text("")
        return self.parent

    def _heading(self, node: LexborNode) -> None:
        if len(node.text()) > LONGEST_HEADING and node.css_first("p, div, table, ul"):
            self.write(node)
            return
        inner = None if node.id else node.css_first("a[name], [id]")
        anchor = _anchor(inner or node) or self.anchor
        if text := plain_text(node).replace("\n", " "):
            self.out.locator = self._locator(anchor)
            self.out.heading(text, int(str(node.tag)[1]) - 1 + self.h1_level, self._holder())
            self.headings += 1
            self.anchor = ""

    def _code(self, node: LexborNode) -> None:
        if text := code_text(node):
            near = [node.first_child, node, node.parent, node.parent and node.parent.parent]
            classes = (n.attributes.get("class") for n in near if n and n.is_element_node)
            item = self.out.text(text, "code", self._holder())
            item.code_language = code_language(" ".join(filter(None, classes)))
            self.anchor = ""

    def _list(self, node: LexborNode) -> None:
        attributes = node.attributes
        number = _number(attributes.get("start"), 1) if node.tag == "ol" else None
        outer = self.list
        self.list = OpenList(self._holder(), number, attributes.get("type") or "1")
        self.write(node)
        self.list = outer

    def _list_item(self, node: LexborNode) -> None:
        if not (listing := self.list):
            self.write(node)
            return
        marker = ""
        if listing.number is not None:
            number = _number(node.attributes.get("value"), listing.number)
            marker, listing.number = _marker(number, listing.style), number + 1
        siblings = (listing.parent or self.out.document.body).children
        if listing.group and siblings[-1].cref != listing.group.self_ref:
            listing.group = None  # something stands between the items
        parent, self.bullet = self.parent, (listing, marker)
        self.write(node)
        self.parent, self.bullet = parent, None

    def _definitions(self, node: LexborNode) -> None:
        locator, headings = self.out.locator, self.headings
        self.write(node)
        if headings == self.headings:
            self.out.locator = locator

    def _table(self, node: LexborNode) -> None:
        rows = table_rows(node)
        if is_layout(node, rows):
            self.write(node)
            return
        captions = [plain_text(child) for child in node.iter() if child.tag == "caption"]
        cells = table_cells(rows, self.out)
        table = self.out.table(cells, self._holder()) if cells else None
        for caption in filter(None, captions):
            self._caption(caption, table)
        self.anchor = ""

    def _figure(self, node: LexborNode) -> None:
        document = self.out.document
        caption = next((child for child in node.iter() if child.tag == "figcaption"), None)
        if not caption:
            self.write(node)
            return
        text = plain_text(caption)
        caption.decompose(recursive=False)
        tables, pictures = len(document.tables), len(document.pictures)
        self.write(node)
        if text:
            shown = document.tables[tables:] or document.pictures[pictures:]
            self._caption(text, shown[-1] if shown else None)

    def _caption(self, text: str, of: Item | None) -> None:
        if of:
            self.out.caption(text, of)
        else:
            self._text(text)


def _anchor(node: LexborNode) -> str:
    return node.id or node.attributes.get("name") or ""


def _number(value: str | None, default: int) -> int:
    return int(value) if value and NUMBER.fullmatch(value) else default


def _marker(number: int, style: str) -> str:
    """An item's number as a list of this `type` shows it."""
    shown = str(number)
    if style in ("a", "A") and 0 < number <= 26:
        shown = chr(ord("a") + number - 1)
    elif style in ("i", "I") and 0 < number < 40:
        units = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
        shown = "x" * (number // 10) + units[number % 10]
    return f"{shown.upper() if style.isupper() else shown}."
