"""Rewrite the tables and the chart of docs/benchmarks.md from the saved results."""

import argparse
import json
import math
import re
from html import escape
from pathlib import Path

from benchmarks.results import PEERS, RESULTS, Figure, number

PAGE = Path(__file__).parent.parent / "docs" / "benchmarks.md"
REGION = re.compile(r"(<!-- results: (.+) -->\n)(?s:.*?)(<!-- end -->)")
CHARTED = ("job", "formats", "chunkers", "ocr", "downstream")
LEFT, WIDTH, ROW = 320, 450, 22  # of the chart's bars, in pixels
MET, MISSED = "#2a78b8", "#d9822b"


def table(header: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


class Results:
    def __init__(self, folder: Path) -> None:
        self.records = {path.stem: json.loads(path.read_text()) for path in folder.glob("*.json")}

    def figures(self, *names: str) -> list[Figure]:
        records = [self.records[name] for name in names if name in self.records]
        return [Figure(**figure) for record in records for figure in record["figures"]]

    def region(self, *names: str) -> str:
        if names == ("chart",):
            return "![Speed-ups over the peers](benchmarks.svg)\n" if self.speedups() else ""
        if names == ("sizing",):
            return self.sizing()
        if not (rows := [figure.cells() for figure in self.figures(*names)]):
            return ""
        record = next(self.records[name] for name in names if name in self.records)
        shown = ("python", "chunkmill", "ray", *PEERS, "sentence-transformers")
        versions = ", ".join(f"{k} {v}" for k, v in record["versions"].items() if k in shown)
        note = f"<sub>{record['date']}; {record['hardware']}; {versions}.</sub>"
        return f"{table(['Measure', 'Result', 'Target', 'Met', 'Detail'], rows)}\n{note}\n"

    def sizing(self) -> str:
        value = {figure.measure: figure.value for figure in self.figures("formats", "ocr")}
        if not value.keys() >= {"PDF speed", "CPU a page, chunkmill"}:
            return ""
        costs = {"Born-digital": 1 / value["PDF speed"], "Scanned": value["CPU a page, chunkmill"]}
        rows = [
            [f"{kind}, {millions} million"]
            + [number(cost * millions * 1e6 / 3600 / cores) for cores in (1, 16, 256)]
            for kind, cost in costs.items()
            for millions in (1, 100)
        ]
        return table(["PDF pages", "Core hours", "Hours on 16 cores", "Hours on 256 cores"], rows)

    def speedups(self) -> list[Figure]:
        return [each for each in self.figures(*CHARTED) if each.unit == "x" and each.at_least]


def chart(figures: list[Figure]) -> str:
    """Bars from 1x on a logarithmic axis, each with a mark at its target."""
    values = [value for each in figures for value in (each.value, each.at_least or 1)]
    low, high = math.log(min(1, *values)), math.log(max(values))
    bottom = 56 + ROW * len(figures)

    def x(value: float) -> int:
        return round(LEFT + WIDTH * (math.log(value) - low) / (high - low))

    def text(left: int, top: int, words: str, anchor: str = "start") -> str:
        return f'<text x="{left}" y="{top}" text-anchor="{anchor}">{escape(words)}</text>'

    def box(left: int, top: int, width: int, height: int, colour: str) -> str:
        return f'<rect x="{left}" y="{top}" width="{width}" height="{height}" fill="{colour}"/>'

    size = LEFT + WIDTH + 70, bottom + 30
    shapes = [box(0, 0, *size, "#fff"), text(12, 26, "Times faster than the peer (log scale)")]
    for at, (words, colour) in enumerate([("target met", MET), ("target missed", MISSED)]):
        shapes += [box(LEFT + 110 * at, 15, 13, 13, colour), text(LEFT + 110 * at + 18, 26, words)]
    shapes += [box(LEFT + 240, 12, 2, 19, "#222"), text(LEFT + 248, 26, "target")]
    for tick in (1, 3, 10, 30, 100, 300, 1000):
        if tick <= max(values):
            shapes.append(box(x(tick), 46, 1, bottom - 46, "#ddd"))
            shapes.append(text(x(tick), bottom + 16, f"{tick}x", "middle"))
    for row, each in enumerate(figures):
        top, target = 54 + ROW * row, each.at_least or 1
        start, end = sorted((x(1), x(each.value)))
        shapes += [
            text(LEFT - 10, top + 11, each.measure, "end"),
            box(start, top, end - start, 13, MET if each.value >= target else MISSED),
            box(x(target) - 1, top - 3, 2, 19, "#222"),
            text(size[0] - 12, top + 11, each.show(each.value), "end"),
        ]
    frame = f'xmlns="http://www.w3.org/2000/svg" width="{size[0]}" height="{size[1]}"'
    font = 'font-family="Helvetica, Arial, sans-serif" font-size="13" fill="#222"'
    return "\n".join([f"<svg {frame} {font}>", *shapes, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=RESULTS, help="the saved figures")
    parser.add_argument("--page", type=Path, default=PAGE, help="the page to rewrite")
    arguments = parser.parse_args()
    results, page = Results(arguments.results), arguments.page
    page.write_text(
        REGION.sub(lambda m: m[1] + results.region(*m[2].split()) + m[3], page.read_text())
    )
    if figures := results.speedups():
        page.with_suffix(".svg").write_text(chart(figures))


if __name__ == "__main__":
    main()
