"""Convert plus chunk, in CPU time on one core, against stock Docling and docling-rs."""

import gc
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks import results, sides
from benchmarks.documents import FORMATS, shuffled, size
from benchmarks.measure import cpu_time, use_one_core
from benchmarks.results import Figure, speedup

OURS = "chunkmill"
LEAST_FILES = 10  # so that one long file is not the whole sample
TARGETS = {
    "Docling": {"HTML": 15, "Markdown": 15, "CSV": 50, "PDF": 6, "DOCX": 3, "PPTX": 3, "XLSX": 3},
    "docling-rs": dict.fromkeys(FORMATS.values(), 2),
}
Sides = dict[str, Callable[[Path], Any]]


def measure(everyone: Sides, path: Path) -> Counter[str]:
    """Each side's seconds, and the file's size. Nothing, unless every side gives chunks."""
    seconds, (document, chunks) = cpu_time(everyone[OURS], path)
    pages = document["num_pages"][0].as_py() or 0
    spent = Counter({OURS: seconds, "files": 1, "bytes": size(path), "pages": pages})
    for peer in TARGETS:
        try:
            spent[peer], texts = cpu_time(everyone[peer], path)
        except Exception:
            texts = []
        if not texts or not chunks:
            return Counter(skipped=1)
    return spent


def compare(everyone: Sides, name: str, paths: list[Path], budget: float) -> list[Figure]:
    smallest = min(paths, key=size)
    measure(everyone, smallest)  # loads each side's reader
    gc.collect()
    gc.freeze()
    total: Counter[str] = Counter()
    for path in [path for path in paths if path != smallest] or paths:
        total.update(measure(everyone, path))
        if total["files"] >= LEAST_FILES and sum(total[side] for side in everyone) > budget:
            break
    if not total["files"]:
        return []
    sample = f"{total['files']} files, {total['bytes'] / 1e6:.2f} MB"
    if total["skipped"]:
        sample += f"; {total['skipped']} more that some side could not read"
    speed = Figure(f"{name} speed", total["bytes"] / 1e6 / total[OURS], "MB/s", sample)
    if name == "PDF":
        sample = f"{total['pages']:,} pages in {sample}"
        speed = Figure("PDF speed", total["pages"] / total[OURS], "pages/s", sample, 70)
    return [speed] + [
        speedup(f"{name} against {peer}", total[OURS], total[peer], targets[name])
        for peer, targets in TARGETS.items()
    ]


def main() -> None:
    parser = results.parser(__doc__)
    parser.add_argument("--seconds", type=float, default=22, help="CPU time for each format")
    parser.add_argument("--ocr", default="auto", help="chunkmill's option; the peers do no OCR")
    arguments = parser.parse_args()
    use_one_core()
    figures = []
    with sides.tokenizer_file() as tokenizer:
        peers = {"Docling": sides.Docling(), "docling-rs": sides.docling_rs(tokenizer)}
        everyone: Sides = {OURS: sides.Ours(ocr=arguments.ocr), **peers}
        for suffix, name in FORMATS.items():
            if paths := shuffled(arguments.folder, suffix):
                figures += compare(everyone, name, paths, arguments.seconds)
    results.save("formats", arguments, figures)


if __name__ == "__main__":
    main()
