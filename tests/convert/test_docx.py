import io
import zipfile

import pytest
from docling_core.types.doc import DoclingDocument
from tests.convert.office_files import cells, element, header, labelled, relationships, texts, word
from tests.convert.reading import converted
from tests.convert.reading import document as read


def run(text, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r>"


def para(inner, style="", settings=""):
    inner = inner if inner.startswith("<") or not inner else run(inner)
    style = style and f'<w:pStyle w:val="{style}"/>'
    return f"<w:p><w:pPr>{style}{settings}</w:pPr>{inner}</w:p>"


def style(identifier, name, inner=""):
    return f'<w:style w:styleId="{identifier}"><w:name w:val="{name}"/>{inner}</w:style>'


def listed(number, depth=0):
    return f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{number}"/></w:numPr>'


def table(*rows, row_settings=""):
    def cell(inner):
        return f"<w:tc>{inner if inner.startswith('<') else para(inner)}</w:tc>"

    first, *rest = ("".join(map(cell, row)) for row in rows)
    inner = "</w:tr><w:tr>".join([f"<w:trPr>{row_settings}</w:trPr>{first}", *rest])
    return f"<w:tbl><w:tr>{inner}</w:tr></w:tbl>"


def docx(body, **parts):
    return read("a.docx", word(body, **parts))


def test_headings_follow_inheritance_and_outline_levels():
    styles = (
        style("berschrift2", "heading 2")
        + style("Eigen", "Eigen", '<w:basedOn w:val="berschrift2"/>')
        + style("a3", "章", '<w:pPr><w:outlineLvl w:val="0"/></w:pPr>')
        + style("Titel", "Title")
        + style("Loop", "Loop", '<w:basedOn w:val="Loop"/>')
    )
    body = "".join(para(name, name) for name in ("Titel", "a3", "Eigen", "Loop"))
    body += para("Body", "Eigen", '<w:outlineLvl w:val="9"/>') + para("clause " * 60, "Eigen")
    found = [(item.label, item.level) for item in docx(body, styles=styles).texts]
    assert found == [("title", 1), ("section_header", 1), ("section_header", 2), *[("text", 1)] * 3]


def test_large_type_makes_headings_where_no_style_does():
    body = para(run("Report", '<w:sz w:val="48"/>')) + para(
        run("Costs", '<w:b/><w:sz w:val="24"/>')
    )
    body += para("They rose in the second half of the year.") + para(run("Ann Lee", "<w:b/>"))
    found = [(item.label, item.level) for item in docx(body).texts]
    assert found == [("section_header", 1), ("section_header", 2), ("text", 1), ("text", 1)]
    styled = docx(body + para("Annex", "Heading1")).texts
    assert [item.text for item in styled if item.label != "text"] == ["Annex"]


def test_numbers_are_those_that_word_shows():
    formats = [("upperRoman", "Part %1"), ("lowerLetter", "%1.%2)"), ("bullet", "o")]
    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for n, (kind, text) in enumerate(formats)
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride>'
    numbering = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>' + "".join(
        f'<w:num w:numId="{n}"><w:abstractNumId w:val="0"/>{extra}</w:num>'
        for n, extra in ((1, ""), (2, restart))
    )
    steps = [(1, 1), (1, 1), (1, 2), (1, 0), (1, 1), (2, 0), (2, 0)]
    body = para("Scope", "Heading1", listed(1))
    body += "".join(para("item", settings=listed(*step)) for step in steps)
    document = docx(body, numbering=numbering)
    heading, *items = document.texts
    assert heading.text == "Part I Scope"
    markers = [item.marker for item in items]
    assert markers == ["I.a)", "I.b)", "", "Part II", "II.a)", "Part IX", "Part X"]
    assert [group.parent.cref for group in document.groups] == ["#/body", "#/texts/2", "#/texts/4"]


def test_changes_are_accepted_and_hidden_text_left_out():
    body = para(
        run("Pay ") + f"<w:del>{run('ten')}</w:del>", settings="<w:rPr><w:del/></w:rPr>"
    ) + para(
        f"<w:ins>{run('five')}</w:ins>"
        + run("secret", "<w:vanish/>")
        + run("hint", '<w:rStyle w:val="Hint"/>')
        + run(".", '<w:vanish w:val="0"/>')
    )
    body += table(["gone", "too"], ["a", "b"], row_settings="<w:del/>")
    document = docx(body, styles=style("Hint", "Hint", "<w:rPr><w:vanish/></w:rPr>"))
    assert texts(document) == ["Pay five."]
    assert cells(document.tables[0]) == ["a", "b"]


