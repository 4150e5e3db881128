"""The fast PDF route: pdfium's text layer, OCR where a page has none, and our layout analysis."""

from contextlib import closing

import numpy as np
import pypdfium2 as pdfium

from chunkmill.convert.builder import Builder
from chunkmill.convert.pdf import items, pasted, source
from chunkmill.convert.pdf.garbled import mend
from chunkmill.convert.pdf.page import Page, Rect, turn
from chunkmill.errors import DocumentError


def read(data: bytes, out: Builder) -> bytes | None:
    with source.open_pdf(data, out.options) as pdf:
        out.expect_pages(len(pdf))
        if out.options.pdf != "fast":
            from chunkmill.convert import models

            return models.read(pdf, data, out)
        pages = [_page(pdf, index, out) for index in range(len(pdf))]
        outline = list(source.outline(pdf))
        out.warnings += source.omissions(pdf, data)
    if b"%%EOF" not in data.rstrip(b"\0")[-4096:]:
        blank = ", ".join(str(page.number) for page in pages if not page.lines)
        message = f"The file is cut short{f', with no text on page {blank}' * bool(blank)}."
        if not any(page.lines for page in pages):
            raise DocumentError("corrupt", f"{message} Copy or export it again.")
        out.warnings.append(f"{message} Copy or export it again.")
    items.write(pages, outline, out)
    return None


def _page(pdf: pdfium.PdfDocument, index: int, out: Builder) -> Page:
    number = index + 1
    try:
        with closing(source.load(pdf, index)) as shown:
            page, garbled = source.extract(shown, number)
            if not garbled and not _is_scan(page, shown):
                mend(page, shown, out)
                pasted.read(page, shown, out)
                return page
            if garbled:
                page.lines, page.asides = [], []
            if out.options.ocr != "off":
                return _recognised(page, shown, out, garbled)
    except pdfium.PdfiumError:
        out.warnings.append(f"Page {number} is damaged and could not be read.")
        return Page(number, 612, 792)
    state = "has a garbled text layer" if garbled else "is a scan"
    out.warnings.append(f"Page {number} {state} and was not read, because of --ocr off.")
    return page


def _is_scan(page: Page, shown: pdfium.PdfPage) -> bool:
    """Whether the page may show text that its text layer lacks, beyond a header or a stamp."""
    if sum(len(line.text) for line in page.lines) > 300:
        return False
    pictured = sum(image.width * image.height for image in page.images) / (page.width * page.height)
    inner = Rect(0, 0.12 * page.height, page.width, 0.88 * page.height)
    if not any(map(inner.holds, page.lines)):
        if len(page.shapes) > (100 if page.lines else 0):  # letters drawn as outlines
            return True
        if not page.lines:
            return pictured > 0.02
        if pictured < 0.3:
            return False
    elif pictured < 0.85:
        return False
    thumbnail = shown.render(100 / max(page.width, page.height)).to_numpy()[..., :3]
    paper = (thumbnail.min(axis=2) > 150) & (np.ptp(thumbnail, axis=2) < 45)
    return bool(paper.mean() > 0.6)  # unlike a photograph or a slide's background


def _recognised(page: Page, shown: pdfium.PdfPage, out: Builder, garbled: bool) -> Page:
    """The page by OCR, with such text as it had in place of what OCR made of that."""
    from chunkmill.convert.pdf import scan

    width, height = shown.get_size()
    scanned, fault = scan.read_rendered(shown.render, page.number, width, height, out.options)
    if fault or (garbled and not scanned.lines):
        out.warnings.append(f"Page {page.number}: {fault or 'its text is garbled, also by OCR.'}")
    if not scanned.lines:
        return page
    for line in page.lines:
        box = Rect(*turn(line.edges, page.turns - scanned.turns, page.width, page.height))
        scanned.lines = [other for other in scanned.lines if not box.holds(other)]
        line.x0, line.y0, line.x1, line.y1 = box.edges
    scanned.lines += page.lines
    return scanned
