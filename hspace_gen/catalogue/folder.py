"""A catalogue on disk. `docs/assets.md` describes the layout."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from pydantic import TypeAdapter

from hspace_gen.body.model import BodyModel
from hspace_gen.catalogue.sources import Source
from hspace_gen.errors import InputError, suggest
from hspace_gen.files import holds_files, publish_bytes
from hspace_gen.formats.settings import encode_yaml, read_yaml, validated
from hspace_gen.records.asset import Kind, Manifest, Prepared
from hspace_gen.records.overrides import Overrides

FORMAT_VERSION = 1
HEADER_FILE = "catalogue.yaml"
STAGE_VERSIONS: dict[Kind, int] = {"scan": 1, "motion": 1, "scene": 1, "sky": 1}
"""Raising one has that kind prepared again for new datasets. Existing datasets keep what they pinned."""

Parts = dict[str, Prepared]
"""What one file gave, by `Manifest.part`."""
_PARTS = TypeAdapter(Parts)


def recipe(kind: Kind, source_sha256: str, overrides: Overrides, body: BodyModel) -> str:
    """The hash of everything that a prepared asset depends on."""
    given = overrides.model_dump(mode="json", exclude_defaults=True)
    inputs = [kind, STAGE_VERSIONS[kind], source_sha256, given, body.sha256 if kind == "scan" else None]
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Catalogue:
    folder: Path

    @classmethod
    def open(cls, folder: Path, create: bool = False) -> "Catalogue":
        header = folder / HEADER_FILE
        if create and not holds_files(folder):
            publish_bytes(header, f"format_version: {FORMAT_VERSION}\n".encode())
        if not header.is_file():
            remedy = "Give a new or an empty folder." if create else "`hspace-gen assets add` makes one."
            raise InputError(f"{folder} is not a catalogue: it has no {HEADER_FILE}.", remedy)
        if (version := read_yaml(header).get("format_version")) != str(FORMAT_VERSION):
            raise InputError(
                f"{folder} has format version {version}, and this release reads {FORMAT_VERSION}.",
                "Upgrade hspace-gen.",
            )
        return cls(folder.resolve())

    @property
    def store_folder(self) -> Path:
        return store_folder(self.folder)

    def manifests(self) -> list[Manifest]:
        paths = (self.folder / "assets").glob("[!.]*.yaml")
        return sorted((validated(Manifest, read_yaml(path), path) for path in paths), key=lambda manifest: manifest.id)

    def manifest(self, asset_id: str) -> Manifest:
        manifests = {manifest.id: manifest for manifest in self.manifests()}
        if asset_id not in manifests:
            raise InputError(f"{self.folder} has no asset '{asset_id}'.", suggest(asset_id, manifests))
        return manifests[asset_id]

    def source_path(self, manifest: Manifest) -> Path:
        return self.folder / "sources" / manifest.source_sha256 / Path(manifest.source).name

    def prepared(self, key: str) -> Parts | None:
        """What a recipe gave, if it is all still here."""
        path = self.store_folder / f"{key}.json"
        parts = _PARTS.validate_json(path.read_bytes()) if path.is_file() else {}
        return (
            parts
            if parts and all((self.store_folder / f"{part.sha256}.npz").is_file() for part in parts.values())
            else None
        )

    def record_prepared(self, key: str, parts: Parts) -> None:
        publish_bytes(self.store_folder / f"{key}.json", _PARTS.dump_json(parts, indent=1))

    def enter(self, manifest: Manifest, source: Source) -> Manifest:
        """Copy the source in and write the manifest, last. If another asset has its id, it gets one of its own."""
        with FileLock(self.folder / ".lock"):
            path = self._manifest_path(manifest.id)
            if path.exists():
                holder = validated(Manifest, read_yaml(path), path)
                if (holder.kind, holder.source_sha256, holder.part) != (
                    manifest.kind,
                    manifest.source_sha256,
                    manifest.part,
                ):
                    manifest = manifest.model_copy(update={"id": f"{manifest.id}-{manifest.source_sha256[:8]}"})
            if not self.source_path(manifest).exists():
                source.copy_to(self.source_path(manifest).parent)
            publish_bytes(self._manifest_path(manifest.id), encode_yaml(manifest))
        return manifest

    def remove(self, asset_id: str) -> None:
        """What was prepared from it stays, since datasets may have pinned that."""
        self._manifest_path(self.manifest(asset_id).id).unlink()

    def _manifest_path(self, asset_id: str) -> Path:
        return self.folder / "assets" / f"{asset_id}.yaml"


def store_folder(catalogue: Path) -> Path:
    return catalogue / "prepared"
