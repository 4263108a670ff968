"""Reads the meshes of a glTF file, as its default scene shows them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import DracoPy
import numpy as np

from hspace_gen.formats.gltf_document import GltfDocument, normalised
from hspace_gen.geometry.mesh import Material, Mesh
from hspace_gen.geometry.rotations import rotate

TRIANGLES, STRIP, FAN = 4, 5, 6
BLEND_CUTOFF = 0.5
"""Labels are never blended, so a translucent texel is either there or a hole."""


def read_gltf_parts(document: GltfDocument) -> Iterator[tuple[str, Mesh]]:
    """Each primitive in the world, with the names of the nodes above it. A skinned one takes its nodes' pose."""
    world = document.world_transforms()
    material = cache(lambda index: _material(document, index))
    paths = {-1: ""}
    for index, parent in document.parents.items():
        node = document.nodes[index]
        paths[index] = f"{paths[parent]}/{node.get('name', index)}"
        for primitive in document.json["meshes"][node["mesh"]]["primitives"] if "mesh" in node else []:
            if primitive.get("mode", TRIANGLES) < TRIANGLES:
                continue
            attributes, faces = _geometry(document, primitive)
            look, texture = material(primitive.get("material"))
            colours = normalised(attributes["COLOR_0"])[:, :3] if "COLOR_0" in attributes else None
            mesh = Mesh.of(attributes["POSITION"], faces, _uv(attributes, texture), colours, look)
            if "skin" in node and "JOINTS_0" in attributes:
                yield paths[index], _posed(mesh, attributes, _bones(document, node["skin"], world))
            else:
                yield paths[index], mesh.transformed(world[index])


def _geometry(document: GltfDocument, primitive: dict[str, Any]) -> tuple[dict[str, np.ndarray], np.ndarray]:
    if draco := primitive.get("extensions", {}).get("KHR_draco_mesh_compression"):
        decoded = DracoPy.decode(document.view(draco["bufferView"]))
        found = {
            name: decoded.get_attribute_by_unique_id(number)["data"] for name, number in draco["attributes"].items()
        }
        return found, decoded.faces
    attributes = {name: document.accessor(index) for name, index in primitive["attributes"].items()}
    order = (
        document.accessor(primitive["indices"])[:, 0]
        if "indices" in primitive
        else np.arange(len(attributes["POSITION"]))
    )
    first = np.arange(max(len(order) - 2, 0))
    corners = {
        TRIANGLES: lambda: np.arange(len(order)).reshape(-1, 3),
        STRIP: lambda: np.c_[first, first + 1 + first % 2, first + 2 - first % 2],
        FAN: lambda: np.c_[first + 1, first + 2, 0 * first],
    }
    return attributes, order[corners[primitive.get("mode", TRIANGLES)]()]


def _uv(attributes: dict[str, np.ndarray], texture: dict[str, Any]) -> np.ndarray | None:
    change = texture.get("extensions", {}).get("KHR_texture_transform", {})
    uv = attributes.get(f"TEXCOORD_{change.get('texCoord', texture.get('texCoord', 0))}")
    if uv is None:
        return None
    cosine, sine = np.cos(change.get("rotation", 0)), np.sin(change.get("rotation", 0))
    return (uv[:, :2] * change.get("scale", 1)) @ np.array([[cosine, -sine], [sine, cosine]]) + change.get("offset", 0)


def _bones(document: GltfDocument, index: int, world: dict[int, np.ndarray]) -> np.ndarray:
    skin = document.json["skins"][index]
    bones = np.stack([world[joint] for joint in skin["joints"]])
    if "inverseBindMatrices" in skin:
        return bones @ document.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4).mT
    return bones


def _posed(mesh: Mesh, attributes: dict[str, np.ndarray], bones: np.ndarray) -> Mesh:
    sets = [name.removeprefix("JOINTS") for name in attributes if name.startswith("JOINTS_")]
    joints = np.concatenate([attributes[f"JOINTS{number}"] for number in sets], axis=1)
    weights = np.concatenate([attributes[f"WEIGHTS{number}"] for number in sets], axis=1)
    weights = weights / weights.sum(axis=1, keepdims=True).clip(1e-9)
    moved = rotate(bones[joints, :3, :3], mesh.vertices[:, None]) + bones[joints, :3, 3]
    return replace(mesh, vertices=np.einsum("vk,vkd->vd", weights, moved))


def _material(document: GltfDocument, index: int | None) -> tuple[Material, dict[str, Any]]:
    """The material, and the entry of its colour texture, which says how to read the UVs."""
    if index is None:
        return Material(), {}
    entry = document.json["materials"][index]
    extensions, rough = entry.get("extensions", {}), entry.get("pbrMetallicRoughness", {})
    glossy, specular = (
        extensions.get("KHR_materials_pbrSpecularGlossiness", {}),
        extensions.get("KHR_materials_specular", {}),
    )
    *colour, alpha = glossy.get("diffuseFactor") or rough.get("baseColorFactor", (1.0, 1.0, 1.0, 1.0))
    texture = glossy.get("diffuseTexture") or rough.get("baseColorTexture", {})
    cutoff = {"MASK": entry.get("alphaCutoff", 0.5), "BLEND": BLEND_CUTOFF}.get(entry.get("alphaMode"), 0.0)
    if document.path.suffix.lower() == ".dae" and not alpha:  # Collada's exporters disagree on which end is opaque
        alpha = 1.0
    alpha *= 1 - extensions.get("KHR_materials_transmission", {}).get("transmissionFactor", 0)
    cutoff = cutoff or BLEND_CUTOFF * ("KHR_materials_transmission" in extensions)
    strength = extensions.get("KHR_materials_emissive_strength", {}).get("emissiveStrength", 1.0)
    material = Material(
        emission=tuple(strength * part for part in entry.get("emissiveFactor", (0.0, 0.0, 0.0))),
        emission_map=_image(document, entry.get("emissiveTexture")),
        colour=tuple(colour),
        texture=_image(document, texture),
        alpha_cutoff=min(cutoff / max(alpha, 1e-6), 2.0),
        roughness=1 - glossy.get("glossinessFactor", 1.0) if glossy else rough.get("roughnessFactor", 1.0),
        metallic=0.0 if glossy else rough.get("metallicFactor", 1.0),
        normal_map=_image(document, entry.get("normalTexture")),
        roughness_map=_image(document, rough.get("metallicRoughnessTexture")),
        specular_map=_image(document, specular.get("specularColorTexture") or glossy.get("specularGlossinessTexture")),
    )
    return material, texture


def _image(document: GltfDocument, reference: dict[str, Any] | None) -> bytes | None:
    if not reference:
        return None
    texture = document.json["textures"][reference["index"]]
    image = document.json["images"][texture.get("extensions", {}).get("EXT_texture_webp", texture)["source"]]
    return document.view(image["bufferView"]) if "bufferView" in image else document.resource(image["uri"])
