"""Runs the documentation's own examples."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent


def python_examples(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def documented_body():
    """The function in docs/dataset.md that rebuilds a body from body.npz with numpy and scipy alone."""
    names = {}
    exec(next(example for example in python_examples("docs/dataset.md") if "def rebuild" in example), names)
    return names["rebuild"]
