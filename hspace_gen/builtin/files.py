"""The built-in assets as files, so that they take the same path as a user's."""

from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from hspace_gen.body.model import load_body
from hspace_gen.builtin.motions import generated_motion
from hspace_gen.builtin.scans import generated_scan
from hspace_gen.builtin.scenes import generated_scene
from hspace_gen.files import PACKAGE_FOLDER, cache_folder
from hspace_gen.formats.gltf_writer import encode_glb
from hspace_gen.formats.settings import read_yaml
from hspace_gen.records.asset import Kind, Provenance

DECLARATION = PACKAGE_FOLDER / "assets_manifest" / "builtin.yaml"


@dataclass(frozen=True)
class BuiltinAsset:
    id: str
    kind: Kind
    recipe: str
    provenance: Provenance

    def file(self) -> tuple[str, bytes]:
        """Its name and its content."""
        if self.kind == "motion":
            return f"{self.id}.bvh", generated_motion(load_body(), self.recipe)
        mesh = (
            generated_scan(load_body(), int(self.recipe)) if self.kind == "scan" else generated_scene(int(self.recipe))
        )
        return f"{self.id}.glb", encode_glb(mesh)


def builtin_assets() -> list[BuiltinAsset]:
    declared = read_yaml(DECLARATION)
    provenance = Provenance(licence=declared["licence"], credit=declared["credit"], tags=("builtin",))
    return [
        BuiltinAsset(name, kind, recipe, provenance)
        for kind in get_args(Kind)
        for name, recipe in declared.get(kind, {}).items()
    ]


def builtin_folder() -> Path:
    """Where their catalogue is kept."""
    return cache_folder() / f"builtin-{read_yaml(DECLARATION)['version']}"
