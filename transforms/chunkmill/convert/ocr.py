"""Text lines from a picture of a page, by the models in rapidocr's wheel or by Tesseract."""

import io
import os
import subprocess
from collections import defaultdict
from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np
from PIL import Image

from chunkmill.convert.models import model_path
from chunkmill.errors import DocumentError

cv2.setNumThreads(0)

SURE = 0.75  # a confidence below which most of a line's words are wrong
_DETECT_SIDE = 1100  # of a square with as many pixels
_FLAT = 8  # levels of grey; a row or column of pixels that varies less is blank
_LINE_HEIGHT = 48  # pixels, as the recognition model was trained
_SQUEEZE = 0.8  # recognition costs by the width, and reads most type as well when narrowed
_LONGEST = 3200  # pixels


class Found(NamedTuple):
    """A line: its centre and size in pixels, its clockwise slant in degrees, and its text."""

    x: float
    y: float
    width: float
    height: float
    angle: float
    text: str = ""
    confidence: float = 0


def paddle(image: np.ndarray) -> tuple[list[Found], int]:
    """The lines of an RGB image, and the clockwise quarter turns that made it upright for them.

    This runs PaddleOCR's models itself: rapidocr's pipeline detects at twice the size that print
    needs, checks each line's orientation, and pads lines to the longest in their batch.
    """
    boxes, turns = _boxes(image), 0
    tall = sum(box.height for box in boxes if box.height > 2 * box.width)
    if tall > sum(box.width for box in boxes if box.width > 2 * box.height):
        turns = 3  # the next line is to the left, in vertical writing too
        boxes = [_turned(box, image.shape[1]) for box in boxes]
    boxes.sort(key=lambda box: -box.width)
    upright = np.ascontiguousarray(np.rot90(image, -turns))
    found = [_recognise(upright, box) for box in boxes[:3]]
    if found and _confidence(found) < 0.93:
        height, width = upright.shape[:2]
        flipped = np.ascontiguousarray(upright[::-1, ::-1])
        opposite = [box._replace(x=width - box.x, y=height - box.y) for box in boxes]
        other = [_recognise(flipped, box) for box in opposite[:3]]
        if _confidence(other) > _confidence(found) + 0.05:
            upright, boxes, found, turns = flipped, opposite, other, (turns + 2) % 4
    return found + [_recognise(upright, box) for box in boxes[3:]], turns


def _turned(box: Found, width: int) -> Found:
    return Found(box.y, width - box.x, box.height, box.width, box.angle)


def _confidence(lines: list[Found]) -> float:
    return sum(line.confidence for line in lines) / max(len(lines), 1)


@cache
def _model(name: str) -> tuple[Any, list[str]]:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # no two inputs have one shape
    session = onnxruntime.InferenceSession(model_path(name), options, ["CPUExecutionProvider"])
    characters = session.get_modelmeta().custom_metadata_map.get("character", "").splitlines()
    return session, ["", *characters, " "]


def _run(name: str, image: np.ndarray) -> np.ndarray:
    session = _model(name)[0]
    blob = cv2.dnn.blobFromImage(image, 1 / 127.5, mean=(127.5,) * 3, swapRB=True)
    return session.run(None, {session.get_inputs()[0].name: blob})[0][0]


def _boxes(image: np.ndarray) -> list[Found]:
    """Detection costs by the pixel, so it skips blank margins. It needs lines 9 pixels high."""
    scale = min(_DETECT_SIDE / (image.shape[0] * image.shape[1]) ** 0.5, 2)
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    ys, xs = (np.flatnonzero(np.ptp(grey, axis=axis) > _FLAT) for axis in (1, 0))
    if not (ys.size and xs.size):
        return []
    margin = round(32 / scale)
    left, top = max(int(xs[0]) - margin, 0), max(int(ys[0]) - margin, 0)
    image = image[top : ys[-1] + margin, left : xs[-1] + margin]
    boxes = _detect(image, scale)
    if boxes and scale < 1 and np.median([min(b.width, b.height) for b in boxes]) * scale < 9:
        boxes = _detect(image, scale * 1.5)
    return [box._replace(x=box.x + left, y=box.y + top) for box in boxes]


def _detect(image: np.ndarray, scale: float) -> list[Found]:
    height, width = image.shape[:2]
    size = max(round(width * scale / 32), 1) * 32, max(round(height * scale / 32), 1) * 32
    likelihood = _run("det", cv2.resize(image, size, interpolation=cv2.INTER_AREA))[0]
    mask = (likelihood > 0.25).astype(np.uint8)
    boxes = []
    for contour in cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, wide, tall = cv2.boundingRect(contour)
        if max(wide, tall) < 4 or likelihood[top : top + tall, left : left + wide].max() < 0.6:
            continue
        points = (contour + 0.5) * (width / size[0], height / size[1])
        (x, y), (across, down), angle = cv2.minAreaRect(points.astype(np.float32))
        quarters = round(angle / 90)
        across, down = (down, across) if quarters % 2 else (across, down)
        across, down = across + 1 / scale, down + 1 / scale
        # The model marks the core of a line; this is the margin that it was trained to leave.
        margin = 1.6 * across * down / (across + down)
        slant = angle - 90 * quarters if max(across, down) > 3 * min(across, down) else 0
        boxes.append(Found(x, y, across + margin, down + margin, slant))
    return boxes


def _recognise(image: np.ndarray, box: Found, squeeze: float = _SQUEEZE) -> Found:
    matrix = cv2.getRotationMatrix2D((box.x - 0.5, box.y - 0.5), box.angle, 1)
    matrix[:, 2] += np.array([box.width / 2 - box.x, box.height / 2 - box.y])
    size = max(round(box.width), 1), max(round(box.height), 1)
    crop = cv2.warpAffine(image, matrix, size, borderMode=cv2.BORDER_REPLICATE)
    width = min(max(round(_LINE_HEIGHT * squeeze * box.width / box.height), 16), _LONGEST)
    shrinking = cv2.INTER_AREA if size[1] > _LINE_HEIGHT else cv2.INTER_LINEAR
    scores = _run("rec", cv2.resize(crop, (width, _LINE_HEIGHT), interpolation=shrinking))
    best = scores.argmax(axis=1)
    steps = np.flatnonzero((best > 0) & (best != np.append(0, best[:-1])))
    text = "".join(_model("rec")[1][index] for index in best[steps]).strip()
    confidence = float(scores[steps, best[steps]].mean()) if text else 0
    if squeeze < 1 and text and confidence < 0.9:
        return _recognise(image, box, 1)
    return box._replace(text=text, confidence=confidence)


def tesseract(image: np.ndarray, languages: str) -> tuple[list[Found], int]:
    """Like `paddle`, by the `tesseract` program."""
    tried = []
    for turns in (0, 1, 3, 2):
        lines = _tesseract_lines(np.rot90(image, -turns), languages)
        level = [line for line in lines if line.width > line.height and line.confidence > SURE]
        tried.append((sum(len(line.text) for line in level), -turns, lines))
        if tried[-1][0] >= sum(len(line.text) for line in lines) / 2:
            break
    _, turns, lines = max(tried)
    return lines, -turns


def _tesseract_lines(image: np.ndarray, languages: str) -> list[Found]:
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
            Found((left + right) / 2, y, right - left, 1.4 * height, 0, text, _confidence(group))
        )
    return found
