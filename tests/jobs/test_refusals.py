"""A wrong call gets one line and exit status 2, before Ray starts."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from tests.conftest import inline_pool
from tests.helpers import EXAMPLES, note, tables, write
from tests.servers import Proxy

from chunkmill_jobs import JobOptions, cli, pool


@pytest.fixture
def refused(monkeypatch, capsys, tmp_path):
    """Runs a command line in a scratch folder, and returns the line that refuses it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pool, "open_pool", lambda options: pytest.fail("Ray was started"))
    write(tmp_path, {"in/a.md": note(1)})

    def run(*arguments):
        assert cli.execute(list(map(str, arguments))) == 2
        out, err = capsys.readouterr()
        assert (out, err.count("\n")) == ("", 1)
        return err

    return run


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run missing out", "No such input"),
        ("run in/*.pdf out", "No matching files"),
        ("run in in/out", "inside the input"),
        ("run in/** in/out", "inside the input"),
        ("run in in", "inside the output"),
        ("run in in/a.md/out", "inside the input"),
        ("run in/a.md in/a.md/out", "Cannot"),
        ("run in", "No output given"),
        ("run in out --max-tokens many", "max_tokens"),
        ("run in out --max-tokens 9000", "at most"),
        ("run in out --tokenizer ./nowhere", "nowhere"),
        ("run in out --chunker no.such:Class", "no.such"),
        ("run in out --tokeniser x", "Did you mean '--tokenizer'"),
        ("run in/a.md in/b.md out", "Put a glob"),
        ("run in/b.md in/a.md", "is a file"),
        ("run in out --gpus 1", "--pdf layout"),
        ("run in out --config missing.yaml", "missing.yaml"),
        ("run nosuchscheme://in out", "nosuchscheme"),
        ("chunk in out", "use `chunkmill run`"),
        ("verify in", "not a chunkmill output"),
    ],
)
def test_wrong_calls(refused, tmp_path, line, cause):
    assert cause in refused(*line.split())
    assert [path.name for path in tmp_path.rglob("*")] == ["in", "a.md"]


def test_job_file_faults(refused, tmp_path):
    write(
        tmp_path, {"typo.yaml": "input: in\noutput: out\nmax_token: 5", "bad.yaml": "a: [s3cret\nb"}
    )
    assert "Did you mean 'max_tokens'" in refused("run", "--config", "typo.yaml")
    assert "s3cret" not in refused("run", "--config", "bad.yaml")


def test_a_typo_shows_no_secret(refused):
    for typo in (["--pasword", "s3cret"], ["--pasword=s3cret"], ["--password", "my", "s3cret"]):
        assert "s3cret" not in refused("run", "in", "out", *typo)
    assert "s3cret" not in refused("run", "in", "out", "--input-options", "{secret:s3cret}")


def test_an_unset_variable_is_not_the_working_directory(refused):
    assert "No input given" in refused("run", "", "../out")


def test_an_output_in_the_wrong_place(refused, finished):
    assert "use `chunkmill chunk`" in refused("run", finished, "out")
    assert "holds documents/" in refused("verify", finished / "chunks")


def test_a_job_files_values_mean_what_they_mean_as_flags(tmp_path):
    job = "input: 2024\noutput: out\nocr: off\npassword: 0123\nmerge_peers: no\nworkers: null\n"
    write(tmp_path, {"job.yaml": job + "overlap: 8\ninput_options: {anon: true}"})
    read = JobOptions.load(tmp_path / "job.yaml")
    assert (read.input, read.ocr, read.merge_peers, read.overlap) == ("2024", "off", False, 8)
    assert [each.get_secret_value() for each in read.password] == ["0123"]
    assert read.input_options == {"anon": True}


def test_flags_may_stand_anywhere(tmp_path):
    assert cli.execute(["run", str(EXAMPLES), "--dry-run", "--gpus", "0", f"{tmp_path}/out"]) == 0


