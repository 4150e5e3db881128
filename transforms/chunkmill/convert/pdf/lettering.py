"""Whether a grey picture shows text, told in a hundredth of the time that reading it takes."""

import cv2
import numpy as np

cv2.setNumThreads(0)

SCALE = 1.25  # the pixels to the point that these tests expect
_FEWEST_WORDS = 3  # fewer are a logo's, or chance
_CONTRAST = 35  # levels of grey between ink and its ground


def is_print(grey: np.ndarray) -> bool:
    """Whether nearly all the ink, rules aside, is thin strokes in rows as high as type."""
    ink = abs(grey.astype(np.int16) - int(np.median(grey[::4, ::4]))) > 70
    ink = ink[:, ink.mean(axis=0) < 0.6]
    if not ink.size:
        return False
    ink[ink.mean(axis=1) > 0.7] = False
    amounts = ink.sum(axis=1)
    strokes = (ink[:, 1:] & ~ink[:, :-1]).sum(axis=1)
    # A few strokes run between the rows: the walls of a table, and descenders.
    inked = strokes > 0.15 * np.percentile(strokes, 90)
    bands = np.flatnonzero(np.diff(inked, prepend=False, append=False)).reshape(-1, 2)
    printed = [
        amounts[top:bottom].sum()
        for top, bottom in bands
        if 4 <= bottom - top <= 24
        and strokes[top:bottom].max() >= 12
        and amounts[top:bottom].sum() < 4 * strokes[top:bottom].sum()
    ]
    return len(printed) > 3 and sum(printed) > 0.8 * amounts.sum()


def has_words(grey: np.ndarray) -> bool:
    """Whether there are a few words: level runs of close strokes, with plain ground along them."""
    edges = (cv2.absdiff(grey[:, 2:], grey[:, :-2]) > _CONTRAST).astype(np.uint8)
    uprights = cv2.morphologyEx(edges, cv2.MORPH_OPEN, np.ones((33, 1), np.uint8))
    runs = cv2.morphologyEx(edges - uprights, cv2.MORPH_CLOSE, np.ones((1, 5), np.uint8))
    boxes = cv2.connectedComponentsWithStats(runs)[2][1:]
    _, _, wide, tall, filled = boxes.T
    shaped = (tall >= 4) & (tall <= 32) & (wide >= 1.8 * tall) & (filled > 0.5 * wide * tall)
    words = 0
    for x, y, width, height, _ in boxes[shaped].tolist():
        beside = grey[[max(y - 2, 0), min(y + height + 1, len(grey) - 1)], x : x + width]
        if beside.std(axis=1).min() < 6:
            words += max(width // (4 * height), 1)
    return words >= _FEWEST_WORDS
