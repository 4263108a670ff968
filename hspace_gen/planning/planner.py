"""From a job and a sequence's number to its plan."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import get_args

import numpy as np

from hspace_gen.body.model import BodyModel
from hspace_gen.body.shapes import build_variant
from hspace_gen.body.skeleton import BODY_JOINTS
from hspace_gen.cameras.location import Location
from hspace_gen.cameras.rigs import film
from hspace_gen.catalogue.store import Store
from hspace_gen.dressing.binding import dressed_figure
from hspace_gen.errors import HspaceError
from hspace_gen.geometry.rays import RayCaster
from hspace_gen.geometry.rotations import Z, about
from hspace_gen.motion.animation import animate
from hspace_gen.placement.region import Region, choose_region, clearance
from hspace_gen.placement.solver import collision_loss, place
from hspace_gen.placement.volumes import Volume
from hspace_gen.planning.casting import pool, sequence_split
from hspace_gen.planning.lighting import draw_light
from hspace_gen.records.asset import Kind, Pinned
from hspace_gen.records.job import Job
from hspace_gen.records.motion import CLIP_FPS, Clip
from hspace_gen.records.person import RiggedPerson
from hspace_gen.records.plan import AssetRef, PersonPlan, Plan, sequence_name
from hspace_gen.records.survey import Floor, Sky, Survey

ATTEMPTS = 8
"""Draws of a scene and a region, each of which tries `MOTION_DRAWS` motions for each person."""
HOPELESS_TRAVEL = 2.5
"""Region sides. If even the shortest path drawn is longer, it is not worth animating."""
MOTION_DRAWS, MOTION_LOOKS = 6, 20
STAYING, TRAVELLING = 0.4, 1.9
"""Legs: a motion that fits anywhere, and one that goes somewhere."""
LANE = 1.05
"""Metres. A person's share of the region, as a lane this wide, is how far they may travel."""
AREA_PER_PERSON = 1.0
"""Square metres. A floor with less is not tried."""
SHRINKING_TRAVEL = 0.7
"""After a motion found no room, the next may travel this share as far."""


@dataclass(frozen=True)
class Draw:
    """One sequence's request: the job, and the assets that its split may use."""

    job: Job
    index: int
    people: list[Pinned]
    motions: list[Pinned]
    scenes: list[Pinned]
    skies: list[Pinned]
    store: Store

    @classmethod
    def of(cls, job: Job, index: int, assets: Sequence[Pinned], store: Store) -> "Draw":
        split = sequence_split(job.splits, index)
        people, motions, scenes, skies = (pool(job, assets, kind, split) for kind in get_args(Kind))
        return cls(job, index, people, motions, scenes, skies, store)

    def random(self, stage: str) -> np.random.Generator:
        """Each stage has a stream of its own, so that a change to one leaves the others' draws alone."""
        return np.random.default_rng([self.job.seed, self.index, zlib.crc32(stage.encode())])


@dataclass(frozen=True)
class Placed:
    plan: PersonPlan
    volume: Volume
    joints: np.ndarray
    """(moments, body joints, 3) over level ground at z = 0, at the start of each of the volume's slices and at
    the end.
    """


def plan_sequence(body: BodyModel, draw: Draw) -> Plan:
    job, name = draw.job, sequence_name(draw.index)
    casting, placing, filming = draw.random("cast"), draw.random("place"), draw.random("film")
    count = int(casting.integers(job.people.count[0], job.people.count[1] + 1))
    cast = _cast(draw, count, casting)
    most, unfilmed = 0, 0
    for attempt in range(ATTEMPTS):
        scene = _pick(draw.scenes, placing).ref
        survey, rays = draw.store.load(Survey, scene), scene_rays(draw.store, scene)
        areas = np.array([floor.area for floor in survey.floors])
        odds = (
            np.where(areas >= count * AREA_PER_PERSON, np.minimum(areas, 100) ** 2, 0)
            if areas[0] >= count * AREA_PER_PERSON
            else np.eye(len(areas))[0]
        )
        number = int(placing.choice(len(areas), p=odds / odds.sum()))
        region = choose_region(survey.floors[number], rays, count, placing)
        placed = _place_all(body, draw, cast, region, 1 - attempt / ATTEMPTS, placing)
        most = max(most, len(placed))
        if len(placed) < count:
            if areas[0] < count * AREA_PER_PERSON and len(draw.scenes) == 1:
                break
            continue
        location = _location(survey.floors[number], rays, region, placed, job.seconds)
        cameras = film(location, job.cameras, job.image.width, job.image.height, filming)
        if cameras is None:
            unfilmed += 1
            continue
        lighting = draw.random("light")
        sky = _pick(draw.skies, lighting).ref if draw.skies and lighting.random() >= job.skies.procedural else None
        return Plan(
            sequence=name,
            split=sequence_split(job.splits, draw.index),
            seconds=job.seconds,
            scene=scene,
            floor=number,
            region_centre=region.centre.tolist(),
            region_side=region.side,
            people=tuple(person.plan for person in placed),
            cameras=tuple(cameras),
            light=draw_light(location, survey.lamps, (sky, draw.store.load(Sky, sky)) if sky else None, lighting),
        )
    scenes = ", ".join(scene.id for scene in draw.scenes[:5])
    if unfilmed:
        raise HspaceError(
            f"{count} people fit, but no camera found a clear view of them in {unfilmed} tries.",
            "Lower people.count, widen the ranges under `cameras`, or use roomier scenes.",
        )
    raise HspaceError(
        f"{count} people moving for {job.seconds:g} s do not fit into {scenes}: at most {most} did.",
        (f"Set people.count to {most} or less, or use" if most else "Use")
        + " fewer seconds, motions that travel less, or roomier scenes.",
    )


