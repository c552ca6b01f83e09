"""Cameras."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import Size, floats, matrices, size_of, table


class Camera:
    """Where a picture is taken from, its lens and its size. A camera never changes.

    Make one with `look_at`, `opencv` or `opengl`, or frame a scene with `Scene.camera`, `views` or `turntable`.
    `near` and `far` are the least and greatest depths that are drawn. Without them nothing is cut off.
    """

    __slots__ = ("_native",)

    def __init__(self, native: _native.Camera) -> None:
        self._native = native

    @classmethod
    def look_at(
        cls,
        eye: ArrayLike,
        target: ArrayLike,
        *,
        up: ArrayLike = (0, 1, 0),
        fov: float | None = None,
        height: float | None = None,
        size: Size = (1280, 720),
        near: float | None = None,
        far: float | None = None,
    ) -> Camera:
        """A camera with the vertical angle of view `fov` (45), or an orthographic one whose view has this `height`."""
        keys = table(eye=eye, target=target, up=up, fov=fov, height=height, near=near, far=far)
        return cls(_native.Camera(keys, size_of(size), None))

    @classmethod
    def opencv(
        cls,
        K: ArrayLike,
        world_to_camera: ArrayLike,
        *,
        size: Size,
        near: float | None = None,
        far: float | None = None,
    ) -> Camera:
        """A calibrated pinhole: x right, y down and z forward, with the top-left pixel's centre at (0, 0)."""
        (fx, skew, cx), (below, fy, cy), last_row = floats("K", K, np.float64, (3, 3)).tolist()
        if skew or below or last_row != [0, 0, 1] or min(fx, fy) <= 0:
            raise ValueError("K must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]], with fx and fy positive")
        pose = np.linalg.inv(_rigid("world_to_camera", world_to_camera))
        return cls._posed(pose, size, intrinsics=[fx, fy, cx, cy], near=near, far=far)

    @classmethod
    def opengl(
        cls,
        camera_to_world: ArrayLike,
        *,
        fov: float = 45,
        size: Size = (1280, 720),
        near: float | None = None,
        far: float | None = None,
    ) -> Camera:
        """A pose as pyrender, MuJoCo, Blender and NeRF have it: x right, y up and z backward."""
        pose = _rigid("camera_to_world", camera_to_world) * [1, -1, -1, 1]
        return cls._posed(pose, size, fov=fov, near=near, far=far)

    @classmethod
    def _posed(cls, pose: NDArray[Any], size: Size, **lens: object) -> Camera:
        return cls(_native.Camera(table(eye=(0, 0, 1), target=(0, 0, 0), **lens), size_of(size), pose.tolist()))

    @property
    def size(self) -> tuple[int, int]:
        """The picture's width and height."""
        return self._native.size()

    @property
    def K(self) -> NDArray[np.float64]:
        """OpenCV's 3×3 matrix. For an orthographic camera, fx and fy are the pixels in one unit."""
        fx, fy, cx, cy = self._native.intrinsics()
        return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])

    @property
    def camera_to_world(self) -> NDArray[np.float64]:
        """The 4×4 pose, with OpenCV's axes."""
        return np.array(self._native.camera_to_world())

    @property
    def world_to_camera(self) -> NDArray[np.float64]:
        """The inverse of `camera_to_world`."""
        return np.linalg.inv(self.camera_to_world).astype(np.float64)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._native.table(), self.size)

    def __repr__(self) -> str:
        return f"<Camera at {self.camera_to_world[:3, 3].round(4).tolist()}, {self.size[0]}x{self.size[1]}>"


def _unpickled(keys: str, size: tuple[int, int]) -> Camera:
    return Camera(_native.Camera(keys, size, None))


def _rigid(name: str, value: ArrayLike) -> NDArray[np.float64]:
    given = floats(name, value, np.float64, (4, 4), (3, 4))
    pose = matrices(name, given if len(given) == 4 else np.vstack([given, [0, 0, 0, 1]]))
    rotation = pose[:3, :3]
    if np.abs(rotation.T @ rotation - np.eye(3)).max() > 1e-3 or np.linalg.det(rotation) < 0:
        raise ValueError(f"{name} must be a rotation and a translation, with no scale or mirroring")
    return pose
