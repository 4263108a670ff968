"""The pinhole camera."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float

from hspace_gen.geometry.rotations import Z, affine, frame, transform, unit


@dataclass(frozen=True)
class Camera:
    """OpenCV's convention: +X right, +Y down, +Z forward, and the top-left pixel's centre is (0, 0)."""

    K: Float[np.ndarray, "3 3"]
    T_camera_world: Float[np.ndarray, "4 4"]
    width: int
    height: int

    @classmethod
    def looking_at(
        cls, eye: np.ndarray, target: np.ndarray, field_of_view: float, width: int, height: int, up: np.ndarray = Z
    ) -> "Camera":
        """The field of view spans the picture's longer side."""
        forward, down, left = frame(target - eye, -up).T
        R_camera_world = np.stack([-left, down, forward])
        focal = max(width, height) / 2 / np.tan(field_of_view / 2)
        K = np.array([[focal, 0, (width - 1) / 2], [0, focal, (height - 1) / 2], [0, 0, 1]])
        return cls(K, affine(R_camera_world, -R_camera_world @ eye), width, height)

    @property
    def eye(self) -> Float[np.ndarray, "3"]:
        return -self.T_camera_world[:3, :3].T @ self.T_camera_world[:3, 3]

    def to_camera(self, points_world: Float[np.ndarray, "*batch 3"]) -> Float[np.ndarray, "*batch 3"]:
        return transform(self.T_camera_world, points_world)

    def project(self, points_world: Float[np.ndarray, "*batch 3"]) -> Float[np.ndarray, "*batch 2"]:
        """Pixel coordinates; NaN behind the camera."""
        P = self.K @ self.T_camera_world[:3]
        scaled = P[:, :3] @ points_world.reshape(-1, 3).T + P[:, 3:]  # one row a coordinate: long rows are fast
        pixels = scaled[:2] / np.where(scaled[2] > 0, scaled[2], np.nan)
        return pixels.T.reshape(*points_world.shape[:-1], 2)

    def in_frame(self, pixels: Float[np.ndarray, "*batch 2"]) -> Bool[np.ndarray, "*batch"]:
        x, y = pixels[..., 0], pixels[..., 1]
        return (x >= -0.5) & (x < self.width - 0.5) & (y >= -0.5) & (y < self.height - 0.5)

    def rays(self, pixels: Float[np.ndarray, "*batch 2"]) -> Float[np.ndarray, "*batch 3"]:
        """Unit directions in the world."""
        back = np.linalg.inv(self.K @ self.T_camera_world[:3, :3])
        return unit(pixels @ back[:, :2].T + back[:, 2])
