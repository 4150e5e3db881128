"""The rows, columns and cells of a table whose extent is known."""

from bisect import bisect
from collections import defaultdict
from itertools import pairwise

from chunkmill.convert.builder import cell
from chunkmill.convert.pdf.bidi import is_right_to_left
from chunkmill.convert.pdf.joining import Joiner
from chunkmill.convert.pdf.lines import from_row
from chunkmill.convert.pdf.page import Block, Line, Rect, cover, hull, rows
from chunkmill.convert.pdf.patterns import MARKER, NUMERIC

Area = tuple[int, int, int, int]  # first row, first column, last row, last column


def table(lines: list[Line], rules: list[Rect], join: Joiner) -> Block:
    """Rules divide the cells where there are any, and white space where there are none."""
    box = Rect(*hull(lines))
    across = [r for r in rules if r.y0 == r.y1 and box.y0 < r.y0 < box.y1 and r.above_or_below(box)]
    down = [r for r in rules if r.x0 == r.x1 and box.x0 < r.x0 < box.x1]
    across = _without_underlines(across, lines)
    text_rows = rows(lines)
    walls = _dividers([rule.x0 for rule in down], [line.x for line in lines])
    gaps = column_gaps(text_rows)
    xs = walls if 2 * len(walls) > len(gaps) else gaps
    floors = _dividers([rule.y0 for rule in across], [line.y for line in lines])
    ys = _row_gaps(text_rows, floors, xs)

    contents = _contents(text_rows, xs, ys, (down, across, floors) if xs is walls else None)

    mirrored = is_right_to_left("".join(line.text for line in lines))
    header = _header_rows(list(contents), len(ys) + 1)
    cells = []
    for (top, left, bottom, right), held in contents.items():
        text = join(from_row(row).text for row in rows(held)) if len(held) > 1 else held[0].text
        column = len(xs) - right if mirrored else left
        cells.append(
            cell(text, top, column, bottom - top + 1, right - left + 1, header=top < header)
        )
    cells.sort(key=lambda c: (c.start_row_offset_idx, c.start_col_offset_idx))
    return Block(*box.edges, "table", lines, cells)


def _without_underlines(rules: list[Rect], lines: list[Line]) -> list[Rect]:
    lines = sorted(lines, key=lambda line: line.y1)
    bottoms = [line.y1 for line in lines]
    return [
        rule
        for rule in rules
        if not any(
            line.x0 - 1.5 < rule.x0 and rule.x1 < line.x1 + 1.5
            for line in lines[bisect(bottoms, rule.y0 - 1) : bisect(bottoms, rule.y0 + 3)]
        )
    ]


def _contents(
    text_rows: list[list[Line]],
    xs: list[float],
    ys: list[float],
    grid: tuple[list[Rect], list[Rect], list[float]] | None,
) -> dict[Area, list[Line]]:
    """The lines of each cell. A cell spans what its text covers and, in a grid, missing rules."""
    down, across, floors = grid or ([], [], [])
    filled = {(bisect(ys, line.y), bisect(xs, line.x)) for row in text_rows for line in row}
    owners: dict[tuple[int, int], Area] = {}
    contents: dict[Area, list[Line]] = defaultdict(list)

    def area_of(line: Line, walled: bool) -> Area:
        def no_wall(index: int, beyond: int) -> bool:
            return (
                0 <= index < len(xs)
                and (row, beyond) not in filled
                and not _ruled(down, xs[index], line.y)
            )

        def no_floor(index: int) -> bool:
            return (
                0 <= index < len(ys)
                and ys[index] in floors
                and not _ruled(across, line.x, ys[index])
            )

        top = bottom = row = bisect(ys, line.y)
        slack = min(line.style.size, line.width) / 2
        left, right = bisect(xs, line.x0 + slack), bisect(xs, line.x1 - slack)
        while walled and no_wall(left - 1, left - 1):
            left -= 1
        while walled and no_wall(right, right + 1):
            right += 1
        while walled and no_floor(top - 1):
            top -= 1
        while walled and no_floor(bottom):
            bottom += 1
        return top, left, bottom, right

    for lines in text_rows:
        walled = bool(grid) and (len(lines) == 1 or any(r.y0 < lines[0].y < r.y1 for r in down))
        for line in lines:
            top, left, bottom, right = own = area_of(line, walled)
            spots = [(r, c) for r in range(top, bottom + 1) for c in range(left, right + 1)]
            area = next((owners[spot] for spot in spots if spot in owners), own)
            if area is own:
                owners.update(dict.fromkeys(spots, own))
            contents[area].append(line)
    return contents


