"""The formats that Docling's own backends read. Each loads Docling only when it is called."""

import io
import re
from collections.abc import Iterable
from functools import cache, partial
from html.entities import html5
from typing import Any

from lxml import etree

from chunkmill.convert import opendocument
from chunkmill.convert.builder import Builder
from chunkmill.convert.containers import open_zip, parse_xml
from chunkmill.convert.decoding import to_text
from chunkmill.convert.stock import passages
from chunkmill.convert.stock.restore import restore
from chunkmill.errors import DocumentError

INCLUDES = re.compile(
    r"^include::([^\[\n]+)\[|^[^%\n]*\\(?:input|include|subfile)\{([^}\n]+)\}", re.MULTILINE
)
# The backend joins these to what follows: "SmithJ".
NAME_PARTS = re.compile(rb"</(?:surname|given-names|name|string-name|institution-id)>(?=<[^/])")


@cache
def _converter(kind: str) -> Any:
    from docling.datamodel.base_models import InputFormat
    from docling.document_converter import DocumentConverter

    return DocumentConverter(allowed_formats=[InputFormat(kind)])


def _filename(extension: str, out: Builder) -> str:
    stem = out.document.name.encode(errors="replace").decode().lstrip(".")
    return f"{stem or 'document'}.{extension}"


def _convert(kind: str, extension: str, data: bytes, out: Builder) -> Any:
    """Docling's document, from a stream, which gives it no folder in which to open other files."""
    from docling.datamodel.base_models import DocumentStream
    from docling.exceptions import ConversionError, DocumentLoadError

    if data.startswith(b"PK"):
        open_zip(data, out)
    stream = DocumentStream(name=_filename(extension, out), stream=io.BytesIO(data))
    try:
        return _converter(kind).convert(stream).document
    except RuntimeError as error:
        cause = error.__cause__ or error  # the backend's own error tells whose fault it is
        if isinstance(cause, ConversionError | DocumentLoadError):
            raise ValueError(f"not readable as {kind}: {cause}") from cause
        raise cause from None


def open_backend(backend: Any, data: bytes, filename: str) -> Any:
    """A backend of one format, for the files that `DocumentConverter` cannot serve."""
    from docling.backend.noop_backend import NoOpBackend
    from docling.datamodel.document import InputDocument
    from docling.exceptions import DocumentLoadError

    [kind] = backend.supported_formats()
    try:
        return backend(
            InputDocument(io.BytesIO(data), kind, NoOpBackend, filename=filename), io.BytesIO(data)
        )
    except DocumentLoadError as error:
        raise ValueError(f"not readable as {kind.value}") from error


def _read(
    kind: str, extension: str, data: bytes, out: Builder, source: Iterable[str] = ()
) -> bytes:
    return _completed(_convert(kind, extension, data, out), source)


def _completed(document: Any, source: Iterable[str]) -> bytes:
    """The document's JSON, with those passages of `source` that the backend left out."""
    from docling_core.types.doc import ContentLayer

    for item in document.texts:
        if item.label == "footnote" and item.content_layer == "furniture":
            item.content_layer = ContentLayer.BODY
    restore(document, source)
    return _dump(document)


def _dump(document: Any) -> bytes:
    no_grid = {"tables": {"__all__": {"data": {"grid"}}}}  # computed: rows times columns
    return document.model_dump_json(by_alias=True, exclude_none=True, exclude=no_grid).encode()


def docling_json(data: bytes, out: Builder) -> bytes:
    from docling_core.types.doc import DoclingDocument

    return _dump(DoclingDocument.model_validate_json(to_text(data)))


def jats(data: bytes, out: Builder) -> bytes:
    data = re.sub(rb"&(?!amp;|lt;|gt;|quot;|apos;)(\w+;)", _by_number, data)
    root = parse_xml(NAME_PARTS.sub(rb"\g<0> ", data), out)
    # The backend refuses NLM's older document types, and articles without one.
    data = etree.tostring(root, doctype='<!DOCTYPE article SYSTEM "JATS-archivearticle1.dtd">')
    source = passages.of_xml(root)
    return _read("xml_jats", "xml", data, out, source)


def _by_number(entity: re.Match[bytes]) -> bytes:
    """`&alpha;` as `&#945;`: its name is declared in a file that is not opened."""
    characters = html5.get(entity[1].decode(), "")
    return b"".join(b"&#%d;" % ord(character) for character in characters) or entity[0]


def uspto(data: bytes, out: Builder) -> bytes:
    if len(re.findall(rb"<\?xml\s", data)) > 1:
        raise DocumentError(
            "unsupported", "This is a bulk file of patents. Split it before each <?xml line."
        )
    # The backend knows a patent by a DOCTYPE at the start of a line.
    text = to_text(data).replace("<!DOCTYPE", "\n<!DOCTYPE", 1)
    return _read("xml_uspto", "xml", text.encode(), out, passages.of_xml(parse_xml(data, out)))


def aps(data: bytes, out: Builder) -> bytes:
    """Fixed-width US patents, from before 2002, which `DocumentConverter` may take for CSV."""
    from docling.backend.xml.uspto_backend import PatentUsptoDocumentBackend

    text = passages.unfold_aps(to_text(data))
    backend = open_backend(PatentUsptoDocumentBackend, text.encode(), _filename("txt", out))
    return _completed(backend.convert(), passages.of_aps(text))


def _markup(kind: str, extension: str, data: bytes, out: Builder) -> bytes:
    text = to_text(data)
    for match in INCLUDES.finditer(text):
        out.warnings.append(f"The included file {match[1] or match[2]} is not read as part of it.")
    source = passages.of_latex(text) if kind == "latex" else passages.of_asciidoc(text)
    # Docling goes by a file's first bytes, and would take "%!TEX" for PostScript.
    return _read(kind, extension, f"\n{text}".encode(), out, source)


def odt(data: bytes, out: Builder) -> bytes:
    source = passages.of_xml(opendocument.content(data, out))
    return _read("odt", "odt", opendocument.without_boxes(data, out), out, source)


def odp(data: bytes, out: Builder) -> bytes:
    return _read("odp", "odp", data, out, passages.of_xml(opendocument.content(data, out)))


asciidoc = partial(_markup, "asciidoc", "adoc")
latex = partial(_markup, "latex", "tex")
pages = partial(_read, "iwork_pages", "pages")
keynote = partial(_read, "iwork_keynote", "key")
numbers = partial(_read, "iwork_numbers", "numbers")
calendar = partial(_read, "calendar", "ics")
boxnote = partial(_read, "boxnote", "boxnote")
doclang = partial(_read, "xml_doclang", "dclg")
dclx = partial(_read, "dclx", "dclx")
afp = partial(_read, "afp", "afp")