def test_flags_override_the_job_file(inline, tmp_path):
    job = f"input: {EXAMPLES}\noutput: {tmp_path}/out\nchunks-max-tokens: 64\ntables: html"
    write(tmp_path, {"job.yaml": job})
    assert cli.execute(["run", "--config", f"{tmp_path}/job.yaml", "--max-tokens", "40"]) == 0
    chunks = tables(tmp_path / "out")["chunks"]
    assert max(row["token_count"] for row in chunks) <= 40
    assert any("<td>" in row["contents"] for row in chunks)
    assert cli.execute(["verify", "--config", f"{tmp_path}/job.yaml"]) == 0


def test_someone_elses_folder(refused, tmp_path):
    write(tmp_path, {"out/thesis.txt": "mine"})
    assert "thesis.txt" in refused("run", "in", "out", "--force")
    assert os.listdir("out") == ["thesis.txt"]


def test_someone_elses_file_in_a_table(refused, finished):
    write(shutil.copytree(finished, "out"), {"chunks/part-mine.parquet": "mine"})
    assert "part-mine.parquet" in refused("run", EXAMPLES, "out", "--force")
    assert os.path.exists("out/chunks/part-mine.parquet")


def test_newer_format(refused, finished):
    write(shutil.copytree(finished, "out"), {"_state/settings.json": json.dumps({"version": 2})})
    assert "version 2" in refused("run", EXAMPLES, "out", "--force")
    assert "version 2" in refused("verify", "out")


def test_changed_settings_and_another_input(refused, finished):
    shutil.copytree(finished, "out")
    line = refused("run", EXAMPLES, "out", "--max-tokens", 100)
    assert "max_tokens was 256, is 100" in line and "without converting" in line
    assert "convert every file" in refused("run", EXAMPLES, "out", "--ocr", "off")
    assert "delete its chunks" in refused("convert", EXAMPLES, "out")
    assert "--force would delete" in refused("run", "in", "out")
    os.mkdir("unmounted")
    assert "--force would delete" in refused("run", "unmounted", "out")
    assert tables("out") == tables(finished)


def test_bad_credentials_and_missing_bucket(refused, bucket, s3_endpoint, monkeypatch):
    assert "Cannot" in refused("run", "s3://no-such-bucket/in", "out")
    assert "Cannot" in refused("run", "in", "s3://no-such-bucket/out")
    for secret in ("hunter2", "ab/hunter2+c", "/hunter2"):
        line = refused("run", f"s3://key:{secret}@bucket/in", "out")
        assert "not the URL" in line and "hunter2" not in line
    with Proxy(s3_endpoint) as proxy:
        monkeypatch.setenv("AWS_ENDPOINT_URL", proxy.endpoint)
        proxy.refuse = lambda method, path: (403, "InvalidAccessKeyId")
        assert bucket in refused("run", f"{bucket}/in", "out")
        proxy.refuse = lambda method, path: method == "PUT" and (403, "AccessDenied")
        assert "AccessDenied" in refused("run", "in", f"{bucket}/out")


@pytest.mark.parametrize(
    ("files", "status"),
    [
        ({"a.md": "Hi.", "b.bin": b"\0\1", "c.md": ""}, 0),
        ({"a.md": "Hi.", "b.pdf": "%PDF-1.7 cut"}, 3),
        ({"b.bin": b"\0\1"}, 3),
    ],
)
def test_exit_status_follows_the_failures(monkeypatch, tmp_path, capsys, files, status):
    monkeypatch.setattr(pool, "open_pool", inline_pool)
    line = ["run", str(write(tmp_path / "in", files)), str(tmp_path / "out")]
    assert [cli.execute(line), cli.execute(line)] == [status, status]
    assert "failures/" in capsys.readouterr().out


def test_help_imports_nothing_heavy():
    code = "import sys, chunkmill_jobs.cli as c; c.build_parser(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"ray", "pyarrow", "fsspec", "docling_core", "transformers"} & set(modules)
