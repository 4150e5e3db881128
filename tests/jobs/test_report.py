import os
import re
import shutil
import subprocess
from collections import Counter

import lxml.html
import numpy as np
import pytest
from PIL import Image
from tests.conftest import inline_pool
from tests.helpers import ROOT, note, rows, write

import chunkmill_jobs as jobs
from chunkmill.errors import UsageError
from chunkmill_jobs import cli, pool, shards

MARKUP = "<img src=x onerror=document.title='run'>"
TEXT = "</pre><script>document.title='run'</script> {{ 7 * 7 }}"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    files = {f"{n}.md": note(n) + "# Legal\n\nAll fares include tax.\n" for n in range(3)}
    files |= {
        f"{MARKUP}.txt": f"{TEXT}\n\n{'tide ' * 300}",
        f"{MARKUP}.pdf": "",
        "z.md": note(0, 1),
    }
    files["scan.pdf"] = (ROOT / "tests/data/cases/inputs/pdf_one_scanned_page.pdf").read_bytes()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pool, "open_pool", inline_pool)
        patch.setattr(shards, "SHORTEST", 0)
        jobs.run(write(folder / "in", files), folder / "out", chunker="hierarchical", ocr="off")
    assert cli.execute(["report", str(folder / "out")]) == 0
    return folder / "out"


def section(page, name):
    return " ".join(" ".join(page.get_element_by_id(name).itertext()).split())


def test_the_figures_are_the_tables(out):
    page, chunks = lxml.html.parse(out / "report.html").getroot(), rows(out, "chunks")
    tokens = sum(chunk["token_count"] for chunk in chunks)
    totals = section(page, "totals")
    assert f"Chunks {len(chunks)} Tokens {tokens:,} Failed 1 Partial 1 Over the window 1" in totals
    bins = Counter(min((chunk["token_count"] - 1) // 8, 32) for chunk in chunks)
    bars = re.findall(r"tokens: (\d+) chunk", section(page, "tokens"))
    assert list(map(int, bars)) == [bins[at] for at in range(33)]
    assert f"empty · 1 file {MARKUP}.pdf" in section(page, "failures")
    assert "1 document scan.pdf" in section(page, "partial")
    assert "md 4 0 10" in section(page, "formats")
    assert "scan.pdf" in section(page, "slowest")
    duplicates = section(page, "duplicates")
    assert f"3 of {len(chunks)} chunks" in duplicates
    assert re.search(r" 3 Legal All fares include tax\. .* 2 Part 0 ", duplicates)
    assert TEXT in section(page, "samples")
    assert not page.xpath("//script | //img | //link | //*[@src or @href]")


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_a_browser_draws_it_and_runs_nothing(out, tmp_path):
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking "
    flags += "disable-component-update disable-sync dump-dom window-size=1100,900 "
    flags += "no-sandbox" * (os.geteuid() == 0)
    line = ["chromium", *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path}"]
    line += [f"--screenshot={tmp_path / 'shot.png'}", (out / "report.html").as_uri()]
    done = subprocess.run(line, capture_output=True, text=True, timeout=180, check=True)
    page = lxml.html.fromstring(done.stdout)
    assert page.findtext("head/title").startswith("chunkmill report")
    assert TEXT in section(page, "samples") and not page.xpath("//script | //img")
    pixels = np.asarray(Image.open(tmp_path / "shot.png").convert("RGB"))
    assert (pixels == (0x2F, 0x6F, 0xBA)).all(axis=2).sum() > 3000  # the histogram's bars


@pytest.mark.parametrize(("command", "text"), [("convert", note(0)), ("run", "")])
def test_outputs_without_chunks(inline, tmp_path, command, text):
    source, out = write(tmp_path / "in", {"a.md": text}), tmp_path / "out"
    getattr(jobs, command)(source, out)
    for _ in range(2):
        page = lxml.html.parse(jobs.report(out).path).getroot()
    assert f"Documents {int(bool(text))} Failed {int(not text)}" in section(page, "totals")
    assert getattr(jobs, command)(source, out).unchanged == 1
    write(out, {"report.html": "my own"})
    with pytest.raises(UsageError, match="did not write"):
        jobs.report(out)
