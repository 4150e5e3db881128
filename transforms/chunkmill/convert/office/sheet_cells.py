"""A worksheet's cells as the text that they show, streamed row by row."""

import re
from collections.abc import Iterator
from functools import cache

from chunkmill.convert.grid import column_name
from chunkmill.convert.office.characters import join_runs
from chunkmill.convert.office.formats import BUILT_IN, Formatter, around_text, formatter, general
from chunkmill.convert.office.package import TRUE, Element, Part, X, attribute, corrupt, integer

_VALUE, _FORMULA, _INLINE, _TEXT = X + "v", X + "f", X + "is", X + "t"
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_TEXT_KINDS = ("s", "str", "inlineStr")
_DIGITS = "0123456789"
_LAST_COLUMN = 16_384


class Cells:
    """Holds what a workbook's sheets share: its strings and number formats."""

    def __init__(self, workbook: Part) -> None:
        self._strings = [
            rich_text(item)
            for part in workbook.all("sharedStrings")
            for item in part.stream(X + "si")
        ]
        from_1904 = attribute(workbook.root, X + "workbookPr", "date1904") in TRUE
        # XlsxWriter, and so pandas, stores 0 for each formula and asks Excel to calculate them.
        self._pending = attribute(workbook.root, X + "calcPr", "fullCalcOnLoad") in TRUE
        self._formats: dict[str | None, Formatter] = {}
        self._around: dict[str | None, list[str]] = {}
        for part in workbook.all("styles"):
            codes = BUILT_IN | {
                integer(entry.get("numFmtId")): entry.get("formatCode", "")
                for entry in part.root.iterfind(f"{X}numFmts/{X}numFmt")
            }
            for index, style in enumerate(part.root.iterfind(f"{X}cellXfs/{X}xf")):
                code = codes.get(integer(style.get("numFmtId")), "")
                self._formats[str(index)] = formatter(code, from_1904)
                if words := around_text(code):
                    self._around[str(index)] = words

    def rows(
        self, sheet: Part, merges: list[tuple[int, int, int, int]]
    ) -> Iterator[tuple[int, list[str]]]:
        """Each row's number and texts from column A. `merges` is filled after the last row."""
        number = slots = size = 0
        shared: dict[str, tuple[str, str]] = {}  # formulas by index, with the cell that has them
        for element in sheet.stream(X + "row", X + "mergeCell"):
            if element.tag == X + "mergeCell":
                first, _, last = element.get("ref", "").partition(":")
                merges.append((*position(first), *position(last or first)))
                continue
            number = integer(element.get("r"), number + 1)
            if texts := self._row(element, number, shared):
                slots += len(texts)  # empty ones cost little, but not nothing
                sheet.package.out.require(slots // 20, "max_cells", "table cells")
                size += sum(map(len, texts))  # one shared string can fill any number of cells
                sheet.package.out.require(size / 2**20, "max_file_mb", "MB of text in a sheet")
                yield number, texts

    def _row(self, row: Element, number: int, shared: dict[str, tuple[str, str]]) -> list[str]:
        texts: list[str] = []
        column = 0
        for cell in row:
            name = cell.get("r")
            column = _column(name.rstrip(_DIGITS)) if name else column + 1
            text, formula = "", None
            for child in cell:
                tag = child.tag
                if tag == _VALUE:
                    if (value := child.text) == "0" and formula is not None and self._pending:
                        break
                    if value:
                        text, formula = self._shown(value, cell), None
                    elif cell.get("t") == "str":  # a formula that gives the empty string
                        formula = None
                elif tag == _INLINE:
                    text, formula = rich_text(child), None
                elif tag == _FORMULA:
                    formula = child
            if formula is not None:
                text = _formula(formula, number, column, shared)
            elif text and self._around and cell.get("t") in _TEXT_KINDS:
                text = text.join(self._around.get(cell.get("s", "0"), ("", "")))
            if text:
                if (gap := column - len(texts)) == 1:
                    texts.append(text)
                else:
                    texts += [""] * gap
                    texts[column - 1] = text
        return texts

    def _shown(self, value: str, cell: Element) -> str:
        kind = cell.get("t", "n")
        try:
            if kind == "s":
                return self._strings[int(value)]
            if kind == "n":
                return self._formats.get(cell.get("s", "0"), general)(float(value))
        except IndexError:
            raise corrupt("a cell's text is missing") from None
        except ValueError:
            return value
        if kind == "b":
            return "TRUE" if value in TRUE else "FALSE"
        return value.removesuffix("Z").removesuffix("T00:00:00") if kind == "d" else _plain(value)


def rich_text(item: Element) -> str:
    """A string's runs, without its phonetic guides."""
    if len(item) == 1 and (only := item[0]).tag == _TEXT:
        return _plain(only.text or "")
    runs = [item, *item.iterchildren(X + "r")]
    scripts = (attribute(run, f"{X}rPr/{X}vertAlign") for run in runs)
    raised = [index for index, script in enumerate(scripts) if script == "superscript"]
    return _plain(join_runs([run.findtext(_TEXT) or "" for run in runs], raised))


def position(name: str) -> tuple[int, int]:
    """The row and column of a name such as B7, from 1."""
    letters = name.rstrip(_DIGITS)
    return integer(name[len(letters) :]), _column(letters)


@cache
def _column(letters: str) -> int:
    number = 0
    for letter in letters.strip("$").upper()[:4]:
        number = number * 26 + ord(letter) - ord("A") + 1
    if not 0 < number <= _LAST_COLUMN:
        raise corrupt("a cell lies outside its sheet")
    return number


def _plain(text: str) -> str:
    """Undo the escapes of control characters, such as `_x000D_`, and drop those without a look."""
    if "_x" not in text:
        return text
    return _ESCAPE.sub(
        lambda m: c if (c := chr(int(m[1], 16))).isprintable() or c in "\n\t" else "", text
    )


def _formula(element: Element, row: int, column: int, shared: dict[str, tuple[str, str]]) -> str:
    """The text of a formula that was never calculated. Filled-down ones store it only once."""
    here, index = f"{column_name(column)}{row}", element.get("si")
    if element.text:
        shared[index] = f"={element.text}", here
        return f"={element.text}"
    if index not in shared:
        return ""
    from openpyxl.formula.translate import Translator

    return str(Translator(*shared[index]).translate_formula(here))
