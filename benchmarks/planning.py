"""The real driver over a made-up listing, with workers that convert nothing."""

import pickle
import time
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import cycle
from pathlib import Path
from typing import Any
from unittest.mock import patch

from msgspec.structs import replace

from benchmarks.documents import shuffled, size
from chunkmill.rows import sha256
from chunkmill_jobs import job
from chunkmill_jobs.options import JobOptions
from chunkmill_jobs.output import staged
from chunkmill_jobs.pool import Stage
from chunkmill_jobs.records import Commit, Part, Result, Source, Task
from chunkmill_jobs.store import Store


class Rehearsal:
    """Stands in for the listing and for the pool, and keeps their time apart."""

    workers = 100

    def __init__(self, folder: Path, files: int) -> None:
        self.kinds = [(path.name, size(path)) for path in shuffled(folder)]
        self.files, self.apart, self.shards = files, 0.0, 0

    def find_files(self, options: JobOptions, output: Store) -> tuple[Store, list[Source]]:
        started = time.monotonic()
        self.options = options
        sources = [
            Source(f"archive/{at // 1000}/{at}-{name}", length, f"{at:032x}")  # an ETag's length
            for at, (name, length) in zip(range(self.files), cycle(self.kinds))
        ]
        self.apart += time.monotonic() - started
        return Store(options.input), sources

    def require_visible(self, paths: Sequence[str]) -> None:
        """There is one machine."""

    def map(self, stages: Sequence[Stage], tasks: Sequence[Task]) -> Iterator[Result]:
        self.shards += len(tasks)
        for packed in [pickle.dumps(task) for task in tasks]:
            started = time.monotonic()
            answer = pickle.dumps(self._work(stages[0].build.args[0], pickle.loads(packed)))
            self.apart += time.monotonic() - started
            yield pickle.loads(answer)

    def _work(self, setup: Any, task: Task) -> Result:
        sources = [replace(s, digest=sha256(s.path), documents=1) for s in task.sources]
        part = Part(f"part-{task.id}-00000000.parquet", len(sources), 1)
        parts = dict.fromkeys(("documents", "chunks", "changes"), part)
        for table in parts:
            setup.output.store.write(staged(table, part.name), b"-")
        return Result(Commit(task.id, setup.keys, sources, parts))


def rehearse(folder: Path, output: Path, files: int) -> tuple[float, int]:
    """The driver's seconds, and the shards that it planned and committed."""
    rehearsal, started = Rehearsal(folder, files), time.monotonic()
    with (
        patch.object(job, "find_files", rehearsal.find_files),
        patch.object(job.pool, "open_pool", lambda options: nullcontext(rehearsal)),
    ):
        job.run(folder, output, quiet=True)
    return time.monotonic() - started - rehearsal.apart, rehearsal.shards
