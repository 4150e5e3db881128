"""Tables that rules or shading mark out."""

from bisect import bisect
from collections import defaultdict
from itertools import pairwise

from chunkmill.convert.pdf import cells
from chunkmill.convert.pdf.joining import Joiner
from chunkmill.convert.pdf.lines import is_code
from chunkmill.convert.pdf.page import Block, Line, Page, Rect, clusters, cover, hull, rows
from chunkmill.convert.pdf.patterns import CAPTION, MARKER
from chunkmill.convert.pdf.regions import is_contents, is_prose, is_table

_TOUCH = 3.5  # points


def take_tables(page: Page, join: Joiner) -> list[Block]:
    """Take the text of ruled tables out of the page's lines."""
    rules = _joined(page.rules)
    tables: list[Block] = []

    def attempt(area: Rect, walls: list[Rect]) -> bool:
        lines = [line for line in page.lines if area.holds(line)]
        if len(lines) < 2 or sum(area.holds(s) and s.height > 20 for s in page.shapes) > 2:
            return False
        area = _grown(area, lines, [wall.x0 for wall in walls], page)
        lines = [line for line in page.lines + page.asides if area.holds(line)]
        near = [r for r in rules if r.y0 <= area.y1 and r.y1 >= area.y0 and r.above_or_below(area)]
        table = cells.table(lines, near, join)
        if plausible := _plausible(table) and not _lists_contents(table, near):
            tables.append(table)
            page.take(lines)
        return plausible

    loose = []
    for group in sorted(_connected(rules), key=lambda group: hull(group)[1]):
        area = Rect(*hull(group))
        walls = [r for r in group if r.x0 == r.x1 and area.x0 + 5 < r.x0 < area.x1 - 5]
        if not (walls and len(group) > 2 and _is_grid(group, walls, area) and attempt(area, walls)):
            loose += group
    for area in _between_rules(page, loose):
        attempt(area, [])
    return tables


def _grown(area: Rect, inside: list[Line], walls: list[float], page: Page) -> Rect:
    """Extend an area over the unruled rows above and below it that keep to its columns."""
    gaps = [x for x, _ in cover(((x, x) for x in walls), _TOUCH)] or cells.column_gaps(rows(inside))
    beside = [line for line in page.lines if line.above_or_below(area) and not area.holds(line)]
    above = rows(line for line in beside if line.y < area.y0)[::-1]
    below = rows(line for line in beside if line.y > area.y1)
    for outward in (above, below):
        reach = area
        for row in outward:
            box = Rect(*hull(row))
            columns = {bisect(gaps, line.x) for line in row}
            if (
                max(box.y0 - reach.y1, reach.y0 - box.y1) > 1.7 * row[0].height
                or box.x0 < area.x0 - 6
                or box.x1 > area.x1 + 6
                or CAPTION.match(row[0].text)
                or any(line.x0 + 3 < x < line.x1 - 3 for line in row for x in gaps)
                or (reach is not area and len(row) == 1)
            ):
                break
            reach = Rect(*hull([reach, box]))
            if len(columns) > max(1, len(gaps) / 2) and not (
                len(row) == 2 and MARKER.fullmatch(row[0].text)
            ):
                area = reach
    return area


def _joined(rules: list[Rect]) -> list[Rect]:
    """Join the pieces of each straight line."""
    joined = []
    for flat in (True, False):
        pieces = sorted(
            (r.y0, r.x0, r.x1) if flat else (r.x0, r.y0, r.y1)
            for r in rules
            if (r.y0 == r.y1) == flat
        )
        tracks: dict[float, list[tuple[float, float]]] = defaultdict(list)
        track = float("-inf")
        for at, start, end in pieces:
            track = at if at - track > 1.5 else track
            tracks[track].append((start, end))
        for at, intervals in tracks.items():
            for start, end in cover(intervals, _TOUCH):
                joined.append(Rect(start, at, end, at) if flat else Rect(at, start, at, end))
    return joined


def _connected(rules: list[Rect]) -> list[list[Rect]]:
    """Groups of touching rules, with those inside a plain frame apart from the frame."""
    groups = []
    for group in clusters(rules, _TOUCH):
        x0, y0, x1, y1 = hull(group)
        inner = [r for r in group if min(r.x0 - x0, r.y0 - y0, x1 - r.x1, y1 - r.y1) > _TOUCH]
        if len(inner) > 2 and len(group) - len(inner) <= 6 and len(inner) > len(group) / 2:
            groups += clusters(inner, _TOUCH)
        else:
            groups.append(group)
    return groups


