"""Find the chunks without vectors, and the fewest texts that the model must read for them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from chunkmill_jobs.digests import digests
from chunkmill_jobs.output import Output
from chunkmill_jobs.records import Commit, Part
from chunkmill_jobs.store import parallel

_DIGEST = "S16"  # too long for two texts to share, by chance or by design
# Least and most tokens a slice: worth a task's overhead, and over within about a minute.
_CPU_SLICE, _GPU_SLICE = (4_000, 200_000), (250_000, 4_000_000)


class Rows(NamedTuple):
    """Rows of one of a shard's parts, with the number of each one's text."""

    commit: Commit
    rows: np.ndarray
    texts: np.ndarray


class Slice(NamedTuple):
    """A worker's task: rows of chunk parts, to be embedded as `texts`."""

    reads: list[tuple[Part, np.ndarray]]
    texts: np.ndarray
    tokens: int


class EmbedPlan:
    """Numbers the distinct texts that lack a vector. `commits` hold no vector of another model."""

    def __init__(self, output: Output, commits: list[Commit]) -> None:
        self.output = output
        self.gaps: list[Rows] = []  # of chunks/: without vectors
        self.loans: list[Rows] = []  # of embeddings/: vectors that fill gaps elsewhere
        self.shared = np.zeros(0, bool)  # by text: whether it is stored, or several chunks have it
        self.chunks = self.texts = self.tokens = self.longest = 0
        if not (open_ := [commit for commit in commits if lacks_vectors(commit)]):
            return
        rows, hashes, counts = zip(*parallel(self._missing, open_), strict=True)
        self._counts = np.concatenate(counts)
        distinct, first, texts, uses = np.unique(
            np.concatenate(hashes), return_index=True, return_inverse=True, return_counts=True
        )
        self._starts = np.cumsum([0, *map(len, rows)])
        self.gaps = list(map(Rows, open_, rows, np.split(texts, self._starts[1:-1])))
        stored = self._borrow([c for c in commits if c.rows("embeddings")], distinct)
        self.shared = stored | (uses > 1)
        self._fresh = np.sort(first[~stored])  # among all gaps' rows: each new text's first use
        self.chunks, self.texts, self.longest = len(texts), len(self._fresh), self._counts.max()
        self.tokens = int(self._counts[self._fresh].sum())

    def slices(self, workers: int, gpu: bool) -> Iterator[Slice]:
        """In the order of the gaps. They shrink as the work runs out, so workers end together."""
        least, most = _GPU_SLICE if gpu else _CPU_SLICE
        totals = self._counts[self._fresh].cumsum()
        start = done = 0
        while start < len(totals):
            size = min(max((self.tokens - done) // (3 * workers), least), most)
            end = min(int(np.searchsorted(totals, done + size)) + 1, len(totals))
            places = self._fresh[start:end]
            owners = np.searchsorted(self._starts, places, side="right") - 1
            reads, texts = [], []
            for owner in np.unique(owners):
                gap, at = self.gaps[owner], places[owners == owner] - self._starts[owner]
                reads.append((gap.commit.parts["chunks"], gap.rows[at]))
                texts.append(gap.texts[at])
            yield Slice(reads, np.concatenate(texts), int(totals[end - 1]) - done)
            start, done = end, int(totals[end - 1])

    def _missing(self, commit: Commit) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The row numbers, hashes and token counts of a shard's chunks without vectors."""
        partly = commit.rows("embeddings") > 0
        columns = ["hash", "token_count", *["document_id"] * partly]
        chunks = pa.concat_tables(self.output.rows_of(commit, "chunks", columns))
        rows = np.arange(len(chunks), dtype=np.int32)
        if partly:
            done = pa.concat_tables(self.output.rows_of(commit, "embeddings", ["document_id"]))
            rows = rows[~pc.is_in(chunks["document_id"], done["document_id"]).to_numpy()]
        counts = chunks["token_count"].to_numpy().astype(np.int32)
        return rows, digests(chunks["hash"], _DIGEST)[rows], counts[rows]

    def _borrow(self, commits: list[Commit], distinct: np.ndarray) -> np.ndarray:
        """Choose one stored vector for each text that has any, and say which texts those are."""

        def matches(commit: Commit) -> Rows:
            tables = self.output.rows_of(commit, "embeddings", ["hash"])
            hashes = np.concatenate([digests(table["hash"], _DIGEST) for table in tables])
            texts = np.searchsorted(distinct, hashes).clip(max=len(distinct) - 1)
            rows = np.flatnonzero(distinct[texts] == hashes)
            return Rows(commit, rows, texts[rows])

        stored = np.zeros(len(distinct), bool)
        for commit, rows, texts in parallel(matches, commits):
            if (new := ~stored[texts]).any():
                self.loans.append(Rows(commit, rows[new], texts[new]))
                stored[texts] = True
        return stored


def lacks_vectors(commit: Commit) -> bool:
    return commit.rows("embeddings") < commit.rows("chunks")
