"""Build Parquet parts in memory, compressed as they grow, and stage them."""

import uuid
from collections.abc import Callable

import pyarrow as pa
import pyarrow.parquet as pq

from chunkmill import schemas
from chunkmill.chunk.tokenizer import TokenizerSpec
from chunkmill.rows import Row
from chunkmill_jobs.output import staged
from chunkmill_jobs.records import FORMAT_VERSION, Part
from chunkmill_jobs.store import Store, parallel

SCHEMAS = {
    "documents": schemas.DOCUMENTS,
    "chunks": schemas.CHUNKS,
    "failures": schemas.FAILURES,
    "tokens": schemas.TOKENS,
    "changes": schemas.CHANGES,
}
_GROUP_BYTES = 16 << 20
_BATCH_ROWS, _BATCH_CHARACTERS = 2000, 4 << 20
_UNREPEATED = ("contents", "raw_text", "hash", "document_id", "embeddings")


def schema_of(table: str, spec: TokenizerSpec | None) -> pa.Schema:
    if not spec or table not in ("chunks", "tokens"):
        return SCHEMAS[table]
    return SCHEMAS[table].with_metadata(
        {
            "chunkmill.tokenizer": spec.name,
            "chunkmill.tokenizer_fingerprint": spec.fingerprint,
            "chunkmill.max_tokens": str(spec.max_tokens),
        }
    )


class PartWriter:
    def __init__(self, schema: pa.Schema) -> None:
        version = {b"chunkmill.format_version": str(FORMAT_VERSION)}
        self.schema = schema.with_metadata((schema.metadata or {}) | version)
        self.rows = 0
        self.observe: Callable[[pa.Table], None] = lambda table: None  # sees all rows, in batches
        self._sink = pa.BufferOutputStream()
        repeated = [name for name in schema.names if name not in _UNREPEATED]
        self._file = pq.ParquetWriter(
            self._sink,
            self.schema,
            compression="zstd",
            use_dictionary=repeated,
            write_statistics=repeated,
        )
        self._loose: list[Row] = []
        self._group: list[pa.Table] = []
        self._characters = self._bytes = 0

    def add_rows(self, rows: list[Row]) -> None:
        for row in rows:
            self._loose.append(row)
            self._characters += len(row.get("contents", ""))
            if len(self._loose) >= _BATCH_ROWS or self._characters >= _BATCH_CHARACTERS:
                self.gather()

    def add_table(self, table: pa.Table) -> None:
        self.rows += len(table)
        table = table.cast(self.schema)
        self.observe(table)
        self._group.append(table)
        self._bytes += table.nbytes
        if self._bytes >= _GROUP_BYTES:
            self._flush()

    def finish(self) -> bytes:
        self.gather()
        self._flush()
        self._file.close()
        return self._sink.getvalue().to_pybytes()

    def gather(self) -> None:
        """Turn the rows added so far into Arrow."""
        rows, self._loose, self._characters = self._loose, [], 0
        if rows:
            self.add_table(schemas.to_table(rows, self.schema))

    def _flush(self) -> None:
        if any(map(len, self._group)):
            self._file.write_table(pa.concat_tables(self._group))
        self._group, self._bytes = [], 0


def stage(store: Store, task_id: str, writers: dict[str, PartWriter]) -> dict[str, Part]:
    """Write the parts that have rows to staging, under a name that no other attempt has."""
    name = f"part-{task_id}-{uuid.uuid4().hex[:8]}.parquet"
    files = {table: writer.finish() for table, writer in writers.items()}
    tables = [table for table, writer in writers.items() if writer.rows]
    parallel(lambda table: store.write(staged(table, name), files[table]), tables)
    return {table: Part(name, writers[table].rows, len(files[table])) for table in tables}
