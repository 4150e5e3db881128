"""Draw a chunk's boxes on the pages of its source."""

import io
import math
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageDraw, ImageOps

from chunkmill.convert import archive
from chunkmill.convert.detect import detect
from chunkmill.convert.options import ConvertOptions
from chunkmill.document import decode
from chunkmill.errors import DocumentError, UsageError
from chunkmill.rows import Row, sha256
from chunkmill_jobs import listing
from chunkmill_jobs.errors import refusing
from chunkmill_jobs.options import ShowOptions
from chunkmill_jobs.store import Store

_PAGE_PIXELS, _MOST_PIXELS, _LONGEST_SIDE = 2e6, 40e6, 8000
_GAP, _MARGIN = 16, 3  # pixels between pages, and around a box
_FILL, _LINE, _BACKGROUND = (255, 200, 0, 56), (214, 40, 40, 255), "#808080"

Pixels = tuple[int, int]


def draw(chunk: Row, contents: str, target: Path, options: ShowOptions) -> Path:
    """Write one picture of all the chunk's pages. `contents` is its stored document."""
    if target.suffix.lower() not in (".png", ".jpg", ".jpeg", ".webp"):
        raise UsageError("--image takes a file name that ends in .png, .jpg or .webp.")
    boxes = defaultdict(set)
    for place in chunk["provenance"]:
        if place["page"] and place["bbox"]:
            boxes[place["page"]].add(tuple(place["bbox"]))
    pageless = f"{chunk['source_path']} has no page images: --image is for PDFs and image files."
    if not boxes:
        raise UsageError(pageless)
    pages = decode(contents).pages
    sizes = {number: pages[number].size for number in sorted(boxes)}
    area, pixels = min(_PAGE_PIXELS, _MOST_PIXELS / len(sizes)), {}
    for number, size in sizes.items():
        across, down = max(size.width, 1), max(size.height, 1)
        scale = min((area / (across * down)) ** 0.5, _LONGEST_SIDE / max(across, down))
        pixels[number] = math.ceil(across * scale), math.ceil(down * scale)
    unlocked = {"password": options.password, "max_unpacked_mb": sys.maxsize}  # one member is read
    reading = ConvertOptions.model_validate(unlocked)
    try:
        data = _fetch(chunk, target, options, reading)
        kind = detect(chunk["filename"], data)
        if kind not in ("pdf", "image"):
            raise UsageError(pageless)
        pictures = list(_pdf(data, pixels, reading) if kind == "pdf" else _frames(data, pixels))
    except DocumentError as error:
        raise UsageError(f"{chunk['source_path']}: {error}") from None
    for (number, size), picture in zip(sizes.items(), pictures, strict=True):
        pen, scale = ImageDraw.Draw(picture, "RGBA"), picture.width / max(size.width, 1)
        for box in boxes[number]:
            (left, right), (top, bottom) = (sorted(v * scale for v in box[i::2]) for i in (0, 1))
            edges = left - _MARGIN, top - _MARGIN, right + _MARGIN, bottom + _MARGIN
            pen.rectangle(edges, _FILL, _LINE, width=2)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        _sheet(pictures).save(target)
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot write {target}: {error}.") from None
    return target


@refusing()
def _fetch(chunk: Row, target: Path, options: ShowOptions, reading: ConvertOptions) -> bytes:
    """The source's bytes, if they are still those that the chunk was made from."""
    url = options.source or archive.outermost(chunk["source_uri"])
    store, name = Store(url, options.input_options, options.store_timeout).split()
    if not (file := listing.describe(store, name)):
        raise UsageError(f"Cannot find {store.uri(name)}. Name a copy of it with --source.")
    if store.local and target.exists() and target.samefile(store.path(name)):
        raise UsageError(f"{target} is the source itself. Choose another name for --image.")
    path = chunk["source_path"]
    if path == archive.outermost(path) or not archive.is_archive(name):
        data: bytes | DocumentError | None = store.read(name)
    else:
        with store.open(name, file.size) as packed:
            data = archive.member(path, packed, reading)
    if isinstance(data, DocumentError):
        raise data
    if data is None or sha256(data) != chunk["document_hash"]:
        advice = "Rerun the job, or name a copy of the original with --source."
        raise UsageError(f"{store.uri(name)} is not what the chunk was made from. {advice}")
    return data


def _pdf(data: bytes, pixels: dict[int, Pixels], reading: ConvertOptions) -> Iterator[Image.Image]:
    from chunkmill.convert.pdf.source import open_pdf

    pdf = open_pdf(data, reading)
    for number, (width, _) in pixels.items():
        page = pdf[number - 1]
        yield page.render(scale=width / page.get_width()).to_pil().convert("RGB")


def _frames(data: bytes, pixels: dict[int, Pixels]) -> Iterator[Image.Image]:
    from chunkmill.convert.raster import on_paper

    with Image.open(io.BytesIO(data)) as file:
        for number, size in pixels.items():
            file.seek(number - 1)
            yield on_paper(ImageOps.exif_transpose(file), size)


def _sheet(pictures: list[Image.Image]) -> Image.Image:
    """The pages in rows, left to right."""
    across = math.ceil(len(pictures) ** 0.5)
    down = math.ceil(len(pictures) / across)
    width, height = (max(picture.size[i] for picture in pictures) + _GAP for i in (0, 1))
    sheet = Image.new("RGB", (across * width - _GAP, down * height - _GAP), _BACKGROUND)
    for at, picture in enumerate(pictures):
        sheet.paste(picture, (at % across * width, at // across * height))
    return sheet
