"""Charts and pictures. Their labels stay text, but make no tables or headings."""

import re
from itertools import pairwise

from chunkmill.convert.pdf.page import Block, Line, Page, Rect, clusters, hull
from chunkmill.convert.pdf.patterns import CAPTION

_TICK = re.compile(r"[$€£]?([-−]?\d[\d,]*(?:\.\d+)?) ?[%kKM]?")
_LABEL = 40  # characters


def take_charts(page: Page) -> list[Block]:
    """Charts, known by an axis of evenly spaced numbers that fall by equal steps."""
    charts = []
    for axis in _axes(page.lines):
        box, em = Rect(*hull(axis)), axis[0].style.size
        zone = Rect(box.x1, box.y0 - em, page.width, box.y1 + em)
        marks = [
            r
            for r in page.rules + page.shapes
            if zone.holds(r) and r.x0 > box.x0 and r.height < zone.height
        ]
        beside = [line for line in page.lines if zone.holds(line)]
        aligned = sum(any(abs(line.y - tick.y) < 0.1 * em for line in beside) for tick in axis)
        if not marks or axis[0] not in page.lines or (aligned == len(axis) and not _axes(beside)):
            continue  # with text beside each number, it is a table's column
        plot = min(clusters(marks, 8 * em), key=lambda group: hull(group)[0])
        area = Rect(box.x0, zone.y0, hull(plot)[2] + 3 * em, box.y1 + 4 * em)
        labels = [line for line in page.lines if area.holds(line) and _is_label(line)]
        area.y1 = hull(axis + labels)[3]
        charts.append(Block(*area.edges, "picture", page.take(labels)))
    return charts


def take_pictures(page: Page, em: float) -> list[Block]:
    """Images and drawings, each with the labels inside it."""
    pictures = []
    images = set(page.images)
    for group in clusters([r for r in page.shapes + page.images if not page.is_background(r)], 8):
        area = Rect(*hull(group))
        if min(area.width, area.height) < 36 or (len(group) < 4 and images.isdisjoint(group)):
            continue
        inside = [line for line in page.lines if area.holds(line)]
        if sum(len(line.text) > _LABEL for line in inside) < 2:  # else a backdrop of running text
            labels = [line for line in inside if _is_label(line) and line.style.size < 1.25 * em]
            labels = labels if len(labels) > 3 else []
            pictures.append(Block(*area.edges, "picture", page.take(labels)))
    return pictures


def _is_label(line: Line) -> bool:
    return len(line.text) <= _LABEL and not CAPTION.match(line.text)


def _axes(lines: list[Line]) -> list[list[Line]]:
    values = {
        line: float(match[1].replace(",", "").replace("−", "-"))
        for line in lines
        if len(line.text) < 14 and (match := _TICK.fullmatch(line.text))
    }
    axes: list[list[Line]] = []
    for tick in sorted(values, key=lambda line: line.y0):
        column = (
            a for a in reversed(axes) if abs(a[-1].x1 - tick.x1) < 2 or abs(a[-1].x0 - tick.x0) < 1
        )
        axis = next(column, [])
        fall = values[axis[-1]] - values[tick] if axis else 0
        if fall > 0 and (
            len(axis) < 2 or abs(values[axis[0]] - values[axis[1]] - fall) < fall / 100
        ):
            axis.append(tick)
        else:
            axes.append([tick])
    return [
        axis
        for axis in axes
        if len(axis) > 3
        and all(abs(b.y - a.y - axis[1].y + axis[0].y) < 1.5 for a, b in pairwise(axis))
    ]
