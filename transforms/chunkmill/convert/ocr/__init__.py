"""What the OCR engines give: lines of text with their places."""

from typing import NamedTuple

SURE = 0.75  # a confidence below which most of a line's words are wrong


class Found(NamedTuple):
    """A line: its centre and size in pixels, its clockwise slant in degrees, and its text."""

    x: float
    y: float
    width: float
    height: float
    angle: float
    text: str = ""
    confidence: float = 0


def mean_confidence(lines: list[Found]) -> float:
    return sum(line.confidence for line in lines) / max(len(lines), 1)
