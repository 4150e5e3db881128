"""An output folder as readers see it: its settings, its commits and their parts."""

import os
import re
import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Self

import msgspec

from chunkmill.errors import UsageError
from chunkmill_jobs import listing
from chunkmill_jobs.errors import Missing
from chunkmill_jobs.options import OutputOptions
from chunkmill_jobs.records import FORMAT_VERSION, Commit, Part, Settings
from chunkmill_jobs.store import Store, parallel

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa

TABLES = ("documents", "chunks", "failures", "tokens", "embeddings", "changes")
SETTINGS, COMMITS, STAGING = "_state/settings.json", "_state/commits", "_state/staging"
EMPTY_PART = "part-empty.parquet"  # lets readers find the columns of a table without rows
OWN_PART = re.compile(r"part-(\d{5,}-\d{6,}-[0-9a-f]{8}|empty)\.parquet")
_LITTER = re.compile(r"(^|/)(\.DS_Store|Thumbs\.db|\.gitkeep|\.gitignore|\.keep)$")


class Output:
    def __init__(self, store: Store) -> None:
        self.store = store

    @classmethod
    def at(cls, options: OutputOptions) -> Self:
        store = Store(options.output, options.output_options, options.store_timeout)
        if store.local and os.path.isfile(store.path()):
            raise UsageError(f"The output {store} is a file. Name a folder.")
        return cls(store)

    def settings(self) -> Settings | None:
        """The stored settings, or None if no job has written here."""
        try:
            raw = self.store.read(SETTINGS)
        except Missing:
            return None
        try:
            if (version := msgspec.json.decode(raw)["version"]) <= FORMAT_VERSION:
                return msgspec.json.decode(raw, type=Settings)
        except (msgspec.DecodeError, KeyError, TypeError):
            raise UsageError(f"{self.store.uri(SETTINGS)} is damaged or not chunkmill's.") from None
        raise UsageError(f"{self.store} has format version {version}. Upgrade chunkmill to use it.")

    def require_settings(self) -> Settings:
        if settings := self.settings():
            return settings
        advice = "Name the folder that `chunkmill run` wrote, which holds documents/ and _state/."
        raise UsageError(f"{self.store} is not a chunkmill output. {advice}")

    def require_chunks(self) -> dict[str, Any]:
        """The settings that its chunks were made with."""
        if chunk := self.require_settings().chunk:
            return chunk
        command = shlex.join(["chunkmill", "chunk", str(self.store), str(self.store)])
        raise UsageError(f"{self.store} has no chunks yet. Make them with `{command}`.")

    def require_unused(self) -> None:
        """Refuse a folder without settings if it holds anything but a first run's beginnings."""
        ours = ("_state/leases/", f"{STAGING}/")
        for file in listing.files(self.store):
            if not file.name.startswith(ours) and not _LITTER.search(file.name):
                raise self.foreign(file.name)

    def foreign(self, name: str) -> UsageError:
        advice = "Move it, or choose an empty folder."
        return UsageError(f"{self.store} holds {name!r}, which chunkmill did not write. {advice}")

    def contents(self, table: str) -> tuple[dict[str, int], list[str]]:
        """The sizes of our parts in a table's folder, and the names of others' files there."""
        parts, others = {}, []
        for file in listing.files(self.store, table):
            name = file.name.removeprefix(f"{table}/")
            if OWN_PART.fullmatch(name):
                parts[name] = file.size
            elif name != "metadata.json" and not _LITTER.search(name):
                others.append(file.name)
        return parts, others

    def records(self, sources: bool = True) -> list[Commit]:
        """Every commit record, also those that a later one replaces."""

        def load(name: str) -> Commit:
            try:
                commit = msgspec.json.decode(self.store.read(f"{COMMITS}/{name}"), type=Commit)
            except msgspec.DecodeError:
                path = self.store.uri(f"{COMMITS}/{name}")
                raise UsageError(f"{path} is damaged. Delete it and rerun the job.") from None
            return commit if sources else msgspec.structs.replace(commit, sources=[])

        found = listing.names(self.store, COMMITS)
        return parallel(load, sorted(name for name in found if name.endswith(".json")))

    def commits(self) -> list[Commit]:
        """The shards that make up the tables, for readers: without their long lists of sources."""
        return live(self.records(sources=False))

    def rows_of(
        self, commit: Commit, table: str, columns: list[str] | None = None
    ) -> Iterator["pa.Table"]:
        """A shard's rows of a table, one row group at a time."""
        import pyarrow.parquet as pq

        if part := commit.parts.get(table):
            with self.store.open(f"{table}/{part.name}", part.size) as source:
                file = pq.ParquetFile(source)
                for group in range(file.num_row_groups):
                    yield file.read_row_group(group, columns, use_threads=False)

    def take(
        self, table: str, part: Part, rows: "np.ndarray", columns: list[str] | None = None
    ) -> "pa.Table":
        """A part's rows by their rising numbers."""
        import pyarrow as pa

        found = read_rows(self.store, f"{table}/{part.name}", part.size, rows, columns)
        return pa.concat_tables(found)


def read_rows(
    store: Store, name: str, size: int, rows: "np.ndarray", columns: list[str] | None = None
) -> Iterator["pa.Table"]:
    """A Parquet file's rows by their rising numbers. Only their row groups are read, in turn."""
    import pyarrow.parquet as pq

    with store.open(name, size) as source:
        file = pq.ParquetFile(source)
        for group in range(file.num_row_groups):
            count = file.metadata.row_group(group).num_rows
            if len(inside := rows[(rows >= 0) & (rows < count)]):
                yield file.read_row_group(group, columns, use_threads=False).take(inside)
            rows = rows - count


def live(records: list[Commit]) -> list[Commit]:
    replaced = {name for record in records for name in record.replaces}
    return [record for record in records if record.id not in replaced]


def staged(table: str, part_name: str) -> str:
    return f"{STAGING}/{table}-{part_name}"
