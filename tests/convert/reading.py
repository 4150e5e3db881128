"""Short views of a converted document."""

from pathlib import Path

import pytest

from chunkmill.convert.options import ConvertOptions
from chunkmill.convert.route import convert
from chunkmill.document import decode
from chunkmill.errors import DocumentError

CASES = Path(__file__).parents[1] / "data" / "cases" / "inputs"


def converted(name, data, **options):
    data = data.encode() if isinstance(data, str) else data
    return convert(name, data, ConvertOptions(**options))


def document(name, data, **options):
    return decode(converted(name, data, **options).contents)


def texts(name, data, **options):
    return [item.text for item in document(name, data, **options).texts]


def labelled(name, data):
    return [(item.label, item.text) for item in document(name, data).texts]


def anchors(name, data):
    read = document(name, data)
    return {
        i.text: read.locators[i.self_ref].anchor for i in read.texts if i.self_ref in read.locators
    }


def rows(table):
    """A table's cells by row, with a star before each header cell."""
    grid = [[""] * table.data.num_cols for _ in range(table.data.num_rows)]
    for c in table.data.table_cells:
        grid[c.start_row_offset_idx][c.start_col_offset_idx] = "*" * c.column_header + c.text
    return grid


def tables(name, data):
    return [rows(table) for table in document(name, data).tables]


def refusal(name, data, **options):
    with pytest.raises(DocumentError) as caught:
        converted(name, data, **options)
    return caught.value
