import io

import pytest
import xlsxwriter
from docling_core.types.doc import DoclingDocument
from tests.convert.office_files import cells, element, texts, workbook
from tests.convert.reading import converted, refusal
from tests.convert.reading import document as read

from chunkmill.convert.office.formats import formatter


@pytest.mark.parametrize(
    ("code", "value", "shown"),
    [
        ("General", 1.1 + 2.2, "3.3"),
        ("General", 0.00001, "0.00001"),
        ("General", 123456789012345, "123456789012345"),
        ("0.00", 2.675, "2.68"),
        ("0", 2.5, "3"),
        ("0.0", -0.01, "0.0"),
        ("#.##", 0.5, ".5"),
        ("00000", 42, "00042"),
        ("0.00%", 0.0425, "4.25%"),
        ('"£"#,##0.00', -1250.5, "-£1,250.50"),
        (r"#,##0.00\ [$€-407]", 1250.5, "1,250.50 €"),
        ("#,##0;[Red](#,##0)", -1234, "(1,234)"),
        ('_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', 0, "$-"),
        ('0.0,,"M"', 12_345_678, "12.3M"),
        ('[>=1000]0,"k";0', -5, "-5"),
        ("[<=9999999]###-####;(###) ###-####", 4155552671, "(415) 555-2671"),
        ("000-00-0000", 12345678, "012-34-5678"),
        ("0.00E+00", 0.00012345, "1.23E-04"),
        ("##0.0E+0", 12345, "12.3E+3"),
        ("# ?/?", 1.75, "1 3/4"),
        ('General" kg"', 3.5, "3.5 kg"),
        ("0.00 USD", 5, "5.00 USD"),
        (";;;", 7, ""),
        ("dd/mm/yyyy hh:mm", 45331.75, "09/02/2024 18:00"),
        ("[$-409]dddd, mmmm d, yyyy;@", 45331, "Friday, February 9, 2024"),
        ('yyyy"年"m"月"d"日"', 45331, "2024年2月9日"),
        ("h:mm AM/PM", 0.5, "12:00 PM"),
        ("[h]:mm:ss", 1.5, "36:00:00"),
        ("mm:ss.00", 61.25 / 86400, "01:01.25"),
        ("yyyy-mm-dd", 1, "1900-01-01"),
        ("yyyy-mm-dd", 1e9, "1000000000"),
    ],
)
def test_values_read_as_the_sheet_shows_them(code, value, shown):
    assert formatter(code)(value) == shown


@pytest.mark.parametrize("inline", [False, True])
def test_text_reads_as_the_sheet_shows_it(inline):
    codes = ['"ID-"@', '0;-0;0;@" (est.)"', "_(0_);_(0_);_(0_);_(@_)", '0" @ home"', "@"]
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"constant_memory": inline}) as book:
        sheet = book.add_worksheet()
        for row in (0, 1):
            for column, code in enumerate(codes):
                sheet.write(row, column, "A7", book.add_format({"num_format": code}))
    found = read("a.xlsx", buffer.getvalue()).tables[0].data.table_cells
    assert [cell.text for cell in found[5:]] == ["ID-A7", "A7 (est.)", "A7", "A7", "A7"]


def test_sheets_are_pages_with_their_drawings():
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"date_1904": True}) as book:
        stock, hidden, _ = map(book.add_worksheet, ("Stock", "Old", "Empty"))
        stock.write_row("A1", ["tool", "count", "bought", "sharp"])
        stock.write_row("A2", ["saw", 3, None, True])
        stock.write("C2", 43869, book.add_format({"num_format": 14}))
        stock.insert_textbox("F5", "Counted twice")
        stock.write_comment("B2", "One is on loan")
        hidden.write("A1", "obsolete")
        hidden.hide()
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"categories": "=Stock!$A$2:$A$2", "values": "=Stock!$B$2:$B$2"})
        book.add_chartsheet("Plot").set_chart(chart)
    document = read("a.xlsx", buffer.getvalue())
    assert texts(document) == ["Stock", "Counted twice", "Comment: One is on loan", "Plot"]
    assert cells(document.tables[0])[4:] == ["saw", "3", "2024-02-09", "TRUE"]
    assert cells(document.tables[1]) == ["saw", "3"]
    assert [item.prov[0].page_no for item in document.tables] == [1, 3]
    assert document.locators["#/texts/1"].anchor == "Stock!F5"
    loaded = DoclingDocument.model_validate_json(converted("a.xlsx", buffer.getvalue()).contents)
    assert [group.name for group in loaded.groups] == ["Stock", "Empty", "Plot"]


def test_formulas_without_a_value_show_their_text():
    rows = (
        '<row><c t="inlineStr"><is><t>n</t></is></c><c t="str"><f>"x"</f><v>x</v></c></row>'
        '<row><c><v>1</v></c><c><f t="shared" si="0">A2*$A$2</f><v/></c></row>'
        '<row><c><v>2</v></c><c><f t="shared" si="0"/></c><c t="str"><f>""</f><v/></c></row>'
    )
    [table] = read("a.xlsx", workbook(rows)).tables
    assert cells(table) == ["n", "x", "1", "=A2*$A$2", "2", "=A3*$A$2"]


def test_a_zero_that_stands_in_for_a_result_is_not_a_value():
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", [0, 4, "=A1+B1"])
        sheet.write_formula("D1", "=B1*2", value=8)
    assert cells(read("a.xlsx", buffer.getvalue()).tables[0]) == ["0", "4", "=A1+B1", "8"]


def test_strings_lose_escapes_and_phonetic_guides():
    raised = '<rPr><vertAlign val="superscript"/></rPr>'
    strings = f"<si><r><t>m</t></r><r>{raised}<t>2</t></r></si>"
    strings += "<si><t>東京_x000D_</t><rPh><t>トウキョウ</t></rPh></si>"
    rows = '<row><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row>' * 2
    [table] = read("a.xlsx", workbook(rows, sharedStrings=element("sst", strings))).tables
    assert cells(table)[:2] == ["m^2", "東京"]


def test_a_long_sheet_with_inflated_dimensions_is_read_whole():
    rows = "".join(f'<row r="{n}"><c><v>{n}</v></c><c><v>0</v></c></row>' for n in range(1, 9001))
    rows += '<row r="1048576"><c r="XFD1048576" s="1"/></row>'
    [table] = read("a.xlsx", workbook(rows)).tables
    assert cells(table)[::2] == [str(n) for n in range(1, 9001)]


def test_a_workbook_of_empty_sheets_is_empty():
    assert refusal("a.xlsx", workbook("")).reason == "empty"
