"""A part of a page that its text layer does not cover, drawn for OCR and filled in from it."""

import numpy as np
import pypdfium2 as pdfium

from chunkmill.convert.options import ConvertOptions
from chunkmill.convert.pdf.page import Line, Page, Rect, turn


class Patch:
    """`stale` are lines in the area that OCR is to replace. Its other lines are sound."""

    def __init__(
        self, page: Page, shown: pdfium.PdfPage, area: Rect, stale: list[Line] | None = None
    ) -> None:
        self.page, self._shown, self._stale = page, shown, stale or []
        self.area = area = page.clip(area)
        self.typed = [
            line
            for line in page.lines + page.asides
            if line.above_or_below(area) and area.y0 < line.y1 and line.y0 < area.y1
            if line not in self._stale
        ]

    def render(self, scale: float, grayscale: bool = False) -> pdfium.PdfBitmap:
        """The area at so many pixels to the point, with its sound text painted over."""
        page, area = self.page, self.area
        margins = area.x0, page.height - area.y1, page.width - area.x1, area.y0
        bitmap = self._shown.render(scale, -page.turns % 4 * 90, margins, grayscale=grayscale)
        pixels = bitmap.to_numpy()
        for line in self.typed:
            slack = 0.1 * min(line.width, line.height) + 1
            left, right = line.x0 - area.x0 - slack, line.x1 - area.x0 + slack
            top, bottom = line.y0 - area.y0 - slack, line.y1 - area.y0 + slack
            x0, x1, y0, y1 = (max(round(at * scale), 0) for at in (left, right, top, bottom))
            if (box := pixels[y0:y1, x0:x1]).size:
                box[:] = np.median(box, axis=(0, 1))
        return bitmap

    def recognise(self, options: ConvertOptions) -> tuple[Page, str]:
        """What OCR finds, and what was wrong, if so."""
        from chunkmill.convert.pdf import scan

        size = self.area.width, self.area.height
        return scan.read_rendered(self.render, self.page.number, *size, options)

    def fill(self, scanned: Page) -> None:
        """Put the lines and rules that OCR found on the page."""
        page, left, top = self.page, self.area.x0, self.area.y0
        found = scanned.lines + scanned.asides
        for box in (*found, *(line.spans[0] for line in found), *scanned.rules):
            x0, y0, x1, y1 = turn(box.edges, scanned.turns, scanned.width, scanned.height)
            box.x0, box.y0, box.x1, box.y1 = x0 + left, y0 + top, x1 + left, y1 + top
        # In the drawing order, they take the place of the old lines, or follow the text above.
        below = max((line.order + 1 for line in page.lines if line.y < top), default=0)
        place = min((line.order for line in page.take(self._stale)), default=below)
        for line in page.lines:
            line.order += len(scanned.lines) * (line.order >= place)
        for line in scanned.lines:
            line.order += place
        page.lines = sorted(page.lines + scanned.lines, key=lambda line: line.order)
        page.asides += scanned.asides
        page.rules += scanned.rules
