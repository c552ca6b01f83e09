"""Renders views of every model in a folder on a Ray cluster.

    python ray_data_set.py MODELS OUTPUT --views 100 --size 256 [--address auto]

Each model is one task, so one worker loads it, once. Its views go to `OUTPUT/NAME/0000.npz` and on, in batches. A file
appears only when it is whole, and a task skips the files that exist. So Ray's retry of a killed worker's task, or a
second run after the first was killed, draws only what is missing. Every machine must see both folders.
"""

from __future__ import annotations

import argparse
import io
import os
import sys
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import ray

import rastile as rt

ENDINGS = {".glb", ".gltf", ".obj", ".ply", ".stl"}
VIEWS_IN_A_FILE = 16


def render_model(model: Path, folder: Path, seed: int, views: int, size: int) -> int:
    """Writes the files that a model lacks, and returns how many those were."""
    files = {first: folder / f"{first:04}.npz" for first in range(0, views, VIEWS_IN_A_FILE)}
    missing = {first: path for first, path in files.items() if not path.exists()}
    if not missing:
        return 0
    loaded = rt.load(model)
    scene = rt.Scene(background=(0, 0, 0, 0), up=loaded.info["up"])
    scene.add(loaded)
    cameras = scene.views(views, size, seed=seed)
    renderer = rt.Renderer(threads=1)
    folder.mkdir(parents=True, exist_ok=True)
    for first, path in missing.items():
        batch = renderer.render_batch(scene, cameras[first : first + VIEWS_IN_A_FILE], ("rgba", "depth"))
        poses = [camera.world_to_camera for camera in batch.cameras]
        contents = io.BytesIO()
        np.savez_compressed(contents, rgba=batch.rgba, depth=batch.depth, K=cameras[0].K, world_to_camera=poses)
        unfinished = path.with_suffix(".part")
        unfinished.write_bytes(contents.getvalue())
        os.replace(unfinished, path)
    return len(missing)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--views", type=int, default=100)
    parser.add_argument("--size", type=int, default=256)
    parser.add_argument("--address", default="local", help="of a cluster (default: start one on this machine)")
    arguments = parser.parse_args()

    # Ray would otherwise report its use to its makers, from a cluster that this starts.
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    ray.init(arguments.address, include_dashboard=False)
    # Each task has one core, and loads on that one too.
    task: Any = ray.remote(num_cpus=1, max_retries=3, runtime_env={"env_vars": {"RAYON_NUM_THREADS": "1"}})(
        render_model
    )
    models, output = arguments.models.resolve(), arguments.output.resolve()
    names = sorted(path.relative_to(models) for path in models.rglob("*") if path.suffix.lower() in ENDINGS)
    # A model's seed comes from its name, so its views do not depend on which other models there are.
    results = [
        task.remote(models / name, output / name, zlib.crc32(os.fsencode(name)), arguments.views, arguments.size)
        for name in names
    ]
    failures = 0
    for name, result in zip(names, results, strict=True):
        try:
            print(f"{name}: wrote {ray.get(result)} files", flush=True)
        except ray.exceptions.RayError as error:
            failures += 1
            print(f"{name}: {error}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
