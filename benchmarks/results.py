"""A benchmark's command line, its figures, and the file in which they are saved."""

import argparse
import json
import platform
import re
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import date
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import psutil

from benchmarks.measure import CORES

RESULTS = Path(__file__).parent / "results"
PEERS = ("docling-slim", "docling-core", "docling-rs", "chonkie", "rapidocr")
PACKAGES = ("chunkmill", "ray", *PEERS, "tokenizers", "sentence-transformers", "torch")


@dataclass
class Figure:
    measure: str
    value: float
    unit: str = ""
    detail: str = ""
    at_least: float | None = None
    at_most: float | None = None

    def cells(self) -> list[str]:
        """Measure, result, target, whether it is met, and detail."""
        target = met = ""
        if self.at_least is not None:
            target, met = f"≥ {self.show(self.at_least)}", self.value >= self.at_least
        elif self.at_most is not None:
            target, met = f"≤ {self.show(self.at_most)}", self.value <= self.at_most
        verdict = target and ("yes" if met else "**no**")
        return [self.measure, self.show(self.value), target, verdict, self.detail]

    def show(self, value: float) -> str:
        if self.unit == "%":
            return f"{round(value, 2):g}%"
        return f"{number(value)}{'' if self.unit == 'x' else ' '}{self.unit}".strip()


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def speedup(measure: str, ours: float, theirs: float, target: float | None = None) -> Figure:
    detail = f"{number(ours)} s against {number(theirs)} s"
    return Figure(measure, theirs / ours, "x", detail, at_least=target)


def parser(description: str | None) -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(
        description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    result.add_argument("folder", type=Path, help="a folder of documents")
    result.add_argument("--results", type=Path, default=RESULTS, help="where to save the figures")
    return result


def save(name: str, arguments: argparse.Namespace, figures: list[Figure]) -> None:
    versions = {"python": platform.python_version()}
    for package in PACKAGES:
        with suppress(PackageNotFoundError):
            versions[package] = version(package)
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = psutil.virtual_memory().total >> 30
    record = {
        "date": date.today().isoformat(),
        "hardware": f"{CORES} cores of {model[1] if model else platform.machine()}, {memory} GB",
        "versions": versions,
        "arguments": {k: v for k, v in vars(arguments).items() if not isinstance(v, Path)},
        "figures": [asdict(figure) for figure in figures],
    }
    arguments.results.mkdir(parents=True, exist_ok=True)
    (arguments.results / f"{name}.json").write_text(json.dumps(record, indent=1) + "\n")
    for figure in figures:
        print(" | ".join(filter(None, figure.cells())))
