import json
import random

import pytest
from docling_core.types.doc import DoclingDocument, ImageRef
from PIL import Image
from tests.convert.reading import CASES, converted, refusal, tables, texts
from tests.helpers import zipped

from chunkmill.convert import text
from chunkmill.convert.detect import READERS, detect


@pytest.mark.parametrize(
    ("case", "name", "reader"),
    [
        ("pdf_three_pages.pdf", "a.docx", "pdf"),
        ("pdf_three_pages.pdf", "scan 3.5", "pdf"),
        ("docx_text_box.docx", "a.DOC", "office.docx"),
        ("xlsx_sheet_names.xlsx", "a.csv", "office.xlsx"),
        ("pptx_speaker_notes.pptx", "download", "office.pptx"),
        ("image_photo_of_notice.png", "a.pdf", "image"),
        ("html_sup_sub.html", "a.xls", "html"),
        ("html_sup_sub.html", "a.txt", "html"),
        ("html_sup_sub.html", "a.md", "markdown"),
        ("csv_utf16.csv", "a.xls", "delimited"),
        ("csv_na_and_zeros.csv", "export", "delimited"),
        ("txt_utf16.txt", "README", "text"),
        ("doclingjson_text_inside_picture.json", "a.JSON", "stock:docling_json"),
    ],
)
def test_content_wins_over_a_wrong_name(case, name, reader):
    assert detect(name, (CASES / case).read_bytes()) == reader


def test_web_table_named_xls():
    assert tables("a.xls", "<table><tr><th>a<th>b<tr><td>1<td>2") == [[["*a", "*b"], ["1", "2"]]]


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("~$a.docx", "owner", "unsupported"),
        ("._a.pdf", b"\0\5\x16\7\0\2\0\0", "unsupported"),
        ("a.py", "print(1)", "unsupported"),
        ("a.json", '{"a": 1}', "unsupported"),
        ("a.xml", "<config/>", "unsupported"),
        ("a.key", "-----BEGIN X-----", "unsupported"),
        ("a.jar", zipped({"a.class": "x"}), "unsupported"),
        ("blob", bytes(range(256)), "unsupported"),
        ("a.pdf", "", "empty"),
        ("a.csv", ",,\n,,\n", "empty"),
        ("a.md", "<!-- nothing -->", "empty"),
        ("a.docx", "Access denied", "corrupt"),
        ("a.doc", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1cut", "corrupt"),
        ("a.nxml", "<article><front>", "corrupt"),
        ("a.json", '{"schema_name": "DoclingDocument"', "corrupt"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_refusals(name, data, reason):
    assert refusal(name, data).reason == reason


@pytest.mark.parametrize("extension", READERS)
def test_binary_data_never_becomes_text(extension, monkeypatch):
    monkeypatch.setenv("PATH", "")  # no LibreOffice
    data = random.Random(1).randbytes(3000)
    assert refusal(f"a.{extension}", data).reason in ("corrupt", "unsupported")


def test_size_limit():
    assert "--max-file-mb" in refusal("a.txt", b"x" * 2**21, max_file_mb=1).message


@pytest.mark.parametrize(
    ("error", "reason"), [(ValueError, "corrupt"), (MemoryError, "too_large"), (TypeError, "error")]
)
def test_reader_errors_quote_nothing_under_redaction(monkeypatch, error, reason):
    def fail(data, out):
        raise error("ada@example.org")

    monkeypatch.setattr(text, "read", fail)
    failure = refusal("a.txt", "x", redact=True)
    assert failure.reason == reason
    assert "ada@" not in failure.message


def test_counts_and_a_name_that_is_not_unicode():
    result = converted("caf\udce9.md", "# T\n\nx\n\na|b\n-|-\n1|2")
    assert (result.num_pages, result.num_tables, result.num_doc_elements) == (0, 1, 2)
    assert json.loads(result.contents)["name"] == "caf?"


def test_docling_json_sheds_images_and_keeps_transcripts():
    source = DoclingDocument(name="a")
    source.add_picture(image=ImageRef.from_pil(Image.new("RGB", (9, 9)), dpi=72))
    source.add_text("text", "Spoken", parent=source.add_track())
    data = json.dumps(source.export_to_dict()).encode("utf-8-sig")
    contents = converted("a.json", data).contents
    assert b"base64" not in contents
    assert b"#/tracks" not in contents
    assert "Spoken" in DoclingDocument.model_validate_json(contents).export_to_text()
    assert texts("a.json", data) == ["Spoken"]
