"""From a plan to posed geometry."""

from dataclasses import replace

import numpy as np

from hspace_gen.body.model import BodyModel
from hspace_gen.catalogue.store import Store
from hspace_gen.dressing.binding import dressed_figure, reshaped
from hspace_gen.geometry.mesh import interpolate
from hspace_gen.motion.animation import animate, stand_on
from hspace_gen.records.job import Job
from hspace_gen.records.motion import Clip
from hspace_gen.records.person import RiggedPerson
from hspace_gen.records.plan import PersonPlan, Plan
from hspace_gen.records.stage import Actor, Stage
from hspace_gen.records.survey import Floor, Survey


def set_stage(body: BodyModel, plan: Plan, job: Job, store: Store) -> Stage:
    """Of the job, only the frame rate and the picture's size matter."""
    survey, times = store.load(Survey, plan.scene), np.arange(job.moments) / job.fps
    actors = (_actor(body, person, survey.floors[plan.floor], plan.seconds, times, store) for person in plan.people)
    cameras = (camera.at(times / plan.seconds, job.image.width, job.image.height) for camera in plan.cameras)
    return Stage(plan, times, survey.mesh, survey.lamps, tuple(actors), tuple(cameras))


def _actor(body: BodyModel, plan: PersonPlan, floor: Floor, seconds: float, times: np.ndarray, store: Store) -> Actor:
    person, betas = store.load(RiggedPerson, plan.asset), np.array(plan.betas)
    figure = dressed_figure(body, person, betas)
    animation = animate(figure, store.load(Clip, plan.motion), plan.motion_start, seconds, plan.gesture_seed)
    animation = stand_on(floor.height_at, figure, animation, plan.position, plan.heading).at(times)
    pose = animation.pose.astype(np.float32).astype(float)  # what is stored is exactly what is drawn

    def corrections(frame: int) -> np.ndarray:
        return interpolate(
            body.vertices.corrections(pose[frame]), body.faces[person.binding.faces], person.binding.barycentric
        )

    return Actor(
        mesh=replace(person.mesh, vertices=reshaped(body, person, betas)),
        skin=person.skin,
        face_parts=person.face_parts,
        betas=betas,
        pose=pose,
        posed=body.pose(betas, pose, animation.pelvis),
        corrections=corrections if body.vertices.correctives.size else None,
        motion_times=animation.clip_times,
        ground_heights=floor.height_at(animation.pelvis[:, :2]),
        foot_contacts=animation.planted.any(axis=2),
    )
