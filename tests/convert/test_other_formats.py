import io
import shutil
import sys
from email.message import EmailMessage

import odfdo
import pytest
from docling.datamodel.base_models import ConversionStatus, DocumentStream
from tests.convert.reading import CASES, anchors, converted, refusal, tables, texts
from tests.helpers import zipped

from chunkmill.convert.options import ConvertOptions
from chunkmill.convert.plugin import document_converter

ARTICLE = """{doctype}<article><front><article-meta><title-group>
<article-title>Tides</article-title></title-group></article-meta></front>
<body><sec><title>Method</title><p>We measured the <italic>harbour</italic> daily{entity}.</p></sec>
</body><sub-article><body><p>The reviewers asked for more stations.</p></body></sub-article>
</article>"""
BOOK = {
    "META-INF/container.xml": '<container><rootfile full-path="b/p.opf"/></container>',
    "b/p.opf": """<package><title>Boats</title><item id="1" href="one%20a.xhtml"/>
        <item id="2" href="two.xhtml"/><item id="3" href="gone.xhtml"/>
        <item id="4" href="c.png" media-type="image/png"/><itemref idref="4"/>
        <itemref idref="2"/><itemref idref="1"/><itemref idref="3"/></package>""",
    "b/c.png": bytes(range(256)),
    "b/one a.xhtml": '<html><head><title/></head><body><h2 id="k">Keels</h2></body></html>',
    "b/two.xhtml": "<html><head><title>Boats</title></head><body>Foreword</body></html>",
}
RTF = r"{\rtf1\ansi Slack water at noon.\par}"


def saved(document):
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def test_jats_gets_back_what_docling_leaves_out():
    found = " | ".join(texts("a.txt", ARTICLE.format(doctype="", entity=" &plusmn;1")))
    assert "daily ±1." in found
    assert found.count("harbour") == 1
    assert found.count("The reviewers asked for more stations.") == 1


def test_entities_and_includes_open_no_file(tmp_path):
    secret = tmp_path / "secret.tex"
    secret.write_text("classified")
    doctype = f'<!DOCTYPE article [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    article = converted("a.nxml", ARTICLE.format(doctype=doctype, entity="&e;"))
    latex = converted("a.tex", f"\\begin{{document}}Hello \\input{{{secret}}}\\end{{document}}")
    asciidoc = converted("a.adoc", f"= Title\n\nHello\n\ninclude::{secret}[]\n")
    assert all(b"classified" not in result.contents for result in (article, latex, asciidoc))
    assert all(str(secret) in result.warnings[0] for result in (latex, asciidoc))


def test_deep_xml_is_too_large():
    deep = ARTICLE.format(doctype="", entity="<b>" * 30 + "</b>" * 30)
    assert refusal("a.nxml", deep, max_depth=20).reason == "too_large"


def test_patents():
    xml = """<?xml version="1.0"?><!DOCTYPE us-patent-grant SYSTEM "us-patent-grant-v44.dtd">
        <us-patent-grant><invention-title>Buoy</invention-title><orgname>Harbour Works</orgname>
        <abstract><p>It floats.</p></abstract></us-patent-grant>"""
    assert {"Buoy", "It floats."} <= set(texts("a.xml", xml))
    assert "Harbour Works" in " ".join(texts("a.xml", xml))
    assert "bulk" in refusal("a.xml", xml * 2).message
    aps = "PATN\nTTL  Buoy\nBSUM\nTBL3 one two\nPAL  It floats\n      well.\n"
    assert texts("a.txt", aps) == ["Buoy", "one two", "It floats well."]


def test_epub_follows_its_spine():
    assert texts("a.epub", zipped(BOOK)) == ["Boats", "Foreword", "Keels"]
    assert anchors("a.epub", zipped(BOOK))["Keels"] == "b/one a.xhtml#k"
    assert "gone.xhtml" in converted("a.epub", zipped(BOOK)).warnings[0]
    locked = {"META-INF/encryption.xml": '<e><CipherReference URI="b/two.xhtml"/></e>'}
    assert refusal("a.epub", zipped(BOOK | locked)).reason == "encrypted"
    assert refusal("a.epub", zipped(BOOK | {"x": "0" * 2**21}), max_file_mb=1).reason == "too_large"


def test_mail():
    inner, message = EmailMessage(), EmailMessage()
    inner["Subject"] = "Earlier"
    inner.set_content("Größe", charset="latin-1")
    message["Subject"], message["To"] = "Café", "crew@example.org"
    message.set_content("plain twin")
    message.add_alternative("<p>See <a href='http://x.test'>the plan</a></p>", subtype="html")
    message.add_attachment(inner)
    message.add_attachment(b"%PDF", maintype="application", subtype="pdf", filename="plan.pdf")
    data = message.as_bytes()
    assert texts("a.eml", data) == [
        "Café",
        "To: crew@example.org",
        "See the plan",
        "Earlier",
        "Größe",
    ]
    assert "plan.pdf" in converted("saved", data).warnings[0]


