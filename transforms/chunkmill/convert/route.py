"""Pick a file's reader, run it, and vouch for the result."""

import csv
import importlib
import json
import struct
import sys
import zipfile
import zlib
from collections.abc import Callable
from itertools import chain
from pathlib import PurePosixPath
from typing import NamedTuple

import msgspec

from chunkmill.convert.builder import Builder
from chunkmill.convert.detect import detect
from chunkmill.convert.foreign import adopt
from chunkmill.convert.options import ConvertOptions
from chunkmill.document import Document, encode
from chunkmill.errors import DocumentError, UsageError

# What parsers raise when bytes are not what their format promises.
DAMAGE = (
    ValueError,
    LookupError,
    SyntaxError,
    EOFError,
    csv.Error,
    struct.error,
    zipfile.BadZipFile,
    zlib.error,
)
FRAMES_A_LEVEL = 5  # of a reader that recurses into nested elements


class Converted(NamedTuple):
    contents: bytes  # the `DoclingDocument` as JSON
    warnings: list[str]
    num_pages: int
    num_tables: int
    num_doc_elements: int  # text items


def check(options: ConvertOptions) -> None:
    """Raise `UsageError` if the options need an extra, model or program that is missing."""
    from chunkmill.convert import installed

    installed.check(options)
    if options.redact:
        from chunkmill import redact

        redact.check(options)


def convert(
    filename: str,
    data: bytes,
    options: ConvertOptions,
    on_pages: Callable[[int], None] | None = None,
) -> Converted:
    """Convert one file, or raise `DocumentError`."""
    path = PurePosixPath(filename)
    out = Builder(path.stem, options, on_pages)
    out.require(len(data) / 2**20, "max_file_mb", "MB in one file")
    sys.setrecursionlimit(max(sys.getrecursionlimit(), FRAMES_A_LEVEL * options.max_depth + 500))
    try:
        contents, document = _read(path.name, data, out)
    except (DocumentError, UsageError):
        raise
    except Exception as error:
        raise _failure(error, quote=not options.redact) from (None if options.redact else error)
    warnings = [warning.encode(errors="replace").decode() for warning in out.warnings]
    if not _has_text(document):
        causes = [] if options.redact else warnings[:3]
        raise DocumentError("empty", " ".join(["The file holds no text to read.", *causes]))
    if options.redact:
        from chunkmill.redact import redact

        contents, warnings = redact(contents, warnings, options)
    counts = len(document.pages), len(document.tables), len(document.texts)
    return Converted(contents, warnings, *counts)


def _read(name: str, data: bytes, out: Builder) -> tuple[bytes, Document]:
    """A reader fills `out`, or returns the JSON of a document that Docling made."""
    module, _, function = detect(name, data).partition(":")
    read = getattr(importlib.import_module(f"chunkmill.convert.{module}"), function or "read")
    if contents := read(data, out):
        return adopt(contents, out)
    try:
        return encode(out.document), out.document
    except UnicodeEncodeError:  # half of a surrogate pair, from a file's name or a broken font
        text = json.dumps(msgspec.to_builtins(out.document), ensure_ascii=False)
        return text.encode(errors="replace"), out.document


def _failure(error: Exception, *, quote: bool) -> DocumentError:
    """`quote` allows the error's own message, which may hold the document's text."""
    if isinstance(error, RecursionError | MemoryError):
        return DocumentError(
            "too_large", "The file nests too deeply or needs too much memory. Split or simplify it."
        )
    if missing := _missing_module(error):
        return DocumentError(
            "error",
            f"The reader needs a Python module ({missing}). Install it, and add --retry-failed.",
        )
    detail = " ".join(str(error).split())[:200] if quote else ""
    cause = f"{type(error).__name__}: {detail}".removesuffix(": ")
    if isinstance(error, DAMAGE):
        return DocumentError("corrupt", f"The file is damaged ({cause}). Save or upload it again.")
    return DocumentError("error", f"The reader failed ({cause}). Save the file in another format.")


def _missing_module(error: BaseException | None) -> str:
    """The innermost failed import among an error's causes, since libraries wrap it."""
    if error is None:
        return ""
    own = (error.name or str(error)) if isinstance(error, ImportError) else ""
    return _missing_module(error.__cause__) or own


def _has_text(document: Document) -> bool:
    texts = (item.text or item.orig for item in document.texts if item.content_layer != "furniture")
    cells = (cell.text for item in document.tables if item.data for cell in item.data.table_cells)
    fields = document.key_value_items + document.form_items
    return any(text and not text.isspace() for text in chain(texts, cells)) or bool(fields)
