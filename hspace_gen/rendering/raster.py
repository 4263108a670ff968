"""The default renderer.

For each frame, people are skinned and their shadow map is drawn once, for all cameras. For each camera, the scenery
(kept from the first frame if the camera is still) gets their shadows. Then each person is drawn alone into a layer,
counted, lit and merged by depth. Picture and labels leave the same fragments, and labels are never blended.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import moderngl
import numpy as np
from jaxtyping import Float

from hspace_gen.body.skeleton import BODY_JOINTS
from hspace_gen.geometry.camera import Camera
from hspace_gen.geometry.mesh import Mesh
from hspace_gen.records.frame import Images
from hspace_gen.records.stage import Stage
from hspace_gen.rendering.programs import Inputs, draw_box
from hspace_gen.rendering.resident import ResidentActor, resident_scene
from hspace_gen.rendering.shadows import CONTACT_SIZE, ShadowMap, contact_shade

NEAR, FAR = 0.05, 2000.0
SCENE_SHADOW_SIZE, PEOPLE_SHADOW_SIZE = 3072, 1536
SCENE_SHADOW_MARGIN = 12.0
"""Metres around the people in which the scene casts shadows."""
LAMPS = 4
JITTERS = ((0.125, 0.375), (-0.125, -0.375), (0.375, -0.125), (-0.375, 0.125), (0.0, 0.0))
"""Pixels. A still camera's scenery is the mean of these views; the last one gives its depth."""

Box = tuple[int, int, int, int]


@dataclass(frozen=True)
class _Target:
    textures: tuple[moderngl.Texture, ...]
    framebuffer: moderngl.Framebuffer

    @classmethod
    def of(
        cls, context: moderngl.Context, size: tuple[int, int], *formats: tuple[int, str], depth: bool = False
    ) -> "_Target":
        textures = tuple(context.texture(size, components, dtype=dtype) for components, dtype in formats)
        for texture in textures:
            texture.repeat_x = texture.repeat_y = False
        return cls(textures, context.framebuffer(textures, context.depth_renderbuffer(size) if depth else None))

    def clear(self, box: Box | None = None) -> None:
        self.framebuffer.scissor = box  # type: ignore[assignment]
        self.framebuffer.use()
        self.framebuffer.clear(viewport=box)


def render(context: moderngl.Context, stage: Stage) -> Iterator[tuple[int, int, Images]]:
    """The number of each frame and camera, with what it sees; frame after frame."""
    with context:
        context.gc()
        renderer = _Renderer(context, stage)
    for frame in range(len(stage.times)):
        with context:
            renderer.pose(frame)
        for number, cameras in enumerate(stage.cameras):
            with context:
                images = renderer.view(number, cameras[frame])
            yield frame, number, images


