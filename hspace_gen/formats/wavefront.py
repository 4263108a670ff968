"""OBJ files: trimesh reads the geometry, and the materials are read here so that no texture goes missing unnoticed."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import trimesh

from hspace_gen.formats.side_files import find_side_file
from hspace_gen.formats.text import read_text
from hspace_gen.geometry.mesh import GAMMA, Material, Mesh

_MAPS = {
    "map_kd": "texture",
    "map_ks": "specular_map",
    "norm": "normal_map",
    "map_kn": "normal_map",
    "map_bump": "normal_map",
    "bump": "normal_map",
}
_MAP_OPTIONS = re.compile(r"^(-[a-z]+(\s+(-?[\d.]+|on|off)(?=\s))+\s+)*")


def obj_side_file_names(path: Path) -> list[str]:
    libraries = _libraries(read_text(path))
    statements = _statements(path, libraries)
    return libraries + [value for key, value in statements if key in _MAPS]


def read_obj_parts(path: Path) -> Iterator[tuple[str, Mesh]]:
    """The faces of each material, with its name."""
    text = read_text(path)
    materials = _materials(path, _libraries(text))
    # trimesh keeps a material's name only if a library defines it, so it gets a library of bare names.
    names = sorted(set(re.findall(r"^[ \t]*usemtl[ \t]+(.+?)\s*$", text, re.MULTILINE)))
    library = {"names": "".join(f"newmtl m{number}\n" for number in range(len(names))).encode()}
    text = re.sub(r"^[ \t]*mtllib.*$", "", text, flags=re.MULTILINE)
    text = re.sub(
        r"^[ \t]*usemtl[ \t]+(.+?)[ \t]*$", lambda use: f"usemtl m{names.index(use[1])}", text, flags=re.MULTILINE
    )
    scene = trimesh.load_scene(
        io.StringIO(f"mtllib names\n{text}"), "obj", resolver=trimesh.resolvers.ZipResolver(library), process=False
    )
    for part in scene.geometry.values():
        if isinstance(part, trimesh.Trimesh):
            alias = getattr(getattr(part.visual, "material", None), "name", None)
            name = next((name for number, name in enumerate(names) if alias == f"m{number}"), "")
            yield name, from_trimesh(part, materials.get(name, Material()))


def from_trimesh(part: trimesh.Trimesh, material: Material) -> Mesh:
    visual = part.visual
    uv = getattr(visual, "uv", None)
    painted = isinstance(visual, trimesh.visual.ColorVisuals) and visual.defined
    colours = (visual.vertex_colors[:, :3] / 255) ** GAMMA if painted else None  # type: ignore[union-attr]
    return Mesh.of(part.vertices, part.faces, None if uv is None else uv * [1, -1] + [0, 1], colours, material)


def _libraries(text: str) -> list[str]:
    lines = re.findall(r"^[ \t]*mtllib[ \t]+(.+?)\s*$", text, re.MULTILINE)
    return [name for line in lines for name in re.split(r"(?i)(?<=\.mtl)\s+", line)]


def _statements(path: Path, libraries: list[str]) -> Iterator[tuple[str, str]]:
    for library in filter(None, (find_side_file(path, name) for name in libraries)):
        for key, value in re.findall(r"^[ \t]*(\w+)[ \t]+(.+?)\s*$", read_text(library), re.MULTILINE):
            if key.lower() in _MAPS:  # beside the library, or else beside the OBJ file
                value = "/".join([*library.relative_to(path.parent).parts[:-1], _MAP_OPTIONS.sub("", value)])
            yield key.lower(), value


def _materials(path: Path, libraries: list[str]) -> dict[str, Material]:
    materials: dict[str, Material] = {}
    name = ""
    for key, value in _statements(path, libraries):
        name = value if key == "newmtl" else name
        material = materials.get(name, Material())
        if key == "kd":
            material = replace(material, colour=tuple(float(part) for part in (value.split() * 3)[:3]))
        elif key == "ke":
            material = replace(material, emission=tuple(float(part) for part in (value.split() * 3)[:3]))
        elif key == "d":
            material = replace(material, alpha_cutoff=2.0 * (float(value) < 0.5))
        elif (
            key in _MAPS
            and (image := find_side_file(path, value))
            and not (key.endswith("bump") and _is_heights(image))
        ):
            material = replace(material, **{_MAPS[key]: image.read_bytes()})  # type: ignore[arg-type]
        materials[name] = material
    # Exporters leave any grey in Kd beside a texture, and mean the texture alone.
    return {name: replace(m, colour=(1.0, 1.0, 1.0)) if m.texture else m for name, m in materials.items()}


def _is_heights(image: Path) -> bool:
    """Exporters put both normal maps and grey maps of heights under `bump`."""
    heights = Material(texture=image.read_bytes())
    heights.check(image)
    return bool(np.ptp(heights.texels()[::8, ::8, :3], axis=2).max() < 16)
