"""A rerun does only what changed, and ends equal to a fresh run."""

import os
import shutil

import pytest
from tests.helpers import LOCKED, ROOT, note, replay, rows, tables, write, zipped

import chunkmill_jobs
from chunkmill_jobs import plan, pool, shards, workers
from chunkmill_jobs.steps import Steps

pytestmark = pytest.mark.usefixtures("inline")


@pytest.fixture
def job(tmp_path, monkeypatch):
    """Twelve notes in shards of three, and a function that reruns and checks the job."""
    monkeypatch.setattr(shards, "SHORTEST", 0.005)
    monkeypatch.setattr(shards, "LONGEST", 0.005)

    def run(**options):
        summary = chunkmill_jobs.run(run.input, run.output, **options)
        shutil.rmtree(tmp_path / "fresh", ignore_errors=True)
        chunkmill_jobs.run(run.input, tmp_path / "fresh", **options)
        assert tables(run.output) == tables(tmp_path / "fresh")
        assert not chunkmill_jobs.verify(run.output).faults
        assert replay(run.output) == {row["document_id"] for row in rows(run.output, "chunks")}
        return summary

    run.input = write(tmp_path / "in", {f"{n:02}.md": note(n) for n in range(12)})
    run.output = tmp_path / "out"
    run.parts = lambda: {path.name for path in (run.output / "chunks").glob("*.parquet")}
    chunkmill_jobs.run(run.input, run.output)
    return run


def test_nothing_changed_starts_no_ray(job, monkeypatch):
    monkeypatch.setattr(pool, "open_pool", lambda options: pytest.fail("Ray was started"))
    summary = chunkmill_jobs.run(job.input, job.output)
    assert (summary.converted, summary.unchanged) == (0, 12)


def test_add_edit_and_delete_touch_only_their_shards(job):
    before = job.parts()
    write(job.input, {"new.md": note("new"), "00.md": note(0) + "# Extra\n\nA new section."})
    (job.input / "01.md").unlink()
    assert "convert 1 new" in str(chunkmill_jobs.run(job.input, job.output, dry_run=True))
    assert job.parts() == before
    summary = job()
    assert (summary.converted, summary.unchanged, summary.removed) == (2, 10, 1)
    assert len(before - job.parts()) == 1
    changes = [
        (r["source_path"], r["change"]) for r in rows(job.output, "changes") if r["run"] == 2
    ]
    assert sorted(changes) == [
        ("00.md", "added"),
        *[("01.md", "removed")] * 2,
        *[("new.md", "added")] * 2,
    ]


def test_a_touched_file_is_hashed_once_and_no_part_is_rewritten(job):
    before = job.parts()
    os.utime(job.input / "03.md", (0, 0))
    assert job().converted == 0
    assert job.parts() == before
    assert "Nothing" in str(chunkmill_jobs.run(job.input, job.output, dry_run=True))


