"""The tasks that prepare an asset, and the workflow that runs those it still needs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from hspace_gen.body.smpl import open_body
from hspace_gen.catalogue.folder import Catalogue, Parts, recipe
from hspace_gen.catalogue.models import fetch_models
from hspace_gen.catalogue.store import put
from hspace_gen.drawing.previews import save_fit_preview
from hspace_gen.dressing.dress import dress
from hspace_gen.errors import HspaceError, InputError
from hspace_gen.fitting.detector import load_detector
from hspace_gen.fitting.fit import complaint, fit_scan
from hspace_gen.formats.high_range import read_panorama
from hspace_gen.formats.meshes import read_mesh
from hspace_gen.formats.motions import read_captures
from hspace_gen.formats.reading import GLTF_SUFFIXES
from hspace_gen.formats.scans import read_scan
from hspace_gen.geometry.mesh import Mesh
from hspace_gen.motion.canonical import canonical_clip
from hspace_gen.pipeline.tasks import Meter, Task, Workflow
from hspace_gen.records.asset import Kind, Prepared
from hspace_gen.records.overrides import Overrides
from hspace_gen.records.person import Fit
from hspace_gen.scenes.skies import split_sun
from hspace_gen.scenes.survey import TRIANGLE_LIMIT, survey_scene

STAGES: dict[Kind, tuple[str, ...]] = {
    "scan": ("fit", "dress"),
    "motion": ("retarget",),
    "scene": ("survey",),
    "sky": ("sun",),
}


@dataclass(frozen=True)
class Request:
    """One file to prepare for a catalogue."""

    catalogue: Catalogue
    kind: Kind
    path: Path
    source_sha256: str
    overrides: Overrides
    body: str

    @property
    def key(self) -> str:
        return recipe(self.kind, self.source_sha256, self.overrides, open_body(self.body))


def announce(requests: list[Request], meter: Meter) -> None:
    """Tell the meter what is left to do, and get the detector before any worker needs it."""
    pending = [request for request in requests if not request.catalogue.prepared(request.key)]
    for request in pending:
        for stage in STAGES[request.kind]:
            meter.expect(stage, 1, "files")
    if any(request.kind == "scan" for request in pending):
        fetch_models()


def prepare(request: Request) -> Workflow[Parts]:
    if parts := request.catalogue.prepared(request.key):
        return parts
    if request.kind == "scan":
        fit = yield Task("fit", partial(_fit, request, fetch_models()))
        parts = yield Task("dress", partial(_dress, request, fit))
    else:
        parts = yield Task(
            STAGES[request.kind][0],
            partial({"motion": _retarget, "scene": _survey, "sky": _sun}[request.kind], request),
        )
    request.catalogue.record_prepared(request.key, parts)
    return parts


@contextmanager
def about_file(name: object) -> Iterator[None]:
    """Stages know nothing of files, so their messages get the name here."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name} {error.problem}", error.remedy) from None


def refuse_poor_fit(scan_path: Path, fit: Fit, preview: Path) -> None:
    if reason := complaint(fit):
        raise HspaceError(
            f"{scan_path} {reason}",
            f"See {preview}. If the person stands wrongly or is the wrong size there, give --up and --units.",
        )


def fitted_meshes(body_name: str, scan: Mesh, fit: Fit) -> tuple[Mesh, Mesh]:
    """The scan and the body, both upright."""
    body = open_body(body_name)
    return scan.transformed(fit.T_upright_file), Mesh.of(
        body.posed_vertices(fit.betas, fit.pose, fit.pelvis), body.faces
    )


def _fit(request: Request, models: Path) -> Fit:
    scan = read_scan(request.path)
    with about_file(request.path):
        fit = fit_scan(open_body(request.body), load_detector(models), scan, request.overrides)
    if complaint(fit):
        preview = request.catalogue.folder / "refused" / f"{request.path.stem}-{request.source_sha256[:8]}.png"
        refuse_poor_fit(request.path, fit, save_fit_preview(preview, *fitted_meshes(request.body, scan, fit)))
    return fit


def _dress(request: Request, fit: Fit) -> Parts:
    person = dress(open_body(request.body), read_scan(request.path), fit)
    facts = {
        "up": fit.up,
        "facing": fit.facing,
        "metres_per_unit": round(fit.metres_per_unit, 6),
        "height_m": round(float(np.ptp(person.mesh.vertices[:, 1])), 2),
    }
    facts |= {"chamfer_mm": round(fit.chamfer_mm, 1), "outside_share": round(fit.outside_share, 3)}
    return {"": Prepared(sha256=put(request.catalogue.store_folder, person), facts=facts)}


def _retarget(request: Request) -> Parts:
    overrides, parts = request.overrides, {}
    declared_up = "+y" if request.path.suffix.lower() in GLTF_SUFFIXES else None
    for name, capture in read_captures(request.path).items():
        with about_file(f"{request.path}{name and f' ({name})'}"):
            clip, up = canonical_clip(
                replace(capture, fps=overrides.fps or capture.fps), overrides.joints, overrides.up or declared_up
            )
        needs_prop = clip.needs_prop if overrides.needs_prop is None else overrides.needs_prop
        facts = {
            "up": up,
            "fps": round(overrides.fps or capture.fps, 2),
            "seconds": round(clip.seconds, 2),
            "needs_prop": needs_prop,
        }
        parts[name] = Prepared(sha256=put(request.catalogue.store_folder, clip), facts=facts)
    return parts


def _survey(request: Request) -> Parts:
    scene = read_mesh(request.path, TRIANGLE_LIMIT, request.overrides.hide)
    with about_file(request.path):
        survey = survey_scene(scene, request.overrides, declares_up=request.path.suffix.lower() in GLTF_SUFFIXES)
    area = sum(floor.area for floor in survey.floors)
    covered = sum(np.isfinite(floor.headroom[floor.free]).mean() * floor.area for floor in survey.floors)
    facts = {
        "up": survey.up,
        "metres_per_unit": round(survey.metres_per_unit, 6),
        "floors": len(survey.floors),
        "floor_m2": round(area),
        "indoor": bool(covered > area / 2),
    }
    return {"": Prepared(sha256=put(request.catalogue.store_folder, survey), facts=facts)}


def _sun(request: Request) -> Parts:
    sky = split_sun(read_panorama(request.path))
    facts = {
        "sun_elevation_degrees": round(float(np.degrees(np.arcsin(sky.towards_sun[2])))),
        "sun_to_sky": round(float(sky.sun.mean()), 2),
    }
    return {"": Prepared(sha256=put(request.catalogue.store_folder, sky), facts=facts)}
