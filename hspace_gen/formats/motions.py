"""Reads motion from any of the motion formats."""

from pathlib import Path

import numpy as np

from hspace_gen.errors import InputError
from hspace_gen.formats.acclaim import find_skeleton, read_amc
from hspace_gen.formats.amass import read_amass
from hspace_gen.formats.bvh import read_bvh
from hspace_gen.formats.gltf_document import GltfDocument
from hspace_gen.formats.gltf_motion import read_gltf_captures
from hspace_gen.formats.meshes import mesh_side_files
from hspace_gen.formats.reading import READ_AS_GLTF, reading
from hspace_gen.records.motion import Capture

_READERS = {".bvh": read_bvh, ".amc": read_amc, ".npz": read_amass}
MOTION_SUFFIXES = (*_READERS, *READ_AS_GLTF)


def read_captures(path: Path) -> dict[str, Capture]:
    """The motions of a file by name. The only motion of a file is named ""."""
    with reading(path, MOTION_SUFFIXES):
        reader = _READERS.get(path.suffix.lower())
        captures = {"": reader(path)} if reader else read_gltf_captures(GltfDocument(path))
        if not all(np.isfinite(capture.positions).all() for capture in captures.values()):
            raise ValueError("a joint's position is not a finite number")
    if not captures:
        raise InputError(f"{path} holds no animation.", "Export it again with its animations.")
    return captures if len(captures) > 1 else {"": next(iter(captures.values()))}


def motion_side_files(path: Path) -> dict[str, Path | None]:
    """The files that a motion needs, by the name under which it finds them."""
    with reading(path, MOTION_SUFFIXES):
        if path.suffix.lower() == ".amc":
            return {"skeleton.asf": find_skeleton(path)}
        return mesh_side_files(path) if path.suffix.lower() in READ_AS_GLTF else {}