def _is_grid(rules: list[Rect], walls: list[Rect], area: Rect) -> bool:
    """Whether the rules are a table's, unlike a chart's bars or a diagram's boxes."""
    floors = [rule for rule in rules if rule.y0 == rule.y1]
    long_floors = sum(rule.width > 0.6 * area.width for rule in floors)
    long_walls = sum(rule.height > 0.4 * area.height for rule in walls)
    return bool(long_walls or long_floors > 3) and long_floors >= 0.3 * len(floors)


def _plausible(table: Block) -> bool:
    by_row: dict[int, int] = defaultdict(int)
    for cell in table.cells:
        by_row[cell.start_row_offset_idx] += 1
    columns = {cell.start_col_offset_idx for cell in table.cells}
    page_frame = len(by_row) < 4 and max(len(cell.text) for cell in table.cells) > 1200
    sparse = len(table.cells) < 0.25 * len(by_row) * len(columns) and by_row[0] < len(columns) - 1
    spanning = sum(cell.row_span > 1 and cell.col_span > 1 for cell in table.cells)
    marks = sum(not any(map(str.isalnum, cell.text)) for cell in table.cells)
    if marks > 0.8 * len(table.cells):
        return False  # the points of a plot
    if page_frame or sparse or spanning > 0.3 * len(table.cells):
        return False
    return len(table.cells) > 2 and len(by_row) > 1 and max(by_row.values()) > 1


def _lists_contents(table: Block, rules: list[Rect]) -> bool:
    """Whether this is a table of contents with rules between its entries."""
    text_rows = rows(table.lines)
    return (
        max(map(len, text_rows)) < 4
        and sum(len(row) > 1 for row in text_rows) > 3
        and all(rule.height < table.height / 2 for rule in rules)
        and is_contents(text_rows)
    )


def _between_rules(page: Page, rules: list[Rect]) -> list[Rect]:
    """Areas where horizontal rules of one length enclose text in columns."""
    stacks: list[list[Rect]] = []
    for rule in sorted((r for r in rules if r.width > 80), key=lambda rule: rule.y0):
        stack = next(
            (s for s in stacks if abs(s[0].x0 - rule.x0) + abs(s[0].x1 - rule.x1) < 8), None
        )
        if stack:
            stack.append(rule)
        else:
            stacks.append([rule])
    areas = []
    for stack in (stack for stack in stacks if len(stack) > 1):
        x0, _, x1, _ = hull(stack)
        lines = [line for line in page.lines if line.x1 > x0 and line.x0 < x1]
        runs: list[list[tuple[Rect, bool]]] = [[]]
        bar = None  # a shaded or boxed line, which may be the title of a table below it
        for upper, lower in pairwise(stack):
            slab = Rect(x0, upper.y0, x1, lower.y0)
            if inside := [line for line in lines if slab.y0 < line.y < slab.y1]:
                columns = _in_columns(inside, slab)
                if columns is None:
                    runs.append([])
                elif columns or runs[-1]:
                    if bar and not runs[-1] and is_table(inside):
                        runs[-1].append((bar, True))
                    runs[-1].append((slab, columns))
                sided = (r.y0 < slab.y < r.y1 and abs(r.x0 - x0) < _TOUCH for r in rules)
                bar = slab if columns is False and any(sided) else None
        for run in runs:
            slabs = [slab for slab, columns in run if columns]
            if len(slabs) > 1 or (slabs and _is_boxed(slabs[0], lines)):
                areas.append(Rect(*hull(slabs)))
    return areas


def _is_boxed(slab: Rect, lines: list[Line]) -> bool:
    """Whether two rules lie close around a few rows that all have the same columns."""
    text_rows = rows(line for line in lines if slab.holds(line))
    first, last = text_rows[0][0], text_rows[-1][0]
    return (
        1 < len(text_rows) < 12
        and max(first.y0 - slab.y0, slab.y1 - last.y1) < first.height
        and all(len(row) == len(text_rows[0]) > 1 for row in text_rows)
        and not is_prose([row[0] for row in text_rows])
    )


def _in_columns(lines: list[Line], slab: Rect) -> bool | None:
    """Whether the text between two rules is in columns; None if it cannot be part of a table."""
    if any(
        line.x0 < slab.x0 - 6 or line.x1 > slab.x1 + 6 or CAPTION.match(line.text) for line in lines
    ):
        return None
    if all(map(is_code, lines)):
        return None
    text_rows = rows(lines)
    split = sum(len(row) > 1 for row in text_rows)
    if not split:
        return False if len(lines) == 1 and slab.height < 3 * lines[0].height else None
    columns = cover(((line.x0, line.x1) for line in lines), 4)
    if len(columns) == 1:
        return True if split > len(text_rows) / 2 else None
    if len(text_rows) > 12:
        parts = [[line for line in lines if a <= line.x0 <= b] for a, b in columns]
        if all(map(is_prose, parts)):
            return None
    return True
