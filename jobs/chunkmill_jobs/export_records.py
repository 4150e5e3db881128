"""`export`: one `.chunks.jsonl` a document, as `docling --to chunks` writes them."""

import mimetypes
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path, PurePosixPath
from typing import Any

import msgspec

from chunkmill.errors import UsageError
from chunkmill.rows import SOURCE_COLUMNS, Row
from chunkmill_jobs import listing
from chunkmill_jobs.errors import Missing, refusing
from chunkmill_jobs.export_names import file_names, folded
from chunkmill_jobs.options import ExportOptions
from chunkmill_jobs.output import TABLES, Output
from chunkmill_jobs.records import Commit
from chunkmill_jobs.store import THREADS, Store, parallel
from chunkmill_jobs.summary import plural

MANIFEST = ".chunkmill-export.json"  # the files that were written here, by output
_FIELDS = {
    "chunk_index": "chunk_index",
    "text": "contents",
    "raw_text": "raw_text",
    "num_tokens": "token_count",
    "headings": "headings",
    "captions": "captions",
    "doc_items": "doc_items",
    "page_numbers": "page_numbers",
}
_OFFICE = "application/vnd.openxmlformats-officedocument"
_TYPES = {  # those that Python knows only where the system has a list of them
    ".md": "text/markdown",
    ".docx": f"{_OFFICE}.wordprocessingml.document",
    ".pptx": f"{_OFFICE}.presentationml.presentation",
    ".xlsx": f"{_OFFICE}.spreadsheetml.sheet",
}


@dataclass
class Export:
    dir: str
    files: int
    chunks: int
    removed: int  # files of an earlier export whose documents are gone

    def __str__(self) -> str:
        wrote = f"Wrote {plural(self.chunks, 'chunks')} to {plural(self.files, 'files')}"
        removed = f" Removed {plural(self.removed, 'outdated files')}." if self.removed else ""
        return f"{wrote} in {self.dir}.{removed}"


def export(
    output: str | Path | None = None, dir: str | Path | None = None, **options: Any
) -> Export:
    """Write each document's chunks to `dir`, as records that Docling's own model loads.

    `options` are the fields of `ExportOptions`, and `config`. Raises as `run` does.
    """
    chosen = ExportOptions.load(output=output, dir=dir, **options)
    folder, target = Output.at(chosen), Store(chosen.dir, chosen.dir_options, chosen.store_timeout)
    key = repr(folder.store)
    with refusing():
        folder.require_chunks()
        commits = folder.commits()
        tables = (t for c in commits for t in folder.rows_of(c, "documents", ["source_path"]))
        names = file_names([path for table in tables for path in table["source_path"].to_pylist()])
        closed = tuple(folder.store.uri(f"{name}/") for name in (*TABLES, "_state"))
        if any(target.uri(name).startswith(closed) for name in (MANIFEST, *names.values())):
            raise UsageError("Files would land among the output's tables. Choose another folder.")
        manifest = _manifest(target)
        wanted, present = set(names.values()), {file.name for file in listing.files(target)}
        ours = present.intersection(manifest.get(key, ()))
        _require_free(target, wanted | ours | {MANIFEST}, wanted, present - ours)

        def record(files: set[str]) -> None:
            target.write(MANIFEST, msgspec.json.encode(manifest | {key: sorted(files)}))

        record(wanted | ours)  # first, so that an interrupted export can be run again
    parallel(target.remove, ours - wanted)
    files = (file for commit in commits for file in _files(folder, commit))
    while batch := list(islice(files, 2 * THREADS)):
        parallel(lambda file: target.write(names[file[0]], file[1]), batch)
    record(wanted)
    chunks = sum(commit.rows("chunks") for commit in commits)
    return Export(str(target), len(wanted), chunks, len(ours - wanted))


def _manifest(target: Store) -> dict[str, list[str]]:
    with suppress(Missing):
        try:
            return msgspec.json.decode(target.read(MANIFEST), type=dict[str, list[str]])
        except msgspec.DecodeError:
            raise UsageError(
                f"{target.uri(MANIFEST)} is damaged. Choose an empty folder."
            ) from None
    return {}


def _require_free(target: Store, touched: set[str], wanted: set[str], others: set[str]) -> None:
    """Refuse to replace another's file, or to follow a link out of the folder."""
    taken = {folded(name): name for name in others}
    for name in filter(None, (taken.get(folded(name)) for name in wanted)):
        whose = "which is no export of this output. Move it, or choose another folder"
        raise UsageError(f"{target} holds {name!r}, {whose}.")
    for name in touched if target.local else ():
        if not Path(os.path.realpath(target.path(name))).is_relative_to(target.path()):
            raise UsageError(f"A link leads {name!r} out of {target}. Choose another folder.")


def _files(output: Output, commit: Commit) -> Iterator[tuple[str, bytes]]:
    """Each document's path, and its file."""
    columns = ["document_id", *_FIELDS.values(), *SOURCE_COLUMNS]
    rows = (row for table in output.rows_of(commit, "chunks", columns) for row in table.to_pylist())
    encode = msgspec.json.Encoder().encode
    for path, chunks in groupby(rows, itemgetter("source_path")):
        yield path, b"".join(encode(record) + b"\n" for record in _records(chunks))


def _records(chunks: Iterator[Row]) -> Iterator[Row]:
    """One document's records."""
    origin: Row = {}
    for chunk in chunks:
        if not origin:
            stem, kind = PurePosixPath(chunk["filename"]).stem, f".{chunk['ext']}"
            known = _TYPES.get(kind) or mimetypes.types_map.get(kind)
            origin = {
                "mimetype": known or "application/octet-stream",
                "binary_hash": int(chunk["document_hash"], 16) % 2**64,
                "filename": chunk["filename"],
                "uri": None,
            }
        record = {"filename": stem} | {name: chunk[column] for name, column in _FIELDS.items()}
        yield record | {
            "headings": chunk["headings"] or None,
            "captions": chunk["captions"] or None,
            "page_numbers": chunk["page_numbers"] or [],
            "metadata": {
                "origin": origin,
                "chunk_id": chunk["document_id"],
                "source_path": chunk["source_path"],
                "source_uri": chunk["source_uri"],
            },
        }
