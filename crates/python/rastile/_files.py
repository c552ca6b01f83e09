"""Files, drawn as the `rastile` command draws them."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import numpy as np

from . import _native
from ._arguments import PathLike, Size, floats, size_of, table, whole
from ._camera import Camera
from ._frames import Batch, Frame, Outputs, allocate
from ._models import warn_of


def render(
    path: PathLike,
    outputs: Outputs = ("rgba",),
    *,
    size: Size | None = None,
    frame: int = 0,
    supersample: int = 1,
    threads: int | None = None,
    **flags: Any,
) -> Frame:
    """Draws a model or a scene file as `rastile render` does, byte for byte.

    `flags` are the command's own for the picture, the camera, the pose and the sequence, with `_` for `-`: for example
    `azimuth=90`, `no_background=True`, `shadows=False` or `animation="Walk", time=0.5`. Colours are linear, and `up`
    is a vector. `frame` picks one frame of the sequence, or of the scene's motion.
    """
    return _draw(path, outputs, size, whole("frame", frame), supersample, threads, flags)[0]


def render_sequence(
    path: PathLike,
    outputs: Outputs = ("rgba",),
    *,
    size: Size | None = None,
    supersample: int = 1,
    threads: int | None = None,
    **flags: Any,
) -> Batch:
    """Draws every frame of `turntable=N`, of `views=N`, or by default of `animate=True`, as `render` draws one."""
    if flags.get("turntable") is None and flags.get("views") is None:
        flags.setdefault("animate", True)
    return _draw(path, outputs, size, None, supersample, threads, flags)


def _draw(
    path: PathLike,
    outputs: Outputs,
    size: Size | None,
    only: int | None,
    supersample: int,
    threads: int | None,
    flags: dict[str, Any],
) -> Batch:
    for name in ("background", "color"):
        if flags.get(name) is not None:
            flags[name] = [*floats(name, flags[name], np.float64, (3,), (4,)), 1.0][:4]
    for name, kind in (("hide", str), ("allow_folder", Path)):
        if isinstance(flags.get(name), str | os.PathLike):
            flags[name] = [kind(flags[name])]
    renderer = _native.Renderer(None if threads is None else whole("threads", threads, 1, 4096))
    frames = _native.Frames(path, table(size=None if size is None else size_of(size), **flags))
    warn_of(frames.warnings(), stacklevel=4)
    numbers = range(frames.count()) if only is None else range(only, only + 1)
    if numbers[-1] >= frames.count() > 1:
        raise ValueError(f"frame must be under {frames.count()}, not {only}")
    cameras = [Camera(frames.camera(number)) for number in numbers]
    width, height = cameras[0].size
    arrays = allocate(outputs, (len(cameras), height, width), None)
    renderer.draw_frames(frames, numbers[0], len(cameras), whole("supersample", supersample, 1, 8), arrays)
    return Batch(arrays, cameras)
