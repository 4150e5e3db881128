"""Text that looks like a table, a heading or a word's end and is not, and the reverse."""

import pytest
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont, stringWidth
from tests.convert.pdfs import PROSE, Sheet, body, grid, read, texts

BOLD = "Helvetica-Bold"
PARTS = ["Gates", "Barges", "Tolls", "Winter", "Repairs"]


def tables(sheet):
    return [grid(table) for table in read(sheet)[0].tables]


def headings(sheet):
    return [text for label, text in body(sheet) if label == "section_header"]


def test_loosely_justified_lines_are_one_paragraph():
    lines = ["The keeper opens the upper gate", "before sunrise whenever", "barges gather beneath"]
    lines += ["willows along towpaths"]
    width = stringWidth(lines[0], "Helvetica", 10)
    sheet = Sheet()
    sheet.setFont("Helvetica", 10)
    for index, line in enumerate(lines):
        extra = (width - stringWidth(line, "Helvetica", 10)) / line.count(" ")
        sheet.drawString(50, 500 - 12 * index, line, wordSpace=extra)
    assert body(sheet) == [("text", " ".join(lines))]


def test_a_ruled_table_of_contents_is_no_table():
    sheet = Sheet().cells((60, 400), 215, [[p, str(4 + 7 * i)] for i, p in enumerate(PARTS)], 22)
    for y in range(200, 311, 22):
        sheet.rule(50, y, 430, y)
    assert tables(sheet) == []


def test_a_page_of_contents_has_no_headings_of_parts_and_keeps_its_last_entries():
    sheet = Sheet().put(50, 400, "Contents", BOLD, 18)
    for part, y in enumerate((450, 550, 650)):
        sheet.put(50, y, f"Book of {PARTS[part]}", BOLD, 13)
        for entry in range(3):
            sheet.put(50, y + 22 * entry + 25, f"The {PARTS[entry]} of the {PARTS[part]} Canal")
            sheet.put(500, y + 22 * entry + 25, str(11 + 10 * part + entry))
    data = sheet.getpdfdata()
    assert headings(data) == ["Contents"]
    assert "The Tolls of the Tolls Canal 33" in " ".join(texts(data))


def test_an_underline_does_not_divide_a_cell():
    sheet = Sheet().cells((60, 210), 215, [["Vessel", "Log"], ["Otter", "Voyages on the"]], 25)
    sheet.put(210, 252, "Grand Canal").rule(210, 241.5, 277, 241.5)
    sheet.grid([50, 200, 350], [600, 577, 540])
    assert tables(sheet) == [[["Vessel", "Log"], ["Otter", "Voyages on the Grand Canal"]]]


def test_a_shaded_title_bar_belongs_to_its_table():
    rows = [["Otter", "timber"], ["Heron", "salt"], ["Swift", "coal"]]
    sheet = Sheet()
    sheet.setFillGray(0.8)
    sheet.rect(50, 582, 200, 18, stroke=0, fill=1)
    sheet.setFillGray(0)
    sheet.put(55, 213, "Fleet", BOLD).cells((55, 150), 232, rows).rule(50, 275, 250, 275)
    assert tables(sheet) == [[["Fleet", ""], *rows]]


def test_two_deep_ruled_rows_stay_two_rows():
    sheet = Sheet().cells((60, 210), 215, [["Vessel", "Calls"]])
    sheet.cells((60, 210), 240, [["Otter", "Leeds"], ["", "York"], ["", "Hull"]], 12)
    sheet.cells((60, 210), 290, [["Heron", "Bath"], *([p, p] for p in PARTS * 2)], 12)
    sheet.grid([50, 200, 350], [600, 577, 525, 380])
    assert [len(rows) for rows in tables(sheet)] == [3]


def test_cells_that_wrap_with_loose_spacing_stay_whole():
    sheet = Sheet().cells((50, 200, 350), 200, [["Task", "Place", "Time"]])
    for index, part in enumerate(PARTS[:3]):
        y = 225 + 60 * index
        sheet.cells((50, 200, 350), y, [[f"Mend {part}", f"Lock {part}", f"After {part}"]])
        sheet.put(50, y + 16, "by hand").cells([200], y + 16, [["and weir"], ["nearby"]], 11)
    assert tables(sheet)[0][1] == [
        "Mend Gates by hand",
        "Lock Gates and weir nearby",
        "After Gates",
    ]


def test_a_title_keeps_the_number_above_it():
    sheet = Sheet().put(50, 150, "IV.", BOLD, 28).put(50, 184, "Canals", "Times-Bold", 24)
    assert headings(sheet.prose(50, 230)) == ["IV. Canals"]


def test_a_heading_in_another_face_needs_no_space_below_it():
    title = "How the Keeper of the Lock Opens the Upper Gate at Dawn for the First Barges"
    assert texts(Sheet().put(50, 188, title, "Times-Roman", 10.8).prose(50, 200)) == [title, PROSE]


def test_a_starred_note_and_a_link_under_a_caption_are_no_headings():
    sheet = Sheet().prose(50, 150).put(50, 200, "*Double these in winter", BOLD).prose(50, 220)
    sheet.put(50, 300, "Figure 2. The lock", BOLD).setFillColor("blue")
    sheet.put(50, 315, "Open the drawing").setFillColor("black")
    assert headings(sheet.prose(50, 345)) == []


def test_a_footnote_that_is_an_address_follows_both_columns():
    sheet = Sheet().prose(50, 600, f"Left. {PROSE}", 48).put(50, 677, "1", size=5)
    sheet.put(53, 680, "https://example.org/locks", "Courier", 8)
    sheet.prose(310, 600, f"Right. {PROSE} {PROSE}", 48)
    assert [label for label, _ in body(sheet)] == ["text", "text", "footnote"]


@pytest.mark.parametrize(
    ("lines", "whole"),
    [
        (["우려가 ", "큰 보험", "회사는"], "우려가 큰 보험회사는"),
        (["운하 등", "수로는"], "운하 등 수로는"),
    ],
)
def test_korean_lines_are_joined_at_a_space_or_within_a_word(lines, whole):
    registerFont(UnicodeCIDFont("HYSMyeongJo-Medium"))
    sheet = Sheet()
    filler = "바다 하늘 구름 바람 나무 사람 "
    first, *rest = lines
    filled = [filler + first, *(line.replace(" ", f" {filler}") for line in rest)]
    for index, line in enumerate(filled):
        sheet.put(50, 300 + 14 * index, line, "HYSMyeongJo-Medium")
    assert " ".join(texts(sheet)).replace(filler, "") == whole
