"""The part of the `DoclingDocument` JSON schema that readers write and chunkers read.

Names are Docling's. These are plain structs because Docling's pydantic classes cost about a
kilobyte for each table cell and most of a second to import.
"""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct, field


class Node(Struct, omit_defaults=True, gc=False):
    """Base of the structs: they hold no cycles, and defaults are left out of the JSON."""


class Ref(Node):
    cref: str = field(name="$ref")


class Box(Node):
    l: float  # noqa: E741
    t: float
    r: float
    b: float
    coord_origin: str = "TOPLEFT"


class Prov(Node):
    """Where the characters `charspan` of an item's text are."""

    page_no: int
    bbox: Box
    charspan: tuple[int, int]


class Cell(Node):
    start_row_offset_idx: int
    end_row_offset_idx: int
    start_col_offset_idx: int
    end_col_offset_idx: int
    text: str
    row_span: int = 1
    col_span: int = 1
    column_header: bool = False
    bbox: Box | None = None
    ref: Ref | None = None  # a rich cell's content


class TableData(Node):
    table_cells: list[Cell] = []
    num_rows: int = 0
    num_cols: int = 0


class Formatting(Node):
    script: str = "baseline"


class Item(Node):
    """Any node of the tree: a text, table, picture or group. `label` tells which."""

    self_ref: str
    label: str = "unspecified"
    parent: Ref | None = None
    children: list[Ref] = []
    content_layer: str = "body"
    prov: list[Prov] = []
    orig: str | None = None
    text: str | None = None
    name: str | None = None
    level: int = 1
    enumerated: bool = False
    marker: str | None = None
    code_language: str = "unknown"
    formatting: Formatting | None = None
    captions: list[Ref] = []
    footnotes: list[Ref] = []
    data: TableData | None = None
    # Rare parts, left as they come: dicts from JSON, Docling's objects from a `DoclingDocument`.
    meta: Any = None
    image: Any = None
    graph: Any = None
    annotations: Any = None


class Size(Node):
    width: float
    height: float


class Page(Node):
    page_no: int
    size: Size


class Locator(Node):
    """An item's place in a source without boxes. Our addition, which Docling ignores."""

    anchor: str = ""  # "#install", "Budget!A1"
    sheet: str = ""
    rows: list[int] = []  # for a table, the source's number of each row, from 1
    columns: list[int] = []  # likewise for a sheet's columns


class Document(Node):
    schema_name: str
    version: str
    name: str
    body: Item
    groups: list[Item] = []
    texts: list[Item] = []
    pictures: list[Item] = []
    tables: list[Item] = []
    key_value_items: list[Item] = []
    form_items: list[Item] = []
    field_regions: list[Item] = []
    field_items: list[Item] = []
    tracks: list[Item] = []
    pages: dict[int, Page] = {}
    locators: dict[str, Locator] = {}  # by `self_ref`


def walk(document: Document) -> Iterator[tuple[Item, Item]]:
    """Each text, group, table and picture under the body once, in order, with its holder."""
    items = document.texts + document.groups + document.tables + document.pictures
    left = {item.self_ref: item for item in items}
    stack = [(ref, document.body) for ref in reversed(document.body.children)]
    while stack:
        ref, holder = stack.pop()
        if item := left.pop(ref.cref, None):
            yield item, holder
            stack += ((child, item) for child in reversed(item.children))


encode = msgspec.json.Encoder().encode
decode = msgspec.json.Decoder(Document).decode
