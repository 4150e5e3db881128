"""`embed`: workers run the model on slices of the new texts, and the driver commits the shards."""

import time
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow.parquet as pq

from chunkmill import schemas
from chunkmill.embed import Embedder
from chunkmill.embed.model import Model
from chunkmill.errors import UsageError
from chunkmill_jobs import lease, metadata, pool
from chunkmill_jobs.embedding_plan import EmbedPlan, Slice, lacks_vectors
from chunkmill_jobs.embedding_shards import Collector, without_vectors
from chunkmill_jobs.errors import JobError, refusing
from chunkmill_jobs.journal import Journal, Survey
from chunkmill_jobs.options import EmbedOptions
from chunkmill_jobs.output import SETTINGS, Output
from chunkmill_jobs.progress import Progress
from chunkmill_jobs.records import Commit, fingerprint
from chunkmill_jobs.store import parallel
from chunkmill_jobs.summary import plural


@dataclass
class EmbedSummary:
    output: str
    model: str
    added: int  # chunks that got a vector
    embedded: int  # texts that went through the model; the other chunks share a vector
    tokens: int  # of those texts
    vectors: int = 0  # in the whole output
    dimensions: int = 0
    seconds: float = 0
    plan: str | None = None  # what a dry run would do

    def __str__(self) -> str:
        if self.plan:
            return self.plan
        return (
            f"Done in {self.seconds:.1f} s: {plural(self.added, 'new vectors')}, "
            f"{plural(self.embedded, 'texts')} through the model.\n"
            f"{self.output} holds {plural(self.vectors, 'vectors')} "
            f"of {self.dimensions:,} dimensions, from {self.model}."
        )


def embed(output: str | Path | None = None, **options: Any) -> EmbedSummary:
    """Write `embeddings/` for the chunks that have no vector yet.

    `options` are the fields of `EmbedOptions`, and `config`. Raises as `run` does.
    """
    chosen = EmbedOptions.load(output=output, **options)
    folder = Output.at(chosen)
    with refusing():
        folder.require_chunks()
        if chosen.dry_run:
            return _Driver(chosen, folder).rehearse()
    with lease.Lease(folder.store) as held:
        return _Driver(chosen, folder).drive(Journal(folder, held))


class _Worker:
    def __init__(self, output: Output, name: str, weights: str, gpu: bool) -> None:
        self.output, self.embedder = output, Embedder(name, gpu=gpu)
        if self.embedder.model.fingerprint != weights:
            raise JobError(f"A worker has another version of {name}. Update its model cache.")

    def __call__(self, task: Slice) -> tuple[np.ndarray, np.ndarray, int]:
        tables = (self.output.take("chunks", *read, ["contents"]) for read in task.reads)
        texts = [text for table in tables for text in table["contents"].to_pylist()]
        return task.texts, self.embedder(texts), task.tokens


