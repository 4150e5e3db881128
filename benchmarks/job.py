"""`chunkmill run` beside the stock Ray Data and Docling job, on the same files and cores."""

from collections import Counter
from pathlib import Path

import pyarrow.dataset as ds

from benchmarks import results
from benchmarks.documents import FORMATS, link, shuffled, size, table
from benchmarks.measure import CORES, Run, chunkmill, scratch, watch
from benchmarks.results import Figure, speedup
from benchmarks.sides import LIMIT, docling_tokenizer


def over_window(side: str, output: Path, target: int | None = None) -> Figure:
    tokenizer, lengths = docling_tokenizer().tokenizer, []
    for batch in table(output, "chunks").to_batches(["contents"]):
        if texts := batch["contents"].to_pylist():
            lengths += map(len, tokenizer(texts)["input_ids"])
    over = sum(length > LIMIT for length in lengths)
    return Figure(f"Chunks over the window, {side}", over, "", f"of {len(lengths):,}", None, target)


def our_figures(run: Run, paths: list[Path], output: Path) -> list[Figure]:
    seconds, busy = run.work(output)
    failed = table(output, "failures").count_rows()
    files = f"{len(paths):,} files, {sum(map(size, paths)) / 1e6:.0f} MB; {failed} failed"
    return [
        Figure("Wall time, chunkmill", run.seconds, "s", files),
        Figure("Cores busy after start-up", 100 * busy / CORES, "%", f"for {seconds:.0f} s", 90),
        Figure("Peak memory of a worker, chunkmill", run.worker_mb, "MB", at_most=1000),
        over_window("chunkmill", output, 0),
    ]


def stock_figures(run: Run, output: Path) -> list[Figure]:
    costs: Counter[str] = Counter()
    rows = table(output, "documents").to_table(["path", "seconds"]).to_pylist()
    for row in rows:
        costs[FORMATS[Path(row["path"]).suffix]] += row["seconds"]
    shares = ", ".join(f"{name} {cost / costs.total():.0%}" for name, cost in costs.most_common())
    slowest = max(row["seconds"] for row in rows) / costs.total()
    failed = table(output, "documents").count_rows(ds.field("contents").is_null())
    busy = run.cpu[-1][1] / CORES / run.seconds
    return [
        Figure("Wall time, stock", run.seconds, "s", f"cores {busy:.0%} busy; {failed} failed"),
        Figure("CPU time, stock", costs.total(), "s", f"{shares}; slowest file {slowest:.1%}"),
        Figure("Peak memory of a worker, stock", run.worker_mb, "MB"),
        over_window("stock", output),
    ]


def main() -> None:
    parser = results.parser(__doc__)
    parser.add_argument("--ours-only", action="store_true", help="skip the stock job")
    arguments = parser.parse_args()
    paths = shuffled(arguments.folder)
    docling_tokenizer()  # neither side pays for its download
    with scratch() as folder:
        files = link(paths, folder / "in")
        ours = chunkmill("run", files, folder / "ours", "--workers", CORES)
        figures = our_figures(ours, paths, folder / "ours")
        if not arguments.ours_only:
            stock = watch("benchmarks.stock_job", files, folder / "stock")
            ratio = speedup("Whole job against the stock job", ours.seconds, stock.seconds, 10)
            figures = [ratio, *figures, *stock_figures(stock, folder / "stock")]
    results.save("job-ours" if arguments.ours_only else "job", arguments, figures)


if __name__ == "__main__":
    main()
