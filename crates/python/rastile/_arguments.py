"""Checks that turn a caller's values into what the native module takes. Each error names its argument."""

from __future__ import annotations

import json
import operator
import os
from collections.abc import Mapping
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

PathLike: TypeAlias = str | os.PathLike[str]
Size: TypeAlias = int | tuple[int, int]
Shape: TypeAlias = tuple[int | None, ...]

Scalar = TypeVar("Scalar", bound=np.generic)

_LINEAR_OF_LEVEL = np.array(_native.LINEAR_OF_LEVEL, np.float32)
_LARGEST = float(np.finfo(np.float32).max)
_LAST_ROW = np.array([0.0, 0.0, 0.0, 1.0])


def shaped(name: str, value: ArrayLike, *shapes: Shape) -> NDArray[Any]:
    """An array of numbers in one of the shapes, in which None stands for any length."""
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} is not an array: {error}") from None
    if array.dtype.kind not in "fiu":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}")
    for shape in shapes:
        if array.shape == shape or (
            array.ndim == len(shape) and all(own in (None, side) for own, side in zip(shape, array.shape, strict=True))
        ):
            return array
    wanted = " or ".join(str(shape).replace("None", "N") for shape in shapes)
    raise ValueError(f"{name} must have the shape {wanted}, not {array.shape}")


def floats(name: str, value: ArrayLike, dtype: type[Scalar], *shapes: Shape) -> NDArray[Scalar]:
    """A copy of its own, contiguous and finite in 32 bits."""
    array = shaped(name, value, *shapes)
    if array.size and not float(np.abs(array).max()) <= _LARGEST:
        raise ValueError(f"{name} must be finite")
    return array.astype(dtype, order="C")


def matrices(name: str, value: ArrayLike, *counts: int | None) -> NDArray[np.float64]:
    """Affine 4×4 matrices, which act on column vectors."""
    array = floats(name, value, np.float64, (*counts, 4, 4))
    if array.size and np.abs(array[..., 3, :] - _LAST_ROW).max() > 1e-4:
        raise ValueError(f"{name} must have (0, 0, 0, 1) as its last row: the translation goes in the last column")
    return array


def colors(name: str, value: ArrayLike, count: int) -> NDArray[np.float32]:
    """Linear RGBA, from floats that are linear or from bytes that are sRGB."""
    array = shaped(name, value, (count, 3), (count, 4))
    rgba = np.ones((count, 4), np.float32)
    if array.dtype == np.uint8:
        rgba[:, :3] = _LINEAR_OF_LEVEL[array[:, :3]]
        rgba[:, 3 : array.shape[1]] = array[:, 3:] / 255
    elif array.dtype.kind != "f" and array.max(initial=0) > 1:
        raise ValueError(f"{name} must be uint8 from 0 to 255 or floats from 0 to 1, not {array.dtype}")
    else:
        rgba[:, : array.shape[1]] = floats(name, array, np.float32, array.shape)
    return rgba


def pixels(name: str, value: ArrayLike, *shapes: Shape) -> NDArray[np.uint8]:
    """Contiguous bytes, from bytes or from floats that run from 0 to 1."""
    array = shaped(name, value, *shapes)
    if array.dtype == np.uint8:
        return np.ascontiguousarray(array)
    if array.dtype.kind != "f" or not ((array >= 0) & (array <= 1)).all():
        raise ValueError(f"{name} must be uint8, or floats from 0 to 1")
    return np.ascontiguousarray(np.rint(array * 255.0), np.uint8)


def with_alpha(image: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Contiguous RGBA, from RGB or RGBA."""
    rgba = np.full((*image.shape[:-1], 4), 255, np.uint8)
    rgba[..., : image.shape[-1]] = image
    return rgba


def whole(name: str, value: int, least: int = 0, most: int = 2**32 - 1) -> int:
    """An integer of any type, within a range."""
    try:
        number = operator.index(value)
    except TypeError:
        raise ValueError(f"{name} must be a whole number, not {value!r}") from None
    if not least <= number <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {number}")
    return number


def size_of(size: Size) -> tuple[int, int]:
    """The width and the height, from those or from the side of a square."""
    width, height = np.broadcast_to(shaped("size", size, (), (2,)), 2)
    return whole("size", width, 1, 16384), whole("size", height, 1, 16384)


def plain(name: str, value: object) -> Any:
    """A value as JSON holds it, with every number finite and every path absolute. None is left out of a mapping."""
    if isinstance(value, Mapping):
        return {key: plain(key, item) for key, item in value.items() if item is not None}
    if isinstance(value, os.PathLike):
        return os.path.abspath(value)
    if isinstance(value, np.ndarray | np.generic):
        return plain(name, value.tolist())
    if isinstance(value, list | tuple):
        return [plain(name, item) for item in value]
    if isinstance(value, float) and not abs(value) <= _LARGEST:
        raise ValueError(f"{name} must be finite")
    if value is None or isinstance(value, str | int | float):
        return value
    if hasattr(value, "__array__"):
        return plain(name, np.asarray(value))
    raise ValueError(f"{name} cannot be a {type(value).__name__}")


def table(**keys: object) -> str:
    """The JSON of one of a scene file's tables."""
    return json.dumps(plain("", keys))
