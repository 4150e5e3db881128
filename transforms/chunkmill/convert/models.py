"""The `layout` and `vlm` PDF routes, which are Docling's, and the check of what is installed."""

import io
import re
import shutil
import subprocess
import unicodedata
from collections import defaultdict
from functools import cache
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chunkmill.convert.builder import Builder
from chunkmill.convert.options import ConvertOptions
from chunkmill.document import Document, decode
from chunkmill.errors import DocumentError, UsageError

if TYPE_CHECKING:
    from pypdfium2 import PdfDocument

# The repositories that Docling's pipelines load, with the revisions that they ask for.
REPOSITORIES = {
    "layout": {
        "docling-project/docling-layout-heron": "main",
        "docling-project/docling-models": "v2.3.0",
    },
    "vlm": {"ibm-granite/granite-docling-258M": "main"},
}
_WORD = re.compile(r"[^\W_]+")


def check(options: ConvertOptions) -> None:
    """Raise `UsageError` if the options need an extra, model or program that is missing."""
    if options.ocr == "tesseract":
        _check_tesseract(options.ocr_lang)
    if options.pdf == "fast":
        return
    if not all(map(find_spec, ("torch", "torchvision", "accelerate", "docling_ibm_models"))):
        raise UsageError(f"--pdf {options.pdf} needs the models extra: install chunkmill[models].")
    for repository, revision in REPOSITORIES[options.pdf].items():
        _check_model(repository, revision, options.models_dir)


def _check_tesseract(languages: str) -> None:
    if not shutil.which("tesseract"):
        raise UsageError("--ocr tesseract needs the tesseract program. Install it, or drop --ocr.")
    listed = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True)
    installed = listed.stdout.splitlines()[1:]
    if missing := [name for name in languages.split("+") if name not in installed]:
        raise UsageError(
            f"Tesseract lacks the language {missing[0]!r} of --ocr-lang. "
            f"Install its data, or choose from: {', '.join(installed)}."
        )


def _check_model(repository: str, revision: str, models_dir: str | None) -> None:
    folder = repository.replace("/", "--")
    fetch = (
        f"hf download {repository} --revision {revision} --local-dir {models_dir or 'DIR'}/{folder}"
    )
    if models_dir:
        if not any(Path(models_dir, folder).expanduser().rglob("*.safetensors")):
            raise UsageError(f"--models-dir has no weights for {repository}. Run: {fetch}")
        return
    from huggingface_hub import snapshot_download

    try:
        snapshot_download(repository, revision=revision)
    except OSError as error:
        raise UsageError(
            f"Cannot download {repository} ({type(error).__name__}). Where the hub can be "
            f"reached, run `{fetch}`, then pass --models-dir DIR."
        ) from None


def read(pdf: "PdfDocument", data: bytes, out: Builder) -> bytes:
    """The JSON of the document that Docling's models make of an open PDF."""
    from docling_core.types.io import DocumentStream
    from pypdfium2 import raw

    stream = io.BytesIO(data)
    if raw.FPDF_GetSecurityHandlerRevision(pdf) != -1:  # so that Docling never sees the password
        pdf.save(stream := io.BytesIO(), flags=raw.FPDF_REMOVE_SECURITY)
        stream.seek(0)
    options = out.options
    converter = _converter(options.pdf, options.ocr, options.ocr_lang, options.models_dir)
    source = DocumentStream(name=f"{out.document.name}.pdf", stream=stream)
    result = converter.convert(source, raises_on_error=False)
    faults = [f"Page {e.page_no}: " * bool(e.page_no) + e.error_message for e in result.errors]
    if result.status.value not in ("success", "partial_success"):
        cause = faults[0] if faults else "no cause given"
        raise DocumentError("error", f"The {options.pdf} route failed ({cause}). Try --pdf fast.")
    for node in (
        *result.document.pages.values(),
        *result.document.pictures,
        *result.document.tables,
    ):
        node.image = None
    result.document.name = out.document.name
    contents = result.document.model_dump_json(by_alias=True, exclude_none=True).encode()
    out.warnings += faults + losses(pdf, decode(contents))
    return contents


def losses(pdf: "PdfDocument", document: Document) -> list[str]:
    """Name the pages of whose text layer the document lacks over 5% of the words."""
    texts: dict[int, list[str]] = defaultdict(list)
    for item in document.texts + document.tables:
        cells = [cell.text for cell in item.data.table_cells] if item.data else []
        for prov in item.prov:
            texts[prov.page_no] += item.orig or "", item.text or "", *cells
    found = []
    for number, page in enumerate(pdf, 1):
        layer = _words(page.get_textpage().get_text_range())
        kept = "".join(_words(" ".join(texts[number])))
        if (lost := sum(word not in kept for word in layer)) > max(0.05 * len(layer), 2):
            found.append(
                f"Page {number}: the model left out {lost} of {len(layer)} words. Try --pdf fast."
            )
        elif not kept and not layer and any(page.get_objects()):
            found.append(f"Page {number} has no text layer, and the model read no text on it.")
    return found


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


@cache
def _converter(route: str, ocr: str, languages: str, models_dir: str | None) -> Any:
    """Docling picks a GPU by itself when one is visible."""
    from docling.datamodel import pipeline_options as settings
    from docling.datamodel.base_models import InputFormat
    from docling.document_converter import DocumentConverter, PdfFormatOption

    accelerator = settings.AcceleratorOptions(num_threads=1)
    if route == "vlm":
        import torch
        from docling.datamodel.vlm_engine_options import TransformersVlmEngineOptions
        from docling.pipeline.vlm_pipeline import VlmPipeline

        # The weights are bfloat16, which most processors only emulate.
        engine = TransformersVlmEngineOptions(
            torch_dtype=None if torch.cuda.is_available() else "float32"
        )
        vlm = settings.VlmPipelineOptions(
            artifacts_path=models_dir, accelerator_options=accelerator
        )
        vlm.vlm_options = settings.VlmConvertOptions.from_preset(
            "granite_docling", engine_options=engine
        )
        option = PdfFormatOption(pipeline_cls=VlmPipeline, pipeline_options=vlm)
    else:
        layout = settings.PdfPipelineOptions(
            artifacts_path=models_dir, accelerator_options=accelerator, do_ocr=ocr != "off"
        )
        if ocr == "tesseract":
            layout.ocr_options = settings.TesseractCliOcrOptions(lang=languages.split("+"))
        else:
            layout.ocr_options = settings.RapidOcrOptions(
                backend="onnxruntime",
                det_model_path=model_path("det"),
                cls_model_path=model_path("cls"),
                rec_model_path=model_path("rec"),
            )
        option = PdfFormatOption(pipeline_options=layout)
    return DocumentConverter([InputFormat.PDF], {InputFormat.PDF: option})


def model_path(task: str) -> str:
    """One of the OCR models that rapidocr's wheel holds: det, cls or rec."""
    name = "ch_ppocr_mobile_v2.0_cls_mobile" if task == "cls" else f"PP-OCRv6_{task}_small"
    return str(distribution("rapidocr").locate_file(f"rapidocr/models/{name}.onnx"))
