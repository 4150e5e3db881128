"""PowerPoint decks: a page and a group for each slide, with its title, shapes and notes."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from chunkmill.convert.builder import Builder
from chunkmill.convert.office import slide_geometry as geometry
from chunkmill.convert.office.characters import numeral
from chunkmill.convert.office.drawing import (
    Place,
    add_graphic,
    alt_text,
    body_text,
    comment,
    paragraph_text,
)
from chunkmill.convert.office.package import (
    TRUE,
    A,
    Element,
    P,
    Package,
    Part,
    R,
    attribute,
    integer,
)
from chunkmill.convert.office.pictures import add_picture
from chunkmill.document import Box

_TITLES = {"ctrTitle": 0, "title": 1}
_FURNITURE = {"hdr": "page_header"} | dict.fromkeys(("ftr", "dt", "sldNum"), "page_footer")
_BULLETS = A + "buNone", A + "buChar", A + "buBlip", A + "buAutoNum"
_NUMERALS = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter"}
_NUMERALS |= {"romanLc": "lowerRoman", "romanUc": "upperRoman"}
_MARKS = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}


class Shape(NamedTuple):
    box: Box
    element: Element
    role: str  # a placeholder's type
    templates: list[Element]  # what it inherits from, nearest first


class Templates:
    """The placeholders of a layout and of its master."""

    def __init__(self, layout: Part | None, master: Part | None) -> None:
        self._layout, self._master = (
            {key: shape for shape in reversed(_shapes(part)) for key in _keys(shape)}
            for part in (layout, master)
        )
        self._body_style = master and master.root.find(f"{P}txStyles/{P}bodyStyle")

    def of(self, shape: Element) -> tuple[str, list[Element]]:
        if not (keys := _keys(shape)):
            return "", []
        inherited = [self._layout[key] for key in keys if key in self._layout][:1]
        role = keys[1] if keys[1] != "obj" or not inherited else _keys(inherited[0])[1]
        general = "title" if role in _TITLES else role if role in _FURNITURE else "body"
        inherited += [self._master.get(general), self._body_style if general == "body" else None]
        return role, [element for element in inherited if element is not None]


def read(data: bytes, out: Builder) -> None:
    package = Package(data, out)
    deck = package.main("presentation", "PowerPoint")
    width, height = (
        integer(attribute(deck.root, P + "sldSz", name), default) / geometry.EMU_PER_POINT
        for name, default in (("cx", 9_144_000), ("cy", 6_858_000))
    )
    page = Box(0, 0, width, height)
    authors = {
        author.get("id"): author.get("name")
        for kind in ("commentAuthors", "authors")
        for author in deck.find(kind, "{*}cmAuthor", "{*}author")
    }
    shared = cache(lambda name: Part(package, name))

    @cache
    def templates(name: str | None) -> Templates:
        layout = shared(name) if name else None
        master = layout and layout.first("slideMaster")
        return Templates(layout, master and shared(master.name))

    entries = deck.root.findall(f"{P}sldIdLst/{P}sldId")
    out.expect_pages(len(entries))
    for number, entry in enumerate(entries, 1):
        out.page(number, width, height)
        if not (slide := deck.related(entry.get(R + "id"))):
            continue
        layout = slide.first("slideLayout")
        place = Place(out, out.group("slide", name=f"slide-{number}"), number)
        tree = slide.root.iterfind(f"{P}cSld/{P}spTree/*")
        shapes = _arrange(
            tree, geometry.to_points, page, templates(layout.name if layout else None)
        )
        for shape in sorted(shapes, key=lambda shape: shape.role not in _TITLES):
            place.box = shape.box
            _add_shape(shape, slide, place)
        place.box = page
        _add_notes(slide, place, authors)


def _shapes(part: Part | None) -> list[Element]:
    return list(part.root.iter(P + "sp")) if part else []


def _keys(shape: Element) -> list[str]:
    """A placeholder's index and type, by which it finds its template; nothing for other shapes."""
    mark = shape.find(f"*/{P}nvPr/{P}ph")
    return [] if mark is None else [mark.get("idx", "0"), mark.get("type", "obj")]


