"""Fixed costs: a run over five files against an empty Ray Data job, and an unchanged rerun."""

from statistics import median

from benchmarks import results
from benchmarks.documents import FORMATS, link, shuffled, size, small
from benchmarks.measure import CORES, chunkmill, scratch, watch
from benchmarks.results import Figure, number


def main() -> None:
    parser = results.parser(__doc__)
    parser.add_argument("--files", type=int, default=5000, help="files of the rerun")
    parser.add_argument("--repeats", type=int, default=3, help="runs to take the median of")
    arguments = parser.parse_args()
    by_format = [shuffled(arguments.folder, suffix) for suffix in FORMATS]
    few = [min(paths, key=size) for paths in by_format if paths] + small(arguments.folder, 5)
    repeats, workers = range(arguments.repeats), ("--workers", CORES)
    with scratch() as folder:
        five = link(few[:5], folder / "five")
        ours = median(chunkmill("run", five, folder / str(n), *workers).seconds for n in repeats)
        empty = median(watch("benchmarks.stock_job").seconds for _ in repeats)
        many = link(small(arguments.folder, arguments.files), folder / "many")
        chunkmill("run", many, folder / "out", *workers)
        rerun = median(chunkmill("run", many, folder / "out", *workers).seconds for _ in repeats)
    detail = f"{number(ours)} s against {number(empty)} s"
    figures = [
        Figure("Five files, beyond an empty Ray Data job", ours - empty, "s", detail, at_most=4),
        Figure(f"Unchanged rerun over {arguments.files:,} files", rerun, "s", at_most=3),
    ]
    results.save("startup", arguments, figures)


if __name__ == "__main__":
    main()
