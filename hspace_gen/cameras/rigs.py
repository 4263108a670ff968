"""Draws cameras of each kind until one has room and sees somebody throughout."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Float
from scipy.ndimage import gaussian_filter1d

from hspace_gen.cameras.location import Location
from hspace_gen.geometry.rotations import Z, dot, unit
from hspace_gen.records.camera_settings import CameraSettings, Framing
from hspace_gen.records.plan import CameraKind, CameraPlan

TRIES = 60
CORNER_CHOICES = 4
"""A corner camera is the best of this many that work."""
SEEN_SHARE = 0.97
"""Of the moments, those in which somebody has to be well seen."""
POLITE_DISTANCE = 0.9
"""Metres that the first tries keep from everybody, so that nobody fills the picture by accident."""
BLOCKED_SHARES = (0.13, 0.5)
"""How much of the picture a near pillar or wall may fill, on the first try and on the last."""
SPEEDS = (0.25, 0.9)
"""m/s of an orbit or a dolly."""
CLOSE_UP_RADIUS, FOLLOW_SECONDS = 0.45, 0.35
CORNERS = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]])


@dataclass(frozen=True)
class _Subject:
    """What a camera keeps in view."""

    centres: Float[np.ndarray, "moments 3"]
    points: Float[np.ndarray, "moments points 3"]
    person: int | None


def film(
    location: Location, settings: CameraSettings, width: int, height: int, random: np.random.Generator
) -> list[CameraPlan] | None:
    """The job's cameras, unless one of them finds no place."""
    # Corner cameras take one band of the height range each, so that they differ.
    bands = (random.permutation(settings.corner) + random.uniform(0.2, 0.8, settings.corner)) / max(settings.corner, 1)
    first_corner = int(random.integers(4))
    plans = []
    for number, kind in enumerate(settings.kinds):
        found = []
        for attempt in range(TRIES if len(location.spots) else 0):
            ease = attempt / TRIES
            if kind == "corner":
                elevation = float(np.interp(bands[number], (0, 1), settings.height))
                plan, person = (
                    _corner(location, settings, (first_corner + number) % 4, elevation, ease, width / height, random),
                    None,
                )
            else:
                plan, person = _moving(location, settings, kind, ease, width / height, random)
            if not location.has_room_for(
                np.broadcast_to(plan.eyes, (len(location.progress), 3)), POLITE_DISTANCE * max(1 - 2 * ease, 0)
            ):
                continue
            cameras = plan.at(location.progress, width, height)
            if location.blocked_share(cameras) > np.interp(ease, (0, 1), BLOCKED_SHARES):
                continue
            seen = location.well_seen(cameras)
            if seen.any(axis=1).mean() >= SEEN_SHARE and (person is None or seen[:, person].mean() > 0.6):
                found.append((-seen.mean(), attempt, plan))
                if kind != "corner" or len(found) == CORNER_CHOICES or seen.mean() > 0.7:
                    break
        if not found:
            return None
        plans.append(min(found)[2])
    return plans


