import random
import re

import pytest
from docling_core.types.doc import CodeLanguageLabel, DoclingDocument
from tests.convert.reading import anchors, converted, document, labelled, refusal, tables, texts

from chunkmill.convert.html.languages import LANGUAGES

LINKS = "".join(f'<li><a href="/{i}">Section {i}</a></li>' for i in range(8))
PROSE = "The ferry leaves at noon and returns before dark. " * 12


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("10<sup>6</sup> in H<sub>2</sub>O, <b>un</b>safe", ["10^6 in H2O, unsafe"]),
        ("the 3<sup>rd</sup> time<sup>[2]</sup>", ["the 3rd time[2]"]),
        ("one\n  two<br>three", ["one two\nthree"]),
        ("lead<div>inner</div>tail", ["lead", "inner", "tail"]),
        ("hy&shy;phen <ruby>漢<rp>(</rp><rt>kan</rt><rp>)</rp></ruby>", ["hyphen 漢(kan)"]),
        ('Area <math alttext="r^2"><mi>r</mi><mn>2</mn></math>.', ["Area r^2."]),
        ('Press <img alt="Save"> now', ["Press Save now"]),
        ('Name<input value="Ada"><input type=password value=x>', ["Name Ada"]),
        ("<svg><title>tip</title><text>In</text><text>Out</text></svg>", ["In Out"]),
        ('<script src="a.js"/><title/><p>after</p>', ["after"]),
        ("<a href=/a/>link</a> text", ["link text"]),
        ("<p>one</p></body></html><p>two", ["one", "two"]),
        ('See <a class="footnote-reference" href="#n">3</a>', ["See [3]"]),
        ("<font>x " * 2000, [("x " * 2000).strip()]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_text_reads_as_in_a_browser(markup, expected):
    assert texts("a.html", markup) == expected


@pytest.mark.parametrize(
    "unseen",
    [
        "<p hidden>no</p>",
        '<p style="color:red; DISPLAY: none">no<br>no</p>',
        "<template><p>no</p></template>",
        "<noscript>Turn on JavaScript</noscript>",
        "<dialog>no</dialog>",
        '<style>/* a */ .x, #y {display:none}</style><p class="x">no</p><p id="y">no</p>',
        f"<nav><ul>{LINKS}</ul></nav>",
        f'<div class="left-sidebar"><ul>{LINKS}</ul></div>',
        '<div class="navheader">Chapter 2 <a href="b.html">Next</a></div>',
        f"<footer><ul>{LINKS}</ul></footer>",
        '<p class="menu"><a href="a">Modules</a> | <a href="b">Glossary</a></p>',
        "<form><select><option>Search all</select><input name=q></form>",
        '<div><a href="#top"><img alt="top"></a></div>',
        '<div><a href="up.html"><img alt="&lt;-"></a></div>',
    ],
    ids=range(14),
)
def test_unseen_text_and_navigation_are_left_out(unseen):
    assert texts("a.html", f"<p>shown</p>{unseen}") == ["shown"]


@pytest.mark.parametrize(
    "markup",
    [
        '<div role="tabpanel" hidden>kept</div>',
        '<p hidden="until-found">kept</p>',
        '<style>@media print {.a {color:red} .x {display:none}}</style><p class="x">kept</p>',
        '<style>.x {display:none} .x.open {display:block}</style><p class="x open">kept</p>',
        f'<div class="sidebar">kept {PROSE}</div>',
        f"<nav><a href=/>Home</a> kept {PROSE}",
        '<div class="admonition dropdown">kept, and see <a href="b">this</a></div>',
        '<section id="navigation">kept, and see <a href="b">this</a></section>',
        f"<main>first</main><div>kept {PROSE}</div>",
        "<header><h1>kept</h1></header><main>first</main>",
        '<div class="toc"><a href="b">kept</a></div>',
    ],
    ids=range(11),
)
def test_text_stays_where_in_doubt(markup):
    assert "kept" in " ".join(texts("a.html", f"<p>shown</p>{markup}"))


def test_menu_without_a_name_goes_only_above_the_title():
    page = f'<a href="#c">Skip</a><div><ul>{LINKS}</ul></div><h1>Ferries</h1><ul>{LINKS}</ul>'
    assert texts("a.html", page) == ["Ferries", *(f"Section {i}" for i in range(8))]


def test_trail_of_links_above_the_title_goes():
    page = '<div><a href="/">Harbour</a> &gt; <a href="/b">Boats</a></div><h1>Ferries</h1>'
    assert texts("a.html", page) == ["Ferries"]


def test_title_in_plain_text_heads_the_sections_of_a_page():
    found = document("a.html", "<title>T</title><div>T</div><h1>A</h1><h2>a</h2><h1>B</h1>").texts
    assert [(item.label, item.level) for item in found] == [
        ("title", 1),
        *(("section_header", level) for level in (1, 2, 1)),
    ]


def test_page_of_links_alone_is_kept():
    assert len(texts("a.html", f"<nav><ul>{LINKS}</ul></nav>")) == 8


def test_mostly_hidden_page_warns():
    result = converted("a.html", f"<p>Loading</p><div hidden>{PROSE * 3}</div>")
    assert "hidden" in result.warnings[0]


def test_head_title_is_used_only_without_a_heading_of_its_own():
    assert labelled("a.html", "<title>T</title><p>x") == [("title", "T"), ("text", "x")]
    assert texts("a.html", "<title>T - Site</title><h1>T</h1>") == ["T"]
    assert texts("a.html", "<title>T</title><h2>Site</h2><h2>T</h2>") == ["Site", "T"]
    assert refusal("a.html", "<title>App</title><div id=root></div>").reason == "empty"


def test_anchors():
    page = """<section id="a"><span id="old"></span><h2>A<a href="#a">¶</a></h2><p>a1</p>
        <dl><dt id="f">f()</dt><dd>does</dd></dl><p id="p">a2</p><p>a3</p></section>
        <a name="b"></a><h2>B</h2><h2><a id="c" href="#c">#</a>C</h2><h2>D</h2><p>d1</p>"""
    assert anchors("a.html", page) == {
        **dict.fromkeys(["A", "a1", "a3"], "#a"),
        **dict.fromkeys(["f()", "does"], "#f"),
        "a2": "#p",
        "B": "#b",
        "C": "#c",
    }


def test_lists_keep_numbers_and_nesting():
    page = "<ol start=3><li><p>a</p><p>more</p><ol type=i><li value=4>b</ol><li>c</ol>"
    items = document("a.html", page).texts
    assert [(i.marker, i.text, i.parent.cref) for i in items] == [
        ("3.", "a", "#/groups/0"),
        (None, "more", "#/texts/0"),
        ("iv.", "b", "#/groups/1"),
        ("4.", "c", "#/groups/0"),
    ]


def test_code_keeps_its_white_space_and_language():
    page = '<div class="highlight-py"><pre><button>Copy</button>if a:<br>  <b>b</b>\n</pre></div>'
    (code,) = document("a.html", page).texts
    assert (code.label, code.text, code.code_language) == ("code", "if a:\n  b", "Python")
    assert set(LANGUAGES.values()) <= {label.value for label in CodeLanguageLabel}


def test_table_spans_headers_and_footers():
    page = """<table><tfoot><tr><td colspan=99>end</tfoot>
        <thead><tr><th rowspan=2>Port<th colspan=2>Tide<tr><th>High<th>Low</thead>
        <tr><th>Hull<td><p>6</p><p>7</p><td>1</table>"""
    assert tables("a.html", page) == [
        [["*Port", "*Tide", ""], ["", "*High", "*Low"], ["Hull", "6\n7", "1"], ["end", "", ""]]
    ]


def test_layout_table_is_unwrapped_but_not_the_table_in_it():
    page = "<table><tr><td>side<td><h1>T</h1><table><tr><td><b>a</b><td><b>b</b><tr><td>1<td>2"
    assert texts("a.html", page) == ["side", "T"]
    assert tables("a.html", page) == [[["*a", "*b"], ["1", "2"]]]


def test_figure_caption_belongs_to_its_picture():
    read = document("a.html", "<figure><img src=a.png><figcaption>A buoy</figcaption></figure>")
    assert read.pictures[0].captions[0].cref == read.texts[0].self_ref


def test_limits():
    assert refusal("a.html", "<div>" * 200_000 + "x" + "</div>" * 200_000).reason == "too_large"
    assert "--max-depth" in refusal("a.html", "<div>" * 300 + "x", max_depth=200).message
    assert texts("a.html", "<ul><li>" * 1500 + "x", max_depth=4000)[-1] == "x"
    bomb = "<table>" + ("<tr>" + "<th colspan=1000 rowspan=9999>x" * 50) * 500
    assert "--max-cells" in refusal("a.html", bomb).message


def test_long_text_node_arrives_whole():
    assert len(texts("a.html", "<p>" + "x" * 12_000_000)[0]) == 12_000_000


def test_tag_soup_loses_no_word_and_loads_in_docling():
    tags = """p div span b a ul ol li dl dt dd table tr td th caption thead h1 h3 pre figure
        figcaption blockquote br img sup select option details summary form button"""
    pick = random.Random(7)
    for _ in range(300):
        soup = [
            f"<{pick.choice(['', '', '/'])}{pick.choice(tags.split())}>" + f" w{i} " * (i % 3 > 0)
            for i in range(60)
        ]
        page = "".join(soup)
        contents = converted("a.html", page).contents
        assert set(re.findall(r"w\d+", page)) <= set(re.findall(r"w\d+", contents.decode())), page
        DoclingDocument.model_validate_json(contents)
