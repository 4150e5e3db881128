"""Text lines from a picture of a page, by the `tesseract` program."""

import io
import os
import subprocess
from collections import defaultdict

import numpy as np
from PIL import Image

from chunkmill.convert.ocr import SURE, Found, mean_confidence
from chunkmill.errors import DocumentError


def read(image: np.ndarray, languages: str) -> tuple[list[Found], int]:
    """As `paddle.read`."""
    tried = []
    for turns in (0, 1, 3, 2):
        lines = _lines(np.rot90(image, -turns), languages)
        level = [line for line in lines if line.width > line.height and line.confidence > SURE]
        tried.append((sum(len(line.text) for line in level), -turns, lines))
        if tried[-1][0] >= sum(len(line.text) for line in lines) / 2:
            break
    _, turns, lines = max(tried)
    return lines, -turns


def _lines(image: np.ndarray, languages: str) -> list[Found]:
    picture = io.BytesIO()
    Image.fromarray(image).convert("L").save(picture, "PPM")
    done = subprocess.run(
        ["tesseract", "stdin", "stdout", "-l", languages, "-c", "tessedit_create_tsv=1"],
        input=picture.getvalue(),
        capture_output=True,
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},
    )
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise DocumentError("error", f"Tesseract failed ({cause}). Try --ocr auto.")
    words = defaultdict(list)
    for row in done.stdout.decode().split("\n")[1:]:
        if len(fields := row.split("\t")) == 12 and fields[11].strip():
            left, top, width, height, confidence = map(float, fields[6:11])
            word = Found(
                left + width / 2, top + height / 2, width, height, 0, fields[11], confidence / 100
            )
            words[tuple(fields[:5])].append(word)
    return [phrase for line in words.values() for phrase in _phrases(line)]


def _phrases(words: list[Found]) -> list[Found]:
    """Join a line's words up to each wide gap, such as that between two cells."""
    height = max(word.height for word in words)
    groups = [[words[0]]]
    for last, word in zip(words, words[1:], strict=False):
        if abs(word.x - last.x) - (word.width + last.width) / 2 > 1.2 * height:
            groups.append([])
        groups[-1].append(word)
    found = []
    for group in groups:
        left = min(word.x - word.width / 2 for word in group)
        right = max(word.x + word.width / 2 for word in group)
        y = float(np.median([word.y for word in group]))
        text = " ".join(word.text for word in group)
        found.append(
            Found(
                (left + right) / 2, y, right - left, 1.4 * height, 0, text, mean_confidence(group)
            )
        )
    return found
