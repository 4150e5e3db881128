import io

import docx
import pytest
from msoffcrypto.format.ooxml import OOXMLFile
from tests.convert.office_files import element, package, saved, texts, word, workbook
from tests.convert.reading import document as read
from tests.convert.reading import refusal

TEXT = "<w:p><w:r><w:t>Text</w:t></w:r></w:p>"
SPAN = '<w:tcPr><w:gridSpan w:val="999999999"/></w:tcPr>'
WIDE = f"<w:tbl><w:tr><w:tc>{SPAN}{TEXT}</w:tc><w:tc/></w:tr></w:tbl>"
LONG = element("sst", f"<si><t>{'x' * 30_000}</t></si>")


@pytest.mark.parametrize(
    ("name", "make", "options"),
    [
        ("a.docx", lambda: word(" " * 3_000_000), {"max_file_mb": 2}),
        ("a.docx", lambda: word(" " * 3_000_000), {"max_unpacked_mb": 2}),
        ("a.docx", lambda: word("<w:p/>" * 100_000), {"max_file_mb": 2}),
        ("a.docx", lambda: word("<w:sdt>" * 600 + TEXT + "</w:sdt>" * 600), {}),
        ("a.docx", lambda: word("<w:sdt>" * 9000 + TEXT + "</w:sdt>" * 9000), {}),
        ("a.docx", lambda: word(WIDE), {}),
        ("a.xlsx", lambda: workbook("<row><c><v>1</v></c></row>" * 101), {"max_cells": 100}),
        ("a.xlsx", lambda: workbook("<row/>" * 2000), {"max_cells": 100}),
        ("a.xlsx", lambda: workbook(f"<row>{'<c/>' * 100_000}</row>"), {"max_file_mb": 2}),
        (
            "a.xlsx",
            lambda: workbook('<row><c t="s"><v>0</v></c></row>' * 99, sharedStrings=LONG),
            {"max_file_mb": 2},
        ),
    ],
)
def test_past_a_limit_is_too_large(name, make, options):
    assert refusal(name, make(), **options).reason == "too_large"


def test_damage_is_corrupt():
    assert refusal("a.docx", word(TEXT)[:-30]).reason == "corrupt"
    assert refusal("a.docx", word("<w:p>")).reason == "corrupt"


def test_entities_open_no_file(tmp_path):
    (secret := tmp_path / "secret").write_text("secret")
    body = element("w:document", "<w:body><w:p><w:r><w:t>&x;</w:t></w:r></w:p></w:body>")
    main = f'<!DOCTYPE d [<!ENTITY x SYSTEM "{secret.as_uri()}">]>{body}'
    assert refusal("a.docx", package("word/document.xml", main)).reason == "corrupt"


def test_a_password_opens_an_encrypted_file():
    locked = io.BytesIO()
    document = docx.Document()
    document.add_paragraph("Text")
    OOXMLFile(io.BytesIO(saved(document))).encrypt("sesame", locked)
    assert refusal("a.docx", locked.getvalue(), password=["wrong"]).reason == "encrypted"
    assert texts(read("a.docx", locked.getvalue(), password=["sesame"])) == ["Text"]
