"""The main job as users first meet it."""

import hashlib
import json
import os
import shutil
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import duckdb
import fsspec
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from docling_core.types.doc import DoclingDocument
from tests.helpers import EXAMPLES, note, rows, tables, write
from tests.servers import KEY, SECRET
from transformers import AutoTokenizer

import chunkmill_jobs
from chunkmill import schemas
from chunkmill.chunk.options import DEFAULT_TOKENIZER

ODD_NAMES = ["a b.md", "c+d.md", "50%25.md", "e[1].md", "f[1]/g*.md", "größe/日本.md", "h#i?.md"]


def test_rows_have_every_column_and_true_values(finished):
    tokenizer = AutoTokenizer.from_pretrained(DEFAULT_TOKENIZER)
    documents = {row["document_id"]: row for row in rows(finished, "documents")}
    assert {row["source_path"] for row in documents.values()} == {
        p.name for p in EXAMPLES.iterdir()
    }
    chunks = rows(finished, "chunks")
    for document in documents.values():
        DoclingDocument.model_validate_json(document["contents"])
        source = EXAMPLES / document["source_path"]
        assert document["source_uri"] == f"file://{source}"
        assert document["document_hash"] == hashlib.sha256(source.read_bytes()).hexdigest()
        own = [c for c in chunks if c["source_document_id"] == document["document_id"]]
        assert [c["chunk_index"] for c in own] == list(range(document["num_chunks"]))
    for chunk in chunks:
        assert chunk["token_count"] == len(tokenizer(chunk["contents"])["input_ids"]) <= 256
        assert chunk["hash"] == hashlib.sha256(chunk["contents"].encode()).hexdigest()
        assert chunk["doc_jsonpath"] == chunk["provenance"][0]["item"]
    (fog,) = (c for c in chunks if "Fog cancelled" in c["contents"])
    assert (fog["page_number"], fog["page_numbers"], len(fog["bbox"])) == (2, [2], 4)
    assert fog["headings"][-1] == "Cancelled sailings"


def test_folders_hold_parts_and_metadata_only(finished):
    for table in ("documents", "chunks", "failures"):
        parts = list((finished / table).glob("part-*.parquet"))
        assert {*parts, finished / table / "metadata.json"} == set((finished / table).iterdir())
        for part in map(pq.ParquetFile, parts):
            assert part.schema_arrow.names == getattr(schemas, table.upper()).names
            assert part.schema_arrow.metadata[b"chunkmill.format_version"] == b"1"
    part = pq.ParquetFile(next((finished / "chunks").glob("*.parquet")))
    assert part.metadata.row_group(0).column(0).compression == "ZSTD"
    assert part.schema_arrow.metadata[b"chunkmill.max_tokens"] == b"256"
    metadata = json.loads((finished / "documents" / "metadata.json").read_text())
    assert list(metadata) == [
        *("pipeline", "job details", "code", "job_input_params"),
        *("execution_stats", "job_output_stats", "source", "target"),
    ]
    stats = metadata["job_output_stats"]
    assert [stats[key] for key in ("converted", "unchanged", "removed", "failed")] == [5, 0, 0, 0]


@pytest.mark.parametrize("table", ["documents", "chunks", "failures"])
def test_duckdb_pandas_and_ray_read_the_tables(finished, cluster, table):
    import ray.data

    folder, count = finished / table, len(rows(finished, table))
    assert duckdb.sql(f"SELECT count(source_path) FROM '{folder}/*.parquet'").fetchall() == [
        (count,)
    ]
    assert len(pd.read_parquet(folder, ignore_prefixes=["metadata"])) == count
    assert ray.data.read_parquet(str(folder)).count() == count


def test_s3_and_disk_give_the_same_chunks(cluster, bucket, documents, tmp_path):
    write(documents, {name: note(name) for name in ODD_NAMES} | {"noise.bin": bytes(range(256))})
    files = {str(p.relative_to(documents)): p.read_bytes() for p in documents.rglob("*.*")}
    remote = f"{bucket}/out put[1]"
    summary = chunkmill_jobs.run(write(f"{bucket}/in [a]+", files), remote)
    chunkmill_jobs.run(documents, tmp_path / "out", workers=1)
    assert (summary.converted, summary.failures) == (12, {"unsupported": 1})
    assert tables(remote, ["source_uri"]) == tables(tmp_path / "out", ["source_uri"])
    assert f"{bucket}/in [a]+/e[1].md" in {row["source_uri"] for row in rows(remote, "documents")}
    assert not chunkmill_jobs.verify(remote).faults


@pytest.mark.skipif("MINIO" in os.environ, reason="MinIO takes no such key")
def test_a_key_with_a_doubled_slash_stays_in_its_bucket(inline, bucket, tmp_path):
    fs = fsspec.filesystem("s3")
    fs.call_s3("put_object", Bucket=bucket.removeprefix("s3://"), Key="in//a.md", Body=b"Hi.")
    chunkmill_jobs.run(f"{bucket}/in", tmp_path / "out")
    assert [row["source_uri"] for row in rows(tmp_path / "out", "chunks")] == [f"{bucket}/in//a.md"]