def test_an_edit_that_keeps_size_and_mtime_is_seen(job):
    path = job.input / "03.md"
    status = path.stat()
    path.write_text(path.read_text().replace("Part", "Side"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert job().converted == 1


def test_a_moved_input_gets_new_uris_without_converting(job):
    job.input = job.input.rename(job.input.with_name("moved"))
    summary = job()
    assert (summary.converted, summary.chunks_added) == (0, 0)


def test_force_rechunks_without_converting(job):
    summary = job(max_tokens=16, tokens=True, force=True)
    assert (summary.converted, summary.rechunked) == (0, 12)
    assert job(force=True).rechunked == 12
    assert not list(job.output.glob("tokens/*"))
    assert job(ocr="off", force=True).converted == 12


def test_force_accepts_a_mass_removal(job):
    for path in list(job.input.iterdir())[1:]:
        path.unlink()
    assert job(force=True).removed == 11


def test_which_failures_are_tried_again(job, tmp_path):
    write(job.input, {"cut.pdf": "%PDF-1.7 cut", "big.txt": "word" + " " * 1_100_000})
    (job.input / "link.md").symlink_to(tmp_path / "target.md")
    assert job(max_file_mb=1).failures == {"corrupt": 1, "too_large": 1, "unreadable": 1}
    assert job(max_file_mb=1).failed == 1
    assert job(max_file_mb=1, retry_failed=True).failed == 3
    write(tmp_path, {"target.md": note("late")})
    assert job().failures == {"corrupt": 1}


def test_a_corrected_password_is_tried(job):
    write(job.input, {"locked.zip": LOCKED})
    assert job(password=["open says me"]).failures == {"encrypted": 1}
    assert job(password=["open sesame"]).failures == {}


def test_documents_that_a_chunker_failed_on_in_place_come_back(job):
    for chunker in ("tests.jobs.chunkers:Failing", "hybrid"):
        chunkmill_jobs.chunk(job.output, job.output, chunker=chunker, force=True)
    assert job().documents == 12


def test_reconvert_takes_up_better_readers(job, monkeypatch):
    def better(steps, path, uri, data, real=Steps.convert):
        return real(steps, path, uri, data + b"# Notes\n\nOnce missed." * (path == "03.md"))

    monkeypatch.setattr(Steps, "convert", better)
    assert chunkmill_jobs.run(job.input, job.output).converted == 0
    summary = job(reconvert=True)
    assert (summary.converted, summary.chunks_added, summary.chunks_removed) == (12, 1, 0)


def test_chunk_follows_an_edit_that_leaves_the_text_alone(job, tmp_path):
    chunkmill_jobs.chunk(job.output, tmp_path / "again")
    write(job.input, {"03.md": note(3) + "<!-- seen -->"})
    assert job().chunks_added == 0
    assert chunkmill_jobs.chunk(job.output, tmp_path / "again").converted == 1
    assert tables(tmp_path / "again") == tables(job.output)


def test_a_deleted_part_is_made_again(job):
    next((job.output / "documents").glob("*.parquet")).unlink()
    summary = chunkmill_jobs.run(job.input, job.output)
    assert (summary.converted, summary.documents) == (3, 12)
    assert not chunkmill_jobs.verify(job.output).faults


def test_small_parts_are_compacted(job, monkeypatch):
    monkeypatch.setattr(plan, "MOST_SMALL_SHARDS", 3)
    write(job.input, {"new.md": note("new")})
    summary = job()
    assert (summary.converted, summary.chunks_added, len(job.parts())) == (1, 2, 2)


def test_a_large_archive_is_shared_out_and_updated(job, monkeypatch):
    monkeypatch.setattr(shards, "_SHARE_SECONDS", 0.003)
    members = {f"notes/{n}.md": note(n) for n in range(20)} | {"in.zip": zipped({"a.md": "Hi."})}
    write(job.input, {"all.zip": zipped(members)})
    before = job.parts()
    assert job().converted == 21
    assert len(job.parts() - before) > 2
    del members["notes/3.md"]
    write(job.input, {"all.zip": zipped(members | {"long.md": note(1, sections=80)})})
    summary = job()
    assert (summary.chunks_added, summary.chunks_removed) == (80, 2)
    assert "all.zip!/in.zip!/a.md" in {row["source_path"] for row in rows(job.output, "documents")}


def test_a_shard_that_proves_slow_hands_work_back(job, monkeypatch):
    monkeypatch.setattr(shards, "SHORTEST", 0.05)
    monkeypatch.setattr(shards, "LONGEST", 0.05)
    monkeypatch.setattr(workers, "_PATIENCE_SECONDS", 0.1)
    before = job.parts()
    write(job.input, {f"scan{n}.txt": f"!fault slow\npage {n}" for n in range(4)})
    assert job().converted == 4
    assert len(job.parts() - before) == 4


def test_an_output_of_format_1_opens_and_updates(tmp_path):
    stored = shutil.copytree(ROOT / "tests" / "data" / "format-1", tmp_path / "stored")
    output, before = stored / "output", tables(stored / "output", ["source_uri"])
    verdict = chunkmill_jobs.verify(output)
    assert (verdict.documents, verdict.faults) == (3, [])
    summary = chunkmill_jobs.run(stored / "input", output, tokens=True)
    assert (summary.converted, summary.rechunked, summary.unchanged) == (0, 0, 4)
    assert tables(output, ["source_uri"]) == before
    write(stored / "input", {"note.md": note(1)})
    assert chunkmill_jobs.run(stored / "input", output, tokens=True).converted == 1
    assert not chunkmill_jobs.verify(output).faults
