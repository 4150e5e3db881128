"""What the report says, gathered one row group at a time."""

import heapq
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from operator import itemgetter

import numpy as np
import pyarrow.compute as pc

from chunkmill.rows import Row
from chunkmill_jobs.digests import digests
from chunkmill_jobs.output import Output
from chunkmill_jobs.records import Commit

BINS, TOP, SAMPLES, SAMPLE_CHUNKS = 32, 10, 6, 8
_MOST_KINDS, _OTHER = 50, "other"  # of formats and of warnings, which files can make up freely
_NUMBERS = re.compile(r"\d+(?:(?:[,.-]|, )\d+)*")
_DOCUMENT = ["source_path", "ext", "warnings", "num_pages", "num_chunks", "document_convert_time"]
_SAMPLED = ["chunk_index", "token_count", "headings", "page_numbers", "raw_text"]


@dataclass
class Group:
    """The files that share a reason, with the first few as examples."""

    count: int = 0
    examples: list[tuple[str, str]] = field(default_factory=list)  # path, message

    def add(self, path: str, message: str) -> None:
        self.count += 1
        if len(self.examples) < TOP:
            self.examples.append((path, message))


class Facts:
    def __init__(self, output: Output, commits: list[Commit], window: int) -> None:
        self.output, self.window = output, window
        self.formats: dict[str, Counter[str]] = defaultdict(Counter)
        self.failures: dict[str, Group] = defaultdict(Group)
        self.partial: dict[str, Group] = defaultdict(Group)
        self.slowest: list[Row] = []
        self.step = -(-window // BINS) or 1  # tokens a bin
        self.histogram = np.zeros(-(-window // self.step) + 1, np.int64)  # the last: over it
        self._candidates: dict[str, tuple[Row, Commit]] = {}  # the sample of each format
        for commit in commits:
            self._read_documents(commit)
            for table in output.rows_of(commit, "failures", ["reason", "source_path", "message"]):
                for row in table.to_pylist():
                    self.failures[row["reason"]].add(row["source_path"], row["message"])
        hashes = self._read_chunks(commits)
        self.repeats, most = _repeats(hashes)
        self.duplicates = self._examples(commits, most)
        common = sorted(self._candidates, key=lambda ext: -self.formats[ext]["documents"])
        self.samples = [self._sample(*self._candidates[ext]) for ext in common[:SAMPLES]]

    def _read_documents(self, commit: Commit) -> None:
        def distance(row: Row) -> int:
            return abs(row["num_chunks"] - SAMPLE_CHUNKS)

        for table in self.output.rows_of(commit, "documents", _DOCUMENT):
            rows = table.to_pylist()
            seconds = itemgetter("document_convert_time")
            self.slowest = heapq.nlargest(TOP, [*self.slowest, *rows], key=seconds)
            for row in rows:
                ext = _kind(row["ext"] or "none", self.formats)
                totals = self.formats[ext]
                totals["documents"] += 1
                totals["pages"] += row["num_pages"]
                totals["chunks"] += row["num_chunks"] or 0
                totals["seconds"] += seconds(row)
                kinds = {_NUMBERS.sub("N", warning): warning for warning in row["warnings"]}
                for kind, text in {_kind(k, self.partial): w for k, w in kinds.items()}.items():
                    self.partial[kind].add(row["source_path"], text)
                best = self._candidates.get(ext)
                if row["num_chunks"] and (not best or distance(row) < distance(best[0])):
                    self._candidates[ext] = row, commit

    def _read_chunks(self, commits: list[Commit]) -> np.ndarray:
        """Fill the histogram, and return eight bytes of each chunk's hash."""
        hashes, at = np.empty(sum(commit.rows("chunks") for commit in commits), np.uint64), 0
        bins = len(self.histogram)
        for commit in commits:
            for table in self.output.rows_of(commit, "chunks", ["hash", "token_count"]):
                hashes[at : at + len(table)] = digests(table["hash"], "u8")
                at += len(table)
                counts = table["token_count"].to_numpy()
                places = np.where(counts > self.window, bins - 1, (counts - 1).clip(0) // self.step)
                self.histogram += np.bincount(places, minlength=bins)
        return hashes

    def _examples(self, commits: list[Commit], counts: dict[int, int]) -> list[Row]:
        """A chunk for each of the repeated hashes, with its `count`."""
        found: list[Row] = []
        for commit in commits:
            if not counts:
                break
            rows, before = {}, 0
            for table in self.output.rows_of(commit, "chunks", ["hash"]):
                hashes = digests(table["hash"], "u8")
                for row in np.flatnonzero(np.isin(hashes, np.array(list(counts), np.uint64))):
                    if count := counts.pop(int(hashes[row]), 0):
                        rows[before + row] = count
                before += len(table)
            chunks = self._take(commit, np.array(list(rows)), ["contents", "source_path"])
            found += [c | {"count": n} for c, n in zip(chunks, rows.values(), strict=True)]
        return sorted(found, key=lambda row: -row["count"])

    def _sample(self, document: Row, commit: Commit) -> Row:
        groups = self.output.rows_of(commit, "chunks", ["source_path"])
        own = [pc.equal(group["source_path"], document["source_path"]) for group in groups]
        rows = np.flatnonzero(np.concatenate(own))[:SAMPLE_CHUNKS]
        return document | {"chunks": self._take(commit, rows, _SAMPLED)}

    def _take(self, commit: Commit, rows: np.ndarray, columns: list[str]) -> list[Row]:
        if not len(rows):
            return []
        return self.output.take("chunks", commit.parts["chunks"], rows, columns).to_pylist()


def _kind(name: str, known: dict) -> str:
    return name if name in known or len(known) < _MOST_KINDS else _OTHER


def _repeats(hashes: np.ndarray) -> tuple[int, dict[int, int]]:
    """How many hashes repeat an earlier one, and the counts of the most frequent. Sorts them."""
    hashes.sort()
    again = np.concatenate([[False], hashes[1:] == hashes[:-1], [False]])
    edges = np.flatnonzero(again[1:] != again[:-1])  # each run's first and last place
    counts = edges[1::2] - edges[::2] + 1
    top = np.argsort(-counts, kind="stable")[:TOP]
    most = zip(hashes[edges[::2][top]].tolist(), counts[top].tolist(), strict=True)
    return int(again.sum()), dict(most)
