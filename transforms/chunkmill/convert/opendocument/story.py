"""OpenDocument's blocks as items: paragraphs, tables, shapes, notes and comments."""

from itertools import groupby

from chunkmill.convert.builder import cell, grid_cells
from chunkmill.convert.headers import mark_header, starts_with_names
from chunkmill.convert.mathml import latex
from chunkmill.convert.office.drawing import Place, alt_text, comment, warn_of_object
from chunkmill.convert.office.formats import formatter
from chunkmill.convert.office.package import Element
from chunkmill.convert.office.word_styles import LONGEST_HEADING
from chunkmill.convert.opendocument.paragraphs import Paragraph, Paragraphs, note_mark
from chunkmill.convert.opendocument.source import CELLS, DRAW, SVG, TABLE, TEXT, Source, count
from chunkmill.document import Cell

_ROW = TABLE + "table-row"
_ROW_GROUPS = (TABLE + "table-header-rows", TABLE + "table-rows", TABLE + "table-row-group")


class Story:
    def __init__(self, source: Source, place: Place) -> None:
        self._source, self.place = source, place
        self._blocks = Paragraphs(source).blocks

    def add(self, container: Element) -> None:
        for is_code, blocks in groupby(self._blocks(container), _is_code):
            if is_code:
                self.place.code(line.text for line in blocks)
                continue
            for block in blocks:
                if isinstance(block, Paragraph):
                    self._add_paragraph(block)
                else:
                    self.add_element(block)

    def flat(self, container: Element, anchored: list[Element]) -> str:
        """The text under `container` as one string. What is anchored in it joins `anchored`."""
        lines = []
        for block in self._blocks(container):
            if isinstance(block, Paragraph):
                lines.append(block.numbered() if block.text.strip() else "")
                anchored += block.anchored
            elif block.tag == TABLE + "table":
                by_row = groupby(self._cells(block, anchored), lambda c: c.start_row_offset_idx)
                lines += ("; ".join(c.text for c in row if c.text) for _, row in by_row)
            else:
                anchored.append(block)
        return "\n".join(filter(None, lines))

    def add_element(self, element: Element) -> None:
        """Add a table, note, comment or shape."""
        anchored: list[Element] = []
        if element.tag == TABLE + "table":
            self._add_table(element, anchored)
        elif element.tag == TEXT + "note":
            self.place.note(f"{note_mark(element)} {self.flat(element, anchored)}")
        elif element.tag.endswith("}annotation"):
            if text := self.flat(element, anchored):
                self.place.note(comment(element.findtext("{*}creator"), text))
        elif element.tag == DRAW + "object":
            self._add_object(self._source.embedded(element))
        else:
            self._add_shape(element)
        for inner in anchored:
            self.add_element(inner)

    def _add_paragraph(self, paragraph: Paragraph) -> None:
        style, text = paragraph.style, paragraph.text.strip()
        if style.caption:  # in a frame, the caption's paragraph holds the picture
            for element in paragraph.anchored:
                self.add_element(element)
            paragraph.anchored.clear()
        if text and style.level is not None and len(text) <= LONGEST_HEADING:
            self.place.heading(paragraph.numbered(), style.level)
        elif text and paragraph.number:
            self.place.list_item(text, *paragraph.number)
        elif text:
            self.place.text(text, "caption" if style.caption else "text")
        for element in paragraph.anchored:
            self.add_element(element)

    def _add_shape(self, shape: Element) -> None:
        """A frame holds one thing in several forms, of which a picture is the last resort."""
        images = shape.findall(DRAW + "image")
        richer = any(child.tag in (TABLE + "table", DRAW + "object") for child in shape)
        names = {"title": "title", "descr": "desc"}
        description = alt_text({key: shape.findtext(SVG + tag, "") for key, tag in names.items()})
        pictured = images and not richer
        if description or pictured:
            self.place.picture(description)
        for image in images[1:]:
            shape.remove(image)
        if shape.find(DRAW + "object-ole") is not None:
            warn_of_object("OLE", self.place.out)
        elif pictured:
            self._examine(images[-1])  # after a vector graphic comes its likeness in pixels
        self.add(shape)

    def _examine(self, image: Element) -> None:
        if load := self._source.take_picture(image):
            from chunkmill.convert.office.picture_words import examine

            examine(load, self.place)

    def _add_object(self, root: Element) -> None:
        if root.tag.endswith("math"):
            self.place.text(latex(root), "formula")
        elif (chart := root.find(".//{*}chart/{*}chart")) is not None:
            texts = (self.flat(t, []) for t in chart.iter("{*}title", "{*}subtitle", "{*}footer"))
            item = self.place.table(grid_cells(_chart_rows(chart))) or self.place.picture("")
            self.place.caption(" – ".join(filter(None, texts)), item)
        elif root.find(f".//{TEXT}p") is not None:
            warn_of_object("OpenDocument", self.place.out)

    def _add_table(self, table: Element, anchored: list[Element]) -> None:
        rows = [list(row.iterchildren(CELLS[0])) for row in _rows(table)]
        if len(rows) == 1 and (len(rows[0]) == 1 or table.find(f".//{TEXT}h") is not None):
            for element in rows[0]:  # it only arranges text
                self.add(element)
            return
        cells = self._cells(table, anchored)
        if len(rows) > 1:
            declared = len(table.findall(f"{_ROW_GROUPS[0]}/{_ROW}")) % len(rows)
            styled = table.get(TABLE + "use-first-row-styles") == "true"
            bold = self._is_bold(rows[0]) and not self._is_bold(rows[1])
            mark_header(cells, declared or int(styled or bold or starts_with_names(cells)))
        self.place.table(cells)

    def _is_bold(self, row: list[Element]) -> bool:
        """Whether each paragraph with text is bold, or starts so."""
        paragraphs = [p for c in row for p in c.iter(TEXT + "p") if "".join(p.itertext())]
        return bool(paragraphs) and all(
            any(self._source.style(e.get(TEXT + "style-name")).bold for e in (p, *p[:1]))
            for p in paragraphs
        )

    def _cells(self, table: Element, anchored: list[Element]) -> list[Cell]:
        cells: list[Cell] = []
        top = 0
        for row in _rows(table):
            filled, left = [], 0
            for element in row.iterchildren(*CELLS):
                repeats = count(element, "columns-repeated")
                if element.tag == CELLS[0] and (text := self.flat(element, anchored)):
                    self.place.out.require(left + repeats, "max_cells", "table cells")
                    span = count(element, "rows-spanned"), count(element, "columns-spanned")
                    filled += [(text, left + offset, span) for offset in range(repeats)]
                left += repeats
            repeats = count(row, "rows-repeated") if filled else 1
            self.place.out.require(len(cells) + repeats * len(filled), "max_cells", "table cells")
            for r in range(top, top + repeats):
                cells += (cell(text, r, c, *span, header=False) for text, c, span in filled)
            top += repeats
        return cells


def _chart_rows(chart: Element) -> list[list[str]]:
    """The values that a chart was last drawn from. It stores dates as a sheet's day numbers."""
    rows = [[c.findtext(TEXT + "p", "") for c in row] for row in chart.iter(_ROW)]
    if any("date" in axis.attrib.values() for axis in chart.iter("{*}axis")):
        for row in rows:
            row[:1] = [formatter("yyyy-mm-dd")(int(t)) if t.isdecimal() else t for t in row[:1]]
    return [["" if text == "NaN" else text for text in row] for row in rows]


def _is_code(block: Paragraph | Element) -> bool:
    if not isinstance(block, Paragraph) or block.number or block.anchored:
        return False
    return block.style.code and block.style.level is None


def _rows(table: Element) -> list[Element]:
    children = table.iterchildren(_ROW, *_ROW_GROUPS)
    return [row for child in children for row in ([child] if child.tag == _ROW else _rows(child))]
