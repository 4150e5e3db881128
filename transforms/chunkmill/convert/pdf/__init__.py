"""The fast PDF route."""

import pypdfium2 as pdfium
from liteparse import LiteParse

from chunkmill.convert.builder import Builder, grid_cells
from chunkmill.document import Box, Prov
from chunkmill.errors import DocumentError


def read(data: bytes, out: Builder) -> bytes | None:
    try:
        with pdfium.PdfDocument(data) as pdf:
            count = len(pdf)
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
            raise DocumentError("encrypted", "This PDF needs a password.") from None
        raise DocumentError("corrupt", "This PDF is damaged or cut short.") from None
    out.expect_pages(count)
    parser = LiteParse(
        ocr_enabled=False, quiet=True, extract_blocks=True, extract_links=False, max_pages=count
    )
    for page in parser.parse(data).pages:
        out.page(page.page_num, page.width, page.height)
        for block in page.blocks or ():
            if not (at := block.bbox):
                continue
            text = block.text or "\n".join(block.lines or ())
            box = Box(at.x, at.y, at.x + at.width, at.y + at.height)
            prov = [Prov(page.page_num, box, (0, len(text)))]
            if block.kind == "table":
                rows = [block.header or [], *(block.rows or ())]
                out.table(grid_cells([cell.text for cell in row] for row in rows if row), prov=prov)
            elif block.kind == "heading":
                out.heading(text, block.level or 1, prov=prov)
            elif text:
                out.text(text, prov=prov)
    return None
