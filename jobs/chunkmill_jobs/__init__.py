"""chunkmill's jobs. Names load on first use, so that the command line starts at once."""

import importlib
from typing import Any

_HOMES = {
    "run": "job",
    "convert": "job",
    "chunk": "job",
    "embed": "embedding",
    "show": "citation",
    "report": "report_page",
    "export": "export_records",
    "verify": "verification",
    "JobError": "errors",
    "JobOptions": "options",
    "Summary": "summary",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
