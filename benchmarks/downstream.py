"""`embed` against sentence-transformers, and the other commands on a small and a large output."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import results
from benchmarks.documents import link, shuffled, table
from benchmarks.measure import CORES, Run, chunkmill, scratch, watch
from benchmarks.results import Figure, speedup

SMALL = 100  # chunks


def make(paths: list[Path], folder: Path) -> Path:
    chunkmill("run", link(paths, folder / "in"), folder / "out", "--workers", CORES)
    return folder / "out"


def files_of(output: Path, chunks: int) -> Iterator[Path]:
    """Some of an output's files, which together have about so many chunks."""
    rows = table(output, "documents").to_table(["document_hash", "source_path", "num_chunks"])
    most = max(chunks // 10, SMALL)
    for row in rows.sort_by("document_hash").to_pylist():
        if chunks > 0 and row["num_chunks"] <= most:
            chunks -= row["num_chunks"]
            yield (output.with_name("in") / row["source_path"]).resolve()


def figure(command: str, output: Path, run: Run) -> Figure:
    measure = f"`{command}`, {table(output, 'chunks').count_rows():,} chunks"
    return Figure(measure, run.seconds, "s", f"largest process {run.peak_mb:,.0f} MB")


def commands(output: Path) -> Iterator[Figure]:
    last = table(output, "chunks").to_table(["document_id"])["document_id"][-1].as_py()
    lines = {"show": [last], "report": [], "export": [output.with_name("export")], "verify": []}
    for command, rest in lines.items():
        yield figure(command, output, chunkmill(command, output, *rest))


def main() -> None:
    parser = results.parser(__doc__)
    parser.add_argument("--chunks", type=int, default=3000, help="chunks to embed")
    arguments = parser.parse_args()
    with scratch() as folder:
        large = make(shuffled(arguments.folder), folder / "large")
        small = make(list(files_of(large, SMALL)), folder / "small")
        medium = make(list(files_of(large, arguments.chunks)), folder / "medium")
        figures = [*commands(small), *commands(large)]
        for output in (small, medium):  # the first also downloads the model for both sides
            ours = chunkmill("embed", output, "--workers", CORES)
            figures.append(figure("embed", output, ours))
        stock = watch("benchmarks.stock_embed", medium, folder / "vectors.npy")
    ratio = speedup("Embedding against sentence-transformers", ours.seconds, stock.seconds, 1.5)
    results.save("downstream", arguments, [ratio, *figures])


if __name__ == "__main__":
    main()
