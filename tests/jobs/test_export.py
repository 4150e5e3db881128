import json
import random

import pytest
from tests.helpers import EXAMPLES, note, rows, write
from tests.jobs.test_citation import zipped

import chunkmill_jobs as jobs
from chunkmill.errors import UsageError
from chunkmill_jobs import cli, parts
from chunkmill_jobs.export_names import file_names, folded

pytestmark = pytest.mark.usefixtures("inline")


def exported(folder):
    return {
        path.relative_to(folder).as_posix(): list(map(json.loads, path.read_bytes().splitlines()))
        for path in folder.rglob("*.chunks.jsonl")
        if path.is_file()
    }


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_records_are_doclings(finished, tmp_path, capsys):
    from docling.datamodel.service.responses import ChunkedDocumentResultItem
    from docling_core.types.doc import DocumentOrigin

    assert cli.execute(["export", str(finished), str(tmp_path)]) == 0
    assert "5 files" in capsys.readouterr().out
    files, chunks = exported(tmp_path), rows(finished, "chunks")
    assert files.keys() == {f"{path.name}.chunks.jsonl" for path in EXAMPLES.iterdir()}
    assert sum(map(len, files.values())) == len(chunks)
    for chunk in chunks:
        raw = files[f"{chunk['source_path']}.chunks.jsonl"][chunk["chunk_index"]]
        record = ChunkedDocumentResultItem.model_validate(raw)
        assert record.model_dump(mode="json") == raw
        assert (record.text, record.num_tokens) == (chunk["contents"], chunk["token_count"])
        assert record.page_numbers == (chunk["page_numbers"] or [])
        origin = DocumentOrigin(**record.metadata["origin"])
        assert origin.filename == f"{record.filename}.{chunk['ext']}"
        assert origin.binary_hash == int(chunk["document_hash"][-16:], 16)


def test_members_stay_inside_and_apart(tmp_path, monkeypatch):
    monkeypatch.setattr(parts, "_BATCH_ROWS", 3)
    monkeypatch.setattr(parts, "_GROUP_BYTES", 1)
    names = [
        "../../up.md",
        "..\\..\\back.md",
        "/top.md",
        "C:/d.md",
        "a/./b.md",
        "a//b.md",
        "a/b.md",
    ]
    names += ["A/B.md", "a/b.md.chunks.jsonl/c.md", "é" * 300 + ".md", "d/" * 900 + "deep.md"]
    archive = zipped({name: note(name) for name in names})
    jobs.run(write(tmp_path / "in", {"a.zip": archive}), tmp_path / "out")
    jobs.export(tmp_path / "out", tmp_path / "x/y")
    files = exported(tmp_path)
    assert len(files) == len(names)
    assert all(name.startswith("x/y/") and len(records) == 2 for name, records in files.items())


def test_names_never_clash():
    pieces = ["a", "A", "/", ".", "..", " ", "é", "e\u0301", "\\", "_", "con", ".chunks.jsonl"]
    pick = random.Random(0).choices
    paths = list({"".join(pick(pieces, k=n % 5 + 1)) for n in range(5000)})
    paths.append(file_names(["a?"])["a?"].removesuffix(".chunks.jsonl"))
    names = file_names([*paths, "a?"])
    assert names == file_names(["a?", *reversed(paths)])
    files = set(map(folded, names.values()))
    assert len(files) == len(names)
    for name in files:
        *folders, _ = name.split("/")
        assert not {"", ".", "..", "con"}.intersection(folders) and "\\" not in name
        assert not any(folder.endswith(".chunks.jsonl") for folder in folders)


def test_it_replaces_and_removes_only_its_own(tmp_path):
    source = write(tmp_path / "in", {f"{name}.md": note(name) for name in "abc"})
    out, target = tmp_path / "out", write(tmp_path / "x", {"mine.chunks.jsonl": "{}"})
    jobs.run(source, out)
    jobs.export(out, target)
    (source / "a.md").unlink()
    jobs.run(write(source, {"b.md": note(1, 1), "d.md": note(2)}), out)
    write(target, {"d.md.chunks.jsonl": "{}"})
    before = exported(target)
    with pytest.raises(UsageError, match="holds 'd.md.chunks.jsonl'"):
        jobs.export(out, target)
    assert exported(target) == before
    (target / "d.md.chunks.jsonl").unlink()
    assert jobs.export(out, target).removed == 1
    counts = {name.partition(".")[0]: len(records) for name, records in exported(target).items()}
    assert counts == {"mine": 1, "b": 1, "c": 2, "d": 2}


def test_no_file_lands_in_a_table(tmp_path):
    out = tmp_path / "out"
    jobs.run(write(tmp_path / "in", {"documents/a.md": note(0)}), out)
    with pytest.raises(UsageError, match="among the output's tables"):
        jobs.export(out, out)
    assert not exported(tmp_path)


def test_links_and_tables_are_no_targets(tmp_path):
    out, elsewhere = tmp_path / "out", write(tmp_path / "elsewhere", {"keep": ""})
    jobs.run(write(tmp_path / "in", {"sub/a.md": note(0)}), out)
    (tmp_path / "x").mkdir()
    (tmp_path / "x/sub").symlink_to(elsewhere)
    with pytest.raises(UsageError, match="A link leads"):
        jobs.export(out, tmp_path / "x")
    with pytest.raises(UsageError, match="among the output's tables"):
        jobs.export(out, out / "chunks")
    assert not exported(tmp_path)
