"""A drawing's picture: the file that holds it, and the part of it that is shown."""

import re
from typing import TYPE_CHECKING

from chunkmill.convert.office.package import A, Element, Part, R, attribute, integer
from chunkmill.document import Item

if TYPE_CHECKING:
    from chunkmill.convert.office.drawing import Place

_SMALL = 100 * 12_700  # a logo's width: 100 points


def add_picture(element: Element, part: Part, place: "Place", description: str) -> Item:
    """Add a picture, and look for words in it, unless it is small or has been seen before."""
    picture = place.picture(description)
    source = next(element.iter(A + "blip", "{*}imagedata"), None)
    width = integer(attribute(element, f"{{*}}spPr/{A}xfrm/{A}ext", "cx"))
    if source is None or 0 < width < _SMALL or _is_preview(source):
        return picture
    if file := part.held(source.get(R + "embed") or source.get(R + "id")):
        cut = _cut(source)
        if (file.name, cut) not in part.package.examined:
            from chunkmill.convert.office.picture_words import examine

            part.package.examined.add((file.name, cut))
            examine(file.data, place, cut)
    return picture


def _is_preview(source: Element) -> bool:
    """Whether a picture stands for an embedded object, which has a warning of its own."""
    return next(source.iterancestors("{*}oleObj", "{*}object"), None) is not None


def _cut(source: Element) -> tuple[float, ...]:
    """The share cropped off each side. Older Word files count it in 65,536ths, marked `f`."""
    if (edges := source.getparent().find(A + "srcRect")) is not None:
        return tuple(_share(edges.get(side), 100_000) for side in "ltrb")
    return tuple(_share(source.get(f"crop{s}"), 1) for s in ("left", "top", "right", "bottom"))


def _share(text: str | None, whole: int) -> float:
    number = re.fullmatch(r"(\d*\.?\d+)([f%]?)", text or "")
    return float(number[1]) / {"f": 65_536, "%": 100, "": whole}[number[2]] if number else 0
