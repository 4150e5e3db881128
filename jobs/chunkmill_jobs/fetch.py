"""Get a task's bytes from the input, ahead of their use, and tell bad files from a bad store."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import groupby
from operator import attrgetter

import numpy as np

from chunkmill.convert import archive
from chunkmill.convert.options import ConvertOptions
from chunkmill.errors import DocumentError
from chunkmill.rows import Row, sha256
from chunkmill_jobs import listing
from chunkmill_jobs.errors import JobError, StoreError, Unavailable
from chunkmill_jobs.output import read_rows
from chunkmill_jobs.records import Source
from chunkmill_jobs.store import THREADS, Store

_AHEAD_BYTES = 64 << 20

Content = bytes | Row | DocumentError  # a file, a document that was converted earlier, or neither
Fetched = tuple[Source, str, Iterator[tuple[str, Content]]]


class Fetcher:
    def __init__(self, store: Store, options: ConvertOptions) -> None:
        self.store, self.options = store, options

    def fetch(self, sources: list[Source]) -> Iterator[Fetched]:
        """Each source, its digest if it has one, and its documents by path."""
        if sources and sources[0].row >= 0:
            yield from self._stored(sources)
            return
        for source, data in zip(sources, self._ahead(sources), strict=True):
            if isinstance(data, bytes):
                yield source, sha256(data), archive.contents(source.path, data, self.options)
            else:
                yield source, "", iter([(source.path, data)]) if data else self._members(source)

    def _ahead(self, sources: list[Source]) -> Iterator[bytes | DocumentError | None]:
        if self.store.local:
            yield from map(self._read, sources)
            return
        with ThreadPoolExecutor(THREADS) as pool:
            waiting: deque[tuple[int, Future]] = deque()
            held = 0
            for source in sources:
                while waiting and (len(waiting) >= THREADS or held + source.size > _AHEAD_BYTES):
                    size, future = waiting.popleft()
                    held -= size
                    yield future.result()
                waiting.append((source.size, pool.submit(self._read, source)))
                held += source.size
            while waiting:
                yield waiting.popleft()[1].result()

    def _read(self, source: Source) -> bytes | DocumentError | None:
        """None for an archive that is too large to fetch whole."""
        if archive.is_archive(source.path):
            if source.share[1] > 1 or source.size > _AHEAD_BYTES:
                return None
        elif refusal := archive.size_refusal(source.size, self.options):
            return refusal
        try:
            return self.store.read(source.location or source.path) if source.size else b""
        except StoreError as error:
            return self._blame(error)

    def _members(self, source: Source) -> Iterator[tuple[str, Content]]:
        try:
            with self.store.open(source.location or source.path, source.size) as file:
                yield from archive.members(source.path, file, self.options, source.share)
        except StoreError as error:
            index, count = source.share  # each share's row needs a path of its own
            inside = f"!/~share {index + 1} of {count}" if index else ""
            yield source.path + inside, self._blame(error)

    def _blame(self, error: StoreError) -> DocumentError:
        """A file is unreadable only if the rest of the input is still there, and open to us."""
        if isinstance(error, Unavailable):
            raise error
        if next(listing.files(self.store), None) is None:
            raise JobError(f"A worker finds nothing at {self.store}. Is it mounted there?")
        return DocumentError("unreadable", f"{error}. The next run tries it again.")

    def _stored(self, sources: list[Source]) -> Iterator[Fetched]:
        in_order = sorted(sources, key=attrgetter("location", "row"))
        for name, group in groupby(in_order, attrgetter("location")):
            if not (file := listing.describe(self.store, name)):
                raise JobError(f"A worker cannot find {self.store.uri(name)}.")
            wanted = list(group)
            tables = read_rows(self.store, name, file.size, np.array([s.row for s in wanted]))
            rows = (row.to_pylist()[0] for table in tables for row in table.to_batches(1))
            for source, row in zip(wanted, rows, strict=True):
                yield source, "", iter([(source.path, row)])
