"""Text that a page shows beside its text layer: in pictures, and in garbled fonts."""

import numpy as np
import pytest
from PIL import Image, ImageFilter, ImageOps
from tests.convert.pdfs import PROSE, Sheet, grid, read, texts, with_glyphs

from chunkmill.convert.pdf import garbled
from chunkmill.convert.pdf.page import Span, Style

FLEET = [["Vessel name", "Usual cargo"], ["Otter of Leeds", "sawn timber"]]
FLEET += [["Heron of York", "coarse salt"], ["Swift of Hull", "steam coal"]]


def pasted(picture):
    sheet = Sheet().prose(50, 150)
    sheet.drawInlineImage(picture, 50, 450, 260, 140)
    return sheet.prose(50, 400)


def test_a_pasted_picture_of_a_table_is_read_in_its_place_or_named():
    drawing = Sheet((260, 140)).cells((30, 140), 36, FLEET, 25)
    drawing.grid([20, 130, 240], [20, 45, 70, 95, 120])
    data = pasted(drawing.picture()).getpdfdata()
    document, warnings = read(data)
    assert ([grid(table) for table in document.tables], warnings) == ([FLEET], [])
    assert [child.cref for child in document.body.children][1] == "#/tables/0"
    box = document.tables[0].prov[0].bbox
    assert 70 < box.l < box.r < 290 and 230 < box.t < box.b < 330
    assert read(data, ocr="off")[1] == [
        "Page 1 has a picture of text that was not read, because of --ocr off."
    ]


def chart():
    drawing = Sheet((260, 140))
    for index, (name, _) in enumerate(FLEET):
        drawing.put(10, 30 + 25 * index, name).rect(90, 108 - 25 * index, 40 + 30 * index, 12, 0, 1)
    return drawing.picture()


def test_words_in_a_chart_are_named_or_read_on_request():
    data = pasted(chart()).getpdfdata()
    document, warnings = read(data)
    assert [item.text for item in document.texts] == [PROSE, PROSE]
    assert warnings == [
        "Page 1 has words in a chart or picture that were not read. Use --ocr-pictures."
    ]
    found = " ".join(texts(data, ocr_pictures=True))
    assert all(name in found for name, _ in FLEET)


def test_a_photograph_gives_no_warning():
    noise = np.random.default_rng(0).integers(0, 256, (280, 520), np.uint8)
    photograph = ImageOps.autocontrast(Image.fromarray(noise).filter(ImageFilter.GaussianBlur(3)))
    assert texts(pasted(photograph), ocr="off") == [PROSE, PROSE]


def notice():
    return Sheet((260, 140)).prose(10, 30, columns=48).picture()


def test_a_dark_screenshot_is_read():
    assert " ".join(texts(pasted(ImageOps.invert(notice())))) == f"{PROSE} {PROSE} {PROSE}"


def test_text_typed_on_a_picture_hides_none_of_it_and_is_read_once():
    sheet = pasted(notice()).put(60, 330, "Received 4 May")
    assert " ".join(texts(sheet)) == f"{PROSE} {PROSE} Received 4 May {PROSE}"


def test_a_picture_on_a_page_with_a_background_is_read():
    sheet = Sheet().scan(Image.new("RGB", (60, 80), "ivory")).prose(50, 400, f"{PROSE} " * 9)
    sheet.drawInlineImage(notice(), 50, 450, 260, 140)
    assert " ".join(texts(sheet)) == " ".join([PROSE] * 10)


def test_a_picture_stored_in_strips_is_read_as_one():
    sheet, picture = Sheet().prose(50, 150).prose(50, 400), notice().resize((520, 280))
    for top in range(0, 280, 20):
        sheet.drawInlineImage(picture.crop((0, top, 520, top + 20)), 50, 580 - top / 2, 260, 10)
    assert " ".join(texts(sheet)) == f"{PROSE} {PROSE} {PROSE}"


def test_a_line_in_a_garbled_font_is_read_by_ocr_or_named():
    drawn = "Barges must wait below the lock"
    data = with_glyphs("".join(chr(0xE000 + ord(char)) for char in drawn), drawn, PROSE)
    assert texts(data) == [PROSE, drawn]
    assert read(data, ocr="off")[1] == [
        "Page 1 has text in a garbled font. Drop --ocr off to read it."
    ]


def test_a_bullet_from_a_symbol_font_is_not_garbled():
    data = with_glyphs("\uf0b7 Barges must wait", "* Barges must wait", PROSE)
    assert texts(data, ocr="off") == [PROSE, "Barges must wait"]


def spans(font, *texts):
    return [Span(50, 20 * i, 300, 20 * i + 10, t, Style(10, font)) for i, t in enumerate(texts)]


def test_a_font_without_a_map_is_garbled_only_if_it_spells_no_words():
    hungarian = spans("unnamed", "Sorok és oszlopok egyesítése", "Szoros térközû felsorolások")
    shifted = spans("unnamed", "7KH ORFN NHHSHU RSHQV WKH", "XSSHU JDWH DW GDZQ DQG OHWV")
    assert garbled.find(hungarian, "", {"unnamed"}) == []
    assert garbled.find(shifted, "", {"unnamed"}) == shifted


@pytest.mark.parametrize(("words", "sign"), [("Barges wait", " •"), ("is the toll", "I")])
def test_a_letter_from_a_symbol_font_is_a_bullet_before_a_phrase(words, sign):
    line = [Span(50, 0, 58, 10, "I", Style(10, "MSAM10")), Span(64, 0, 120, 10, words, Style(10))]
    garbled.mark_bullets(line, {"MSAM10"})
    assert line[0].text == sign
