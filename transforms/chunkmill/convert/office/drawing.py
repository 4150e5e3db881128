"""DrawingML, which the three formats share: text, tables, SmartArt and pictures."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable

from lxml import etree

from chunkmill.convert.builder import Builder, cell
from chunkmill.convert.headers import mark_header, starts_with_names
from chunkmill.convert.office.characters import join_runs, symbols
from chunkmill.convert.office.equations import latex
from chunkmill.convert.office.package import TRUE, A, Element, M, Part, R, attribute, integer
from chunkmill.convert.office.pictures import add_picture
from chunkmill.document import Box, Cell, Item, Prov

_FILE_NAME = re.compile(r"(\w:\\|https?://|cid:).*|.*\.(png|jpe?g|gif|bmp|tiff?|[ew]mf|svg)", re.I)
_DISCLAIMER = re.compile(
    r"^Picture$| ?(Description automatically generated.*|AI-generated content may be incorrect\.)$"
)
# The last two are all that an OpenDocument file tells of an object.
_DOCUMENT_PROGRAMS = re.compile(
    r"(Excel|Word|PowerPoint|Visio|Equation|MSGraph)\.|OLE|OpenDocument"
)


class Place:
    """Where items go: their parent and, on a slide or sheet, their page and box."""

    def __init__(
        self, out: Builder, parent: Item | None = None, page: int = 0, box: Box | None = None
    ) -> None:
        self.out, self.parent, self.page, self.box = out, parent, page, box
        self._lists: list[tuple[int, Item, Item]] = []  # depth, group, and its last item

    def prov(self, text: str = "") -> list[Prov]:
        return [Prov(self.page, self.box, (0, len(text)))] if self.box else []

    def text(self, text: str, label: str = "text") -> Item:
        self.end_list()
        return self.out.text(text, label, self.parent, self.prov(text))

    def code(self, lines: Iterable[str]) -> Item | None:
        code = textwrap.dedent("\n".join(lines)).rstrip().lstrip("\n")
        return self.text(code, "code") if code else None

    def heading(self, text: str, level: int) -> None:
        self.end_list()
        text = " ".join(text.split())
        self.out.heading(text, level, self.parent, self.prov(text))

    def list_item(self, text: str, depth: int, marker: str = "") -> None:
        lists = self._lists
        while len(lists) > 1 and lists[-2][0] >= depth:
            lists.pop()
        if lists and lists[-1][0] >= depth:
            group = lists.pop()[1]
        else:
            group = self.out.group("list", lists[-1][2] if lists else self.parent)
        lists.append((depth, group, self.out.list_item(text, group, marker, self.prov(text))))
        self.out.require(len(lists), "max_depth", "levels of nesting")

    def end_list(self) -> None:
        self._lists.clear()

    def note(self, text: str) -> None:
        self.out.text(text, "footnote", self._inner(), self.prov(text))

    def table(self, cells: list[Cell]) -> Item | None:
        if not any(c.text for c in cells):
            return None
        self.end_list()
        return self.out.table(cells, self.parent, self.prov())

    def picture(self, description: str) -> Item:
        picture = self.out.picture(self._inner(), self.prov())
        self.caption(description, picture)
        return picture

    def caption(self, text: str, of: Item) -> None:
        if text:
            self.out.caption(text, of, self.prov(text))

    def _inner(self) -> Item | None:
        """In a list, notes and pictures go under their item, so that the list goes on."""
        return self._lists[-1][2] if self._lists else self.parent


def comment(author: str | None, text: str) -> str:
    return f"Comment ({author}): {text}" if author else f"Comment: {text}"


def paragraph_text(paragraph: Element) -> str:
    runs: list[str] = []
    raised = []
    for child in paragraph:
        if child.tag in (A + "r", A + "fld"):
            text = child.findtext(A + "t") or ""
            if child.tag == A + "fld" and text.startswith(("<", "‹")):
                continue  # never filled in: "<number>", "‹#›"
            if not text.isascii() and (font := attribute(child, f"{A}rPr/{A}sym", "typeface")):
                text = symbols(text, font)
            if text and child[0].tag == A + "rPr" and child[0].get("baseline", "0")[:1] > "0":
                raised.append(len(runs))
            runs.append(text)
        elif child.tag == A + "br":
            runs.append("\n")
        elif child.tag.endswith("}m"):
            runs += (f"${latex(equation)}$" for equation in child.iter(M + "oMath"))
    return join_runs(runs, raised).strip()


def body_text(element: Element) -> str:
    """The text of all paragraphs under `element`, one a line."""
    paragraphs = () if element is None else element.iter(A + "p")
    return "\n".join(filter(None, map(paragraph_text, paragraphs)))


def alt_text(properties: Element) -> str:
    """The title and description of a drawing, unless a program put a file's name there."""
    if properties is None:
        return ""
    texts = (" ".join(properties.get(name, "").split()) for name in ("title", "descr", "alt"))
    texts = (_DISCLAIMER.sub("", text) for text in texts if not _FILE_NAME.fullmatch(text))
    return " ".join(dict.fromkeys(filter(None, texts)))


