"""The Arrow schema of every table, declared once, and the way between rows and tables."""

import pyarrow as pa

from chunkmill.rows import SOURCE_COLUMNS, Row

_TEXT, _INT = pa.string(), pa.int64()
_TEXTS, _BOX = pa.list_(_TEXT), pa.list_(pa.float64())

PROVENANCE = pa.struct(
    {
        "item": _TEXT,
        "label": _TEXT,
        "page": _INT,
        "bbox": _BOX,
        "span": pa.list_(_INT),
        "locator": _TEXT,
    }
)

DOCUMENTS = pa.schema(
    {
        "document_id": _TEXT,
        **dict.fromkeys(SOURCE_COLUMNS, _TEXT),
        "source_filename": _TEXT,
        "contents": _TEXT,
        "status": _TEXT,
        "warnings": _TEXTS,
        "num_chunks": _INT,
        "hash": _TEXT,
        "size": _INT,
        "date_acquired": _TEXT,
        "num_pages": _INT,
        "num_tables": _INT,
        "num_doc_elements": _INT,
        "document_convert_time": pa.float64(),
    }
)
CHUNKS = pa.schema(
    {
        "document_id": _TEXT,
        "source_document_id": _TEXT,
        "chunk_index": _INT,
        "contents": _TEXT,
        "raw_text": _TEXT,
        "token_count": _INT,
        "hash": _TEXT,
        "headings": _TEXTS,
        "captions": _TEXTS,
        "doc_items": _TEXTS,
        "doc_jsonpath": _TEXT,
        "page_number": _INT,
        "bbox": _BOX,
        "page_numbers": pa.list_(_INT),
        "provenance": pa.list_(PROVENANCE),
        "has_image": pa.bool_(),
        **dict.fromkeys(SOURCE_COLUMNS, _TEXT),
    }
)
FAILURES = pa.schema(
    dict.fromkeys(("source_uri", "source_path", "stage", "reason", "message"), _TEXT)
)
TOKENS = pa.schema(
    {"tokens": pa.list_(_INT), "document_id": _TEXT, "document_length": _INT, "token_count": _INT}
)
CHANGES = pa.schema(
    {
        "run": _INT,
        "change": _TEXT,
        "document_id": _TEXT,
        "source_document_id": _TEXT,
        "source_path": _TEXT,
    }
)
# What `Convert` returns: documents and failures together, told apart by `status`.
CONVERTED = pa.unify_schemas([DOCUMENTS, FAILURES])


def embeddings(dimensions: int) -> pa.Schema:
    return pa.schema(
        {"document_id": _TEXT, "hash": _TEXT, "embeddings": pa.list_(pa.float32(), dimensions)}
    )


def to_table(rows: list[Row], schema: pa.Schema) -> pa.Table:
    """In one call, where `Table.from_pylist` makes one for each column."""
    return pa.Table.from_struct_array(pa.array(rows, pa.struct(schema)))


def to_rows(batch: pa.Table, columns: list[str]) -> list[Row]:
    """`batch` may also be Ray's dict of arrays, or a data frame."""
    return (batch if isinstance(batch, pa.Table) else pa.table(batch)).select(columns).to_pylist()
