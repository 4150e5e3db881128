"""The pdfium functions that are called for each character or object, bound to take addresses.

pypdfium2's own bindings build a pointer object for each result and release the GIL in each call,
which costs several times what these functions do.
"""

import ctypes
from collections import deque
from collections.abc import Callable
from ctypes import c_double, c_int, c_uint, c_void_p
from itertools import repeat
from typing import Any

import numpy as np
from pypdfium2 import raw


def address(pointer: Any) -> int:
    return ctypes.cast(pointer, c_void_p).value or 0


def _bind(function: Any, result: Any, *arguments: Any) -> Callable[..., Any]:
    return ctypes.PYFUNCTYPE(result, *arguments)(address(function))


_P = c_void_p
char_box = _bind(raw.FPDFText_GetLooseCharBox, c_int, _P, c_int, _P)
char_code = _bind(raw.FPDFText_GetUnicode, c_uint, _P, c_int)
char_color = _bind(raw.FPDFText_GetFillColor, c_int, _P, c_int, _P, _P, _P, _P)
char_matrix = _bind(raw.FPDFText_GetMatrix, c_int, _P, c_int, _P)
char_object = _bind(raw.FPDFText_GetTextObject, ctypes.c_size_t, _P, c_int)
char_size = _bind(raw.FPDFText_GetFontSize, c_double, _P, c_int)
char_unmapped = _bind(raw.FPDFText_HasUnicodeMapError, c_int, _P, c_int)
object_font = _bind(raw.FPDFTextObj_GetFont, ctypes.c_size_t, _P)
object_type = _bind(raw.FPDFPageObj_GetType, c_int, _P)
page_object = _bind(raw.FPDFPage_GetObject, _P, _P, c_int)
form_object = _bind(raw.FPDFFormObj_GetObject, _P, _P, ctypes.c_ulong)
path_segment = _bind(raw.FPDFPath_GetPathSegment, _P, _P, c_int)
segment_point = _bind(raw.FPDFPathSegment_GetPoint, c_int, _P, _P, _P)
segment_type = _bind(raw.FPDFPathSegment_GetType, c_int, _P)


def values(function: Callable[..., Any], handle: int, indices: Any, dtype: Any) -> np.ndarray:
    """The result of `function(handle, index)` for each index."""
    return np.fromiter(map(function, repeat(handle), indices), dtype, len(indices))


def records(function: Callable[..., Any], handle: int, indices: Any, floats: int) -> np.ndarray:
    """The struct that `function(handle, index, out)` fills for each index, a row for each field."""
    out = np.zeros((len(indices), floats), np.float32)
    targets = range(out.ctypes.data, out.ctypes.data + out.nbytes, 4 * floats)
    deque(map(function, repeat(handle), indices, targets), maxlen=0)
    out[~np.isfinite(out)] = 0
    return out.T
