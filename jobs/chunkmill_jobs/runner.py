"""Run tasks on a pool, and commit each result as it comes."""

from collections import Counter, deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count

from chunkmill_jobs.errors import JobError
from chunkmill_jobs.journal import Journal
from chunkmill_jobs.pool import Pool, Stage
from chunkmill_jobs.progress import Progress
from chunkmill_jobs.records import Result, Task

_COMMITS_AT_ONCE = 16


class Runner:
    def __init__(self, journal: Journal, pool: Pool) -> None:
        self.journal, self.pool = journal, pool
        self.counts: Counter[str] = Counter()  # the sum of the results' counts
        self._numbers = count()

    def run(self, stages: Sequence[Stage], tasks: list[Task]) -> list[Result]:
        """Returns the results that handed sources back."""
        for task in tasks:
            task.id = f"{self.journal.lease.run:05}-{next(self._numbers):06}"
        open_costs = {task.id: task.cost for task in tasks}
        unfinished = []
        commits: deque[Future] = deque()
        with (
            Progress("documents", sum(open_costs.values()), self.pool.options.quiet) as progress,
            ThreadPoolExecutor(_COMMITS_AT_ONCE) as threads,
        ):
            for result in self.pool.map(stages, tasks):
                if (cost := open_costs.pop(result.commit.id, None)) is None:
                    continue  # Ray ran the task twice
                commits.append(threads.submit(self.journal.commit, result.commit))
                while commits and (commits[0].done() or len(commits) > _COMMITS_AT_ONCE):
                    commits.popleft().result()
                self.counts.update(result.counts)
                done = sum(result.counts[kind] for kind in ("converted", "rechunked", "failed"))
                progress.advance(cost, done, result.counts["pages"])
                if result.undone:
                    unfinished.append(result)
            for commit in commits:
                commit.result()
        if open_costs:
            raise JobError(f"Ray returned no result for {len(open_costs)} shards.")
        return unfinished
