"""The share of the words that independent extractors find which reaches a chunk."""

import os
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import reference, results
from benchmarks.documents import FORMATS, shuffled
from benchmarks.measure import CORES, ONE_THREAD
from benchmarks.results import Figure
from benchmarks.sides import Ours

_ours = cache(Ours)
MENU_PAGES = 10  # what begins or ends so many web pages is a menu


class Count(NamedTuple):
    path: Path
    wanted: int
    found: int
    missing: list[str]  # a few of the words
    warned: bool  # the document is `partial`, or in `failures/`


def shapes(path: Path) -> set[str]:
    try:
        return reference.edge_shapes(path) if path.suffix == ".html" else set()
    except Exception:  # there is nothing to compare with
        return set()


def count(menus: set[str], path: Path) -> Count | None:
    try:
        wanted = reference.words(reference.extract(path, menus))
    except Exception:  # there is nothing to compare with
        return None
    document, chunks = _ours()(path)
    missing = wanted - reference.words("\n".join(chunks["contents"].to_pylist()))
    found, warned = wanted.total() - missing.total(), document["status"][0].as_py() != "ok"
    return Count(path, wanted.total(), found, list(missing)[:12], warned)


def main() -> None:
    parser = results.parser(__doc__)
    parser.add_argument("--files", type=int, help="a sample of so many files, in place of all")
    arguments = parser.parse_args()
    os.environ.update(ONE_THREAD)
    with ProcessPoolExecutor(CORES) as pool:
        paths = shuffled(arguments.folder)[: arguments.files]
        seen = Counter(shape for page in pool.map(shapes, paths) for shape in page)
        menus = {shape for shape, pages in seen.items() if pages >= MENU_PAGES}
        counted = pool.map(partial(count, menus), paths, chunksize=8)
        counts = [each for each in counted if each and each.wanted]
    figures = []
    for suffix, name in FORMATS.items():
        if some := [each for each in counts if each.path.suffix == suffix]:
            wanted, found = sum(each.wanted for each in some), sum(each.found for each in some)
            detail = f"{wanted:,} words in {len(some):,} files"
            figures.append(Figure(f"{name} words kept", 100 * found / wanted, "%", detail, 99.5))
    silent = [each for each in counts if each.found < 0.95 * each.wanted and not each.warned]
    for each in silent:
        print(f"{each.path}: {each.found:,} of {each.wanted:,} words; lacks", *each.missing)
    measure = "Documents that lose over 5% without a warning"
    figures.append(Figure(measure, len(silent), "", f"of {len(counts):,}", at_most=0))
    results.save("recall", arguments, figures)


if __name__ == "__main__":
    main()
