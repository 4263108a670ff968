"""From a job and a sequence's number to its plan."""

from collections import Counter

import numpy as np

from hspace_gen.body.model import BodyModel
from hspace_gen.cameras.location import Location
from hspace_gen.cameras.rigs import film
from hspace_gen.errors import HspaceError
from hspace_gen.geometry.rays import RayCaster, shared_rays
from hspace_gen.placement.region import Region, choose_region, clearance
from hspace_gen.planning.blocking import Placed, place_cast
from hspace_gen.planning.casting import sequence_split
from hspace_gen.planning.draw import Draw, pick
from hspace_gen.planning.lighting import draw_light
from hspace_gen.records.asset import Pinned
from hspace_gen.records.plan import Plan, sequence_name
from hspace_gen.records.survey import Floor, Sky, Survey

ATTEMPTS = 8
"""Draws of a scene and a region."""
AREA_PER_PERSON = 1.0
"""Square metres. A floor with less is not tried."""


def plan_sequence(body: BodyModel, draw: Draw) -> Plan:
    job, name = draw.job, sequence_name(draw.index)
    casting, placing, filming = draw.random("cast"), draw.random("place"), draw.random("film")
    count = int(casting.integers(job.people.count[0], job.people.count[1] + 1))
    cast = _cast(draw, count, casting)
    most, unfilmed = 0, 0
    for attempt in range(ATTEMPTS):
        scene = pick(draw.scenes, placing).ref
        survey = draw.store.load(Survey, scene)
        rays = shared_rays(survey.mesh)
        areas = np.array([floor.area for floor in survey.floors])
        odds = (
            np.where(areas >= count * AREA_PER_PERSON, np.minimum(areas, 100) ** 2, 0)
            if areas[0] >= count * AREA_PER_PERSON
            else np.eye(len(areas))[0]
        )
        number = int(placing.choice(len(areas), p=odds / odds.sum()))
        region = choose_region(survey.floors[number], rays, count, placing)
        placed = place_cast(body, draw, cast, region, 1 - attempt / ATTEMPTS, placing)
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
        sky = pick(draw.skies, lighting).ref if draw.skies and lighting.random() >= job.skies.procedural else None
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


def _cast(draw: Draw, count: int, random: np.random.Generator) -> list[tuple[Pinned, int]]:
    """People with their shapes. Nobody appears twice while somebody has not appeared."""
    cast: list[tuple[Pinned, int]] = []
    appearances: Counter[str] = Counter()
    for _ in range(count):
        turns = np.array([appearances[person.id] for person in draw.people])
        cast.append((pick(draw.people, random, turns == turns.min()), int(random.integers(draw.job.people.shapes))))
        appearances[cast[-1][0].id] += 1
    return cast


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
