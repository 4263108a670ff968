"""The body model: a linear shape space and linear blend skinning. `docs/dataset.md` gives the formula."""

import io
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from jaxtyping import Bool, Float, Int

from hspace_gen.body.skeleton import JOINT, JOINT_NAMES, PARENTS, chain_rotations, descendants, parts_of
from hspace_gen.errors import InputError
from hspace_gen.files import AnyPath, file_sha256
from hspace_gen.geometry.rotations import rotate, to_matrix

BODY_NAME = "anny"
BODY_VERSION = 1
"""A new bake changes what betas mean, and so takes a new version and a new file."""
BODY_PATH = Path(__file__).with_name(f"{BODY_NAME}_v{BODY_VERSION}.npz")

DESCENDANTS = descendants()


@dataclass(frozen=True)
class Skinned:
    """Points that follow the body's shape and pose."""

    template: Float[np.ndarray, "points 3"]
    """In the bind pose (+Y up, facing +Z), on the mean shape."""
    directions: Float[np.ndarray, "points 3 betas"]
    weights: Float[np.ndarray, "points joints"]
    correctives: Float[np.ndarray, "points 3 features"]
    """Linear in R - I of the first joints after the root. The default body has no features."""

    @classmethod
    def plain(cls, template: np.ndarray, directions: np.ndarray, weights: np.ndarray) -> "Skinned":
        return cls(template, directions, weights, np.zeros((len(template), 3, 0), np.float32))

    def rest(self, betas: Float[np.ndarray, "betas"]) -> Float[np.ndarray, "points 3"]:
        return self.template + (self.directions.reshape(-1, len(betas)) @ betas).reshape(-1, 3)

    def corrections(self, pose: Float[np.ndarray, "joints 3"]) -> Float[np.ndarray, "points 3"]:
        """What a pose adds to the rest positions before they are skinned."""
        count = self.correctives.shape[-1]
        features = (to_matrix(pose[1:]) - np.eye(3)).ravel()[:count].astype(np.float32)
        return (self.correctives.reshape(3 * len(self.template), count) @ features).reshape(-1, 3)

    def __getitem__(self, index: np.ndarray) -> "Skinned":
        return Skinned(self.template[index], self.directions[index], self.weights[index], self.correctives[index])

    def __add__(self, other: "Skinned") -> "Skinned":
        """These points and then the other's, which have no correctives."""
        unmoved = np.zeros((len(other.template), *self.correctives.shape[1:]), np.float32)
        pairs = (
            (self.template, other.template),
            (self.directions, other.directions),
            (self.weights, other.weights),
            (self.correctives, unmoved),
        )
        return Skinned(*map(np.concatenate, pairs))

    def blended(self, mix: Float[np.ndarray, "blends points"]) -> "Skinned":
        """Weighted means of the points, as points of their own."""
        correctives = np.tensordot(mix.astype(np.float32), self.correctives, 1)
        return Skinned(mix @ self.template, np.tensordot(mix, self.directions, 1), mix @ self.weights, correctives)


@dataclass(frozen=True)
class Layout:
    """A model's own joints, which labels use. Every stage works on the 52 of `body.skeleton`."""

    names: tuple[str, ...]
    parents: Int[np.ndarray, "own"]
    points: Skinned
    """Each is carried by one of the 52."""

    @cached_property
    def _shared(self) -> tuple[list[int], list[int]]:
        own = [index for index, name in enumerate(self.names) if name in JOINT]
        return own, [JOINT[self.names[index]] for index in own]

    def own_pose(self, pose: Float[np.ndarray, "joints 3"]) -> Float[np.ndarray, "own 3"]:
        """Joints that only the model has (SMPL's palms, SMPL-X's jaw and eyes) stay at zero."""
        own = np.zeros((len(self.names), 3))
        own[self._shared[0]] = pose[self._shared[1]]
        return own

    def working_pose(self, own: Float[np.ndarray, "own 3"]) -> Float[np.ndarray, "joints 3"]:
        pose = np.zeros((len(PARENTS), 3))
        pose[self._shared[1]] = own[self._shared[0]]
        return pose


@dataclass(frozen=True)
class Posed:
    """A skeleton in a pose."""

    joints: Float[np.ndarray, "*batch joints 3"]
    rotations: Float[np.ndarray, "*batch joints 3 3"]
    """Each joint's frame in the world; all are parallel in the zero pose."""
    bones: Float[np.ndarray, "*batch joints 3 4"]
    """What each joint does to a point of the bind pose."""

    def __getitem__(self, frame: int) -> "Posed":
        return Posed(self.joints[frame], self.rotations[frame], self.bones[frame])

    def shifted(self, shift: Float[np.ndarray, "*batch 3"]) -> "Posed":
        bones = self.bones.copy()
        bones[..., 3] += shift[..., None, :]
        return Posed(self.joints + shift[..., None, :], self.rotations, bones)

    def skin(self, rest: Float[np.ndarray, "points 3"], weights: Float[np.ndarray, "points joints"]) -> np.ndarray:
        """Linear blend skinning: the sum over joints of weight times bone times point."""
        homogeneous = np.c_[rest, np.ones(len(rest))]
        if self.bones.ndim == 3:
            return np.einsum("pij,pj->pi", (weights @ self.bones.reshape(-1, 12)).reshape(-1, 3, 4), homogeneous)
        # Over many frames it pays to weigh the points once, which leaves a single matrix product.
        moving = weights.any(axis=0)
        weighed = (weights[:, moving, None] * homogeneous[:, None]).reshape(len(rest), -1)
        bones = np.moveaxis(self.bones[..., moving, :, :], -2, -3)
        return (bones.reshape(-1, weighed.shape[1]) @ weighed.T).reshape(*bones.shape[:-2], -1).mT


