"""Documents to chunks. Names load on first use, so that importing the package costs nothing."""

import importlib
from typing import Any

_HOMES = {
    "ChunkOptions": "chunk.options",
    "HierarchicalChunker": "chunk.chunkers",
    "HybridChunker": "chunk.chunkers",
    "LineBasedTokenChunker": "chunk.chunkers",
    "TrivialChunker": "chunk.chunkers",
    "ConvertOptions": "convert.options",
    "document_converter": "convert.plugin",
    "DocumentError": "errors",
    "UsageError": "errors",
    "Chunk": "stages",
    "Convert": "stages",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
