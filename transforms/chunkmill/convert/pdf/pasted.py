"""Pictures of text or of a table, on a page that has a text layer too."""

from functools import partial

import numpy as np
import pypdfium2 as pdfium

from chunkmill.convert.builder import Builder
from chunkmill.convert.pdf.page import Page, Rect, turn

_SCALE = 1.25  # pixels to the point, in the test for print
_MOST_PIXELS = 1_000_000


def read(page: Page, shown: pdfium.PdfPage, out: Builder) -> None:
    """Put the lines and rules that OCR finds in the place of each such picture."""
    for image in list(page.images):
        left, top = max(image.x0, 0), max(image.y0, 0)
        area = Rect(left, top, min(image.x1, page.width), min(image.y1, page.height))
        if area.width < 200 or area.height < 60 or any(map(area.holds, page.lines + page.asides)):
            continue
        margins = left, page.height - area.y1, page.width - area.x1, top
        render = partial(shown.render, rotation=-page.turns % 4 * 90, crop=margins)
        scale = min(_SCALE, (_MOST_PIXELS / (area.width * area.height)) ** 0.5)
        if not _is_print(render(scale, grayscale=True).to_numpy().squeeze()):
            continue
        if out.options.ocr == "off":
            message = "has a picture of text that was not read, because of --ocr off."
            out.warnings.append(f"Page {page.number} {message}")
            return
        from chunkmill.convert.pdf import scan

        scanned, fault = scan.read_rendered(
            render, page.number, area.width, area.height, out.options
        )
        if fault:
            out.warnings.append(f"Page {page.number}: {fault}")
        if scanned.lines:
            page.images.remove(image)
            _paste(scanned, page, left, top)


def _paste(scanned: Page, page: Page, left: float, top: float) -> None:
    for box in (*scanned.lines, *(line.spans[0] for line in scanned.lines), *scanned.rules):
        x0, y0, x1, y1 = turn(box.edges, scanned.turns, scanned.width, scanned.height)
        box.x0, box.y0, box.x1, box.y1 = x0 + left, y0 + top, x1 + left, y1 + top
    # In the drawing order, the picture takes its place after the text above it.
    place = max((line.order + 1 for line in page.lines if line.y < top), default=0)
    for line in page.lines:
        line.order += len(scanned.lines) * (line.order >= place)
    for line in scanned.lines:
        line.order += place
    page.lines = sorted(page.lines + scanned.lines, key=lambda line: line.order)
    page.rules += scanned.rules


def _is_print(grey: np.ndarray) -> bool:
    """Whether nearly all the ink, rules aside, is thin strokes in rows as high as type."""
    paper = np.median(grey[::4, ::4])
    if grey.ndim != 2 or paper < 170:
        return False
    ink = grey < paper - 70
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
