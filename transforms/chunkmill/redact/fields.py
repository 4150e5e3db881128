"""The strings of a document's JSON. Each is read unless it is known to be structure."""

import re
from typing import Any, NamedTuple

from chunkmill.redact.labels import REACH

_STRUCTURE = {"self_ref", "parent", "children", "$ref", "cref", "label", "content_layer", "bbox"}
_STRUCTURE |= {"prov", "schema_name", "version", "code_language", "mimetype", "formatting"}
_FREE_FORM = {"meta", "annotations"}  # under these, any key or value may come from the document
_DROPPED = ("image", "grid")  # pixels cannot be redacted; Docling derives `grid` from the cells
_LINKS = {"hyperlink", "uri", "anchor"}
_NUMBERING = re.compile(r"[\d.]+")


class Field(NamedTuple):
    holder: Any  # a dict or a list
    key: Any
    text: str
    headers: tuple[str, ...]  # texts that may say what a number in it is


class Fields:
    def __init__(self, tree: dict[str, Any]) -> None:
        self.texts: list[Field] = []
        self.links: list[Field] = []
        self.free_form: list[dict[str, Any]] = []
        self._visit(tree, (), free=False)

    def _visit(self, node: Any, headers: tuple[str, ...], *, free: bool) -> None:
        key: Any
        if is_dict := isinstance(node, dict):
            for key in _DROPPED:
                node.pop(key, None)
            if free:
                self.free_form.append(node)
        for key, value in node.items() if is_dict else enumerate(node):
            if not value or (key in _STRUCTURE and not free):
                continue
            if isinstance(value, str):
                if key != "marker" or not _NUMBERING.fullmatch(value):
                    field = Field(node, key, value, (str(key),) if free else headers)
                    (self.links if key in _LINKS else self.texts).append(field)
            elif key == "table_cells":
                self._visit_cells(value)
            elif key in ("texts", "cells") and not free:  # a label often has an item of its own
                previous = ""
                for item in value:
                    self._visit(item, (previous,), free=False)
                    previous = item.get("text", "")[-REACH:]
            elif isinstance(value, dict | list):
                self._visit(value, headers, free=free or key in _FREE_FORM)

    def _visit_cells(self, cells: list[dict[str, Any]]) -> None:
        columns: dict[int, str] = {}
        row, first, left = -1, "", ""
        for cell in cells:
            text, column = cell.get("text", ""), cell["start_col_offset_idx"]
            if row != (row := cell["start_row_offset_idx"]):
                first = left = ""
            self.texts.append(Field(cell, "text", text, (columns.get(column, ""), first, left)))
            left = text[-REACH:]
            first = first or left
            if not row or cell.get("column_header"):
                spanned = range(column, min(cell["end_col_offset_idx"], column + 64))
                columns |= dict.fromkeys(spanned, text[-REACH:])
