import json
import subprocess
import sys

import pytest
from docling_core.types.doc import (
    BoundingBox,
    DoclingDocument,
    GraphCell,
    GraphData,
    ImageRef,
    ProvenanceItem,
    TableCell,
    TableData,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import chunkmill.redact
from chunkmill.convert import route
from chunkmill.convert.options import ConvertOptions
from chunkmill.errors import UsageError
from chunkmill.redact import check, patterns, redact
from chunkmill.redact.spans import replace

OPTIONS = ConvertOptions(redact=True)
EMAIL = "jane.doe@example.org"


def scrub(text):
    return replace(text, patterns.find(text))


def redacted(document, options=OPTIONS):
    contents, _ = redact(json.dumps(document.export_to_dict()).encode(), [], options)
    return DoclingDocument.model_validate_json(contents), contents.decode()


@pytest.mark.parametrize(
    ("template", "kind", "values"),
    [
        ("Write to {}.", "EMAIL_ADDRESS", [EMAIL, "o'neil+x@mail.corp", "zoë@bücher.example"]),
        ("https://example.org/?to={}&n=1", "EMAIL_ADDRESS", [EMAIL, "jane%40example.org"]),
        ("请发到{}谢谢", "EMAIL_ADDRESS", [EMAIL, "jane\u200b.doe＠example.org"]),
        ("Try {}, then.", "PHONE_NUMBER", ["+44 7700 900123", "(415) 555-2671", "415.555.2671"]),
        ("Try ({}) then.", "PHONE_NUMBER", ["020 7946 0958", "01 99 00 12 34", "+4930901820"]),
        ("Try {} 2024", "PHONE_NUMBER", ["+1 415 555 2671", "1-415-555-2671 x12"]),
        ("Tel. {} (9-5)", "PHONE_NUMBER", ["4155552671", "555-0142", "+1.4155552671"]),
        ("电话：{}。", "PHONE_NUMBER", ["13812345678", "０３‐１２３４‐５６７８"]),
        ("In 2024 {} 12/27", "CREDIT_CARD", ["4111 1111 1111 1111", "3782 822463 10005"]),
        ("{}", "CREDIT_CARD", ["2223003122003222", "5555\xa05555\xa05555\xa04444"]),
        ("Card no. {}", "CREDIT_CARD", ["4111 1111 1111 1112"]),
        ("To {} BIC X", "IBAN_CODE", ["DE89 3704 0044 0532 0130 00", "BE68 5390 0754 7034"]),
        ("To {} by May", "IBAN_CODE", ["gb82west12345698765432", "NL91ABNA0417164300"]),
        ("IBAN: {}", "IBAN_CODE", ["DE00 3704 0044 0532 0130 00"]),
        ("Has {}.", "NATIONAL_ID", ["123-45-6789", "AB 12 34 56 C", "12345678Z", "131052-308T"]),
        ("Passport number: {}", "NATIONAL_ID", ["X1234567", "533380006"]),
        ("CPF {}", "NATIONAL_ID", ["123.456.789-09"]),
        ("From {}:443", "IP_ADDRESS", ["203.0.113.7", "10.0.0.1", "8.8.8.8"]),
        ("From {}.", "IP_ADDRESS", ["2001:db8::8a2e:370:7334", "fe80::1", "192.168.1.20"]),
    ],
)
def test_values_become_placeholders(template, kind, values):
    for value in values:
        assert scrub(template.format(value)) == template.format(f"<{kind}>")


@pytest.mark.parametrize(
    "text",
    [
        "Shipped 2024-02-09 10:15, or 09.02.2024 10:15",
        "Order 4155552671 at 1712345678901",
        "pi is 3.141592653589793, not 0.4111111111111111 or +2.036243727",
        "ISBN 978-0-306-40615-7, total 1,250,000.50",
        "Mobile revenue 12500000, phone 12500.50, mean 4551.950730698041",
        "4.1.2.3 Scope",
        "See section 4.1.2.3 of version 120.0.60.99, OID 1.3.6.1.4.1",
        "Bind 127.0.0.1 or 0.0.0.0, mask 255.255.255.0",
        "std::fs, dead::beef, items[1::2]",
        "icon@2x.png, left-pad@1.3.0, @decorator.name",
        "550e8400-e29b-41d4-a716-446655440000",
    ],
)
def test_look_alikes_stay(text):
    assert scrub(text) == text


def test_no_field_of_a_stock_document_keeps_a_value():
    document = DoclingDocument(name="letter")
    document.add_heading(f"About {EMAIL}")
    document.add_text("text", "Write to us", hyperlink="mailto:sales%40example.org")
    document.add_text("text", "Our site", hyperlink="https://example.org/about")
    document.add_text("text", "A list", orig=f"- A list for {EMAIL}")
    document.add_group(name=f"sheet: {EMAIL}")
    cell = {
        f"{end}_{axis}_offset_idx": int(end == "end")
        for end in ("start", "end")
        for axis in ("row", "col")
    }
    data = TableData(num_rows=1, num_cols=1, table_cells=[TableCell(text=EMAIL, **cell)])
    document.add_table(data)
    document.add_picture(image=ImageRef.from_pil(Image.new("RGB", (2, 2)), dpi=72))
    pair = [("key", "Phone"), ("value", "4155552671")]
    cells = [GraphCell(label=k, cell_id=i, text=t, orig=t) for i, (k, t) in enumerate(pair)]
    document.add_key_values(GraphData(cells=cells))
    tree = document.export_to_dict()
    tree["pictures"][0]["meta"] = {
        "description": {"text": EMAIL},
        "a__b": {EMAIL: {"label": EMAIL}},
    }
    tree["locators"] = {
        "#/texts/0": {"anchor": "#about-janedoeexampleorg"},
        "#/texts/1": {"anchor": "#contact", "sheet": EMAIL},
    }
    contents, warnings = redact(json.dumps(tree).encode(), [f"Skipped {EMAIL}"], OPTIONS)
    for secret in (b"jane", b"sales", b"4155552671", b"base64"):
        assert secret not in contents
    assert warnings == ["Skipped <EMAIL_ADDRESS>"]
    assert json.loads(contents)["locators"]["#/texts/1"]["anchor"] == "#contact"
    loaded = DoclingDocument.model_validate_json(contents)
    assert loaded.texts[0].orig == "About <EMAIL_ADDRESS>"
    assert str(loaded.texts[2].hyperlink) == "https://example.org/about"
    assert loaded.tables[0].data.grid[0][0].text == "<EMAIL_ADDRESS>"


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        (["Mail ", "ja", "ne.doe@example.org", " now"], ["Mail ", "<EMAIL_ADDRESS>", "", " now"]),
        (["Mail", "jane.doe", "@example.org", "."], ["Mail", "<EMAIL_ADDRESS>", "", "."]),
        (["Mail", "jane.", "doe@example.org"], ["Mail", "<EMAIL_ADDRESS>", ""]),
        (["Mail", EMAIL, "now"], ["Mail", "<EMAIL_ADDRESS>", "now"]),
        (["Pay 4111 1111", "1111 1111 now"], ["Pay <CREDIT_CARD>", " now"]),
    ],
)
def test_values_split_over_inline_runs(runs, expected):
    document = DoclingDocument(name="runs")
    group = document.add_inline_group()
    for run in runs:
        document.add_text("text", run, parent=group)
    result, _ = redacted(document)
    assert [item.text for item in result.texts] == expected
    assert [item.orig for item in result.texts] == expected


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([EMAIL, "+44 20 7946 0958", "word", "é"]), min_size=1), st.data())
def test_charspans_still_divide_the_text(words, data):
    text = ", ".join(words)
    cut = data.draw(st.integers(0, len(text)))
    document = DoclingDocument(name="pages")
    box = BoundingBox(l=0, t=0, r=1, b=1)
    item = document.add_text("text", f"{text} one|two {text}")
    edges = [0, cut, len(text) + 5, len(item.text)]
    item.prov = [
        ProvenanceItem(page_no=n, bbox=box, charspan=edges[n - 1 : n + 1]) for n in (1, 2, 3)
    ]
    item = redacted(document)[0].texts[0]
    first, second, third = (item.text[slice(*prov.charspan)] for prov in item.prov)
    assert first + second == f"{scrub(text)} one|"
    assert third == f"two {scrub(text)}"
    assert first.count("<") == first.count(">")


