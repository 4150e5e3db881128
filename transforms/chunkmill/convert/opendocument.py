"""OpenDocument: the content of any such file, and spreadsheets, which are grids like a CSV."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

from lxml import etree

from chunkmill.convert.builder import Builder
from chunkmill.convert.containers import open_zip, parse_xml
from chunkmill.convert.grid import Merge, add_grid, column_name
from chunkmill.document import Box, Locator, Prov
from chunkmill.errors import DocumentError

TABLE, TEXT, STYLE, DRAW = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("table", "text", "style", "drawing")
)
CELLS = (TABLE + "table-cell", TABLE + "covered-table-cell")
PARAGRAPHS = (TEXT + "p", TEXT + "h")
# Deletions, placeholders, and a comment's author.
UNSHOWN = ("{*}tracked-changes", TEXT + "page-number", TEXT + "note-citation", "{*}creator")


def content(data: bytes, out: Builder) -> Any:
    """The XML of the file's content, without hidden text, hidden sheets and deletions."""
    archive = open_zip(data, out)
    manifest = "META-INF/manifest.xml"
    if manifest in archive.namelist() and b":encryption-data" in archive.read(manifest):
        raise DocumentError("encrypted", "The file has a password. Save a copy without one.")
    root = parse_xml(archive.read("content.xml"), out)
    hidden = {
        style.get(STYLE + "name")
        for style in root.iter(STYLE + "style")
        if any(
            p.get(TEXT + "display") == "none" or p.get(TABLE + "display") == "false" for p in style
        )
    }
    for element in list(root.iter(TEXT + "span", TABLE + "table", *PARAGRAPHS)) if hidden else ():
        if (element.get(TEXT + "style-name") or element.get(TABLE + "style-name")) in hidden:
            element.clear(keep_tail=True)
    for space in root.iter(TEXT + "s", TEXT + "tab", TEXT + "line-break"):
        space.text = " "
    etree.strip_elements(root, *UNSHOWN, with_tail=False)
    return root


def without_boxes(data: bytes, out: Builder) -> bytes:
    """The file with the content of each text box or shape moved to after its paragraph."""
    archive = open_zip(data, out)
    root = parse_xml(archive.read("content.xml"), out)
    kinds = (*PARAGRAPHS, TEXT + "list", TABLE + "table")
    boxed = [block for shape in root.iter(DRAW + "*") for block in shape.iterchildren(*kinds)]
    if not boxed:
        return data
    for block in reversed(boxed):
        anchors = list(block.iterancestors(*PARAGRAPHS))[:1] or list(
            block.iterancestors(DRAW + "*")
        )
        anchors[-1].addnext(block)  # a box that no paragraph holds is anchored to the page
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as copy:
        for name in archive.namelist():
            copy.writestr(
                name, etree.tostring(root) if name == "content.xml" else archive.read(name)
            )
    return saved.getvalue()


def spreadsheet(data: bytes, out: Builder) -> None:
    sheets = content(data, out).findall(f".//{{*}}spreadsheet/{TABLE}table[@{TABLE}name]")
    out.expect_pages(len(sheets))
    for number, sheet in enumerate(sheets, 1):
        if not any(_text(paragraph) for paragraph in sheet.iter(*PARAGRAPHS)):
            continue
        name = sheet.get(TABLE + "name")
        texts, tables = len(out.document.texts), len(out.document.tables)
        out.locator = Locator(name)
        group = out.group("sheet", name=name)
        out.heading(name, 1, group)
        merges: list[Merge] = []
        notes = [(name, text) for text in map(_paragraphs, sheet.iterfind(TABLE + "shapes"))]
        add_grid(out, _rows(sheet, merges, notes, out), sheet=name, parent=group, merges=merges)
        for place, text in notes:
            if text:
                out.locator = Locator(place)
                out.text(text, parent=group)
        out.page(number, 1, 1)
        for item in out.document.texts[texts:] + out.document.tables[tables:]:
            item.prov = [Prov(number, Box(0, 0, 0, 0), (0, len(item.text or "")))]


def _rows(
    sheet: Any, merges: list[Merge], notes: list[tuple[str, str]], out: Builder
) -> Iterator[tuple[int, list[str]]]:
    """Also collects the merged ranges, and the comments and text boxes with their places."""
    number = 1
    for row in sheet.iter(TABLE + "table-row"):
        texts: list[str] = []
        column = 1
        for cell in row.iterchildren(*CELLS):
            repeats = _count(cell, "columns-repeated")
            if text := "\n".join(map(_text, cell.iterchildren(*PARAGRAPHS))):
                out.require(column + repeats - 1, "max_cells", "table cells")
                texts += [""] * (column - 1 - len(texts)) + [text] * repeats
                down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
                if down * across > 1:
                    merges.append((number, column, number + down - 1, column + across - 1))
            for shape in (child for child in cell if child.tag not in PARAGRAPHS):
                place = f"{sheet.get(TABLE + 'name')}!{column_name(column)}{number}"
                notes.append((place, _paragraphs(shape)))
            column += repeats
        repeats = _count(row, "rows-repeated")
        out.require(repeats * len(texts), "max_cells", "table cells")
        for offset in range(repeats if texts else 0):
            yield number + offset, texts
        number += repeats


def _count(element: Any, name: str) -> int:
    return int(element.get(f"{TABLE}number-{name}", 1))


def _text(paragraph: Any) -> str:
    return "".join(paragraph.itertext())


def _paragraphs(element: Any) -> str:
    return "\n".join(map(_text, element.iter(*PARAGRAPHS))).strip()
