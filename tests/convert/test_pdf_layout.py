"""The structure that is found on a PDF's pages."""

import pytest
from tests.convert.pdfs import PROSE, Sheet, body, grid, read, texts

BOLD = "Helvetica-Bold"
ROWS = [
    ["Vessel", "Cargo", "Tonnes"],
    ["Marguerite", "grain", "120"],
    ["Otter", "timber", "85"],
    ["Heron", "salt", "240"],
    ["Swift", "coal", "64"],
]
XS = (60, 200, 340)
TOPICS = ["gates", "barges", "tolls", "winter", "repairs"]


def headings(sheet):
    found = read(sheet)[0].texts
    return [(item.level, item.text) for item in found if item.label == "section_header"]


def test_headings_get_levels_from_their_type():
    sheet = Sheet().put(50, 100, "Canals", BOLD, 18).prose(50, 130)
    sheet.put(50, 190, "Locks", BOLD, 13).prose(50, 215)
    sheet.put(50, 270, "Upper gate", BOLD).prose(50, 283)
    sheet.put(50, 340, "Note", BOLD).prose(50, 353)
    sheet.put(50, 410, "Bridges", BOLD, 13).prose(50, 435)
    sheet.put(50, 490, "A bold opener.", BOLD).put(128, 490, PROSE[:70]).prose(50, 502)
    assert headings(sheet) == [(1, "Canals"), (2, "Locks"), (3, "Upper gate"), (2, "Bridges")]


def test_the_outline_gives_headings_and_levels_that_type_does_not():
    sheet = Sheet().put(50, 100, "Chapter 1").put(50, 130, "Canals").prose(50, 160)
    sheet.put(50, 220, "1.1 The MD5 lock").prose(50, 245)
    sheet.prose(50, 300, f"Upper gate. {PROSE}")
    for level, (title, y) in enumerate(
        [("Canals", 90), ("The MD5 lock", 210), ("Upper gate", 290)]
    ):
        sheet.bookmarkHorizontalAbsolute(title, 800 - y)
        sheet.addOutlineEntry(title, title, level)
    data = sheet.getpdfdata()
    assert headings(data) == [(1, "Chapter 1 Canals"), (2, "1.1 The MD5 lock"), (3, "Upper gate")]
    assert texts(data)[-1] == PROSE


@pytest.mark.parametrize("drawn", ["by column", "right first"])
def test_columns_are_read_one_after_the_other(drawn):
    sheet = Sheet().prose(50, 200, f"Above. {PROSE}", 110)
    columns = [(50, f"Left. {PROSE}"), (310, f"Right. {PROSE}")]
    for x, text in columns if drawn == "by column" else columns[::-1]:
        sheet.prose(x, 250, text, 48)
    sheet.prose(50, 330, f"Below. {PROSE}", 110)
    assert texts(sheet) == [f"{place}. {PROSE}" for place in ("Above", "Left", "Right", "Below")]


def test_broken_words_are_joined_and_compounds_keep_their_hyphen():
    lines = [
        "The well-known keeper lets the barges through, and he counts the pas-",
        "sengers while they wait for him at the lower gate, which is a very well-",
        "known place for the meeting of all the boats that work on the Anglo-",
        "Dutch line.",
    ]
    (text,) = texts(Sheet().cells([50], 300, [[line] for line in lines], 12))
    assert "passengers" in text and "very well-known" in text and "Anglo-Dutch" in text


def test_a_paragraph_over_two_pages_has_a_place_on_each():
    sheet = Sheet().put(50, 600, PROSE[:87])
    sheet.showPage()
    (item,) = read(sheet.put(50, 200, PROSE[88:]))[0].texts
    parts = [(prov.page_no, item.text[slice(*prov.charspan)]) for prov in item.prov]
    assert parts == [(1, PROSE[:87] + " "), (2, PROSE[88:])]


def test_lists_code_and_footnotes():
    sheet = Sheet().prose(50, 200)
    sheet.put(50, 240, "1.").put(68, 240, "Open the gate").put(68, 254, "•").put(80, 254, "slowly")
    sheet.put(50, 268, "2.").put(68, 268, "Wait")
    sheet.put(60, 300, "if full:", "Courier").put(84, 312, "open(gate)  # now", "Courier")
    sheet.put(50, 727, "1", size=5).put(54, 730, "Except on Sundays.", size=8)
    document, _ = read(sheet)
    assert [(item.label, item.marker, item.text) for item in document.texts[1:]] == [
        ("list_item", "1.", "Open the gate"),
        ("list_item", "", "slowly"),
        ("list_item", "2.", "Wait"),
        ("code", None, "if full:\n    open(gate)  # now"),
        ("footnote", None, "1 Except on Sundays."),
    ]
    assert [group.parent.cref for group in document.groups] == ["#/body", "#/texts/1"]


def test_running_headers_and_page_numbers_are_furniture():
    sheet = Sheet()
    for number, topic in enumerate(TOPICS, 11):
        sheet.put(50, 40, f"About {topic}").put(530, 40, str(number)).prose(50, 200)
        sheet.put(250, 770, "Canal Company").showPage()
    document, _ = read(sheet)
    labels = [item.label for item in document.texts]
    assert labels == ["page_header", "page_footer", "text"] * 5


@pytest.mark.parametrize(
    ("y", "font", "pattern"),
    [
        (60, "Helvetica", "Invoice 100{number}"),
        (60, BOLD, "{number} About {topic}"),
        (750, "Helvetica", "{number} See the rules on {topic}."),
    ],
)
def test_content_that_counts_with_the_pages_is_not_furniture(y, font, pattern):
    sheet = Sheet()
    lines = [pattern.format(number=number, topic=topic) for number, topic in enumerate(TOPICS, 1)]
    for line in lines:
        sheet.put(50, y, line, font).prose(50, 200).showPage()
    assert [text for text in texts(sheet) if text != PROSE] == lines


