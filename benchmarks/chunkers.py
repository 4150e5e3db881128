"""The chunkers against Docling's and Chonkie's, and against the length of a table."""

import gc
import random
from collections import Counter
from pathlib import Path

from benchmarks import generated, results, sides
from benchmarks.documents import shuffled, size
from benchmarks.measure import alone, cpu_time, scratch, use_one_core
from benchmarks.results import Figure, number, speedup

# The speed-ups to reach in the job, and through `BaseChunker`.
TARGETS = {"hybrid": (15, 8), "hierarchical": (3, 3), "line": (3, 3)}
WAYS = ("in the job", "through BaseChunker")
LARGEST = 400_000  # bytes: a whole manual would use up the time alone


def against_docling(paths: list[Path], budget: float) -> list[Figure]:
    from docling_core.transforms.chunker.hierarchical_chunker import HierarchicalChunker
    from docling_core.transforms.chunker.line_chunker import LineBasedTokenChunker

    import chunkmill

    docling = sides.Docling()
    theirs = {
        "hybrid": docling.chunker,
        "hierarchical": HierarchicalChunker(),
        "line": LineBasedTokenChunker(tokenizer=sides.docling_tokenizer()),
    }
    ours = {
        "hybrid": chunkmill.HybridChunker(),
        "hierarchical": chunkmill.HierarchicalChunker(),
        "line": chunkmill.LineBasedTokenChunker(),
        "trivial": chunkmill.TrivialChunker(),
    }
    engines = {name: chunkmill.Chunk(chunker=name).engine for name in ours}

    def measure(path: Path) -> Counter:
        try:
            document = docling.convert(path)
        except Exception:
            return Counter()
        stored, spent = document.model_dump_json(by_alias=True, exclude_none=True), Counter()
        for name, chunker in ours.items():
            spent[name, WAYS[0]] = cpu_time(engines[name].chunks, stored)[0]
            spent[name, WAYS[1]] = cpu_time(sides.to_embed, chunker, document)[0]
            if name in theirs:
                spent[name] = cpu_time(sides.to_embed, theirs[name], document)[0]
        return spent

    # Loading is timed on neither side, and we load the fast counter only once there is much text.
    prose = "Warm up. " * 20_000
    ours["hybrid"].tokenizer.count_tokens(prose)
    for engine in engines.values():
        engine.tokenizer.count([prose])
    measure(paths[-1])
    gc.freeze()
    total, count = Counter(), 0
    while count < len(paths) and total.total() < budget:
        total.update(measure(paths[count]))
        count += 1
    figures = [
        speedup(f"{name.title()} chunker, {way}", total[name, way], total[name], target)
        for name, targets in TARGETS.items()
        for way, target in zip(WAYS, targets, strict=True)
    ]
    detail = f"Docling has no such chunker; {count} documents, as above"
    return figures + [
        Figure(f"Trivial chunker, {w}", total["trivial", w], "s", detail) for w in WAYS
    ]


def against_chonkie(paths: list[Path]) -> list[Figure]:
    import tokie
    from chonkie import RecursiveChunker

    ours = sides.Ours()
    with sides.tokenizer_file() as file:  # by name, too, Chonkie would load it with tokie
        chonkie = RecursiveChunker(tokie.Tokenizer.from_json(file), chunk_size=sides.LIMIT)
    pairs = [(ours.convert(p)["contents"][0].as_py(), p.read_text(errors="replace")) for p in paths]
    times = [
        (cpu_time(ours.chunker.engine.chunks, parsed)[0], cpu_time(chonkie.chunk, text)[0])
        for parsed, text in [pairs[-1], *pairs]
        if parsed
    ]
    mine, theirs = map(sum, zip(*times[1:], strict=True))
    megabytes = sum(map(size, paths)) / 1e6
    detail = f"{number(megabytes / mine)} MB/s against {number(megabytes / theirs)} MB/s"
    return [Figure("Markdown, time over Chonkie's", mine / theirs, "x", detail, at_most=3)]


def time_tables(side: type, paths: list[Path]) -> list[float]:
    process = side()
    return [cpu_time(process, path)[0] for path in [paths[0], *paths]][1:]


def against_rows(folder: Path, most: int) -> list[Figure]:
    words = Path(__file__).parent.with_name("LICENSE").read_text().split()
    rows = generated.records(words, most, random.Random(0))

    def growth(side: type, suffix: str, counts: list[int]) -> tuple[float, str, float]:
        paths = [folder / f"{count}{suffix}" for count in counts]
        for path, count in zip(paths, counts, strict=True):
            generated.write_table(path, [rows[:count]])
        times, peak = alone(time_tables, side, paths)
        detail = "; ".join(f"{n:,} rows {number(t)} s" for n, t in zip(counts, times, strict=True))
        return times[-1] / counts[-1] / (times[-2] / counts[-2]), detail, peak

    figures = []
    for name in ("CSV", "XLSX"):
        counts = [most // 100, most // 10, most]
        factor, detail, peak = growth(sides.Ours, f".{name.lower()}", counts)
        figures += [
            Figure(f"{name}, growth of the time a row", factor, "x", detail, at_most=2),
            Figure(f"{name} of {most:,} rows, peak memory", peak, "MB", at_most=2000),
        ]
    factor, detail, _ = growth(sides.Docling, ".csv", [min(most // n, 500) for n in (2000, 400)])
    return [*figures, Figure("CSV in Docling, growth of the time a row", factor, "x", detail)]


def main() -> None:
    parser = results.parser(__doc__)
    parser.add_argument("--seconds", type=float, default=50, help="CPU time for the comparison")
    parser.add_argument("--rows", type=int, default=200_000, help="rows of the longest table")
    arguments = parser.parse_args()
    use_one_core()
    paths = shuffled(arguments.folder)
    figures = against_docling([p for p in paths if size(p) < LARGEST] or paths, arguments.seconds)
    if markdown := shuffled(arguments.folder, ".md"):
        figures += against_chonkie(markdown[:500])
    with scratch() as folder:
        figures += against_rows(folder, max(arguments.rows, 2000))
    results.save("chunkers", arguments, figures)


if __name__ == "__main__":
    main()
