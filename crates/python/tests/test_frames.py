"""Frames, batches, and the scenes that they show."""

import io
import os
import subprocess

import numpy as np
import pytest
import trimesh
from conftest import ROOT, pose, sphere
from PIL import Image

import rastile as rt


def test_a_file_gives_the_commands_picture(knot, lift, tmp_path):
    command = os.environ.get("RASTILE", ROOT / "target/debug/rastile")
    for path, flags, words in [
        (knot, {}, ""),
        (
            knot,
            {"azimuth": 90, "no_background": True, "supersample": 2},
            "--azimuth 90 --no-background --supersample 2",
        ),
        (lift, {"time": 0.5, "hide": "base", "color": (1, 0, 0)}, "--time 0.5 --hide base --color red"),
        (knot, {"views": 5, "frame": 3}, "--views 5 --frame 3"),
    ]:
        rt.render(path, size=96, **flags).save(tmp_path / "ours.png")
        subprocess.run([command, "render", path, "--size=96", *words.split(), "-o", tmp_path / "its.png"], check=True)
        assert (tmp_path / "ours.png").read_bytes() == (tmp_path / "its.png").read_bytes(), words


def test_a_sequence_holds_every_frame(lift):
    batch = rt.render_sequence(lift, ("rgb", "parts"), size=(40, 30), fps=4)
    assert batch.rgb.shape == (4, 30, 40, 3)
    assert np.array_equal(batch[2].rgb, rt.render(lift, size=(40, 30), time=0.5).rgb)
    assert np.unique(batch.parts).tolist() == [0, 1, 2]


@pytest.mark.parametrize("threads", [1, 3])
def test_a_batch_holds_the_frames_that_single_calls_give(scene, threads):
    renderer, cameras, ball = rt.Renderer(threads), scene.turntable(5, (48, 36)), scene.objects[0]
    poses = np.stack([pose(0.1 * step) for step in range(5)])
    photos = np.random.default_rng(1).integers(0, 256, (5, 36, 48, 3), np.uint8)
    batch = renderer.render_batch(scene, cameras, ("rgb", "depth", "flow"), poses={ball: poses}, background=photos)
    scenes = []
    for matrix in poses:
        ball.pose = matrix
        scenes.append(scene.copy())
    assert np.array_equal(renderer.render_batch(scenes, cameras, "depth").depth, batch.depth)
    for step, frame in enumerate(batch):
        after = min(step + 1, 4)
        more = {"background": photos[step], "next_scene": scenes[after], "next_camera": cameras[after]}
        single = rt.Renderer(2).render(scenes[step], cameras[step], tuple(frame.arrays), **more)
        assert all(np.array_equal(single.arrays[name], array) for name, array in frame.arrays.items())
        assert np.array_equal(frame.rgb[0, 0], photos[step, 0, 0])


def test_results_go_into_the_callers_arrays(renderer, scene, camera):
    depths = np.full((2, 60, 80), np.nan, np.float32)
    frame = renderer.render(scene, camera, out={"depth": depths[1]})
    assert np.shares_memory(frame.depth, depths)
    assert np.array_equal(depths[1], renderer.render(scene, camera, "depth").depth)
    assert np.isnan(depths[0]).all()


def test_arrays_of_any_type_and_stride_go_in(renderer, camera):
    vertices, faces = sphere()
    vertices = vertices.astype(np.float16)
    forms = [
        (vertices, faces),
        (np.asfortranarray(vertices, np.float64), np.asfortranarray(faces, np.uint16)),
        (np.repeat(vertices, 2, axis=1).astype(">f4")[:, ::2], faces.tolist()),
    ]
    pictures = []
    for form in forms:
        scene = rt.Scene()
        scene.add(rt.Mesh(*form), pose=np.eye(4, dtype=int))
        pictures.append(renderer.render(scene, camera).rgb)
    assert pictures[0].std() > 10
    assert all(np.array_equal(picture, pictures[0]) for picture in pictures)


