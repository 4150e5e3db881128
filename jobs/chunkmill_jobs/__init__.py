"""chunkmill's jobs. Names load on first use, so that the command line starts at once."""

from chunkmill.lazy import loader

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
__getattr__ = loader(__name__, _HOMES)
