import io
import os
import zipfile

import numpy as np
import pypdfium2
import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas
from tests.helpers import note, rows, write

import chunkmill_jobs as jobs
from chunkmill.errors import UsageError
from chunkmill_jobs import cli, parts

pytestmark = pytest.mark.usefixtures("inline")


def pdf(pages=1, rotation=0, crop=None, password=None):
    """One line a page, off its centre, and no other ink."""
    canvas = Canvas(file := io.BytesIO(), (600, 400), encrypt=password)
    for number in range(pages):
        canvas.setFontSize(16)
        canvas.drawString(
            90, 280, f"The ferry {'calls at' if number else 'leaves'} the north pier."
        )
        canvas.showPage()
    canvas.save()
    if password:
        return file.getvalue()
    document = pypdfium2.PdfDocument(file.getvalue())
    for page in document:
        page.set_rotation(rotation)
        page.set_cropbox(*(crop or page.get_mediabox()))
    document.save(file := io.BytesIO())
    return file.getvalue()


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


@pytest.fixture
def milled(tmp_path):
    def mill(files, **options):
        jobs.run(write(tmp_path / "in", files), tmp_path / "out", **options)
        return tmp_path / "out", rows(tmp_path / "out", "chunks")

    return mill


def assert_boxes_hug_the_ink(path):
    red, green, _ = np.asarray(Image.open(path).convert("RGB"), int).transpose(2, 0, 1)
    ink, line = (np.argwhere(mask) for mask in (red < 100, red - green > 120))
    margins = [*(ink.min(0) - line.min(0)), *(line.max(0) - ink.max(0))]
    assert all(0 < margin < 35 for margin in margins), margins


def test_a_chunk_is_found_by_its_id_or_a_beginning(milled, monkeypatch, capsys):
    monkeypatch.setattr(parts, "_BATCH_ROWS", 7)
    monkeypatch.setattr(parts, "_GROUP_BYTES", 1)
    out, chunks = milled({"a.md": note(1, 20)})
    for chunk in chunks:
        assert jobs.show(out, chunk["document_id"][:10].upper()).chunk == chunk
    assert cli.execute(["show", str(out), chunks[3]["document_id"]]) == 0
    printed = capsys.readouterr().out
    assert all(part in printed for part in ("in/a.md", "Headings: Part 3", chunks[3]["raw_text"]))
    starts = [chunk["document_id"][0] for chunk in chunks]
    with pytest.raises(UsageError, match="Several chunks"):
        jobs.show(out, max(starts, key=starts.count))
    with pytest.raises(UsageError, match="has no chunk 'xyz'"):
        jobs.show(out, "xyz")


def test_control_characters_do_not_reach_the_terminal(milled):
    out, (chunk,) = milled({"a\x1b[2J\nPages: 9.txt": "Plain words."})
    citation = jobs.show(out, chunk["document_id"])
    citation.text = "red\x1b[31m\x9b\r\u202e\nnext\tline"
    assert str(citation).endswith(
        "a\\x1b[2J\\nPages: 9.txt\n\nred\\x1b[31m\\x9b\\r\\u202e\nnext\tline"
    )


def test_expanding_gives_the_whole_table_or_page(milled, finished):
    table = "stop,minutes\n" + "".join(f"pier{n},{n}\n" for n in range(90))
    out, chunks = milled({"t.csv": table})
    plain, whole = (jobs.show(out, chunks[0]["document_id"], expand=how) for how in (None, "tree"))
    assert "pier89" not in plain.text and "At:       rows " in str(plain)
    assert all(f"pier{n} " in whole.text for n in range(90))

    paged = [row for row in rows(finished, "chunks") if row["ext"] == "pdf"]
    text = jobs.show(finished, paged[0]["document_id"], expand="page").text
    for chunk in paged:
        assert (chunk["raw_text"] in text) == (chunk["page_numbers"] == paged[0]["page_numbers"])


@pytest.mark.parametrize("crop", [None, (50, 120, 500, 380)])
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_boxes_lie_on_the_text_as_displayed(milled, tmp_path, rotation, crop):
    out, (chunk,) = milled({"a.pdf": pdf(rotation=rotation, crop=crop)})
    picture = jobs.show(out, chunk["document_id"], image=tmp_path / "page.png").image
    width, height = Image.open(picture).size
    assert (width < height) == (rotation in (90, 270))
    assert_boxes_hug_the_ink(picture)


def test_all_pages_of_a_locked_pdf_in_nested_archives(milled, tmp_path):
    inner = zipped({"x/a.pdf": pdf(2, password="tide")})
    out, (chunk,) = milled({"a[1].zip": zipped({"b.zip": inner, "c.bin": "\0"})}, password=["tide"])
    arguments = out, chunk["document_id"]
    with pytest.raises(UsageError, match="needs a password"):
        jobs.show(*arguments, image=tmp_path / "page.png")
    sheet = Image.open(jobs.show(*arguments, image=tmp_path / "page.png", password=["tide"]).image)
    for left in (0, sheet.width // 2):
        sheet.crop((left, 0, left + sheet.width // 2, sheet.height)).save(tmp_path / "half.png")
        assert_boxes_hug_the_ink(tmp_path / "half.png")


def test_a_photo_is_drawn_upright_and_never_overwritten(milled, tmp_path):
    photo = pypdfium2.PdfDocument(pdf())[0].render(2).to_pil().rotate(90, expand=True)
    exif = Image.Exif()
    exif[0x0112] = 6
    photo.save(file := io.BytesIO(), "JPEG", exif=exif, dpi=(144, 144))
    out, (chunk,) = milled({"a.jpg": file.getvalue()})
    assert_boxes_hug_the_ink(jobs.show(out, chunk["document_id"], image=tmp_path / "p.png").image)
    with pytest.raises(UsageError, match="the source itself"):
        jobs.show(out, chunk["document_id"], image=tmp_path / "in/a.jpg")


def test_a_picture_needs_the_very_source(milled, tmp_path):
    out, chunks = milled({"a.pdf": pdf(), "b.md": note(1, 1)})
    ids, target = {chunk["ext"]: chunk["document_id"] for chunk in chunks}, tmp_path / "p.png"
    with pytest.raises(UsageError, match="b.md has no page images"):
        jobs.show(out, ids["md"], image=target)
    with pytest.raises(UsageError, match="ends in .png"):
        jobs.show(out, ids["pdf"], image=tmp_path / "p.txt")
    os.rename(tmp_path / "in/a.pdf", tmp_path / "moved.pdf")
    with pytest.raises(UsageError, match="Cannot find .*--source"):
        jobs.show(out, ids["pdf"], image=target)
    write(tmp_path / "in", {"a.pdf": pdf(2)})
    with pytest.raises(UsageError, match="not what the chunk was made from"):
        jobs.show(out, ids["pdf"], image=target)
    assert not target.exists()
    assert jobs.show(out, ids["pdf"], image=target, source=tmp_path / "moved.pdf").image.exists()
