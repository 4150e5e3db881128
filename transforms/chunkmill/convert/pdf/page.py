"""What is on a page, as text extraction and OCR deliver it and as layout analysis groups it.

Positions are in points from the top left of the page, turned so that most of its text is upright.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from msgspec import Struct

from chunkmill.document import Box, Cell, Prov

Edges = tuple[float, float, float, float]


class Rect(Struct, gc=False, eq=False):
    x0: float
    y0: float
    x1: float
    y1: float

    @property
    def edges(self) -> Edges:
        return self.x0, self.y0, self.x1, self.y1

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    @property
    def x(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def y(self) -> float:
        return (self.y0 + self.y1) / 2

    def holds(self, other: "Rect") -> bool:
        """Whether the centre of `other` is inside."""
        return (
            2 * self.y0 <= other.y0 + other.y1 <= 2 * self.y1
            and 2 * self.x0 <= other.x0 + other.x1 <= 2 * self.x1
        )

    def above_or_below(self, other: "Rect") -> bool:
        return self.x0 < other.x1 and other.x0 < self.x1


R = TypeVar("R", bound=Rect)


class Style(NamedTuple):
    size: float
    font: str = ""  # empty for text from OCR, whose size is an estimate
    bold: bool = False
    italic: bool = False
    mono: bool = False
    color: int = 0


class Span(Rect):
    """Neighbouring characters of one style. The text starts with a space if one precedes it."""

    text: str
    style: Style


class Line(Span):
    """Text on one baseline, up to a wide gap. `style` is that of most of its characters."""

    order: int  # the place in the page's drawing order
    spans: list[Span]


class Block(Rect):
    """A paragraph, table or picture. `label` is one of Docling's."""

    label: str
    lines: list[Line]
    cells: list[Cell] = []
    level: int = 0

    @property
    def style(self) -> Style:
        if len(self.lines) == 1:
            return self.lines[0].style
        return max(self.lines, key=lambda line: len(line.text)).style

    @property
    def length(self) -> float:
        """The length of the text in half ems: in Latin letters, whatever the script."""
        return sum(2 * line.width / line.style.size for line in self.lines)

    @property
    def text(self) -> str:
        return " ".join([line.text for line in self.lines])


class Page(Struct, eq=False):
    number: int
    width: float
    height: float
    turns: int = 0  # clockwise quarter turns from here to the page as displayed
    skew: float = 0  # of a scan, in radians clockwise
    lines: list[Line] = []
    asides: list[Line] = []  # text that runs in another direction
    rules: list[Rect] = []  # horizontal and vertical strokes, and the edges of shaded areas
    shapes: list[Rect] = []  # curves and slanted strokes
    images: list[Rect] = []
    garbled: list[Span] = []  # in fonts that hide what their characters are
    furniture: list[Block] = []
    blocks: list[Block] = []

    def prov(self, at: Rect, start: int = 0, end: int = 0) -> Prov:
        """The place of `at` on the page as displayed."""
        if self.skew:
            corners = [self.tilt(x, y, self.skew) for x in (at.x0, at.x1) for y in (at.y0, at.y1)]
            at = around(*corners)
        x0, y0, x1, y1 = turn(self.clip(at).edges, self.turns, self.width, self.height)
        box = Box(int(x0 * 10) / 10, int(y0 * 10) / 10, int(x1 * 10) / 10, int(y1 * 10) / 10)
        return Prov(self.number, box, (start, end))

    def is_background(self, area: Rect) -> bool:
        return area.width * area.height >= 0.7 * self.width * self.height

    def clip(self, at: Rect) -> Rect:
        return Rect(max(at.x0, 0), max(at.y0, 0), min(at.x1, self.width), min(at.y1, self.height))

    def take(self, lines: list[Line]) -> list[Line]:
        """Remove lines that have found their place."""
        if taken := set(lines):
            self.lines = [line for line in self.lines if line not in taken]
            self.asides = [line for line in self.asides if line not in taken]
        return lines

    def tilt(self, x: float, y: float, angle: float) -> tuple[float, float]:
        """Turn a point clockwise about the centre of the page."""
        x, y, sin, cos = x - self.width / 2, y - self.height / 2, math.sin(angle), math.cos(angle)
        return x * cos - y * sin + self.width / 2, x * sin + y * cos + self.height / 2


def around(*points: tuple[float, float]) -> Rect:
    xs, ys = zip(*points, strict=True)
    return Rect(min(xs), min(ys), max(xs), max(ys))


def turn(edges: Any, turns: int, width: float, height: float) -> Any:
    """Turn the edges of a box (numbers or arrays) clockwise with a page of the given size."""
    x0, y0, x1, y1 = edges
    for _ in range(turns % 4):
        x0, y0, x1, y1, width, height = height - y1, x0, height - y0, x1, height, width
    return x0, y0, x1, y1


def turned_size(turns: int, width: float, height: float) -> tuple[float, float]:
    return (height, width) if turns % 2 else (width, height)


def hull(rects: Sequence[Rect]) -> Edges:
    x0, y0, x1, y1 = rects[0].edges
    for rect in rects:  # several times faster than four calls of min and max
        x0 = rect.x0 if rect.x0 < x0 else x0
        y0 = rect.y0 if rect.y0 < y0 else y0
        x1 = rect.x1 if rect.x1 > x1 else x1
        y1 = rect.y1 if rect.y1 > y1 else y1
    return x0, y0, x1, y1


def block(label: str, lines: list[Line]) -> Block:
    return Block(*hull(lines), label, lines)


def rows(items: Iterable[R]) -> list[list[R]]:
    """Group into rows from the top, each from the left."""
    found: list[list[R]] = []
    middle = bottom = float("-inf")
    for item in sorted(items, key=lambda item: item.y0 + item.y1):
        if item.y0 + item.y1 < 2 * bottom or item.y0 < middle:
            found[-1].append(item)
        else:
            found.append([item])
            middle, bottom = item.y0 + 0.3 * item.height, item.y1
    for row in found:
        if len(row) > 1:
            row.sort(key=lambda item: item.x0)
    return found


def cover(intervals: Iterable[tuple[float, float]], gap: float) -> list[tuple[float, float]]:
    """The union of intervals, with gaps narrower than `gap` closed."""
    merged: list[tuple[float, float]] = []
    for start, end in sorted(intervals):
        if not merged or start - merged[-1][1] >= gap:
            merged.append((start, end))
        elif end > merged[-1][1]:
            merged[-1] = merged[-1][0], end
    return merged


def clusters(rects: list[R], gap: float) -> list[list[R]]:
    """Split wherever a horizontal or vertical strip of width `gap` is empty."""
    found, pending = [], [(rects, False, False)] if rects else []
    while pending:
        group, sideways, settled = pending.pop()
        spans = [(r.x0, r.x1, r) if sideways else (r.y0, r.y1, r) for r in group]
        parts: list[list[R]] = []
        reach = float("-inf")
        for start, end, rect in sorted(spans, key=lambda span: span[0]):
            if start - reach >= gap:
                parts.append([])
            parts[-1].append(rect)
            reach = max(reach, end)
        if len(parts) == 1 and (settled or len(group) == 1):
            found.append(group)
        else:
            pending += [(part, not sideways, True) for part in parts]
    return found
