"""The manual's recipes, as printed: from documents to a cited search hit, and through an edit."""

import re
import shutil

import pytest
from tests.helpers import ROOT, rows

import chunkmill_jobs as jobs

pytest.importorskip("onnx")


def recipe(heading, page="embedding"):
    text = (ROOT / f"docs/{page}.md").read_text()
    code = re.search(rf"# {heading}.*?```python\n(.*?)```", text, re.DOTALL)[1]
    exec(code, names := {})
    return names


@pytest.fixture(autouse=True)
def workplace(finished, tmp_path, monkeypatch, inline):
    shutil.copytree(finished, tmp_path / "out")
    monkeypatch.chdir(tmp_path)


def test_from_documents_to_a_cited_hit_and_through_an_edit(documents):
    pytest.importorskip("lancedb")
    jobs.run(documents, "out")
    first = recipe("Load LanceDB")
    cited = first["citation"]
    assert cited.chunk["source_path"] == "annual-report.pdf" and cited.chunk["page_numbers"]
    assert "passengers" in cited.text.lower()

    with (documents / "handbook.md").open("a") as file:
        file.write("\n## Parrots\n\nA parrot travels free if it stays in its cage.\n")
    (documents / "fares.html").unlink()
    update = jobs.run(documents, "out")
    summary = jobs.embed("out")
    assert summary.embedded == summary.added == update.chunks_added == 1
    assert update.chunks_removed > 0

    for _ in range(2):
        index = recipe("Keep that index current")["index"]
        held = index.to_arrow()["document_id"].to_pylist()
        assert sorted(held) == sorted(row["document_id"] for row in rows("out", "chunks"))
    query = first["Embedder"]()(["Can I bring my bird?"])[0]
    hit = index.search(query, "embeddings").limit(1).to_list()[0]
    printed = str(jobs.show("out", hit["document_id"]))
    assert all(part in printed for part in ("handbook.md", "> Parrots", "stays in its cage"))


def test_python_and_duckdb(capsys):
    recipe("From Python")
    assert "(1, 384)" in capsys.readouterr().out
    recipe("Query the tables")
    assert "timetable.csv" in capsys.readouterr().out


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_showing_and_exporting():
    assert recipe("Show a chunk", "inspecting")["citation"].image.exists()
    assert recipe("Export Docling", "inspecting")["records"][0].filename == "handbook"


def test_langchain_documents_hold_docling_metadata():
    pytest.importorskip("langchain_core")
    from docling_core.transforms.chunker import DocMeta

    chunks = {row["document_id"]: row for row in rows("out", "chunks")}
    documents = recipe("Make LangChain documents")["documents"]
    assert len(documents) == len(chunks)
    for document in documents:
        meta, chunk = DocMeta.model_validate(document.metadata["dl_meta"]), chunks[document.id]
        assert document.page_content == chunk["contents"]
        assert (meta.headings or []) == (chunk["headings"] or [])
        pages = {prov.page_no for item in meta.doc_items for prov in item.prov}
        assert pages == set(chunk["page_numbers"] or ())
