"""Accents that are glyphs of their own, as TeX sets them, often out of order in the text."""

import re
import unicodedata

import numpy as np

_MARKS = dict(
    zip(
        "`¨´ˆ˜¸ˇ˘˚˝¯˙˛",
        "\u0300\u0308\u0301\u0302\u0303\u0327\u030c\u0306\u030a\u030b\u0304\u0307\u0328",
        strict=True,
    )
)
ACCENT = re.compile(f"[{''.join(_MARKS)}]")


def compose(codes: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Put each accent on the letter that it overlaps, in `codes`. Returns which glyphs are left."""
    x0, y0, x1, y1 = boxes
    accents = np.isin(codes, list(map(ord, _MARKS)))
    left = np.ones(len(codes), bool)
    for at in np.flatnonzero(accents).tolist():
        start = max(at - 200, 0)
        near = slice(start, at + 200)
        x, y = (x0[at] + x1[at]) / 2, (y0[at] + y1[at]) / 2
        under = (x0[near] < x) & (x < x1[near]) & (y0[near] > y) & (y > y1[near]) & ~accents[near]
        for bearer in np.flatnonzero(under) + start:
            letter = chr(codes[bearer]).replace("ı", "i")
            if len(both := unicodedata.normalize("NFC", letter + _MARKS[chr(codes[at])])) == 1:
                codes[bearer], left[at] = ord(both), False
                break
    return left
