"""OpenDocument spreadsheets: a page and a group for each visible sheet, as for Excel."""

from collections.abc import Iterator

from chunkmill.convert.builder import Builder
from chunkmill.convert.grid import Merge, column_name
from chunkmill.convert.office.package import Element
from chunkmill.convert.office.sheet import Sheet
from chunkmill.convert.opendocument.source import CELLS, TABLE, Source, count
from chunkmill.convert.opendocument.story import Story

Extras = list[tuple[str, Element]]  # comments and shapes, with their cells


def spreadsheet(data: bytes, out: Builder) -> None:
    source = Source(data, out)
    tables = source.body.iterchildren(TABLE + "table")
    visible = [t for t in tables if not source.style(t.get(TABLE + "style-name")).hidden]
    out.expect_pages(len(visible))
    for number, table in enumerate(visible, 1):
        sheet = Sheet(out, table.get(TABLE + "name", ""), number)
        story = Story(source, sheet)
        merges: list[Merge] = []
        extras = [("", shape) for shape in table.iterfind(f"{TABLE}shapes/*")]
        sheet.add_cells(_rows(table, story, merges, extras), merges)
        for cell, element in extras:
            sheet.move_to(cell)
            story.add_element(element)
        sheet.close()


def _rows(
    table: Element, story: Story, merges: list[Merge], extras: Extras
) -> Iterator[tuple[int, list[str]]]:
    """Also collects `merges` and `extras`."""
    out, number = story.place.out, 1
    for row in table.iter(TABLE + "table-row"):
        texts: list[str] = []
        column = 1
        for cell in row.iterchildren(*CELLS):
            repeats = count(cell, "columns-repeated")
            anchored: list[Element] = []
            if len(cell) == 1 and not len(cell[0]):  # plain text, as nearly all cells have
                text = cell[0].text
            else:
                text = story.flat(cell, anchored)
                extras += ((f"{column_name(column)}{number}", element) for element in anchored)
            if text:
                out.require(column + repeats - 1, "max_cells", "table cells")
                texts += [""] * (column - 1 - len(texts)) + [text] * repeats
                down, across = count(cell, "rows-spanned"), count(cell, "columns-spanned")
                if down * across > 1:
                    merges.append((number, column, number + down - 1, column + across - 1))
            column += repeats
        repeats = count(row, "rows-repeated")
        out.require(repeats * len(texts), "max_cells", "table cells")
        for offset in range(repeats if texts else 0):
            yield number + offset, texts
        number += repeats
