"""What an actor does with a task: read and convert its sources, then chunk and stage them."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from chunkmill import schemas
from chunkmill.chunk.tokenizer import TokenizerSpec
from chunkmill.errors import DocumentError
from chunkmill.rows import Row, failure_row
from chunkmill_jobs import shards
from chunkmill_jobs.attempts import Attempt
from chunkmill_jobs.errors import JobError
from chunkmill_jobs.fetch import Content, Fetcher
from chunkmill_jobs.options import JobOptions
from chunkmill_jobs.output import Output
from chunkmill_jobs.records import Keys, Result, Source, Task
from chunkmill_jobs.shard import Shard
from chunkmill_jobs.steps import Steps
from chunkmill_jobs.store import Store

_PATIENCE_SECONDS, _PATIENCE_FACTOR, _MOST_SLOWDOWN = 20, 4, 30

# A source with its rows of `documents/` and `failures/`, or with None if its content is unchanged.
Outcome = tuple[Source, Iterable[Row] | None]


@dataclass
class Job:
    """All that a worker needs to know."""

    options: JobOptions
    spec: TokenizerSpec | None  # None for `convert`
    keys: Keys
    input: Store | None  # None when an output is chunked in place
    output: Output


class Worker:
    """Converts and chunks in one actor, which keeps a core busier than two pools do."""

    def __init__(self, job: Job) -> None:
        self.job, self.steps = job, Steps(job.options, job.spec)
        if job.output.store.local and not job.output.settings():  # a node that joined later
            raise JobError(f"A worker cannot see {job.output.store}. Mount it on every node.")

    def __call__(self, task: Task) -> Result:
        attempt = Attempt(self.job.output.store, task.id)
        return self.write(task, self.read(task, attempt), attempt)

    def read(self, task: Task, attempt: Attempt) -> Iterator[Outcome]:
        """Stops early if new sources, such as scans, prove far slower than they looked."""
        if not self.job.input:
            return
        deadline = time.monotonic() + max(_PATIENCE_SECONDS, _PATIENCE_FACTOR * task.cost)
        for source, digest, found in Fetcher(self.job.input, self.job.options).fetch(task.sources):
            if digest and digest == source.digest:
                yield source, None
            else:
                rows = (self._row(self.job.input, source, *each, attempt) for each in found)  # noqa: B023
                yield replace(source, digest=digest), rows
            if not task.bases and time.monotonic() > deadline:
                return

    def write(self, task: Task, outcomes: Iterable[Outcome], attempt: Attempt) -> Result:
        def chunk(document: Row) -> list[Row]:
            with attempt.watching(document["source_path"]):
                return self.steps.chunk(document)

        job, started = self.job, time.monotonic()
        keys = job.keys
        if not job.input:
            keys = replace(task.bases[0].keys, chunk=keys.chunk, embed=keys.embed)
        shard = Shard(task, keys, job.output, job.spec, chunk)
        for source, rows in outcomes:
            shard.add(source, rows)
        result = shard.finish()
        done = {source.path for source in result.commit.sources}
        if undone := [source for source in task.sources if source.path not in done]:
            estimate = sum(shards.cost(source) for source in task.sources if source.path in done)
            slowdown = (time.monotonic() - started) / estimate
            result.undone, result.slowdown = undone, min(slowdown, _MOST_SLOWDOWN)
        return result

    def _row(
        self, store: Store, source: Source, path: str, content: Content, attempt: Attempt
    ) -> Row:
        uri = store.uri(path)
        if isinstance(content, DocumentError):
            return failure_row(path, uri, "read", content)
        try:
            with attempt.watching(path):
                if isinstance(content, bytes):
                    return self.steps.convert(path, uri, content)
                uri = content.get("source_uri") or store.uri(source.location)
                return self._adopt(path, uri, content)
        except DocumentError as error:
            return failure_row(path, uri, "convert", error)

    def _adopt(self, path: str, uri: str, stored: Row) -> Row:
        """The row for a document that chunkmill or Data Prep Kit converted earlier."""
        if stored.keys() >= set(schemas.DOCUMENTS.names) and not self.job.options.redact:
            return stored
        contents = stored["contents"] or ""
        is_json = contents.lstrip().startswith("{") and '"schema_name"' in contents
        row = self.steps.convert(path, uri, contents.encode(), ".json" if is_json else ".md")
        row["document_hash"] = str(stored.get("document_hash") or row["document_hash"])
        if stored.get("status") == "partial":
            kept = (
                ["The conversion was partial."] if self.job.options.redact else stored["warnings"]
            )
            row.update(status="partial", warnings=[*kept, *row["warnings"]])
        return row


class Converter(Worker):
    """The first half of a `Worker`, for the GPU pool. Its job needs no `spec`."""

    def __call__(self, task: Task) -> tuple[Task, list[Outcome]]:  # type: ignore[override]
        outcomes = self.read(task, Attempt(self.job.output.store, f"{task.id}-gpu"))
        return task, [(source, None if rows is None else list(rows)) for source, rows in outcomes]


class Chunker(Worker):
    """The second half of a `Worker`, for the CPU pool that the GPUs feed."""

    def __call__(self, converted: tuple[Task, list[Outcome]]) -> Result:  # type: ignore[override]
        task, outcomes = converted
        return self.write(task, outcomes, Attempt(self.job.output.store, task.id))