def test_pages_that_hold_one_similar_line_keep_it():
    sheet = Sheet()
    for number in range(1, 6):
        sheet.put(50, 60, f"This is page {number} of the report").showPage()
    assert len(texts(sheet)) == 5


def draw_table(sheet, style, y=300):
    edges = [y - 13 + 18 * index for index in range(len(ROWS) + 1)]
    if style == "striped":
        sheet.setFillGray(0.85)
        for top in edges[:-1:2]:
            for x in XS:
                sheet.rect(x - 5, 800 - top - 18, 140, 18, stroke=0, fill=1)
        sheet.setFillGray(0)
    for at in {"grid": edges, "book": [*edges[:2], edges[-1]]}.get(style, ()):
        sheet.rule(55, at, 475, at)
    for x in (55, 195, 335, 475) if style == "grid" else ():
        sheet.rule(x, edges[0], x, edges[-1])
    return sheet.cells(XS, y, ROWS)


@pytest.mark.parametrize("style", ["grid", "book", "striped", "bare"])
def test_tables_have_cells_a_header_and_a_caption(style):
    sheet = Sheet().prose(50, 200).put(60, 275, "Table 2. Cargo in May").prose(50, 420)
    document, _ = read(draw_table(sheet, style))
    (table,) = document.tables
    assert grid(table) == ROWS
    assert [cell.text for cell in table.data.table_cells if cell.column_header] == ROWS[0]
    assert [item.text for item in document.texts] == [PROSE, "Table 2. Cargo in May", PROSE]
    assert [ref.cref for ref in table.captions] == ["#/texts/1"]


def test_merged_and_wrapped_cells():
    sheet = Sheet()
    for y, x in ((280, 50), (300, 200), (320, 50), (355, 50)):
        sheet.rule(x, y, 500, y)
    for x, y in ((50, 280), (200, 280), (350, 300), (500, 280)):
        sheet.rule(x, y, x, 355)
    sheet.put(55, 294, "Vessel").put(205, 294, "Load").cells((205, 355), 314, [["In", "Out"]])
    sheet.cells((55, 205, 355), 334, [["Otter of the", "timber", "salt"]]).put(55, 346, "Fens")
    (table,) = read(sheet)[0].tables
    assert [(c.text, c.row_span, c.col_span, c.column_header) for c in table.data.table_cells] == [
        ("Vessel", 2, 1, True),
        ("Load", 1, 2, True),
        ("In", 1, 1, True),
        ("Out", 1, 1, True),
        ("Otter of the Fens", 1, 1, False),
        ("timber", 1, 1, False),
        ("salt", 1, 1, False),
    ]


def test_cells_centred_beside_a_wrapped_one_stay_in_its_row():
    sheet = Sheet().cells(XS, 300, ROWS[:3], 20).put(60, 360, "Heron of").put(60, 372, "Ely")
    sheet.cells(XS[1:], 366, [["salt", "240"]]).cells(XS, 392, ROWS[4:])
    assert grid(read(sheet)[0].tables[0]) == [*ROWS[:3], ["Heron of Ely", "salt", "240"], ROWS[4]]


def test_a_header_that_is_repeated_on_each_page_stays_in_its_table():
    sheet = Sheet()
    for topic in TOPICS:
        rows = [ROWS[0], *([f"{name} {topic}", *rest] for name, *rest in ROWS[1:])]
        sheet.cells(XS, 60, rows, 24).showPage()
    assert [grid(table)[0] for table in read(sheet)[0].tables] == [ROWS[0]] * 5


def test_a_contents_list_is_no_table():
    entries = [[f"About {topic}", str(3 * number)] for number, topic in enumerate(TOPICS, 1)]
    assert texts(Sheet().cells((50, 500), 300, entries)) == [" ".join(row) for row in entries]


def test_a_chart_is_no_table_and_keeps_its_labels():
    sheet = Sheet().prose(50, 200).put(60, 450, "Figure 1. Tonnes a month")
    for step in range(5):
        sheet.put(60, 303 + 25 * step, str(400 - 100 * step))
        sheet.rule(90, 300 + 25 * step, 400, 300 + 25 * step)
    for x, month, tonnes in ((120, "May", 260), (220, "June", 140), (320, "July", 330)):
        sheet.rect(x, 400, 40, tonnes / 4)
        sheet.put(x + 10, 412 - tonnes / 4, str(tonnes)).put(x + 10, 415, month)
    data = sheet.getpdfdata()
    document, _ = read(data)
    assert not document.tables and len(document.pictures[0].captions) == 1
    assert {"400", "260", "June"} <= {word for _, text in body(data) for word in text.split()}


def test_a_short_table_between_two_rules():
    rows = [["Otter", "sawn timber"], ["Heron", "coarse salt"]]
    sheet = Sheet().prose(50, 100).cells((55, 150), 165, rows).prose(50, 230)
    sheet.rule(50, 152, 250, 152).rule(50, 190, 250, 190)
    assert [grid(table) for table in read(sheet)[0].tables] == [rows]


def test_headings_in_a_fixed_width_font_and_at_the_foot_of_a_page():
    sheet = Sheet().put(50, 100, "open_gate", "Courier-Bold", 16).prose(50, 130).prose(50, 170)
    sheet.put(50, 770, "Closing the lock", "Helvetica-Bold", 14).showPage()
    headings = [text for label, text in body(sheet.prose(50, 100)) if label == "section_header"]
    assert headings == ["open_gate", "Closing the lock"]
