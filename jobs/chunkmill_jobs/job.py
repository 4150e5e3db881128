"""`run`, `convert` and `chunk`: list, plan, work, commit."""

import os
import sys
import time
from collections import Counter
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

import msgspec

from chunkmill.chunk import engine, tokenizer
from chunkmill.chunk.options import ChunkOptions
from chunkmill.convert import route
from chunkmill.convert.options import ConvertOptions
from chunkmill.errors import UsageError
from chunkmill_jobs import metadata, pool, shards
from chunkmill_jobs.errors import refusing
from chunkmill_jobs.journal import Journal, Survey
from chunkmill_jobs.lease import Lease
from chunkmill_jobs.options import JobOptions
from chunkmill_jobs.output import SETTINGS, TABLES, Output
from chunkmill_jobs.parts import schema_of
from chunkmill_jobs.plan import Plan, make_plan
from chunkmill_jobs.records import Settings, Source
from chunkmill_jobs.runner import Runner
from chunkmill_jobs.settings import conflict, keys_for, settings_for
from chunkmill_jobs.sources import find_documents, find_files
from chunkmill_jobs.store import Store, parallel, scrub
from chunkmill_jobs.summary import Summary, plural
from chunkmill_jobs.workers import Chunker, Converter, Job, Worker

Location = str | Path | None


def run(input: Location = None, output: Location = None, **options: Any) -> Summary:
    """Convert and chunk the files under `input`. A rerun resumes or updates `output`.

    `options` are the fields of `JobOptions`, and `config`, a YAML job file. Raises `UsageError`
    before any work, or `JobError` if the job cannot finish.
    """
    return _Driver("run", input=input, output=output, **options).drive()


def convert(input: Location = None, output: Location = None, **options: Any) -> Summary:
    """As `run`, but write `documents/` and `failures/` only."""
    return _Driver("convert", input=input, output=output, **options).drive()


def chunk(input: Location = None, output: Location = None, **options: Any) -> Summary:
    """As `run`, for an earlier output or a docling2parquet folder. `output` may be `input`."""
    return _Driver("chunk", input=input, output=output, **options).drive()


def _require_work(command: str, options: JobOptions, sources: list[Source]) -> None:
    """Refuse the input of a first run if it is not of the command's kind."""
    where = scrub(options.input)
    if command == "chunk" and not sources:
        raise UsageError(f"No tables of documents in {where}. For files, use `chunkmill run`.")
    if not sources:
        raise UsageError(f"No matching files in {where}.")
    if any(source.path == SETTINGS for source in sources):
        raise UsageError(f"The input {where} is an output. To chunk it, use `chunkmill chunk`.")