class _Renderer:
    def __init__(self, context: moderngl.Context, stage: Stage) -> None:
        self._context, self._stage = context, stage
        self._scene = resident_scene(context, stage.scene)
        self._actors = [ResidentActor(context, actor) for actor in stage.actors]
        self._surfaces: list[np.ndarray] = []
        self._queries = _queries(context, len(stage.actors))

        size = stage.cameras[0][0].width, stage.cameras[0][0].height
        self._scenery = _Target.of(context, size, (4, "f1"), (4, "f1"), (1, "f4"), depth=True)
        self._layer = _Target.of(context, size, (4, "f1"), (4, "f4"), depth=True)
        self._frame = _Target.of(context, size, (4, "f1"), (4, "f1"), depth=True)
        self._picture = context.framebuffer(self._frame.textures[:1])
        self._spare = _Target.of(context, size, (4, "f1"))

        light = stage.plan.light
        towards_key = np.array(light.towards_key)
        joints = np.concatenate([actor.posed.joints.reshape(-1, 3) for actor in stage.actors])
        context.enable_only(moderngl.DEPTH_TEST)
        context.front_face = "cw"  # rows run down, which mirrors the picture
        scene_shadow = ShadowMap(context, SCENE_SHADOW_SIZE, towards_key, joints, SCENE_SHADOW_MARGIN, reach=100)
        scene_shadow.draw(
            [self._scene if light.ceiling is None else resident_scene(context, _below(stage.scene, light.ceiling))]
        )
        self._people_shadow = ShadowMap(context, PEOPLE_SHADOW_SIZE, towards_key, joints, margin=0.5, reach=0)
        self._contact = context.texture((CONTACT_SIZE, CONTACT_SIZE), 1)
        self._contact.repeat_x = self._contact.repeat_y = False
        self._contact_corner, self._contact_side = (
            joints[:, :2].min(axis=0) - 2,
            np.ptp(joints[:, :2], axis=0).max() + 4,
        )
        lamps = stage.lamps[
            np.argsort(np.linalg.norm(stage.lamps[:, 0] - joints.mean(axis=0), axis=1), kind="stable")[:LAMPS]
        ]
        self._inputs = {
            **light.model_dump(),
            "lamp_count": len(lamps),
            "lamps": np.pad(lamps, ((0, LAMPS - len(lamps)), (0, 0), (0, 0))),
            "scene_shadow": scene_shadow.texture,
            "T_scene_shadow_world": scene_shadow.T_map_world,
            "scene_shadow_texel": scene_shadow.texel,
            "people_shadow": self._people_shadow.texture,
            "T_people_shadow_world": self._people_shadow.T_map_world,
            "contact": self._contact,
            "contact_area": (
                *self._contact_corner,
                1 / self._contact_side,
                np.mean([actor.ground_heights for actor in stage.actors]),
            ),
            **dict(zip(("layer_albedo", "layer_geometry"), self._layer.textures, strict=True)),
            **dict(zip(("frame_picture", "frame_labels"), self._frame.textures, strict=True)),
        }
        still = [number for number, camera in enumerate(stage.plan.cameras) if len(camera.eyes) == 1]
        self._kept_scenery = {number: self._smooth_scenery(stage.cameras[number][0]) for number in still}

    def pose(self, frame: int) -> None:
        self._surfaces = [actor.skin(frame) for actor in self._actors]
        self._context.enable_only(moderngl.DEPTH_TEST)
        self._people_shadow.draw(actor.mesh for actor in self._actors)
        joints = [
            actor.posed.joints[frame, :BODY_JOINTS] - [0, 0, actor.ground_heights[frame]]
            for actor in self._stage.actors
        ]
        self._contact.write(contact_shade(np.concatenate(joints), self._contact_corner, self._contact_side))

    def view(self, number: int, camera: Camera) -> Images:
        context, frame = self._context, self._frame.framebuffer
        inputs = {
            **self._inputs,
            **_camera_inputs(camera),
            **(self._kept_scenery.get(number) or self._draw_scenery(camera)),
        }
        context.enable_only(moderngl.NOTHING)
        self._frame.clear()
        draw_box(context, "background", frame, inputs)

        extents, boxes = np.full((len(self._actors), 4), np.nan), {}
        for person, (actor, surface) in enumerate(zip(self._actors, self._surfaces, strict=True)):
            extents[person], box = _outline(camera, surface)
            if box:
                boxes[person] = box
                self._layer.clear(box)
                context.enable_only(moderngl.DEPTH_TEST)
                actor.mesh.draw("person", inputs)
                draw_box(context, "merge", frame, inputs | {"instance": person + 1}, box)
                context.enable_only(moderngl.NOTHING)
                with self._queries[person]:
                    draw_box(context, "coverage", self._spare.framebuffer, inputs, box)

        moving = number not in self._kept_scenery
        rough: list[Box | None] = [None] if moving else list(boxes.values())
        for box in rough:
            draw_box(context, "smooth", self._spare.framebuffer, inputs | {"everywhere": moving}, box)
        for box in rough:
            draw_box(context, "copy", self._picture, {"source": self._spare.textures[0]}, box)

        picture, labels = (
            np.frombuffer(frame.read(components=4, attachment=n), np.uint8).reshape(camera.height, -1, 4)
            for n in range(2)
        )
        alone = np.array([self._queries[person].samples if person in boxes else 0 for person in range(len(extents))])
        return Images(
            picture[..., :3],
            labels[..., 0].copy(),
            labels[..., 1].copy(),
            labels.view("<u2")[..., 1].copy(),
            alone,
            extents,
        )

    def _draw_scenery(self, camera: Camera, jitter: tuple[float, float] = (0, 0)) -> Inputs:
        self._scenery.clear()
        self._context.enable_only(moderngl.DEPTH_TEST)
        self._scene.draw("scenery", {**self._inputs, **_camera_inputs(camera, jitter)})
        return dict(zip(("scenery_lit", "scenery_shaded", "scenery_depth"), self._scenery.textures, strict=True))

    def _smooth_scenery(self, camera: Camera) -> Inputs:
        context, size = self._context, (camera.width, camera.height)
        mean, depth = _Target.of(context, size, (4, "f1"), (4, "f1")), _Target.of(context, size, (1, "f4"))
        mean.clear()
        for jitter in JITTERS:
            drawn = self._draw_scenery(camera, jitter)
            context.enable_only(moderngl.BLEND)
            context.blend_func = moderngl.ONE, moderngl.ONE
            draw_box(context, "accumulate", mean.framebuffer, {**drawn, "share": 1 / len(JITTERS)})
        context.enable_only(moderngl.NOTHING)
        draw_box(context, "copy", depth.framebuffer, {"source": drawn["scenery_depth"]})
        return dict(zip(drawn, (*mean.textures, *depth.textures), strict=True))


