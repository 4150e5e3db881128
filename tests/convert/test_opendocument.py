import pytest
from docling_core.types.doc import DoclingDocument
from tests.convert.reading import anchors, converted, document, labelled, refusal, tables, texts
from tests.helpers import zipped

PREFIXES = {name: name for name in ("office", "text", "table", "style", "presentation")}
PREFIXES |= {"draw": "drawing", "svg": "svg-compatible"}
NAMESPACES = 'xmlns:x="http://www.w3.org/1999/xlink" ' + " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in PREFIXES.items()
)


def content(kind, body, styles=""):
    styles = f"<office:automatic-styles>{styles}</office:automatic-styles>"
    body = f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    return f"<office:document-content {NAMESPACES}>{styles}{body}</office:document-content>"


def file(kind, body, styles="", **objects):
    members = {f"{name}/content.xml": xml for name, xml in objects.items()}
    members["mimetype"] = f"application/vnd.oasis.opendocument.{kind}-template"
    return zipped(members | {"content.xml": content(kind, body, styles)})


def p(text):
    return f"<text:p>{text}</text:p>"


def table(*rows, settings=""):
    cells = ("".join(f"<table:table-cell>{p(t)}</table:table-cell>" for t in row) for row in rows)
    inner = "".join(f"<table:table-row>{row}</table:table-row>" for row in cells)
    return f"<table:table {settings}>{inner}</table:table>"


def box(text, settings=""):
    return f"<draw:frame {settings}><draw:text-box>{p(text)}</draw:text-box></draw:frame>"


def embedded(name):
    return f'<draw:frame><draw:object x:href="./{name}"/><draw:image/></draw:frame>'


def test_notes_comments_and_boxes_follow_their_paragraph():
    note = f"<text:note-citation>1</text:note-citation><text:note-body>{p('Why')}</text:note-body>"
    remark = f"<office:annotation><creator>Pilot</creator>{p('Sure?')}</office:annotation>"
    body = p(f"The wall{box('Mind')}<text:s/>holds.<text:note>{note}</text:note>{remark}")
    assert labelled("a.ott", file("text", body + box("On the page"))) == [
        ("text", "The wall holds.[1]"),
        ("text", "Mind"),
        ("footnote", "[1] Why"),
        ("footnote", "Comment (Pilot): Sure?"),
        ("text", "On the page"),
    ]


def test_styles_hide_and_raise_text():
    looks = {"gone": 'text:display="none"', "up": 'style:text-position="super 58%"'}
    styles = "".join(
        f'<style:style style:name="{name}"><style:text-properties {look}/></style:style>'
        for name, look in looks.items()
    )
    body = f"<text:tracked-changes>{p('deleted')}</text:tracked-changes>"
    body += p("10" + "".join(f'<text:span text:style-name="{n}">6</text:span>' for n in looks))
    assert texts("a.odt", file("text", body, styles)) == ["10^6"]


def test_headings_in_lists_are_headings_and_numbers_go_on():
    rules = "".join(
        f'<text:list-level-style-number text:level="{n}" style:num-format="{kind}"'
        f' text:display-levels="{n}" style:num-suffix=")"/>'
        for n, kind in ((1, "I"), (2, "a"))
    )

    def listed(inner, settings='text:style-name="L" text:continue-numbering="true"'):
        return f"<text:list {settings}><text:list-item>{inner}</text:list-item></text:list>"

    body = listed("<text:h>Scope</text:h>") + p("Text") + listed(listed(p("one"), ""))
    body += listed("<text:h>Terms</text:h>") + listed(p("anew"), 'text:style-name="L"')
    styles = f'<text:list-style style:name="L">{rules}</text:list-style>'
    found = document("a.odt", file("text", body, styles)).texts
    assert [(item.marker, item.text) for item in found] == [
        (None, "I) Scope"),
        (None, "Text"),
        ("I.a)", "one"),
        (None, "II) Terms"),
        ("I)", "anew"),
    ]


def test_formulas_charts_and_other_objects():
    rows = table(["", "Boats"], ["45331", "4"], ["x", "NaN"])
    axis = '<axis axis-type="date"/>'
    chart = content("chart", f"<chart><title>{p('Moorings')}</title>{axis}{rows}</chart>")
    formula = "<math><msqrt><mi>x</mi></msqrt></math>"
    body = p(f"Take {embedded('f')}.") + p(embedded("c")) + p(embedded("s"))
    data = file("text", body, f=formula, c=chart, s=content("spreadsheet", rows))
    assert texts("a.odt", data) == [r"Take $\sqrt{x}$.", "Moorings"]
    assert tables("a.odt", data) == [[["", "*Boats"], ["2024-02-09", "4"], ["x", ""]]]
    assert "embedded OpenDocument object" in converted("a.odt", data).warnings[0]


def test_slides_are_pages_with_boxes():
    place = 'svg:x="1in" svg:y="{}in" svg:width="2in" svg:height="72pt"'
    slide = box("Lower", place.format(4)) + box("Upper", place.format(2))
    slide += box("Tides", 'presentation:class="title"') + box("7", 'presentation:class="footer"')
    slide += f"<presentation:notes>{box('Speak up')}</presentation:notes>"
    data = file("presentation", f"<draw:page/><draw:page>{slide}</draw:page>")
    read = DoclingDocument.model_validate_json(converted("a.otp", data).contents)
    assert [item.text for item in read.texts] == ["Tides", "Upper", "Lower", "Speak up"]
    assert read.texts[1].prov[0].page_no == 2
    assert read.texts[1].prov[0].bbox.as_tuple() == (72, 144, 216, 216)


def test_a_sheet_is_a_grid():
    note = f"11</text:p><office:annotation>{p('Low')}</office:annotation><text:p>"
    rows = ["Flows"], ["pump", "flow"], ["east", note], [], ["west", "22"]
    data = file("spreadsheet", table(*rows, settings='table:name="P"') + table([""]))
    assert anchors("a.ods", data) == {"P": "P", "Flows": "P!A1", "Comment: Low": "P!B3"}
    assert tables("a.ods", data) == [[["*pump", "*flow"], ["east", "11"], ["west", "22"]]]


def test_content_without_a_body_is_corrupt():
    assert refusal("a.odt", zipped({"content.xml": "<a><b/></a>"})).reason == "corrupt"


@pytest.mark.parametrize("kind", ["text", "spreadsheet"])
def test_repeated_rows_count_towards_the_limit(kind):
    rows = table(["a", "b"]).replace("row>", 'row table:number-rows-repeated="999999999">', 1)
    assert refusal("a", file(kind, rows)).reason == "too_large"
