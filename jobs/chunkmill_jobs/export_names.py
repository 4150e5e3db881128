"""A file name for each document that is safe and its own on any file system."""

import re
import unicodedata
from collections import Counter

from chunkmill.rows import sha256

SUFFIX = ".chunks.jsonl"
_LONGEST_NAME, _LONGEST_PATH = 200, 700  # bytes, which leaves room for a mark and the suffix
# Characters that Windows or a URL takes for syntax, names that Windows or a walk upwards
# reserves, and a folder's name that could be one of our files'.
_UNSAFE = re.compile(
    r'[\0-\x1f\x7f\\:*?"<>|]|[. ]\Z|\A\Z|\A(?=(con|prn|aux|nul|com\d|lpt\d)(\.|\Z))'
    r"|\.(?=chunks\.jsonl\Z)|\A\.(?=chunkmill-export)",
    re.IGNORECASE,
)


def folded(name: str) -> str:
    """Equal for the names that some file system takes for the same."""
    return unicodedata.normalize("NFD", name).casefold()


def file_names(paths: list[str]) -> dict[str, str]:
    """`PATH.chunks.jsonl`. A name that had to change, or that clashes, also gets a hash."""
    names = {path: name if (name := _safe(path)) == path else _marked(name, path) for path in paths}
    while True:
        uses = Counter(map(folded, names.values()))
        if len(uses) == len(names):
            return {path: name + SUFFIX for path, name in names.items()}
        names |= {p: _marked(name, p) for p, name in names.items() if uses[folded(name)] > 1}


def _safe(path: str) -> str:
    cut = (part.encode()[:_LONGEST_NAME].decode(errors="ignore") for part in path.split("/"))
    parts = [_UNSAFE.sub("_", part) for part in cut]
    name = "/".join(parts)
    return name if len(name.encode()) <= _LONGEST_PATH else parts[-1]


def _marked(name: str, path: str) -> str:
    return f"{name}~{sha256(path)[:12]}"
