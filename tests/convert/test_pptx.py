import pytest
from docling_core.types.doc import DoclingDocument
from lxml import etree
from pptx import Presentation
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.oxml.ns import qn
from pptx.util import Pt
from tests.convert.office_files import cells, header, labelled, saved, texts
from tests.convert.reading import converted
from tests.convert.reading import document as read

CONTENT, TITLE_ONLY, BLANK = 1, 5, 6


@pytest.fixture
def deck():
    return Presentation()


def slide(deck, layout=BLANK):
    return deck.slides.add_slide(deck.slide_layouts[layout])


def text_box(shapes, text, *box):
    shape = shapes.add_textbox(*map(Pt, box))
    shape.text = text
    return shape


def box(item):
    edges = item.prov[0].bbox
    return edges.l, edges.t, edges.r, edges.b


def test_each_slide_is_a_page_with_its_title_and_notes(deck):
    first = slide(deck, CONTENT)
    first.shapes.title.text, first.placeholders[1].text = "Roof", "Slates"
    first.notes_slide.notes_text_frame.text = "Scaffold on Thursday"
    slide(deck, TITLE_ONLY).shapes.title.text = "Questions"
    document = read("a.pptx", saved(deck))
    assert labelled(document) == [
        ("section_header", "Roof"),
        ("list_item", "Slates"),
        ("text", "Scaffold on Thursday"),
        ("section_header", "Questions"),
    ]
    assert [item.prov[0].page_no for item in document.texts] == [1, 1, 1, 2]
    title = first.shapes.title  # python-pptx works out the inherited position too
    edges = title.left, title.top, title.left + title.width, title.top + title.height
    assert box(document.texts[0]) == pytest.approx([emu / 12700 for emu in edges], abs=0.01)
    loaded = DoclingDocument.model_validate_json(converted("a.pptx", saved(deck)).contents)
    assert [page.size.width for page in loaded.pages.values()] == [720, 720]


def test_groups_and_rotation_move_boxes(deck):
    shapes = slide(deck).shapes
    group = shapes.add_group_shape()
    text_box(group.shapes, "Grouped", 0, 0, 50, 20)
    group.left, group.top, group.width, group.height = map(Pt, (100, 10, 100, 40))
    text_box(shapes, "Turned", 100, 300, 100, 20).rotation = 90
    boxes = list(map(box, read("a.pptx", saved(deck)).texts))
    assert boxes == [(100, 10, 200, 50), (140, 260, 160, 360)]


def test_cards_are_read_one_by_one_without_hidden_shapes(deck):
    shapes = slide(deck).shapes
    for text, left, top in [("B2", 300, 130), ("A1", 0, 100), ("B1", 300, 100), ("A2", 0, 130)]:
        text_box(shapes, text, left, top, 200, 28)
    text_box(shapes, "Lead", 0, 10, 600, 30)
    text_box(shapes, "Hidden", 0, 400, 60, 30).element[0][0].set("hidden", "1")
    assert texts(read("a.pptx", saved(deck))) == ["Lead", "A1", "A2", "B1", "B2"]


def test_lists_are_numbered_by_level(deck):
    frame = text_box(slide(deck).shapes, "a\nb\nc\nd", 0, 0, 99, 99).text_frame
    for paragraph, level in zip(frame.paragraphs, (0, 1, 0, 1), strict=True):
        paragraph.level = level
        kind = "alphaLcParenR" if level else "arabicPeriod"
        etree.SubElement(paragraph._p.pPr, qn("a:buAutoNum"), type=kind)
    assert [item.marker for item in read("a.pptx", saved(deck)).texts] == ["1.", "a)", "2.", "a)"]


def test_tables_keep_merged_cells(deck):
    table = slide(deck).shapes.add_table(2, 2, 0, 0, Pt(99), Pt(99)).table
    table.cell(0, 0).merge(table.cell(0, 1))
    table.cell(0, 0).text, table.cell(1, 0).text, table.cell(1, 1).text = "Both", "a", "b"
    [table] = read("a.pptx", saved(deck)).tables
    assert (cells(table), header(table)) == (["Both", "a", "b"], ["Both"])
    assert table.data.table_cells[0].col_span == 2


def test_charts_become_tables(deck):
    shares = CategoryChartData(number_format="0%")
    shares.categories = ["Plums", "Pears"]
    shares.add_series("Share", (0.61, 0.39))
    points = XyChartData()
    points.add_series("Load").add_data_point(1.5, 7)
    for kind, data in ((XL_CHART_TYPE.PIE, shares), (XL_CHART_TYPE.XY_SCATTER, points)):
        chart = slide(deck).shapes.add_chart(kind, 0, 0, Pt(99), Pt(99), data).chart
    chart.chart_title.text_frame.text = "Trial"
    document = read("a.pptx", saved(deck))
    expected = [["Share", "Plums", "61%", "Pears", "39%"], ["Load", "1.5", "7"]]
    assert list(map(cells, document.tables)) == expected
    assert labelled(document) == [("caption", "Trial")]


def test_each_category_names_its_group(deck):
    data = CategoryChartData()
    north = data.add_category("North")
    for port in ("Hull", "Leith"):
        north.add_sub_category(port)
    data.add_series("Calls", (4, 5))
    slide(deck).shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, 0, 0, Pt(99), Pt(99), data)
    [table] = read("a.pptx", saved(deck)).tables
    assert cells(table) == ["Calls", "North Hull", "4", "North Leith", "5"]


def test_a_field_that_was_never_filled_in_is_no_text(deck):
    notes = slide(deck, TITLE_ONLY).notes_slide.notes_text_frame
    notes.text = "Scaffold\n<number>"
    run = notes.paragraphs[1].runs[0]._r
    run.tag = run.tag.removesuffix("r") + "fld"
    assert labelled(read("a.pptx", saved(deck))) == [("text", "Scaffold")]
