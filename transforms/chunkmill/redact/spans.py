"""Stretches of text to replace, and where the other characters end up."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int
    kind: str  # empty for the rest of a value whose placeholder is in an earlier run

    @property
    def placeholder(self) -> str:
        return self.kind and f"<{self.kind}>"


def merge(spans: Iterable[Span]) -> list[Span]:
    """Spans in order. Overlapping ones become one, of the kind of the first and longest."""
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if merged and span.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, span.end))
        else:
            merged.append(span)
    return merged


def replace(text: str, spans: list[Span]) -> str:
    ends = [0, *(span.end for span in spans)]
    kept = (
        text[end : span.start] + span.placeholder for end, span in zip(ends, spans, strict=False)
    )
    return "".join(kept) + text[ends[-1] :]


def mover(spans: list[Span]) -> Callable[[int], int]:
    """Maps an offset to the replaced text. One inside a value goes to its placeholder's end."""
    starts = [span.start for span in spans]
    shifts = list(accumulate(len(s.placeholder) - (s.end - s.start) for s in spans))

    def move(offset: int) -> int:
        last = bisect_left(starts, offset) - 1
        return offset if last < 0 else max(offset, spans[last].end) + shifts[last]

    return move
