"""Build the benchmark corpus from Debian's documentation packages."""

import argparse
import gzip
import math
import random
import shutil
import subprocess
import sys
from collections.abc import Iterator
from itertools import chain, cycle, islice
from pathlib import Path

import pypdfium2

from benchmarks import generated
from benchmarks.documents import FORMATS, shuffled, size
from benchmarks.measure import scratch

PACKAGES = (
    "python3.11-doc",
    "postgresql-doc-15",
    "nodejs-doc",
    "r-doc-pdf",
    "debian-reference-en",
    "debian-reference-ja",
    "debian-reference-zh-cn",
)
FILES = {"html": 800, "md": 64, "manuals": 10, "excerpts": 40, "docx": 100, "pptx": 100}
FILES |= {"xlsx": 80, "csv": 100}
# Larger pages repeat or index all the others, and would time a peer's worst case and little else.
LARGEST_PAGE = 500_000
REFERENCE = "refman.pdf"  # R's, of 2,400 pages: whole, it would leave one core working alone


class Corpus:
    def __init__(self, packages: Path, folder: Path, scale: float) -> None:
        self.folder, self.chance = folder, random.Random(0)
        self.counts = {kind: math.ceil(count * scale) for kind, count in FILES.items()}
        self.files = sorted(p for p in packages.rglob("*") if p.is_file() and not p.is_symlink())
        self.pages = [page for page in self.find("*.html") if size(page) <= LARGEST_PAGE]

    def find(self, *patterns: str) -> list[Path]:
        paths = [path for path in self.files if any(map(path.match, patterns))]
        return self.chance.sample(paths, len(paths))

    def place(self, kind: str, name: str) -> Path:
        (self.folder / kind).mkdir(parents=True, exist_ok=True)
        return self.folder / kind / name

    def copy(self) -> None:
        manuals = [path for path in self.find("*.pdf") if not path.name.endswith(REFERENCE)]
        found = {"html": self.pages, "md": self.find("*.md", "*.md.gz"), "manuals": manuals}
        for kind, paths in found.items():
            for at, path in enumerate(paths[: self.counts[kind]]):
                target = self.place(kind, f"{at}-{path.name.removesuffix('.gz')}")
                with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as source:
                    target.write_bytes(source.read())

    def excerpt(self) -> None:
        reference, start = pypdfium2.PdfDocument(self.find(REFERENCE)[0]), 40  # past its contents
        for at in range(self.counts["excerpts"]):
            pages = range(start, start := start + self.spread(4, 80))
            part = pypdfium2.PdfDocument.new()
            part.import_pages(reference, [page % len(reference) for page in pages])
            part.save(self.place("excerpts", f"{at}.pdf"))

    def generate(self) -> None:
        text = chain.from_iterable(map(generated.blocks, cycle(reversed(self.pages))))
        for kind, write, most in (
            ("docx", generated.write_docx, 800),
            ("pptx", generated.write_pptx, 300),
        ):
            for at in range(self.counts[kind]):
                source = list(islice(text, self.spread(40, most)))
                write(self.place(kind, f"{at}.{kind}"), source, self.chance)
        for kind, most in (("xlsx", 3), ("csv", 1)):
            for at in range(self.counts[kind]):
                sheets = [self.sheet(text) for _ in range(self.chance.randint(1, most))]
                generated.write_table(self.place(kind, f"{at}.{kind}"), sheets)

    def sheet(self, text: Iterator[generated.Block]) -> list[list[object]]:
        prose = islice((content for tag, content in text if tag == "p"), 40)
        return generated.records(" ".join(prose).split(), self.spread(10, 200), self.chance)

    def spread(self, least: int, most: int) -> int:
        """A size between the two. Small ones are the most common, as among real files."""
        return round(least * (most / least) ** self.chance.random())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder for the corpus")
    parser.add_argument("--debs", type=Path, help="a folder of the packages (default: download)")
    parser.add_argument("--scale", type=float, default=1, help="a factor on the number of files")
    arguments = parser.parse_args()
    if arguments.folder.exists():
        sys.exit(f"{arguments.folder} exists. Name a new folder.")
    if not shutil.which("dpkg"):
        sys.exit("The corpus is made from Debian 12's packages. Build it there, or in a container.")
    with scratch() as unpacked:
        if not arguments.debs:
            subprocess.run(["apt-get", "download", *PACKAGES], cwd=unpacked, check=True)
        for package in PACKAGES:
            if not (deb := next((arguments.debs or unpacked).glob(f"{package}_*.deb"), None)):
                sys.exit(f"{arguments.debs} lacks {package}. Get it with `apt-get download`.")
            subprocess.run(["dpkg", "-x", deb, unpacked / package], check=True)
        corpus = Corpus(unpacked, arguments.folder, arguments.scale)
        corpus.copy()
        corpus.excerpt()
        corpus.generate()
    for suffix, name in FORMATS.items():
        paths = shuffled(arguments.folder, suffix)
        print(f"{name}: {len(paths):,} files, {sum(map(size, paths)) / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
