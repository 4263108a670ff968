"""Whether this machine can render."""

import moderngl

from hspace_gen.errors import HspaceError
from hspace_gen.records.job import Job
from hspace_gen.rendering.device import INSTALL_MESA, describe, open_context
from hspace_gen.rendering.programs import BYTES, Target, draw_box
from hspace_gen.rendering.with_cycles import require_cycles


def check_rendering() -> str:
    """The device's name, once it has drawn something that could be read back."""
    context, colour = open_context(), bytes([51, 102, 153, 255])
    with context:
        target = Target.of(context, (1, 1), BYTES)
        context.enable_only(moderngl.NOTHING)
        draw_box(context, "copy", target, {"source": context.texture((1, 1), 4, colour), "share": 1})
        drawn = target.read().tobytes()
    if drawn != colour:
        raise HspaceError(f"{describe(context)} opens, but draws nothing.", INSTALL_MESA)
    return describe(context)


def check_renderer(job: Job) -> None:
    """Fail before any work starts if this machine lacks what the job's renderer needs."""
    if job.image.renderer != "none":
        check_rendering()
    if job.image.renderer == "cycles":
        require_cycles()