class _Driver:
    def __init__(self, options: EmbedOptions, output: Output) -> None:
        """Make every check that reads no table."""
        self.started, self.options, self.output = time.monotonic(), options, output
        self.settings, self.survey = output.require_settings(), Survey(output)
        commits, chunk = self.survey.commits, self.settings.chunk
        if self.survey.foreign:
            raise output.foreign(self.survey.foreign[0])
        if self.survey.broken or any(c.keys.chunk != fingerprint(chunk) for c in commits):
            raise UsageError(
                f"The job that writes {output.store} has not finished. Rerun it first."
            )
        if not chunk or not any(commit.rows("chunks") for commit in commits):
            raise UsageError(f"{output.store} has no chunks: no file was read. See failures/.")
        self.refusal = ""
        self.chosen = stored = self.settings.embed or {}
        if options.model or any(map(lacks_vectors, self._current(0))):
            self.model = _suitable(options.model or stored.get("model", chunk["tokenizer"]), chunk)
            self.model.require_runtime(options.gpus > 0)
            if stored.get("weights") != self.model.fingerprint:
                self.chosen = {"model": self.model.name, "weights": self.model.fingerprint}
                if stored and not options.force and any(c.rows("embeddings") for c in commits):
                    self.refusal = (
                        f"The vectors were made with other weights, those of {stored['model']}. "
                        "--force would embed every chunk again."
                    )

    def rehearse(self) -> EmbedSummary:
        if self.survey.unpublished:
            raise UsageError("A job was interrupted while it committed. Rerun without --dry-run.")
        summary = self._summary(self._plan(self._current(0)))
        summary.plan = "Every chunk has its vector: a run would do no work."
        if summary.added:
            texts = f"{plural(summary.embedded, 'texts')} ({plural(summary.tokens, 'tokens')})"
            chunks = plural(summary.added, "chunks")
            summary.plan = f"A run would embed {texts} with {summary.model}, for {chunks}."
        if self.refusal:
            summary.plan += f"\nIt would be refused: {self.refusal}"
        return summary

    def drive(self, journal: Journal) -> EmbedSummary:
        if self.refusal:
            raise UsageError(self.refusal)
        journal.recover(self.survey)
        commits = self._current(journal.lease.run)
        plan = self._plan(commits)
        with ExitStack() as stack:
            if plan.texts:  # Ray may still refuse, so it comes before the first change
                actors = stack.enter_context(pool.open_pool(self.options))
                actors.require_visible([self.model.name, journal.lease.path])
            self.settings.embed = self.chosen
            journal.put(SETTINGS, msgspec.json.encode(self.settings))
            # The earlier model's vectors go first, so that the table never mixes two models.
            parallel(journal.commit, [c for c in commits if c.id not in journal.commits])
            collector = Collector(journal, plan, fingerprint(self.chosen))
            if plan.texts:
                self._work(actors, plan, collector)
            collector.commit_ready()
        if collector.waiting:
            raise JobError(f"Ray returned no vectors for {len(collector.waiting)} shards.")
        return self._close(journal, self._summary(plan))

    def _current(self, run: int) -> list[Commit]:
        """The shards, less the vectors of any other model."""
        key = fingerprint(self.chosen)
        return [
            without_vectors(commit, f"{run:05}-bare-{number:06}", key)
            if commit.rows("embeddings") and commit.keys.embed != key
            else commit
            for number, commit in enumerate(self.survey.commits)
        ]

    def _plan(self, commits: list[Commit]) -> EmbedPlan:
        plan = EmbedPlan(self.output, commits)
        if plan.gaps and plan.longest > self.model.window:
            raise UsageError(
                f"The longest chunk has {plan.longest:,} tokens, and {self.model.name} reads "
                f"{self.model.window:,}. {_rechunk(self.model.name)}"
            )
        return plan

    def _work(self, actors: pool.Pool, plan: EmbedPlan, collector: Collector) -> None:
        gpus = self.options.gpus
        build = partial(_Worker, self.output, self.model.name, self.model.fingerprint, gpus > 0)
        tasks = list(plan.slices(actors.workers, gpus > 0))
        with Progress("texts", plan.tokens, self.options.quiet) as progress:
            for texts, vectors, tokens in actors.map([pool.Stage(build, gpus)], tasks):
                if collector.add(texts, vectors):
                    progress.advance(tokens, len(texts), 0)
                    collector.commit_ready()

    def _summary(self, plan: EmbedPlan) -> EmbedSummary:
        where = str(self.output.store)
        return EmbedSummary(where, self.chosen["model"], plan.chunks, plan.texts, plan.tokens)

    def _close(self, journal: Journal, summary: EmbedSummary) -> EmbedSummary:
        parts = [c.parts["embeddings"] for c in journal.commits.values() if c.rows("embeddings")]
        with journal.store.open(f"embeddings/{parts[0].name}", parts[0].size) as file:
            summary.dimensions = pq.read_schema(file).field("embeddings").type.list_size
        summary.vectors = sum(part.rows for part in parts)
        summary.seconds = time.monotonic() - self.started
        names = ("model", "dimensions", "added", "embedded", "tokens")
        stats = {name: getattr(summary, name) for name in names}
        schema = schemas.embeddings(summary.dimensions)
        metadata.close_table(
            journal, "embeddings", schema, self.options, journal.store, summary.seconds, stats
        )
        return summary


def _suitable(name: str, chunk: dict[str, Any]) -> Model:
    """The model, if it reads the chunks as they were counted."""
    if name.startswith("openai:"):
        raise UsageError(f"{name} has no weights to run. Send `contents` to its API instead.")
    model = Model(name)
    if model.tokenizer.fingerprint != chunk["tokenizer_fingerprint"]:
        made = f"the chunks were made with that of {chunk['tokenizer']}"
        raise UsageError(f"{name} has another tokenizer: {made}. {_rechunk(name)}")
    if model.window < chunk["max_tokens"]:
        made = f"the chunks were made for {chunk['max_tokens']:,}"
        raise UsageError(f"{name} reads {model.window:,} tokens, and {made}. {_rechunk(name)}")
    return model


def _rechunk(name: str) -> str:
    return f"Chunk for it with `chunkmill chunk OUTPUT OUTPUT --tokenizer {name} --force`."
