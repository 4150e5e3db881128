"""Time calls in this process, and watch commands that run in others. Linux only."""

import multiprocessing
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import psutil

T = TypeVar("T")
CORES = len(os.sched_getaffinity(0))
ONE_THREAD = {"TOKENIZERS_PARALLELISM": "false", "RAYON_NUM_THREADS": "1", "OMP_THREAD_LIMIT": "1"}
_SAMPLE_SECONDS = 0.2


def use_one_core() -> None:
    os.environ.update(ONE_THREAD)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def cpu_time(function: Callable[..., T], *arguments: Any) -> tuple[float, T]:
    """A call's CPU seconds, with those of its threads and subprocesses, and its result."""

    def clock() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    started = clock()
    result = function(*arguments)
    return clock() - started, result


def alone(function: Callable[..., T], *arguments: Any) -> tuple[T, float]:
    """Call a function in a new process. Gives its result, and that process's peak memory in MB."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result(), pool.submit(_own_peak).result()


def _own_peak() -> float:
    return _peak("self")


def _peak(pid: int | str) -> float:
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) / 1024 if found else 0


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="chunkmill-bench-") as folder:
        yield Path(folder)


@dataclass
class Run:
    """What a command and all the processes under it used."""

    seconds: float = 0
    peak_mb: float = 0  # of the largest process
    worker_mb: float = 0  # of the largest Ray Data actor, with its children
    working_since: float = 0  # when the first actor started its child, since the epoch
    cpu: list[tuple[float, float]] = field(default_factory=list)  # a time, and CPU seconds by then

    def work(self, output: Path) -> tuple[float, float]:
        """The seconds from start-up to the last commit in `output`, and the busy cores in them."""
        end = max(path.stat().st_mtime for path in output.glob("_state/commits/*.json"))
        inside = [sample for sample in self.cpu if self.working_since <= sample[0] <= end]
        (first, before), (last, after) = inside[0], inside[-1]
        return end - self.working_since, (after - before) / (last - first)


def watch(module: str, *arguments: Any) -> Run:
    """Run `python -m module`, from its start to its exit."""
    run, used, started = Run(), {}, time.monotonic()
    command = [sys.executable, "-m", module, *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as log:
        with subprocess.Popen(command, stdout=log, stderr=log) as child:
            root = psutil.Process(child.pid)
            while child.returncode is None:
                _sample(run, root, used)
                with suppress(subprocess.TimeoutExpired):
                    child.wait(_SAMPLE_SECONDS)
        run.seconds = time.monotonic() - started
        if child.returncode:
            log.seek(0)
            sys.exit(f"{log.read()[-3000:]}\n{' '.join(command)} exited with {child.returncode}.")
    return run


def chunkmill(*arguments: Any) -> Run:
    return watch("chunkmill_jobs", *arguments)


def _sample(run: Run, root: psutil.Process, used: dict[int, float]) -> None:
    for process in [root, *root.children(recursive=True)]:
        with suppress(psutil.Error, OSError), process.oneshot():
            used[process.pid] = sum(process.cpu_times()[:2])
            run.peak_mb = max(run.peak_mb, _peak(process.pid))
            if process.name().startswith("ray::MapWorker"):
                children = process.children(recursive=True)
                held = sum(each.memory_info().rss for each in (process, *children))
                run.worker_mb = max(run.worker_mb, held / 2**20)
                if children and not run.working_since:
                    run.working_since = time.time()
    run.cpu.append((time.time(), sum(used.values())))
