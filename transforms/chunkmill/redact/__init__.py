"""Replace personal data in a `DoclingDocument` with typed placeholders, before it is stored."""

from importlib.util import find_spec
from typing import Any

import msgspec

from chunkmill.convert.options import ConvertOptions
from chunkmill.errors import UsageError


def check(options: ConvertOptions) -> None:
    """Raise `UsageError` if the extra or the model that the options need is missing."""
    if not find_spec("presidio_analyzer"):
        raise UsageError("--redact needs the redact extra: install chunkmill[redact].")
    if options.redact_names:
        from chunkmill.redact import names

        names.load(options.redact_names)


def redact(
    contents: bytes, warnings: list[str], options: ConvertOptions
) -> tuple[bytes, list[str]]:
    """A document's JSON and its warnings, without the personal data in them."""
    from chunkmill.redact.tree import redact_tree

    tree: dict[str, Any] = {"document": msgspec.json.decode(contents), "warnings": list(warnings)}
    redact_tree(tree, options.redact_names)
    return msgspec.json.encode(tree["document"]), tree["warnings"]