def add_graphic(graphic: Element, part: Part, place: Place, description: str) -> Item | None:
    """Add a table, chart, SmartArt or picture. Returns the item that can take a caption."""
    match etree.QName(graphic).localname:
        case "tbl":
            return place.table(_table_cells(graphic))
        case "chart":
            from chunkmill.convert.office.charts import add_chart

            chart = part.related(graphic.get(R + "id"))
            return add_chart(chart, place, description) if chart else None
        case "relIds":
            if diagram := part.related(graphic.get(R + "dm")):
                _add_diagram(diagram.root, place)
            if not description:
                return None
        case "oleObj" if graphic.get("showAsIcon") not in TRUE:
            warn_of_object(graphic.get("progId"), place.out)
    return add_picture(graphic, part, place, description)


def warn_of_object(program: str | None, out: Builder) -> None:
    """Another document that is shown in place is stored as a picture, so its text is not read."""
    warning = f"An embedded {program} object was not read. Paste its content as text or a table."
    if program and _DOCUMENT_PROGRAMS.match(program) and warning not in out.warnings:
        out.warnings.append(warning)


def _table_cells(table: Element) -> list[Cell]:
    cells = []
    rows = table.findall(A + "tr")
    for r, row in enumerate(rows):
        for c, element in enumerate(row.iterchildren(A + "tc")):
            if element.get("hMerge") not in TRUE and element.get("vMerge") not in TRUE:
                down, across = (max(integer(element.get(n)), 1) for n in ("rowSpan", "gridSpan"))
                cells.append(cell(body_text(element), r, c, down, across, header=False))
    if len(rows) > 1:
        declared = attribute(table, A + "tblPr", "firstRow") in TRUE
        mark_header(cells, int(declared or starts_with_names(cells)))
    return cells


def _add_diagram(model: Element, place: Place) -> None:
    """SmartArt as the outline that its text pane shows."""
    points = {point.get("modelId"): point for point in model.iter("{*}pt")}
    children: dict[str, list[str]] = defaultdict(list)
    for link in sorted(model.iter("{*}cxn"), key=lambda link: integer(link.get("srcOrd"))):
        if link.get("type", "parOf") == "parOf":
            children[link.get("srcId")] += map(link.get, ("parTransId", "destId", "sibTransId"))
    roots = sorted(points, key=lambda key: points[key].get("type") != "doc")
    stack = [(key, 0) for key in reversed(roots)]
    while stack:
        key, depth = stack.pop()
        if key in points:
            if text := body_text(points.pop(key)):
                place.list_item(text, depth)
            stack += ((child, depth + 1) for child in reversed(children[key]))
    place.end_list()
