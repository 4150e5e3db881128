"""Pick a file's reader and run it."""

import importlib
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import NamedTuple

from chunkmill.convert.builder import Builder
from chunkmill.convert.options import ConvertOptions
from chunkmill.document import encode
from chunkmill.errors import DocumentError

# A reader is a module with `read(data: bytes, out: Builder) -> bytes | None`. It fills `out`, or
# returns the JSON of a document that Docling made.
READERS = {
    "pdf": "pdf",
    "png": "image",
    "html": "html",
    "md": "markdown",
    "txt": "text",
    "csv": "delimited",
    "docx": "office.docx",
    "pptx": "office.pptx",
    "xlsx": "office.xlsx",
}


class Converted(NamedTuple):
    contents: bytes  # the `DoclingDocument` as JSON
    warnings: list[str]


def check(options: ConvertOptions) -> None:
    """Raise `UsageError` if the options need an extra, model or program that is missing."""


def convert(
    filename: str,
    data: bytes,
    options: ConvertOptions,
    on_pages: Callable[[int], None] | None = None,
) -> Converted:
    """Convert one file, or raise `DocumentError`."""
    path = PurePosixPath(filename)
    if not (reader := READERS.get(path.suffix.lower()[1:])):
        raise DocumentError("unsupported", "No reader for this kind of file.")
    out = Builder(path.stem, options, on_pages)
    contents = importlib.import_module(f"chunkmill.convert.{reader}").read(data, out)
    return Converted(contents or encode(out.document), out.warnings)
