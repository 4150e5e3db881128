import pytest
from tests.convert.reading import anchors, document, labelled, tables, texts


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Do **not** run `a<b>` or [this](http://x.test).", ["Do not run a<b> or this."]),
        (
            "Use List<String> and the <title> tag.\n\nNext",
            ["Use List<String> and the <title> tag.", "Next"],
        ),
        ("<Note>\n\nInside\n\n</Note>\n\n<!-- no --><script>no</script>", ["Inside"]),
        ("Pay $5 or $10 for $a_1 * b_1 * c$.", ["Pay $5 or $10 for $a_1 * b_1 * c$."]),
        ("Seen.[^n]\n\n[^n]: At dusk.", ["Seen.^1", "^1 At dusk."]),
        ("- [x] done\n- [ ] open", ["[x] done", "[ ] open"]),
        ("---\nA line between rules.\n\n---\nEnd", ["A line between rules.", "End"]),
        ("---\nNote: read this\n\nIt is prose\n\n---\n", ["Note: read this", "It is prose"]),
    ],
)
def test_text(source, expected):
    assert texts("a.md", source) == expected


@pytest.mark.parametrize(
    "front", ["---\ntags:\n  - a\ntitle: 'Kilns'\n---\n", '+++\ntitle = "Kilns"\n+++\n']
)
def test_front_matter_gives_only_the_title(front):
    assert labelled("a.md", f"{front}Fire.") == [("title", "Kilns"), ("text", "Fire.")]
    assert texts("a.md", f"{front}# Kilns") == ["Kilns"]


def test_front_matter_keeps_what_a_rendered_page_shows():
    front = "title: >\n  Wood\n  kilns\nsubtitle: 'A guide'\ndraft: no\n"
    front += "abstract: |\n    Heat *slowly*.\n\n    Then wait.\noutput:\n  title: no\n"
    assert labelled("a.Rmd", f"---\n{front}---\nFire.") == [
        ("title", "Wood kilns"),
        *(("text", text) for text in ("A guide", "Heat slowly.", "Then wait.", "Fire.")),
    ]


def test_an_unset_field_of_front_matter_is_no_text():
    front = "title: 'False'\nsubtitle: null\nabstract: false\n"
    assert texts("a.md", f"---\n{front}---\nFire.") == ["False", "Fire."]


def test_anchors_are_githubs():
    source = "# Use `it`, now\n## Step\n## Step!\n## Named {#own}\n## Sets {a, b}"
    assert anchors("a.md", source) == {
        "Use it, now": "#use-it-now",
        "Step": "#step",
        "Step!": "#step-1",
        "Named": "#own",
        "Sets {a, b}": "#sets-a-b",
    }


def test_table_and_code():
    assert tables("a.md", "a | b\n--|--\n1 | x\\|y") == [[["*a", "*b"], ["1", "x|y"]]]
    (code,) = document("a.md", "```rust,ignore\nlet a: Vec<u8>;\n```").texts
    assert (code.text, code.code_language) == ("let a: Vec<u8>;", "Rust")


@pytest.mark.parametrize("source", ["|é|b|\n|-|-|\n|1|2|3|", "> é | b\n> --|--\n> 1 | 2 | 3"])
def test_cells_past_the_header_are_kept(source):
    assert tables("a.md", source) == [[["*é", "*b", ""], ["1", "2", "3"]]]


@pytest.mark.parametrize("name", ["a.md", "a.txt", "a.html"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_encodings_and_line_ends_give_the_clean_result(name, encoding, line_end):
    clean = "Café menu\n\nCrème brûlée costs €6 – “très bon”.\n"
    assert texts(name, clean.replace("\n", line_end).encode(encoding)) == texts(name, clean)


def test_plain_text_is_not_markdown():
    source = "# of *pallets*\n  <b>14</b>\n \n\n\x1b[31mERROR\x1b[0m\fPage two"
    assert texts("a.txt", source) == ["# of *pallets*\n  <b>14</b>", "ERROR", "Page two"]


def test_stars_inside_a_word_are_arithmetic():
    assert texts("a.md", "2*3*4, 2**8 or 2**9, *big*") == ["2*3*4, 2**8 or 2**9, big"]
