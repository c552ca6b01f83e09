from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

_Path: TypeAlias = str | PathLike[str]
_Floats: TypeAlias = NDArray[np.float32]
_Quality: TypeAlias = tuple[int, int, NDArray[np.uint8] | None]
_Arrays: TypeAlias = dict[str, NDArray[Any]]

__all__ = [
    "LINEAR_OF_LEVEL",
    "OUTPUTS",
    "VERSION",
    "Asset",
    "Camera",
    "Frames",
    "Material",
    "Model",
    "Renderer",
    "Scene",
    "Stage",
    "encode_png",
    "save_picture",
]

VERSION: str
OUTPUTS: list[tuple[str, str, int]]
LINEAR_OF_LEVEL: list[float]

@final
class Asset:
    @staticmethod
    def open(path: _Path, allowed_folders: Sequence[_Path]) -> Asset: ...
    @staticmethod
    def from_bytes(name: _Path, bytes: bytes, files: dict[str, bytes]) -> Asset: ...
    @staticmethod
    def from_arrays(
        positions: _Floats,
        corners: NDArray[np.uint32] | None,
        normals: _Floats | None,
        uvs: _Floats | None,
        colors: _Floats | None,
        crease_angle: float,
    ) -> Asset: ...
    def with_vertices(self, positions: _Floats, normals: _Floats | None, colors: _Floats | None) -> Asset: ...
    def posed(self, material: Material | None, pose: str | None) -> Model: ...
    def info(self) -> str: ...
    def files(self) -> list[Path]: ...
    def warnings(self) -> list[str]: ...

@final
class Material:
    def __new__(cls, table: str, images: dict[str, NDArray[np.uint8]]) -> Material: ...

@final
class Model:
    def __new__(cls) -> Model: ...

@final
class Camera:
    def __new__(cls, table: str, size: tuple[int, int], camera_to_world: list[list[float]] | None) -> Camera: ...
    def table(self) -> str: ...
    def size(self) -> tuple[int, int]: ...
    def intrinsics(self) -> list[float]: ...
    def camera_to_world(self) -> list[list[float]]: ...

@final
class Stage:
    def __new__(cls, tables: str, earlier: Stage | None) -> Stage: ...

@final
class Scene:
    def __new__(cls, stage: Stage, models: list[Model], poses: NDArray[np.float64], classes: list[int]) -> Scene: ...
    def bounds(self) -> list[list[float]] | None: ...
    def cameras(
        self, table: str, size: tuple[int, int], turntable: int | None, views: tuple[int, int, bool] | None
    ) -> list[Camera]: ...

@final
class Frames:
    def __new__(cls, path: _Path, flags: str) -> Frames: ...
    def count(self) -> int: ...
    def camera(self, frame: int) -> Camera: ...
    def warnings(self) -> list[str]: ...

@final
class Renderer:
    def __new__(cls, threads: int | None) -> Renderer: ...
    def threads(self) -> int: ...
    def draw(self, scenes: list[Scene], cameras: list[Camera], quality: _Quality, arrays: _Arrays) -> None: ...
    def draw_batch(
        self,
        count: int,
        scenes: list[Scene],
        cameras: list[Camera],
        moved: tuple[list[int], NDArray[np.float64]],
        quality: _Quality,
        arrays: _Arrays,
    ) -> None: ...
    def draw_frames(self, frames: Frames, first: int, count: int, supersample: int, arrays: _Arrays) -> None: ...
    def instances(self, scene: Scene, camera: Camera) -> list[tuple[list[list[int]], float, NDArray[np.uint32]]]: ...

def encode_png(rgba: NDArray[np.uint8], size: tuple[int, int]) -> bytes: ...
def save_picture(path: _Path, rgba: NDArray[np.uint8], size: tuple[int, int]) -> None: ...
