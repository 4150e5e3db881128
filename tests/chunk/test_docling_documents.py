"""Documents as stock Docling builds them."""

import io
import json
import re

import pytest
from docling.datamodel.base_models import DocumentStream
from docling.document_converter import DocumentConverter
from docling_core.transforms import chunker as stock
from docling_core.types import doc as dl
from tests.chunk.helpers import chunk, column

from chunkmill import HybridChunker

PAGE = """<html><body><h1>The <b>mill</b></h1>
<p>Do <b>not</b> re<i>start</i> it; run <code>stop</code>, see
<a href="http://x.test/a">notes</a>.</p>
<p>10<sup>6</sup> drops of H<sub>2</sub>O.</p>
<ol start="3"><li>Open <b>wide</b><ul><li>slowly</li></ul></li><li>Close</li></ol>
<table><caption>Rota</caption><tr><th>Day</th><th>Work</th></tr>
<tr><td>Monday</td><td><p>Sweep <b>up</b></p>
<table><tr><td>early</td><td>late</td></tr></table></td></tr>
</table></body></html>"""


def texts(document, **options):
    """The chunks' texts, which must be the same from the job and from the class."""
    found = column(chunk(document, **options))
    assert [one.text for one in HybridChunker(**options).chunk(document)] == found
    return found


@pytest.fixture(scope="module")
def page():
    source = DocumentStream(name="mill.html", stream=io.BytesIO(PAGE.encode()))
    return DocumentConverter().convert(source).document


def test_runs_join_into_plain_lines(page):
    lines = "\n".join(texts(page)).split("\n")
    assert lines[:5] == [
        "Do not restart it; run stop, see notes.",
        "10^6 drops of H2O.",
        "3. Open wide",
        "  - slowly",
        "4. Close",
    ]
    assert lines[-1] == "| Monday | Sweep up early, late |"
    assert chunk(page)[0]["headings"] == ["The mill"]


def test_every_word_that_docling_keeps_is_kept(page):
    def words(chunker):
        text = " ".join(chunker.contextualize(one) for one in chunker.chunk(page))
        return set(re.findall(r"[A-Za-z]{3,}", re.sub(r"\(http.*?\)|\*", "", text)))

    assert words(stock.HierarchicalChunker()) <= words(HybridChunker())


def test_runs_of_an_old_schema_get_their_spaces_back():
    document = dl.DoclingDocument(name="old")
    group = document.add_inline_group()
    for run in "Do", "not", "(", "ever", ")", "rinse", ".":
        document.add_text("text", run, parent=group)
    old = json.dumps(document.export_to_dict() | {"version": "1.8.0"})
    assert column(chunk(old)) == ["Do not (ever) rinse."]


def test_pictures_with_captions_descriptions_charts_and_addresses():
    document = dl.DoclingDocument(name="figure")
    caption = document.add_text("caption", "Figure 1")
    image = dl.ImageRef(mimetype="image/png", dpi=72, size=dl.Size(), uri="figures/1.png")
    picture = document.add_picture(caption=caption, image=image)
    data = dl.TableData(num_cols=2)
    data.add_row(["Plums", "61"])
    picture.meta = dl.PictureMeta(
        description=dl.DescriptionMetaField(text="A bar chart."),
        tabular_chart=dl.TabularChartMetaField(chart_data=data),
    )
    picture.footnotes.append(document.add_text("footnote", "In crates.").get_ref())
    rest = "A bar chart.\n\n| Plums | 61 |\n\nIn crates."
    assert texts(document) == [f"Figure 1\n{rest}"]
    assert texts(document, image_placeholder="[image]") == [f"Figure 1\n[image]\n{rest}"]
    assert texts(document, image_references=True) == [f"Figure 1\n![Image](figures/1.png)\n{rest}"]


def test_forms_checkboxes_and_sheet_names():
    document = dl.DoclingDocument(name="form")
    sheet = document.add_group(dl.GroupLabel.SHEET, name="Budget")
    cells = [
        dl.GraphCell(label=label, cell_id=n, text=text, orig=text)
        for n, (label, text) in enumerate([("key", "Excess:"), ("value", "250"), ("value", "Void")])
    ]
    link = dl.GraphLink(label="to_value", source_cell_id=0, target_cell_id=1)
    document.add_key_values(dl.GraphData(cells=cells, links=[link]), parent=sheet)
    document.add_text("checkbox_selected", "Insured", parent=sheet)
    assert texts(document) == ["Excess: 250\nVoid\n[x] Insured"]
    assert chunk(document)[0]["headings"] == ["Budget"]
