"""Races rastile's Python package against MuJoCo's renderer, on colour and depth inside a simulator's loop.

    pip install ./crates/python mujoco && python benches/python/race.py

A frame takes the poses of 24 tumbling rocks (2,048 triangles each) from a NumPy array, and gives uint8 RGB and float32
depth as NumPy arrays. There is one light, one sample a pixel, and no shadow. MuJoCo draws through Mesa's llvmpipe, with
EGL. Each renderer runs as one process on every core, and as one process for each core; the better way counts.
"""

import argparse
import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

ROCKS, STEPS, CELLS = 24, 64, 32
EYE, FOV, NEAR, FAR = (0.0, 0.0, 7.0), 45.0, 0.1, 20.0
LIGHT = (1.0, -2.0, -3.0)


def rock(number):
    """The vertices and faces of a lumpy ball. No two are alike."""
    around, down = np.meshgrid(np.arange(CELLS) * 2 * np.pi / CELLS, np.linspace(0.02, np.pi - 0.02, CELLS + 1))
    radius = 0.4 + 0.05 * np.sin((2 + number % 4) * around) * np.sin((3 + number // 4) * down)
    vertices = radius[..., None] * np.dstack(
        [np.sin(down) * np.cos(around), np.cos(down), np.sin(down) * np.sin(around)]
    )
    left = np.arange(vertices.size // 3).reshape(-1, CELLS)
    right = np.roll(left, -1, axis=1)
    faces = np.dstack([left[:-1], right[:-1], right[1:], left[:-1], right[1:], left[1:]])
    return vertices.reshape(-1, 3), faces.reshape(-1, 3)


def trajectory():
    """STEPS×ROCKS positions and unit quaternions (w first), and the same poses as matrices."""
    random = np.random.default_rng(1)
    positions = random.uniform(-1, 1, (STEPS, ROCKS, 3)) * (2.4, 1.9, 1.5)
    quaternions = random.normal(size=(STEPS, ROCKS, 4))
    quaternions /= np.linalg.norm(quaternions, axis=-1, keepdims=True)
    real, axis = quaternions[..., :1, None], quaternions[..., None, 1:]
    swung = 2 * np.cross(axis, np.eye(3))
    matrices = np.tile(np.eye(4), (STEPS, ROCKS, 1, 1))
    matrices[..., :3, :3] = (np.eye(3) + real * swung + np.cross(axis, swung)).swapaxes(-1, -2)
    matrices[..., :3, 3] = positions
    return positions, quaternions, matrices


def rastile_scene(size):
    import rastile as rt

    scene, material = rt.Scene(background=(0, 0, 0)), rt.Material(specular=(0.3, 0.3, 0.3), cull="back")
    for number in range(ROCKS):
        scene.add(rt.Mesh(*rock(number)), material)
    scene.add_light(rt.Light.directional(LIGHT))
    return scene, rt.Camera.look_at(EYE, (0, 0, 0), fov=FOV, size=size, near=NEAR, far=FAR)


def start_rastile(size, threads):
    import rastile as rt

    (scene, camera), renderer, matrices = rastile_scene(size), rt.Renderer(threads), trajectory()[2]
    objects = scene.objects

    def draw(step):
        scene.set_poses(objects, matrices[step])
        frame = renderer.render(scene, camera, ("rgb", "depth"), samples=1)
        return frame.rgb, frame.depth

    return draw


def start_mujoco(size, threads):
    os.environ.update(MUJOCO_GL="egl", EGL_PLATFORM="surfaceless", LIBGL_ALWAYS_SOFTWARE="1")
    os.environ["LP_NUM_THREADS"] = str(threads if threads > 1 else 0)
    import mujoco

    spec, (width, height) = mujoco.MjSpec(), size
    spec.stat.extent, spec.visual.map.znear, spec.visual.map.zfar = 1, NEAR, FAR
    spec.visual.global_.offwidth, spec.visual.global_.offheight = size
    spec.visual.quality.offsamples = spec.visual.quality.shadowsize = spec.visual.headlight.active = 0
    spec.worldbody.add_camera(pos=EYE, fovy=FOV)
    spec.worldbody.add_light(type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL, dir=LIGHT, castshadow=False)
    for number in range(ROCKS):
        vertices, faces = rock(number)
        spec.add_mesh(name=str(number), uservert=vertices.ravel(), userface=faces.ravel(), smoothnormal=True)
        body = spec.worldbody.add_body(mocap=True)
        body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=str(number), contype=0, conaffinity=0)
    model = spec.compile()
    data, (positions, quaternions, _) = mujoco.MjData(model), trajectory()
    mujoco.mj_forward(model, data)
    renderer, viewport = mujoco.Renderer(model, height, width), mujoco.MjrRect(0, 0, width, height)

    # Its own `render` would draw once for colour and again for depth, so this reads both buffers of one drawing.
    def draw(step):
        data.mocap_pos, data.mocap_quat = positions[step], quaternions[step]
        mujoco.mj_kinematics(model, data)
        renderer.update_scene(data, camera=0)
        rgb, stored = np.empty((height, width, 3), np.uint8), np.empty((height, width), np.float32)
        mujoco.mjr_render(viewport, renderer.scene, renderer._mjr_context)
        mujoco.mjr_readPixels(rgb, stored, viewport, renderer._mjr_context)
        # The stored depth is reversed: 1 at the near plane, and 0 at the far one.
        depth = np.where(stored > 0, FAR * NEAR / (NEAR + (FAR - NEAR) * stored), np.float32(0))
        return rgb[::-1], depth[::-1]

    return draw


def best_rate(call, seconds, wait=lambda: None):
    """Calls a second, in the best of three rounds. `call` gets a step's number."""
    rates = []
    for _ in range(3):
        wait()
        count, start = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - start) < seconds:
            call(count % STEPS)
            count += 1
        rates.append(count / elapsed)
    return max(rates)


def run_process(start, size, threads, seconds, barrier):
    draw = start(size, threads)
    depth = draw(0)[1]
    return best_rate(draw, seconds, lambda: barrier.wait(120)), depth


def run(start, size, processes, threads, seconds):
    """The frames a second of several processes together, and the first frame's depth."""
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, ProcessPoolExecutor(processes, context) as pool:
        barrier = manager.Barrier(processes)
        jobs = [pool.submit(run_process, start, size, threads, seconds, barrier) for _ in range(processes)]
        rates, depths = zip(*(job.result() for job in jobs), strict=True)
    return sum(rates), depths[0]


def batch_rate(size, threads, seconds):
    import rastile as rt

    (scene, camera), renderer = rastile_scene(size), rt.Renderer(threads)
    poses = dict(zip(scene.objects, trajectory()[2].swapaxes(0, 1), strict=True))
    out = renderer.render_batch(scene, camera, ("rgb", "depth"), poses=poses, samples=1).arrays
    return STEPS * best_rate(lambda _: renderer.render_batch(scene, camera, poses=poses, samples=1, out=out), seconds)


def empty_call_microseconds(seconds):
    """A whole call for one pixel of an empty scene, which is more than the binding adds to any."""
    import rastile as rt

    scene, camera, renderer = rt.Scene(), rt.Camera.look_at(EYE, (0, 0, 0), size=1), rt.Renderer(1)
    scene.add_light(rt.Light.directional(LIGHT))
    return 1e6 / best_rate(lambda _: renderer.render(scene, camera, ("rgb", "depth"), samples=1), seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", nargs="+", default=["128x128", "640x480"])
    parser.add_argument("--cores", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--seconds", type=float, default=1.0, help="of each of three rounds")
    arguments = parser.parse_args()
    cores, seconds = arguments.cores, arguments.seconds

    print(f"Frames a second on {cores} cores")
    print(f"{'size':>9} {'rastile':>8} {'MuJoCo':>8} {'ratio':>6} {'same depth':>11} {'batch':>8} {'of 1 thread':>12}")
    for label in arguments.sizes:
        size = tuple(map(int, label.split("x")))
        (ours, our_depth), (theirs, their_depth) = (
            max((run(start, size, *way, seconds) for way in {(1, cores), (cores, 1)}), key=lambda result: result[0])
            for start in (start_rastile, start_mujoco)
        )
        agreement = np.isclose(our_depth, their_depth, rtol=0.01).mean()
        batch, alone = batch_rate(size, cores, seconds), batch_rate(size, 1, seconds)
        race = f"{label:>9} {ours:8.0f} {theirs:8.0f} {ours / theirs:6.1f} {agreement:11.1%}"
        print(f"{race} {batch:8.0f} {batch / alone:11.2f}×", flush=True)
    print(f"A call that draws nothing takes {empty_call_microseconds(seconds / 4):.1f} µs")


if __name__ == "__main__":
    main()
