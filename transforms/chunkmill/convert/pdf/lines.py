"""Spans into lines."""

import re
import unicodedata
from bisect import bisect
from collections.abc import Sequence
from itertools import chain, pairwise
from operator import attrgetter

from chunkmill.convert.pdf.bidi import RIGHT_TO_LEFT, is_right_to_left, logical
from chunkmill.convert.pdf.page import Line, Rect, Span, Style, hull
from chunkmill.convert.pdf.patterns import BULLETS, HANGUL, MARKER, UNSPACED

_LETTERSPACED = re.compile(r"( ?[A-ZÀ-Þ](?![^ ])){6,}")
_LEFT = attrgetter("x0")
_DINGBATS = re.compile("(?i)dingbat|wingding|webding")
_EXPONENT = re.compile(r"[-−–+]?(\d+(\.\d+)?|[a-z])")
_BASE = re.compile(r"(\d|\)|\b[^\W\d]|\b[kcmd]m|\bft)$")
_ODD = re.compile(
    "[\x00-\x1f\x7f-\x9f\xad\u200b\ud800-\uf8ff\ufb00-\ufdff\ufe70-\ufeff\ufffe\uffff\u2f00-\u2fdf]+"
)
_TEX_LIGATURES = str.maketrans(
    {27: "ff", 28: "fi", 29: "fl", 30: "ffi", 31: "ffl", 11: "ff", 12: "fi", 14: "ffi", 15: "ffl"}
)
# Calibri's ligatures often come as the letters that have their glyphs' numbers.
_CALIBRI_LIGATURES = {"Ɵ": "ti", "Ʃ": "tt", "ƫ": "tti", "ƞ": "tf", "Ō": "ft"}
_CALIBRI = re.compile("(?<=[a-z])[ƟƩƫƞŌ]|(?<=[A-Z])[ƟƩ](?=[a-z])|Ɵ(?=[a-z])")
_LETTER = re.compile("[a-zA-Z\uac00-\ud7af\u3041-\u3096]")


def from_spans(spans: list[Span], rules: Sequence[Rect] = ()) -> list[Line]:
    """Join the spans that follow each other closely, unless a vertical rule parts them."""
    walls = sorted((rule for rule in rules if rule.x0 == rule.x1), key=_LEFT)
    groups: list[list[Span]] = []
    for span in spans:
        if len(span.text) < 3 and _DINGBATS.search(span.style.font) and span.text.isascii():
            span.text = " •"
        if groups and _adjoins(groups[-1], span, walls):
            groups[-1].append(span)
        else:
            groups.append([span])
    lines = (_line(group, order) for order, group in enumerate(groups))
    return _justified([line for line in lines if line.text])


def _justified(lines: list[Line]) -> list[Line]:
    """Join the words that justification has pulled as far apart as the cells of a table."""
    runs: list[list[Line]] = []
    for line in lines:
        last = runs[-1][-1] if runs else line
        if 0 < line.x0 - last.x1 < 4 * line.style.size and abs(line.y1 - last.y1) < 1:
            runs[-1].append(line)
        else:
            runs.append([line])
    for known, run in chain(pairwise(runs), pairwise(reversed(runs))):
        if len(run) > 1 and len(known) == 1 and _stretched(run, known[0]):
            run[:] = [from_row(run)]
    return [line for run in runs for line in run]


def _stretched(words: list[Line], full: Line) -> bool:
    """Whether words are spread evenly to the margin of the line of prose next to them."""
    first, em = words[0], full.style.size
    if (
        abs(words[-1].x1 - full.x1) > 0.15 * em
        or abs(first.y - full.y) > 2.2 * em
        or first.style != full.style
        or first.style.mono
        or " " not in full.text
        or MARKER.fullmatch(first.text)
        or sum(word.text.islower() for word in words) < len(words) / 3
    ):
        return False
    gaps = [right.x0 - left.x1 for left, right in pairwise(words)]
    single = not any(" " in word.text for word in words)
    return max(gaps) < 1.1 * em or (single and max(gaps) - min(gaps) < 0.3 * em)


