"""Make PDFs for tests, and read them back."""

import io
import textwrap

import pypdfium2 as pdfium
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from chunkmill.convert.options import ConvertOptions
from chunkmill.convert.route import convert
from chunkmill.document import decode

WIDTH, HEIGHT = 600, 800
PROSE = (
    "The lock keeper opens the upper gate at dawn and lets the first barges through before the "
    "wind rises over the water, so that the grain reaches the mill while the road is still empty."
)


class Sheet(Canvas):
    """A canvas whose text is placed from the top of the page."""

    def __init__(self, size=(WIDTH, HEIGHT), **settings):
        super().__init__(None, size, **settings)
        self.height = size[1]

    def put(self, x, y, text, font="Helvetica", size=10):
        self.setFont(font, size)
        self.drawString(x, self.height - y, text)
        return self

    def prose(self, x, y, text=PROSE, columns=90):
        for index, line in enumerate(textwrap.wrap(text, columns)):
            self.put(x, y + 12 * index, line)
        return self

    def rule(self, x0, y0, x1, y1):
        self.line(x0, self.height - y0, x1, self.height - y1)
        return self

    def cells(self, xs, y, rows, step=18):
        for index, row in enumerate(rows):
            for x, text in zip(xs, row, strict=True):
                self.put(x, y + step * index, text)
        return self

    def scan(self, picture):
        self.drawImage(ImageReader(picture), 0, 0, *self._pagesize)
        return self

    def picture(self, dpi=150):
        return render(self.getpdfdata(), dpi)


def render(data, dpi=72):
    return pdfium.PdfDocument(data)[0].render(dpi / 72).to_pil().convert("RGB")


def saved(picture, kind="PNG", **settings):
    file = io.BytesIO()
    picture.save(file, kind, **settings)
    return file.getvalue()


def read(source, name="a.pdf", **options):
    """The document and the warnings for a sheet or a file's bytes."""
    data = source if isinstance(source, bytes) else source.getpdfdata()
    converted = convert(name, data, ConvertOptions(**options))
    return decode(converted.contents), converted.warnings


def body(source, **options):
    """The label and text of each item that is not furniture, in a document without warnings."""
    document, warnings = read(source, **options)
    assert warnings == []
    return [(item.label, item.text) for item in document.texts if item.content_layer == "body"]


def texts(source, **options):
    return [text for _, text in body(source, **options)]


def grid(table):
    rows = [[""] * table.data.num_cols for _ in range(table.data.num_rows)]
    for cell in table.data.table_cells:
        rows[cell.start_row_offset_idx][cell.start_col_offset_idx] = cell.text
    return rows


def assert_covers_the_ink(box, picture, slack):
    """`picture` has one pixel to the point and shows nothing but the text in `box`."""
    ink = picture.convert("L").point(lambda grey: 255 * (grey < 160)).getbbox()
    errors = [abs(a - b) for a, b in zip((box.l, box.t, box.r, box.b), ink, strict=True)]
    assert max(errors) < slack, (box, ink)


def with_glyphs(shown, drawn="", above=""):
    """A page that shows these characters from left to right, by a font's Unicode map.

    The glyphs are those of `drawn`, if given. `above` is text in a sound font.
    """
    codes = {char: 32 if char == " " else 65 + i for i, char in enumerate(dict.fromkeys(shown))}
    codes |= dict(zip(shown, drawn.encode(), strict=False))
    sound = "".join(f"({line}) '" for line in textwrap.wrap(above, 90))
    pairs = "".join(f"<{code:x}> <{c.encode('utf-16-be').hex()}>\n" for c, code in codes.items())
    streams = (
        f"BT /G 12 Tf 14 TL 50 600 Td {sound} ET "
        f"BT /F 12 Tf 50 400 Td <{bytes(map(codes.get, shown)).hex()}> Tj ET",
        "begincmap 1 begincodespacerange <00> <ff> endcodespacerange "
        f"{len(codes)} beginbfchar\n{pairs}endbfchar endcmap",
    )
    objects = (
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/MediaBox[0 0 600 800]/Contents 5 0 R/Resources<</Font<</F 4 0 R"
        "/G<</Type/Font/Subtype/Type1/BaseFont/Times-Roman>>>>>>>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode 6 0 R>>",
        *(f"<</Length {len(stream)}>>stream\n{stream}\nendstream" for stream in streams),
    )
    listed = "".join(f"{i} 0 obj\n{text}\nendobj\n" for i, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{listed}trailer<</Root 1 0 R>>\n%%EOF".encode()
