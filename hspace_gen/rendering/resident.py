"""Meshes and textures that stay on the device."""

from functools import lru_cache

import moderngl
import numpy as np
from jaxtyping import Float, UInt8

from hspace_gen.geometry.mesh import Material, Mesh
from hspace_gen.geometry.surface import seamless_normals, vertex_normals
from hspace_gen.records.stage import Actor
from hspace_gen.rendering.programs import Inputs, bind, program

KEPT_TEXTURES = 96
_SRGB8_ALPHA8 = 0x8C43


@lru_cache(KEPT_TEXTURES)
def _texture(context: moderngl.Context, encoded: bytes | None) -> moderngl.Texture:
    texels = Material(texture=encoded).texels()
    texture = context.texture(texels.shape[1::-1], 4, np.ascontiguousarray(texels), internal_format=_SRGB8_ALPHA8)
    texture.build_mipmaps()
    return texture


class ResidentMesh:
    """A mesh in the world, drawn one material at a time."""

    def __init__(
        self, context: moderngl.Context, mesh: Mesh, normals: np.ndarray, parts: UInt8[np.ndarray, "vertices"]
    ) -> None:
        self._context = context
        order = np.argsort(mesh.face_materials, kind="stable")
        self._indices = context.buffer(np.ascontiguousarray(mesh.faces[order], np.uint32))
        self.geometry = context.buffer(np.c_[mesh.vertices, normals].astype(np.float32))
        self._looks = context.buffer(np.c_[mesh.uv, mesh.colours, parts].astype(np.float32))
        counts = 3 * np.bincount(mesh.face_materials, minlength=len(mesh.materials))
        self._batches = [
            (material, _texture(context, material.texture), int(first), int(count))
            for material, first, count in zip(mesh.materials, np.cumsum(counts) - counts, counts, strict=True)
            if count
        ]
        self._arrays: dict[moderngl.Program, moderngl.VertexArray] = {}

    def draw(self, fragment: str, inputs: Inputs) -> None:
        for material, texture, first, count in self._batches:
            shader = program(self._context, "mesh", fragment, material.alpha_cutoff > 0)
            if shader not in self._arrays:
                layout = [
                    (self.geometry, "3f 3f", "position", "normal"),
                    (self._looks, "2f 3f 1f", "uv", "colour", "part"),
                ]
                self._arrays[shader] = self._context.vertex_array(shader, layout, self._indices, skip_errors=True)
            bind(
                shader,
                {
                    "colour_map": texture,
                    "colour_factor": material.colour,
                    "alpha_cutoff": material.alpha_cutoff,
                    **inputs,
                },
            )
            self._arrays[shader].render(vertices=count, first=first)


def resident_scene(context: moderngl.Context, scene: Mesh) -> ResidentMesh:
    return ResidentMesh(
        context, scene, vertex_normals(scene.vertices, scene.faces), np.zeros(len(scene.vertices), np.uint8)
    )


class ResidentActor:
    """A person who is skinned on the device."""

    def __init__(self, context: moderngl.Context, actor: Actor) -> None:
        mesh, source, parts = _with_parts_on_last_corners(actor.mesh, actor.face_parts)
        normals = seamless_normals(actor.mesh.vertices, actor.mesh.faces)[source]
        self.mesh = ResidentMesh(context, mesh, normals, parts)
        self._actor, self._source = actor, source
        self._rest = context.buffer(mesh.vertices.astype(np.float32))
        layout = [
            (self._rest, "3f", "rest_position"),
            (context.buffer(normals.astype(np.float32)), "3f", "rest_normal"),
            (context.buffer(actor.skin.joints[source]), "4u1", "joints"),
            (context.buffer(actor.skin.weights[source]), "4f", "weights"),
        ]
        self._skinning = context.vertex_array(program(context, "skin", None), layout)

    def skin(self, frame: int) -> Float[np.ndarray, "vertices 3"]:
        """Pose the mesh, and return where its vertices went."""
        if self._actor.corrections:
            self._rest.write(
                (self._actor.mesh.vertices + self._actor.corrections(frame))[self._source].astype(np.float32)
            )
        bind(self._skinning.program, {"bones": self._actor.posed.bones[frame]})
        self._skinning.transform(self.mesh.geometry, moderngl.POINTS)
        return np.frombuffer(self.mesh.geometry.read(), np.float32).reshape(-1, 6)[:, :3].astype(float)


def _with_parts_on_last_corners(mesh: Mesh, face_parts: np.ndarray) -> tuple[Mesh, np.ndarray, np.ndarray]:
    """OpenGL takes a flat value from a face's last corner, so a vertex is doubled where it is that for two parts.

    Returns the mesh, each of its vertices' old index, and their parts.
    """
    parts = np.zeros(len(mesh.vertices), np.uint8)
    parts[mesh.faces[:, 2]] = face_parts
    clashing = np.flatnonzero(parts[mesh.faces[:, 2]] != face_parts)
    source, faces = np.r_[np.arange(len(parts)), mesh.faces[clashing, 2]], mesh.faces.copy()
    faces[clashing, 2] = len(parts) + np.arange(len(clashing))
    doubled = Mesh(
        mesh.vertices[source], faces, mesh.uv[source], mesh.colours[source], mesh.face_materials, mesh.materials
    )
    return doubled, source, np.r_[parts, face_parts[clashing]]
