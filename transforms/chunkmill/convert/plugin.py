"""Our readers inside Docling's `DocumentConverter`, for those who call Docling themselves."""

from io import BytesIO
from pathlib import Path
from typing import Any

from docling.backend.abstract_backend import DeclarativeDocumentBackend
from docling.datamodel.base_models import (
    ConversionStatus,
    DoclingComponentType,
    ErrorItem,
    InputFormat,
)
from docling.datamodel.document import ConversionResult, InputDocument
from docling.document_converter import DocumentConverter, FormatOption
from docling.pipeline.simple_pipeline import SimplePipeline
from docling_core.types.doc import DoclingDocument

from chunkmill.convert import route
from chunkmill.convert.options import ConvertOptions

LEFT_TO_DOCLING = {"audio", "video", "mets_gbs", "xml_xbrl", "ebcdic"}
FORMATS = {kind for kind in InputFormat if kind.value not in LEFT_TO_DOCLING}


def document_converter(options: ConvertOptions | None = None) -> DocumentConverter:
    """A `DocumentConverter` that reads files as `chunkmill convert` does."""
    options = options or ConvertOptions()
    route.check(options)
    backend = type("Backend", (Backend,), {"settings": options})
    converter = DocumentConverter()
    # Set afterwards, because the constructor puts Docling's backend back for images.
    for kind in FORMATS:
        converter.format_to_options[kind] = FormatOption(pipeline_cls=Pipeline, backend=backend)
    return converter


class Backend(DeclarativeDocumentBackend):
    settings: ConvertOptions

    def __init__(
        self, in_doc: InputDocument, path_or_stream: BytesIO | Path, options: Any = None
    ) -> None:
        super().__init__(in_doc, path_or_stream, options)
        self.warnings: list[str] = []

    def convert(self) -> DoclingDocument:
        source = self.path_or_stream
        data = source.read_bytes() if isinstance(source, Path) else source.getvalue()
        converted = route.convert(self.file.name, data, self.settings)
        self.warnings = converted.warnings
        return DoclingDocument.model_validate_json(converted.contents)

    def is_valid(self) -> bool:
        return True

    @classmethod
    def supports_pagination(cls) -> bool:
        return False

    @classmethod
    def supported_formats(cls) -> set[InputFormat]:
        return FORMATS


class Pipeline(SimplePipeline):
    """Reports a reader's warnings as the errors of a partial success."""

    def _determine_status(self, conv_res: ConversionResult) -> ConversionStatus:
        backend = conv_res.input._backend
        assert isinstance(backend, Backend)
        conv_res.errors += [
            ErrorItem(
                component_type=DoclingComponentType.DOCUMENT_BACKEND,
                module_name="chunkmill",
                error_message=warning,
            )
            for warning in backend.warnings
        ]
        return ConversionStatus.PARTIAL_SUCCESS if backend.warnings else ConversionStatus.SUCCESS
