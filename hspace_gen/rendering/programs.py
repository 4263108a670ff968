"""Compiles the shaders, and runs them with named inputs."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import moderngl
import numpy as np

SHADERS = Path(__file__).with_name("shaders")
Inputs = Mapping[str, Any]
"""Values for uniforms: numbers, arrays (matrices in numpy's order) or textures. A program takes those that it uses."""


@cache
def program(context: moderngl.Context, vertex: str, fragment: str | None, cutout: bool = False) -> moderngl.Program:
    """Without a fragment shader, the vertex shader's position and normal are captured."""
    header = "#version 330 core\n" + "#define CUTOUT\n" * cutout
    if fragment is None:
        return context.program(vertex_shader=header + _source(f"{vertex}.vert"), varyings=("position", "normal"))
    return context.program(
        vertex_shader=header + _source(f"{vertex}.vert"), fragment_shader=header + _source(f"{fragment}.frag")
    )


def bind(shader: moderngl.Program, inputs: Inputs) -> None:
    unit = 0
    for name in shader:
        uniform = shader[name]
        if isinstance(uniform, moderngl.Uniform):
            value = inputs[name]
            if isinstance(value, moderngl.Texture):
                value.use(unit)
                value, unit = unit, unit + 1
            if isinstance(value, np.ndarray):
                square = value.ndim == 2 and value.shape[0] == value.shape[1]
                uniform.write((value.T if square else value).astype(np.float32).tobytes())
            else:
                uniform.value = value


def draw_box(
    context: moderngl.Context,
    fragment: str,
    target: moderngl.Framebuffer,
    inputs: Inputs,
    box: tuple[int, int, int, int] | None = None,
) -> None:
    """Run a fragment shader on each pixel of a box (x, y, width, height), or of the whole target."""
    triangle = _triangle(context, fragment)
    bind(triangle.program, inputs)
    target.scissor = box  # type: ignore[assignment]
    target.use()
    triangle.render(vertices=3)


@cache
def _triangle(context: moderngl.Context, fragment: str) -> moderngl.VertexArray:
    return context.vertex_array(program(context, "box", fragment), [])


def _source(name: str) -> str:
    return re.sub(
        r"^#include (\S+)$", lambda found: _source(found[1]), (SHADERS / name).read_text(), flags=re.MULTILINE
    )