def test_fields_controls_symbols_and_exponents():
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    nested = begin + begin + separate + run("inner") + end + separate + run("Dear") + end
    up = '<w:vertAlign w:val="superscript"/>'
    body = para(nested + f"<w:sdt><w:sdtContent>{run(' Sam')}</w:sdtContent></w:sdt>")
    body += para(run("10") + run("-", up) + run("6", up) + run(" on the 2") + run("nd", up))
    body += para(run("5 ") + '<w:r><w:sym w:font="Symbol" w:char="F06D"/><w:t>m</w:t></w:r>')
    assert texts(docx(body)) == ["Dear Sam", "10^-6 on the 2nd", "5 μm"]


def test_notes_follow_their_reference_and_headers_are_furniture():
    body = para(run("One") + '<w:r><w:footnoteReference w:id="7"/></w:r>') + para("Two")
    document = docx(
        body, footnotes=f'<w:footnote w:id="7">{para("Why")}</w:footnote>', header=para("Draft")
    )
    assert labelled(document) == [
        ("text", "One[1]"),
        ("footnote", "[1] Why"),
        ("text", "Two"),
        ("page_header", "Draft"),
    ]


def test_text_after_a_reference_in_its_run_stays():
    runs = '<w:r><w:commentReference w:id="1"/><w:t>One</w:t><w:footnoteReference w:id="7"/>'
    runs += '<w:t> two</w:t></w:r><w:r><w:footnoteReference w:id="8" w:customMarkFollows="1"/>'
    assert texts(docx(para(runs + "<w:t>*</w:t></w:r>"))) == ["One[1] two[*]"]


def test_a_text_box_is_read_once():
    box = f"<w:drawing><w:txbxContent>{para('Boxed')}</w:txbxContent></w:drawing>"
    both = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    body = para(run("Main") + f"<w:r><mc:AlternateContent>{both}</mc:AlternateContent></w:r>")
    assert texts(docx(body)) == ["Main", "Boxed"]


def test_code_lines_become_one_listing():
    lines = para("if x:", "SourceCode") + para("") + para("    y()", "SourceCode")
    prose = para(run("The parties agree.", '<w:rFonts w:ascii="Courier New"/>'))
    assert labelled(docx(lines + para("Then") + prose)) == [
        ("code", "if x:\n\n    y()"),
        ("text", "Then"),
        ("text", "The parties agree."),
    ]


def test_equations_are_latex():
    x = "<m:r><m:t>x</m:t></m:r>"
    root = f"<m:rad><m:e>{x}</m:e></m:rad>"
    fraction = f"<m:oMath><m:f><m:num>{x}</m:num><m:den>{root}</m:den></m:f></m:oMath>"
    assert labelled(docx(para(fraction) + para(run("Let ") + f"<m:oMath>{x}</m:oMath>"))) == [
        ("formula", r"\frac{x}{\sqrt{x}}"),
        ("text", "Let $x$"),
    ]


def test_merged_and_nested_cells_load_in_docling():
    top = '<w:tcPr><w:vMerge w:val="restart"/></w:tcPr>' + para("Tall")
    rest = "<w:tcPr><w:vMerge/></w:tcPr>" + para("")
    body = table([wide("Wide")], [top, table(["a", "b"], ["c", "d"])], [rest, "e"])
    contents = converted("a.docx", word(body)).contents
    grid = DoclingDocument.model_validate_json(contents).tables[0].data.grid
    assert [[cell.text for cell in row] for row in grid] == [
        ["Wide", "Wide"],
        ["Tall", "a; b\nc; d"],
        ["Tall", "e"],
    ]


YEAR = ["2024", "Port", "Q1", "Q2"]


def wide(text):
    return '<w:tcPr><w:gridSpan w:val="2"/></w:tcPr>' + para(text)


