"""A sheet of a workbook in any format: a page, and a group under the sheet's name."""

from collections.abc import Iterable, Sequence

from chunkmill.convert.builder import Builder
from chunkmill.convert.grid import Merge, add_grid
from chunkmill.convert.office.drawing import Place
from chunkmill.document import Box, Locator


class Sheet(Place):
    def __init__(self, out: Builder, name: str, number: int) -> None:
        out.page(number, 1, 1)  # a sheet has no size; locators take the place of boxes
        self._name, self._group = name, out.group("sheet", name=name)
        super().__init__(out, self._group, number, Box(0, 0, 0, 0))
        self.move_to("")
        self.heading(name, 1)

    def add_cells(self, rows: Iterable[tuple[int, Sequence[str]]], merges: list[Merge]) -> None:
        document = self.out.document
        texts, tables = len(document.texts), len(document.tables)
        add_grid(self.out, rows, sheet=self._name, parent=self.parent, merges=merges)
        for item in document.texts[texts:] + document.tables[tables:]:
            item.prov = self.prov(item.text or "")

    def move_to(self, cell: str) -> None:
        """The items that are added next are at this cell, or just on the sheet."""
        self.out.locator = Locator(f"{self._name}!{cell}" if cell else self._name)

    def close(self) -> None:
        self.out.locator = None
        if len(self._group.children) == 1:  # the name of an empty sheet says nothing
            del self.out.document.locators[self._group.children.pop().cref]
            self.out.document.texts.pop()