def _corner(
    location: Location,
    settings: CameraSettings,
    corner: int,
    elevation: float,
    ease: float,
    aspect: float,
    random: np.random.Generator,
) -> CameraPlan:
    """Near a corner of the region, or as near as walls allow, aimed at everybody."""
    wanted = (
        location.region_centre
        + CORNERS[corner] * location.region_side / 2 * (1 - 0.7 * ease)
        + random.normal(0, 0.2 + 1.5 * ease, 2)
    )
    spots = location.spots[:: max(len(location.spots) // 1500, 1)]
    level = float(location.floor.height_at(location.region_centre)) + 1.5
    in_sight = location.rays.sees(np.r_[location.region_centre, level], np.c_[spots, np.full(len(spots), level)])
    eye = location.eye_above(spots[(np.linalg.norm(spots - wanted, axis=1) + 100 * ~in_sight).argmin()], elevation)
    points = location.joints.reshape(1, -1, 3)
    target = eye + 3 * unit(unit(points[0] - eye).mean(axis=0))
    angle = _field_of_view(eye[None], target[None], points, aspect, settings, random)
    return _plan(
        "corner", eye[None], target[None], np.array([angle]), np.radians([random.uniform(*settings.roll_degrees)])
    )


def _moving(
    location: Location,
    settings: CameraSettings,
    kind: CameraKind,
    ease: float,
    aspect: float,
    random: np.random.Generator,
) -> tuple[CameraPlan, int | None]:
    """Later tries move less, which fits smaller rooms."""
    weights = np.array(list(settings.framing.values()))
    framing = list(settings.framing)[random.choice(len(weights), p=weights / weights.sum())]
    subject = _subject(location, framing, random)
    targets, moments = subject.centres, len(location.progress)
    since_middle = (location.progress - 0.5) * location.seconds
    middle = targets[moments // 2]

    # Stand where a lens of a random width frames the subject.
    radius = np.percentile(np.linalg.norm(subject.points - targets[:, None], axis=-1), 95)
    wanted = (
        1.3
        * radius
        / np.tan(np.radians(random.uniform(*settings.field_of_view_degrees)) / 2)
        * max(aspect, 1 / aspect) ** 0.5
    )
    spots = random.choice(location.spots, 12)
    spot = spots[np.abs(np.log(np.linalg.norm(spots - middle[:2], axis=1).clip(0.1) / max(wanted, 1.2))).argmin()]

    offset, travel = (
        (spot - middle[:2]) @ [1, 1j],
        (1 - 0.85 * ease) * random.choice((-1, 1)) * random.uniform(*SPEEDS) * since_middle,
    )
    travel *= min(1, 6 / location.seconds) if kind != "orbit" else 1
    path = middle[:2] @ [1, 1j] + offset * np.ones(moments)
    if kind == "orbit":
        path += offset * (np.exp(1j * travel / max(abs(offset), 0.1)) - 1)
    elif kind == "dolly":
        path += travel * np.exp(1j * np.angle(offset))
    elif kind == "track":
        path += (1 - 0.7 * ease) * (targets - middle)[:, :2] @ [1, 1j] + 0.2j * travel * np.exp(1j * np.angle(offset))
    elif kind == "handheld":
        path += 0.4 * travel * np.exp(2j * np.pi * random.random())
    eyes = location.eye_above(np.c_[path.real, path.imag], random.uniform(*settings.height))

    angles = np.full(moments, _field_of_view(eyes, targets, subject.points, aspect, settings, random))
    rolls = np.full(moments, np.radians(random.uniform(*settings.roll_degrees)))
    if kind == "zoom":
        low, high = np.radians(settings.field_of_view_degrees)
        narrow = max(min(angles[0] / 1.3, high / 1.7), low)
        angles = np.geomspace(narrow, min(1.7 * narrow, high), moments)[:: random.choice((-1, 1))]
    elif kind == "handheld":
        shake = gaussian_filter1d(random.normal(size=(moments, 7)), 1.5, axis=0)
        eyes, targets = eyes + 0.025 * shake[:, :3], targets + 0.02 * abs(offset) * shake[:, 3:6]
        rolls = np.clip(rolls + 0.02 * shake[:, 6], *np.radians(settings.roll_degrees))
    return _plan(kind, eyes, targets, angles, rolls), subject.person


def _subject(location: Location, framing: Framing, random: np.random.Generator) -> _Subject:
    moments, people = location.joints.shape[:2]
    person = None if framing == "group" else int(random.integers(people))
    points = location.joints.reshape(moments, -1, 3) if person is None else location.joints[:, person]
    centres = (points.min(axis=1) + points.max(axis=1)) / 2
    if framing == "close_up":  # head and chest, or whatever is uppermost
        centres = (centres + 2 * np.take_along_axis(points, points[..., 2].argmax(axis=1)[:, None, None], 1)[:, 0]) / 3
    centres = gaussian_filter1d(centres, FOLLOW_SECONDS * (moments - 1) / location.seconds, axis=0, mode="nearest")
    if framing == "close_up":
        points = centres[:, None] + CLOSE_UP_RADIUS * np.r_[np.eye(3), -np.eye(3)]
    return _Subject(centres, points, person)


def _field_of_view(
    eyes: np.ndarray,
    targets: np.ndarray,
    points: np.ndarray,
    aspect: float,
    settings: CameraSettings,
    random: np.random.Generator,
) -> float:
    """An angle within the job's range that takes in nearly all the points, with some room around them."""
    forward = unit(targets - eyes)[:, None]
    right = unit(np.cross(forward, Z))
    offsets = points - eyes[:, None]
    depths = dot(offsets, forward).clip(0.1)
    needed = (
        np.maximum(
            np.abs(dot(offsets, right)) / min(aspect, 1),
            np.abs(dot(offsets, np.cross(forward, right))) * max(aspect, 1),
        )
        / depths
    )
    angle = 2 * np.arctan(np.percentile(needed, 93) * random.uniform(1.15, 1.45))
    return float(np.clip(angle, *np.radians(settings.field_of_view_degrees)))


def _plan(kind: CameraKind, eyes: np.ndarray, targets: np.ndarray, angles: np.ndarray, rolls: np.ndarray) -> CameraPlan:
    return CameraPlan(
        kind=kind,
        eyes=eyes.round(5).tolist(),
        targets=targets.round(5).tolist(),
        fields_of_view=angles.tolist(),
        rolls=rolls.tolist(),
    )
