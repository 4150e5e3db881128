"""Scanned pages and image files."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps
from tests.convert.pdfs import Sheet, assert_covers_the_ink, grid, read, saved, texts

from chunkmill.errors import DocumentError

NOTICE = "Barges must wait below the lock"
SIZE = 260, 90
ENGINES = [
    "auto",
    pytest.param(
        "tesseract", marks=pytest.mark.skipif(not shutil.which("tesseract"), reason="no tesseract")
    ),
]


def notice(text=NOTICE, dpi=144):
    return Sheet(SIZE).put(20, 40, text, size=14).picture(dpi)


def mixed():
    sheet = Sheet(SIZE).put(20, 40, "Typed words")
    sheet.showPage()
    return sheet.scan(notice())


@pytest.mark.parametrize("engine", ENGINES)
def test_a_scanned_page_keeps_its_place(engine, capfd):
    document, warnings = read(mixed(), ocr=engine)
    found = [(item.prov[0].page_no, item.text) for item in document.texts]
    assert (found, warnings) == ([(1, "Typed words"), (2, NOTICE)], [])
    assert_covers_the_ink(document.texts[1].prov[0].bbox, notice(dpi=72), 6)
    assert capfd.readouterr() == ("", "")


def test_without_ocr_a_scanned_page_is_named():
    assert read(mixed(), ocr="off")[1] == [
        "Page 2 is a scan and was not read, because of --ocr off."
    ]


def test_a_stamp_does_not_hide_a_scan():
    sheet = Sheet(SIZE).scan(notice()).put(20, 70, "Received 4 May")
    assert texts(sheet) == [NOTICE, "Received 4 May"]


def test_typed_pages_never_load_ocr(tmp_path):
    sheet = Sheet(SIZE).scan(Image.new("RGB", SIZE, "teal")).put(20, 40, "On a backdrop")
    (tmp_path / "a.pdf").write_bytes(sheet.getpdfdata())
    script = (
        "import sys; from chunkmill.convert.route import *;"
        "convert('a.pdf', open('a.pdf', 'rb').read(), ConvertOptions());"
        "sys.exit(bool({'onnxruntime', 'docling'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("angle", [2, 90, 180, 270])
def test_a_skewed_or_turned_scan_is_read_where_it_lies(engine, angle):
    picture = notice().rotate(angle, Image.BICUBIC, expand=True, fillcolor="white")
    (item,) = read(saved(picture, dpi=(144, 144)), "a.png", ocr=engine)[0].texts
    assert item.text == NOTICE
    assert_covers_the_ink(item.prov[0].bbox, picture.reduce(2), 8)


def test_a_scanned_table_has_cells():
    rows = [["Vessel", "Cargo"], ["Otter", "timber"], ["Heron", "salt"]]
    sheet = Sheet((260, 120)).cells((30, 140), 38, rows, 25)
    sheet.grid([20, 130, 240], [25, 50, 75, 100])
    assert [grid(table) for table in read(Sheet((260, 120)).scan(sheet.picture()))[0].tables] == [
        rows
    ]


@pytest.mark.parametrize("angle", [90, 270])
def test_a_line_that_runs_up_or_down_a_scan_is_read(angle):
    picture = Sheet((400, 280)).prose(110, 60, columns=50).picture(144)
    picture.paste(notice("Tonnes of grain").rotate(angle, expand=True), (0, 0))
    assert "Tonnes of grain" in texts(saved(picture, dpi=(144, 144)), name="a.png")


def test_small_print_in_the_corner_of_a_blank_page_is_read_where_it_lies():
    sheet = Sheet().put(480, 770, "Printed in Leeds", size=7)
    picture = sheet.picture(216)
    (item,) = read(Sheet().scan(picture))[0].texts
    assert item.text == "Printed in Leeds"
    assert_covers_the_ink(item.prov[0].bbox, picture.reduce(3), 6)


@pytest.mark.parametrize("kind", ["jpeg", "bmp", "webp", "gif"])
def test_image_formats(kind):
    assert texts(saved(notice(), kind), name=f"a.{kind}") == [NOTICE]


@pytest.mark.parametrize("ink", ["black", "white"])
def test_ink_on_a_transparent_ground(ink):
    picture = Image.new("RGB", notice().size, ink)
    picture.putalpha(ImageOps.invert(notice().convert("L")))
    assert texts(saved(picture), name="a.png") == [NOTICE]


def test_sixteen_bit_grey():
    picture = Image.fromarray(np.asarray(notice().convert("L"), np.uint16) * 200 + 9000)
    assert texts(saved(picture), name="a.png") == [NOTICE]


def test_a_photograph_is_turned_as_its_camera_says():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    data = saved(notice().rotate(90, expand=True), "JPEG", exif=exif, dpi=(144, 144))
    document, _ = read(data, "a.jpg")
    assert (document.pages[1].size.width, document.pages[1].size.height) == SIZE
    assert_covers_the_ink(document.texts[0].prov[0].bbox, notice(dpi=72), 6)


def test_each_page_of_a_tiff_is_read():
    data = saved(notice(), "TIFF", save_all=True, append_images=[notice("Tolls are due in May")])
    found = [(item.prov[0].page_no, item.text) for item in read(data, "a.tif")[0].texts]
    assert found == [(1, NOTICE), (2, "Tolls are due in May")]


@pytest.mark.parametrize(
    ("make", "options", "reason"),
    [
        (lambda: saved(Image.new("1", (20_000, 10_000))), {}, "too_large"),
        (lambda: saved(Image.new("1", (2000, 2000))), {"max_megapixels": 1}, "too_large"),
        (lambda: saved(notice())[:900], {}, "corrupt"),
        (lambda: saved(Image.new("L", (50, 50), 255)), {}, "empty"),
        (lambda: saved(Image.new("L", (1, 9000), 255)), {}, "empty"),
        (lambda: saved(notice()), {"ocr": "off"}, "unsupported"),
    ],
)
def test_images_that_cannot_be_read(make, options, reason):
    with pytest.raises(DocumentError) as caught:
        read(make(), "a.png", **options)
    assert caught.value.reason == reason
