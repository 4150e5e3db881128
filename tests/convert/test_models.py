"""The routes through Docling's models, and the check that precedes a job."""

import os
import shutil
from importlib.util import find_spec

import pypdfium2 as pdfium
import pytest
from tests.convert.pdfs import Sheet, read

from chunkmill.convert import installed, models
from chunkmill.convert.options import ConvertOptions
from chunkmill.errors import UsageError

needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="no models extra")


def test_the_defaults_need_no_program(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert installed.check(ConvertOptions()) is None
    with pytest.raises(UsageError, match="tesseract program"):
        installed.check(ConvertOptions(ocr="tesseract"))


@pytest.mark.skipif(not shutil.which("tesseract"), reason="no tesseract")
def test_a_missing_language_is_named():
    with pytest.raises(UsageError, match="'elvish'.*eng"):
        installed.check(ConvertOptions(ocr="tesseract", ocr_lang="eng+elvish"))


@pytest.mark.parametrize("route", ["layout", "vlm"])
def test_a_missing_extra_or_model_says_what_to_install(route, tmp_path):
    advice = "hf download" if find_spec("torch") else r"chunkmill\[models\]"
    with pytest.raises(UsageError, match=advice):
        installed.check(ConvertOptions(pdf=route, models_dir=str(tmp_path)))


def test_pages_that_a_model_cut_short_are_named():
    def pages(second):
        sheet = Sheet().prose(50, 300)
        sheet.showPage()
        return sheet.prose(50, 300, second).getpdfdata()

    whole = pages("Tolls are due in May. Heavy barges pay double after dusk.")
    pdf = pdfium.PdfDocument(whole)
    assert models.losses(pdf, read(whole)[0]) == []
    (warning,) = models.losses(pdf, read(pages("Tolls are due in May."))[0])
    assert warning.startswith("Page 2: the model left out 6 of 11 words")


@needs_torch
def test_the_check_asks_for_what_docling_loads():
    from docling.datamodel.pipeline_options import PdfPipelineOptions, VlmPipelineOptions

    layout = PdfPipelineOptions().layout_options.model_spec
    vlm = VlmPipelineOptions().vlm_options.model_spec
    assert installed.REPOSITORIES["layout"][layout.repo_id] == layout.revision
    assert installed.REPOSITORIES["vlm"] == {vlm.default_repo_id: vlm.revision}


@needs_torch
def test_the_layout_route_finds_its_ocr_models_offline(tmp_path):
    with pytest.raises(FileNotFoundError, match="docling-layout-heron"):
        models._converter("layout", "auto", "eng", str(tmp_path)).initialize_pipeline("pdf")


@needs_torch
@pytest.mark.skipif(not os.environ.get("CHUNKMILL_TEST_MODELS"), reason="takes minutes")
@pytest.mark.parametrize("route", ["layout", "vlm"])
def test_a_model_reads_a_locked_page(route):
    try:
        installed.check(ConvertOptions(pdf=route))
    except UsageError as error:
        pytest.skip(str(error))
    sheet = Sheet((400, 130), encrypt="sesame").put(30, 60, "Barges must wait below the lock.")
    document, warnings = read(sheet, pdf=route, password=["sesame"])
    assert ([item.text for item in document.texts], warnings) == (
        ["Barges must wait below the lock."],
        [],
    )
