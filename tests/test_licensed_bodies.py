"""Files in the layouts of SMPL, SMPL-H and SMPL-X, made from the default body."""

import pickle
import sys
import types
from functools import cache

import cv2
import numpy as np
import pytest
import webdataset
from scipy import sparse
from scipy.spatial import KDTree

import hspace_gen
from hspace_gen.body.skeleton import JOINT, PARENTS
from hspace_gen.body.smpl import open_body
from hspace_gen.errors import InputError
from hspace_gen.pipeline.export import Settings, export
from hspace_gen.pipeline.generate import generate
from hspace_gen.planning.jobs import load_job
from tests.running import SMALL_CHANGES, serial

pytestmark = pytest.mark.xdist_group("licensed")

# For each of a layout's joints, the default body's joint that it is or hangs from, and its parent.
LAYOUTS = {
    24: ([*range(22), JOINT["left_middle1"], JOINT["right_middle1"]], [*PARENTS[:22], 20, 21]),
    52: (list(range(52)), list(PARENTS)),
    55: (
        [*range(22), 15, 15, 15, *range(22, 52)],
        [*PARENTS[:22], 15, 15, 15, *(p if p < 22 else p + 3 for p in PARENTS[22:])],
    ),
}


def smpl_arrays(body, count):
    sources, parents = LAYOUTS[count]
    random, zero = np.random.default_rng(count), np.zeros((52, 3))
    shapes = np.stack(
        [body.posed_vertices(betas, zero, np.array([0, -0.22, 0.03])) for betas in np.eye(17, body.beta_count, -1)],
        axis=-1,
    )
    template, joints = shapes[..., 0], body.zero_joints[sources] + [0, -0.22, 0.03]
    regressor = np.zeros((count, len(template)))
    for joint, near in enumerate(KDTree(template).query(joints, 400)[1]):
        regressor[joint, near] = np.linalg.lstsq(np.c_[template[near], np.ones(400)].T, np.r_[joints[joint], 1])[0]
    columns = [sources.index(joint) if joint in sources else 22 + (joint >= 37) for joint in range(52)]
    return {
        "v_template": template,
        "shapedirs": shapes[..., 1:] - shapes[..., :1],
        "posedirs": (0.002 * np.sin(6 * template @ random.normal(size=(3, 27 * (count - 1)))))
        .reshape(len(template), 3, -1)
        .astype(np.float32),
        "J_regressor": regressor,
        "weights": body.vertices.weights @ np.eye(count)[columns],
        "kintree_table": np.array([parents, range(count)]).astype(np.uint32),
        "f": body.faces.astype(np.uint32),
    }


def smpl_forward(model, betas, pose, pelvis):
    """SMPL's published equations."""
    shaped = model["v_template"] + model["shapedirs"] @ betas
    rest, turns = model["J_regressor"] @ shaped, np.stack([cv2.Rodrigues(np.array(row, float))[0] for row in pose])
    corrected = shaped + model["posedirs"] @ (turns[1:] - np.eye(3)).ravel()
    world, joints = [turns[0]], [pelvis]
    for joint, parent in enumerate(model["kintree_table"][0, 1:], 1):
        world.append(world[parent] @ turns[joint])
        joints.append(joints[parent] + world[parent] @ (rest[joint] - rest[parent]))
    return np.array(joints), sum(
        model["weights"][:, [j]] * ((corrected - rest[j]) @ world[j].T + joints[j]) for j in range(len(pose))
    )


@pytest.mark.parametrize("count", LAYOUTS)
def test_each_layout_poses_as_smpl_does(body, count, tmp_path):
    arrays, random = smpl_arrays(body, count), np.random.default_rng(0)
    np.savez(tmp_path / "model.npz", **arrays)
    model = open_body(str(tmp_path / "model.npz"))
    betas, pelvis = random.normal(size=16), random.normal(size=3)
    pose = model.layout.own_pose(random.normal(0, 0.3, (52, 3)))
    joints, vertices = smpl_forward(arrays, betas, pose, pelvis)
    working, own = model.layout.working_pose(pose), model.layout.points
    assert np.abs(model.posed_vertices(betas, working, pelvis) - vertices).max() < 1e-5
    assert np.abs(model.pose(betas, working, pelvis).skin(own.rest(betas), own.weights) - joints).max() < 1e-5
    assert np.abs((model.keypoint_regressor - body.keypoint_regressor) @ arrays["v_template"]).max() < 0.002


def test_a_pickle_with_chumpy_and_sparse_arrays_loads_without_either_running(body, tmp_path, monkeypatch):
    arrays, chumpy = smpl_arrays(body, 24), types.ModuleType("chumpy")
    chumpy.Ch = type("Ch", (), {"__module__": "chumpy"})
    wrapped = chumpy.Ch()
    wrapped.x, wrapped.dirty = arrays["shapedirs"], {"x"}
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "chumpy", chumpy)
        content = pickle.dumps(
            arrays | {"shapedirs": wrapped, "J_regressor": sparse.csc_matrix(arrays["J_regressor"])}, protocol=2
        )
    (tmp_path / "model.pkl").write_bytes(content)
    model = open_body(str(tmp_path / "model.pkl"))
    assert np.array_equal(model.vertices.directions, arrays["shapedirs"])
    assert np.allclose(model.layout.points.template, arrays["J_regressor"] @ arrays["v_template"])