@dataclass(frozen=True)
class BodyModel:
    """The default body, or a user's SMPL, SMPL-H or SMPL-X file in the same terms."""

    name: str
    sha256: str
    vertices: Skinned
    faces: Int[np.ndarray, "faces 3"]
    joints: Skinned
    layout: Layout
    R_zero_bind: Float[np.ndarray, "joints 3 3"]
    """Turns each bone from where it lies in the bind pose to where it lies in the zero pose."""
    uv: Float[np.ndarray, "uvs 2"]
    face_uvs: Int[np.ndarray, "faces 3"]
    keypoint_regressor: Float[np.ndarray, "keypoints vertices"]
    exterior: Bool[np.ndarray, "vertices"]
    """False inside the mouth and the eye sockets."""
    trait_regressor: Float[np.ndarray, "traits betas+1"]
    """From betas and a 1 to the traits of `body.shapes`."""
    build_directions: Float[np.ndarray, "2 builds betas"]
    """For men and for women, how betas change with each trait of build."""
    build_statistics: Float[np.ndarray, "2 2 builds"]
    """For men and for women, the mean and the standard deviation of each trait of build."""

    @property
    def beta_count(self) -> int:
        return self.vertices.directions.shape[-1]

    @cached_property
    def vertex_parts(self) -> Int[np.ndarray, "vertices"]:
        return parts_of(self.vertices.weights)

    @cached_property
    def keypoints(self) -> Skinned:
        """Within a millimetre or two of the regressor applied to the posed vertices, and far cheaper."""
        return self.vertices.blended(self.keypoint_regressor)

    @cached_property
    def zero_joints(self) -> Float[np.ndarray, "joints 3"]:
        """The mean shape's joints in the zero pose."""
        return self.pose(np.zeros(self.beta_count), np.zeros((len(PARENTS), 3)), np.zeros(3)).joints

    @cached_property
    def exterior_faces(self) -> Int[np.ndarray, "exterior"]:
        return np.flatnonzero(self.exterior[self.faces].all(axis=1))

    def pose(
        self, betas: Float[np.ndarray, "betas"], pose: Float[np.ndarray, "*batch joints 3"], pelvis: np.ndarray
    ) -> Posed:
        """Forward kinematics. `pose` is axis-angle relative to the parent, and its row 0 is the root in the world."""
        rest = self.joints.rest(betas)
        rotations = chain_rotations(to_matrix(pose))
        turned = rotations @ self.R_zero_bind
        from_parent = rotate(turned[..., PARENTS[1:], :, :], rest[1:] - rest[PARENTS[1:]])
        joints = pelvis[..., None, :] + DESCENDANTS[1:].T @ from_parent
        return Posed(joints, rotations, np.concatenate([turned, (joints - rotate(turned, rest))[..., None]], axis=-1))

    def posed_vertices(self, betas: np.ndarray, pose: np.ndarray, pelvis: np.ndarray) -> np.ndarray:
        return self.pose(betas, pose, pelvis).skin(
            self.vertices.rest(betas) + self.vertices.corrections(pose), self.vertices.weights
        )


@cache
def load_body(path: AnyPath = BODY_PATH) -> BodyModel:
    """The default body, from the package or from a dataset's copy."""
    with np.load(io.BytesIO(path.read_bytes())) as file:
        stored = {name: array.astype(float) if array.dtype.kind == "f" else array for name, array in file.items()}
    if stored.get("version") != BODY_VERSION:
        raise InputError(f"{path} is not version {BODY_VERSION} of the body model.", "Upgrade hspace-gen.")

    def skinned(prefix: str) -> Skinned:
        weights = stored.get(f"{prefix}_weights", np.eye(len(PARENTS)))  # a joint follows only itself
        return Skinned.plain(stored[f"{prefix}_template"], stored[f"{prefix}_directions"], weights)

    return BodyModel(
        name=BODY_NAME,
        sha256=file_sha256(path),
        vertices=skinned("vertex"),
        faces=stored["faces"],
        joints=skinned("joint"),
        layout=Layout(JOINT_NAMES, PARENTS, skinned("joint")),
        R_zero_bind=stored["R_zero_bind"],
        uv=stored["uv"],
        face_uvs=stored["face_uvs"],
        keypoint_regressor=stored["keypoint_regressor"],
        exterior=stored["exterior"],
        trait_regressor=stored["trait_regressor"],
        build_directions=stored["build_directions"],
        build_statistics=stored["build_statistics"],
    )
