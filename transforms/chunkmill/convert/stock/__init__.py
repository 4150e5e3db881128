"""The formats that Docling's own backends read. Each loads Docling only when it is called."""

import io
import re
from functools import cache, partial
from typing import Any

from chunkmill.convert.builder import Builder
from chunkmill.convert.containers import open_zip
from chunkmill.convert.decoding import to_text
from chunkmill.convert.stock.quantities import spell_out

INCLUDE = re.compile(r"^[^%\n]*\\(?:input|include|subfile)\{([^}\n]+)\}", re.MULTILINE)


@cache
def _converter(kind: str) -> Any:
    from docling.datamodel.base_models import InputFormat
    from docling.document_converter import DocumentConverter

    return DocumentConverter(allowed_formats=[InputFormat(kind)])


def _convert(kind: str, extension: str, data: bytes, out: Builder) -> Any:
    """Docling's document, from a stream, which gives it no folder in which to open other files."""
    from docling.datamodel.base_models import DocumentStream
    from docling.exceptions import ConversionError, DocumentLoadError
    from docling_core.types.doc import ContentLayer

    if data.startswith(b"PK"):
        open_zip(data, out)
    stem = out.document.name.encode(errors="replace").decode().lstrip(".") or "document"
    stream = DocumentStream(name=f"{stem}.{extension}", stream=io.BytesIO(data))
    try:
        document = _converter(kind).convert(stream).document
    except RuntimeError as error:
        cause = error.__cause__ or error  # the backend's own error tells whose fault it is
        if isinstance(cause, ConversionError | DocumentLoadError):
            raise ValueError(f"not readable as {kind}: {cause}") from cause
        raise cause from None
    for item in document.texts:
        if item.label == "footnote" and item.content_layer == "furniture":
            item.content_layer = ContentLayer.BODY
    return document


def _read(kind: str, extension: str, data: bytes, out: Builder) -> bytes:
    return _dump(_convert(kind, extension, data, out))


def _dump(document: Any) -> bytes:
    no_grid = {"tables": {"__all__": {"data": {"grid"}}}}  # computed: rows times columns
    return document.model_dump_json(by_alias=True, exclude_none=True, exclude=no_grid).encode()


def docling_json(data: bytes, out: Builder) -> bytes:
    from docling_core.types.doc import DoclingDocument

    return _dump(DoclingDocument.model_validate_json(to_text(data)))


def latex(data: bytes, out: Builder) -> bytes:
    from chunkmill.convert.stock.restore import restore

    text = spell_out(to_text(data, out))
    for name in INCLUDE.findall(text):
        out.warnings.append(f"The included file {name} is not read as part of it.")
    # Docling goes by a file's first bytes, and would take "%!TEX" for PostScript.
    document = _convert("latex", "tex", f"\n{text}".encode(), out)
    restore(document, text)
    return _dump(document)


pages = partial(_read, "iwork_pages", "pages")
keynote = partial(_read, "iwork_keynote", "key")
numbers = partial(_read, "iwork_numbers", "numbers")
calendar = partial(_read, "calendar", "ics")
boxnote = partial(_read, "boxnote", "boxnote")
doclang = partial(_read, "xml_doclang", "dclg")
dclx = partial(_read, "dclx", "dclx")
afp = partial(_read, "afp", "afp")
