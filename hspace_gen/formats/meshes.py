"""Reads a scan or a scene from any of the mesh formats."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np
import trimesh

from hspace_gen.errors import InputError
from hspace_gen.formats.gltf_document import GltfDocument
from hspace_gen.formats.gltf_meshes import read_gltf_parts
from hspace_gen.formats.reading import READ_AS_GLTF, reading
from hspace_gen.formats.side_files import find_side_file
from hspace_gen.formats.wavefront import from_trimesh, obj_side_file_names, read_obj_parts
from hspace_gen.geometry.mesh import Material, Mesh, join
from hspace_gen.geometry.surface import face_areas

MESH_SUFFIXES = (*READ_AS_GLTF, ".obj", ".ply", ".stl")
_PLY_HEADER_BYTES = 4096


def read_mesh(path: Path, triangle_limit: int, hide: Sequence[str] = ()) -> Mesh:
    """Every visible triangle that has an area, in the file's units and axes.

    `hide` holds patterns over the names of glTF nodes, which take their children with them, or of OBJ materials.
    """
    with reading(path, MESH_SUFFIXES):
        too_many = InputError(f"{path} has more than {triangle_limit:,} triangles.", "Simplify it first.")
        if not hide and _declared_triangles(path) > triangle_limit:
            raise too_many
        parts, triangles, unmatched = [], 0, set(hide)
        for names, part in _parts(path):
            matched = {pattern for pattern in hide if any(fnmatchcase(name, pattern) for name in names.split("/"))}
            unmatched -= matched
            if not matched and part.materials[0].alpha_cutoff <= 1:  # above 1 no texel is left: clear glass
                parts.append(part)
                triangles += len(part.faces)
            if triangles > triangle_limit:
                raise too_many
        if unmatched:
            raise InputError(
                f"{path} has nothing named {min(unmatched)} to hide.", "Check the name; * matches anything."
            )
        if hide and not triangles:
            raise InputError(f"{path} has nothing left to show.", "Narrow the `hide` patterns in its overrides.")
        if not triangles:
            raise InputError(f"{path} holds no triangles.", "A point cloud has to be meshed first.")
        mesh = join(parts)
        mesh, _ = mesh.subset(np.nan_to_num(face_areas(mesh.vertices, mesh.faces), posinf=0) > 0)
        if not len(mesh.faces):
            raise InputError(f"{path} has collapsed: none of its triangles has an area.", "Export it again.")
        for material in mesh.materials:
            material.check(path)
    return replace(mesh, uv=np.nan_to_num(mesh.uv, posinf=0, neginf=0))  # exporters write nan for unmapped corners


def mesh_side_files(path: Path) -> dict[str, Path | None]:
    """The buffers, material libraries and textures that a file names; None for one that is missing."""
    with reading(path, MESH_SUFFIXES):
        match path.suffix.lower():
            case suffix if suffix in READ_AS_GLTF:
                names = GltfDocument(path).side_file_names()
            case ".obj":
                names = obj_side_file_names(path)
            case ".ply":
                with path.open(encoding="utf-8", errors="surrogateescape") as file:
                    names = re.findall(r"^comment TextureFile (.+)$", file.read(_PLY_HEADER_BYTES), re.MULTILINE)
            case _:
                names = []
    return {name: find_side_file(path, name) for name in names}


def encode_ply(mesh: Mesh) -> bytes:
    return trimesh.exchange.ply.export_ply(trimesh.Trimesh(mesh.vertices, mesh.faces, process=False))


def _declared_triangles(path: Path) -> int:
    """At least so many, found without reading the geometry."""
    if path.suffix.lower() in READ_AS_GLTF:
        document = GltfDocument(path)
        meshes = (
            document.json["meshes"][document.nodes[node]["mesh"]]
            for node in document.parents
            if "mesh" in document.nodes[node]
        )
        lists = (
            one.get("indices", one["attributes"].get("POSITION"))
            for mesh in meshes
            for one in mesh["primitives"]
            if one.get("mode", 4) >= 4
        )
        return sum(document.json["accessors"][number]["count"] for number in lists) // 3
    with path.open("rb") as file:
        header = file.read(_PLY_HEADER_BYTES)
        if path.suffix.lower() == ".ply":
            return sum(map(int, re.findall(rb"element face (\d+)", header)))
        if (
            path.suffix.lower() == ".stl"
            and (count := int.from_bytes(header[80:84], "little")) * 50 + 84 == path.stat().st_size
        ):
            return count
        return sum(chunk.count(b"\nf ") + chunk.count(b"endfacet") for chunk in iter(lambda: file.read(2**24), b""))


def _parts(path: Path) -> Iterator[tuple[str, Mesh]]:
    if path.suffix.lower() in READ_AS_GLTF:
        yield from read_gltf_parts(GltfDocument(path))
    elif path.suffix.lower() == ".obj":
        yield from read_obj_parts(path)
    else:
        texture = next((image.read_bytes() for image in mesh_side_files(path).values() if image), None)
        for part in trimesh.load_scene(path, process=False, skip_materials=True).geometry.values():
            if isinstance(part, trimesh.Trimesh):
                yield "", from_trimesh(part, Material(texture=texture))
