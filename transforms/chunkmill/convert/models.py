"""The `layout` and `vlm` PDF routes, which are Docling's."""

import io
import re
import unicodedata
from collections import defaultdict
from functools import cache
from typing import TYPE_CHECKING, Any

from chunkmill.convert.builder import Builder
from chunkmill.convert.installed import model_path
from chunkmill.document import Document, decode
from chunkmill.errors import DocumentError

if TYPE_CHECKING:
    from pypdfium2 import PdfDocument

_WORD = re.compile(r"[^\W_]+")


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
