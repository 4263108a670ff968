"""Runs the documentation's own examples."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def documented_body():
    """The function in docs/dataset.md that rebuilds a body from body.npz with numpy and scipy alone."""
    names = {}
    exec(next(example for example in examples("docs/dataset.md", "python") if "def rebuild" in example), names)
    return names["rebuild"]
