"""Excel workbooks: a page and a group for each visible sheet, with its cells and drawings."""

from collections.abc import Iterator

from chunkmill.convert.builder import Builder
from chunkmill.convert.grid import Merge, add_grid, column_name
from chunkmill.convert.office.drawing import Place, add_graphic, alt_text, body_text, comment
from chunkmill.convert.office.package import TRUE, A, Element, Package, Part, R, X, integer
from chunkmill.convert.office.sheet_cells import Cells, rich_text
from chunkmill.document import Box, Locator


def read(data: bytes, out: Builder) -> None:
    workbook = Package(data, out).main("workbook", "Excel")
    entries = workbook.root.iterfind(f"{X}sheets/{X}sheet")
    visible = [entry for entry in entries if entry.get("state", "visible") == "visible"]
    out.expect_pages(len(visible))
    cells = Cells(workbook)
    people = {p.get("id"): p.get("displayName") for p in workbook.find("person", "{*}person")}
    for number, entry in enumerate(visible, 1):
        name = entry.get("name", "")
        out.page(number, 1, 1)  # a sheet has no size; locators take the place of boxes
        group = out.group("sheet", name=name)
        place = Place(out, group, number, Box(0, 0, 0, 0))
        place.heading(name, 1)
        if sheet := workbook.related(entry.get(R + "id")):
            _add_cells(sheet, name, cells, place)
            _add_drawings(sheet, name, place)
            for cell, text in _comments(sheet, people):
                out.locator = Locator(anchor=f"{name}!{cell}")
                place.note(text)
            out.locator = None
        if len(group.children) == 1:  # the name of an empty sheet says nothing
            group.children.clear()
            out.document.texts.pop()


def _add_cells(sheet: Part, name: str, cells: Cells, place: Place) -> None:
    merges: list[Merge] = []
    document = place.out.document
    texts, tables = len(document.texts), len(document.tables)
    add_grid(place.out, cells.rows(sheet, merges), sheet=name, parent=place.parent, merges=merges)
    for item in document.texts[texts:] + document.tables[tables:]:
        item.prov = place.prov(item.text or "")


def _add_drawings(sheet: Part, name: str, place: Place) -> None:
    for part in sheet.all("drawing"):
        for anchor in sorted(part.root, key=_corner):
            row, column = _corner(anchor)
            place.out.locator = Locator(anchor=f"{name}!{column_name(column)}{row}")
            for shape in anchor.iter("{*}sp", "{*}pic", "{*}graphicFrame"):
                _add_shape(shape, part, place)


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
        place.picture(description)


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
