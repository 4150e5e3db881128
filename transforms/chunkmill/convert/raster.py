"""Pictures as pixels, within the limit on their size."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import Image, ImageStat

from chunkmill.convert.builder import Builder

DAMAGE = (OSError, EOFError, SyntaxError)
_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF")


@contextmanager
def opened(data: bytes, out: Builder) -> Iterator[Image.Image]:
    Image.MAX_IMAGE_PIXELS = out.options.max_megapixels * 10**6  # Pillow refuses twice this
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(data), formats=_FORMATS) as file,
        ):
            require(file.width * file.height, out)
            yield file
    except Image.DecompressionBombError:
        require(2 * Image.MAX_IMAGE_PIXELS, out)


def require(pixels: float, out: Builder) -> None:
    out.require(pixels / 1e6, "max_megapixels", "megapixels in one image")


def on_paper(
    picture: Image.Image, size: tuple[int, int], resample: int | None = None
) -> Image.Image:
    """As 8-bit RGB of the given size, with what is transparent made to contrast with the ink."""
    if picture.mode.startswith(("I", "F")):
        picture = picture.convert("F")
        scale = 255 / (float(np.asarray(picture).max()) or 1)
        picture = picture.point(lambda value: value * scale).convert("L")
    if not picture.has_transparency_data:
        grey = picture.mode in ("1", "L")
        return picture.convert("L" if grey else "RGB").resize(size, resample).convert("RGB")
    picture = picture.convert("RGBA").resize(size, resample)
    light = ImageStat.Stat(picture.convert("L"), picture.getchannel("A")).extrema[0][0] > 200
    return Image.alpha_composite(
        Image.new("RGBA", size, "black" if light else "white"), picture
    ).convert("RGB")
