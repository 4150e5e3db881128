"""Our readers inside Docling's `DocumentConverter`, for those who call Docling themselves."""

from contextvars import ContextVar
from pathlib import Path
from typing import Any

from docling.backend.abstract_backend import DeclarativeDocumentBackend
from docling.datamodel.base_models import (
    ConversionStatus,
    DoclingComponentType,
    ErrorItem,
    InputFormat,
)
from docling.datamodel.document import ConversionResult
from docling.document_converter import DocumentConverter, FormatOption
from docling.pipeline.simple_pipeline import SimplePipeline
from docling_core.types.doc import DoclingDocument

from chunkmill.convert import route
from chunkmill.convert.options import ConvertOptions

LEFT_TO_DOCLING = {"audio", "video", "mets_gbs", "xml_xbrl", "ebcdic"}
FORMATS = {kind for kind in InputFormat if kind.value not in LEFT_TO_DOCLING}
# Of the file in hand. Docling gives a backend no way to report them to its pipeline.
_warnings: ContextVar[list[str]] = ContextVar("warnings")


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

    def __init__(self, *args: Any, **kwargs: Any) -> None:  # abstract in Docling
        super().__init__(*args, **kwargs)

    def convert(self) -> DoclingDocument:
        source = self.path_or_stream
        data = source.read_bytes() if isinstance(source, Path) else source.getvalue()
        converted = route.convert(self.file.name, data, self.settings)
        _warnings.set(converted.warnings)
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

    def execute(self, *args: Any, **kwargs: Any) -> ConversionResult:
        _warnings.set([])
        result = super().execute(*args, **kwargs)
        result.errors += [
            ErrorItem(
                component_type=DoclingComponentType.DOCUMENT_BACKEND,
                module_name="chunkmill",
                error_message=warning,
            )
            for warning in _warnings.get()
        ]
        if result.errors and result.status == ConversionStatus.SUCCESS:
            result.status = ConversionStatus.PARTIAL_SUCCESS
        return result
