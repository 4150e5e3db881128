"""Tell tables of data from tables that lay out a page, and read their cells."""

import re

from selectolax.lexbor import LexborNode

from chunkmill.convert.builder import Builder, cell
from chunkmill.convert.html.inline import plain_text
from chunkmill.document import Cell

Rows = list[tuple[LexborNode, list[LexborNode]]]  # each row's section and cells
SPAN = re.compile(r"\s*(\d{1,9})")
MAX_COLSPAN = 1000  # as in browsers
PAGE_CELL = 1000  # characters from which a cell with several blocks is a column of a page


def table_rows(table: LexborNode) -> Rows:
    sections = [section for section in table.iter() if section.tag in ("thead", "tbody", "tfoot")]
    sections.sort(key=lambda section: section.tag == "tfoot")
    return [
        (section, [node for node in row.iter() if node.tag in ("td", "th")])
        for section in sections
        for row in section.iter()
        if row.tag == "tr"
    ]


def is_layout(table: LexborNode, rows: Rows) -> bool:
    if table.attributes.get("role") in ("presentation", "none") or not rows:
        return True
    nodes = [node for _, row in rows for node in row]
    headed = any(node.tag == "th" for node in nodes) or rows[0][0].tag == "thead"
    if headed and len(rows) > 1:
        return False
    if all(len(row) < 2 for _, row in rows) or len(table.css("h1, h2, h3, table, pre")) > 1:
        return True  # the table itself is among the matches
    return len(nodes) < 20 and any(
        len(node.text()) > PAGE_CELL and len(node.css("p, div, li")) > 1 for node in nodes
    )


def table_cells(rows: Rows, out: Builder) -> list[Cell]:
    """Place the cells as a browser does, around those that reach down from earlier rows."""
    rows = [(section, row) for section, row in rows if row]
    section_ends = {section.mem_id: top + 1 for top, (section, _) in enumerate(rows)}
    cells: list[Cell] = []
    taken_until: list[int] = []  # for each column, the first row in which it is free
    in_header = True
    for top, (section, row) in enumerate(rows):
        texts = [plain_text(node) for node in row]
        in_header = in_header and (section.tag == "thead" or _names_columns(row, texts, top))
        left = 0
        for node, text in zip(row, texts, strict=True):
            while left < len(taken_until) and taken_until[left] > top:
                left += 1
            down = across = 1
            if attributes := node.attributes:
                most = section_ends[section.mem_id] - top
                down = min(_span(attributes.get("rowspan")) or most, most)
                across = min(_span(attributes.get("colspan")) or 1, MAX_COLSPAN)
            if text:
                cells.append(cell(text, top, left, down, across, header=in_header))
            taken_until[left : left + across] = [top + down] * across
            if down > 1 or across > 1:
                out.require(left * len(rows), "max_cells", "table cells")
            left += across
    _trim_spans(cells)
    return cells


def _names_columns(row: list[LexborNode], texts: list[str], top: int) -> bool:
    """Whether every filled cell is a header cell or, in the first row, wholly bold."""
    return all(
        node.tag == "th"
        or not text
        or (top == 0 and (bold := node.css_first("b, strong")) and plain_text(bold) == text)
        for node, text in zip(row, texts, strict=True)
    )


def _span(value: str | None) -> int:
    return int(match[1]) if value and (match := SPAN.match(value)) else 1


def _trim_spans(cells: list[Cell]) -> None:
    """`colspan="100"` means "to the last column": it makes no columns."""
    width = max((c.start_col_offset_idx for c in cells), default=0) + 1
    for c in cells:
        if c.end_col_offset_idx > width:
            c.end_col_offset_idx, c.col_span = width, width - c.start_col_offset_idx
