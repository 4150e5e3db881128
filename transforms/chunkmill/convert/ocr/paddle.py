"""Text lines from a picture of a page, by PaddleOCR's models in rapidocr's wheel."""

from functools import cache
from typing import Any

import cv2
import numpy as np

from chunkmill.convert.installed import model_path
from chunkmill.convert.ocr import SURE, Found, mean_confidence

cv2.setNumThreads(0)

_DETECT_SIDE = 1100  # of a square with as many pixels
_FLAT = 8  # levels of grey; a row or column of pixels that varies less is blank
_LINE_HEIGHT = 48  # pixels, as the recognition model was trained
_SQUEEZE = 0.8  # recognition costs by the width, and reads most type as well when narrowed
_LONGEST = 3200  # pixels


def read(image: np.ndarray) -> tuple[list[Found], int]:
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
    if found and mean_confidence(found) < 0.93:
        height, width = upright.shape[:2]
        flipped = np.ascontiguousarray(upright[::-1, ::-1])
        opposite = [box._replace(x=width - box.x, y=height - box.y) for box in boxes]
        other = [_recognise(flipped, box) for box in opposite[:3]]
        if mean_confidence(other) > mean_confidence(found) + 0.05:
            upright, boxes, found, turns = flipped, opposite, other, (turns + 2) % 4
    found += [_recognise(upright, box) for box in boxes[3:]]
    return [_sideways(upright, line) for line in found], turns


def _sideways(image: np.ndarray, box: Found) -> Found:
    """A tall box read again as a line that runs up or down the page, such as an axis's name."""
    if box.height < 1.7 * box.width:
        return box
    level = box._replace(width=box.height, height=box.width)
    tries = (_recognise(image, level._replace(angle=box.angle + angle)) for angle in (-90, 90))
    best = max(tries, key=lambda line: line.confidence)
    # A lone upright character is tall too.
    return best if len(best.text) > 2 and best.confidence > SURE else box


def _turned(box: Found, width: int) -> Found:
    return Found(box.y, width - box.x, box.height, box.width, box.angle)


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
