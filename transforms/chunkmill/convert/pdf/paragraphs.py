"""Split the lines of one column into paragraphs, list items and code."""

from itertools import pairwise

from chunkmill.convert.pdf.bidi import is_right_to_left
from chunkmill.convert.pdf.lines import from_row, is_code, is_raised
from chunkmill.convert.pdf.page import Block, Line, Style, block, rows
from chunkmill.convert.pdf.patterns import CAPTION, LEADER, MARKER, SENTENCE_END, UNSPACED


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
    code = [not body.mono and is_code(line) for line in lines]
    leading = line_spacing(lines, leading)
    groups, labels = [[lines[0]]], ["code" if code[0] else "text"]
    for index, line in enumerate(lines[1:], 1):
        group, above = groups[-1], lines[index - 1]
        near = lines[max(index - 3, 0) : index + 2]
        if labels[-1] == "code" and code[index]:
            new = line.y0 - above.y1 > 2 * line.style.size
        elif labels[-1] == "code":
            new = True
        else:
            row = text_rows[index]
            tabbed = len(row) > 1 and row[1].x0 - row[0].x1 > 1.5 * line.style.size and len(row) < 4
            # A title's lines are short, and spaced as its designer liked.
            title = line.style == above.style and line.style.size > 1.3 * body.size and len(group) < 4
            new = tabbed or _parted(group, line, 1.35 if title else leading)
            new = new or ((not title or above.text.endswith(".")) and _ends_early(group, line, near))
            new = new or (code[index] and line.x0 > above.x0 + line.style.size and len(group) > 1)
        if new:
            groups.append([line])
            labels.append("code" if code[index] else "text")
        else:
            group.append(line)
    return list(map(block, labels, groups))


def _parted(group: list[Line], line: Line, leading: float) -> bool:
    """Whether space, type or a marker sets a line off from the paragraph above."""
    above = group[-1]
    a, b = above.style, line.style
    em = max(a.size, b.size)
    if line.y1 - above.y1 > (max(leading, 1.15) + (0.22 if b.font else 0.4)) * em or not line.above_or_below(above):
        return True
    if abs(a.size - b.size) > (0.08 if b.font else 0.3) * em and not (a.mono or b.mono):
        return True
    if LEADER.search(above.text) or (len(line.spans) > 1 and is_raised(*line.spans[:2])):
        return True
    if a != b and (_emphasis(above) != _emphasis(line)) and not line.text[0].islower():
        if _emphasis(line) is None:
            if len(group) < 4 and _emphasis(group[0]) == _emphasis(above) and (a.bold or a.color) and not any(span.style == a for span in line.spans):
                return True
        elif _emphasis(above) is not None or above.text.endswith(SENTENCE_END):
            if a.bold != b.bold or a.color != b.color:
                return True
    if marker := MARKER.match(line.text):
        listed = MARKER.match(group[0].text) and abs(group[0].x0 - line.x0) < em
        return bool(marker[1] or listed or above.text.endswith((*SENTENCE_END, ";")))
    return bool(CAPTION.match(line.text)) and above.text.endswith(SENTENCE_END) and line.spans[0].style != a


def _emphasis(line: Line) -> tuple[bool, int] | None:
    """The weight and colour of a line, if it has one throughout."""
    looks = {(s.style.bold, s.style.color) for s in line.spans if not s.style.mono and any(map(str.isalpha, s.text))}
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
        return finished or not (above.style == line.style and (line.style.bold or above.text.isupper()) and room < above.width)
    if len(group) > 1:
        return abs(indent) > 0.7 * em and (finished or indent < 0)
    return finished and indent > 0.7 * em and room > em and not MARKER.match(above.text)
