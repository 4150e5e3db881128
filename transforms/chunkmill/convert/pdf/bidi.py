"""Right-to-left text. A PDF places glyphs, so the order of reading is rebuilt from positions."""

import re
import unicodedata

import numpy as np

_LETTERS = "\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}]")
_LATIN = f"[^\\W\\d_{_LETTERS}]"
_LEFT_TO_RIGHT_RUN = re.compile(
    f"(?:\\d+)?{_LATIN}(?:[^{_LETTERS}]*[^\\W{_LETTERS}])?|\\d+(?:[.,:/\u066b\u066c]\\d+)*%?"
)
_RIGHT_TO_LEFT_RUN = re.compile(f"[{_LETTERS}](?:[\\W\\d{_LETTERS}]*[{_LETTERS}])?")
_GLUED = re.compile(f"(?<=[a-zA-Z])(?=[{_LETTERS}])")
_BRACKETS = re.compile(r"[()\[\]«»]")
_MIRROR = str.maketrans("()[]«»", ")(][»«")


def is_right_to_left(text: str) -> bool:
    if text.isascii():
        return False
    return 3 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def visual_order(
    codes: np.ndarray,
    x0: np.ndarray,
    x1: np.ndarray,
    y: np.ndarray,
    size: np.ndarray,
    spaced: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The order that puts the glyphs of right-to-left lines left to right, and which of all the
    glyphs then follow a space."""
    kinds = np.array([unicodedata.bidirectional(chr(code)) for code in codes.tolist()])
    mark = (kinds == "NSM") & (codes >= 0x590) & (codes < 0x900)
    x = (x0 + x1) / 2
    letters = np.flatnonzero(~mark)
    line = np.zeros(len(codes), int)
    line[letters[1:]] = abs(np.diff(y[letters])) > 0.5 * size[letters[1:]]
    line = np.cumsum(line)
    for at in np.flatnonzero(mark):  # a vowel sign goes just left of the letter that bears it
        near = letters[slice(*np.searchsorted(letters, (at - 100, at + 100)))]
        if len(near):
            bearer = near[np.argmin(abs(x[near] - x[at]) + 2 * abs(y[near] - y[at]))]
            x[at], line[at] = x[bearer] - 0.01, line[bearer]
            x0[at], x1[at], y[at] = x0[bearer], x1[bearer], y[bearer]
    mixed = np.isin(line, line[(kinds == "R") | (kinds == "AL")])
    order = np.lexsort((x * mixed, line))
    apart = np.append(False, x0[order][1:] - x1[order][:-1] > 0.12 * size[order][1:])
    return order, np.where(mixed[order], apart, spaced[order])


def logical(text: str) -> str:
    """Put a line that was read from left to right into the order of reading."""
    text = text.replace("\u0640", "")  # the stroke that stretches justified Arabic
    if not is_right_to_left(text):
        return _RIGHT_TO_LEFT_RUN.sub(lambda run: _reverse(run[0]), text)
    text = _GLUED.sub(" ", _reverse(text))
    # Producers disagree on whether a bracket's code is its shape or its meaning.
    brackets = _BRACKETS.findall(text)
    if brackets and brackets[0] in ")]»" and brackets[-1] in "([«":
        return text.translate(_MIRROR)
    return text


def _reverse(text: str) -> str:
    return _LEFT_TO_RIGHT_RUN.sub(lambda run: run[0][::-1], text)[::-1]
