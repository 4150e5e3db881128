"""Data Prep Kit, both ways. DPK_PYTHON names an interpreter that has its transforms."""

import json
import os
import subprocess

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from docling_core.types.doc import DoclingDocument
from tests.helpers import note, rows, write

import chunkmill_jobs
from chunkmill.chunk.options import DEFAULT_TOKENIZER

PROGRAM = """
import sys
from dpk_ededup.runtime import Ededup
from dpk_tokenization.runtime import Tokenization

chunks, target, tokenizer = sys.argv[1:]
del sys.argv[1:]
Tokenization(input_folder=chunks, output_folder=target + "/tokens", tkn_tokenizer=tokenizer).transform()
Ededup(input_folder=chunks, output_folder=target + "/unique").transform()
"""  # noqa: E501


@pytest.mark.skipif("DPK_PYTHON" not in os.environ, reason="DPK_PYTHON is not set")
def test_its_transforms_read_our_chunks(inline, documents, tmp_path):
    write(documents, {"one.md": note(1), "copy.md": note(1)})
    output, theirs = tmp_path / "out", tmp_path / "dpk"
    chunkmill_jobs.run(documents, output, tokens=True)
    line = [os.environ["DPK_PYTHON"], "-c", PROGRAM, output / "chunks", theirs, DEFAULT_TOKENIZER]
    subprocess.run(line, check=True, capture_output=True)

    def by_id(folder):
        return {row["document_id"]: row for row in rows(folder, "tokens")}

    chunks = rows(output, "chunks")
    assert by_id(theirs) == by_id(output) and len(by_id(theirs)) == len(chunks)
    unique = [row["contents"] for row in rows(theirs, "unique")]
    assert sorted(unique) == sorted({row["contents"] for row in chunks})
    assert len(unique) == len(chunks) - 2
    ours, its = (json.loads((f / "tokens/metadata.json").read_text()) for f in (output, theirs))
    assert ours.keys() == its.keys()


@pytest.mark.parametrize("contents", ["json", "markdown"])
def test_we_chunk_its_docling2parquet_tables(inline, tmp_path, contents):
    def row(filename, text, source_filename=None):
        document = DoclingDocument(name=filename)
        document.add_heading("Tides")
        document.add_text("text", text)
        exported = document.model_dump_json(by_alias=True)
        body = exported if contents == "json" else document.export_to_markdown()
        return {
            "filename": filename,
            "contents": body if text else None,
            "document_id": "0b5a1c2e",
            "document_hash": "1234567890",
            "ext": "pdf",
            "hash": str(hash(body)),
            "size": len(body),
            "source_filename": source_filename or filename,
        }

    table = [row("a.pdf", "High at six."), row("b.pdf", "Low at noon.", "z.zip")]
    table += [row("b.pdf", "Slack at three.", "z.zip"), row("c.pdf", "")]
    source = write(tmp_path / "in", {"metadata.json": "{}", "sea/.keep": ""})
    pq.write_table(pa.Table.from_pylist(table), source / "sea" / "a.parquet")
    summary = chunkmill_jobs.chunk(source, tmp_path / "out")
    chunks = rows(tmp_path / "out", "chunks")
    assert {(row["source_path"], row["contents"], row["document_hash"]) for row in chunks} == {
        ("sea/a.pdf", "Tides\nHigh at six.", "1234567890"),
        ("sea/z.zip!/b.pdf", "Tides\nLow at noon.", "1234567890"),
        ("sea/z.zip!/~2/b.pdf", "Tides\nSlack at three.", "1234567890"),
    }
    assert summary.failures == {"empty": 1}
    pq.write_table(pa.Table.from_pylist(table[::-1][:1] + table[:3]), source / "sea" / "a.parquet")
    assert chunkmill_jobs.chunk(source, tmp_path / "out").unchanged == 4
