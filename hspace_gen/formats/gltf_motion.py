"""Reads the animations of a glTF file."""

from typing import Any

import numpy as np
from scipy.interpolate import CubicHermiteSpline, make_interp_spline
from scipy.spatial.transform import Rotation, Slerp

from hspace_gen.formats.gltf_document import GltfDocument
from hspace_gen.formats.skeletons import require_short
from hspace_gen.geometry.rotations import frame
from hspace_gen.records.motion import CLIP_FPS, Capture


def read_gltf_captures(document: GltfDocument) -> dict[str, Capture]:
    """Each animation by name, on the tree of the scene's nodes."""
    nodes = list(document.parents)
    names = ("", *(document.nodes[node].get("name", f"node{node}") for node in nodes))
    place = {node: index for index, node in enumerate([-1, *nodes])}
    parents = np.array([-1, *(place[document.parents[node]] for node in nodes)])

    def world(animated: dict[int, dict[str, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
        T = np.stack(np.broadcast_arrays(np.eye(4), *document.world_transforms(animated).values()), axis=-3)
        return T[..., :3, 3], frame(T[..., :3, 0], T[..., :3, 1])

    rest, rest_rotations = world({})
    captures = {}
    for number, animation in enumerate(document.json.get("animations", [])):
        if animated := _sample(document, animation):
            positions, rotations = world(animated)
            name = animation.get("name", str(number))
            name = f"{name}-{number}" if name in captures else name
            captures[name] = Capture(names, parents, rest, positions, rotations @ rest_rotations.mT, CLIP_FPS)
    return captures


def _sample(document: GltfDocument, animation: dict[str, Any]) -> dict[int, dict[str, np.ndarray]]:
    channels = [c for c in animation["channels"] if c["target"]["path"] in ("translation", "rotation", "scale")]
    samplers = [animation["samplers"][channel["sampler"]] for channel in channels]
    keys = [document.accessor(sampler["input"])[:, 0].astype(float) for sampler in samplers]
    start, end = min((times[0] for times in keys), default=0), max((times[-1] for times in keys), default=0)
    require_short(document.path, end - start)
    times = start + np.arange(round((end - start) * CLIP_FPS) + 1) / CLIP_FPS
    animated: dict[int, dict[str, np.ndarray]] = {}
    for channel, sampler, at in zip(channels, samplers, keys, strict=True):
        values, wanted = document.accessor(sampler["output"]), times.clip(at[0], at[-1])
        kind, path = sampler.get("interpolation", "LINEAR"), channel["target"]["path"]
        if (values == values[0]).all():  # exporters key every bone, moving or not
            sampled = np.tile(values[0], (len(times), 1))
        elif kind == "CUBICSPLINE" and len(at) > 1:
            sampled = CubicHermiteSpline(at, values[1::3], (values[0::3] + values[2::3]) / 2)(wanted)
        elif kind != "LINEAR" or len(at) == 1:
            sampled = (values[1::3] if kind == "CUBICSPLINE" else values)[np.searchsorted(at, wanted + 1e-6) - 1]
        elif path == "rotation":
            sampled = Slerp(at, Rotation.from_quat(values))(wanted).as_quat()
        else:
            sampled = make_interp_spline(at, values, k=1)(wanted)
        animated.setdefault(channel["target"]["node"], {})[path] = sampled
    return animated
