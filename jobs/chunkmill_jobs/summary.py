"""What a job did, and what its output now holds."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import get_args

from chunkmill.errors import Reason
from chunkmill_jobs.records import Commit

_EXCUSED = ("unsupported", "empty")


@dataclass
class Summary:
    output: str
    run: int = 0
    seconds: float = 0
    exit_status: int = 0  # 3 if too many documents failed
    plan: str | None = None  # what a dry run would do
    # This run. Each member of an archive counts as a file.
    converted: int = 0
    unchanged: int = 0
    removed: int = 0
    failed: int = 0
    rechunked: int = 0
    chunks_added: int = 0
    chunks_removed: int = 0
    # The whole output.
    documents: int = 0
    partial: int = 0
    pages: int = 0
    chunks: int = 0
    tokens: int = 0
    over_window: int = 0
    failures: dict[str, int] = field(default_factory=dict)  # by reason

    def tally(
        self, commits: Iterable[Commit], counts: Counter[str], max_failure_rate: float
    ) -> None:
        totals: Counter[str] = Counter()
        for commit in commits:
            totals.update(commit.totals)
            totals.update(documents=commit.rows("documents"), chunks=commit.rows("chunks"))
        for name in ("converted", "failed", "rechunked", "chunks_added", "chunks_removed"):
            setattr(self, name, counts[name])
        for name in ("documents", "partial", "pages", "chunks", "tokens", "over_window"):
            setattr(self, name, totals[name])
        self.failures = {reason: totals[reason] for reason in get_args(Reason) if totals[reason]}
        failures = sum(self.failures.values())
        self.unchanged = self.documents + failures - self.converted - self.failed
        failures -= sum(totals[reason] for reason in _EXCUSED)
        if not self.documents or failures > max_failure_rate * (self.documents + failures):
            self.exit_status = 3

    def __str__(self) -> str:
        if self.plan:
            return self.plan
        did = {
            name: getattr(self, name) for name in ("unchanged", "rechunked", "removed", "failed")
        }
        others = "".join(f", {count:,} {name}" for name, count in did.items() if count)
        holds = {name: getattr(self, name) for name in ("documents", "pages", "chunks", "tokens")}
        held = ", ".join(plural(count, name) for name, count in holds.items() if count)
        lines = [
            f"Done in {self.seconds:.1f} s: {self.converted:,} converted{others}.",
            f"{self.output} holds {held or 'no documents'}.",
        ]
        if self.partial:
            lines.append(f"{self.partial:,} read only in part: see `warnings` in documents/.")
        if self.over_window:
            lines.append(f"{plural(self.over_window, 'chunks')} over the model's window.")
        if self.failures:
            reasons = ", ".join(f"{count:,} {reason}" for reason, count in self.failures.items())
            lines.append(f"Not read: {reasons}. See failures/, or run `chunkmill report`.")
        if sum(self.failures.values()) > self.failed:
            lines.append("--retry-failed tries the earlier failures again.")
        if self.exit_status and self.documents:
            lines.append("More documents failed than --max-failure-rate allows.")
        return "\n".join(lines)


def plural(count: int, things: str) -> str:
    return f"{count:,} {things.removesuffix('s') if count == 1 else things}"
