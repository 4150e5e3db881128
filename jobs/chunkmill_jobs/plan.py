"""Compare the input with the commits, and say what has to be done."""

from collections import defaultdict
from dataclasses import dataclass, field

from msgspec.structs import replace

from chunkmill_jobs import shards
from chunkmill_jobs.options import JobOptions
from chunkmill_jobs.records import Commit, Keys, Source, Task
from chunkmill_jobs.summary import plural

SMALL_BYTES = 4 << 20
COMPACTED_BYTES = 64 << 20
COMPACTED_SOURCES = 50_000
MOST_SMALL_SHARDS = 32


@dataclass
class Plan:
    keys: Keys  # of the shards that it makes
    new: list[Source] = field(default_factory=list)
    rewrites: list[Task] = field(default_factory=list)  # of shards that exist
    stored: int = 0  # documents in the output
    dropped: int = 0  # those whose files are gone
    rechunked: int = 0

    def __bool__(self) -> bool:
        return bool(self.new or self.rewrites)

    @property
    def changed(self) -> int:
        return sum(len(task.sources) for task in self.rewrites)

    @property
    def removed(self) -> int:
        return sum(s.documents + s.failures for task in self.rewrites for s in task.gone)

    def describe(self) -> str:
        if not self:
            return "Nothing has changed: a run would do no work."
        steps = {
            ("convert", "new files"): len({source.path for source in self.new}),
            ("check or convert", "known files"): self.changed,
            ("drop the rows of", "deleted files"): self.removed,
            ("chunk", "stored documents"): self.rechunked,
            ("rewrite", "shards"): sum(len(task.bases) for task in self.rewrites),
        }
        work = (f"{verb} {plural(count, what)}" for (verb, what), count in steps.items() if count)
        return f"A run would {', '.join(work)}."


def make_plan(
    sources: list[Source] | None, commits: list[Commit], keys: Keys, options: JobOptions
) -> Plan:
    """`sources` is None when an output is chunked in place, without a look at its input."""
    plan = Plan(keys)
    listed = {source.path: source for source in sources or ()}
    seen: set[str] = set()
    shares: dict[str, set[tuple[int, int]]] = defaultdict(set)
    idle: list[Task] = []
    for commit in commits:
        task, made = Task(bases=[commit]), commit.keys
        retried = {"unreadable", "chunk"} if made.chunk != keys.chunk else {"unreadable"}
        if made.limits != keys.limits:
            retried |= {"too_large", "timeout"}
        if options.password:  # nothing tells which were tried, since none is stored
            retried.add("encrypted")
        outdated = options.reconvert or made.convert != keys.convert
        for old in commit.sources if sources is not None else ():
            seen.add(old.path)
            if old.share[1] > 1:
                shares[old.path].add(old.share)
            if (now := listed.get(old.path)) is None:
                task.gone.append(old)
            elif outdated or (
                old.reasons and (options.retry_failed or not retried.isdisjoint(old.reasons))
            ):
                task.sources.append(replace(now, share=old.share))
            elif (now.size, now.stamp) != (old.size, old.stamp) or not now.stamp:
                task.sources.append(replace(now, share=old.share, digest=old.digest))
        documents = commit.rows("documents")
        plan.stored += documents
        plan.dropped += sum(source.documents for source in task.gone)
        if made.chunk != keys.chunk and not outdated:
            plan.rechunked += documents
        stale = made.chunk != keys.chunk or keys.root not in ("", made.root)
        (plan.rewrites if task.sources or task.gone or stale else idle).append(task)

    for path, source in listed.items():
        if path not in seen:
            plan.new += shards.shares(source)
        elif done := shares.get(path):  # an archive keeps its number of shares for life
            count = next(iter(done))[1]
            wanted = {(index, count) for index in range(count)}
            plan.new += [replace(source, share=share) for share in sorted(wanted - done)]
    if plan and sources is not None:
        plan.rewrites += _compactions([task.bases[0] for task in idle], keys)
    return plan


def _compactions(commits: list[Commit], keys: Keys) -> list[Task]:
    """Merge small shards once there are many. A share of an archive stays in its own shard."""

    def size(commit: Commit) -> int:
        return sum(part.size for table, part in commit.parts.items() if table != "changes")

    small = [
        commit
        for commit in commits
        if size(commit) < SMALL_BYTES
        and len(commit.sources) < COMPACTED_SOURCES / 4
        and commit.keys.convert == keys.convert
        and all(source.share[1] == 1 for source in commit.sources)
    ]
    if len(small) <= MOST_SMALL_SHARDS:
        return []
    tasks, room = [], 0.0
    for commit in small:
        if room <= 0:
            tasks.append(Task())
            room = 1
        tasks[-1].bases.append(commit)
        room -= max(size(commit) / COMPACTED_BYTES, len(commit.sources) / COMPACTED_SOURCES)
    return [task for task in tasks if len(task.bases) > 1]
