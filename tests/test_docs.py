"""The manual's commands and snippets run, and its references match the code."""

import os
import re
import shlex
import shutil
from typing import get_args

import pytest

from chunkmill import schemas
from chunkmill.errors import Reason
from chunkmill_jobs import cli
from tests.helpers import ROOT

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
# Their own tests run these pages, which need extras or a chunk's id.
RUN_ELSEWHERE = {"embedding.md", "inspecting.md"}
NEEDS_MORE = re.compile(r"s3://|--pdf|--gpus|--ocr|--redact|\b[A-Z]{3,}\b")


def blocks(page):
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page.read_text())


def command_lines(block):
    for line in block.replace("\\\n", " ").splitlines():
        for part in line.split("&&"):
            if found := re.match(r"\s*(?:\S*/)?chunkmill (.*)", part):
                yield found[1]


def table_rows(page, heading):
    section = re.search(rf"(?ms)^## {heading}\n(.*?)(^## |\Z)", (DOCS / page).read_text())[1]
    for line in re.findall(r"(?m)^\| `.*", section):
        first, second, *_ = line.strip("|").split("|")
        yield from ((name, second.strip()) for name in re.findall(r"`(\w+)`", first))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_and_snippets_run(page, finished, inline, tmp_path, monkeypatch, request):
    for folder in ("examples", "jobs"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    shutil.copytree(finished, tmp_path / "out")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "snippet"}
    for language, block in blocks(page):
        runs = page.name not in RUN_ELSEWHERE
        if language == "python" and runs:
            if "ray.data" in block:
                request.getfixturevalue("cluster")
            exec(compile(block, page.name, "exec"), names)
        for line in command_lines(block) if language == "sh" else ():
            arguments = shlex.split(line, comments=True)
            cli.build_parser().parse_args(arguments)
            if runs and not NEEDS_MORE.search(line):
                assert cli.execute(arguments) == 0, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", page.read_text())
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in {re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles}


@pytest.mark.parametrize(
    "table", ["chunks", "documents", "failures", "changes", "tokens", "embeddings"]
)
def test_column_reference(table):
    schema = schemas.embeddings(4) if table == "embeddings" else getattr(schemas, table.upper())
    spelled = {
        field.name: re.sub(r"<.*", "", re.sub(r"list<item: ", "list of ", str(field.type))).strip(
            ">"
        )
        for field in schema
    }
    if table == "embeddings":
        spelled["embeddings"] = "fixed-size list of float32"
    assert dict(table_rows("tables.md", table)) == spelled


def test_reason_reference():
    assert {name for name, _ in table_rows("updates.md", "Failed files")} - {"reason"} == set(
        get_args(Reason)
    )


def test_option_reference():
    """Options are grouped by the commands that take them."""
    users = {}
    for name, command in cli.COMMANDS.items():
        for key, field in cli.flags(name).items():
            if key not in command.positionals:
                users.setdefault((key, field.description), (field, []))[1].append(name)
    groups = {}
    for (key, description), (field, commands) in users.items():
        spellings = ", ".join(f"`{flag}`" for flag in cli.spellings(key))
        choices = [each for each in get_args(field.annotation) if isinstance(each, str)]
        meaning = description + (f": {', '.join(f'`{c}`' for c in choices)}" if choices else "")
        default = "" if field.default in (None, "", [], {}) else f"`{field.default}`"
        default = default.lower() if isinstance(field.default, bool) else default
        row = f"| {spellings} | {default} | {meaning} |\n"
        groups.setdefault(", ".join(commands), []).append(row)
    text = (DOCS / "options.md").read_text().partition("\n## ")[0]
    for commands, lines in groups.items():
        text += (
            f"\n## {commands}\n\n| Option | Default | Meaning |\n|---|---|---|\n{''.join(lines)}"
        )
    if os.getenv("UPDATE_DOCS"):
        (DOCS / "options.md").write_text(text)
    assert (DOCS / "options.md").read_text() == text
