"""Reads the arrays of an SMPL, SMPL-H or SMPL-X file. No code from a pickle is run."""

import codecs
import copyreg
import pickle
from pathlib import Path
from typing import Any

import numpy as np
from numpy._core.multiarray import _reconstruct, scalar  # type: ignore[attr-defined]
from numpy._core.numeric import _frombuffer  # type: ignore[attr-defined]
from scipy import sparse

KEYS = ("v_template", "shapedirs", "posedirs", "J_regressor", "weights", "kintree_table", "f")

_HARMLESS: dict[tuple[str, str], Any] = {
    ("numpy", "_reconstruct"): _reconstruct,
    ("numpy", "_frombuffer"): _frombuffer,
    ("numpy", "scalar"): scalar,
    ("numpy", "ndarray"): np.ndarray,
    ("numpy", "dtype"): np.dtype,
    ("_codecs", "encode"): codecs.encode,
    **{(module, "_reconstructor"): copyreg._reconstructor for module in ("copy_reg", "copyreg")},  # type: ignore[attr-defined]
    **{(module, kind.__name__): kind for module in ("__builtin__", "builtins") for kind in (set, object)},
}


class _Inert:
    """Takes the place of a chumpy array or a sparse matrix, and only keeps its state."""

    state: dict[str, Any]

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.state = state

    def array(self) -> np.ndarray:
        if "indptr" not in self.state:
            return self.state["x"]
        layout = sparse.csr_array if type(self).__name__.startswith("csr") else sparse.csc_array
        matrix = layout(
            (self.state["data"], self.state["indices"], self.state["indptr"]),
            self.state.get("_shape") or self.state["shape"],
        )
        matrix.check_format()
        return matrix.toarray()


class _ArraysOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        package = module.partition(".")[0]
        if package == "chumpy" or module.startswith("scipy.sparse"):
            return type(name, (_Inert,), {})
        if (package, name) not in _HARMLESS:
            raise ValueError(f"it would run {module}.{name}, which a body model has no need of")
        return _HARMLESS[package, name]


def read_smpl_arrays(path: Path) -> dict[str, np.ndarray]:
    if path.suffix.lower() == ".npz":
        with np.load(path) as archive:
            return {key: archive[key] for key in KEYS}
    with path.open("rb") as file:
        content = _ArraysOnly(file, encoding="latin1").load()
    return {key: content[key].array() if isinstance(content[key], _Inert) else np.asarray(content[key]) for key in KEYS}
