"""Words in a picture that a document holds: named in a warning, or read by OCR on request."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageOps

from chunkmill.convert import raster, route
from chunkmill.convert.builder import Builder
from chunkmill.convert.pdf import lettering
from chunkmill.document import walk
from chunkmill.errors import DocumentError

if TYPE_CHECKING:
    from chunkmill.convert.office.drawing import Place

_SIDE = 1000  # pixels, at which the type of a page or a screen suits the test for lettering
_ICON = 100  # pixels
_UNREADABLE = (*raster.DAMAGE, *route.DAMAGE, DocumentError)


def examine(load: Callable[[], bytes], place: "Place", cut: Sequence[float] = (0, 0, 0, 0)) -> None:
    """For the picture just added. `cut` is the share cropped off left, top, right and bottom."""
    out, options = place.out, place.out.options
    name = f"Picture {len(out.document.pictures)}" + f" (page {place.page})" * bool(place.page)
    reading = options.ocr_pictures and options.ocr != "off"
    try:
        with raster.opened(load(), out) as file:
            if file.width < _ICON:
                return
            if not reading and max(file.size) > _SIDE:  # a JPEG decodes sooner at a part of it
                file.draft("L", _fitted(file))
            shown = _cropped(file, cut) if any(cut) else file
            ImageOps.exif_transpose(shown, in_place=True)
            grey = raster.on_paper(shown, _fitted(shown), Image.Resampling.BOX).convert("L")
    except _UNREADABLE:
        out.warnings.append(
            f"{name} may have words that were not read: it is a vector graphic, damaged or over"
            " --max-megapixels. Insert it as PNG or JPEG."
        )
        return
    sizes = (grey, grey.reduce(3))  # the second is for a diagram's large type
    if not any(lettering.has_words(np.asarray(each)) for each in sizes if each.width >= _ICON):
        return
    if reading:
        _read(shown, name, place)
    else:
        out.warnings.append(f"{name} has words that were not read. Use --ocr-pictures.")


def _fitted(picture: Image.Image) -> tuple[int, int]:
    scale = min(_SIDE / max(picture.size), 1)
    return max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)


def _cropped(picture: Image.Image, cut: Sequence[float]) -> Image.Image:
    left, top, right, bottom = (min(max(share, 0), 1) for share in cut)
    wide, tall = picture.size
    x, y = round(left * wide), round(top * tall)
    return picture.crop((x, y, max(wide - right * wide, x + 1), max(tall - bottom * tall, y + 1)))


def _read(picture: Image.Image, name: str, place: "Place") -> None:
    """Lay the picture out as a page of its own, and add its text and tables in that order."""
    from chunkmill.convert import image
    from chunkmill.convert.pdf import items

    place.out.expect_pages(1)  # for the time that a scanned page gets
    scanned = Builder("", place.out.options)
    items.write([image.page(picture, 1, scanned)], [], scanned)
    place.out.warnings += (text.replace("Page 1", name) for text in scanned.warnings)
    for item, _ in walk(scanned.document):
        if item.data:
            place.table(item.data.table_cells)
        elif item.text:
            place.text(f"{item.marker or ''} {item.text}".lstrip())
