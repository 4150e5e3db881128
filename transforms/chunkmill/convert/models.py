"""The `layout` and `vlm` PDF routes."""

import shutil

from chunkmill.convert.options import ConvertOptions
from chunkmill.errors import UsageError


def check(options: ConvertOptions) -> None:
    """Raise `UsageError` if the options need an extra, model or program that is missing."""
    if options.ocr == "tesseract" and not shutil.which("tesseract"):
        raise UsageError("--ocr tesseract needs the tesseract program. Install it.")