def test_saved_web_page():
    page = EmailMessage()
    page["From"] = "<Saved by Blink>"
    page.set_content("<h1>Tides</h1>", subtype="html")
    page.add_related("p {}", subtype="css")
    assert texts("a.mhtml", page.as_bytes()) == ["Tides"]


def test_subtitles_keep_speakers_and_times():
    cues = "WEBVTT\n\nNOTE no\n\n1\n00:01.000 --> 00:02.000 align:left\n"
    cues += "<v Pilot>Hard <i>to</i>\nport &amp; hold"
    assert anchors("a.vtt", cues) == {"Pilot: Hard to port & hold": "00:01"}
    assert texts("a.srt", "1\n00:00:01,000 --> 00:00:02,000\nAhoy\n\n") == ["Ahoy"]


@pytest.mark.parametrize(
    "gap", ["\n\n2\n", "\n2\n", "\n \n2\n", "\n\nNOTE no\nmore\n\nname\n", "\n\nNOTE no\n\n"]
)
def test_a_cue_keeps_its_text_after_an_empty_line(gap):
    cues = f"00:01.000 --> 00:02.000\n \nAll\n\nhands{gap}00:03.000 --> 00:04.000\n \n12\n"
    assert texts("a.vtt", cues) == ["All hands", "12"]


def test_opendocument_text_keeps_footnotes():
    source = odfdo.Document("text")
    paragraph = odfdo.Paragraph("The wall is sound.")
    paragraph.insert_note(after="sound.", note_id="n", citation="1", body="Except one corner.")
    source.body.append(paragraph)
    assert texts("a.odt", saved(source)) == ["The wall is sound.", "Except one corner."]


def test_opendocument_text_boxes_follow_their_paragraph():
    source, paragraph = odfdo.Document("text"), odfdo.Paragraph("The wall")
    paragraph.append(odfdo.Frame.text_frame(["Mind", "the gap"]))
    paragraph.append(" is sound.")
    source.body.extend([paragraph, odfdo.Frame.text_frame("On the page"), odfdo.Paragraph("End")])
    expected = ["The wall is sound.", "Mind", "the gap", "On the page", "End"]
    assert texts("a.odt", saved(source)) == expected


def test_docling_does_not_mistake_the_format():
    assert texts("a.tex", "%!TEX root\n\\begin{document}Hello\\end{document}") == ["Hello"]
    assert texts("a.adoc", "BMW makes cars.") == ["BMW makes cars."]
    assert texts("a.txt", 'PATN\nTTL  Buoy,"red",large\n') == ['Buoy,"red",large']


def test_damage_that_docling_finds_is_the_files_fault():
    assert refusal("a.boxnote", "{").reason == "corrupt"
    assert refusal("a.msg", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1").reason == "corrupt"


def test_missing_module_is_not_the_files_fault(monkeypatch):
    monkeypatch.setitem(sys.modules, "pylatexenc.latex2text", None)
    assert "module (pylatexenc.latex2text). Install it" in refusal("a.tex", "Hello").message


def test_opendocument_sheet_is_a_grid():
    source, sheet = odfdo.Document("spreadsheet"), odfdo.Table("Pumps")
    sheet.set_values([["Flows"], ["pump", "flow"], ["east", 11], [], ["west", 22]])
    source.body.clear()
    source.body.append(sheet)
    assert anchors("a.ods", saved(source)) == {"Pumps": "Pumps", "Flows": "Pumps!A1"}
    assert tables("a.ods", saved(source)) == [[["*pump", "*flow"], ["east", "11"], ["west", "22"]]]


def test_calendar():
    event = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nSUMMARY:Boat check\nEND:VEVENT\nEND:VCALENDAR\n"
    assert "Boat check" in texts("a.ics", event)


def test_legacy_office_without_libreoffice(monkeypatch):
    monkeypatch.setattr("docling.backend.docx.drawingml.utils.get_libreoffice_cmd", lambda: None)
    assert "Install it" in refusal("a.rtf", RTF).message


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_legacy_office():
    assert texts("a.doc", RTF) == ["Slack water at noon."]


def test_docling_converter_uses_our_readers():
    converter = document_converter(ConvertOptions())
    for case, words in {
        "html_sup_sub.html": "10^6 cells",
        "docx_footnote_endnote.docx": "Except the north corner.",
        "UPPER_CASE_EXT.PDF": "Tide table for May",
    }.items():
        assert words in converter.convert(CASES / case).document.export_to_text()
    stream = io.BytesIO(b"= Title\n\nHello\n\ninclude::more.adoc[]\n")
    result = converter.convert(DocumentStream(name="a.adoc", stream=stream))
    assert result.status == ConversionStatus.PARTIAL_SUCCESS
    assert "more.adoc" in result.errors[0].error_message
