"""A Word table's cells, and which of its rows are a header."""

from collections.abc import Callable

from chunkmill.convert.builder import cell
from chunkmill.convert.headers import mark_header, starts_with_names
from chunkmill.convert.office.package import TRUE, Element, W, attribute, integer
from chunkmill.convert.office.word_styles import VAL, Styles, is_on
from chunkmill.document import Cell

# Gives a cell's text, and whether all of it is bold.
CellReader = Callable[[Element], tuple[str, bool]]


def table_cells(table: Element, read: CellReader, styles: Styles) -> list[Cell]:
    cells: list[Cell] = []
    above: dict[int, Cell] = {}  # by column, the cell that a vertical merge extends
    emphasis: list[list[bool]] = []  # for the first rows, which cells with text stand out
    declared = 0
    for r, row in enumerate(table.iterchildren(W + "tr")):
        column = 0
        if (layout := row.find(W + "trPr")) is not None:
            column = max(integer(attribute(layout, W + "gridBefore", VAL)), 0)
            declared += r == declared and is_on(layout.find(W + "tblHeader"))
        marked = []
        for element in row.iterchildren(W + "tc"):
            settings = {s.tag: s for group in element.iterchildren(W + "tcPr") for s in group}
            span = settings.get(W + "gridSpan")
            across = 1 if span is None else max(integer(span.get(VAL)), 1)
            text, bold = read(element)
            upper = above.get(column)
            if upper and upper.end_row_offset_idx == r and _continues(settings.get(W + "vMerge")):
                upper.end_row_offset_idx += 1
                upper.row_span += 1
                upper.text = f"{upper.text}\n{text}".strip()
            elif column and cells and not text and _continues(settings.get(W + "hMerge")):
                cells[-1].end_col_offset_idx += across
                cells[-1].col_span += across
            else:
                cells.append(cell(text, r, column, 1, across, header=False))
                above[column] = cells[-1]
                if text and r < 8:
                    marked.append(bold or _shaded(settings.get(W + "shd")))
            column += across
        emphasis.append(marked)
    declared *= declared < len(emphasis)  # some authors mark every row
    mark_header(cells, declared or int(_has_header(table, cells, emphasis, styles)))
    return cells


def _continues(merge: Element) -> bool:
    return merge is not None and merge.get(VAL) != "restart"


def _shaded(shading: Element) -> bool:
    return shading is not None and shading.get(W + "fill", "auto").lower() not in ("auto", "ffffff")


def _has_header(
    table: Element, cells: list[Cell], emphasis: list[list[bool]], styles: Styles
) -> bool:
    """Whether the first row, not declared a header, is one: by its look, else by its contents."""
    if len(emphasis) < 2 or not emphasis[0]:
        return False
    if all(emphasis[0]) and not all(map(all, emphasis[1:])):
        return True
    if cells[0].text.endswith(":") or (emphasis[0][0] and not all(emphasis[0])):
        return False  # labels down the side
    if styles.get(attribute(table, f"{W}tblPr/{W}tblStyle", VAL)).marks_first_row:
        look = table.find(f"{W}tblPr/{W}tblLook")
        if look is None or look.get(W + "firstRow") in TRUE or int(look.get(VAL, "0"), 16) & 0x20:
            return True
    return starts_with_names(cells)
