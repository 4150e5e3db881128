"""Rows of the tables: their ids, hashes and source columns."""

import hashlib
import posixpath
from collections import Counter
from datetime import UTC, datetime
from typing import Any

from chunkmill.convert.archive import outermost
from chunkmill.convert.route import Converted
from chunkmill.errors import DocumentError

Row = dict[str, Any]
SOURCE_COLUMNS = ("source_uri", "source_path", "filename", "ext", "document_hash")


def sha256(data: bytes | str) -> str:
    return hashlib.sha256(data.encode() if isinstance(data, str) else data).hexdigest()


def document_row(path: str, uri: str, data: bytes, converted: Converted, seconds: float) -> Row:
    contents = converted.contents.decode()
    return {
        "document_id": sha256(path),
        "source_uri": uri,
        "source_path": path,
        "filename": posixpath.basename(path),
        "ext": posixpath.splitext(path)[1][1:].lower(),
        "document_hash": sha256(data),
        "source_filename": posixpath.basename(outermost(path)),
        "contents": contents,
        "status": "partial" if converted.warnings else "ok",
        "warnings": converted.warnings,
        "num_chunks": None,
        "hash": sha256(converted.contents),
        "size": len(contents),
        "date_acquired": datetime.now(UTC).isoformat(),
        "num_pages": converted.num_pages,
        "num_tables": converted.num_tables,
        "num_doc_elements": converted.num_doc_elements,
        "document_convert_time": seconds,
    }


def failure_row(path: str, uri: str, stage: str, error: DocumentError) -> Row:
    return {
        "source_uri": uri,
        "source_path": path,
        "status": "failed",
        "stage": stage,
        "reason": error.reason,
        "message": error.message.encode(errors="replace").decode(),  # it may quote anything
    }


def chunk_rows(document: Row, chunks: list[Row]) -> list[Row]:
    """Complete, in place, what the engine made of a document's row."""
    source = {column: document[column] for column in SOURCE_COLUMNS}
    source["source_document_id"] = document_id = document["document_id"]
    seen: Counter[str] = Counter()
    for index, chunk in enumerate(chunks):
        digest = sha256(chunk["contents"])
        places = chunk["provenance"]
        paged: Row = next((place for place in places if place["page"] is not None), {})
        chunk.update(
            source,
            document_id=sha256(f"{document_id}:{digest}:{seen[digest]}"),
            chunk_index=index,
            hash=digest,
            doc_jsonpath=places[0]["item"] if places else None,
            page_number=paged.get("page"),
            bbox=paged.get("bbox"),
        )
        seen[digest] += 1
    return chunks