def bold(text):
    return para(run(text, "<w:b/>"))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (table(["Holder", "Wren"], ["Excess", "250"]), []),
        (table([bold("Name"), "Wren", bold("Town"), "Kelby"], [bold("Age"), "4", "", ""]), []),
        (table([bold("Term"), bold("Meaning")], ["a", "b"]), ["Term", "Meaning"]),
        (table(["A", "B"], ["a", "b"], row_settings="<w:tblHeader/>"), ["A", "B"]),
        (table(["Part", "Bay", "Count"], ["saw", "2", "3"]), ["Part", "Bay", "Count"]),
        (table(["Port", "2023", "2024/25"], ["Hull", "2", "3"]), ["Port", "2023", "2024/25"]),
        (table(["Hull", "1299", "2023"], ["Goole", "1826", "2024"]), []),
        (table(["Hull", "east", "2023"], ["Goole", "west", "2024"]), []),
        (table(["Founded", "1998"], *[["Staff", "40"]] * 3), []),
        (table(["", wide("2024")], ["Port", "Q1", "Q2"], ["Hull", "2", "3"]), YEAR),
        (table(["", "2024", ""], ["Port", "Q1", "Q2"], ["Hull", "2", "3"]), YEAR),
        (
            table([wide("Name"), "Post"], ["A", "Lee", "pilot"], ["B", "Ng", "cook"]),
            ["Name", "Post"],
        ),
        (table([wide("Holder")], ["Name", "Wren"], ["Town", "Kelby"]), []),
    ],
)
def test_a_header_is_flagged_only_where_there_is_one(body, expected):
    assert header(docx(body).tables[0]) == expected


def test_captions_go_to_their_table_or_picture():
    picture = '<w:r><w:drawing><a:docPr descr="A duck"/><a:pic/></w:drawing></w:r>'
    body = para(picture) + para("Figure 1", "Caption") + para("Table 1", "Caption")
    document = docx(body + table(["a", "b"], ["c", "d"]))
    assert [(item.text, item.parent.cref) for item in document.texts] == [
        ("A duck", "#/pictures/0"),
        ("Figure 1", "#/pictures/0"),
        ("Table 1", "#/tables/0"),
    ]


def test_text_boxes_on_a_chart_are_read():
    body = para('<w:r><w:drawing><a:chart r:id="chart"/></w:drawing></w:r>')
    shapes = element("a:shapes", "<a:txBody><a:p><a:r><a:t>Peak</a:t></a:r></a:p></a:txBody>")
    data = io.BytesIO(word(body, chart="", shapes=("s.xml", shapes)))
    with zipfile.ZipFile(data, "a") as archive:
        archive.writestr("word/_rels/chart.xml.rels", relationships({"chartUserShapes": "s.xml"}))
    assert texts(read("a.docx", data.getvalue())) == ["Peak"]


def test_smartart_is_an_outline():
    points = '<dgm:pt modelId="0" type="doc"/>' + "".join(
        f'<dgm:pt modelId="{name}"><a:p><a:r><a:t>{name}</a:t></a:r></a:p></dgm:pt>'
        for name in ("Ship", "Test", "Build")
    )
    links = "".join(
        f'<dgm:cxn srcId="{source}" destId="{target}" srcOrd="{order}"/>'
        for source, target, order in (("0", "Ship", 1), ("0", "Build", 0), ("Build", "Test", 0))
    )
    body = para('<w:r><w:drawing><dgm:relIds r:dm="data"/></w:drawing></w:r>')
    assert texts(docx(body, data=points + links)) == ["Build", "Test", "Ship"]


@pytest.mark.parametrize(
    "part",
    [
        ("a.html", "<p>Included</p>"),
        ("a.mht", "Content-Type: text/html\n\n<p>Included</p>"),
        ("a.docx", word(para("Included"))),
    ],
    ids=lambda part: part[0],
)
def test_included_files_are_read(part):
    body = para("Before") + '<w:altChunk r:id="chunk"/>' + para("After")
    assert texts(docx(body, chunk=part)) == ["Before", "Included", "After"]


def test_what_cannot_be_read_is_named():
    sheet = '<w:r><w:object><a:OLEObject ProgID="Excel.Sheet.12"/></w:object></w:r>'
    body = para(run("Text") + sheet) + '<w:altChunk r:id="chunk"/>'
    first, second = converted("a.docx", word(body, chunk=("a.rtf", r"{\rtf1 x}"))).warnings
    assert "Excel.Sheet.12" in first
    assert "a.rtf" in second


def test_strict_files_read_the_same():
    usual, strict = word(para("Title", "Heading1") * 3000), io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(usual)) as source, zipfile.ZipFile(strict, "w") as target:
        for name in source.namelist():
            old = b"schemas.openxmlformats.org/wordprocessingml/2006"
            target.writestr(
                name, source.read(name).replace(old, b"purl.oclc.org/ooxml/wordprocessingml")
            )
    assert read("a.docx", strict.getvalue()) == read("a.docx", usual)