class _Driver:
    def __init__(self, command: Literal["run", "convert", "chunk"], **given: Any) -> None:
        """Make every check that needs neither the lease nor Ray."""
        options = JobOptions.load(**given)
        self.started, self.options, self.output = time.monotonic(), options, Output.at(options)
        self.input: Store | None = None
        self.sources: list[Source] | None = None
        if options.pdf == "fast":
            if "gpus" in given and options.gpus:
                raise UsageError("--gpus needs --pdf layout or vlm: the fast route uses no GPU.")
            options.gpus = 0  # a job file's are meant for `embed`
        with refusing():
            if command == "chunk" and self.output.store.is_at(options.input, options.input_options):
                self.output.require_settings()
            else:
                find = find_documents if command == "chunk" else find_files
                self.input, self.sources = find(options, self.output.store)
                if not self.output.settings():
                    _require_work(command, options, self.sources)
                    self.output.require_unused()
        self.root = self.input.uri("") if self.input and command != "chunk" else ""
        if options.names_classes and os.getcwd() not in sys.path:
            sys.path.append(os.getcwd())
        route.check(ConvertOptions(**options.subset(ConvertOptions)))
        self.spec = None
        if command != "convert":
            self.spec = tokenizer.resolve(options.tokenizer, options.max_tokens)
            engine.check(ChunkOptions(**options.subset(ChunkOptions)), self.spec)

    def drive(self) -> Summary:
        summary = Summary(str(self.output.store))
        if self.options.dry_run:
            with refusing():
                _, _, plan, refusal = self._plan()
            summary.plan = plan.describe() + (
                f"\nIt would be refused: {refusal}" if refusal else ""
            )
            return summary
        with Lease(self.output.store) as lease:
            settings, survey, plan, refusal = self._plan()
            if refusal:
                raise UsageError(refusal)
            journal = Journal(self.output, lease)
            journal.recover(survey)
            summary.run, summary.removed = lease.run, plan.removed
            del survey
            counts = self._work(journal, settings, plan)
            summary.tally(journal.commits.values(), counts, self.options.max_failure_rate)
            summary.seconds = time.monotonic() - self.started
            self._close(journal, settings, summary)
        return summary

    def _plan(self) -> tuple[Settings, Survey, Plan, str | None]:
        """Also says why the plan needs `--force`, if it does."""
        stored = self.output.settings()
        settings = settings_for(self.options, self.spec, stored)
        if stored and not self.input:
            if self.options.reconvert or settings.convert not in ({}, stored.convert):
                raise UsageError("Chunking in place keeps the documents. Choose another output.")
            settings.convert = stored.convert
        survey = Survey(self.output)
        if survey.foreign:
            raise self.output.foreign(survey.foreign[0])
        if survey.broken and not self.input:
            raise UsageError(f"{self.output.store} has lost parts. Rerun the job that made it.")
        keys = keys_for(settings, self.options, self.root)
        plan = make_plan(self.sources, survey.commits, keys, self.options)
        refusal = conflict(stored, settings) if stored else None
        if plan.dropped * 2 > plan.stored:
            refusal = (
                f"The files of {plan.dropped:,} of the output's {plural(plan.stored, 'documents')} "
                f"are not in {self.input}. Is it mounted, and the right input? "
                "--force would delete their rows."
            )
        return settings, survey, plan, None if self.options.force else refusal

    def _work(self, journal: Journal, settings: Settings, plan: Plan) -> Counter[str]:
        if not plan:
            journal.put(SETTINGS, msgspec.json.encode(settings))
            return Counter()
        options = self.options
        job = Job(options, self.spec, plan.keys, self.input, self.output)
        stages = [pool.Stage(partial(Worker, job))]
        if options.gpus:
            stages = [
                pool.Stage(partial(Converter, replace(job, spec=None)), options.gpus),
                pool.Stage(partial(Chunker, job)),
            ]
        with pool.open_pool(options) as actors:
            source = self.input.path() if self.input and self.input.local else None
            actors.require_visible([source, journal.lease.path, options.models_dir])
            runner = Runner(journal, actors)
            journal.put(SETTINGS, msgspec.json.encode(settings))
            expected = shards.ROUTE_SLOWDOWN[options.pdf]
            tasks = shards.deal(plan.new, plan.rewrites, actors.workers, expected)
            while tasks:
                slow = runner.run(stages, tasks)
                undone = [source for result in slow for source in result.undone]
                slowdown = max([expected, *(result.slowdown for result in slow)])
                tasks = shards.deal(undone, [], actors.workers, slowdown)
        journal.sweep()
        return runner.counts

    def _close(self, journal: Journal, settings: Settings, summary: Summary) -> None:
        present = {"documents", "failures"}
        if self.spec:
            present |= (
                {"chunks", "changes", "tokens"} if self.options.tokens else {"chunks", "changes"}
            )
        stats = asdict(summary)
        for name in ("output", "run", "seconds", "exit_status", "plan"):
            del stats[name]
        source = self.input or self.output.store

        def close(table: str) -> None:
            schema = schema_of(table, self.spec) if table in present else None
            metadata.close_table(
                journal, table, schema, self.options, source, summary.seconds, stats
            )

        # While the vectors stay valid, `embed` looks after their table.
        parallel(close, [table for table in TABLES if table != "embeddings" or not settings.embed])
