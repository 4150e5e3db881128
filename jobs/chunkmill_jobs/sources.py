"""Turn the INPUT argument into a store and the sources in it."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from fsspec.utils import glob_translate

from chunkmill.errors import UsageError
from chunkmill_jobs import listing
from chunkmill_jobs.journal import Survey
from chunkmill_jobs.options import JobOptions
from chunkmill_jobs.output import Output
from chunkmill_jobs.records import Source, fingerprint
from chunkmill_jobs.store import Store, parallel, scrub

_GLOB = re.compile(r"[*?\[]")


class Input(NamedTuple):
    store: Store
    sources: list[Source]


def find_files(options: JobOptions, output: Store) -> Input:
    """INPUT as a file, else as a folder, else as a glob: a name may well hold a `[`."""
    given = Store(options.input, options.input_options, options.store_timeout)
    if output.holds(given):
        raise UsageError(f"The input {given} is inside the output. Choose another output.")
    store, name = given.split()
    if name and (file := listing.describe(store, name)):
        source = _source(file)
        if (public := posixpath.basename(repr(given))) != name:  # a signed URL
            source.path, source.location = public, name
        return Input(store, [source])
    inside = UsageError(f"The output {output} is inside the input. Choose a folder outside it.")
    if given.holds(output):
        raise inside
    found = [_source(file) for file in listing.files(given)]
    if found or not _GLOB.search(options.input):
        if given.local and not os.path.isdir(given.path()):
            raise UsageError(f"No such input: {scrub(options.input)}")
        return Input(given, found)

    pattern = name
    while name and _GLOB.search(repr(store)) and not (store.local and os.path.isdir(store.path())):
        store, name = store.split()
        pattern = f"{name}/{pattern}"
    matches = re.compile(glob_translate(pattern)).match
    own = output.uri("").removeprefix(store.uri("")) if store.holds(output) else None
    if own is not None and matches(f"{own}chunks/part.parquet") and not pattern.endswith("parquet"):
        raise inside
    files = listing.files(store, depth=None if "**" in pattern else pattern.count("/") + 1)
    wanted = (f for f in files if matches(f.name) and not (own and f.name.startswith(own)))
    return Input(store, [_source(file) for file in wanted])


def _source(file: listing.File) -> Source:
    if file.name.isascii():
        return Source(*file)
    path = os.fsencode(file.name).decode(errors="backslashreplace")  # a disk takes any bytes
    return Source(path, file.size, file.stamp, location=file.name if path != file.name else "")


def find_documents(options: JobOptions, output: Store) -> Input:
    """A source for each row of an earlier output's `documents/`, or of docling2parquet's files."""
    store = Store(options.input, options.input_options, options.store_timeout)
    if not store.holds(output) and Output(store).settings():
        survey = Survey(Output(store))
        if survey.unpublished or survey.broken:
            raise UsageError(f"The job that writes {store} has not finished. Rerun it first.")
        parts = [commit.parts["documents"] for commit in survey.commits if commit.rows("documents")]
        files = [Source(f"documents/{part.name}", part.size, "") for part in parts]
    else:
        store, found = find_files(options, output)
        files = sorted((f for f in found if f.path.endswith(".parquet")), key=lambda f: f.path)
    tables = parallel(lambda file: list(_rows(store, file)), files)
    return Input(store, list(_distinct(source for table in tables for source in table)))


def _rows(store: Store, file: Source) -> Iterator[Source]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    uri = store.uri(file.path)
    wanted = ["source_path", "source_uri", "filename", "source_filename", "hash", "size"]
    wanted += ["document_hash", "warnings"]  # these may change while the contents do not
    try:
        table = pq.ParquetFile(store.open(file.location or file.path, file.size))
        columns = table.schema_arrow.names
        if not {"contents", "filename"} <= set(columns) or "source_document_id" in columns:
            raise pa.ArrowInvalid("it needs one document a row, in `contents`, with its `filename`")
        rows = table.read([name for name in wanted if name in columns]).to_pylist()
    except pa.ArrowException as error:
        raise UsageError(f"{uri} is no table of documents: {error}") from None
    for number, row in enumerate(rows):
        path = row.get("source_path") or _dpk_path(file.path, row)
        stamp = fingerprint(
            [repr(row), row.get("hash") or file.stamp, row.get("source_uri") or uri]
        )
        size = int(row.get("size") or file.size // len(rows))
        yield Source(path, size, stamp, location=file.location or file.path, row=number)


def _dpk_path(table: str, row: dict[str, Any]) -> str:
    """Data Prep Kit keeps base names only, in a folder tree that mirrors its input's."""
    name, outer = row["filename"] or "unnamed", row.get("source_filename")
    inside = f"{outer}!/{name}" if outer and outer != name else name
    return posixpath.join(posixpath.dirname(table), inside)


def _distinct(sources: Iterable[Source]) -> Iterator[Source]:
    seen: dict[str, int] = {}
    for source in sources:
        seen[source.path] = count = seen.get(source.path, 0) + 1
        if count > 1:
            folder, name = posixpath.split(source.path)
            source.path = posixpath.join(folder, f"~{count}", name)
        yield source