def _arrange(
    elements: Iterator[Element], transform: geometry.Transform, page: Box, templates: Templates
) -> list[Shape]:
    """The visible shapes that have content, in reading order. A group is read as one."""
    units = []
    for element in elements:
        properties = element.find(f"*/{P}cNvPr")
        if properties is None or properties.get("hidden") in TRUE:
            continue
        if element.tag == P + "grpSp":
            inner = geometry.group_transform(element.find(f"{P}grpSpPr/{A}xfrm"), transform)
            if shapes := _arrange(iter(element), inner, page, templates):
                units.append((geometry.enclosing([shape.box for shape in shapes]), shapes))
        elif (
            element.tag in (P + "pic", P + "graphicFrame")
            or next(element.iter("{*}t"), None) is not None
            or alt_text(properties)
        ):
            role, inherited = templates.of(element)
            frames = (f for source in (element, *inherited) for f in source.iter("{*}xfrm"))
            frame = next((frame for frame in frames if len(frame)), None)
            box = page if frame is None else geometry.shape_box(frame, transform, page)
            units.append((box, [Shape(box, element, role, inherited)]))
    # Titles and footers span the columns, which would hide the gaps between them.
    apart = _TITLES.keys() | _FURNITURE.keys()
    body = geometry.reading_order([unit for unit in units if unit[1][0].role not in apart])
    rest = [unit for unit in units if unit[1][0].role in apart]
    return [shape for _, shapes in body + rest for shape in shapes]


def _add_shape(shape: Shape, slide: Part, place: Place) -> None:
    element = shape.element
    description = alt_text(element.find(f"*/{P}cNvPr"))
    if element.tag == P + "graphicFrame":
        for graphic in element.iterfind(f"{A}graphic/{A}graphicData/*"):
            add_graphic(graphic, slide, place, description)
    elif shape.role in _TITLES or shape.role in _FURNITURE:
        if (text := body_text(element)) and shape.role in _TITLES:
            place.heading(text, _TITLES[shape.role])
        elif text:
            place.text(text, _FURNITURE[shape.role])
    elif not _add_paragraphs(shape, place) and (description or element.tag == P + "pic"):
        add_picture(element, slide, place, description)
    place.end_list()


def _add_paragraphs(shape: Shape, place: Place) -> bool:
    """Add a shape's text as paragraphs and lists. Returns whether it has any."""
    styles = [
        source if source.tag == P + "bodyStyle" else source.find(f"{P}txBody/{A}lstStyle")
        for source in (shape.element, *shape.templates)
    ]

    @cache
    def inherited(depth: int) -> Element:
        levels = (style.find(f"{A}lvl{depth + 1}pPr") for style in styles if style is not None)
        return next((bullet for bullet in map(_bullet, levels) if bullet is not None), None)

    counts: dict[int, tuple[object, int]] = {}  # by depth: the numbering in use, and its count
    found = False
    for paragraph in shape.element.iter(A + "p"):
        if not (text := paragraph_text(paragraph)):
            continue
        found = True
        depth = min(max(integer(attribute(paragraph, A + "pPr", "lvl")), 0), 8)
        if (bullet := _bullet(paragraph.find(A + "pPr"))) is None:
            bullet = inherited(depth)
        previous, count = counts.get(depth, (None, 0))
        counts = {level: state for level, state in counts.items() if level < depth}
        if bullet is None or bullet.tag == A + "buNone":
            place.text(text)
        elif bullet.tag == A + "buAutoNum":
            kind, start = scheme = bullet.get("type", ""), integer(bullet.get("startAt"), 1)
            counts[depth] = scheme, (number := count + 1 if scheme == previous else start)
            mark = next((mark for name, mark in _MARKS.items() if kind.endswith(name)), "{}.")
            place.list_item(text, depth, mark.format(numeral(number, _NUMERALS.get(kind[:7], ""))))
        else:
            place.list_item(text, depth)
    return found


def _bullet(properties: Element) -> Element:
    return None if properties is None else next(properties.iterchildren(*_BULLETS), None)


def _add_notes(slide: Part, place: Place, authors: dict[str, str]) -> None:
    for shape in slide.find("notesSlide", P + "sp"):
        if not _FURNITURE.keys() & _keys(shape):
            for text in filter(None, map(paragraph_text, shape.iter(A + "p"))):
                place.text(text)
    for thread in slide.find("comments", "{*}cm"):
        for entry in thread.iter("{*}cm", "{*}reply"):
            if text := entry.findtext(P + "text") or body_text(entry.find("{*}txBody")):
                place.note(comment(authors.get(entry.get("authorId")), text))
