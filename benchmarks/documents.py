"""Choose documents from a folder, and read what a job made of them."""

import random
import sys
from collections.abc import Iterable, Iterator
from itertools import cycle
from pathlib import Path
from typing import Any

FORMATS = {
    ".html": "HTML",
    ".md": "Markdown",
    ".csv": "CSV",
    ".pdf": "PDF",
    ".docx": "DOCX",
    ".pptx": "PPTX",
    ".xlsx": "XLSX",
}


def shuffled(folder: Path, suffix: str | None = None) -> list[Path]:
    """The folder's documents, or those of one format, in a seeded order."""
    paths = sorted(p for p in folder.resolve().rglob("*") if p.suffix in FORMATS and p.is_file())
    if not paths:
        sys.exit(f"{folder} holds no file that ends in {', '.join(FORMATS)}.")
    paths = [path for path in paths if suffix in (None, path.suffix)]
    return random.Random(0).sample(paths, len(paths))


def size(path: Path) -> int:
    return path.stat().st_size


def small(folder: Path, count: int) -> list[Path]:
    """The folder's hundred smallest documents, repeated up to `count`."""
    smallest = cycle(sorted(shuffled(folder), key=size)[:100])
    return [next(smallest) for _ in range(count)]


def named(paths: Iterable[Path]) -> Iterator[tuple[str, Path]]:
    """A name of its own for each path, in folders of a thousand."""
    return ((f"{at // 1000}/{at}-{path.name}", path) for at, path in enumerate(paths))


def link(paths: Iterable[Path], folder: Path) -> Path:
    """Make a folder of links to `paths`, which may repeat."""
    for name, path in named(paths):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).symlink_to(path)
    return folder


def table(output: Path, name: str) -> Any:
    import pyarrow.dataset as ds  # late, to stay out of the memory figures

    return ds.dataset(sorted(output.glob(f"{name}/*.parquet")))
