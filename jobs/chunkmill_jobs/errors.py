"""Why a job could not finish."""

from collections.abc import Iterator
from contextlib import contextmanager

from chunkmill.errors import UsageError


class JobError(RuntimeError):
    """The job stopped. What it committed stays, and a rerun resumes."""


class StoreError(JobError):
    """A store refused a request."""


class Missing(StoreError):
    """There is no such file."""


class Exists(StoreError):
    """An exclusive write found the file there."""


class Unavailable(StoreError):
    """A store kept failing for longer than the job waits."""


@contextmanager
def refusing() -> Iterator[None]:
    """Before any work, a store's refusal means a wrong call."""
    try:
        yield
    except Unavailable:
        raise
    except StoreError as error:
        raise UsageError(str(error)) from None
