import pytest
from tests.chunk.helpers import builder, chunk, column, loaded, on, sentences

from chunkmill.convert.builder import cell, grid_cells
from chunkmill.document import Box, Locator

HEADER = "| part | count |\n| - | - |\n"


def table(grid, header_rows=1, **place):
    out = builder()
    out.locator = Locator(**place)
    out.table(grid_cells(grid, header_rows))
    return out


def parts(count):
    return [["part", "count"], *([f"p{n}", str(n)] for n in range(count))]


@pytest.mark.parametrize(
    ("style", "text"),
    [
        ("markdown", HEADER + "| a\\|b <c> | 1 2 |"),
        ("triplet", "part = a|b <c>. a|b <c>, count = 1 2"),
        (
            "html",
            "<table>\n<tr><th>part</th><th>count</th></tr>\n"
            "<tr><td>a|b &lt;c&gt;</td><td>1 2</td></tr>\n</table>",
        ),
    ],
)
def test_styles(style, text):
    assert column(chunk(table([["part", "count"], ["a|b <c>", "1\n2"]]), tables=style)) == [text]


@pytest.mark.parametrize("style", ["markdown", "triplet", "html"])
def test_a_lone_header_an_empty_column_and_a_long_first_cell_arrive_once(style):
    assert "count" in chunk(table(parts(0)), tables=style)[0]["raw_text"]
    rows = [["first", "a", "b", "unused"], [f"Marker {sentences(3)}", "1", "2", ""]]
    [text] = column(chunk(table(rows), tables=style))
    assert (text.count("Marker"), text.count("unused")) == (1, 1)


def test_whole_rows_under_a_repeated_header():
    texts = column(chunk(table(parts(50)), 64))
    assert len(texts) > 1
    assert all(text.startswith(HEADER) for text in texts)
    rows = [row for text in texts for row in text.removeprefix(HEADER).split("\n")]
    assert rows == [f"| p{n} | {n} |" for n in range(50)]
    assert (
        "".join(column(chunk(table(parts(50)), 64, repeat_table_header=False))).count("part") == 1
    )


def test_a_table_without_a_header_repeats_no_row():
    assert "".join(column(chunk(table(parts(50), 0), 64))).count("part") == 1


def test_a_wide_row_is_split_by_columns_under_their_own_names():
    rows = [[f"{kind}{n}" for n in range(30)] for kind in "hab"]
    seen = []
    for text in column(chunk(table(rows), 64)):
        for part in text.split("\n\n"):
            names, _, values = (line.strip("| ").split(" | ") for line in part.split("\n"))
            assert [name[1:] for name in names] == [value[1:] for value in values]
            seen += values
    assert seen == rows[1] + rows[2]


def test_a_long_cell_is_cut_at_sentences_under_its_name():
    texts = column(chunk(table([["note"], [sentences(20)]]), 64))
    cells = [text.removeprefix("| note |\n| - |\n| ").removesuffix(" |") for text in texts]
    assert " ".join(cells) == sentences(20)


def test_omit_header_on_overflow_keeps_the_row_whole():
    wide = ["word " * 24 + "end", "7"]
    texts = column(chunk(table([*parts(1), wide, ["z", "9"]]), 34, omit_header_on_overflow=True))
    assert texts == [HEADER + "| p0 | 0 |", f"| {wide[0]} | 7 |", HEADER + "| z | 9 |"]


def test_merged_cells():
    out = builder()
    head = [cell("Area", 0, 0, 2, header=True), cell("Sales", 0, 1, 1, 2, header=True)]
    head += [cell("May", 1, 1, header=True), cell("June", 1, 2, header=True)]
    body = [cell(str(r * c), r, c, header=False) for r in range(2, 5) for c in (1, 2)]
    out.table([*head, cell("North", 2, 0, 3, header=False), *body])
    lines = chunk(out)[0]["raw_text"].split("\n")
    assert (lines[0], lines[-1]) == ("| Area | Sales / May | Sales / June |", "| North | 4 | 8 |")
    first, second = column(chunk(out, 160, tables="html"))
    assert '<tr><th rowspan="2">Area</th><th colspan="2">Sales</th></tr>' in second
    assert '<td rowspan="2">North</td>' in first
    assert "<tr><td>North</td><td>4</td><td>8</td></tr>" in second


@pytest.mark.parametrize("style", ["markdown", "html"])
def test_overlapping_cells_lose_no_text(style):
    out = builder()
    out.table(
        [
            cell(text, 0, c, 1, n, header=False)
            for text, c, n in [("x", 0, 2), ("y", 1, 1), ("z", 1, 1)]
        ]
    )
    assert set("xyz") <= set(chunk(out, tables=style)[0]["raw_text"])


def test_each_part_names_its_own_rows():
    def locators(**place):
        chunks = chunk(table(parts(10), rows=[*range(3, 14)], **place), 43)
        return [row["provenance"][0]["locator"] for row in chunks]

    assert locators() == ["rows 3-8", "rows 9-13"]
    assert locators(sheet="Budget", columns=[26, 27]) == ["Budget!Z3:AA8", "Budget!Z9:AA13"]


def test_a_caption_starts_its_table_and_is_named_by_every_part():
    out = builder(sentences(5))
    out.caption("Stock in May", out.table(grid_cells(parts(30))))
    chunks = chunk(out, 64)[1:]
    assert chunks[0]["raw_text"].startswith(f"Stock in May\n\n{HEADER}")
    assert all(row["captions"] == ["Stock in May"] for row in chunks)


def test_a_table_over_two_pages_is_cited_by_its_rows():
    cells = grid_cells(parts(10))
    for one in cells:
        top = one.start_row_offset_idx % 6 * 10
        one.bbox = Box(0, top, 9, top + 9)
    out = builder()
    out.table(cells, prov=[on(1), on(2)])
    assert column(chunk(out, 43), "page_numbers") == [[1], [2]]


def test_work_is_linear_in_rows(monkeypatch):
    tokenizer, counted = loaded(), []
    lengths = tokenizer.lengths
    monkeypatch.setattr(tokenizer, "lengths", lambda texts: counted.extend(texts) or lengths(texts))
    texts = column(chunk(table(parts(5000))))
    assert sum(map(len, counted)) < 2 * sum(map(len, texts))
