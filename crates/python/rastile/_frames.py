"""What a renderer gives."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import PathLike, with_alpha
from ._camera import Camera

_FORMS = {name: (np.dtype(dtype), (channels,) if channels > 1 else ()) for name, dtype, channels in _native.OUTPUTS}

OUTPUTS = tuple(_FORMS)
"""The name of every array that a frame can have."""

Outputs: TypeAlias = str | Sequence[str]
Arrays: TypeAlias = dict[str, NDArray[Any]]


def allocate(outputs: Outputs, shape: tuple[int, ...], out: Mapping[str, NDArray[Any]] | None) -> Arrays:
    """An array for each of `outputs`, and those in `out`. `shape` is theirs without the channels."""
    arrays: Arrays = {}
    for name in (*((outputs,) if isinstance(outputs, str) else outputs), *(out or ())):
        if name not in _FORMS:
            raise ValueError(f"outputs: there is no {name!r}, only {', '.join(OUTPUTS)}")
        dtype, channels = _FORMS[name]
        if out is None or name not in out:
            arrays[name] = np.empty(shape + channels, dtype)
            continue
        array = arrays[name] = out[name]
        if not (isinstance(array, np.ndarray) and array.dtype == dtype and array.shape == shape + channels):
            raise ValueError(f"out[{name!r}] must be an array of {dtype} with the shape {shape + channels}")
        if not array.flags.carray:
            raise ValueError(f"out[{name!r}] must be contiguous, aligned and writeable")
    return arrays


class _Arrays:
    """The outputs that were asked for, as attributes. All but the picture are zero where there is no surface."""

    rgb: NDArray[np.uint8]
    """H×W×3: the picture, in sRGB. If only `rgba` was drawn, this is a view of it."""
    rgba: NDArray[np.uint8]
    """H×W×4: the same with straight alpha."""
    depth: NDArray[np.float32]
    """H×W: the distance along the view's axis."""
    ids: NDArray[np.uint32]
    """H×W: the object's `id`."""
    classes: NDArray[np.uint32]
    """H×W: the object's `label`."""
    parts: NDArray[np.uint32]
    """H×W: the part's position in its model's `nodes`, plus one."""
    triangles: NDArray[np.uint32]
    """H×W: the row in its mesh's `faces`, plus one."""
    barycentrics: NDArray[np.float32]
    """H×W×3: the weights of that face's corners."""
    normals: NDArray[np.float32]
    """H×W×3: the unit normal in the world, on the side that is seen."""
    camera_normals: NDArray[np.float32]
    """H×W×3: the same in OpenCV's camera space."""
    object_coordinates: NDArray[np.float32]
    """H×W×3: the point in its model's space, before the object's `pose`."""
    albedo: NDArray[np.uint8]
    """H×W×3: the surface's colour with no light on it, in sRGB."""
    flow: NDArray[np.float32]
    """H×W×2: the pixels that the point moves to the next frame, right and down. NaN if it is then gone or behind."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        """Every output that was drawn, by its name."""

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name not in _FORMS:
                raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
            if name in self.arrays:
                return self.arrays[name]
            if name == "rgb" and "rgba" in self.arrays:
                return self.arrays["rgba"][..., :3]
            raise AttributeError(f"{name} was not drawn: add it to `outputs`")

    def __repr__(self) -> str:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in self.arrays.items())
        return f"<{type(self).__name__}: {shapes}>"


class Frame(_Arrays):
    """One picture and its labels, as attributes such as `rgb` and `depth`. A notebook shows the picture."""

    def __init__(self, arrays: Arrays, camera: Camera) -> None:
        self.arrays = arrays
        self.camera = camera
        """The camera that it was drawn with."""

    def save(self, path: PathLike) -> None:
        """Writes the picture in the format that the ending names, or every array to a compressed `.npz`."""
        if os.fspath(path).endswith(".npz"):
            arrays: dict[str, Any] = self.arrays
            np.savez_compressed(path, **arrays)
        elif (picture := self._picture()) is not None:
            _native.save_picture(path, picture, self.camera.size)
        else:
            raise ValueError("no picture was drawn: add rgb to `outputs`, or save to .npz")

    def _picture(self) -> NDArray[np.uint8] | None:
        picture = self.arrays.get("rgba", self.arrays.get("rgb"))
        return None if picture is None else with_alpha(picture)

    def _repr_png_(self) -> bytes | None:
        picture = self._picture()
        return None if picture is None else _native.encode_png(picture, self.camera.size)


class Batch(_Arrays):
    """N frames, whose arrays have N as their first axis. Index it for a `Frame` that shares its memory."""

    def __init__(self, arrays: Arrays, cameras: list[Camera]) -> None:
        self.arrays = arrays
        self.cameras = cameras
        """Each frame's camera."""

    def __len__(self) -> int:
        return len(self.cameras)

    def __getitem__(self, index: int) -> Frame:
        return Frame({name: array[index] for name, array in self.arrays.items()}, self.cameras[index])

    def __iter__(self) -> Iterator[Frame]:
        return (self[index] for index in range(len(self)))


@dataclass(frozen=True, eq=False)
class Instances:
    """What a detector is to find, with a row for each of a scene's objects.

    A box is its first column and row, its width and its height, as in COCO. It is all zero if it holds no pixel.
    """

    boxes: NDArray[np.int64]
    """N×4: around the pixels that show the object."""
    full_boxes: NDArray[np.int64]
    """N×4: around those that would show it if it were alone, up to a picture's size beyond each side."""
    pixels: NDArray[np.int64]
    """N: how many pixels show it."""
    full_pixels: NDArray[np.int64]
    """N: how many lie in its full box and would show it."""
    visible_fractions: NDArray[np.float32]
    """N: the share of it that is neither hidden nor cut off."""
    full_masks: NDArray[np.bool_]
    """N×H×W: where it would be seen if it were alone."""
