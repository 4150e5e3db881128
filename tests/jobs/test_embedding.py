import json
import shutil
from contextlib import contextmanager
from functools import cache

import numpy as np
import pyarrow.parquet as pq
import pytest
from tests.conftest import inline_pool
from tests.helpers import note, replay, rows, write

import chunkmill_jobs as jobs
from chunkmill.chunk.options import DEFAULT_TOKENIZER
from chunkmill.embed import Embedder, model
from chunkmill.errors import UsageError
from chunkmill_jobs import cli, embedding, embedding_plan, parts, pool, shards
from chunkmill_jobs.journal import Journal
from chunkmill_jobs.options import EmbedOptions, ExportOptions, JobOptions

pytest.importorskip("onnx")
embedder = cache(Embedder)
FOOTER = "# Legal\n\nAll fares include tax.\n"


@pytest.fixture
def seen(inline, monkeypatch):
    """The texts that go through the model, with one shard a file and tiny slices and row groups."""
    texts = []

    class Spy:
        def __init__(self, name, gpu):
            self.real = embedder(name)
            self.model = self.real.model

        def __call__(self, batch):
            texts.extend(batch)
            return self.real(batch)

    monkeypatch.setattr(embedding, "Embedder", Spy)
    monkeypatch.setattr(shards, "SHORTEST", 0)
    monkeypatch.setattr(embedding_plan, "_CPU_SLICE", (30, 30))
    monkeypatch.setattr(parts, "_BATCH_ROWS", 2)
    monkeypatch.setattr(parts, "_GROUP_BYTES", 1)
    return texts


@pytest.fixture
def source(tmp_path):
    return write(tmp_path / "in", {f"{n}.md": note(n, 3) + FOOTER for n in range(4)})


@pytest.fixture
def out(source, seen, tmp_path):
    jobs.run(source, tmp_path / "out")
    return tmp_path / "out"


def assert_complete(output, name=DEFAULT_TOKENIZER):
    chunks, vectors = rows(output, "chunks"), rows(output, "embeddings")
    found = {(row["document_id"], row["hash"]): row["embeddings"] for row in vectors}
    assert len(vectors) == len(chunks)
    expected = embedder(name)([chunk["contents"] for chunk in chunks])
    stored = [found[chunk["document_id"], chunk["hash"]] for chunk in chunks]
    np.testing.assert_allclose(stored, expected, atol=1e-5)
    assert not jobs.verify(output).faults


def forbid_ray(monkeypatch):
    monkeypatch.setattr(pool, "open_pool", lambda options: pytest.fail("Ray was started"))


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_each_text_is_embedded_once_across_shards(out, seen, monkeypatch):
    assert len(list(out.glob("chunks/*.parquet"))) == 4
    summary = jobs.embed(out)
    assert (summary.added, summary.embedded, summary.vectors) == (16, 13, 16)
    assert sorted(seen) == sorted({row["contents"] for row in rows(out, "chunks")})
    assert "13 texts through the model" in str(summary)
    assert_complete(out)
    assert pq.read_schema(next(out.glob("embeddings/*.parquet"))).field(2).type.list_size == 384
    stats = json.loads((out / "embeddings/metadata.json").read_text())["job_output_stats"]
    assert (stats["result_doc_count"], stats["embedded"]) == (16, 13)
    assert replay(out) == {row["document_id"] for row in rows(out, "chunks")}

    forbid_ray(monkeypatch)
    before = sorted(out.glob("embeddings/*.parquet"))
    assert jobs.embed(out).added == 0
    assert sorted(out.glob("embeddings/*.parquet")) == before


def test_an_update_embeds_only_new_text(source, out, seen, monkeypatch):
    jobs.embed(out)
    seen.clear()
    write(source, {"0.md": note(0, 2) + "# New\n\nA new pier.\n\n" + FOOTER})
    (source / "1.md").unlink()
    jobs.run(source, out)
    assert jobs.embed(out).added == 1
    assert seen == ["New\nA new pier."]
    assert_complete(out)

    jobs.run(write(source, {"copy.md": note(2, 3)}), out)
    forbid_ray(monkeypatch)
    summary = jobs.embed(out)
    assert (summary.added, summary.embedded) == (3, 0)
    assert_complete(out)


def test_results_may_come_twice_and_in_any_order(out, monkeypatch):
    @contextmanager
    def unruly(options):
        with inline_pool(options) as actors:
            plain = actors.map
            actors.map = lambda stages, tasks: plain(stages, [*tasks[::-1], *tasks])
            yield actors

    monkeypatch.setattr(pool, "open_pool", unruly)
    jobs.embed(out)
    assert_complete(out)