def test_textures_and_colours_show_as_they_were_given(renderer):
    corners, faces = [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], [[0, 1, 2], [0, 2, 3]]
    camera = rt.Camera.look_at((0, 0, 1), (0, 0, 0), height=2, size=2)
    image = np.uint8([[[255, 0, 0], [0, 200, 0]], [[0, 0, 100], [50, 60, 70]]])
    scene = rt.Scene()
    square = rt.Mesh(corners, faces, uvs=[[0, 0], [1, 0], [1, 1], [0, 1]])
    textured = scene.add(square, rt.Material(diffuse=(1, 1, 1), diffuse_map=image, texture_filter="nearest"))
    np.testing.assert_allclose(renderer.render(scene, camera, "albedo").albedo, image, atol=1)
    scene.remove(textured)
    colored = scene.add(square)
    colored.set_vertices(corners, colors=np.uint8([[10, 120, 230]] * 4))
    colored.vertices = corners
    np.testing.assert_allclose(renderer.render(scene, camera, "albedo").albedo[0, 0], [10, 120, 230], atol=1)
    assert colored.id == 1


def test_a_mirror_shows_its_environment_and_a_photo_still_lies_behind_it(renderer, camera, tmp_path):
    (tmp_path / "red.hdr").write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n" + b"\x80\0\0\x80" * 8)
    scene = rt.Scene(environment=rt.Environment(color=(0, 0.5, 0)), tone_mapping="none")
    scene.add(rt.Mesh(*sphere()), rt.Material(diffuse=(1, 1, 1), metallic=1, roughness=0.1))
    np.testing.assert_allclose(renderer.render(scene, camera).rgb[30, 40], [0, 188, 0], atol=4)
    scene.configure(environment=rt.Environment(tmp_path / "red.hdr", background=True))
    np.testing.assert_allclose(renderer.render(scene, camera).rgb[[0, 30], [0, 40]], [[188, 0, 0]] * 2, atol=4)
    frame = renderer.render(scene, camera, ("rgb", "albedo"), background=np.full((60, 80, 3), 9, np.uint8))
    assert (frame.rgb[0, 0].tolist(), frame.albedo[30, 40].tolist()) == ([9] * 3, [255] * 3)


def test_animations_and_parts_are_within_reach(lift):
    model, scene = rt.load(lift), rt.Scene()
    assert (model.nodes, model.animations) == (["base", "car"], [("Rise", 1.0)])
    body = scene.add(model)
    body.animation, body.time = "Rise", 0.5
    body.set_part("base", hidden=True)
    body.set_part("c*", offset=(2, 0, 0))
    np.testing.assert_allclose(scene.bounds, [[2, 3, 0], [3, 4, 0]])


def test_views_keep_the_scene_in_the_picture(renderer, scene):
    for cameras in (scene.views(6, 48, hemisphere=True), scene.turntable(4, (64, 32), elevation=40)):
        for ids in renderer.render_batch(scene, cameras, "ids").ids:
            assert ids[1:-1, 1:-1].sum() == ids.sum() > 50


def test_trimesh_objects_load(renderer):
    box = trimesh.creation.box((1, 2, 3))
    painted = box.copy()
    painted.visual.face_colors = (255, 0, 0, 255)
    for source in (box, painted, trimesh.Scene(box), trimesh.PointCloud(box.vertices), box.export(file_type="glb")):
        np.testing.assert_allclose(rt.load(source).bounds, box.bounds)
    scene = rt.Scene()
    scene.add(rt.load(painted))
    assert renderer.render(scene, scene.camera(16), "albedo").albedo[8, 8].tolist() == [255, 0, 0]


def test_a_frame_shows_in_a_notebook_and_saves_its_arrays(renderer, scene, camera, tmp_path):
    frame = renderer.render(scene, camera, ("rgb", "ids"))
    assert np.array_equal(Image.open(io.BytesIO(frame._repr_png_())).convert("RGB"), frame.rgb)
    frame.save(tmp_path / "frame.npz")
    assert np.array_equal(np.load(tmp_path / "frame.npz")["ids"], frame.ids)
