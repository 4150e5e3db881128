"""Count a task's attempts in the store, since Ray retries a dying actor's task for ever."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from chunkmill.errors import DocumentError
from chunkmill_jobs import listing
from chunkmill_jobs.errors import JobError
from chunkmill_jobs.output import STAGING
from chunkmill_jobs.store import Store

MOST_ATTEMPTS = 12
_TRUSTED_ATTEMPTS = 2  # spot instances vanish, so the first deaths say nothing of the documents


class Attempt:
    """Later attempts note each document as they go. One that is noted in two deaths is refused."""

    def __init__(self, store: Store, task_id: str) -> None:
        folder = f"{STAGING}/attempts/{task_id}"
        earlier = [f"{folder}/{name}" for name in listing.names(store, folder)]
        if len(earlier) >= MOST_ATTEMPTS:
            raise JobError(
                f"Shard {task_id} lost its worker {len(earlier)} times. Check the nodes."
            )
        self._store, self._name = store, f"{folder}/{len(earlier)}"
        self._careful = len(earlier) >= _TRUSTED_ATTEMPTS
        self._deaths = Counter(map(store.read, earlier))
        store.write(self._name, b"")

    @contextmanager
    def watching(self, path: str) -> Iterator[None]:
        if self._deaths[path.encode()] >= 2:
            raise DocumentError(
                "crashed", "It killed its worker twice. Give the nodes more memory."
            )
        self._note(path)
        try:
            yield
        finally:
            self._note("")

    def _note(self, path: str) -> None:
        if self._careful:
            self._store.write(self._name, path.encode())
