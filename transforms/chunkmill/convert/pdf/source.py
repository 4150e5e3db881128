"""Open a PDF with pdfium, and read its outline and pages."""

from collections.abc import Iterator

import pypdfium2 as pdfium
from pypdfium2 import raw

from chunkmill.convert.options import ConvertOptions
from chunkmill.convert.pdf import garbled, lines
from chunkmill.convert.pdf.glyphs import SLANTED, TextLayer
from chunkmill.convert.pdf.graphics import Graphics
from chunkmill.convert.pdf.outline import Bookmark
from chunkmill.convert.pdf.page import Page, turn, turned_size
from chunkmill.errors import DocumentError

_WRITTEN_ON = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP)


def open_pdf(data: bytes, options: ConvertOptions) -> pdfium.PdfDocument:
    for password in (None, *(secret.get_secret_value() for secret in options.password)):
        try:
            pdf = pdfium.PdfDocument(data, password)
        except pdfium.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_PASSWORD:
                continue
            if error.err_code == raw.FPDF_ERR_SECURITY:
                message = "This PDF is locked by a certificate or DRM. Supply an unlocked copy."
                raise DocumentError("encrypted", message) from None
            message = "This PDF is damaged or cut short. Copy or export it again."
            raise DocumentError("corrupt", message) from None
        if pdf.get_formtype() == raw.FORMTYPE_ACRO_FORM:
            pdf.init_forms()  # draws the values of fields that were saved without an appearance
        return pdf
    tried = (
        "None of the given passwords opens it." if options.password else "Give it with --password."
    )
    raise DocumentError("encrypted", f"This PDF needs a password. {tried}")


def outline(pdf: pdfium.PdfDocument) -> Iterator[Bookmark]:
    for entry in pdf.get_toc(max_depth=32):
        target = entry.get_dest()
        if target and (index := target.get_index()) is not None and index < len(pdf):
            mode, view = target.get_view()
            y = view[1] if mode == raw.PDFDEST_VIEW_XYZ and len(view) > 1 else None
            top = pdf.get_page_size(index)[1] - y if y else None
            yield Bookmark(entry.get_title(), entry.level + 1, index + 1, top)


def omissions(pdf: pdfium.PdfDocument, data: bytes) -> Iterator[str]:
    """Warnings about content that a PDF keeps outside its pages."""
    if pdf.get_formtype() == raw.FORMTYPE_XFA_FULL:
        yield "The fields of this XFA form were not read. Print it to a plain PDF."
    if (count := pdf.count_attachments()) and (b"/Collection" in data or len(pdf) == 1 < count):
        yield f"The {count} files attached to this PDF were not read. Extract them."


def load(pdf: pdfium.PdfDocument, index: int) -> pdfium.PdfPage:
    """A page, with form fields and typed-on notes made part of its content."""
    page = pdf[index]
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        raw.FPDFPage_CloseAnnot(annotation)
        if kind in _WRITTEN_ON:
            raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
            page.close()
            return pdf[index]
    return page


def extract(source: pdfium.PdfPage, number: int) -> tuple[Page, bool]:
    """A page's lines and graphics, and whether its text is garbled."""
    crop = source.get_bbox()
    size = crop[2] - crop[0], crop[3] - crop[1]
    layer = TextLayer(source)
    spans = layer.spans(crop)
    shown = source.get_rotation() // 90
    amounts = {way: sum(len(span.text) for span in spans[way]) for way in spans if way != SLANTED}
    main = max(amounts, key=amounts.__getitem__, default=shown)
    page = Page(number, *turned_size(main, *size), turns=(shown - main) % 4)
    Graphics(source, crop, main, page)
    page.garbled = garbled.find(spans.get(main, []), layer.text, layer.unmapped)
    if layer.unmapped:
        garbled.mark_bullets(spans.get(main, []), layer.unmapped)
    page.lines = lines.from_spans(spans.pop(main, []), page.rules)
    for way, others in spans.items():
        for line in lines.from_spans(others):
            edges = turn(line.edges, main - way, *turned_size(way, *size))
            line.x0, line.y0, line.x1, line.y1 = edges
            line.order = len(page.lines) + len(page.asides)
            page.asides.append(line)
    page.take(
        [
            line
            for line in page.lines + page.asides
            if line.x1 < 0 or line.y1 < 0 or line.x0 > page.width or line.y0 > page.height
        ]
    )  # cropped away
    return page, garbled.is_garbled(layer.text, layer.mostly_unmapped())
