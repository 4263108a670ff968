"""BEDLAM's npz of SMPL-X parameters."""

from collections.abc import Iterator

import numpy as np

from hspace_gen.body.skeleton import BODY_JOINTS, KEYPOINT, SIDES, both
from hspace_gen.dataset.frame import Frame
from hspace_gen.dataset.people import Columns, stacked
from hspace_gen.errors import InputError
from hspace_gen.exports.format import Each, Export, Format, chosen, save_columns
from hspace_gen.exports.shuffled import BOX_MARGIN, BOX_UNIT

KEYPOINTS, FEWEST_IN_FRAME, HAND_MARGIN = 127, 8, 1.5
_LANDMARKS = [
    KEYPOINT[name]
    for name in (
        *("nose", "right_eye", "left_eye", "right_ear", "left_ear"),
        *(f"{side}_{name}" for side in SIDES for name in ("big_toe", "small_toe", "heel")),
        *(f"{side}_{finger}_tip" for side in SIDES for finger in ("thumb", "index", "middle", "ring", "pinky")),
    )
]
"""They follow SMPL-X's 55 joints. Its 51 landmarks of the face come last, and have no weight here."""
_HANDS = {"lh": np.r_[20, 25:40, 66:71], "rh": np.r_[21, 40:55, 71:76]}


def _check(export: Export) -> None:
    if export.dataset.index.body.name != "smplx":
        raise InputError(
            f"bedlam holds SMPL-X parameters, and this dataset was made with {export.dataset.index.body.name}.",
            "Generate it with `body:` naming your SMPL-X file. Without one, hmr2 and h36m give joints.",
        )
    for word in ("closeup", "portrait"):
        if word in str(export.out):
            raise InputError(
                f"BEDLAM's loaders turn pictures on their side if a path has '{word}' in it.", "Choose another --out."
            )
    export.require()
    _ = export.dataset.body


def _write(export: Export, each: Each) -> Iterator[str]:
    rows = save_columns(export.out / "bedlam.npz", each(_sequence, export.dataset.sequences))
    betas = export.dataset.body.beta_count
    yield f"{rows} people. Build the model with flat_hand_mean=True, use_pca=False and num_betas={betas}."
    yield f"`gender` is {_gender(export)}, from the name of the model's file. There is no `proj_verts`."


def _gender(export: Export) -> str:
    name = export.dataset.index.job.body.rpartition("/")[2].lower()
    return next((gender for gender in ("female", "male") if gender in name), "neutral")


def _sequence(export: Export, sequence: str) -> Columns:
    return stacked([_rows(export, frame) for frame in export.frames(sequence)])


def _rows(export: Export, frame: Frame) -> Columns:
    """Loaders add `trans_cam` to the translation of `cam_ext`, so that holds what the true extrinsic leaves over."""
    labels, body = frame.labels, export.dataset.body
    count, folder = len(labels.person_id), f"seq_{frame.sequence[1:]}_c{frame.camera:02d}"
    name = export.save_picture(frame, f"images/{folder}/{folder}_{frame.number:04d}")
    pixels = np.nan_to_num(np.concatenate([labels.joints_2d, labels.keypoints_2d[:, _LANDMARKS]], axis=1), nan=-1)
    framed = frame.lens.in_frame(pixels)[:, :BODY_JOINTS, None]
    low, high = (
        extreme(pixels[:, :BODY_JOINTS], axis=1, where=framed, initial=start)
        for extreme, start in ((np.min, 1e6), (np.max, 0))
    )
    rest_pelvis = np.array([body.joints.rest(betas)[0] for betas in labels.betas])
    arrays = {
        "center": (low + high) / 2,
        "scale": BOX_MARGIN * (high - low).max(axis=1) / BOX_UNIT,
        "pose_cam": np.c_[labels.root_orient_camera, labels.pose[:, 1:].reshape(count, -1)],
        "pose_world": labels.pose.reshape(count, -1),
        "shape": labels.betas,
        "trans_cam": labels.joints_camera[:, 0] - rest_pelvis - labels.T_camera_world[:3, 3],
        "trans_world": labels.joints_world[:, 0] - rest_pelvis,
        "cam_int": np.tile(labels.K, (count, 1, 1)),
        "cam_ext": np.tile(labels.T_camera_world, (count, 1, 1)),
        "gtkps": np.pad(
            np.dstack([pixels, np.ones(pixels.shape[:2])]), [(0, 0), (0, KEYPOINTS - pixels.shape[1]), (0, 0)]
        ),
        "hand_det_conf": framed[:, both("wrist")],
    }
    for hand, points in _HANDS.items():
        arrays[f"{hand}_c"] = (pixels[:, points].min(axis=1) + pixels[:, points].max(axis=1)) / 2
        arrays[f"{hand}_s"] = HAND_MARGIN * np.ptp(pixels[:, points], axis=1).max(axis=1) / BOX_UNIT
    texts = {"imgname": np.full(count, name.removeprefix("images/")), "gender": np.full(count, _gender(export))}
    texts |= {"motion_info": labels.motion_id, "sub": labels.asset_id, "person_id": labels.person_id}
    kept = export.selection.people(labels) & (framed.sum(axis=(1, 2)) >= FEWEST_IN_FRAME)
    if (kept & (labels.in_frame_fraction < 1)).any():
        kept &= (frame.vertices_camera()[..., 2] > 0).all(axis=1)
    return chosen(texts | {name: values.astype(np.float32) for name, values in arrays.items()}, kept)


BEDLAM = Format(_write, _check)
