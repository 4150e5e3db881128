"""Excel workbooks: a page and a group for each visible sheet, with its cells and drawings."""

from collections.abc import Iterator

from chunkmill.convert.builder import Builder
from chunkmill.convert.grid import Merge, column_name
from chunkmill.convert.office.drawing import Place, add_graphic, alt_text, body_text, comment
from chunkmill.convert.office.package import TRUE, A, Element, Package, Part, R, X, integer
from chunkmill.convert.office.pictures import add_picture
from chunkmill.convert.office.sheet import Sheet
from chunkmill.convert.office.sheet_cells import Cells, rich_text


def read(data: bytes, out: Builder) -> None:
    workbook = Package(data, out).main("workbook", "Excel")
    entries = workbook.root.iterfind(f"{X}sheets/{X}sheet")
    visible = [entry for entry in entries if entry.get("state", "visible") == "visible"]
    out.expect_pages(len(visible))
    cells = Cells(workbook)
    people = {p.get("id"): p.get("displayName") for p in workbook.find("person", "{*}person")}
    for number, entry in enumerate(visible, 1):
        sheet = Sheet(out, entry.get("name", ""), number)
        if part := workbook.related(entry.get(R + "id")):
            merges: list[Merge] = []
            sheet.add_cells(cells.rows(part, merges), merges)
            _add_drawings(part, sheet)
            for cell, text in _comments(part, people):
                sheet.move_to(cell)
                sheet.note(text)
        sheet.close()


def _add_drawings(source: Part, sheet: Sheet) -> None:
    for part in source.all("drawing"):
        for anchor in sorted(part.root, key=_corner):
            row, column = _corner(anchor)
            sheet.move_to(f"{column_name(column)}{row}")
            for shape in anchor.iter("{*}sp", "{*}pic", "{*}graphicFrame"):
                _add_shape(shape, part, sheet)


def _corner(anchor: Element) -> tuple[int, int]:
    row, column = (max(integer(anchor.findtext(f"{{*}}from/{{*}}{n}")), 0) for n in ("row", "col"))
    return row + 1, column + 1


def _add_shape(shape: Element, part: Part, place: Place) -> None:
    properties = shape.find("*/{*}cNvPr")
    if properties is not None and properties.get("hidden") in TRUE:
        return
    description = alt_text(properties)
    if (graphic := shape.find(f"{A}graphic/{A}graphicData/*")) is not None:
        add_graphic(graphic, part, place, description)
    elif text := body_text(shape):
        place.text(text)
    elif description or shape.tag.endswith("pic"):
        add_picture(shape, part, place, description)


def _comments(sheet: Part, people: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Threads, then plain notes. Excel also stores a stand-in note for each thread."""
    threaded = set()
    for entry in sheet.find("threadedComment", "{*}threadedComment"):
        threaded.add(cell := entry.get("ref"))
        yield cell, comment(people.get(entry.get("personId")), entry.findtext("{*}text", ""))
    for entry in sheet.find("comments", X + "text"):
        cell = entry.getparent().get("ref")
        if cell not in threaded and (text := rich_text(entry).strip()):
            yield cell, comment(None, text)
