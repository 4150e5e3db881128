"""Words in the pictures of Office and OpenDocument files."""

import io

import docx
import numpy as np
import pptx
import pytest
import xlsxwriter
from PIL import Image, ImageFilter
from tests.convert import pdfs
from tests.convert.office_files import saved, word
from tests.convert.reading import converted, document, refusal, texts
from tests.convert.test_opendocument import content, p
from tests.helpers import zipped

from chunkmill.convert.office.package import A

LINES = ["The grain barge leaves at dawn", "Private remarks about the crew"]
INCH = 914_400


def notice():
    return pdfs.Sheet((260, 140)).put(20, 40, LINES[0]).put(20, 110, LINES[1]).picture()


def in_word(data, copies=1, inches=4, **cut):
    file = docx.Document()
    file.add_paragraph("Before")
    for _ in range(copies):
        fill = next(file.add_picture(io.BytesIO(data), inches * INCH)._inline.iter("{*}blipFill"))
        fill.insert(1, fill.makeelement(A + "srcRect", cut))
    return saved(file)


def in_slides(data):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Before"
    slide.shapes.add_picture(io.BytesIO(data), INCH, 2 * INCH, 4 * INCH)
    return saved(deck)


def in_sheet(data):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        book.add_worksheet("Before").insert_image("B2", "a.png", {"image_data": io.BytesIO(data)})
    return buffer.getvalue()


def in_older_word(data, settings=""):
    image = f'<v:imagedata xmlns:v="urn:schemas-microsoft-com:vml" r:id="image" {settings}/>'
    body = f"<w:p><w:r><w:t>Before</w:t><w:pict>{image}</w:pict></w:r></w:p>"
    return word(body, image=("a.png", data))


def in_opendocument(data):
    body = p("Before") + '<draw:frame><draw:image x:href="Pictures/a.png"/></draw:frame>'
    kind = "application/vnd.oasis.opendocument.text"
    return zipped({"mimetype": kind, "content.xml": content("text", body), "Pictures/a.png": data})


@pytest.mark.parametrize(
    ("name", "holding", "where"),
    [
        ("a.docx", in_word, ""),
        ("a.docx", in_older_word, ""),
        ("a.pptx", in_slides, " (page 1)"),
        ("a.xlsx", in_sheet, " (page 1)"),
        ("a.odt", in_opendocument, ""),
    ],
)
def test_words_are_named_or_read_on_request(name, holding, where):
    data = holding(pdfs.saved(notice()))
    assert converted(name, data).warnings == [
        f"Picture 1{where} has words that were not read. Use --ocr-pictures."
    ]
    assert " ".join(texts(name, data, ocr_pictures=True)) == " ".join(["Before", *LINES])


def test_words_cite_their_picture():
    read = document("a.pptx", in_slides(pdfs.saved(notice())), ocr_pictures=True)
    assert read.texts[-1].prov[0].bbox == read.pictures[0].prov[0].bbox


@pytest.mark.parametrize(
    "holding",
    [
        lambda data: in_word(data, b="50000"),
        lambda data: in_older_word(data, 'cropbottom="32768f"'),
    ],
)
def test_what_is_cropped_off_is_not_read(holding):
    data = holding(pdfs.saved(notice()))
    assert texts("a.docx", data, ocr_pictures=True) == ["Before", LINES[0]]


def test_a_picture_of_a_table_gives_a_table():
    rows = [["Vessel name", "Usual cargo"], ["Otter of Leeds", "sawn timber"]]
    rows += [["Heron of York", "coarse salt"]]
    drawing = pdfs.Sheet((260, 115)).cells((30, 140), 36, rows, 25)
    drawing.grid([20, 130, 240], [20, 45, 70, 95])
    read = document("a.docx", in_word(pdfs.saved(drawing.picture())), ocr_pictures=True)
    assert [pdfs.grid(table) for table in read.tables] == [rows]


def test_photographs_logos_and_repeats_add_no_warning():
    noise = np.random.default_rng(0).integers(0, 256, (900, 1400, 3), np.uint8)
    photograph = pdfs.saved(Image.fromarray(noise).filter(ImageFilter.GaussianBlur(3)), "JPEG")
    words = pdfs.saved(notice())
    assert converted("a.docx", in_word(photograph)).warnings == []
    assert converted("a.docx", in_word(words, inches=1)).warnings == []
    assert len(converted("a.docx", in_word(words, copies=3)).warnings) == 1


@pytest.mark.parametrize(
    "data",
    [b"\x01\0\0\0l\0\0\0 EMF", pdfs.saved(notice())[:900], pdfs.saved(Image.new("1", (1200, 900)))],
    ids=["metafile", "cut short", "too large"],
)
def test_a_picture_that_cannot_be_examined_costs_only_a_warning(data):
    (warning,) = converted("a.docx", in_older_word(data), max_megapixels=1).warnings
    assert warning.startswith("Picture 1 may have words")


def test_a_file_of_scans_says_how_to_read_it():
    file = docx.Document()
    file.add_picture(io.BytesIO(pdfs.saved(pdfs.Sheet().prose(50, 100).picture(300), "JPEG")))
    assert "--ocr-pictures" in refusal("a.docx", saved(file)).message
    assert texts("a.docx", saved(file), ocr_pictures=True) == [pdfs.PROSE]