def _adjoins(group: list[Span], span: Span, walls: list[Rect]) -> bool:
    last = group[-1]
    em = max(last.style.size, span.style.size)
    gap = span.x0 - last.x1
    if gap < -2 * em or span.x1 < group[0].x0 or not (_level(last, span) or _level(group[0], span)):
        return False
    if gap < 0.3 * em:
        return True
    reach = (
        3 if len(group) == 1 and len(last.text) < 3 and clean(last.text).strip() in BULLETS else 0.8
    )
    return gap < reach * em and not any(
        wall.y0 < span.y < wall.y1
        for wall in walls[
            bisect(walls, last.x1 - 1, key=_LEFT) : bisect(walls, span.x0 + 1, key=_LEFT)
        ]
    )


def _level(a: Span, b: Span) -> bool:
    return min(a.y1, b.y1) - max(a.y0, b.y0) > 0.4 * min(a.y1 - a.y0, b.y1 - b.y0)


def _line(spans: list[Span], order: int) -> Line:
    first = spans[0]
    text = first.text
    for last, span in pairwise(spans):
        text += _joint(text, last, span) + span.text
    if _LETTERSPACED.fullmatch(text) and len(spans) < len(text) / 6:
        text = " ".join(span.text.replace(" ", "") for span in spans)
    if not text.isascii() and RIGHT_TO_LEFT.search(text):
        text = logical(text)
    text = clean(text).strip()
    if len(spans) == 1:
        return Line(first.x0, first.y0, first.x1, first.y1, text, first.style, order, spans)
    return _around(spans, text, order, spans)


def _joint(text: str, last: Span, span: Span) -> str:
    """What goes between two spans: a space, the sign of an exponent, or nothing."""
    if span.text[0] == " ":
        return ""
    em = last.style.size
    if span.x0 - last.x1 > 0.17 * em:
        return " "
    if is_raised(span, last):
        if _EXPONENT.fullmatch(span.text) or span.text in "-−–":
            return "^" if _BASE.search(text[-4:]) else " "
        return " " * span.text[0].isdigit()
    return " " * (
        is_raised(last, span) and text.strip() == last.text.strip() and len(span.text) > 2
    )


def is_raised(span: Span, beside: Span) -> bool:
    em = beside.style.size
    return span.style.size < 0.88 * em and beside.y1 - span.y1 > 0.25 * em


def _around(parts: Sequence[Span], text: str, order: int, spans: list[Span]) -> Line:
    """A line as high as its main text: indices and drop capitals would blur the line spacing."""
    shares: dict[Style, int] = {}
    for part in parts:
        shares[part.style] = shares.get(part.style, 0) + len(part.text)
    style = max(shares, key=shares.__getitem__)
    x0, _, x1, _ = hull(parts)
    _, y0, _, y1 = hull([part for part in parts if part.style == style])
    return Line(x0, y0, x1, y1, text, style, order, spans)


def from_row(row: list[Line]) -> Line:
    """Join lines that lie side by side, given from the left."""
    if len(row) == 1:
        return row[0]
    texts = [line.text for line in row]
    text = " ".join(texts[::-1] if is_right_to_left("".join(texts)) else texts)
    spans = [span for line in row for span in line.spans]
    return _around(row, text, row[0].order, spans)


def is_code(line: Line) -> bool:
    """Whether all of a line's letters have a fixed width, and it is not an item of a list."""
    ideographic = UNSPACED.match(line.text) or HANGUL.match(line.text)  # always of fixed width
    if (
        not line.style.mono
        or ideographic
        or (MARKER.match(line.text) and not line.spans[0].style.mono)
        or (len(line.spans) > 1 and is_raised(*line.spans[:2]))  # a footnote that is an address
    ):
        return False
    return all(span.style.mono or not _LETTER.search(span.text) for span in line.spans)


def clean(text: str) -> str:
    """Replace ligatures and presentation forms by the characters they stand for."""
    if text.isascii() and text.isprintable():
        return text
    text = _CALIBRI.sub(lambda match: _CALIBRI_LIGATURES[match[0]], text)
    return unicodedata.normalize("NFC", _ODD.sub(_plain, text))


def _plain(match: re.Match[str]) -> str:
    odd, before, after = match[0], match.string[: match.start()], match.string[match.end() :]
    if odd == "\xad":
        return "" if after else "-"
    if len(odd) == 1 and (odd < "\xa0" or "\ue000" <= odd <= "\uf8ff"):
        if odd < " " and (before[-1:].islower() or after[:1].islower()):
            odd = odd.translate(_TEX_LIGATURES)
        elif not before.strip() and after[:1] in " ":
            return "•"  # from a symbol font
    odd = odd.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return "".join(filter(str.isprintable, unicodedata.normalize("NFKC", odd)))
