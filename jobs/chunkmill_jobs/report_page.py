"""`report`: one self-contained HTML page about an output."""

import json
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from chunkmill.errors import UsageError
from chunkmill_jobs.errors import Missing, refusing
from chunkmill_jobs.options import OutputOptions
from chunkmill_jobs.output import Output
from chunkmill_jobs.report_facts import Facts
from chunkmill_jobs.summary import Summary, plural

PAGE = "report.html"
_MARK = b'<meta name="generator" content="chunkmill">'


@dataclass
class Report:
    path: str

    def __str__(self) -> str:
        return f"Wrote {self.path}."


def report(output: str | Path | None = None, **options: Any) -> Report:
    """Write `report.html` into the output. It keeps a few bytes of each chunk in memory."""
    folder = Output.at(OutputOptions.load(output=output, **options))
    store, last = folder.store, None
    with refusing():
        settings, commits = folder.require_settings(), folder.commits()
        with suppress(Missing):
            if _MARK not in store.read(PAGE, 0, 512):
                raise UsageError(f"chunkmill did not write {store.uri(PAGE)}. Move it away.")
        with suppress(Missing, ValueError):
            last = json.loads(store.read("documents/metadata.json"))
    totals = Summary(str(store))
    totals.tally(commits, Counter(), 1)
    chunk = settings.chunk or {}
    pages = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    pages.filters.update(n="{:,.0f}".format, plural=plural)
    page = pages.from_string(files(__package__).joinpath("report.jinja").read_text("utf-8")).render(
        totals=totals,
        vectors=sum(commit.rows("embeddings") for commit in commits),
        facts=Facts(folder, commits, chunk.get("window", 0)),
        chunk=chunk,
        embed=settings.embed,
        last=last,
        now=datetime.now(UTC),
    )
    store.write(PAGE, page.encode())
    return Report(f"{store}/{PAGE}")
