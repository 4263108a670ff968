"""Trains the 2D-to-3D lifter of Martinez et al. (2017), and scores it beside two baselines.

python docs/lifter.py DATASET [STEPS]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from torch import nn

WIDTH, BATCH, DROPOUT, NOISE_PIXELS = 512, 128, 0.1, 2.0
Poses = dict[str, np.ndarray]


def hspace_gen(*arguments: object) -> str:
    command = [Path(sys.executable).with_name("hspace-gen"), *map(str, arguments), "--min-visible", "1"]
    return subprocess.check_output(command, text=True)


def load(path: Path) -> Poses:
    """With `rays`: the 2D joints as a detector might give them, and with the intrinsics taken out."""
    poses = dict(np.load(path))
    pixels = poses["joints_2d"] + np.random.default_rng(0).normal(0, NOISE_PIXELS, poses["joints_2d"].shape)
    rays = (pixels - poses["K"][:, None, :2, 2]) / poses["K"][:, None, [0, 1], [0, 1]]
    return poses | {"rays": rays, "relative": poses["joints_camera"] - poses["joints_camera"][:, :1]}


def features(poses: Poses) -> torch.Tensor:
    """The figure, centred on its pelvis and of one size, and the direction in which it stands."""
    centred = (poses["rays"] - poses["rays"][:, :1]).reshape(-1, 34)
    return torch.tensor(np.c_[centred / centred.std(axis=1, keepdims=True), poses["rays"][:, 0]]).float()


class Block(nn.Sequential):
    def __init__(self) -> None:
        super().__init__()
        for _ in range(2):
            self.extend(nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.BatchNorm1d(WIDTH), nn.ReLU(), nn.Dropout(DROPOUT)))

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return values + super().forward(values)


def lifted(train: Poses, share: float, test: Poses, steps: int) -> np.ndarray:
    torch.manual_seed(0)
    count = round(share * len(train["key"]))  # rows are in order, so fewer rows are fewer sequences
    inputs, targets = features(train)[:count], torch.tensor(train["relative"][:count]).flatten(1)
    model = nn.Sequential(nn.Linear(36, WIDTH), Block(), Block(), nn.Linear(WIDTH, 51))
    optimiser = torch.optim.Adam(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=steps)
    for rows in torch.randint(count, (steps, BATCH)):
        optimiser.zero_grad()
        nn.functional.l1_loss(model(inputs[rows]), targets[rows]).backward()
        optimiser.step()
        schedule.step()
    return model.eval()(features(test)).detach().numpy().reshape(-1, 17, 3)


def triangulated(poses: Poses) -> np.ndarray:
    """Least squares over every camera that has the person in its frame at that moment."""
    cameras, rays = poses["T_camera_world"][:, :3].astype(float), poses["rays"]
    planes = rays[..., None] * cameras[:, None, None, 2] - cameras[:, None, :2]
    whose = np.unique(np.c_[poses["sequence"], poses["frame"], poses["person_id"]], axis=0, return_inverse=True)[1]
    sums = np.zeros((whose.max() + 1, 17, 4, 4))
    np.add.at(sums, whose, planes.mT @ planes)
    world = (-np.linalg.pinv(sums[..., :3, :3]) @ sums[..., :3, 3:])[whose, ..., 0]
    return world @ cameras[..., :3].mT + cameras[:, None, :, 3]


def main(dataset: str, steps: str = "3000") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        hspace_gen("export", dataset, "h36m", "--out", scratch)
        train, test = (load(Path(scratch, split, "h36m.npz")) for split in ("train", "test"))
        print(f"{len(train['key'])} poses to train on and {len(test['key'])} to test on. MPJPE and PA-MPJPE in mm:")
        methods = {"Mean pose": np.broadcast_to(train["relative"].mean(axis=0), test["relative"].shape)}
        methods |= {f"Lifter, {share:.0%}": lifted(train, share, test, int(steps)) for share in (0.1, 0.3, 1)}
        for name, joints in (methods | {"Triangulation": triangulated(test)}).items():
            path = Path(scratch, "predictions.npz")
            np.savez(path, key=test["key"], person_id=test["person_id"], joints_camera=joints)
            scores = json.loads(hspace_gen("evaluate", dataset, path, "--layout", "h36m17_right_first", "--json"))
            print(f"{name:14} {scores['mpjpe_mm']:6.1f} {scores['pa_mpjpe_mm']:6.1f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
