"""Image files, by OCR. Each page of a TIFF is a page; an animation is its first frame."""

from PIL import Image, ImageOps

from chunkmill.convert import raster
from chunkmill.convert.builder import Builder
from chunkmill.convert.pdf import items, scan
from chunkmill.convert.pdf.page import Page
from chunkmill.errors import DocumentError


def read(data: bytes, out: Builder) -> None:
    if out.options.ocr == "off":
        raise DocumentError("unsupported", "An image can be read only by OCR. Drop --ocr off.")
    pages = []
    try:
        with raster.opened(data, out) as file:
            count = getattr(file, "n_frames", 1) if file.format == "TIFF" else 1
            out.expect_pages(count)
            for index in range(count):
                file.seek(index)
                pages.append(page(file, index + 1, out))
    except raster.DAMAGE:
        if not pages:
            message = "This image is damaged or cut short. Copy or export it again."
            raise DocumentError("corrupt", message) from None
        out.warnings.append(f"Page {len(pages) + 1} is damaged; it and any after it were not read.")
    items.write(pages, [], out)


def page(frame: Image.Image, number: int, out: Builder) -> Page:
    raster.require(frame.width * frame.height, out)
    across, down = (float(dpi) if dpi > 30 else 72 for dpi in frame.info.get("dpi", (72, 72)))
    picture = ImageOps.exif_transpose(frame)
    width, height = picture.width * 72 / across, picture.height * 72 / down
    # A fax's pixels are not square.
    scale = min(max(across, down) / 72, (scan.MOST_PIXELS / (width * height)) ** 0.5)
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    found, fault = scan.read(raster.on_paper(picture, size), number, width, height, out.options)
    if fault:
        out.warnings.append(f"Page {number}: {fault}")
    return found
