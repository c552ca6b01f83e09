"""Pickles, forks, threads and Ctrl-C."""

import multiprocessing
import pickle
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from conftest import pose, sphere

import rastile as rt


def test_a_pickle_holds_the_whole_scene_and_needs_no_files(scene, camera, renderer, knot, lift, tmp_path):
    folder = shutil.copytree(knot.parent, tmp_path / "models")
    scene.add(rt.load(folder / "knot.obj"), pose=np.diag([0.3, 0.3, 0.3, 1]) @ pose(-5))
    body = scene.add(rt.load(lift), rt.Material(emissive_map=np.ones((2, 2, 3))), pose=pose(1, -2))
    body.animation, body.time = 1, 0.25
    scene.objects[0].vertices = scene.objects[0].vertices * 0.7
    expected = renderer.render(scene, camera, ("rgb", "classes", "ids"))
    assert np.unique(expected.ids).tolist() == [0, 1, 2, 3, 4]
    pickled = pickle.dumps((body, scene, camera, renderer, expected))
    shutil.rmtree(folder)
    lift.unlink()
    body, scene, camera, renderer, expected = pickle.loads(pickle.dumps(pickle.loads(pickled)))
    frame = renderer.render(scene, camera, ("rgb", "classes"))
    assert np.array_equal(frame.rgb, expected.rgb)
    assert np.array_equal(frame.classes, expected.classes)
    assert scene.objects[3] is body


@pytest.mark.parametrize("threads", [None, 1, 2])
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_loads_and_draws(scene, camera, knot, threads):
    renderer = rt.Renderer(threads)

    def work():
        # A large mesh and its edges are each made on several threads.
        own = scene.copy()
        own.add(rt.Mesh(*sphere(64)), pose=pose(-1))
        own.add(rt.load(knot), pose=pose(z=-9))
        own.configure(edges="overlaid")
        return [renderer.render(own, camera).rgb, *renderer.render_batch(own, [camera] * 2).rgb]

    expected = work()
    child = multiprocessing.get_context("fork").Process(
        target=lambda: np.testing.assert_array_equal(work(), expected), daemon=True
    )
    child.start()
    child.join(120)
    assert child.exitcode == 0


@pytest.mark.parametrize("threads", [1, 2])
def test_threads_share_a_renderer(scene, threads):
    renderer, cameras = rt.Renderer(threads), scene.turntable(12, 64)
    with ThreadPoolExecutor(4) as pool:
        pictures = list(pool.map(lambda camera: renderer.render(scene, camera).rgb, cameras))
    assert np.array_equal(pictures, renderer.render_batch(scene, cameras).rgb)


def test_other_threads_run_during_a_batch_and_ctrl_c_stops_it(scene, renderer):
    camera, count = scene.camera(8), 200_000
    ids = np.full((count, 8, 8), 99, np.uint32)
    is_over = threading.Event()

    def interrupt_once_begun():
        while ids[0, 0, 0] == 99 and not is_over.wait(0.001):
            pass
        signal.raise_signal(signal.SIGINT)

    # A shell starts its background jobs with the signal ignored.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    watcher = threading.Thread(target=interrupt_once_begun)
    watcher.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            renderer.render_batch(scene, [camera] * count, "rgb", supersample=8, out={"ids": ids})
    finally:
        is_over.set()
        watcher.join()
        signal.signal(signal.SIGINT, earlier)
    assert ids[0].max() < 99 == ids[-1].max()
    assert np.array_equal(renderer.render(scene, camera, "ids").ids, ids[0])
