"""A picture of a page as a `Page`: its text by OCR, and its table rules."""

import math
from collections.abc import Callable
from statistics import median

import cv2
import numpy as np
from PIL import Image
from pypdfium2 import PdfBitmap

from chunkmill.convert import ocr
from chunkmill.convert.ocr import paddle, tesseract
from chunkmill.convert.options import ConvertOptions
from chunkmill.convert.pdf.lines import clean
from chunkmill.convert.pdf.page import Line, Page, Rect, Span, Style, rows, turned_size

MOST_PIXELS = 20_000_000  # a larger picture is scaled down
_LEGIBLE = 0.5  # a line of lower confidence is noise
_DPI = {"auto": 200, "tesseract": 300}


def read_rendered(
    render: Callable[[float], PdfBitmap],
    number: int,
    width: float,
    height: float,
    options: ConvertOptions,
) -> tuple[Page, str]:
    """Like `read`, for what `render` draws at a given number of pixels to the point."""
    scale = min(_DPI[options.ocr] / 72, (MOST_PIXELS / (width * height)) ** 0.5)
    return read(render(scale).to_pil().convert("RGB"), number, width, height, options)


def read(
    picture: Image.Image, number: int, width: float, height: float, options: ConvertOptions
) -> tuple[Page, str]:
    """The page that an RGB picture shows at the given size in points, and what was wrong, if so."""
    image = np.asarray(picture)
    if options.ocr == "tesseract":
        found, turns = tesseract.read(image, options.ocr_lang)
    else:
        found, turns = paddle.read(image)
    scale = width / picture.width
    page = Page(number, *turned_size(turns, width, height), turns=-turns % 4)
    legible = [line for line in found if _is_legible(line, scale) and abs(line.angle) <= 45]
    if legible:
        slants = [line.angle for line in legible if line.width > 8 * line.height]
        page.skew = math.radians(median(slants or [0]))
        usual = median(line.height for line in legible)
        for line in legible:
            # Boxes have margins, and their heights vary with the letters in them.
            tall = usual if 0.7 < line.height / usual < 1.3 else line.height
            size = round(0.72 * tall * scale, 1)
            box = _level(
                page, line.x * scale, line.y * scale, (line.width - 0.3 * tall) * scale, size
            )
            page.lines += _line(box, line.text, size)
        for order, placed in enumerate(line for row in rows(page.lines) for line in row):
            placed.order = order
        page.rules = _rules(np.rot90(image, -turns), page, scale, round(2 * usual))
    for line in sorted((f for f in found if abs(f.angle) > 45), key=lambda f: f.y * f.angle):
        size = 0.72 * line.height * scale
        box = _level(page, line.x * scale, line.y * scale, size, line.width * scale)
        page.asides += _line(box, line.text, size, len(page.asides))
    return page, _fault(found, options)


def _line(box: Rect, text: str, size: float, order: int = 0) -> list[Line]:
    """The line, unless it has no text."""
    span = Span(*box.edges, clean(text), Style(max(size, 1)))
    return [Line(*box.edges, span.text, span.style, order, [span])] if span.text else []


def _is_legible(line: ocr.Found, scale: float) -> bool:
    if len(line.text) > 2:
        return line.confidence >= _LEGIBLE
    emblem = line.height * scale > 100  # points; a logo may resemble a letter
    return line.confidence >= (0.95 if emblem else ocr.SURE)


def _fault(found: list[ocr.Found], options: ConvertOptions) -> str:
    lines = [line for line in found if line.width > 4 * line.height]
    unsure = [line.width for line in lines if line.confidence < ocr.SURE]
    if len(unsure) < min(3, len(lines) or 1) or sum(unsure) < 0.15 * sum(
        line.width for line in lines
    ):
        return ""
    advice = "--ocr-lang" if options.ocr == "tesseract" else "--ocr tesseract with --ocr-lang"
    return f"OCR could not read some of the text. If it is in another language, use {advice}."


def _level(page: Page, x: float, y: float, width: float, height: float) -> Rect:
    """A box around a point of the scan, on the page as it would be without its skew."""
    x, y = page.tilt(x, y, -page.skew)
    half = max(width, 0) / 2
    return Rect(x - half, y - height / 2, x + half, y + height / 2)


def _rules(image: np.ndarray, page: Page, scale: float, shortest: int) -> list[Rect]:
    grey = cv2.cvtColor(np.ascontiguousarray(image), cv2.COLOR_RGB2GRAY)
    grey = grey if grey.mean() > 100 else 255 - grey  # light type on a dark ground
    ink = cv2.adaptiveThreshold(grey, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 15, 20)
    rules = []
    for flat in (True, False):
        along, across = ((1, shortest), (2, 1)) if flat else ((shortest, 1), (1, 2))
        thick = cv2.dilate(ink, np.ones(across, np.uint8))
        strokes = cv2.morphologyEx(thick, cv2.MORPH_OPEN, np.ones(along, np.uint8))
        _, _, stats, centres = cv2.connectedComponentsWithStats(strokes)
        for (_, _, wide, tall, _), (x, y) in zip(
            stats[1:].tolist(), centres[1:].tolist(), strict=True
        ):
            size = (wide * scale, 0) if flat else (0, tall * scale)
            rules.append(_level(page, x * scale, y * scale, *size))
    return rules
