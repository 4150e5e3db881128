"""Assemble one shard's parts from fresh rows and from the rows that earlier shards keep."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from chunkmill import schemas
from chunkmill.chunk.tokenizer import TokenizerSpec
from chunkmill.convert.archive import outermost
from chunkmill.errors import DocumentError
from chunkmill.rows import Row, failure_row
from chunkmill_jobs.output import Output
from chunkmill_jobs.parts import SCHEMAS, PartWriter, schema_of, stage
from chunkmill_jobs.records import Commit, Keys, Result, Source, Task

_IDS = ["document_id", "source_document_id", "source_path"]
_NO_IDS = schemas.CHUNKS.empty_table().select(_IDS)


class Shard:
    def __init__(
        self,
        task: Task,
        keys: Keys,
        output: Output,
        spec: TokenizerSpec | None,
        chunk: Callable[[Row], list[Row]],
    ) -> None:
        self.task, self.keys, self.output, self.spec, self.chunk = task, keys, output, spec, chunk
        self.sources = {s.path: s for base in task.bases for s in base.sources}
        self.outdated = {source.path for source in task.gone}  # whose stored rows must go
        for path in self.outdated:
            del self.sources[path]
        self.writers = {name: PartWriter(schema_of(name, spec)) for name in SCHEMAS}
        self.writers["documents"].observe = self._count_documents
        self.writers["chunks"].observe = self._count_chunks
        self.writers["failures"].observe = self._count_failures
        self.counts: Counter[str] = Counter()  # of this task
        self.totals: Counter[str] = Counter()  # of the shard
        self.ids = [_NO_IDS]

    def add(self, source: Source, rows: Iterable[Row] | None) -> None:
        """Add a source's rows. With None, its stored rows stay, under its new stamp."""
        if rows is None:
            old = self.sources[source.path]
            self.sources[source.path] = replace(old, size=source.size, stamp=source.stamp)
            return
        self.outdated.add(source.path)
        self.sources[source.path] = source = replace(source, location="", row=-1)
        for row in rows:
            self.counts["converted" if self._add_row(source, row) else "failed"] += 1
            self.counts["pages"] += row.get("num_pages", 0)

    def finish(self) -> Result:
        task, bases = self.task, self.task.bases
        commit = Commit(task.id, self.keys, [], {}, [base.id for base in bases])
        if len(bases) == 1 and not self.outdated and self._fits(bases[0]):
            commit.keys = replace(self.keys, embed=bases[0].keys.embed)
            commit.parts = {k: part for k, part in bases[0].parts.items() if k != "changes"}
            commit.totals = bases[0].totals
        else:
            for base in bases:
                self._carry(base)
            self.writers["chunks"].gather()
            ids = pa.concat_tables(self.ids)
            self._carry_vectors(ids["document_id"])
            self._log_changes(ids)
            commit.parts = stage(self.output.store, task.id, self.writers)
            commit.totals = dict(self.totals)
        commit.sources = list(self.sources.values())
        return Result(commit, self.counts)

    def _fits(self, base: Commit) -> bool:
        return (base.keys.root, base.keys.chunk) == (self.keys.root, self.keys.chunk)

    def _add_row(self, source: Source, row: Row) -> bool:
        """Add a document with its chunks and return True, or add a failure."""
        if row["status"] != "failed":
            try:
                chunks = self.chunk(row) if self.spec else []
            except DocumentError as error:
                row = failure_row(row["source_path"], row["source_uri"], "chunk", error)
            else:
                row["num_chunks"] = len(chunks) if self.spec else None
                self.writers["documents"].add_rows([row])
                self.writers["chunks"].add_rows(chunks)
                if chunks and "tokens" in chunks[0]:
                    self.writers["tokens"].add_rows(chunks)
                source.documents += 1
                return True
        self.writers["failures"].add_rows([row])
        source.failures += 1
        reasons = {row["reason"], "chunk"} if row["stage"] == "chunk" else {row["reason"]}
        source.reasons = tuple(sorted(reasons.union(source.reasons)))
        return False

    def _carry(self, base: Commit) -> None:
        for table in self._kept(base, "failures"):
            self.writers["failures"].add_table(table)
        if base.keys.chunk != self.keys.chunk:
            for old in base.sources:
                if "chunk" in old.reasons:  # its document is not stored, so a run must read it
                    old.stamp = old.digest = ""
            for row in (
                row for table in self._kept(base, "documents") for row in table.to_pylist()
            ):
                path = row["source_path"]
                source = self.sources.get(path) or self.sources[outermost(path)]
                source.documents -= 1
                self.counts["rechunked" if self._add_row(source, row) else "failed"] += 1
            return
        for table in self._kept(base, "documents"):
            self.writers["documents"].add_table(table)
        kept = [_NO_IDS]
        for table in self._kept(base, "chunks"):
            self.writers["chunks"].add_table(table)
            kept.append(table.select(_IDS))
        for table in self.output.rows_of(base, "tokens"):
            self.writers["tokens"].add_table(_among(table, pa.concat_tables(kept)["document_id"]))

    def _carry_vectors(self, ids: pa.ChunkedArray) -> None:
        for base in (base for base in self.task.bases if base.keys.embed == self.keys.embed):
            for table in self.output.rows_of(base, "embeddings"):
                if "embeddings" not in self.writers:
                    self.writers["embeddings"] = PartWriter(table.schema)
                self.writers["embeddings"].add_table(_among(table, ids))

    def _log_changes(self, now: pa.Table) -> None:
        stored = [t for base in self.task.bases for t in self.output.rows_of(base, "chunks", _IDS)]
        before = pa.concat_tables([_NO_IDS, *stored])
        run = int(self.task.id.partition("-")[0])
        for change, rows, others in (("removed", before, now), ("added", now, before)):
            rows = rows.filter(pc.invert(pc.is_in(rows["document_id"], others["document_id"])))
            columns = [pa.repeat(run, len(rows)), pa.repeat(change, len(rows)), *rows.columns]
            self.writers["changes"].add_table(pa.table(columns, schema=schemas.CHANGES))
            self.counts[f"chunks_{change}"] = len(rows)

    def _kept(self, base: Commit, name: str) -> Iterator[pa.Table]:
        """A base's rows that are still true, with URIs that follow an input that moved."""
        if all(source.path in self.outdated for source in base.sources):
            return
        for table in self.output.rows_of(base, name):
            paths = table["source_path"].unique().to_pylist()
            valid = [
                p for p in paths if p not in self.outdated and outermost(p) not in self.outdated
            ]
            table = table.filter(pc.is_in(table["source_path"], pa.array(valid, pa.string())))
            if self.keys.root not in ("", base.keys.root):
                uris = pc.binary_join_element_wise(self.keys.root, table["source_path"], "")
                table = table.set_column(table.column_names.index("source_uri"), "source_uri", uris)
            yield table

    def _count_documents(self, table: pa.Table) -> None:
        self.totals["pages"] += pc.sum(table["num_pages"], min_count=0).as_py()
        self.totals["partial"] += table["status"].to_pylist().count("partial")

    def _count_chunks(self, table: pa.Table) -> None:
        self.ids.append(table.select(_IDS))
        self.totals["tokens"] += pc.sum(table["token_count"], min_count=0).as_py()
        if self.spec:
            over = pc.greater(table["token_count"], self.spec.window or self.spec.max_tokens)
            self.totals["over_window"] += pc.sum(over, min_count=0).as_py()

    def _count_failures(self, table: pa.Table) -> None:
        self.totals.update(table["reason"].to_pylist())


def _among(table: pa.Table, ids: pa.ChunkedArray) -> pa.Table:
    return table.filter(pc.is_in(table["document_id"], ids))