@pytest.mark.parametrize(
    ("login", "query"),
    [("hunter2@", ""), ("me:pw@hunter2@", ""), ("me@x.org:hunter2@", ""), ("", "?s=a/hunter2")],
)
def test_a_urls_credentials_are_written_nowhere(inline, tmp_path, login, query):
    handler = partial(SimpleHTTPRequestHandler, directory=EXAMPLES)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        place = f"127.0.0.1:{server.server_port}/handbook.md"
        chunkmill_jobs.convert(f"http://{login}{place}{query}", tmp_path)
        server.shutdown()
    (row,) = rows(tmp_path, "documents")
    assert (row["source_uri"], row["source_path"]) == (f"http://{place}", "handbook.md")
    assert not any("hunter2" in path.read_text() for path in tmp_path.rglob("*.json"))


def test_storage_options_are_separate_and_stay_secret(inline, bucket, monkeypatch, tmp_path):
    write(f"{bucket}/in", {"a.md": note(1)})
    options = {"key": KEY, "secret": SECRET, "endpoint_url": os.environ["AWS_ENDPOINT_URL"]}
    for name in ("AWS_ENDPOINT_URL", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(name)
    output = tmp_path / "out"
    chunkmill_jobs.run(f"{bucket}/in", output, input_options=options, password=["open sesame"])
    assert len(rows(output, "documents")) == 1
    written = b"".join(path.read_bytes() for path in output.rglob("*") if path.is_file())
    written += repr(tables(output)).encode()
    assert not [word for word in (KEY, SECRET, "open sesame") if word.encode() in written]


@pytest.mark.parametrize("where", ["disk", "s3"])
@pytest.mark.parametrize(
    ("argument", "found"),
    [
        ("in/sub/b.md", {"b.md"}),
        ("in/*.md", {"a.md"}),
        ("in/**/*.md", {"a.md", "sub/b.md"}),
        ("in/s?b/[bc].*", {"sub/b.md", "sub/c.txt"}),
        ("in/sub/", {"b.md", "c.txt"}),
    ],
)
def test_input_is_a_file_folder_or_glob(inline, request, tmp_path, where, argument, found):
    base = request.getfixturevalue("bucket") if where == "s3" else tmp_path
    write(base, dict.fromkeys(["in/a.md", "in/sub/b.md", "in/sub/c.txt", "in/subway/d.txt"], "Hi."))
    chunkmill_jobs.convert(f"{base}/{argument}", tmp_path / "out")
    assert {row["source_path"] for row in rows(tmp_path / "out", "documents")} == found


def test_every_odd_file_on_a_disk_is_accounted_for(inline, tmp_path):
    folder = write(tmp_path / "in", {"a.md": note(1), "big.txt": "word " * 300_000})
    (folder / "loop").symlink_to(folder)
    (folder / "broken.md").symlink_to(tmp_path / "nowhere")
    (folder / os.fsdecode(b"caf\xe9.md")).write_text(note(2))
    os.mkfifo(folder / "pipe.txt")
    chunkmill_jobs.run(folder, tmp_path / "out", max_file_mb=1)
    output = tables(tmp_path / "out")
    assert [row["source_path"] for row in output["documents"]] == ["a.md", "caf\\xe9.md"]
    reasons = {row["source_path"]: row["reason"] for row in output["failures"]}
    assert reasons == {"big.txt": "too_large", "broken.md": "unreadable", "pipe.txt": "empty"}
    assert chunkmill_jobs.run(folder, tmp_path / "out", max_file_mb=1).converted == 0


def test_a_whole_bucket_and_a_linked_file_are_inputs(inline, bucket, tmp_path):
    chunkmill_jobs.convert(write(bucket, {"x/a.md": "Hi."}), tmp_path / "one")
    (tmp_path / "b.md").symlink_to(write(tmp_path, {"blob": "Hi."}) / "blob")
    chunkmill_jobs.convert(tmp_path / "b.md", tmp_path / "two")
    found = [
        row["source_path"] for out in ("one", "two") for row in rows(tmp_path / out, "documents")
    ]
    assert found == ["x/a.md", "b.md"]


def test_a_tokenizer_folder_is_found_from_any_directory(inline, tmp_path, monkeypatch):
    AutoTokenizer.from_pretrained(DEFAULT_TOKENIZER).save_pretrained(tmp_path / "tok")
    monkeypatch.chdir(tmp_path)
    chunkmill_jobs.run(EXAMPLES, "out", tokenizer="tok", max_tokens=64)
    monkeypatch.chdir("out")
    assert chunkmill_jobs.run(EXAMPLES, ".", tokenizer="../tok", max_tokens=64).unchanged == 5
    assert not chunkmill_jobs.verify(".").faults


def test_convert_then_chunk_equals_run(inline, finished, tmp_path):
    converted, chunked = tmp_path / "converted", tmp_path / "chunked"
    chunkmill_jobs.convert(EXAMPLES, converted)
    assert {path.name for path in converted.iterdir()} == {"_state", "documents", "failures"}
    assert {row["num_chunks"] for row in rows(converted, "documents")} == {None}
    chunkmill_jobs.chunk(converted, chunked)
    assert tables(chunked) == tables(finished)
    assert chunkmill_jobs.chunk(converted, chunked).unchanged == 5
    assert chunkmill_jobs.chunk(converted, converted).rechunked == 5
    assert tables(converted) == tables(finished)
    assert chunkmill_jobs.run(EXAMPLES, converted).unchanged == 5


def test_tokens_table_has_the_models_ids(inline, documents, tmp_path):
    chunkmill_jobs.run(documents, tmp_path / "out", tokens=True)
    write(documents, {"handbook.md": note(1)})
    chunkmill_jobs.run(documents, tmp_path / "out", tokens=True)
    tokenizer = AutoTokenizer.from_pretrained(DEFAULT_TOKENIZER)
    texts = {row["document_id"]: row["contents"] for row in rows(tmp_path / "out", "chunks")}
    for row in rows(tmp_path / "out", "tokens"):
        text = texts.pop(row["document_id"])
        assert row["tokens"] == tokenizer(text)["input_ids"]
        assert (row["token_count"], row["document_length"]) == (len(row["tokens"]), len(text))
    assert not texts


def test_convert_and_chunk_work_in_a_users_pipeline(cluster, documents, finished):
    import ray.data

    from chunkmill import Chunk, Convert

    with zipfile.ZipFile(documents / "more.zip", "w") as archive:
        archive.writestr("broken.pdf", "%PDF-1.7 and no more")
    one = {"batch_format": "pyarrow", "compute": ray.data.ActorPoolStrategy(size=1)}
    converted = (
        ray.data.read_binary_files(str(documents), include_paths=True)
        .map_batches(Convert, fn_constructor_kwargs={"root": str(documents)}, **one)
        .materialize()
    )
    failed = [row for row in converted.take_all() if row["status"] == "failed"]
    assert [(r["source_path"], r["reason"]) for r in failed] == [
        ("more.zip!/broken.pdf", "corrupt")
    ]
    chunks = converted.map_batches(Chunk, **one).take_all()
    assert {row["document_id"] for row in chunks} == {
        row["document_id"] for row in rows(finished, "chunks")
    }


def test_redacted_text_is_nowhere_in_the_output(inline, tmp_path):
    pytest.importorskip("presidio_analyzer")
    address = "ferry.office@example.org"
    page = f"<h1 id='{address}'>Ask {address}</h1><p><a href='mailto:{address}'>{address}</a></p>"
    folder = write(tmp_path / "in", {"a.html": page, "b.csv": f"desk,mail\npier,{address}\n"})
    chunkmill_jobs.run(folder, tmp_path / "out", redact=True)
    chunkmill_jobs.convert(folder, tmp_path / "plain")
    chunkmill_jobs.chunk(tmp_path / "plain", tmp_path / "later", redact=True)
    for output in (tmp_path / "out", tmp_path / "later"):
        assert len(rows(output, "documents")) == 2
        assert address not in repr(tables(output))
        assert not chunkmill_jobs.verify(output).faults


def test_verify_names_what_is_wrong(finished, tmp_path):
    output = shutil.copytree(finished, tmp_path / "out")
    assert chunkmill_jobs.verify(output).exit_status == 0
    (part,) = (output / "chunks").glob("*.parquet")
    shutil.copy(part, part.with_name("part-00009-000000-00000000.parquet"))
    (output / "chunks" / "notes.txt").touch()
    table = pq.read_table(part)
    wrong = table.to_pylist()
    wrong[0]["token_count"] += 1
    wrong[1]["document_id"] = wrong[0]["document_id"]
    wrong[2]["contents"] = "word " * 300
    pq.write_table(table.from_pylist(wrong, table.schema), part)
    assert "was altered" in str(chunkmill_jobs.verify(output))

    (path,) = (output / "_state" / "commits").iterdir()
    record = json.loads(path.read_text())
    record["parts"]["chunks"]["size"] = part.stat().st_size
    path.write_text(json.dumps(record))
    verdict = chunkmill_jobs.verify(output)
    assert verdict.exit_status == 1
    for fault in ("notes.txt", "no commit", "wrong token count", "another has", "over the limit"):
        assert fault in str(verdict)


def test_the_job_and_the_public_steps_agree_on_files_without_text(inline, tmp_path, caplog):
    from chunkmill import Chunk, Convert

    orphaned = DoclingDocument(name="orphaned")
    orphaned.add_text(label="text", text="Not in the body.")
    orphaned.body.children.clear()
    files = {"a.zip": b"", "b.json": orphaned.model_dump_json(by_alias=True).encode()}
    assert chunkmill_jobs.run(write(tmp_path / "in", files), tmp_path / "out").failures == {
        "empty": 2
    }
    converted = Convert()(pa.table({"path": list(files), "bytes": list(files.values())}))
    assert converted["reason"][0].as_py() == "empty"
    assert len(Chunk()(converted)) == 0
    assert "b.json: It has no text to chunk." in caplog.text
