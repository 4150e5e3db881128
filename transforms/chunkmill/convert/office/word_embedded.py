"""Files that a Word document includes whole (`altChunk`), as report generators write them."""

import importlib

from chunkmill.convert.mail import mime
from chunkmill.convert.office import docx
from chunkmill.convert.office.package import Part

_MAX_DEPTH = 3  # a zip archive can be made to contain itself
_READERS = {"html": "html", "htm": "html", "xhtml": "html", "txt": "text"}


def add_embedded(part: Part, depth: int) -> None:
    out, data, kind = part.package.out, part.data(), part.name.rpartition(".")[2]
    if kind in ("mht", "mhtml") and (page := mime.parse(data).get_body(("html",))):
        data, kind = mime.text(page).encode("utf-8-sig"), "html"
    if data.startswith(b"PK") and depth <= _MAX_DEPTH:
        docx.read(data, out, depth)
    elif reader := _READERS.get(kind):
        importlib.import_module(f"chunkmill.convert.{reader}").read(data, out)
    else:
        out.warnings.append(f"The included file {part.name} was not read. Save it again in Word.")
