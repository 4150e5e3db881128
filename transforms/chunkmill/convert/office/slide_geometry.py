"""Where shapes are on a slide, and the order in which to read them."""

import cmath
import math
from collections.abc import Callable
from typing import TypeVar

from chunkmill.convert.office.package import TRUE, A, Element, attribute, integer
from chunkmill.document import Box

EMU_PER_POINT = 12_700
_ROW_GAP = 8  # points; closer shapes, such as a card's title and body, belong together

Transform = Callable[[complex], complex]  # of points x + yj, from a group's space to the slide's
Placed = TypeVar("Placed", bound=tuple)  # (box, ...)


def to_points(point: complex) -> complex:
    return point / EMU_PER_POINT


def shape_box(frame: Element, outer: Transform, slide: Box) -> Box:
    """The upright box around a shape's `xfrm`, cut to the slide."""
    return around(list(map(_from_unit_square(frame, outer), (0, 1, 1j, 1 + 1j))), slide)


def around(corners: list[complex], slide: Box) -> Box:
    xs = [round(min(max(corner.real, 0), slide.r), 2) for corner in corners]
    ys = [round(min(max(corner.imag, 0), slide.b), 2) for corner in corners]
    return Box(min(xs), min(ys), max(xs), max(ys))


def group_transform(frame: Element, outer: Transform) -> Transform:
    origin, size = _pair(frame, "chOff", "x", "y"), _pair(frame, "chExt", "cx", "cy")
    if not size:
        return outer
    place = _from_unit_square(frame, outer)
    width, height = size.real or 1, size.imag or 1
    return lambda p: place(complex((p - origin).real / width, (p - origin).imag / height))


def enclosing(boxes: list[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*((b.l, b.t, b.r, b.b) for b in boxes), strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def reading_order(shapes: list[Placed]) -> list[Placed]:
    """Bands from the top; in each, columns from the left; in each, from the top."""
    return [
        shape
        for band in _cut(shapes, lambda box: (box.t, box.b + _ROW_GAP))
        for column in _cut(band, lambda box: (box.l, box.r - 1))
        for shape in sorted(column, key=lambda shape: (shape[0].t, shape[0].l))
    ]


def _cut(shapes: list[Placed], span: Callable[[Box], tuple[float, float]]) -> list[list[Placed]]:
    runs: list[list[Placed]] = []
    reach = -math.inf
    for shape in sorted(shapes, key=lambda shape: span(shape[0])[0]):
        start, end = span(shape[0])
        if start > reach:
            runs.append([])
        runs[-1].append(shape)
        reach = max(reach, end)
    return runs


def _from_unit_square(frame: Element, outer: Transform) -> Transform:
    size = _pair(frame, "ext", "cx", "cy")
    centre = _pair(frame, "off", "x", "y") + size / 2
    turn = cmath.rect(1, math.radians(integer(frame.get("rot")) / 60_000))
    width = -size.real if frame.get("flipH") in TRUE else size.real
    height = -size.imag if frame.get("flipV") in TRUE else size.imag
    return lambda p: outer(centre + turn * complex((p.real - 0.5) * width, (p.imag - 0.5) * height))


def _pair(frame: Element, name: str, x: str, y: str) -> complex:
    return complex(integer(attribute(frame, A + name, x)), integer(attribute(frame, A + name, y)))