_QUERIES: dict[moderngl.Context, list[moderngl.Query]] = {}


def _queries(context: moderngl.Context, count: int) -> list[moderngl.Query]:
    """moderngl cannot release a query, so they are used again."""
    made = _QUERIES.setdefault(context, [])
    made += [context.query(samples=True) for _ in range(count - len(made))]
    return made


def _camera_inputs(camera: Camera, jitter: tuple[float, float] = (0, 0)) -> Inputs:
    """OpenGL's pixel i has its centre at i + 0.5, where OpenCV's has it at i."""
    width, height = camera.width, camera.height
    clip_of_pixel = np.array(
        [[2 / width, 0, (1 + 2 * jitter[0]) / width - 1], [0, 2 / height, (1 + 2 * jitter[1]) / height - 1]]
    )
    T_clip_camera = np.zeros((4, 4))
    T_clip_camera[:2, :3] = clip_of_pixel @ camera.K
    T_clip_camera[2:, 2:] = [[(FAR + NEAR) / (FAR - NEAR), -2 * FAR * NEAR / (FAR - NEAR)], [1, 0]]
    ray_of_pixel = np.linalg.inv(camera.K @ camera.T_camera_world[:3, :3])
    return {"T_clip_world": T_clip_camera @ camera.T_camera_world, "ray_of_pixel": ray_of_pixel, "eye": camera.eye}


def _outline(camera: Camera, surface: Float[np.ndarray, "vertices 3"]) -> tuple[Float[np.ndarray, "4"], Box | None]:
    """The extent of what projects, and the box of the picture that needs drawing."""
    pixels, size = camera.project(surface).T, np.array([camera.width, camera.height])
    extent = np.r_[np.fmin.reduce(pixels, axis=1), np.fmax.reduce(pixels, axis=1)]
    if np.isnan(extent[0]):
        return extent, None
    if np.isnan(pixels[0]).any():  # a face that crosses the camera's plane can reach anywhere
        return extent, (0, 0, camera.width, camera.height)
    low, high = np.clip(extent[:2] - 2, 0, size).astype(int), np.clip(extent[2:] + 4, 0, size).astype(int)
    return extent, (*low.tolist(), *(high - low).tolist()) if (high > low).all() else None


def _below(scene: Mesh, ceiling: float) -> Mesh:
    """The furniture: what lies wholly under the lamp. Walls and pillars would put the whole room in shade."""
    low = scene.vertices[scene.faces, 2].max(axis=1) < ceiling
    return scene.subset(low | (np.arange(len(low)) == scene.vertices[scene.faces, 2].max(axis=1).argmin()))[0]
