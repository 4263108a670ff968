"""Writes a mesh, rigged or not, as a GLB file."""

import json
import struct
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import imageio.v3 as iio
import numpy as np
from jaxtyping import Float

from hspace_gen.body.skeleton import JOINT_NAMES, PARENTS
from hspace_gen.formats.gltf_document import COMPONENT_COUNTS, COMPONENT_TYPES
from hspace_gen.geometry.mesh import Material, Mesh
from hspace_gen.geometry.rotations import Y, affine
from hspace_gen.geometry.surface import seamless_normals
from hspace_gen.records.person import Skin

_SIGNATURES = {b"\x89P": "image/png", b"\xff\xd8": "image/jpeg"}


@dataclass(frozen=True)
class Rig:
    """The body's skeleton in the pose that the mesh is in."""

    joints: Float[np.ndarray, "joints 3"]
    skin: Skin


def encode_glb(mesh: Mesh, rig: Rig | None = None) -> bytes:
    """The mesh's coordinates are written as they are; glTF's viewers take +Y for up."""
    glb = _Builder()
    normals = seamless_normals(mesh.vertices, mesh.faces)
    normals[~normals.any(axis=1)] = Y
    floats = {"POSITION": mesh.vertices, "NORMAL": normals, "TEXCOORD_0": mesh.uv, "COLOR_0": mesh.colours}
    attributes = {name: glb.accessor(values.astype(np.float32)) for name, values in floats.items()}
    node: dict[str, Any] = {"mesh": 0}
    roots = []
    if rig:
        attributes["JOINTS_0"] = glb.accessor(np.where(rig.skin.weights > 0, rig.skin.joints, 0))
        attributes["WEIGHTS_0"] = glb.accessor(rig.skin.weights)
        node["skin"] = glb.skeleton(rig.joints)
        roots.append(0)
    primitives = [
        {
            "attributes": attributes,
            "indices": glb.accessor(mesh.faces[mesh.face_materials == number].astype(np.uint32).reshape(-1, 1)),
            "material": glb.material(mesh.materials[number]),
        }
        for number in np.unique(mesh.face_materials)
    ]
    glb.add("meshes", {"primitives": primitives})
    glb.add("scenes", {"nodes": [*roots, glb.add("nodes", node)]})
    return glb.finish()


class _Builder:
    """Collects entries and their binary data. Each method returns the index of what it added."""

    def __init__(self) -> None:
        self._lists: dict[str, list[Any]] = defaultdict(list)
        self._binary = bytearray()

    def add(self, kind: str, entry: Any) -> int:
        self._lists[kind].append(entry)
        return len(self._lists[kind]) - 1

    def view(self, content: bytes) -> int:
        index = self.add("bufferViews", {"buffer": 0, "byteOffset": len(self._binary), "byteLength": len(content)})
        self._binary += content + bytes(-len(content) % 4)
        return index

    def accessor(self, rows: np.ndarray) -> int:
        entry = {
            "bufferView": self.view(rows.tobytes()),
            "componentType": next(code for code, dtype in COMPONENT_TYPES.items() if rows.dtype == dtype),
            "type": next(name for name, count in COMPONENT_COUNTS.items() if count == rows.shape[1]),
            "count": len(rows),
            "min": rows.min(axis=0).tolist(),
            "max": rows.max(axis=0).tolist(),
        }
        return self.add("accessors", entry)

    def textures(self, **images: bytes | None) -> dict[str, Any]:
        """A reference for each image that exists. Plain glTF allows only PNG and JPEG."""
        references = {}
        for name, image in images.items():
            if image:
                plain = (
                    image
                    if image[:2] in _SIGNATURES
                    else iio.imwrite("<bytes>", iio.imread(image, index=0), extension=".png", compress_level=1)
                )
                source = self.add("images", {"bufferView": self.view(plain), "mimeType": _SIGNATURES[plain[:2]]})
                references[name] = {"index": self.add("textures", {"source": source})}
        return references

    def material(self, material: Material) -> int:
        entry: dict[str, Any] = {
            "doubleSided": True,
            "pbrMetallicRoughness": {
                "baseColorFactor": [*material.colour, 1.0],
                "metallicFactor": material.metallic,
                "roughnessFactor": material.roughness,
                **self.textures(baseColorTexture=material.texture, metallicRoughnessTexture=material.roughness_map),
            },
            "emissiveFactor": np.clip(material.emission, 0, 1).tolist(),
            **self.textures(normalTexture=material.normal_map, emissiveTexture=material.emission_map),
        }
        if material.alpha_cutoff:
            entry |= {"alphaMode": "MASK", "alphaCutoff": material.alpha_cutoff}
        if material.specular_map:
            entry["extensions"] = {"KHR_materials_specular": self.textures(specularColorTexture=material.specular_map)}
            self._lists["extensionsUsed"] = ["KHR_materials_specular"]
        return self.add("materials", entry)

    def skeleton(self, joints: Float[np.ndarray, "joints 3"]) -> int:
        """Adds the joints as the first nodes."""
        for joint, (name, parent) in enumerate(zip(JOINT_NAMES, PARENTS, strict=True)):
            children = np.flatnonzero(joint == PARENTS).tolist()
            offset = joints[joint] - (joints[parent] if parent >= 0 else 0)
            self.add(
                "nodes", {"name": name, "translation": offset.tolist()} | ({"children": children} if children else {})
            )
        inverses = affine(np.eye(3), -joints).mT.reshape(-1, 16).astype(np.float32)
        return self.add("skins", {"joints": list(range(len(joints))), "inverseBindMatrices": self.accessor(inverses)})

    def finish(self) -> bytes:
        self.add("buffers", {"byteLength": len(self._binary)})
        text = json.dumps({"asset": {"version": "2.0", "generator": "hspace-gen"}, "scene": 0, **self._lists}).encode()
        text += b" " * (-len(text) % 4)
        chunks = (
            struct.pack("<I4s", len(text), b"JSON")
            + text
            + struct.pack("<I4s", len(self._binary), b"BIN")
            + self._binary
        )
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