def test_headers_label_a_table_and_found_values_spread():
    page = """<table><tr><th>Order</th><th>homePhone</th><th>SSN</th></tr>
    <tr><td>4155550000</td><td>4155552671</td><td>536904399</td></tr></table>
    <p>Seen again: 4155552671.</p>"""
    document = json.loads(route.convert("a.html", page.encode(), OPTIONS).contents)
    row = [cell["text"] for cell in document["tables"][0]["data"]["table_cells"][3:]]
    assert row == ["4155550000", "<PHONE_NUMBER>", "<NATIONAL_ID>"]
    assert document["texts"][0]["text"] == "Seen again: <PHONE_NUMBER>."


def test_it_opens_no_connection_and_prints_nothing():
    script = """if True:
        import logging, sys
        def refuse(event, _):
            if event in ("socket.connect", "socket.getaddrinfo"):
                print(event)
                raise OSError
        sys.addaudithook(refuse)
        from chunkmill.redact import patterns
        logging.basicConfig(level="DEBUG")
        print(len(patterns.find("a@example.org, 4111111111111111, NL91ABNA0417164300, 12345678Z")))
    """
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("4\n", "")


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(chunkmill.redact, "find_spec", lambda _: None)
    with pytest.raises(UsageError, match=r"chunkmill\[redact\]"):
        check(OPTIONS)


def test_a_missing_model_is_refused(tmp_path):
    with pytest.raises(UsageError, match="--redact-names"):
        check(ConvertOptions(redact=True, redact_names=str(tmp_path)))


def test_names_go_from_long_texts_and_links():
    pytest.importorskip("torch")
    document = DoclingDocument(name="minutes")
    document.add_text("text", "The roof was fixed. " * 150 + "Maria Fernandez signed in Paris.")
    document.add_text("text", "Profile", hyperlink="https://example.org/in/maria-fernandez")
    options = ConvertOptions(redact=True, redact_names="dslim/bert-base-NER")
    result, contents = redacted(document, options)
    assert result.texts[0].text.endswith("fixed. <PERSON> signed in Paris.")
    assert "fernandez" not in contents.lower()
