import csv
import io
import random
from itertools import count

import pytest
from tests.convert.reading import document, rows, tables, texts

from chunkmill.convert.builder import Builder
from chunkmill.convert.grid import add_grid
from chunkmill.convert.options import ConvertOptions
from chunkmill.errors import DocumentError

CLEAN = "item,shelf,count,price\nrope,A1,12,3.5\nhook,B2,40,1.2\n"
TABLE = [
    ["*item", "*shelf", "*count", "*price"],
    ["rope", "A1", "12", "3.5"],
    ["hook", "B2", "40", "1.2"],
]


@pytest.mark.parametrize(
    ("source", "notes"),
    [
        *((CLEAN.replace(",", separator), []) for separator in (";", "\t", "|", ", ")),
        ("sep=:\n" + CLEAN.replace(",", ":"), []),
        (CLEAN.replace("\n", "\r\r\n"), []),
        (CLEAN.replace("\nhook", "\n,,,\n\nhook"), []),
        ("\n," + CLEAN.replace("\n", ",,\n,"), []),
        ("Stock,,,\n" + CLEAN, ["Stock"]),
        ("Stock\nExported,3 May\nBy,Stores\n" + CLEAN, ["Stock", "Exported 3 May", "By Stores"]),
        ("Stock, March\n" + CLEAN.replace(",", ";") + "\nChecked", ["Stock, March", "Checked"]),
    ],
)
def test_saved_forms_give_the_clean_table(source, notes):
    assert tables("a.csv", source) == [TABLE]
    assert texts("a.csv", source) == notes


def test_rows_are_located_in_the_source():
    read = document("a.csv", 'Title\n\na,b\n"x\ny",1\n\nz,2\n')
    assert read.locators["#/tables/0"].rows == [3, 4, 6]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a,b\nx,1\n\nc,d\ny,2", [[["*a", "*b"], ["x", "1"]], [["*c", "*d"], ["y", "2"]]]),
        ("a,b\nx,y\n\nv,w\nt,u", [[["*a", "*b"], ["x", "y"], ["v", "w"], ["t", "u"]]]),
        ("a,b\nx,1\n\nEast\ny,2", [[["*a", "*b"], ["x", "1"], ["East", ""], ["y", "2"]]]),
        ("a,,c\nx,y,z\nu,v,w", [[["*a", "", "*c"], ["x", "y", "z"], ["u", "v", "w"]]]),
        ("In,,Out,\na,b,a,b\n1,2,3,4", [[["*In", "", "*Out", ""], ["*a", "*b"] * 2, list("1234")]]),
        ("x,1\ny,2", [[["x", "1"], ["y", "2"]]]),
        ("port,2023\nHull,7", [[["*port", "*2023"], ["Hull", "7"]]]),
        (",n\n0,7\n1,8", [[["", "*n"], ["0", "7"], ["1", "8"]]]),
        ("name\nAda\nLee, Bo\nCy\nDi", [[["*name"], ["Ada"], ["Lee, Bo"], ["Cy"], ["Di"]]]),
        ('a,b\n"open,1\nx,2\ny,"3"', [[["*a", "*b"], ['"open', "1"], ["x", "2"], ["y", "3"]]]),
    ],
)
def test_tables_and_their_headers(source, expected):
    assert tables("a.csv", source) == expected


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (",Sales,,Costs,\nport,Q1,Q2,Q1,Q2", "Sales Q1|Sales Q2|Costs Q1|Costs Q2"),
        ("port,Sales,,Costs,\n,net,gross,fuel,crew", "Sales net|Sales gross|Costs fuel|Costs crew"),
        (",2023,2023,2024,2024\nport,Q1,Q2,Q1,Q2", "2023 Q1|2023 Q2|2024 Q1|2024 Q2"),
        ("port,Sales,,,\n,2021,2022,2023,2024", "Sales 2021|Sales 2022|Sales 2023|Sales 2024"),
        ("port,a,,c,d\nLeith,1,2,3,4", "a||c|d"),
        ("port,a,,c,d\nLeith,n/a,n/a,n/a,n/a", "a||c|d"),
    ],
)
def test_group_names_over_column_names_need_no_merged_cells(header, names):
    [table] = document("a.csv", f"{header}\nHull,1,2,3,4\nGoole,5,6,7,8").tables
    flagged = [c for c in table.data.table_cells if c.column_header]
    found = (
        " ".join(c.text for c in flagged if c.start_col_offset_idx <= n < c.end_col_offset_idx)
        for n in range(1, 5)
    )
    assert "|".join(found) == names


def test_any_cell_text_survives():
    pick = random.Random(3)
    for separator in ",;\t|" * 25:
        body = [
            [
                f"a{''.join(pick.choices(list('x ,;|') + [chr(9), chr(10), chr(34)], k=5))}z"
                for _ in range(3)
            ]
            for _ in range(pick.randint(1, 9))
        ]
        file = io.StringIO()
        csv.writer(file, delimiter=separator).writerows([["p", "q", "r"], *body])
        assert tables("a.csv", file.getvalue()) == [[["*p", "*q", "*r"], *body]]


def test_merged_names_make_a_header_of_two_rows():
    out = Builder("a", ConvertOptions())
    grid = [
        ["", "Tides"],
        ["", "Port", "Height", ""],
        ["", "", "High", "Low"],
        ["", "Hull", "7", "1"],
    ]
    merges = [(1, 2, 1, 4), (2, 2, 3, 2), (2, 3, 2, 4)]
    add_grid(out, enumerate(grid, 1), sheet="May", merges=merges)
    (table,) = out.document.tables
    assert rows(table) == [["*Port", "*Height", ""], ["", "*High", "*Low"], ["Hull", "7", "1"]]
    assert [(c.row_span, c.col_span) for c in table.data.table_cells[:2]] == [(2, 1), (1, 2)]
    assert out.document.locators["#/texts/0"].anchor == "May!B1"
    assert out.document.locators["#/tables/0"].columns == [2, 3, 4]


def test_cell_limit_stops_an_endless_grid():
    with pytest.raises(DocumentError, match="--max-cells"):
        add_grid(Builder("a", ConvertOptions(max_cells=99)), ((n, "ab") for n in count(1)))
