"""Split the lines of one column into paragraphs, list items and code."""

from itertools import pairwise

from chunkmill.convert.pdf.bidi import is_right_to_left
from chunkmill.convert.pdf.lines import from_row, is_code, is_raised
from chunkmill.convert.pdf.page import Block, Line, Style, block, rows
from chunkmill.convert.pdf.patterns import CAPTION, MARKER, SENTENCE_END, UNSPACED, leader

_TITLE_SPACING = 1.35  # ems


def line_spacing(lines: list[Line], default: float) -> float:
    """The usual step from one line of a paragraph to the next, in ems."""
    steps = sorted(
        step
        for above, below in pairwise(lines)
        if 0.9 < (step := (below.y1 - above.y1) / below.style.size) < 2.8
        and above.width > 14 * above.style.size
        and not above.text.endswith(SENTENCE_END)
    )
    return steps[len(steps) // 3] if len(steps) > 1 else default


def paragraphs(run: list[Line], body: Style, leading: float) -> list[Block]:
    text_rows = rows(run)
    lines = [from_row(row) for row in text_rows]
    titles = 1.25 * body.size  # a heading may be the name of a function
    code = [not body.mono and line.style.size < titles and is_code(line) for line in lines]
    leading = line_spacing(lines, leading)
    groups, labels = [[lines[0]]], ["code" if code[0] else "text"]
    for index, line in enumerate(lines[1:], 1):
        group, above = groups[-1], lines[index - 1]
        if labels[-1] == "code":
            new = not code[index] or line.y0 - above.y1 > 2 * line.style.size
        elif _is_tabbed(text_rows[index]):
            new = True
        elif MARKER.fullmatch(above.text) and line.style.size > 1.3 * body.size:
            new = len(group) > 1 or line.y0 - above.y1 > line.style.size  # a title's number
        elif line.style == above.style and line.style.size > 1.3 * body.size and len(group) < 4:
            new = _parted(group, line, _TITLE_SPACING) or above.text.endswith(".")
        else:
            listing = code[index] and line.x0 > above.x0 + line.style.size and len(group) > 1
            near = lines[max(index - 3, 0) : index + 2]
            new = listing or _parted(group, line, leading) or _ends_early(group, line, near)
        if new:
            groups.append([line])
            labels.append("code" if code[index] else "text")
        else:
            group.append(line)
    return list(map(block, labels, groups))


def _is_tabbed(row: list[Line]) -> bool:
    """Whether a row is a term and its description, unlike a loosely justified line."""
    return 1 < len(row) < 4 and row[1].x0 - row[0].x1 > 1.5 * row[1].style.size


def _parted(group: list[Line], line: Line, leading: float) -> bool:
    """Whether space, type or a marker sets a line off from the paragraph above."""
    above = group[-1]
    a, b = above.style, line.style
    em = max(a.size, b.size)
    runs_on = line.text[0].islower() and above.text[-1].isalpha() and above.width > 0.9 * line.width
    widest = max(leading, 1.15) + (0.22 if b.font and not runs_on else 0.4)
    if line.y1 - above.y1 > widest * em or not line.above_or_below(above):
        return True
    slack = 0.3 if not b.font else 0.08 if a.font == b.font or runs_on else 0.06
    if abs(a.size - b.size) > slack * em and not (a.mono or b.mono):
        return True
    if leader(above.text) or (len(line.spans) > 1 and is_raised(*line.spans[:2])):
        return True
    if (a.bold, a.color) != (b.bold, b.color) and _emphasis_parts(group, line):
        return True
    finished = above.text.endswith((*SENTENCE_END, ";"))
    if marker := MARKER.match(line.text):
        listed = MARKER.match(group[0].text) and line.x0 < group[0].x0 + em
        return bool(marker[1] or listed or finished)
    return finished and line.spans[0].style != a and bool(CAPTION.match(line.text))


def _emphasis_parts(group: list[Line], line: Line) -> bool:
    """Whether a change of weight or colour comes with the line, not in mid-sentence."""
    above = group[-1]
    if line.text[0].islower():
        return False
    if _emphasis(line) is not None:
        return _emphasis(above) is not None or above.text.endswith(SENTENCE_END)
    return (
        len(group) < 4
        and _emphasis(group[0]) == _emphasis(above) not in (None, (False, 0))
        and all(span.style != above.style for span in line.spans)
    )


def _emphasis(line: Line) -> tuple[bool, int] | None:
    """The weight and colour of a line, if it has one throughout."""
    looks = {
        (s.style.bold, s.style.color)
        for s in line.spans
        if not s.style.mono and any(map(str.isalpha, s.text))
    }
    return looks.pop() if len(looks) == 1 else None


def _ends_early(group: list[Line], line: Line, near: list[Line]) -> bool:
    """Whether the line above left room for this line's first word, or this line is indented."""
    above, em = group[-1], line.style.size
    mirrored = is_right_to_left(above.text)
    if mirrored:
        room, indent = above.x0 - min(other.x0 for other in near), above.x1 - line.x1
    else:
        room, indent = max(other.x1 for other in near) - above.x1, line.x0 - above.x0
    finished = above.text.endswith(SENTENCE_END)
    if abs(above.x - line.x) < 0.3 * em and abs(indent) > 0.3 * em:  # centred
        return finished and len(group) > 1 and room > 2 * em
    if line.text[0].islower() and not finished and not line.style.mono:
        return room > 0.5 * above.width and room > 12 * em and abs(indent) > em
    word = 2 if UNSPACED.match(line.text) else len(line.text.partition(" ")[0]) + 1
    needed = word * line.width / len(line.text)
    if room > needed + (1.5 * em if finished else max(5 * em, 0.3 * above.width)):
        return finished or not (
            above.style == line.style
            and (line.style.bold or above.text.isupper())
            and room < above.width
        )
    if len(group) > 1:
        return abs(indent) > 0.7 * em and (finished or indent < 0)
    return finished and indent > 0.7 * em and room > em and not MARKER.match(above.text)
