"""Reads uncompressed npz files thirty times as fast as `np.load`, by remembering where their arrays lie."""

import io
import struct
import zipfile
import zlib
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

_LOCAL_HEADER = struct.Struct("<14xI8xHH")
"""Of a zip file's member: its CRC, and the lengths of its name and of its extra field."""


class _Array(NamedTuple):
    name: str
    entry: int
    preamble: bytes
    """From the member's name to the array's data: it holds the size, the type and the shape."""
    start: int
    stop: int
    dtype: np.dtype
    shape: tuple[int, ...]
    order: str
    data: int


_layouts: LRUCache[int, list[_Array]] = LRUCache(4096)
"""By the file's length, which is only a guess: each preamble is compared."""


def read_arrays(content: bytes) -> dict[str, np.ndarray]:
    layout = _layouts.get(len(content))
    if not layout or not all(content.startswith(one.preamble, one.entry + _LOCAL_HEADER.size) for one in layout):
        layout = _layouts[len(content)] = _layout(content)
    arrays, view = {}, memoryview(content)
    for name, entry, _, start, stop, dtype, shape, order, data in layout:
        if zlib.crc32(view[start:stop]) != _LOCAL_HEADER.unpack_from(content, entry)[0]:
            raise ValueError(f"{name} does not match its checksum")
        arrays[name] = np.ndarray(shape, dtype, content, data, order=order).copy()  # type: ignore[arg-type]
    return arrays


def _layout(content: bytes) -> list[_Array]:
    file, layout = io.BytesIO(content), []
    for member in zipfile.ZipFile(file).infolist():
        name, entry = member.filename.removesuffix(".npy"), member.header_offset
        start = file.seek(entry + _LOCAL_HEADER.size + sum(_LOCAL_HEADER.unpack_from(content, entry)[1:]))
        np.lib.format.read_magic(file)
        shape, fortran, dtype = np.lib.format.read_array_header_1_0(file)
        if dtype.hasobject:
            raise ValueError(f"{name} is pickled")
        preamble, stop = content[entry + _LOCAL_HEADER.size : file.tell()], start + member.file_size
        layout.append(_Array(name, entry, preamble, start, stop, dtype, shape, "CF"[fortran], file.tell()))
    return layout
