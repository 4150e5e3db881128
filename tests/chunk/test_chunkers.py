"""The `BaseChunker` classes, the packages that take them, and users' own classes in the job."""

import pickle

import pytest
from docling_core.transforms import chunker as stock
from docling_core.transforms.chunker.chunk_expander import PageChunkExpander, TreeChunkExpander
from docling_core.transforms.chunker.hierarchical_chunker import ChunkingDocSerializer
from docling_core.transforms.chunker.tokenizer.base import BaseTokenizer
from docling_core.transforms.chunker.tokenizer.huggingface import HuggingFaceTokenizer
from docling_core.types.doc import DocItemLabel, DoclingDocument
from tests.chunk import custom
from tests.chunk.generate import Generated
from tests.chunk.helpers import auto, builder, chunk, column, on, sentences, true_counts

from chunkmill import HierarchicalChunker, HybridChunker, LineBasedTokenChunker, TrivialChunker
from chunkmill.convert.builder import grid_cells
from chunkmill.document import encode
from chunkmill.errors import UsageError

CUSTOM = "tests.chunk.custom"


def docling(out):
    return DoclingDocument.model_validate_json(encode(out.document))


@pytest.fixture(scope="module")
def report():
    out = builder("# Stock")
    for number in 1, 2:
        out.page(number, 600, 800)
    first, text = len(sentences(12)), sentences(24)
    out.text(text, prov=[on(1, 0, first), on(2, first + 1, len(text))])
    rows = [["part", "count"], *([f"p{n}", str(n)] for n in range(30))]
    out.caption("May", out.table(grid_cells(rows), prov=[on(2)]), [on(2)])
    out.picture(prov=[on(2)])
    return docling(out)


@pytest.mark.parametrize(
    ("name", "kind", "limit"),
    [
        ("hybrid", HybridChunker, {"max_tokens": 24}),
        ("line", LineBasedTokenChunker, {"max_tokens_override": 24}),
        ("hierarchical", HierarchicalChunker, {}),
        ("trivial", TrivialChunker, {}),
    ],
)
def test_classes_agree_with_the_job(name, kind, limit):
    for seed in range(12):
        options = {"prefix": "passage: " * (seed % 2), "always_emit_headings": seed % 3 == 0}
        chunker, out = kind(**limit, **options), Generated(seed, 1).out
        rows = chunk(out, 24, chunker=name, **options)
        for one, row in zip(chunker.chunk(docling(out)), rows, strict=True):
            items = one.meta.doc_items
            assert chunker.contextualize(one) == row["contents"]
            assert (one.meta.headings or []) == row["headings"]
            assert {item.self_ref for item in items} == set(row["doc_items"])
            assert sorted({p.page_no for item in items for p in item.prov}) == row["page_numbers"]


def test_items_keep_their_types_and_the_document_is_unchanged(report):
    before = report.export_to_dict()
    chunks = list(HybridChunker(max_tokens=64).chunk(report))
    assert [type(item).__name__ for item in chunks[-1].meta.doc_items] == [
        "TableItem",
        "PictureItem",
    ]
    assert report.export_to_dict() == before


def test_doclings_filters_apply(report):
    assert [
        one.text[:6] for one in HierarchicalChunker().chunk(report, labels={DocItemLabel.TEXT})
    ] == ["The mi"]


def test_every_form_of_tokenizer_gives_the_same_chunks(report):
    wrapped = HuggingFaceTokenizer(tokenizer=auto(), max_tokens=64)
    named = HybridChunker(max_tokens=64)
    others = [HybridChunker(tokenizer=wrapped), HybridChunker(tokenizer=auto(), max_tokens=64)]
    for other in [*others, pickle.loads(pickle.dumps(named))]:
        assert list(other.chunk(report)) == list(named.chunk(report))
    assert named.tokenizer.count_tokens("two words") == 2
    assert named.tokenizer.get_tokenizer().tokenize("two words") == ["two", "words"]
    assert HybridChunker().max_tokens == 256


def test_a_users_own_tokenizer(report):
    class Characters(BaseTokenizer):
        def count_tokens(self, text):
            return len(text)

        def get_max_tokens(self):
            return 100

        def get_tokenizer(self):
            return len

    chunker = HybridChunker(tokenizer=Characters())
    assert 80 < max(len(chunker.contextualize(one)) for one in chunker.chunk(report)) <= 100


def test_chunk_text_and_its_prefix():
    lines = ["one two three\n", "four five six\n", "word " * 11 + "end\n", "seven\n"]
    options = {"max_tokens": 16, "prefix": "name of it all\n"}
    whole = LineBasedTokenChunker(omit_prefix_on_overflow=True, **options)
    assert whole.chunk_text(lines) == [
        "name of it all\none two three\nfour five six\n",
        lines[2],
        "name of it all\nseven\n",
    ]
    assert whole.chunk_text(lines[2:3]) == [options["prefix"], lines[2]]
    cut = LineBasedTokenChunker(**options).chunk_text(lines)
    assert all(text.startswith(options["prefix"]) for text in cut)
    assert max(true_counts(cut)) <= 16


