"""The formats that Docling's own backends read. Each loads Docling only when it is called."""

import importlib
import io
import re
from collections.abc import Iterable
from functools import partial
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


def open_backend(kind: str, backend: str, data: bytes, out: Builder) -> Any:
    """A backend on a stream, which gives it no folder from which to open other files.

    `DocumentConverter` would guess the format again, and takes twice as long to import.
    """
    from docling.datamodel.base_models import InputFormat
    from docling.datamodel.document import InputDocument, get_input_rejection_cause

    if data.startswith(b"PK"):
        open_zip(data, out)
    module, _, name = backend.rpartition(".")
    cls = getattr(importlib.import_module(f"docling.backend.{module}"), name)
    filename = f"{out.document.name.encode(errors='replace').decode()}.{kind}"
    source = InputDocument(io.BytesIO(data), InputFormat(kind), cls, filename=filename)
    if not source.valid:
        raise ValueError(f"not readable as {kind}") from get_input_rejection_cause(source)
    return source._backend


def _read(kind: str, backend: str, data: bytes, out: Builder, source: Iterable[str] = ()) -> bytes:
    """Convert, and add those passages of `source` that the backend left out."""
    from docling.exceptions import DocumentLoadError
    from docling_core.types.doc import ContentLayer

    try:
        document = open_backend(kind, backend, data, out).convert()
    except DocumentLoadError as error:
        raise ValueError(str(error)) from error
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
    return _read("xml_jats", "xml.jats_backend.JatsDocumentBackend", data, out, source)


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
    return _patent(text.encode(), out, passages.of_xml(parse_xml(data, out)))


def aps(data: bytes, out: Builder) -> bytes:
    """The fixed-width text of US patents before 2002."""
    text = passages.unfold_aps(to_text(data))
    return _patent(text.encode(), out, passages.of_aps(text))


def _markup(kind: str, backend: str, data: bytes, out: Builder) -> bytes:
    text = to_text(data)
    for match in INCLUDES.finditer(text):
        out.warnings.append(f"The included file {match[1] or match[2]} is not read as part of it.")
    source = passages.of_latex(text) if kind == "latex" else passages.of_asciidoc(text)
    return _read(kind, backend, text.encode(), out, source)


def _open_document(kind: str, data: bytes, out: Builder) -> bytes:
    source = passages.of_xml(opendocument.content(data, out))
    return _read(kind, f"opendocument_backend.{kind.title()}DocumentBackend", data, out, source)


_patent = partial(_read, "xml_uspto", "xml.uspto_backend.PatentUsptoDocumentBackend")
asciidoc = partial(_markup, "asciidoc", "asciidoc_backend.AsciiDocBackend")
latex = partial(_markup, "latex", "latex_backend.LatexDocumentBackend")
odt = partial(_open_document, "odt")
odp = partial(_open_document, "odp")
pages = partial(_read, "iwork_pages", "iwork_backend.IWorkPagesDocumentBackend")
keynote = partial(_read, "iwork_keynote", "iwork_backend.IWorkKeynoteDocumentBackend")
numbers = partial(_read, "iwork_numbers", "iwork_backend.IWorkNumbersDocumentBackend")
calendar = partial(_read, "calendar", "calendar_backend.CalendarDocumentBackend")
boxnote = partial(_read, "boxnote", "boxnote_backend.BoxNoteDocumentBackend")
doclang = partial(_read, "xml_doclang", "xml.doclang_backend.DocLangDocumentBackend")
dclx = partial(_read, "dclx", "xml.doclang_archive_backend.DocLangArchiveBackend")
afp = partial(_read, "afp", "afp_backend.AfpDocumentBackend")
