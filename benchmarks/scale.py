"""Many files, a distant store, more workers and a larger corpus."""

import os
import sys
import tarfile
from argparse import Namespace
from pathlib import Path

import fsspec
from tests import servers

from benchmarks import results
from benchmarks.documents import link, named, shuffled, small
from benchmarks.latency import delayed
from benchmarks.measure import CORES, alone, chunkmill, scratch
from benchmarks.planning import rehearse
from benchmarks.results import Figure, number, speedup

DELAY = 0.03


def planning(arguments: Namespace, folder: Path) -> list[Figure]:
    figures, files = [], arguments.planned
    for run in ("first run", "unchanged rerun"):
        (seconds, shards), peak = alone(rehearse, arguments.folder, folder / "out", files)
        measure = f"Planning {files:,} files, {run}"
        figures += [
            Figure(measure, seconds, "s", f"{shards:,} shards committed", at_most=60),
            Figure(f"{measure}, driver memory", peak, "MB", at_most=1500),
        ]
    return figures


def store(arguments: Namespace, folder: Path) -> list[Figure]:
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]  # no real account may be reached
    keys = {"AWS_ACCESS_KEY_ID": servers.KEY, "AWS_SECRET_ACCESS_KEY": servers.SECRET}
    os.environ.update(keys, AWS_DEFAULT_REGION="us-east-1", AWS_EC2_METADATA_DISABLED="true")
    with tarfile.open(folder / "in.tar", "w", dereference=True) as archive:
        for name, path in named(small(arguments.folder, arguments.objects)):
            archive.add(path, f"in/{name}")
    seconds = []
    with servers.s3_server(folder / "minio") as endpoint:
        s3 = fsspec.filesystem("s3", endpoint_url=endpoint)
        s3.mkdir("bench")
        with open(folder / "in.tar", "rb") as archive:  # MinIO unpacks it, which is quickest
            unpack = {"snowball-auto-extract": "true"}
            s3.call_s3("put_object", Bucket="bench", Key="in.tar", Body=archive, Metadata=unpack)
        for delay in (0, DELAY):
            with delayed(endpoint, delay) as os.environ["AWS_ENDPOINT_URL"]:
                run = chunkmill("run", "s3://bench/in", f"s3://bench/{delay}", "--workers", CORES)
            seconds.append(run.seconds)
    near, far = seconds
    measure = f"Speed with {DELAY * 1000:.0f} ms added to each request to MinIO"
    detail = f"{arguments.objects:,} files, {number(far)} s against {number(near)} s"
    return [Figure(measure, 100 * near / far, "%", detail, 80)]


def workers(arguments: Namespace, folder: Path) -> list[Figure]:
    files = link(shuffled(arguments.folder), folder / "in")
    two, one = (chunkmill("run", files, folder / str(n), "--workers", n) for n in (2, 1))
    working = two.work(folder / "2")[0], one.work(folder / "1")[0]
    return [
        speedup("Two workers against one, after start-up", *working, 1.8),
        speedup("Two workers against one, start-up included", two.seconds, one.seconds),
    ]


def memory(arguments: Namespace, folder: Path) -> list[Figure]:
    base, peaks = shuffled(arguments.folder)[: arguments.base], []
    for times in (1, 10):
        files = link(base * times, folder / f"in-{times}")
        peaks.append(chunkmill("run", files, folder / str(times), "--workers", CORES).worker_mb)
    measure = "Worker memory over ten times the files"
    detail = f"{peaks[1]:.0f} MB for {10 * len(base):,} files against {peaks[0]:.0f} MB"
    return [Figure(measure, peaks[1] / peaks[0], "x", detail, at_most=1.25)]


def main() -> None:
    parts = {part.__name__: part for part in (planning, store, workers, memory)}
    parser = results.parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts), help="to run")
    parser.add_argument("--planned", type=int, default=1_000_000, help="files to plan")
    parser.add_argument("--objects", type=int, default=20_000, help="files to read from MinIO")
    parser.add_argument("--base", type=int, default=200, help="files of the base corpus")
    arguments = parser.parse_args()
    if "store" in arguments.parts and not os.getenv("MINIO"):
        sys.exit("Set MINIO to the path of the minio program, or leave `store` out of --parts.")
    for name in arguments.parts:
        with scratch() as folder:
            results.save(f"scale-{name}", arguments, parts[name](arguments, folder))


if __name__ == "__main__":
    main()
