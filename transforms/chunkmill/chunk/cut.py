"""Cutting a piece that is too long: at the best boundaries that fit, into parts of even size."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from chunkmill.chunk.meter import CHARS_A_TOKEN
from chunkmill.chunk.pieces import Lengths, Piece

_CLOSERS = "\"'”’»)\\]」』）】》"
# The empty group marks the boundary. White space goes with the text after it, as in tokenizers.
_PARAGRAPH = re.compile(r"()\n[^\S\n]*+\n\s*+")
_LINE = re.compile(r"()\n\s*+")
_HTML_ROW = re.compile(r"</tr>()(?=<tr)")
_SENTENCE = re.compile(
    r"[.!?…。！？｡।॥؟۔።։။។]"
    r"(?<!\b[A-Z]\.)(?<!\b[DMS]r\.)(?<!\b(?:Ms|St|No|vs|cf)\.)(?<!\b(?:Mrs|Fig|e\.g|i\.e)\.)"
    rf"(?:(?<=[。！？｡])[。！？｡{_CLOSERS}]*+|[{_CLOSERS}]*+(?=\s))()"
)
_CLAUSE = re.compile(r"[,;:—–،؛，；：、](?:(?<=[，；：、])|(?=\s))()")
_WORD = re.compile(r"()\s++")
_JOINT = re.compile(r"[/\\_,;:&|=.\-\u200b]++()")
_PROSE = (_PARAGRAPH, _SENTENCE, _LINE, _CLAUSE, _WORD, _JOINT)
_LINES = (_LINE, _HTML_ROW, _SENTENCE, _CLAUSE, _WORD, _JOINT)
_DEEPEST_INDENT = 200
_NUMBER = re.compile(r"\s*+\d{1,4}\.")  # "12." starts a list item and ends no sentence


def cut(piece: Piece, budget: int, lengths: Lengths, by_line: bool, whole: int = 0) -> list[Piece]:
    """Parts of at most `budget` tokens, except single characters and lines of up to `whole`."""
    wrap = sum(lengths([piece.opening, piece.closing])) if piece.opening or piece.closing else 0
    if wrap * 4 > budget * 3:  # no room to repeat it
        piece, wrap = piece.unwrapped(), 0
    text, start, end = piece.text, len(piece.opening), len(piece.text) - len(piece.closing)
    room = budget - wrap
    by_line |= piece.lines
    for levels in [_LINES] if by_line else [_PROSE, _PROSE[1:]]:
        atoms = list(_atoms(text, start, end, piece.tokens, room, whole - wrap, levels, lengths))
        if len(atoms) < 2:
            return [piece]
        sizes = [size for _, size in atoms]
        ends = _even(sizes, room)
        if min(sum(sizes[a:b]) for a, b in pairwise([0, *ends])) > room // 8:
            break  # else whole paragraphs would leave a crumb
    bounds = [start, *(atoms[at - 1][0] for at in ends)]
    spans = [_trimmed(text, *span, keep_indent=by_line) for span in pairwise(bounds)]
    parts = piece.parts([(low, high) for low, high in spans if low < high])
    fitted = []
    for part, tokens in zip(parts, lengths([part.text for part in parts]), strict=True):
        part.tokens = tokens
        again = tokens > max(budget, whole) and len(part.text) < len(text)
        fitted += cut(part, budget, lengths, by_line, whole) if again else [part]
    return fitted


def last_sentences(piece: Piece, most: int, lengths: Lengths, by_line: bool) -> Piece | None:
    """The longest run of whole sentences (or lines) that ends a piece and is within `most`."""
    text = piece.text
    starts = _boundaries(text, 0, len(text), _LINE if by_line else _SENTENCE)
    best, end = None, len(text)
    for start in reversed(starts):
        most -= lengths([text[start:end]])[0]
        if most < 0:
            break
        best = end = start
    if best is None:
        return None
    tail = piece.part(*_trimmed(text, best, len(text), keep_indent=by_line))
    tail.tokens = lengths([tail.text])[0]
    return tail if tail.text else None


def _trimmed(text: str, start: int, end: int, keep_indent: bool) -> tuple[int, int]:
    share = text[start:end].rstrip()
    first = len(share) - len(share.lstrip())
    indent = share.rfind("\n", 0, first) + 1
    starts_line = indent or start == 0 or text[start - 1] == "\n"
    if keep_indent and starts_line and first - indent <= _DEEPEST_INDENT:
        first = indent
    return start + first, start + len(share)


def _boundaries(text: str, start: int, end: int, level: re.Pattern[str]) -> list[int]:
    if level is _SENTENCE and (number := _NUMBER.match(text, start, end)):
        start = number.end()
    return [at for found in level.finditer(text, start, end) if start < (at := found.end(1)) < end]


def _atoms(
    text: str,
    start: int,
    end: int,
    tokens: int,
    room: int,
    whole: int,
    levels: Sequence[re.Pattern[str]],
    lengths: Lengths,
) -> Iterator[tuple[int, int]]:
    """Yield (end, tokens) of stretches that fit, going to a worse boundary only where needed."""
    inner: list[int] = []
    while levels and not inner:
        inner, levels = _boundaries(text, start, end, levels[0]), levels[1:]
    if not inner:
        inner = _slices(text, start, end, 8 * tokens // max(room, 1))
    if not inner:
        yield end, tokens
        return
    spans = list(pairwise([start, *inner, end]))
    most = max(room, whole) if levels == _LINES[1:] else room
    for (low, high), size in zip(spans, lengths([text[a:b] for a, b in spans]), strict=True):
        size = max(size, (high - low) // CHARS_A_TOKEN + 1)
        if size > most:
            yield from _atoms(text, low, high, size, room, 0, levels, lengths)
        else:
            yield high, size


def _slices(text: str, start: int, end: int, count: int) -> list[int]:
    """Places that cut a word in `count`, if possible not before an accent or at an emoji joiner."""
    step = max((end - start) // max(count, 2), 1)
    places = {
        next((at for at in range(place, min(place + 16, end)) if _starts(text, at)), 0)
        for place in range(start + step, end, step)
    }
    return sorted(places - {0}) or list(range(start + step, end, step))


def _starts(text: str, at: int) -> bool:
    return unicodedata.category(text[at])[0] != "M" and "\u200d" not in text[at - 1 : at + 1]


def _even(sizes: list[int], room: int) -> list[int]:
    """Ends of the fewest runs (at least two) that fit `room`, as alike in size as they can be."""
    sums = [0, *accumulate(sizes)]
    last = len(sizes)
    earliest = [last]  # where each run must end at the earliest, for the rest to fit
    while (at := min(bisect_left(sums, sums[earliest[-1]] - room), earliest[-1] - 1)) > 0:
        earliest.append(at)
    if len(earliest) == 1:
        earliest.append(1)
    ends = [0]
    for left in range(len(earliest), 1, -1):
        done = sums[ends[-1]]
        target = done + (sums[last] - done) / left
        near = bisect_left(sums, target)
        if near and target - sums[near - 1] < sums[near] - target:
            near -= 1
        latest = min(bisect_right(sums, done + room) - 1, last - 1)
        at = max(min(near, latest), earliest[left - 1], ends[-1] + 1)
        if at < last:
            ends.append(at)
    return [*ends[1:], last]