def column_gaps(text_rows: list[list[Line]]) -> list[float]:
    """Where white space divides columns. A few lines, such as headers, may span several."""
    columns: list[list[float]] = []
    for line in sorted((line for row in text_rows for line in row), key=lambda line: line.width):
        met = [column for column in columns if column[0] < line.x1 and line.x0 < column[1]]
        if not met:
            columns.append([line.x0, line.x1])
        elif len(met) == 1:
            met[0][:] = min(met[0][0], line.x0), max(met[0][1], line.x1)
    columns.sort()
    gaps: list[float] = []
    for (_, end), (start, far) in pairwise(columns):
        x, near = (end + start) / 2, gaps[-1] if gaps else float("-inf")
        parted = spanned = 0
        for row in text_rows:
            if any(line.x0 < end - 1 and line.x1 > start + 1 for line in row):
                spanned += len(row) > 1
            elif any(near < line.x < x for line in row):
                parted += any(x < line.x < far for line in row)
        if parted > spanned:
            ends = (line.x1 for row in text_rows for line in row if line.x0 < end)
            gaps.append((max((at for at in ends if at < start), default=end) + start) / 2)
    return gaps


def _dividers(positions: list[float], centres: list[float]) -> list[float]:
    """The positions of rules, one for each stretch that has text on both sides."""
    centres = sorted(centres)
    between = {bisect(centres, start): start for start, _ in cover(((p, p) for p in positions), 2)}
    return [at for index, at in between.items() if 0 < index < len(centres)]


def _ruled(rules: list[Rect], x: float, y: float) -> bool:
    """Whether a rule passes by this point, or is the other half of a double rule that does."""
    return any(r.x0 - 5 <= x <= r.x1 + 5 and r.y0 - 5 <= y <= r.y1 + 5 for r in rules)


def _row_gaps(text_rows: list[list[Line]], floors: list[float], xs: list[float]) -> list[float]:
    """The rules, and between them the places where a new record starts."""
    slabs: dict[int, list[list[Line]]] = defaultdict(list)
    for row in text_rows:
        slabs[bisect(floors, row[0].y)].append(row)
    ys = list(floors)
    deep = sum(len(slab) > 2 for index, slab in slabs.items() if index)
    for index, slab in slabs.items():
        if len(slab) == 1:
            continue
        starts = _record_starts(slab, xs)
        records = sum(sum(map(is_number, row)) > len(xs) / 2 for row in starts)
        of_figures = records >= (max(1, (len(slab) - 1) / 2) if index else max(2, len(slab) - 2))
        ruled_rows = len(slabs) > 3 or (
            len(slabs) == 3 and (deep == 2 or len(slab) < 0.6 * len(text_rows))
        )
        is_header = index == 0 and floors and len(slab) < 5
        if of_figures or not (ruled_rows or is_header):
            ys += [min(line.y for line in row) - 0.1 for row in starts]
    return sorted(ys)


def _record_starts(slab: list[list[Line]], xs: list[float]) -> list[list[Line]]:
    """The rows, after the first, that do not merely continue the cells above them."""
    steps = [below[0].y - above[0].y for above, below in pairwise(slab)]
    em = slab[0][0].style.size
    placed = sorted((bisect(xs, line.x), line.y) for row in slab for line in row)
    stacked = (y - above for (left, above), (column, y) in pairwise(placed) if left == column)
    tight = min((step for step in stacked if step > 0.9 * em), default=em)
    spaced = sum(step > tight + 0.25 * em for step in steps) > max(1, len(steps) / 8)
    regular = len(slab) > 3 and sum(len(row) > len(xs) for row in slab) > 0.8 * len(slab)
    starts: list[list[Line]] = []
    opening = above = {bisect(xs, line.x): line for line in slab[0]}
    for row, step in zip(slab[1:], steps, strict=True):
        here = {bisect(xs, line.x): line for line in row}
        # A number seldom continues a cell.
        figures = any(
            column in above
            and is_number(line)
            and (is_number(above[column]) or (column and 0 in here))
            for column, line in here.items()
        )
        if step < 0.9 * em and not (figures and here.keys() <= above.keys()):
            new = False  # centred beside a cell of several lines
        elif starts and not figures and step < 2.2 * em and _runs_on(here, opening):
            new = False
        elif figures or (regular and len(here) > len(xs)) or step > tight + 0.25 * em:
            new = True
        elif spaced or 0 not in here:
            new = False
        else:
            wraps = here[0].text[0].islower() and 0 in above and not above[0].text[0].islower()
            new = not wraps and (
                len(here) > 1 or here[0].text[0].isupper() or bool(MARKER.match(here[0].text))
            )
        if new:
            starts.append(row)
        opening, above = (here, here) if new else (here | opening, above | here)
    return starts


def _runs_on(row: dict[int, Line], opening: dict[int, Line]) -> bool:
    """Whether most of a row goes on in lower case with phrases that its record began."""
    phrases = [c for c, line in opening.items() if " " in line.text and not line.text[0].islower()]
    return sum(c in row and row[c].text[0].islower() for c in phrases) > len(row) / 2


def is_number(line: Line) -> bool:
    return bool(NUMERIC.fullmatch(line.text))


def _header_rows(areas: list[Area], count: int) -> int:
    """One row, and one more under each row that groups columns."""
    grouping = {top for top, left, _, right in areas if right > left}
    header = 1
    while header - 1 in grouping and header < min(3, count - 1):
        header += 1
    return header
