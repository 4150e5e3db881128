"""Cutting, merging, headings and the options that go beyond Docling."""

from itertools import pairwise
from pathlib import Path

import pytest
from tests.chunk.helpers import BPE, builder, chunk, column, on, sentences

from chunkmill.chunk.expand import expand
from chunkmill.convert.builder import grid_cells
from chunkmill.document import Box, Locator, Prov, encode
from chunkmill.errors import UsageError

CASES = Path(__file__).parents[1] / "data/cases/inputs"


def test_neighbours_merge_only_under_the_same_headings():
    out = builder("# Mill", "One.", "Two.", "## Wheel", "Three.", "# Yard", "Four.")
    assert column(chunk(out), "contents") == [
        "Mill\nOne.\nTwo.",
        "Mill\nWheel\nThree.",
        "Yard\nFour.",
    ]
    assert column(chunk(out, merge_peers=False)) == ["One.", "Two.", "Three.", "Four."]


def test_a_lead_in_goes_with_what_it_announces():
    out = builder(sentences(4), "Then came:", sentences(4, 4))
    assert column(chunk(out, 50)) == [sentences(4), f"Then came:\n{sentences(4, 4)}"]


def test_long_text_is_cut_at_sentences_into_even_parts():
    chunks = chunk(builder(sentences(101)), 92)
    sizes = column(chunks, "token_count")
    assert " ".join(column(chunks)) == sentences(101)
    assert all(text.endswith("noon.") for text in column(chunks))
    assert len(chunks) == 10
    assert max(sizes) - min(sizes) <= 9


@pytest.mark.parametrize(
    ("unit", "glue"),
    [
        ("One two. Three four. Five six.", "\n\n"),
        ("Dr. Ash, e.g. at 3.5 bar, saw Fig. 2 there.", " "),
        ("山下的小河，水位上升。", ""),
        ("「川の水が、増えた。」", ""),
        ("one two three four five six seven,", " "),
        ("extraordinarily", " "),
    ],
)
def test_the_best_boundary_that_fits_is_taken(unit, glue):
    texts = column(chunk(builder(glue.join([unit] * 60)), 40))
    assert len(texts) > 1
    assert all(text == glue.join([unit] * text.count(unit)) for text in texts)


def test_a_short_last_paragraph_is_not_left_as_a_crumb():
    sizes = column(chunk(builder(f"{sentences(10)}\n\nThe end."), 82), "token_count")
    assert sizes == [42, 45]


def test_a_word_is_not_cut_before_an_accent():
    texts = column(chunk(builder("e\u0301" * 300), 32, BPE))
    assert "".join(texts) == "e\u0301" * 300
    assert all(text.startswith("e") for text in texts)


@pytest.mark.parametrize("text", ["a" + "\u0301" * 50_000, "A1" * 50_000])
def test_text_that_the_tokenizer_cannot_read_is_still_cut(text):
    texts = column(chunk(builder(text)))
    assert "".join(texts) == text
    assert max(map(len, texts)) <= 32 * 256


def test_code_is_cut_at_lines_and_each_part_is_fenced():
    lines = [f"    total = add(total, {n}). Next" for n in range(40)]
    out = builder()
    out.text("\n".join(lines), "code").code_language = "Python"
    parts = [text.split("\n") for text in column(chunk(out, 64))]
    assert len(parts) > 1
    assert all((part[0], part[-1]) == ("```python", "```") for part in parts)
    assert [line for part in parts for line in part[1:-1]] == lines


def nested_list():
    out = builder()
    outer = out.group("list")
    out.list_item("Oil it", out.group("list", out.list_item("Stop the wheel", outer, "3.")))
    out.list_item("Start again", outer, "4.")
    return out


def test_lists_keep_markers_and_nesting():
    lines = ["3. Stop the wheel", "  - Oil it", "4. Start again"]
    assert column(chunk(nested_list(), chunker="hierarchical")) == ["\n".join(lines)]
    assert column(chunk(nested_list(), chunker="hierarchical", merge_list_items=False)) == lines
    assert column(chunk(nested_list(), 11)) == ["\n".join(lines[:2]), lines[2]]


def test_nesting_deeper_than_the_stack():
    out, parent = builder(), None
    for n in range(3000):
        parent = out.list_item(f"item{n}", out.group("list", parent))
    assert "\n".join(column(chunk(out))).split()[1::2] == [f"item{n}" for n in range(3000)]


def test_trivial_gives_each_item_its_own_chunk():
    out = builder("# Mill", sentences(60), "Two.")
    assert column(chunk(out, chunker="trivial")) == ["Mill", sentences(60), "Two."]


def test_line_chunks_hold_whole_lines_with_headings_and_pages():
    lines = [f"Line {n}. It goes on, and on" for n in range(30)]
    out = builder("# Log")
    out.text("\n".join(lines[:15]), prov=[on(1)])
    out.text("\n".join(lines[15:]), prov=[on(2)])
    chunks = chunk(out, 40, chunker="line")
    assert [line for text in column(chunks) for line in text.split("\n")] == lines
    assert all(row["headings"] == ["Log"] for row in chunks)
    assert (chunks[0]["page_numbers"], chunks[-1]["page_numbers"]) == ([1], [2])


