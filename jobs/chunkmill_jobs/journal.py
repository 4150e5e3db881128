"""The commit protocol. Only the driver that holds the lease changes a table.

Workers write parts to staging alone, so a late write from a dead attempt harms nothing. The
driver then (1) writes the commit record, (2) deletes the parts that it replaces, (3) moves its
parts into the tables and (4) deletes the replaced records. After a crash, `recover` finishes the
steps that follow (1). So a table never shows a row twice, nor one that is not committed.
"""

import uuid
from collections.abc import Iterable

import msgspec

from chunkmill_jobs import listing
from chunkmill_jobs.lease import Lease
from chunkmill_jobs.output import COMMITS, EMPTY_PART, STAGING, TABLES, Output, live, staged
from chunkmill_jobs.records import Commit
from chunkmill_jobs.store import parallel

Place = tuple[str, str]  # table, part name


def places(commits: Iterable[Commit]) -> set[Place]:
    return {(table, part.name) for commit in commits for table, part in commit.parts.items()}


class Survey:
    """What an output holds, set against its commit records. Taking it changes nothing."""

    def __init__(self, output: Output) -> None:
        self.records = output.records()
        self.staging = set(listing.names(output.store, STAGING))
        self.sizes: dict[Place, int] = {}
        self.foreign: list[str] = []
        for table, (parts, others) in zip(TABLES, parallel(output.contents, TABLES), strict=True):
            self.sizes |= {(table, name): size for name, size in parts.items()}
            self.foreign += others
        self.commits: list[Commit] = []
        self.lost: list[Place] = []  # parts that someone else deleted or overwrote
        self.broken: list[Commit] = []  # the shards that cannot do without them
        for commit in live(self.records):
            (self.commits if self._is_whole(commit) else self.broken).append(commit)
        wanted = places(self.commits)
        self.unpublished = {place for place in wanted - self.sizes.keys() if self._staged(*place)}
        # `changes/` is a log: its parts outlive their shards, and users may prune them.
        self.strays = {
            (table, name)
            for table, name in self.sizes.keys() - wanted
            if table != "changes" and name != EMPTY_PART
        }

    def _staged(self, table: str, name: str) -> bool:
        return f"{table}-{name}" in self.staging

    def _is_whole(self, commit: Commit) -> bool:
        lost = [
            (table, part.name)
            for table, part in commit.parts.items()
            if self.sizes.get((table, part.name)) != part.size
            and not self._staged(table, part.name)
        ]
        self.lost += [place for place in lost if place[0] != "changes"]
        for table, _ in lost:
            del commit.parts[table]
        return all(table in ("changes", "embeddings") for table, _ in lost)


class Journal:
    def __init__(self, output: Output, lease: Lease) -> None:
        self.output, self.store, self.lease = output, output.store, lease
        self.commits: dict[str, Commit] = {}

    def recover(self, survey: Survey) -> None:
        """Finish what a dead run committed, and clear away what it did not."""
        self.commits = {commit.id: commit for commit in survey.commits}
        dead = [record.id for record in survey.records if record.id not in self.commits]
        broken = {commit.id for commit in survey.broken}
        self._apply(survey.strays, survey.unpublished, [id for id in dead if id not in broken])
        self._apply(set(), set(), broken)  # last, for they may replace other records
        self.sweep()

    def commit(self, commit: Commit) -> None:
        bases = [self.commits[name] for name in commit.replaces]
        self.put(f"{COMMITS}/{commit.id}.json", msgspec.json.encode(commit))
        old, new = places(bases), places([commit])
        self._apply({p for p in old - new if p[0] != "changes"}, new - old, commit.replaces)
        self.commits[commit.id] = commit
        for base in bases:
            del self.commits[base.id]

    def put(self, name: str, data: bytes) -> None:
        """Write a small file so that it appears whole."""
        self.lease.check()
        if self.store.s3:
            self.store.write(name, data)
        else:
            draft = f"{STAGING}/{uuid.uuid4().hex}"
            self.store.write(draft, data)
            self.store.move(draft, name)

    def remove(self, name: str) -> None:
        self.lease.check()
        self.store.remove(name)

    def sweep(self) -> None:
        """Empty staging. No worker of this run may be at work."""
        parallel(self.remove, [file.name for file in listing.files(self.store, STAGING)])

    def _apply(self, old: set[Place], new: set[Place], records: Iterable[str]) -> None:
        def publish(place: Place) -> None:
            self.lease.check()
            self.store.move(staged(*place), "/".join(place))

        parallel(self.remove, map("/".join, old))
        parallel(publish, new)
        parallel(self.remove, [f"{COMMITS}/{name}.json" for name in records])
