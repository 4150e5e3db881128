"""The three ways to write a table. Each turns column names and cell texts into lines."""

from collections.abc import Sequence
from html import escape

LABEL_CHARS = 80  # a cell up to this long may be repeated, to name the rows that it stands for


class Markdown:
    closing = ""

    def opening(self, names: Sequence[str]) -> str:
        return f"{self.row(names, ())}\n|{' - |' * len(names)}\n" if names else ""

    def row(self, cells: Sequence[str], names: Sequence[str], empties: bool = False) -> str:
        line = " | ".join(cells)
        if line.count("|") >= len(cells):
            line = " | ".join([cell.replace("|", "\\|") for cell in cells])
        return f"| {line} |"


class Triplet:
    closing = ""

    def opening(self, names: Sequence[str]) -> str:
        return ""

    def row(self, cells: Sequence[str], names: Sequence[str], empties: bool = False) -> str:
        """With `empties`, empty cells are written too, so that their columns' names appear."""
        if not names:
            return (" = " if len(cells) == 2 else "; ").join(filter(None, cells))
        label = f"{cells[0]}, " if 0 < len(cells[0]) <= LABEL_CHARS else ""
        facts = [
            f"{label if column else ''}{name} = {cell}" if name else cell
            for column, (name, cell) in enumerate(zip(names, cells, strict=True))
            if cell or (empties and name)
        ]
        return ". ".join(facts).rstrip()


class Html:
    closing = "\n</table>"

    def opening(self, names: Sequence[str]) -> str:
        cells = "".join([html_cell("th", name) for name in names])
        return f"<table>\n<tr>{cells}</tr>\n" if names else "<table>\n"

    def row(self, cells: Sequence[str], names: Sequence[str], empties: bool = False) -> str:
        return f"<tr>{''.join([html_cell('td', cell) for cell in cells])}</tr>"


def html_cell(tag: str, text: str, down: int = 1, across: int = 1) -> str:
    spans = f' rowspan="{down}"' * (down > 1) + f' colspan="{across}"' * (across > 1)
    return f"<{tag}{spans}>{escape(text, quote=False)}</{tag}>"


Style = Markdown | Triplet | Html
STYLES: dict[str, Style] = {"markdown": Markdown(), "triplet": Triplet(), "html": Html()}
