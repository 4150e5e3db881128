"""DOC, RTF, PPT and XLS: LibreOffice saves them in today's formats, for our Office readers."""

import importlib
import io
import subprocess
from functools import partial

from chunkmill.convert.builder import Builder
from chunkmill.errors import DocumentError


def _read(extension: str, data: bytes, out: Builder) -> None:
    # Docling runs LibreOffice in a profile of its own, with macros and links turned off.
    from docling.backend.docx.drawingml.utils import convert_to_modern_format, get_libreoffice_cmd

    modern = f"{extension}x"
    if not get_libreoffice_cmd():
        advice = f"Install it and add --retry-failed, or save as .{modern}."
        raise DocumentError("unsupported", f"This format needs LibreOffice. {advice}")
    try:
        saved = convert_to_modern_format(io.BytesIO(data), extension, modern)
    except subprocess.TimeoutExpired:
        raise DocumentError("timeout", f"LibreOffice took too long. Save as .{modern}.") from None
    except (RuntimeError, subprocess.CalledProcessError):
        raise DocumentError(
            "corrupt",
            f"LibreOffice cannot open it: it is damaged or has a password. Save as .{modern}.",
        ) from None
    importlib.import_module(f"chunkmill.convert.office.{modern}").read(saved.getvalue(), out)


doc = partial(_read, "doc")
ppt = partial(_read, "ppt")
xls = partial(_read, "xls")
