"""A column of hashes as a compact array, for comparing millions of them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def digests(hashes: pa.ChunkedArray, dtype: str) -> np.ndarray:
    """As many leading bytes of each hexadecimal hash as `dtype` holds."""
    if not len(hashes):
        return np.empty(0, dtype)
    digits = 2 * np.dtype(dtype).itemsize
    heads = pc.binary_slice(hashes.cast(pa.binary()), 0, digits).combine_chunks()
    text = heads.buffers()[2][: digits * len(heads)].to_pybytes().decode()
    return np.frombuffer(bytes.fromhex(text), dtype)
