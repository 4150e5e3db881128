from email.message import EmailMessage

from docling_core.types.doc import DoclingDocument
from tests.convert.office_files import word
from tests.convert.outlook_files import compound, folder
from tests.convert.reading import CASES, anchors, converted, document, tables, texts


def mail(**files):
    message = EmailMessage()
    message["Subject"] = "Plans"
    message.set_content("See these.")
    for name, data in files.items():
        message.add_attachment(data, "application", "octet-stream", filename=name.replace("_", "."))
    return message


def test_alternatives_and_forwarded_messages():
    inner, message = EmailMessage(), EmailMessage()
    inner["Subject"] = "Earlier"
    inner.set_content("Größe", charset="latin-1")
    message["Subject"], message["To"] = "Café", "crew@example.org"
    message.set_content("plain twin")
    message.add_alternative("<h1>News</h1><a href='http://x.test'>The plan</a>", subtype="html")
    message.add_attachment(inner)
    message.add_attachment("+ fixed", filename="a.patch")
    assert [(item.label[0], item.text) for item in document("saved", message.as_bytes()).texts] == [
        ("t", "Café"),
        ("t", "To: crew@example.org"),
        ("s", "News"),
        ("t", "The plan"),
        ("s", "Earlier"),
        ("t", "Größe"),
        ("s", "a.patch"),
        ("t", "+ fixed"),
    ]


def test_attached_documents_are_read_under_their_names():
    title = '<w:p><w:pPr><w:pStyle w:val="Title"/></w:pPr><w:r><w:t>Rota</w:t></w:r></w:p>'
    pdf = (CASES / "UPPER_CASE_EXT.PDF").read_bytes()
    data = mail(a_docx=word(title), b_csv=b"port,m\nHull,7", c_pdf=pdf).as_bytes()
    read = DoclingDocument.model_validate_json((result := converted("a.eml", data)).contents)
    assert [(item.text, item.level) for item in read.texts[2:5]] == [
        ("a.docx", 1),
        ("Rota", 2),
        ("b.csv", 1),
    ]
    assert tables("a.eml", data) == [[["*port", "*m"], ["Hull", "7"]]]
    assert anchors("a.eml", data)[read.texts[-1].text] == "c.pdf, page 1"
    assert not (result.warnings or read.pages or read.texts[-1].prov)


def test_each_unread_attachment_is_named():
    data = mail(plan_pdf=b"%PDF-1.4", tool_exe=b"MZ\0\1").as_bytes()
    first, second = converted("a.eml", data).warnings
    assert "plan.pdf" in first
    assert "tool.exe" in second


def test_flowed_lines_are_joined():
    head = "MIME-Version: 1.0\nContent-Type: text/plain; format=flowed; delsp=yes\n\n"
    assert texts("a.eml", f"{head}har \nbour\n-- \nCrew") == ["harbour\n-- \nCrew"]


def test_an_invitation_gives_its_place():
    event = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nLOCATION:Quay 4\nEND:VEVENT\nEND:VCALENDAR\n"
    (message := mail()).add_alternative(event, subtype="calendar")
    found = " ".join(texts("a.eml", message.as_bytes()))
    assert "See these." in found
    assert "Quay 4" in found


def test_saved_web_page():
    page = EmailMessage()
    page["From"] = "<Saved by Blink>"
    page.set_content("<h1>Tides</h1>", subtype="html")
    page.add_related("p {}", subtype="css")
    assert texts("a.mhtml", page.as_bytes()) == ["Tides"]


def test_outlook_with_attachments():
    forwarded = folder(24, [(0x0017, 1)], p0037="Earlier", p1000="Größe")
    folders = {
        "__recip_version1.0_#00000000": folder(8, [(0x0C15, 2)], p3001="Crew", p3003="c@x.test"),
        "__recip_version1.0_#00000001": folder(8, [(0x0C15, 3)], p3001="Blind copy"),
        "__attach_version1.0_#00000000": folder(8, p3707="a.txt", p3701=b"Ropes"),
        "__attach_version1.0_#00000001": folder(8, [], {"__substg1.0_3701000D": forwarded}),
        "__attach_version1.0_#00000002": folder(8, p3704="TOOL.EXE", p3701=b"MZ\0\1"),
    }
    sender = {"p0C1A": "Harbour Office", "p0C1F": "/O=PORT/CN=OFFICE"}
    sent = [(0x0039, 116444736000000000)]
    data = compound(folder(32, sent, folders, p0037="Plans", p1013=b"<p>Hello</p>", **sender))
    assert texts("a.msg", data) == [
        "Plans",
        "From: Harbour Office\nCc: Crew <c@x.test>\nDate: Thu, 01 Jan 1970 00:00:00 +0000",
        "Hello",
        "a.txt",
        "Ropes",
        "Earlier",
        "Größe",
    ]
    [warning] = converted("a.msg", data).warnings
    assert "TOOL.EXE" in warning
    assert "RTF" in converted("a.msg", compound(folder(32, p0037="A", p1009=b"x"))).warnings[0]
