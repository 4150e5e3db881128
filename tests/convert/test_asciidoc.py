import pytest
from tests.convert.reading import anchors, document, labelled, tables, texts


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("Select *Rename…*, _then_ `go` **u**p #now#.", "Select Rename…, then go up now."),
        ("*Both _at_ once* and [.red]#this#", "Both at once and this"),
        ("2*3*4, a_b_c, C++ and C++, 1 + 2 + 3, #1 or #2, a <b>", None),
        (r"`*a*` +_b_+ \*c* pass:[<i>]", "*a* _b_ *c* <i>"),
        ("10^6^ H~2~O in ~/a and ~/b", "10^6 H2O in ~/a and ~/b"),
        (
            "https://a.example/_x_[The *site*^] https://a.example/_y_",
            "The site https://a.example/_y_",
        ),
        ("See <<a,this>>, xref:b.adoc[that], btn:[OK]", "See this, that, OK"),
        (":port: Hull\n:both: {port} dock\n\nAt {both}{nbsp}{other}", "At Hull dock {other}"),
        ("ifdef::x[]\nOne\n// no\ntwo\nendif::[]\n\n////\nno\n////", "One two"),
    ],
)
def test_text_loses_its_marks_and_nothing_else(source, shown):
    assert texts("a.adoc", source) == [shown or source]


def test_blocks():
    source = (
        "Guide\n=====\n\n[[use]]\nUsage\n-----\nRun.footnote:[Twice]\n\n.Call\n[source,python]\n"
    )
    source += (
        "----\nif *a*:\n\n  b\n----\n\n[NOTE]\nMind\n\n====\n=== Inner\n====\n\n-v::\n\n\tLoud\n"
    )
    assert labelled("a.adoc", source) == [
        ("title", "Guide"),
        ("section_header", "Usage"),
        ("text", "Run.[1]"),
        ("text", "[1] Twice"),
        ("text", "Call"),
        ("code", "if *a*:\n\n  b"),
        ("text", "NOTE: Mind"),
        ("section_header", "Inner"),
        ("text", "-v"),
        ("text", "Loud"),
    ]
    assert anchors("a.adoc", source)["Run.[1]"] == "#use"


def test_lists_nest_and_go_on_after_an_attached_block():
    read = document("a.adoc", ". one\nmore\n** inner\n. two\n+\n----\nx\n----\n. three\n\nEnd")
    assert [(item.marker, item.text, item.parent.cref) for item in read.texts] == [
        ("1.", "one more", "#/groups/0"),
        ("", "inner", "#/groups/1"),
        ("2.", "two", "#/groups/0"),
        (None, "x", "#/texts/2"),
        ("3.", "three", "#/groups/0"),
        (None, "End", "#/body"),
    ]


@pytest.mark.parametrize(
    ("source", "rows"),
    [
        ("|===\n|A |B\n\n|a\n|*b* \\| c\n|===", [["*A", "*B"], ["a", "b | c"]]),
        ('[cols="2*"]\n|===\n.2+|a |s\n|t\n2+|u\n|===', [["a", "s"], ["", "t"], ["u", ""]]),
        ('[%header]\n,===\nA,B\n"x, y",2\n,===', [["*A", "*B"], ["x, y", "2"]]),
        ("|===\n|a|s\n|h|m\n|===", [["a", "s"], ["h", "m"]]),
    ],
)
def test_tables(source, rows):
    assert tables("a.adoc", source) == [rows]
