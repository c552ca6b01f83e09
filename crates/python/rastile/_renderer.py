"""The renderer."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import Shape, matrices, pixels, whole
from ._camera import Camera
from ._frames import Batch, Frame, Instances, Outputs, allocate
from ._scene import Object, Scene


class Renderer:
    """Draws scenes. Keep one for many frames: it keeps its working memory.

    It releases the interpreter's lock while it draws. It may be shared between threads, pickled, and used after a fork.
    No count of threads changes a byte.

    Args:
        threads: How many draw. The default is `RAYON_NUM_THREADS`, or one for each logical core. With 1, single frames
            are drawn on the calling thread, which suits one process for each core.
    """

    def __init__(self, threads: int | None = None) -> None:
        self._threads = None if threads is None else whole("threads", threads, 1, 4096)
        self._process = os.getpid()
        self._own = _native.Renderer(self._threads)

    def _started(self) -> _native.Renderer:
        # A forked process has none of its parent's threads.
        if self._process != os.getpid():
            self._process, self._own = os.getpid(), _native.Renderer(self._threads)
        return self._own

    @property
    def threads(self) -> int:
        """How many threads draw."""
        return self._started().threads()

    def render(
        self,
        scene: Scene,
        camera: Camera,
        outputs: Outputs = ("rgb",),
        *,
        samples: int = 4,
        supersample: int = 1,
        background: ArrayLike | None = None,
        next_scene: Scene | None = None,
        next_camera: Camera | None = None,
        out: Mapping[str, NDArray[Any]] | None = None,
    ) -> Frame:
        """Draws one frame.

        Args:
            outputs: The names of the arrays to draw, from `OUTPUTS`.
            samples: 1 or 4 in each pixel of the picture. With 1, the scene is rasterized once for all the outputs.
            supersample: Draws the picture up to 8 times as wide and high, and averages it down.
            background: An H×W×3 image that shows behind the scene, as sRGB bytes or as floats from 0 to 1.
            next_scene, next_camera: What `flow` leads to. Either may be left as it is. See `Scene.copy`.
            out: Your own arrays to draw into, by the names of their outputs.
        """
        scenes, cameras = _frozen([scene, next_scene] if next_scene else [scene]), [camera, next_camera or camera]
        natives = _natives(cameras)
        width, height = camera.size
        arrays = allocate(outputs, (height, width), out)
        if "flow" in arrays and next_scene is None and next_camera is None:
            raise ValueError("flow needs next_scene or next_camera")
        self._started().draw(scenes, natives, _quality(samples, supersample, background, (height, width, 3)), arrays)
        return Frame(arrays, camera)

    def render_batch(
        self,
        scene: Scene | Sequence[Scene],
        cameras: Camera | Sequence[Camera],
        outputs: Outputs = ("rgb",),
        *,
        poses: Mapping[Object, ArrayLike] | None = None,
        samples: int = 4,
        supersample: int = 1,
        background: ArrayLike | None = None,
        out: Mapping[str, NDArray[Any]] | None = None,
    ) -> Batch:
        """Draws N frames, each on one thread. Ctrl-C stops it.

        `scene`, `cameras` and `background` each give one for all the frames, or one for each. The cameras must agree
        in size. `flow` leads from each frame to the next, and is zero in the last. The rest is as for `render`.

        Args:
            poses: For some of a lone scene's objects, an N×4×4 array of the pose in each frame.
        """
        scenes = [scene] if isinstance(scene, Scene) else list(scene)
        views = [cameras] if isinstance(cameras, Camera) else list(cameras)
        frozen, natives = _frozen(scenes), _natives(views)
        if len({camera.size for camera in views}) != 1:
            raise ValueError("cameras must hold at least one camera, and all of one size")
        if poses and len(scenes) != 1:
            raise ValueError("poses needs a lone scene")
        moved = scenes[0]._indices("poses", poses) if poses else []
        tracks = [matrices("poses", track, None) for track in (poses or {}).values()]
        lengths = {len(track) for track in tracks} | ({len(scenes), len(views)} - {1})
        if len(lengths) > 1:
            raise ValueError(f"scene, cameras and poses must agree on the number of frames, not {sorted(lengths)}")
        count, (width, height) = min(lengths, default=1), views[0].size
        arrays = allocate(outputs, (count, height, width), out)
        quality = _quality(samples, supersample, background, (height, width, 3), (count, height, width, 3))
        stacked = np.ascontiguousarray(np.stack(tracks, axis=1)) if tracks else np.empty(0)
        self._started().draw_batch(count, frozen, natives, (moved, stacked), quality, arrays)
        return Batch(arrays, views if len(views) == count else views * count)

    def instances(self, scene: Scene, camera: Camera) -> Instances:
        """Each object's boxes, full mask and visible fraction. Each is rasterized alone for that."""
        found = self._started().instances(_frozen([scene])[0], _natives([camera])[0])
        width, height = camera.size
        masks = np.zeros((len(found), height, width), bool)
        for mask, (_, _, covered) in zip(masks, found, strict=True):
            mask.flat[covered] = True
        visible, full = np.array([rows for rows, _, _ in found], np.int64).reshape(-1, 2, 5).transpose(1, 0, 2)
        fractions = np.array([fraction for _, fraction, _ in found], np.float32)
        return Instances(visible[:, 1:], full[:, 1:], visible[:, 0], full[:, 0], fractions, masks)

    def __reduce__(self) -> tuple[Any, ...]:
        return Renderer, (self._threads,)

    def __repr__(self) -> str:
        return f"Renderer(threads={self.threads})"


def _frozen(scenes: Sequence[Scene]) -> list[_native.Scene]:
    try:
        return [scene._frozen() for scene in scenes]
    except AttributeError:
        raise TypeError("scene must be a Scene") from None


def _natives(cameras: Sequence[Camera]) -> list[_native.Camera]:
    if not all(isinstance(camera, Camera) for camera in cameras):
        raise TypeError("camera must be a Camera")
    return [camera._native for camera in cameras]


def _quality(
    samples: int, supersample: int, background: ArrayLike | None, *shapes: Shape
) -> tuple[int, int, NDArray[np.uint8] | None]:
    backdrop = None if background is None else pixels("background", background, *shapes)
    return whole("samples", samples, 1, 4), whole("supersample", supersample, 1, 8), backdrop
