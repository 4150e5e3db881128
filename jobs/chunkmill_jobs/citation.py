"""`show`: one chunk, with where it comes from."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.compute as pc

from chunkmill.chunk.options import ChunkOptions
from chunkmill.errors import UsageError
from chunkmill.rows import Row
from chunkmill_jobs.errors import refusing
from chunkmill_jobs.options import ShowOptions
from chunkmill_jobs.output import Output
from chunkmill_jobs.records import Commit

_ID_LENGTH, _THREADS = 64, 8
# What a terminal would obey, or would show in another order than it is stored.
_CONTROLS = re.compile("[\0-\x08\n-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


@dataclass
class Citation:
    chunk: Row  # its row of `chunks/`
    text: str  # its `raw_text`, or its surroundings with `expand`
    image: Path | None = None

    @property
    def locators(self) -> list[str]:
        places = (place["locator"] for place in self.chunk["provenance"])
        return list(dict.fromkeys(filter(None, places)))

    def __str__(self) -> str:
        chunk = self.chunk
        facts = {
            "Chunk": f"{chunk['document_id']} ({chunk['token_count']:,} tokens)",
            "Source": chunk["source_uri"],
            "Headings": " > ".join(chunk["headings"] or ()),
            "Pages": ", ".join(map(str, chunk["page_numbers"] or ())),
            "At": ", ".join(self.locators),
            "Image": self.image,
        }
        lines = [f"{name + ':':<10}{value}" for name, value in facts.items() if value]
        return "\n".join(map(printable, [*lines, "", *self.text.split("\n")]))


def printable(line: str) -> str:
    """`line` with its control characters spelled out."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), line)


def show(output: str | Path | None = None, chunk_id: str | None = None, **options: Any) -> Citation:
    """The chunk whose id is, or begins with, `chunk_id`. Print the result for its citation.

    `options` are the fields of `ShowOptions`, and `config`. Raises `UsageError`.
    """
    chosen = ShowOptions.load(output=output, chunk_id=chunk_id, **options)
    folder = Output.at(chosen)
    with refusing():
        settings = folder.require_chunks()
        commit, chunk = _find(folder, "chunks", folder.commits(), chosen.chunk_id.strip().lower())
        citation = Citation(chunk, chunk["raw_text"])
        if chosen.expand or chosen.image:
            document = _find(folder, "documents", [commit], chunk["source_document_id"])[1]
    if chosen.expand:
        from chunkmill.chunk.expand import expand

        style = ChunkOptions(
            **{k: v for k, v in settings.items() if k in ChunkOptions.model_fields}
        )
        pages = chunk["page_numbers"] or ()
        around = expand(document["contents"], chunk["doc_items"], chosen.expand, pages, style)
        citation.text = around or citation.text
    if chosen.image:
        from chunkmill_jobs.citation_image import draw

        try:
            citation.image = draw(chunk, document["contents"], Path(chosen.image), chosen)
        except UsageError as error:
            raise UsageError(printable(str(error))) from None
    return citation


def _find(output: Output, table: str, commits: list[Commit], start: str) -> tuple[Commit, Row]:
    """Reads the id column alone, and no further than it must."""

    def matches(commit: Commit) -> list[tuple[Commit, int]]:
        found, before = [], 0
        for group in output.rows_of(commit, table, ["document_id"]):
            rows = pc.indices_nonzero(pc.starts_with(group["document_id"], start))
            found += [(commit, before + row) for row in rows[:2].to_pylist()]
            before += len(group)
        return found

    hits = []
    with ThreadPoolExecutor(_THREADS) as threads:
        for found in threads.map(matches, commits):
            hits += found
            if len(hits) >= (1 if len(start) == _ID_LENGTH else 2):
                threads.shutdown(cancel_futures=True)
                break
    if not hits:
        advice = "Give a `document_id` from chunks/; an edit to a chunk's text changes it."
        raise UsageError(f"{output.store} has no chunk {start!r}. {advice}")
    if len(hits) > 1:
        raise UsageError(f"Several chunks' ids begin with {start!r}. Give more of the id.")
    commit, row = hits[0]
    return commit, output.take(table, commit.parts[table], np.array([row])).to_pylist()[0]
