import io
import shutil
import sys

import pytest
from docling.datamodel.base_models import ConversionStatus, DocumentStream
from tests.convert.reading import CASES, anchors, converted, refusal, texts
from tests.helpers import zipped

from chunkmill.convert.options import ConvertOptions
from chunkmill.convert.plugin import document_converter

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


def test_includes_open_no_file(tmp_path):
    secret = tmp_path / "secret.tex"
    secret.write_text("classified")
    latex = converted("a.tex", f"\\begin{{document}}Hello \\input{{{secret}}}\\end{{document}}")
    asciidoc = converted("a.adoc", f"= Title\n\nHello\n\ninclude::{secret}[]\n")
    assert all(b"classified" not in result.contents for result in (latex, asciidoc))
    assert all(str(secret) in result.warnings[0] for result in (latex, asciidoc))


def test_latex_with_a_link():
    source = r"\begin{document}See \href{https://example.org}{the chart}.\end{document}"
    assert "the chart" in " ".join(texts("a.tex", source))


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (r"\SI{9}{\kilo\metre\per\hour}", "9 kilometre per hour"),
        (r"\qty[mode=text]{5}{mg}", "5 mg"),
        (r"\SIrange{1}{5}{\percent}", "1 to 5 percent"),
        (r"\si{\milli\litre}", "millilitre"),
        (r"\SI{\dose}{\gram}", "12 gram"),
        (r"\unit[5]{m}", "5 m"),
        (r"\unit[mode=text]{\metre}", "metre"),
        (r"\SI{9}{\gram}{}", "9 gram"),
        (r"\si{\metre}{s}", "metres"),
    ],
)
def test_latex_quantities_keep_their_units(source, shown):
    head = r"\documentclass{article}\newcommand{\dose}{12}"
    page = rf"{head}\begin{{document}}About {source} each.\end{{document}}"
    assert texts("a.tex", page)[-1] == f"About {shown} each."


def test_latex_listings_keep_their_quantities_as_typed():
    page = r"\begin{document}\begin{verbatim}\SI{9}{\gram}\end{verbatim}\end{document}"
    assert texts("a.tex", page) == [r"\SI{9}{\gram}"]


def test_epub_follows_its_spine():
    assert texts("a.epub", zipped(BOOK)) == ["Boats", "Foreword", "Keels"]
    assert anchors("a.epub", zipped(BOOK))["Keels"] == "b/one a.xhtml#k"
    assert "gone.xhtml" in converted("a.epub", zipped(BOOK)).warnings[0]
    locked = {"META-INF/encryption.xml": '<e><CipherReference URI="b/two.xhtml"/></e>'}
    assert refusal("a.epub", zipped(BOOK | locked)).reason == "encrypted"
    assert refusal("a.epub", zipped(BOOK | {"x": "0" * 2**21}), max_file_mb=1).reason == "too_large"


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


def test_docling_does_not_mistake_the_format():
    assert texts("a.tex", "%!TEX root\n\\begin{document}Hello\\end{document}") == ["Hello"]
    assert texts("a.adoc", "BMW makes cars.") == ["BMW makes cars."]
    assert texts("a.txt", 'PATN\nTTL  Buoy,"red",large\n') == ['Buoy,"red",large']


def test_damage_that_docling_finds_is_the_files_fault():
    assert refusal("a.boxnote", "{").reason == "corrupt"
    assert refusal("a.msg", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1").reason == "corrupt"


def test_missing_module_is_not_the_files_fault(monkeypatch):
    monkeypatch.delitem(sys.modules, "chunkmill.convert.stock.restore", raising=False)
    monkeypatch.setitem(sys.modules, "pylatexenc.latex2text", None)
    assert "module (pylatexenc.latex2text). Install it" in refusal("a.tex", "Hello").message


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
