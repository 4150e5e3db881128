"""PDF files as a whole: opening, places on the page, and characters."""

import io
import random
import re
from collections import Counter

import pypdfium2 as pdfium
import pytest
from docling_core.types.doc import DoclingDocument
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from tests.convert.pdfs import PROSE, Sheet, assert_covers_the_ink, read, render, texts, with_glyphs

from chunkmill.convert.options import ConvertOptions
from chunkmill.convert.pdf.lines import clean
from chunkmill.convert.route import convert
from chunkmill.errors import DocumentError


def failure(source, **options):
    with pytest.raises(DocumentError) as caught:
        read(source, **options)
    return caught.value


def test_passwords_are_tried_and_never_repeated():
    data = Sheet(encrypt="sesame").put(50, 300, "Locked words").getpdfdata()
    assert failure(data).reason == "encrypted"
    error = failure(data, password=["hunter2"])
    assert error.reason == "encrypted" and "hunter2" not in error.message
    assert texts(data, password=["hunter2", "sesame"]) == ["Locked words"]


def test_a_file_that_is_cut_short_is_never_a_plain_success():
    data = Sheet().prose(50, 300).getpdfdata()
    assert failure(data[: len(data) // 2]).reason == "corrupt"
    assert "cut short" in read(data[: data.rindex(b"startxref")])[1][0]


def test_a_damaged_page_is_named():
    sheet = Sheet().put(50, 300, "First")
    sheet.showPage()
    data = sheet.put(50, 300, "Second").getpdfdata()
    last = re.search(rb"/Kids \[ \d+ 0 R (\d+) 0 R", data)
    document, warnings = read(data[: last.start(1)] + b"0" + data[last.end(1) :])
    assert [item.text for item in document.texts] == ["First"]
    assert warnings == ["Page 2 is damaged and could not be read."]


def test_a_blank_file_is_empty():
    sheet = Sheet()
    sheet.showPage()
    assert failure(sheet).reason == "empty"


def test_a_long_manual_arrives_whole_unless_past_the_limit():
    sheet, words = Sheet(), random.Random(0)
    lines = [" ".join(words.sample(PROSE.split(), 6)).capitalize() + "." for _ in range(1100)]
    for line in lines:
        sheet.put(50, 300, line).showPage()
    data = sheet.getpdfdata()
    document, _ = read(data)
    assert [(item.prov[0].page_no, item.text) for item in document.texts] == [*enumerate(lines, 1)]
    assert failure(data, max_pages=1000).reason == "too_large"


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("angle", [0, 90, 180, 270])
def test_boxes_are_on_the_page_as_displayed(rotation, angle):
    sheet = Sheet().put(5, 20, "Cropped away")
    sheet.translate(300, 400)
    sheet.rotate(angle)
    sheet.prose(10, 820, columns=40)
    pdf = pdfium.PdfDocument(sheet.getpdfdata())
    pdf[0].set_cropbox(40, 70, 560, 700)
    pdf[0].set_rotation(rotation)
    pdf.save(file := io.BytesIO())
    document, _ = read(file.getvalue())
    picture, size = render(file.getvalue()), document.pages[1].size
    assert [item.text for item in document.texts] == [PROSE]
    assert (size.width, size.height) == picture.size
    assert_covers_the_ink(document.texts[0].prov[0].bbox, picture, 3)


def test_text_in_a_scaled_form_and_in_other_directions_is_kept():
    sheet = Sheet()
    sheet.beginForm("inner")
    sheet.prose(50, 100).endForm()
    sheet.saveState()
    sheet.scale(0.8, 0.8)
    sheet.doForm("inner")
    sheet.restoreState()
    sheet.rotate(90)
    sheet.put(100, 830, "In the margin").rotate(-45)
    sheet.put(300, 800, "Draft copy", size=30)
    assert texts(sheet) == [PROSE, "In the margin", "Draft copy"]


def test_form_fields_and_typed_notes_are_read():
    sheet = Sheet().put(50, 300, "Vessel:")
    sheet.acroForm.textfield(name="v", value="Marguerite", x=90, y=492, height=20, fontSize=10)
    assert " ".join(texts(sheet)) == "Vessel: Marguerite"


@pytest.mark.parametrize(
    ("font", "lines"),
    [
        ("STSong-Light", ["闸门在黎明时分打开，第一批驳船", "通过之后再次关闭。"]),
        ("HeiseiMin-W3", ["水門は夜明けに開き、最初の船が通", "ったあとで閉まります。"]),
        ("HYSMyeongJo-Medium", ["수문은 새벽에 열리고 배가 지나", "간 뒤에 닫힙니다."]),
    ],
)
def test_east_asian_lines_are_joined_without_a_space(font, lines):
    pdfmetrics.registerFont(UnicodeCIDFont(font))
    sheet = Sheet().put(50, 300, lines[0], font).put(50, 313, lines[1], font)
    assert texts(sheet) == ["".join(lines)]


def test_vertical_writing_is_read_from_the_right():
    font = UnicodeCIDFont("HeiseiKakuGo-W5", isVertical=True)
    pdfmetrics.registerFont(font)
    sheet = Sheet().put(400, 300, "水門はゆっくり開き最初の船が通", font.fontName)
    sheet.put(387, 300, "ったあとで閉まります", font.fontName)
    assert texts(sheet) == ["水門はゆっくり開き最初の船が通ったあとで閉まります"]


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("רחשב חתפנ 12 רעש", "שער 12 נפתח בשחר"),
        ("מויה Python 3 םע ונדבע", "עבדנו עם Python 3 היומ"),
        ("2024 ماع ةباوبلا حتفت", "تفتح البوابة عام 2024"),
        ("The word םולש means peace", "The word שלום means peace"),
        ("A ﬁne 𠮷 sign", "A fine 𠮷 sign"),
    ],
)
def test_characters_come_in_the_order_of_reading(shown, expected):
    assert texts(with_glyphs(shown)) == [expected]


