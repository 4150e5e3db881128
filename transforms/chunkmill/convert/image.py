"""Image files, by OCR. Each page of a TIFF is a page; an animation is its first frame."""

import io
import warnings

import numpy as np
from PIL import Image, ImageOps, ImageStat

from chunkmill.convert.builder import Builder
from chunkmill.convert.pdf import items, scan
from chunkmill.convert.pdf.page import Page
from chunkmill.errors import DocumentError

_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF")


def read(data: bytes, out: Builder) -> None:
    if out.options.ocr == "off":
        raise DocumentError("unsupported", "An image can be read only by OCR. Drop --ocr off.")
    Image.MAX_IMAGE_PIXELS = out.options.max_megapixels * 10**6  # Pillow refuses twice this
    pages = []
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(data), formats=_FORMATS) as file,
        ):
            count = getattr(file, "n_frames", 1) if file.format == "TIFF" else 1
            out.expect_pages(count)
            for index in range(count):
                file.seek(index)
                pages.append(_page(file, index + 1, out))
    except Image.DecompressionBombError:
        _require(2 * Image.MAX_IMAGE_PIXELS, out)
    except (OSError, EOFError, SyntaxError):
        if not pages:
            message = "This image is damaged or cut short. Copy or export it again."
            raise DocumentError("corrupt", message) from None
        out.warnings.append(f"Page {len(pages) + 1} is damaged; it and any after it were not read.")
    items.write(pages, [], out)


def _require(pixels: float, out: Builder) -> None:
    out.require(pixels / 1e6, "max_megapixels", "megapixels in one image")


def _page(frame: Image.Image, number: int, out: Builder) -> Page:
    _require(frame.width * frame.height, out)
    across, down = (float(dpi) if dpi > 30 else 72 for dpi in frame.info.get("dpi", (72, 72)))
    picture = ImageOps.exif_transpose(frame)
    width, height = picture.width * 72 / across, picture.height * 72 / down
    # A fax's pixels are not square.
    scale = min(max(across, down) / 72, (scan.MOST_PIXELS / (width * height)) ** 0.5)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    page, fault = scan.read(on_paper(picture, size), number, width, height, out.options)
    if fault:
        out.warnings.append(f"Page {number}: {fault}")
    return page


def on_paper(picture: Image.Image, size: tuple[int, int]) -> Image.Image:
    """As 8-bit RGB of the given size, with what is transparent made to contrast with the ink."""
    if picture.mode.startswith(("I", "F")):
        picture = picture.convert("F")
        scale = 255 / (float(np.asarray(picture).max()) or 1)
        picture = picture.point(lambda value: value * scale).convert("L")
    if not picture.has_transparency_data:
        grey = picture.mode in ("1", "L")
        return picture.convert("L" if grey else "RGB").resize(size).convert("RGB")
    picture = picture.convert("RGBA").resize(size)
    light = ImageStat.Stat(picture.convert("L"), picture.getchannel("A")).extrema[0][0] > 200
    return Image.alpha_composite(
        Image.new("RGBA", size, "black" if light else "white"), picture
    ).convert("RGB")
