"""Estimate what sources cost, and deal them into shards that end together."""

import math
from collections.abc import Iterator

from msgspec.structs import replace

from chunkmill.convert.archive import is_archive
from chunkmill_jobs.records import Source, Task

# Rough CPU seconds. Only their ratios matter, and a shard that proves far slower is handed back.
_PER_FILE = 0.002
_PER_MB = {"pdf": 1.5, "html": 0.3, "htm": 0.3, "docx": 0.8, "xlsx": 4, "zip": 2, "json": 0.1}
_PER_MB_OTHER = 0.6
_IMAGES = ("png", "jpg", "jpeg", "tif", "tiff", "bmp", "webp", "gif")
_PER_IMAGE = 1.0
ROUTE_SLOWDOWN = {"fast": 1.0, "layout": 20.0, "vlm": 100.0}
_REWRITE_PER_MB = 0.05  # of stored parts

SHORTEST, LONGEST = 1.0, 30.0  # seconds a shard: parts of a useful size, and little to lose
_SHARE_SECONDS, _MOST_SHARES = 10, 256


def cost(source: Source) -> float:
    if source.row >= 0:
        return _PER_FILE + source.size / 1e6 * _PER_MB["json"]
    ext = source.path.rpartition(".")[2].lower()
    fixed = _PER_IMAGE if ext in _IMAGES else _PER_FILE
    return fixed + source.size / 1e6 * _PER_MB.get(ext, _PER_MB_OTHER) / source.share[1]


def shares(source: Source) -> list[Source]:
    """A large archive as several sources, so that several workers unpack it."""
    if source.row >= 0 or not is_archive(source.path):
        return [source]
    count = min(math.ceil(cost(source) / _SHARE_SECONDS), _MOST_SHARES)
    return [replace(source, share=(index, count)) for index in range(count)]


def deal(new: list[Source], rewrites: list[Task], workers: int, slowdown: float = 1) -> list[Task]:
    """All tasks, largest first. Shards shrink as the work runs out, to keep every worker busy."""
    for task in rewrites:
        stored = sum(part.size for base in task.bases for part in base.parts.values())
        task.cost = sum(map(cost, task.sources)) + stored / 1e6 * _REWRITE_PER_MB
    return sorted([*rewrites, *_fill(new, workers, slowdown)], key=lambda task: -task.cost)


def _fill(sources: list[Source], workers: int, slowdown: float) -> Iterator[Task]:
    # Costly files come first; the others stay in order, so that neighbours share a part.
    sources = sorted(sources, key=lambda s: (-int(cost(s) * slowdown), s.location, s.row, s.path))
    left = sum(map(cost, sources)) * slowdown
    task = Task()
    for source in sources:
        seconds = cost(source) * slowdown
        if source.share[1] > 1:
            yield Task([source], cost=seconds)
            left -= seconds
            continue
        task.sources.append(source)
        task.cost += seconds
        if task.cost >= min(max(left / (3 * workers), SHORTEST), LONGEST):
            yield task
            left -= task.cost
            task = Task()
    if task.sources:
        yield task
