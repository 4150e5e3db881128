"""`Convert` and `Chunk`: Arrow in, Arrow out, for `Dataset.map_batches`."""

import logging
import posixpath
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from chunkmill.chunk.engine import Engine
from chunkmill.chunk.options import ChunkOptions
from chunkmill.chunk.tokenizer import TokenizerSpec, resolve
from chunkmill.convert import archive, route
from chunkmill.convert.options import ConvertOptions
from chunkmill.errors import DocumentError
from chunkmill.rows import SOURCE_COLUMNS, Row, chunk_rows, document_row, failure_row

if TYPE_CHECKING:
    import pyarrow as pa


class Convert:
    """Files (`path`, `bytes`) to rows of `documents/`. Takes the fields of `ConvertOptions`.

    A file that cannot be read gives a row whose `status` is `failed`, with `stage`, `reason` and
    `message`. `source_path` is `path` without the prefix `root`.
    """

    def __init__(self, *, root: str = "", **options: Any) -> None:
        self.root = root and root.rstrip("/") + "/"
        self.options = ConvertOptions(**options)
        self._checked = False

    def __call__(self, batch: "pa.Table") -> "pa.Table":
        from chunkmill.schemas import CONVERTED, to_rows, to_table

        if not self._checked:  # once, for it may start a program or ask the hub
            route.check(self.options)
            self._checked = True
        rows = []
        for file in to_rows(batch, ["path", "bytes"]):
            for uri, data in archive.contents(file["path"], file["bytes"], self.options):
                path = uri.removeprefix(self.root)
                if isinstance(data, DocumentError):
                    rows.append(failure_row(path, uri, "read", data))
                    continue
                try:
                    rows.append(self.document(path, uri, data))
                except DocumentError as error:
                    rows.append(failure_row(path, uri, "convert", error))
        return to_table(rows, CONVERTED)

    def document(
        self,
        path: str,
        uri: str,
        data: bytes,
        read_as: str = "",
        on_pages: Callable[[int], None] | None = None,
    ) -> Row:
        """One file's row, or `DocumentError`. `read_as` is an extension that overrides its own."""
        started = time.perf_counter()
        converted = route.convert(posixpath.basename(path) + read_as, data, self.options, on_pages)
        return document_row(path, uri, data, converted, time.perf_counter() - started)


class Chunk:
    """Rows of `documents/` to rows of `chunks/`. Takes the fields of `ChunkOptions`.

    Rows without `contents`, which are `Convert`'s failures, give no chunks. Any other row that
    gives none is logged as a warning. Pass a `spec` from `resolve` to look the tokenizer up once
    on the driver, and not in every actor.
    """

    def __init__(self, *, spec: TokenizerSpec | None = None, **options: Any) -> None:
        settings = ChunkOptions(**options)
        self.engine = Engine(settings, spec or resolve(settings.tokenizer, settings.max_tokens))

    def __call__(self, batch: "pa.Table") -> "pa.Table":
        from chunkmill.schemas import CHUNKS, to_rows, to_table

        documents = to_rows(batch, ["document_id", "contents", *SOURCE_COLUMNS])
        rows = []
        for document in (each for each in documents if each["contents"]):
            try:
                rows += self.document(document)
            except DocumentError as error:
                logging.getLogger("chunkmill").warning("%s: %s", document["source_path"], error)
        return to_table(rows, CHUNKS)

    def document(self, row: Row) -> list[Row]:
        """One document's rows, at least one, or `DocumentError`."""
        if not (chunks := self.engine.chunks(row["contents"])):
            raise DocumentError("empty", "It has no text to chunk.")
        return chunk_rows(row, chunks)