def test_a_pickle_that_would_run_code_is_refused(tmp_path):
    class Maker:
        def __reduce__(self):
            return open, (str(tmp_path / "made"), "w")

    (tmp_path / "model.pkl").write_bytes(pickle.dumps({"v_template": Maker()}))
    with pytest.raises(InputError, match=r"would run _?io\.open"):
        open_body(str(tmp_path / "model.pkl"))
    assert not (tmp_path / "made").exists()


@pytest.fixture(scope="module")
def licensed(body, tmp_path_factory):
    @cache
    def made(count):
        folder, arrays = tmp_path_factory.mktemp("licensed"), smpl_arrays(body, count)
        np.savez(folder / "smpl.npz", **arrays)
        changes = [f"body={folder / 'smpl.npz'}", "sequences=1", "people.use=builtin_scan_0", "people.count=2", "fps=3"]
        assert generate(serial(), load_job("demo", SMALL_CHANGES + changes), folder / "out").finished == 1
        return arrays, folder, hspace_gen.open_dataset(folder / "out", body=folder / "smpl.npz")

    return made


def test_hmr2_parameters_rebuild_its_joints_in_the_camera(licensed, tmp_path):
    arrays, _, dataset = licensed(24)
    export(serial(), dataset, "hmr2", tmp_path, Settings())
    sample = next(iter(webdataset.WebDataset(str(tmp_path / "000000.tar"), shardshuffle=False).decode()))
    person, labels = sample["data.pyd"][0], dataset.frame(sample["__key__"]).labels
    row = person["extra_info"]["person_id"] - 1
    joints, _ = smpl_forward(
        arrays, labels.betas[row], person["body_pose"].reshape(24, 3), labels.joints_camera[row, 0]
    )
    assert np.abs(joints[[8, 5, 2, 1, 4, 7]] - person["keypoints_3d"][25:31, :3]).max() < 1e-4
    assert (person["has_body_pose"], person["has_betas"], list(person["betas"])) == (1, 1, list(labels.betas[row, :10]))


def test_bedlam_rows_rebuild_their_keypoints_as_its_loaders_do(licensed, tmp_path):
    arrays, _, dataset = licensed(55)
    export(serial(), dataset, "bedlam", tmp_path / "out", Settings())
    data = dict(np.load(tmp_path / "out/bedlam.npz"))
    assert len(data["imgname"]) > 10
    assert (data["pose_cam"].shape[1:], data["gtkps"].shape[1:], data["cam_ext"].shape[1:]) == (
        (165,),
        (127, 3),
        (4, 4),
    )
    for row in range(0, len(data["imgname"]), 5):
        betas, pose = data["shape"][row], data["pose_cam"][row].reshape(55, 3)
        at_rest = arrays["J_regressor"][0] @ (arrays["v_template"] + arrays["shapedirs"] @ betas)
        joints = smpl_forward(arrays, betas, pose, at_rest)[0] + data["trans_cam"][row] + data["cam_ext"][row, :3, 3]
        pixels = cv2.projectPoints(joints, np.zeros(3), np.zeros(3), data["cam_int"][row].astype(float), None)[0][:, 0]
        assert np.abs(pixels - data["gtkps"][row, :55, :2]).max() < 0.05
        in_world = (
            smpl_forward(arrays, betas, data["pose_world"][row].reshape(55, 3), at_rest)[0] + data["trans_world"][row]
        )
        assert np.abs(in_world @ data["cam_ext"][row, :3, :3].T + data["cam_ext"][row, :3, 3] - joints).max() < 1e-4
        assert cv2.imread(str(tmp_path / "out/images" / data["imgname"][row])).shape == (200, 320, 3)
    with pytest.raises(InputError, match="'closeup'"):
        export(serial(), dataset, "bedlam", tmp_path / "closeup", Settings())


def test_a_dataset_on_a_licensed_body_is_labelled_in_its_terms_and_never_holds_it(demo, licensed):
    arrays, tmp_path, _ = licensed(24)
    assert not (tmp_path / "out/body.npz").exists()

    frame = hspace_gen.open_dataset(tmp_path / "out", body=tmp_path / "smpl.npz")[2]
    labels = frame.labels
    joints, vertices = smpl_forward(arrays, labels.betas[0], labels.pose[0], labels.joints_world[0, 0])
    assert np.abs(joints - labels.joints_world[0]).max() < 1e-4
    assert np.abs(vertices - frame.vertices_world()[0]).max() < 1e-4
    assert (labels.joint_visibility == 0).mean() > 0.25
    with pytest.raises(InputError, match="body=PATH"):
        hspace_gen.open_dataset(tmp_path / "out")[0].vertices_camera()
    with pytest.raises(InputError, match="is not the smpl model"):
        hspace_gen.open_dataset(tmp_path / "out", body=demo.folder / "body.npz")
