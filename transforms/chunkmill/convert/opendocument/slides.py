"""OpenDocument presentations: a page and a group for each slide, as for PowerPoint."""

import re

from chunkmill.convert.builder import Builder
from chunkmill.convert.office import slide_geometry as geometry
from chunkmill.convert.office.drawing import Place
from chunkmill.convert.office.package import Element
from chunkmill.convert.opendocument.source import DRAW, FO, PRESENTATION, STYLE, SVG, Source
from chunkmill.convert.opendocument.story import Story
from chunkmill.document import Box

_LENGTH = re.compile(r"(-?\d*\.?\d+)(cm|mm|in|pt)")
_POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1}
_FURNITURE = ("header", "footer", "date-time", "page-number")
_ROLE = PRESENTATION + "class"


def presentation(data: bytes, out: Builder) -> None:
    source = Source(data, out)
    slides = source.body.findall(DRAW + "page")
    out.expect_pages(len(slides))
    page = _page(source)
    for number, slide in enumerate(slides, 1):
        out.page(number, page.r, page.b)
        place = Place(out, out.group("slide", name=f"slide-{number}"), number)
        story = Story(source, place)
        shapes = geometry.reading_order(
            [(_box(shape, page), shape) for shape in _shapes(slide) if shape.get(_ROLE) != "title"]
        )
        titles = [(_box(s, page), s) for s in _shapes(slide) if s.get(_ROLE) == "title"]
        notes = [shape for part in slide.iter(PRESENTATION + "notes") for shape in _shapes(part)]
        notes += slide.iterchildren("{*}annotation")
        for place.box, shape in titles:
            boxes = [shape, *shape.iterchildren(DRAW + "text-box")]
            if title := story.flat(boxes[-1], notes):
                place.heading(title, 1)
        for place.box, shape in shapes + [(page, note) for note in notes]:
            story.add_element(shape)
            place.end_list()


def _shapes(slide: Element) -> list[Element]:
    return [
        shape
        for shape in slide.iterchildren(DRAW + "*")
        if shape.get(_ROLE) not in _FURNITURE and shape.get(DRAW + "display") != "none"
    ]


def _page(source: Source) -> Box:
    """All slides have the size of the first master."""
    masters = source.common.iter(STYLE + "master-page")
    name = next((master.get(STYLE + "page-layout-name") for master in masters), None)
    for layout in source.common.iter(STYLE + "page-layout"):
        if layout.get(STYLE + "name") == name and len(layout):
            width, height = (_points(layout[0], f"{FO}page-{side}") for side in ("width", "height"))
            return Box(0, 0, width or 720, height or 540)
    return Box(0, 0, 720, 540)


def _box(shape: Element, page: Box) -> Box:
    """A shape's box, cut to the slide. One that is turned, or has no corner, cites the slide."""
    if shape.tag in (DRAW + "g", DRAW + "a") and (inner := _shapes(shape)):
        return geometry.enclosing([_box(each, page) for each in inner])
    if shape.get(DRAW + "transform") or not shape.get(SVG + "x"):
        return page
    x, y, width, height = (_points(shape, SVG + name) for name in ("x", "y", "width", "height"))
    return geometry.around([complex(x, y), complex(x + width, y + height)], page)


def _points(element: Element, name: str) -> float:
    match = _LENGTH.fullmatch(element.get(name, ""))
    return round(float(match[1]) * _POINTS[match[2]], 2) if match else 0