def test_a_garbled_text_layer_is_not_passed_on():
    garbled = with_glyphs("".join(map(chr, range(0xE000, 0xE010))))
    assert "garbled" in failure(garbled, ocr="off").message
    assert texts(garbled) == ["ABCDEFGHIJKLMNOP"]


@pytest.mark.parametrize(
    ("raw", "plain"),
    [
        ("wriƩen quesƟons, Ōsaka", "written questions, Ōsaka"),
        ("oﬃce", "office"),
        ("co\xadop", "coop"),
        ("ﻻ", "لا"),
        ("⽔", "水"),
    ],
)
def test_typographic_forms_become_plain_characters(raw, plain):
    assert clean(raw) == plain


def test_an_accent_that_is_drawn_apart_joins_the_letter_under_it():
    sheet = Sheet().put(50, 100, "Munchen and Ecole don´t `run`")
    for before, accent, rise in ("M", "¨", 0), ("Munchen and ", "´", 2):
        sheet.put(51 + sheet.stringWidth(before), 100 - rise, accent)
    assert texts(sheet) == ["München and École don´t `run`"]


def test_exponents_are_marked_and_note_marks_set_off():
    sheet = Sheet()
    text = sheet.beginText(50, 500)
    for part, raised in (("About 10", 0), ("6", 1), (" tonnes", 0), ("2", 1), (" a year.", 0)):
        text.setFont("Helvetica", 7 if raised else 10)
        text.setRise(4 * raised)
        text.textOut(part)
    sheet.drawText(text)
    assert texts(sheet) == ["About 10^6 tonnes 2 a year."]


@pytest.mark.parametrize("seed", range(25))
def test_no_layout_loses_or_repeats_a_word(seed):
    chance, sheet, words = random.Random(seed), Sheet(), Counter()
    for y in range(170, 640, 14):
        for x in chance.sample(range(30, 560, 75), chance.randrange(6)):
            word = chance.choice([*re.findall(r"\w{3,}", PROSE), "1200", "35"])
            font = chance.choice(["Helvetica", "Helvetica-Bold", "Courier"])
            sheet.put(x, y + chance.choice([0, 0, 3]), word, font, chance.choice([7, 10, 10, 13]))
            words[word] += 1
    for _ in range(chance.randrange(20)):
        x, y = chance.randrange(25, 400, 75), chance.randrange(160, 600, 14)
        sheet.rect(x, y, chance.choice([0, 75, 150, 300]), chance.choice([0, 14, 70]))
    contents = convert("a.pdf", sheet.getpdfdata(), ConvertOptions()).contents
    document = DoclingDocument.model_validate_json(contents)
    found = [item.text for item in document.texts]
    found += [cell.text for table in document.tables for cell in table.data.table_cells]
    assert Counter(" ".join(found).split()) == words
