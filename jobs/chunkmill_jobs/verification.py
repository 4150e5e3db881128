"""`verify`: check an output's parts against its commit records and the tables' promises."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from chunkmill.chunk import tokenizer
from chunkmill.chunk.options import ChunkOptions
from chunkmill.rows import Row, sha256
from chunkmill_jobs import listing
from chunkmill_jobs.errors import refusing
from chunkmill_jobs.journal import Survey
from chunkmill_jobs.options import OutputOptions
from chunkmill_jobs.output import Output
from chunkmill_jobs.records import Commit, Settings, fingerprint
from chunkmill_jobs.summary import plural

_SHOWN = 20


@dataclass
class Verdict:
    documents: int
    chunks: int
    faults: list[str]

    @property
    def exit_status(self) -> int:
        return 1 if self.faults else 0

    def __str__(self) -> str:
        checked = f"{plural(self.documents, 'documents')} and {plural(self.chunks, 'chunks')}"
        verdict = f"Checked {checked}: {plural(len(self.faults), 'faults')}."
        return "\n".join([*self.faults[:_SHOWN], verdict])


def verify(output: str | Path | None = None, **options: Any) -> Verdict:
    """Read the whole output. Every chunk's tokens are counted again."""
    with refusing():
        folder = Output.at(OutputOptions.load(output=output, **options))
        checker = _Checker(folder, folder.require_settings())
        survey = Survey(folder)
    faults = [f"{name} was not written by chunkmill." for name in survey.foreign]
    if not listing.describe(folder.store, "documents/metadata.json"):
        faults.append("No job has finished here: documents/metadata.json is missing. Rerun it.")
    for found, fault in (
        (survey.lost, "is missing or was altered"),
        (survey.unpublished, "is committed but not in place"),
        (survey.strays, "belongs to no commit"),
    ):
        faults += [f"{'/'.join(place)} {fault}. Rerun the job." for place in sorted(found)]
    unpublished = {name for _, name in survey.unpublished}
    for commit in survey.commits:
        if unpublished.isdisjoint(part.name for part in commit.parts.values()):
            try:
                faults += [f"Shard {commit.id}: {fault}." for fault in checker.faults(commit)]
            except (pa.ArrowException, OSError) as error:
                faults.append(f"Shard {commit.id}: a part cannot be read ({error}).")
    # A chunk's id derives from its document's, so distinct files make ids distinct across shards.
    paths = np.concatenate([np.array([], np.int64), *checker.path_hashes])
    if repeats := len(paths) - len(np.unique(paths)):
        faults.append(f"{plural(repeats, 'files')} appear more than once.")
    documents, chunks = (sum(c.rows(t) for c in survey.commits) for t in ("documents", "chunks"))
    return Verdict(documents, chunks, faults)


class _Checker:
    def __init__(self, output: Output, settings: Settings) -> None:
        self.output, self.settings = output, settings
        self.path_hashes: list[np.ndarray] = []
        if chunk := settings.chunk:
            spec = tokenizer.resolve(chunk["tokenizer"], chunk["max_tokens"])
            self.tokenizer = tokenizer.Tokenizer(spec)
            limited = ChunkOptions(chunker=chunk.get("chunker", "hybrid")).limited
            self.limit = spec.max_tokens if limited else float("inf")

    def faults(self, commit: Commit) -> Iterator[str]:
        wanted = map(fingerprint, (self.settings.convert, self.settings.chunk))
        if (commit.keys.convert, commit.keys.chunk) != tuple(wanted):
            yield "it was made with earlier settings. Rerun the job"
            return
        rows = {
            table: [row for batch in self._batches(commit, table, columns) for row in batch]
            for table, columns in (
                ("documents", ["document_id", "source_path", "num_chunks"]),
                ("failures", ["source_path"]),
                ("tokens", ["document_id", "token_count"]),
                ("embeddings", ["document_id"]),
            )
        }
        paths = [row["source_path"] for row in rows["documents"] + rows["failures"]]
        self.path_hashes.append(np.array(list(map(hash, paths)), np.int64))
        if len(paths) != sum(source.documents + source.failures for source in commit.sources):
            yield "its files and its rows do not add up"

        counts: dict[str, int] = {}  # tokens by chunk id
        per_document: Counter[str] = Counter()
        columns = ["document_id", "source_document_id", "chunk_index", "contents", "hash"]
        for batch in self._batches(commit, "chunks", [*columns, "token_count"]):
            texts = [row["contents"] or "" for row in batch]
            for row, text, ids in zip(batch, texts, self.tokenizer.encode(texts), strict=True):
                for fault, found in (
                    ("has an id that another has", row["document_id"] in counts),
                    ("is blank", not text.strip()),
                    ("has a wrong hash", row["hash"] != sha256(text)),
                    ("has a wrong token count", row["token_count"] != len(ids)),
                    ("is over the limit", len(ids) > self.limit),
                    (
                        "is out of order",
                        row["chunk_index"] != per_document[row["source_document_id"]],
                    ),
                ):
                    if found:
                        yield f"chunk {row['document_id']} {fault}"
                counts[row["document_id"]] = row["token_count"]
                per_document[row["source_document_id"]] += 1

        found_rows = {table: len(each) for table, each in rows.items()}
        for table, count in (found_rows | {"chunks": per_document.total()}).items():
            if count != commit.rows(table):
                yield f"{table}/ has {count} rows, and the commit record says {commit.rows(table)}"
        claimed = {row["document_id"]: row["num_chunks"] for row in rows["documents"]}
        if self.settings.chunk and claimed != per_document:
            yield "`num_chunks` and the chunks disagree"
        tokens = {row["document_id"]: row["token_count"] for row in rows["tokens"]}
        if (self.settings.chunk or {}).get("tokens") and tokens != counts:
            yield "tokens/ and the chunks disagree"
        embedded = {row["document_id"] for row in rows["embeddings"]}
        if len(embedded) != len(rows["embeddings"]) or not embedded <= counts.keys():
            yield "embeddings/ has stale or repeated rows"

    def _batches(self, commit: Commit, table: str, columns: list[str]) -> Iterator[list[Row]]:
        return (batch.to_pylist() for batch in self.output.rows_of(commit, table, columns))
