"""A page's text layer as spans: runs of characters with one style and a box."""

import ctypes
import re
from functools import lru_cache

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from chunkmill.convert.pdf import accents, native
from chunkmill.convert.pdf.bidi import RIGHT_TO_LEFT, visual_order
from chunkmill.convert.pdf.page import Edges, Span, Style, turn

SLANTED = 4  # the direction of text that is at no right angle, after 0 to 3 quarter turns
_FIXED_PITCH = 1
_BOLD = re.compile(
    r"(?i:bold|black|heavy|demi(?!l)|-medi(?!um))|[-.](Bd|B$|BI$)|^(CM|SF|EC)\w*BX|^CMB\d"
)
_REGULAR = re.compile(r"(?i)regu|roman|book|light")
_ITALIC = re.compile(r"(?i:ital|oblique)|It$|^(CM|SF|EC)\w*(TI|SL)")
_MONO = re.compile(
    r"(?i)mono(?!type)|courier|consol|menlo|monaco|typewriter|NimbusMon|^\w{2,4}tt\d*$|code(pro)?\b"
)
_BLANK = np.zeros(0x3002, bool)
_BLANK[[code for code in range(0x3001) if chr(code).isspace() and code > 31] + [9, 10, 13]] = True


class TextLayer:
    """The characters of one page, which must stay open while this is in use."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._page = page.get_textpage()
        self._handle = native.address(self._page.raw)
        count = max(self._page.count_chars(), 0)
        codes = np.zeros(count + 1, np.uint16)
        target = codes.ctypes.data_as(ctypes.POINTER(ctypes.c_ushort))
        if count and raw.FPDFText_GetText(self._page, 0, count, target) != count + 1:
            codes = native.values(native.char_code, self._handle, range(count), np.uint32)
        self._codes = np.minimum(codes[:count].astype(np.uint32), 0x10FFFF)
        self._codes[(self._codes == 0xFFFE) | (self._codes == 2)] = ord("-")  # at a line's end
        self.text = _string(self._codes)
        self._composed = np.zeros(0, int)  # the accents that have become part of a letter
        self.unmapped: set[str] = set()  # the fonts without a map to Unicode, once `spans` has run

    def mostly_unmapped(self) -> bool:
        """Whether most characters are in fonts without a map to Unicode."""
        sample = range(0, len(self.text), len(self.text) // 23 + 1)
        return sum(native.char_unmapped(self._handle, at) == 1 for at in sample) > 0.5 * len(sample)

    def spans(self, crop: Edges) -> dict[int, list[Span]]:
        """The spans by direction, each on the page as turned to make it upright."""
        left, bottom, right, top = crop
        width, height = right - left, top - bottom
        at = np.flatnonzero(~_BLANK[np.minimum(self._codes, len(_BLANK) - 1)])
        if not len(at):
            return {}
        boxes = native.records(native.char_box, self._handle, at.tolist(), 4)
        if accents.ACCENT.search(self.text):
            codes = self._codes[at]
            own = accents.compose(codes, boxes)
            self._codes[at] = codes
            self._composed, at, boxes = at[~own], at[own], boxes[:, own]
        x0, y0, x1, y1 = boxes
        x0, y0, x1, y1 = x0 - left, top - y0, x1 - left, top - y1

        # Font, size and baseline belong to the text object, so they are read once for each. A new
        # one that matters starts a word or changes the height.
        starts = np.append(True, (np.diff(at) > 1) | (np.diff(y0) != 0) | (np.diff(y1) != 0))
        objects = native.values(native.char_object, self._handle, at[starts].tolist(), np.uint64)
        changed = np.append(True, objects[1:] != objects[:-1])
        starts[np.flatnonzero(starts)] = changed
        firsts, owner = np.flatnonzero(starts), np.cumsum(starts) - 1
        heads = at[firsts].tolist()
        a, b, c, d, e, f = native.records(native.char_matrix, self._handle, heads, 6)
        scale = native.values(native.char_size, self._handle, heads, np.float32)
        fonts = np.array(list(map(native.object_font, objects[changed].tolist())), np.int64)
        angle = np.arctan2(b * scale, a * scale) / (np.pi / 2)
        direction = np.where(abs(angle - np.rint(angle)) > 0.1, SLANTED, np.rint(angle) % 4).astype(
            int
        )
        size = abs(scale * (a * d - b * c)) / np.maximum(np.hypot(a, b), 1e-9)
        direction, size, fonts = direction[owner], size[owner], fonts[owner]
        falling = (direction == 0) & _vertical(self._codes[at], x1, y1, size)
        direction[falling] = 3  # vertical writing reads like a page turned to the right

        found = {}
        for way in np.flatnonzero(np.bincount(direction)).tolist():
            chosen = np.flatnonzero(direction == way)
            box = turn((x0[chosen], y0[chosen], x1[chosen], y1[chosen]), way, width, height)
            base = turn((e - left, top - f) * 2, way, width, height)[1][owner[chosen]]
            base[falling[chosen] | (way == SLANTED)] = np.inf  # these have no common baseline
            found[way] = self._runs(at[chosen], box, base, size[chosen], fonts[chosen], way)
        return found

    def _runs(
        self,
        at: np.ndarray,
        box: tuple[np.ndarray, ...],
        base: np.ndarray,
        size: np.ndarray,
        font: np.ndarray,
        way: int,
    ) -> list[Span]:
        x0, y0, x1, y1 = box
        # A font's own ascent and descent vary widely. They serve only where the size or baseline
        # cannot be right, as in bitmap fonts.
        size = np.maximum(size, 1e-3)
        if not 0.15 < np.mean((x1 - x0) / size) < 2.5:
            size = np.where(abs(np.log((x1 - x0 + 0.01) / size)) > 1.8, y1 - y0, size)
        size = np.maximum(size, 0.5)
        sound = (base > y0 - size) & (base < y1 + size)
        y0, y1 = np.where(sound, base - 0.8 * size, y0), np.where(sound, base + 0.22 * size, y1)
        codes = self._codes[at]
        spaced = np.append(False, (np.diff(at) > 1) & (self._codes[at[:-1] + 1] != 13))
        if len(self._composed):  # where one stood, only a gap is a space
            stood = np.diff(np.searchsorted(self._composed, at)) > 0
            spaced[1:][stood] = (x0[1:] - x1[:-1] > 0.12 * size[1:])[stood]
        if RIGHT_TO_LEFT.search(self.text):
            order, spaced = visual_order(codes, x0, x1, y1, size, spaced)
            at, codes, x0, y0, x1, y1, size, font = (
                column[order] for column in (at, codes, x0, y0, x1, y1, size, font)
            )
        em = size[1:]
        if way == SLANTED:
            breaks = np.hypot(np.diff(x0), np.diff(y0)) > 2 * em
        else:
            breaks = (x0[1:] - x1[:-1] > 0.4 * em) | (x0[:-1] - x1[1:] > em)
            breaks |= abs(np.diff(y1)) > np.where(sound[1:], 0.15, 0.5) * em
            breaks |= (font[1:] != font[:-1]) | (abs(np.diff(size)) > 0.1 * em)
        firsts = np.flatnonzero(np.append(True, breaks))

        ends = np.cumsum(spaced + 1)
        letters = np.full(ends[-1], 32, np.uint32)
        letters[ends - 1] = codes
        text = _string(letters)
        cuts = [0, *ends[firsts[1:] - 1].tolist(), len(text)]
        return list(
            map(
                Span,
                np.minimum.reduceat(x0, firsts).tolist(),
                np.minimum.reduceat(y0, firsts).tolist(),
                np.maximum.reduceat(x1, firsts).tolist(),
                np.maximum.reduceat(y1, firsts).tolist(),
                map(text.__getitem__, map(slice, cuts, cuts[1:])),
                self._styles(at[firsts], np.maximum.reduceat(size, firsts), font[firsts]),
            )
        )

    def _styles(self, at: np.ndarray, sizes: np.ndarray, fonts: np.ndarray) -> list[Style]:
        rgba = np.zeros((len(at), 4), np.uint32)
        start = rgba.ctypes.data
        for index, to in zip(at.tolist(), range(start, start + rgba.nbytes, 16), strict=True):
            native.char_color(self._handle, index, to, to + 4, to + 8, to + 12)
        colors = ((rgba[:, :3] >> 6) @ (16, 4, 1)).tolist()  # four levels a channel
        keys = list(zip(np.rint(sizes * 10).tolist(), fonts.tolist(), colors, strict=True))
        samples = dict(zip(fonts.tolist(), at.tolist(), strict=True))
        faces = {font: _face(font) for font in samples}
        self.unmapped.update(
            faces[font][0] for font, i in samples.items() if native.char_unmapped(self._handle, i)
        )
        styles = {key: Style(key[0] / 10, *faces[key[1]], key[2]) for key in set(keys)}
        return [styles[key] for key in keys]


def _vertical(codes: np.ndarray, x: np.ndarray, y: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Which glyphs are vertical East Asian text: three or more, each just below the last."""
    if codes.max() < 0x3000 or len(codes) < 3:
        return np.zeros(len(codes), bool)
    down = (abs(np.diff(x)) < 0.6 * size[1:]) & (abs(np.diff(y) - size[1:]) < 0.3 * size[1:])
    middles = down[1:] & down[:-1] & (codes[1:-1] >= 0x3000)
    return np.convolve(middles, np.ones(3)) > 0


def _face(address: int) -> tuple[str, bool, bool, bool]:
    """A font's name, and whether it is bold, italic and of fixed width."""
    font = ctypes.cast(address, raw.FPDF_FONT)
    name = ctypes.create_string_buffer(256)
    raw.FPDFFont_GetBaseFontName(font, name, len(name))
    return _named_face(
        name.value, raw.FPDFFont_GetWeight(font), max(raw.FPDFFont_GetFlags(font), 0)
    )


@lru_cache(1024)
def _named_face(base_name: bytes, weight: int, flags: int) -> tuple[str, bool, bool, bool]:
    name = base_name.decode("latin-1").rpartition("+")[2] or "unnamed"
    bold = bool(_BOLD.search(name)) or (weight >= 600 and not _REGULAR.search(name))
    return name, bold, bool(_ITALIC.search(name)), bool(_MONO.search(name) or flags & _FIXED_PITCH)


def _string(codes: np.ndarray) -> str:
    return codes.tobytes().decode("utf-32-le", "surrogatepass")
