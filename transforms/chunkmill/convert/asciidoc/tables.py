"""An AsciiDoc table as HTML."""

import csv
import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from chunkmill.convert.headers import VALUE

# Before a cell's bar: how often it repeats or how far it spans, its alignment and its style.
_SPECIFIER = re.compile(
    r"(?:(?<=\s)|\A)(?:(\d{1,3})\*|(\d{0,3})(?:\.(\d{1,3}))?\+)?[<^>]?(?:\.[<^>])?([adehlmsv]?)\Z"
)
_COLUMNS = re.compile(r'cols="([^"]*)"|cols=([^,\s]*)')
_LONGEST_SPECIFIER = 16


class _Cell(NamedTuple):
    text: str
    style: str = ""
    across: int = 1
    down: int = 1


def table(fence: str, lines: list[str], settings: str, content: Callable[[str, bool], str]) -> str:
    """`content` renders a cell's text, as blocks or not."""
    text = "\n".join(line for line in lines if not line.startswith("//")).strip("\n")
    first, _, rest = text.partition("\n")
    formats = {",": "format=csv", ":": "format=dsv", "\t": "format=tsv"}
    named = settings.replace('"', "")
    separator = next((s for s, name in formats.items() if name in named or fence[0] == s), None)
    styles = _column_styles(settings)
    if separator:
        records = csv.reader(text.split("\n"), delimiter=separator, skipinitialspace=True)
        rows = [list(map(_Cell, record)) for record in records if record]
    else:
        bar = own[1] if (own := re.search(r"separator=(\S)", named)) else fence[0]
        width = len(styles) or sum(cell.across for cell in _cells(first, bar))
        rows = _rows(_cells(text, bar), width)
    names = [cell.text.strip() for cell in rows[0]] if rows else []
    headed = "header" in settings or rest.startswith("\n")
    headed |= len(names) > 2 and not any(map(VALUE.fullmatch, names))
    headed &= "noheader" not in settings
    markup = ["<table>"]
    for number, row in enumerate(rows):
        markup.append("<tr>")
        tag = "th" if headed and not number else "td"
        for column, cell in enumerate(row):
            blocks = (cell.style or "".join(styles[column : column + 1])) == "a"
            markup.append(f"<{tag} colspan={cell.across} rowspan={cell.down}>")
            markup.append(content(cell.text.strip(), blocks))
    return "".join(markup) + "</table>"


def _column_styles(settings: str) -> list[str]:
    if not (match := _COLUMNS.search(settings)):
        return []
    if (columns := match[1] or match[2] or "").isdecimal():
        columns += "*"
    specifiers = re.findall(r"\s*(?:(\d{1,3})\*)?([^,;]*)[,;]", f"{columns},")
    return [style.strip()[-1:] for times, style in specifiers for _ in range(int(times or 1))]


def _cells(text: str, bar: str) -> list[_Cell]:
    parts = re.split(rf"(?<!\\){re.escape(bar)}", text)
    cells = []
    times, blank = 1, _Cell("")
    for number, part in enumerate(parts):
        following = None
        if number + 1 < len(parts):
            start = max(len(part) - _LONGEST_SPECIFIER, int(number > 0))
            if following := _SPECIFIER.search(part, start):
                part = part[: following.start()]
        if number or part.strip():
            cells += [blank._replace(text=part.replace(f"\\{bar}", bar))] * times
        repeats, across, down, style = following.groups() if following else ("",) * 4
        times, blank = max(int(repeats or 1), 1), _Cell("", style, int(across or 1), int(down or 1))
    return cells


def _rows(cells: list[_Cell], width: int) -> list[list[_Cell]]:
    """The cells are one run, which fills each row in turn."""
    rows: list[list[_Cell]] = [[]]
    filled: Counter[int] = Counter()
    for cell in cells:
        while filled[len(rows)] >= max(width, 1):
            rows.append([])
        rows[-1].append(cell)
        for number in range(len(rows), len(rows) + cell.down):
            filled[number] += cell.across
    return rows
