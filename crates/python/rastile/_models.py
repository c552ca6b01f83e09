"""Models, from files, bytes, arrays and trimesh."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import PathLike, floats, shaped
from ._arguments import colors as linear_colors


class ModelWarning(UserWarning):
    """Something is wrong with a file that can still be drawn, such as a missing texture."""


class Exportable(Protocol):
    """One of trimesh's meshes, clouds or scenes."""

    def export(self, *arguments: Any, **keywords: Any) -> Any: ...


class Model:
    """What `load` gives. A model never changes, and any number of objects and scenes may share one.

    Its pickle holds the contents of its files, which are read again for that, so it opens on any machine.
    """

    def __init__(self, native: _native.Asset, source: tuple[str, bytes, dict[str, bytes]] | None = None) -> None:
        self._native = native
        self._source = source

    @cached_property
    def info(self) -> dict[str, Any]:
        """What `rastile info --json` prints: counts, materials, textures, nodes, animations and warnings."""
        info: dict[str, Any] = json.loads(self._native.info())
        return info

    @property
    def bounds(self) -> NDArray[np.float64]:
        """The least and the greatest corner of the box around it, as two rows."""
        return np.array([self.info["bounds"]["min"], self.info["bounds"]["max"]])

    @property
    def nodes(self) -> list[str | None]:
        """The name of each node. In the output `parts`, a node has its position here plus one."""
        return [node["name"] for node in self.info["nodes"]]

    @property
    def animations(self) -> list[tuple[str | None, float]]:
        """The name of each animation, and how many seconds it takes."""
        return [(animation["name"], animation["seconds"]) for animation in self.info["animations"]]

    def __reduce__(self) -> tuple[Any, ...]:
        if self._source is not None:
            return _unpickled, self._source
        files = {os.path.normpath(path): path.read_bytes() for path in self._native.files()}
        name = next(iter(files))
        return _unpickled, (name, files.pop(name), files)

    def __repr__(self) -> str:
        counts = (f"{self.info[kind]} {kind}" for kind in ("triangles", "lines", "points") if self.info[kind])
        return f"<{type(self).__name__} of {', '.join(counts) or 'nothing'}>"


def _unpickled(name: str, data: bytes, files: dict[str, bytes]) -> Model:
    return Model(_native.Asset.from_bytes(name, data, files), (name, data, files))


class Mesh(Model):
    """A model from arrays. An object that has one can be given other `vertices` between frames.

    Args:
        vertices: V×3.
        faces: F×3 for triangles, whose fronts wind counter-clockwise, or F×2 for lines. None makes a cloud of points.
        normals: V×3. Without them, triangles are smooth where they meet at under `crease_angle` degrees.
        uvs: V×2, where (0, 0) is a texture's bottom-left corner.
        colors: V×3 or V×4, as linear floats or as sRGB bytes. They multiply the material's colour.
    """

    def __init__(
        self,
        vertices: ArrayLike,
        faces: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        uvs: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        crease_angle: float = 40,
    ) -> None:
        positions = floats("vertices", vertices, np.float32, (None, 3))
        positions.flags.writeable = False
        count = len(positions)
        self._arrays = (
            positions,
            None if faces is None else _corners(faces, count),
            None if normals is None else floats("normals", normals, np.float32, (count, 3)),
            None if uvs is None else floats("uvs", uvs, np.float32, (count, 2)),
            None if colors is None else linear_colors("colors", colors, count),
            float(floats("crease_angle", crease_angle, np.float32, ())),
        )
        super().__init__(_native.Asset.from_arrays(*self._arrays))

    @property
    def vertices(self) -> NDArray[np.float32]:
        """The positions that it was made from."""
        return self._arrays[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled_mesh, self._arrays


def _unpickled_mesh(*arrays: Any) -> Mesh:
    vertices, faces, normals, uvs, colors, crease_angle = arrays
    return Mesh(vertices, faces, normals=normals, uvs=uvs, colors=colors, crease_angle=crease_angle)


def _corners(faces: ArrayLike, vertex_count: int) -> NDArray[np.uint32]:
    corners = shaped("faces", faces, (None, 3), (None, 2))
    if corners.dtype.kind == "f":
        raise ValueError(f"faces must hold integers, not {corners.dtype}")
    if corners.size and not 0 <= corners.min() <= corners.max() < vertex_count:
        raise ValueError(f"faces must name vertices from 0 to {vertex_count - 1}")
    return corners.astype(np.uint32, order="C")


def load(
    source: PathLike | bytes | bytearray | memoryview | Exportable,
    *,
    name: str = "model",
    files: Mapping[str, bytes] | None = None,
    allow_folders: Sequence[PathLike] = (),
) -> Model:
    """Reads a model with its materials and textures. What is wrong with it comes as a `ModelWarning`.

    Args:
        source: A path, a file's bytes, or one of trimesh's meshes, clouds or scenes.
        name: For bytes: the file's name. Its ending gives the format, where the bytes do not.
        files: For bytes: the contents of the files that the model names, such as textures, by their paths.
        allow_folders: For a path: folders that the model may read, besides its own.
    """
    if isinstance(source, str | os.PathLike):
        model = Model(_native.Asset.open(os.path.abspath(source), list(allow_folders)))
    elif isinstance(source, bytes | bytearray | memoryview):
        model = _unpickled(name, bytes(source), dict(files or {}))
    elif hasattr(source, "export"):
        model = _from_trimesh(source)
    else:
        raise TypeError(f"source must be a path, bytes or a trimesh object, not {type(source).__name__}")
    warn_of(model._native.warnings(), stacklevel=3)
    return model


def warn_of(problems: Iterable[str], stacklevel: int) -> None:
    for problem in problems:
        warnings.warn(problem, ModelWarning, stacklevel=stacklevel)


def _from_trimesh(source: Any) -> Model:
    """A plain mesh or cloud becomes a `Mesh`. Materials and trees of nodes come by way of glTF."""
    visual: Any = getattr(source, "visual", None)
    kind = getattr(visual, "kind", None)
    if kind == "texture" or hasattr(source, "graph"):
        return _unpickled("trimesh.glb", source.export(file_type="glb", include_normals=True), {})
    if hasattr(source, "entities"):
        return _unpickled("trimesh.glb", source.scene().export(file_type="glb"), {})
    if kind == "face":
        corners = np.arange(source.faces.size).reshape(-1, 3)
        return Mesh(source.triangles.reshape(-1, 3), corners, colors=np.repeat(visual.face_colors, 3, axis=0))
    has_colors = kind == "vertex" and len(visual.vertex_colors) == len(source.vertices)
    return Mesh(source.vertices, getattr(source, "faces", None), colors=visual.vertex_colors if has_colors else None)
