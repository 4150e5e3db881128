"""Gather vectors as they come, and commit each shard once it has all of its own."""

import tempfile
from collections import deque

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from chunkmill import schemas
from chunkmill_jobs.embedding_plan import EmbedPlan, Rows
from chunkmill_jobs.journal import Journal
from chunkmill_jobs.parts import PartWriter, stage
from chunkmill_jobs.records import Commit
from chunkmill_jobs.store import parallel

_GROUP_ROWS = 4096
_SHARDS_AT_ONCE = 8


class Collector:
    """A vector waits in memory for its one chunk, or in a temporary file if several share it."""

    def __init__(self, journal: Journal, plan: EmbedPlan, key: str) -> None:
        self.journal, self.output, self.key = journal, journal.output, key
        self.waiting = deque(enumerate(plan.gaps))
        self._known = np.zeros(len(plan.shared), bool)
        self._slots = np.where(plan.shared, plan.shared.cumsum() - 1, -1)
        self._single: dict[int, np.ndarray] = {}
        self._shared = np.empty((0, 0), np.float32)
        for commit, rows, texts in plan.loans:
            table = self.output.take("embeddings", commit.parts["embeddings"], rows, ["embeddings"])
            values = table["embeddings"].combine_chunks().flatten().to_numpy()
            self.add(texts, values.reshape(len(rows), -1))

    def add(self, texts: np.ndarray, vectors: np.ndarray) -> bool:
        """Returns False for vectors that came before, as when Ray runs a task twice."""
        if self._known[texts[0]]:
            return False
        if not len(self._shared):
            with tempfile.TemporaryFile() as file:
                shape = max(self._slots.max() + 1, 1), vectors.shape[1]
                self._shared = np.memmap(file, np.float32, "w+", shape=shape)
        shared = self._slots[texts] >= 0
        self._shared[self._slots[texts[shared]]] = vectors[shared]
        self._single.update(zip(texts[~shared].tolist(), vectors[~shared], strict=True))
        self._known[texts] = True
        return True

    def commit_ready(self) -> None:
        ready = []
        while self.waiting and self._known[self.waiting[0][1].texts].all():
            ready.append(self.waiting.popleft())
        for at in range(0, len(ready), _SHARDS_AT_ONCE):
            parallel(lambda each: self._commit(*each), ready[at : at + _SHARDS_AT_ONCE])

    def _commit(self, number: int, gap: Rows) -> None:
        base, width = gap.commit, self._shared.shape[1]
        writer = PartWriter(schemas.embeddings(width))
        for table in self.output.rows_of(base, "embeddings"):
            writer.add_table(table)
        chunks = self.output.take("chunks", base.parts["chunks"], gap.rows, ["document_id", "hash"])
        for at in range(0, len(chunks), _GROUP_ROWS):
            texts = gap.texts[at : at + _GROUP_ROWS]
            slots = self._slots[texts]
            vectors = np.asarray(self._shared)[slots]
            for row in np.flatnonzero(slots < 0):
                vectors[row] = self._single.pop(texts[row])
            column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), width)
            writer.add_table(chunks.slice(at, _GROUP_ROWS).append_column("embeddings", column))
        commit = without_vectors(base, f"{self.journal.lease.run:05}-{number:06}", self.key)
        commit.parts |= stage(self.output.store, commit.id, {"embeddings": writer})
        self.journal.commit(commit)


def without_vectors(base: Commit, name: str, key: str) -> Commit:
    """The commit that replaces `base`, for the model whose fingerprint is `key`."""
    parts = {t: part for t, part in base.parts.items() if t not in ("changes", "embeddings")}
    keys = replace(base.keys, embed=key)
    return replace(base, id=name, keys=keys, parts=parts, replaces=[base.id])
