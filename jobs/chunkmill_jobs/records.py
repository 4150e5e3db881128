"""What is kept in `_state/`, and what passes between the driver and the workers."""

import json
from collections import Counter
from typing import Any

from msgspec import Struct, field

from chunkmill.rows import sha256

FORMAT_VERSION = 1


class Source(Struct, array_like=True, omit_defaults=True, gc=False):
    """An input file, or one share of a large archive. A commit adds what became of it."""

    path: str
    size: int
    stamp: str
    digest: str = ""  # of the content that the stored rows come from
    documents: int = 0
    failures: int = 0
    reasons: tuple[str, ...] = ()  # of its failures, and "chunk" if one was at that stage
    share: tuple[int, int] = (0, 1)
    location: str = ""  # its name in the store, if not `path`
    row: int = -1  # for a document that was converted earlier, its row in that Parquet file


class Settings(Struct):
    """`_state/settings.json`: the options that shape the rows, defaults left out."""

    version: int
    convert: dict[str, Any]
    chunk: dict[str, Any] | None  # None after `convert`
    embed: dict[str, Any] | None = None


class Keys(Struct, frozen=True):
    """Fingerprints of what a shard was made with. A shard whose keys are out of date is redone."""

    root: str  # the input's URL, if `source_uri` derives from it
    convert: str
    chunk: str
    limits: str
    embed: str


class Part(Struct):
    name: str
    rows: int
    size: int


class Commit(Struct):
    """`_state/commits/ID.json`: a shard. Writing this record is what makes its parts count."""

    id: str
    keys: Keys
    sources: list[Source]
    parts: dict[str, Part]  # by table
    replaces: list[str] = []
    totals: dict[str, int] = {}  # pages, tokens, partial, over_window, and failures by reason

    def rows(self, table: str) -> int:
        return self.parts[table].rows if table in self.parts else 0


class Task(Struct):
    """Make one shard: the rows of `bases`, less those of `gone`, with `sources` read afresh."""

    sources: list[Source] = []
    bases: list[Commit] = []
    gone: list[Source] = []
    cost: float = 0  # estimated seconds
    id: str = ""


class Result(Struct):
    """What a worker made of a task. Its parts lie in staging until the driver commits them."""

    commit: Commit
    counts: Counter[str] = field(default_factory=Counter)
    undone: list[Source] = []  # handed back because the task was far slower than estimated
    slowdown: float = 1


def fingerprint(values: Any) -> str:
    return sha256(json.dumps(values, sort_keys=True))[:16] if values is not None else ""
