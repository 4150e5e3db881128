"""Documents to chunks. Names load on first use, so that importing the package costs nothing."""

from chunkmill.lazy import loader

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
__getattr__ = loader(__name__, _HOMES)