@lru_cache(4)
def scene_rays(store: Store, scene: AssetRef) -> RayCaster:
    mesh = store.load(Survey, scene).mesh
    return RayCaster(mesh.vertices, mesh.faces)


def _pick(assets: Sequence[Pinned], random: np.random.Generator, discounts: np.ndarray | float = 1.0) -> Pinned:
    odds = np.array([asset.weight for asset in assets]) * discounts
    return assets[random.choice(len(assets), p=odds / odds.sum())]


def _cast(draw: Draw, count: int, random: np.random.Generator) -> list[tuple[Pinned, int]]:
    """People with their shapes. Nobody appears twice while somebody has not appeared."""
    cast: list[tuple[Pinned, int]] = []
    appearances: Counter[str] = Counter()
    for _ in range(count):
        turns = np.array([appearances[person.id] for person in draw.people])
        cast.append((_pick(draw.people, random, turns == turns.min()), int(random.integers(draw.job.people.shapes))))
        appearances[cast[-1][0].id] += 1
    return cast


def _place_all(
    body: BodyModel,
    draw: Draw,
    cast: list[tuple[Pinned, int]],
    region: Region,
    daring: float,
    random: np.random.Generator,
) -> list[Placed]:
    """One after another, up to the first person who finds no room. `daring` scales how far they may travel."""
    placed: list[Placed] = []
    spots = region.floor.centres[region.floor.free]
    across = np.linalg.norm(np.ptp(spots, axis=0)) - 2 if len(spots) else 0
    longest = daring * min(across, region.floor.area / len(cast) / LANE)
    for asset, shape in cast:
        person = draw.store.load(RiggedPerson, asset.ref)
        betas = (
            build_variant(body, person.betas, shape, int(asset.source_sha256[:8], 16)).astype(np.float32).astype(float)
        )
        figure, travel_limit = dressed_figure(body, person, betas), longest
        for _ in range(MOTION_DRAWS):
            motion, clip, start, travel = _draw_motion(
                draw, travel_limit / figure.leg_length, travel_limit < longest, random
            )
            if travel * figure.leg_length > HOPELESS_TRAVEL * region.side:
                return placed
            seed = int(random.integers(2**31))
            animation = animate(figure, clip, start, draw.job.seconds, seed)
            posed = figure.pose(animation.pose, animation.pelvis)
            volume = Volume.around(figure.surface(posed), figure.parts)
            found = place(region, collision_loss(region, volume, [other.volume for other in placed]), random)
            if found is not None:
                x, y, heading = found.tolist()
                plan = PersonPlan(
                    asset=asset.ref,
                    shape=shape,
                    betas=betas.tolist(),
                    motion=motion.ref,
                    motion_start=start,
                    gesture_seed=seed,
                    position=(x, y),
                    heading=heading,
                )
                moments = np.linspace(0, len(posed.joints) - 1, len(volume.radii) + 1).round().astype(int)
                placed.append(
                    Placed(
                        plan,
                        volume.placed(found),
                        posed.joints[moments, :BODY_JOINTS] @ about(Z, heading).T + [x, y, 0],
                    )
                )
                break
            travel_limit = SHRINKING_TRAVEL * travel * figure.leg_length
        else:
            break
    return placed


def _draw_motion(
    draw: Draw, limit: float, wants_travel: bool, random: np.random.Generator
) -> tuple[Pinned, Clip, float, float]:
    """A motion that travels at most `limit` legs, where to start it, and about how far it goes.

    One that goes too far is replaced by one that still travels, or small rooms would leave everybody standing.
    """
    options: list[tuple[Pinned, Clip, float, float]] = []
    for _ in range(MOTION_LOOKS):
        motion = _pick(draw.motions, random)
        clip = draw.store.load(Clip, motion.ref)
        first = int(random.integers(max(round((clip.seconds - draw.job.seconds) * CLIP_FPS), 0) + 1))
        path = clip.hips[first : first + round(draw.job.seconds * CLIP_FPS) + 1]
        travel = float(np.linalg.norm(np.ptp(path, axis=0))) * max(draw.job.seconds / clip.seconds, 1)
        options.append((motion, clip, first / CLIP_FPS, travel))
        wants_travel = wants_travel or travel > limit
        if travel <= max(limit, STAYING) and (travel > TRAVELLING or not wants_travel or limit < 1.3 * TRAVELLING):
            return options[-1]
    fitting = [option for option in options if option[3] <= limit]
    return max(fitting, key=lambda option: option[3]) if fitting else min(options, key=lambda option: option[3])


def _location(floor: Floor, rays: RayCaster, region: Region, placed: list[Placed], seconds: float) -> Location:
    joints = np.stack([person.joints for person in placed], axis=1)
    joints[..., 2] += floor.height_at(joints[..., :1, :2])
    discs, radii = (
        np.concatenate([getattr(person.volume, name) for person in placed], axis=1) for name in ("centres", "radii")
    )
    return Location(
        floor,
        clearance(floor.free),
        rays,
        region.centre,
        region.side,
        seconds,
        joints,
        np.r_[discs, discs[-1:]],
        np.r_[radii, radii[-1:]],
    )