def test_headings_without_a_body_reach_a_chunk():
    out = builder("# Pool", "## No diving", "## No running", "## Hours", "From seven.", "# Closed")
    assert column(chunk(out), "contents") == [
        "Pool\nNo diving\nNo running",
        "Pool\nHours\nFrom seven.",
        "Closed",
    ]
    first = chunk(out, always_emit_headings=True)[0]
    assert (first["contents"], first["raw_text"]) == ("Pool\nNo diving", "")
    assert (first["headings"], first["doc_items"]) == (["Pool", "No diving"], ["#/texts/1"])


def test_a_crowding_heading_is_written_once_then_shortened():
    heading = sentences(12)
    chunks = chunk(builder(f"# {heading}", "## Rent", "Paid monthly.", "## Keys", "Two."), 64)
    assert heading in " ".join(column(chunks))
    assert chunks[-1]["contents"] == "Keys\nTwo."
    assert chunks[-1]["headings"] == [heading, "Keys"]


def test_a_slide_bounds_its_title_and_keeps_its_notes():
    out = builder()
    first, second, third = (out.group("slide") for _ in range(3))
    out.heading("Risks", 0, first)
    out.text("Frost.", parent=first)
    out.text("Say it slowly.", parent=first).content_layer = "notes"
    out.text("Page 1", "page_footer", first)
    out.text("Canteen reopens.", parent=second)
    out.heading("Thanks", 0, third)
    contents = ["Risks\nFrost.\nSay it slowly.", "Canteen reopens.", "Thanks"]
    assert column(chunk(out), "contents") == contents


def test_overlap_repeats_whole_sentences_within_a_section():
    chunks = chunk(builder("# A", sentences(30), "# B", "Apart."), 64, overlap=20)
    assert max(column(chunks, "token_count")) <= 64
    assert chunks[-1]["raw_text"] == "Apart."
    for before, after in pairwise(column(chunks[:-1])):
        shared = "noon.".join(after.split("noon.")[:2]) + "noon."
        assert shared.startswith("The mill")
        assert before.endswith(shared)


def test_min_tokens_joins_tiny_siblings_under_their_parent():
    out = builder(
        "# Top", "## A", "One.", "## B", "Two.", "## C", sentences(31), "# Next", sentences(31)
    )
    chunks = chunk(out, min_tokens=20)
    assert (chunks[0]["contents"], chunks[0]["headings"]) == ("Top\nA\nOne.\nB\nTwo.", ["Top"])
    assert column(chunks[1:], "headings") == [["Top", "C"], ["Next"]]


def test_an_edit_leaves_other_sections_alone():
    def document(middle):
        return builder("# A", sentences(50), "# B", sentences(middle), "# C", sentences(50))

    before, after = ([r for r in chunk(document(n)) if r["headings"] != ["B"]] for n in (3, 90))
    assert before == after


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prefix": "word " * 30}, "prefix leaves no room"),
        ({"overlap": 16}, "--overlap can be 15 at most"),
        ({"min_tokens": 33}, "--min-tokens is over"),
        ({"chunker": "trivial", "overlap": 4}, "need the hybrid or the line"),
        ({"chunker": "hybird"}, "No chunker 'hybird'"),
    ],
)
def test_options_that_cannot_work_are_refused(options, message):
    with pytest.raises(UsageError, match=message):
        chunk(builder("Text."), 32, **options)


def test_a_paragraph_over_two_pages_is_cited_by_its_parts():
    for row in chunk((CASES / "doclingjson_paragraph_over_two_pages.json").read_bytes(), 100):
        pages = [page for word, page in [("Apple", 1), ("Birch", 2)] if word in row["raw_text"]]
        assert row["page_numbers"] == pages


def test_text_inside_a_picture_and_an_undecoded_formula_are_kept():
    [row] = chunk((CASES / "doclingjson_text_inside_picture.json").read_bytes())
    assert (row["raw_text"], row["has_image"]) == ("Valve V12 opens at 3 bar", True)
    [row] = chunk((CASES / "doclingjson_undecoded_formula.json").read_bytes())
    assert row["raw_text"] == "The area is\nA = w h"


def test_provenance_has_spans_anchors_and_boxes_from_the_top():
    out = builder("Lead.")
    out.page(2, 600, 800)
    out.locator = Locator("#install")
    out.text("Run it.", prov=[Prov(2, Box(10, 700, 90, 680, "BOTTOMLEFT"), (0, 7))])
    assert chunk(out)[0]["provenance"][1] == {
        "item": "#/texts/1",
        "label": "text",
        "page": 2,
        "bbox": [10, 100, 90, 120],
        "span": [6, 13],
        "locator": "#install",
    }


@pytest.mark.parametrize(("page", "has_image"), [(1, True), (2, False)])
def test_a_picture_without_text_adds_no_page(page, has_image):
    out = builder()
    out.text("Text.", prov=[on(1)])
    out.picture(prov=[on(page)])
    [row] = chunk(out)
    assert (row["page_numbers"], row["has_image"]) == ([1], has_image)


def test_expand_gives_whole_elements_or_pages():
    out = nested_list()
    out.heading("Stock", 1, prov=[on(1)])
    out.table(grid_cells([["a"], ["1"]]), prov=[on(1)])
    out.text("Early. Late.", prov=[on(1, 0, 6), on(2, 7, 12)])
    contents = encode(out.document)
    assert (
        expand(contents, ["#/texts/1"], "tree") == "3. Stop the wheel\n  - Oil it\n4. Start again"
    )
    assert expand(contents, [], "page", [1]) == "Stock\n\n| a |\n| - |\n| 1 |\n\nEarly."
