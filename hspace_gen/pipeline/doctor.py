"""Whether this machine can render."""

import moderngl

from hspace_gen.errors import HspaceError
from hspace_gen.rendering.device import INSTALL_MESA, describe, open_context
from hspace_gen.rendering.programs import draw_box


def check_rendering() -> str:
    """The device's name, once it has drawn something that could be read back."""
    context, colour = open_context(), bytes([51, 102, 153, 255])
    with context:
        target = context.framebuffer(context.texture((1, 1), 4))
        context.enable_only(moderngl.NOTHING)
        draw_box(context, "copy", target, {"source": context.texture((1, 1), 4, colour)})
        drawn = target.read(components=4)
    if drawn != colour:
        raise HspaceError(f"{describe(context)} opens, but draws nothing.", INSTALL_MESA)
    return describe(context)