@pytest.mark.parametrize("step", ["put", "_apply"])
def test_an_interrupted_job_resumes(out, seen, monkeypatch, step):
    real, calls = getattr(Journal, step), []

    def dying(self, *arguments):
        calls.append(arguments)
        if len(calls) > 3:
            raise KeyboardInterrupt
        real(self, *arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Journal, step, dying)
        jobs.embed(out)
    assert jobs.embed(out).added == 8
    assert_complete(out)


def test_a_lost_part_is_made_again(out):
    jobs.embed(out)
    next(out.glob("embeddings/*.parquet")).unlink()
    assert jobs.embed(out).embedded == 3
    assert_complete(out)


def test_another_model_needs_force_and_never_mixes(out, tmp_path, monkeypatch):
    jobs.embed(out)
    other = shutil.copytree(embedder(DEFAULT_TOKENIZER).model.folder, tmp_path / "model")
    assert jobs.embed(out, model=other).added == 0  # the same weights
    (other / "1_Pooling/config.json").write_text('{"pooling_mode": "cls"}')
    with pytest.raises(UsageError, match="--force would embed every chunk"):
        jobs.embed(out, model=other)
    assert "would be refused" in str(jobs.embed(out, model=other, dry_run=True))
    with monkeypatch.context() as patch, pytest.raises(TypeError):
        patch.setattr(embedding, "Embedder", None)
        jobs.embed(out, model=other, force=True)
    assert not rows(out, "embeddings")
    assert jobs.embed(out).model == str(other)
    assert_complete(out, str(other))

    (other / "sentence_bert_config.json").write_text('{"max_seq_length": 128}')
    with pytest.raises(UsageError, match="reads 128 tokens, and the chunks were made for 256"):
        jobs.embed(out, model=other, force=True)


@pytest.mark.parametrize(
    ("chunking", "message"),
    [
        ({"tokenizer": "FacebookAI/roberta-base"}, "has another tokenizer"),
        ({"chunker": "hierarchical"}, "longest chunk has 302 tokens"),
        ({"max_tokens": 400}, "reads 256 tokens"),
    ],
)
def test_a_model_that_would_misread_is_refused(inline, tmp_path, monkeypatch, chunking, message):
    jobs.run(write(tmp_path / "in", {"a.txt": "tide " * 300}), tmp_path / "out", **chunking)
    forbid_ray(monkeypatch)
    with pytest.raises(UsageError, match=message):
        jobs.embed(tmp_path / "out", model=DEFAULT_TOKENIZER)
    assert not (tmp_path / "out/embeddings").exists()


def test_wrong_calls_and_dry_runs_start_no_ray(source, out, tmp_path, monkeypatch, capsys):
    jobs.convert(source, tmp_path / "converted")
    forbid_ray(monkeypatch)
    before = files(out)
    assert "embed 13 texts" in str(jobs.embed(out, dry_run=True))
    assert files(out) == before
    monkeypatch.setattr(model, "find_spec", lambda name: None)
    for arguments, message in [
        ([out], "install chunkmill[embed]"),
        ([out, "--model", "./nowhere"], "is not a folder"),
        ([out, "--model", "openai:text-embedding-3-small"], "no weights"),
        ([tmp_path / "converted"], "has no chunks"),
        ([source], "not a chunkmill output"),
    ]:
        assert cli.execute(["embed", *map(str, arguments)]) == 2
        assert message in capsys.readouterr().err
    assert not (source / "_state").exists()


def test_one_job_file_serves_every_command(tmp_path):
    path = tmp_path / "job.yaml"
    path.write_text("input: a\noutput: b\nmax-tokens: 99\nmodel: m\ndir: c\nexpand: page\n")
    assert JobOptions.load(path).max_tokens == 99
    assert EmbedOptions.load(path, output=None).model == "m"
    assert ExportOptions.load(path, dir=None).dir == "c"
    with pytest.raises(UsageError, match="Unknown option 'model'"):
        JobOptions.load(path, model="m")
    path.write_text("output: b\nmodle: m\n")
    with pytest.raises(UsageError, match="Did you mean 'model'"):
        EmbedOptions.load(path)


def test_every_command_on_a_cluster_and_s3(cluster, bucket, source):
    output = f"{bucket}/out"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pool, "open_pool", inline_pool)
        jobs.run(source, output)
    assert jobs.embed(output).embedded == 13
    assert_complete(output)
    chunk = rows(output, "chunks")[0]
    assert jobs.show(output, chunk["document_id"]).chunk == chunk
    assert jobs.report(output).path == f"{output}/report.html"
    assert jobs.export(output, f"{bucket}/records").files == 4
