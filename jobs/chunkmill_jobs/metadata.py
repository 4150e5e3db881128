"""Close a run: each table's `metadata.json`, with Data Prep Kit's keys."""

import json
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from typing import Any

import pyarrow as pa

from chunkmill_jobs.journal import Journal
from chunkmill_jobs.options import OutputOptions
from chunkmill_jobs.output import EMPTY_PART
from chunkmill_jobs.parts import PartWriter
from chunkmill_jobs.store import Store, scrub

_SECRET = {"password", "input_options", "output_options"}


def close_table(
    journal: Journal,
    table: str,
    schema: pa.Schema | None,
    options: OutputOptions,
    source: Store,
    seconds: float,
    stats: dict[str, Any],
) -> None:
    """Without a `schema` the output no longer has this table, and what is left of it goes."""
    parts = [commit.parts[table] for commit in journal.commits.values() if table in commit.parts]
    if schema is None or (journal.output.contents(table)[0].keys() - {EMPTY_PART}):
        journal.remove(f"{table}/{EMPTY_PART}")
    else:
        journal.put(f"{table}/{EMPTY_PART}", PartWriter(schema).finish())
    if schema is None:
        journal.remove(f"{table}/metadata.json")
        return
    now = datetime.now(UTC)
    given = options.model_dump(exclude=_SECRET)
    record = {
        "pipeline": "chunkmill",
        "job details": {
            "job category": "preprocessing",
            "job name": table,
            "job type": "ray",
            "job id": str(journal.lease.run),
            "start_time": f"{now - timedelta(seconds=seconds):%Y-%m-%d %H:%M:%S}",
            "end_time": f"{now:%Y-%m-%d %H:%M:%S}",
            "status": "success",
        },
        "code": {"package": "chunkmill", "version": version("chunkmill")},
        "job_input_params": {k: scrub(v) if isinstance(v, str) else v for k, v in given.items()},
        "execution_stats": {"execution time, min": round(seconds / 60, 3)},
        "job_output_stats": stats
        | {
            "result_files": len(parts),
            "result_doc_count": sum(part.rows for part in parts),
            "result_size": sum(part.size for part in parts),
        },
        "source": {"name": repr(source), "type": "path"},
        "target": {"name": journal.store.uri(table), "type": "path"},
    }
    journal.put(f"{table}/metadata.json", json.dumps(record, indent=2).encode())
