"""A page's rules, drawings and images."""

import ctypes
from ctypes import c_float, c_int, c_uint
from itertools import pairwise
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from chunkmill.convert.pdf import native
from chunkmill.convert.pdf.page import Edges, Page, Rect, around, turn

THIN = 3.0  # points
_MOST_SEGMENTS = 2000  # a longer path is a drawing, not a table's grid
_PATH, _IMAGE, _FORM = raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM


class Graphics:
    """Adds the graphics of `source` to `page`, which is the crop box turned `turns` times."""

    def __init__(self, source: pdfium.PdfPage, crop: Edges, turns: int, page: Page) -> None:
        self._page = page
        self._shade: tuple[Rect, tuple[int, ...]] | None = None
        left, bottom, right, top = crop
        (e, f), (x, y), (u, v) = (
            turn((px - left, top - py) * 2, turns, right - left, top - bottom)[:2]
            for px, py in ((0, 0), (1, 0), (0, 1))
        )
        matrix = pdfium.PdfMatrix(x - e, y - f, u - e, v - f, e, f)
        self._walk(native.page_object, source.raw, raw.FPDFPage_CountObjects(source), matrix)

    def _walk(self, child: Any, parent: Any, count: int, matrix: pdfium.PdfMatrix) -> None:
        handle = native.address(parent)
        for index in range(count):
            kind = native.object_type(address := child(handle, index))
            if kind not in (_PATH, _IMAGE, _FORM):
                continue
            item = ctypes.cast(address, raw.FPDF_PAGEOBJECT)
            if kind == _FORM:
                inner = _matrix(item).multiply(matrix)
                self._walk(native.form_object, item, raw.FPDFFormObj_CountObjects(item), inner)
                continue
            bounds = c_float(), c_float(), c_float(), c_float()
            raw.FPDFPageObj_GetBounds(item, *bounds)
            left, bottom, right, top = bounds
            box = around(
                matrix.on_point(left.value, bottom.value), matrix.on_point(right.value, top.value)
            )
            if box.x1 < 0 or box.y1 < 0 or box.x0 > self._page.width or box.y0 > self._page.height:
                continue
            if min(box.width, box.height) <= THIN and (
                kind == _PATH or max(box.width, box.height) < 300
            ):
                self._rule(box)
            elif kind == _IMAGE:
                self._page.images.append(box)
            else:
                self._path(item, box, matrix)

    def _rule(self, box: Rect) -> None:
        if box.width > max(box.height, THIN):
            self._page.rules.append(Rect(box.x0, box.y, box.x1, box.y))
        elif box.height > THIN:
            self._page.rules.append(Rect(box.x, box.y0, box.x, box.y1))

    def _path(self, path: Any, box: Rect, matrix: pdfium.PdfMatrix) -> None:
        filled, stroked = c_int(), c_int()
        raw.FPDFPath_GetDrawMode(path, filled, stroked)
        parts = _straight_parts(path, matrix)
        if parts is None:
            self._page.shapes.append(box)
            return
        for points in parts:
            part = around(*points)
            if min(part.width, part.height) <= THIN:
                self._rule(part)
            elif stroked.value or self._shades(path, part):
                for start, end in pairwise([*points, points[0]]):
                    if min((edge := around(start, end)).width, edge.height) < 1:
                        self._rule(edge)

    def _shades(self, path: Any, area: Rect) -> bool:
        """Whether a filled area shows: it is not white, nor inside the last one of its colour."""
        channels = c_uint(), c_uint(), c_uint(), c_uint()
        raw.FPDFPageObj_GetFillColor(path, *channels)
        color = tuple(channel.value for channel in channels)
        if min(color[:3]) > 250 or not color[3] or area.width > 0.95 * self._page.width:
            return False
        if self._shade and self._shade[1] == color and self._shade[0].holds(area):
            return False
        self._shade = area, color
        return True


def _straight_parts(path: Any, matrix: pdfium.PdfMatrix) -> list[list[tuple[float, float]]] | None:
    """The corners of each subpath, or None if the path has a curve or a slanted stroke."""
    count = raw.FPDFPath_CountSegments(path)
    if count > _MOST_SEGMENTS:
        return None
    place = _matrix(path).multiply(matrix).on_point
    xy = (c_float * 2)()
    handle, to = native.address(path), ctypes.addressof(xy)
    parts: list[list[tuple[float, float]]] = []
    for index in range(count):
        kind = native.segment_type(segment := native.path_segment(handle, index))
        if kind == raw.FPDF_SEGMENT_BEZIERTO:
            return None
        native.segment_point(segment, to, to + 4)
        x, y = place(xy[0], xy[1])
        if kind == raw.FPDF_SEGMENT_MOVETO or not parts:
            parts.append([])
        elif min(abs(x - parts[-1][-1][0]), abs(y - parts[-1][-1][1])) > THIN:
            return None
        parts[-1].append((x, y))
    return parts


def _matrix(item: Any) -> pdfium.PdfMatrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(item, matrix)
    return pdfium.PdfMatrix.from_raw(matrix)
