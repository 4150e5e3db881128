"""Pictures with words in them, on a page that has a text layer too."""

import pypdfium2 as pdfium

from chunkmill.convert.builder import Builder
from chunkmill.convert.pdf.page import Page, Rect, clusters, hull
from chunkmill.convert.pdf.patch import Patch

_MOST_PIXELS = 1_000_000
_MARGIN = 0.12  # of the page's height; a picture within it is a letterhead
_BACKDROP = 0.1  # the share of a picture that typed text covers, if it is its ground or its scan


def read(page: Page, shown: pdfium.PdfPage, out: Builder) -> None:
    """Read each picture of print by OCR, and warn of words in the others."""
    inner = Rect(0, _MARGIN * page.height, page.width, (1 - _MARGIN) * page.height)
    faults = []
    grounds = [image for image in page.images if page.is_background(image)]
    pictures = clusters([image for image in page.images if image not in grounds], 1)
    for tiles in [*pictures, grounds[:1]] if grounds else pictures:
        area = page.clip(Rect(*hull(tiles)))
        if area.width >= 100 and area.height >= 20 and inner.holds(area):
            faults.append(_read(Patch(page, shown, area), tiles, out))
    out.warnings += [f"Page {page.number}{fault}" for fault in dict.fromkeys(faults) if fault]


def _read(patch: Patch, tiles: list[Rect], out: Builder) -> str:
    size = patch.area.width * patch.area.height
    typed = sum(line.width * line.height for line in patch.typed if patch.area.holds(line))
    if typed > _BACKDROP * size:
        return ""
    from chunkmill.convert.pdf import lettering

    scale = min(lettering.SCALE, (_MOST_PIXELS / size) ** 0.5)
    grey = patch.render(scale, grayscale=True).to_numpy().squeeze()
    printed = patch.area.width >= 200 and lettering.is_print(grey)
    if not printed and not lettering.has_words(grey):
        return ""
    if out.options.ocr == "off":
        return " has a picture of text that was not read, because of --ocr off."
    if not (printed or out.options.ocr_pictures):
        return " has words in a chart or picture that were not read. Use --ocr-pictures."
    scanned, fault = patch.recognise(out.options)
    if printed and scanned.lines:
        patch.page.images = [image for image in patch.page.images if image not in tiles]
    else:
        scanned.rules = []  # a chart's axes and bars make no table
    patch.fill(scanned)
    return fault and f": {fault}"