def test_a_prefix_longer_than_the_window_is_written_once(report):
    chunker = LineBasedTokenChunker(max_tokens=32, prefix=sentences(8, 100))
    texts = [chunker.contextualize(one) for one in chunker.chunk(report)]
    assert " ".join(texts).startswith(sentences(8, 100))
    assert " ".join(texts).count("sack 100") == 1
    assert max(true_counts(texts)) <= 32


def test_a_serializer_provider_is_honoured_by_the_class_and_the_job(report):
    chunker = HybridChunker(max_tokens=100, serializer_provider=custom.Provider())
    rows = chunk(report, 100, serializer_provider=f"{CUSTOM}:Provider")
    assert [chunker.contextualize(one) for one in chunker.chunk(report)] == column(rows, "contents")
    tables = [text for text in column(rows) if "| p" in text]
    assert len(tables) > 1
    assert all("| part   |   count |\n|--------|---------|\n| p" in text for text in tables)
    assert "\n".join(column(rows)).count("May") == 1
    assert (rows[-1]["raw_text"][-11:], rows[-1]["has_image"]) == ("(a picture)", True)
    assert rows[0]["page_numbers"] == [1]


def test_a_providers_html_tables_are_cut_between_rows(report):
    rows = chunk(report, serializer_provider=f"{CUSTOM}:HtmlProvider")
    tables = [text for text in column(rows) if "<td>" in text]
    assert len(tables) > 1
    assert all(
        "<th>part</th>" in text and text.count("<tr>") == text.count("</tr>") for text in tables
    )
    assert all(f"<tr><td>p{n}</td><td>{n}</td></tr>" in "".join(tables) for n in range(30))


def test_a_providers_text_serializer_is_honoured():
    rows = chunk(builder("# Mill", "Quiet."), serializer_provider=f"{CUSTOM}:ShoutProvider")
    assert column(rows, "contents") == ["Mill\nQUIET."]


def test_doclings_own_chunker_runs_in_the_job(report):
    chunker = stock.HybridChunker(tokenizer=HuggingFaceTokenizer(tokenizer=auto(), max_tokens=64))
    rows = chunk(report, 64, chunker="docling_core.transforms.chunker:HybridChunker")
    assert column(rows, "contents") == [chunker.contextualize(c) for c in chunker.chunk(report)]
    assert column(rows, "token_count") == true_counts(column(rows, "contents"))
    assert (rows[0]["headings"], rows[0]["page_numbers"]) == (["Stock"], [1])


def test_a_bare_chunker_runs_in_the_job(report):
    rows = chunk(report, chunker=f"{CUSTOM}:NameChunker", prefix="passage: ")
    assert column(rows, "contents") == ["passage: test"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"chunker": "no_such_module:X"}, "Cannot import"),
        ({"chunker": f"{CUSTOM}:Provider"}, "not a subclass of Docling's BaseChunker"),
        ({"chunker": f"{CUSTOM}:NameChunker", "tables": "html"}, "no use for --tables"),
        ({"serializer_provider": "Provider"}, "module:Class"),
    ],
)
def test_a_wrong_class_is_refused(options, message):
    with pytest.raises(UsageError, match=message):
        chunk(builder("Text."), **options)


def test_doclings_expanders(report):
    chunker, serializer = HybridChunker(max_tokens=64), ChunkingDocSerializer(doc=report)
    chunks = list(chunker.chunk(report))
    table = TreeChunkExpander().expand(chunks[-1], report, serializer)
    assert "p0" in table.text and "p29" in chunker.contextualize(table)
    page = PageChunkExpander().expand(chunks[0], report, serializer)
    assert "sack 11" in page.text and "p0" not in page.text


def test_langchain_loader(tmp_path):
    loader = pytest.importorskip("langchain_docling").DoclingLoader
    (path := tmp_path / "mill.md").write_text("# Mill\n\nIt **grinds** flour.\n")
    [found] = loader(str(path), chunker=HybridChunker()).load()
    assert found.page_content == "Mill\nIt grinds flour."
    assert found.metadata["dl_meta"]["headings"] == ["Mill"]


def test_llama_index_node_parser(report):
    parser = pytest.importorskip("llama_index.node_parser.docling").DoclingNodeParser
    from llama_index.core import Document

    source = Document(text=report.model_dump_json(by_alias=True))
    nodes = parser(chunker=HybridChunker(max_tokens=64)).get_nodes_from_documents([source])
    assert [node.text for node in nodes] == column(chunk(report, 64))
    assert nodes[0].metadata["headings"] == ["Stock"]
