"""Mistakes raise exceptions that name their cause, and change nothing."""

import numpy as np
import pytest
from conftest import pose, sphere

import rastile as rt

VERTICES, FACES = sphere()

MISTAKES = [
    ("vertices", lambda *_: rt.Mesh(VERTICES.T, FACES)),
    ("vertices", lambda *_: rt.Mesh(VERTICES * np.nan, FACES)),
    ("vertices", lambda *_: rt.Mesh(VERTICES * 1e300, FACES)),
    ("faces", lambda *_: rt.Mesh(VERTICES, FACES - 1)),
    ("faces", lambda *_: rt.Mesh(VERTICES, FACES + 0.5)),
    ("normals", lambda *_: rt.Mesh(VERTICES, FACES, normals=VERTICES[1:])),
    ("colors", lambda *_: rt.Mesh(VERTICES, FACES, colors=np.full((len(VERTICES), 3), 255))),
    ("diffuse", lambda *_: rt.Material(diffuse=(1, 0))),
    ("diffuse", lambda *_: rt.Material(diffuse=(1, 0, np.nan))),
    ("difuse_map", lambda *_: rt.Material(difuse_map=np.zeros((2, 2, 3)))),
    ("diffuse_map", lambda *_: rt.Material(diffuse_map=np.zeros((0, 2, 3)))),
    ("cull", lambda *_: rt.Material(cull="left")),
    ("direction", lambda *_: rt.Light.directional((0, 0, 0))),
    ("K", lambda *_: rt.Camera.opencv(np.ones((3, 3)), np.eye(4), size=8)),
    ("world_to_camera", lambda *_: rt.Camera.opencv(np.eye(3), np.diag([2, 2, 2, 1]), size=8)),
    ("size", lambda *_: rt.Camera.look_at((0, 0, 1), (0, 0, 0), size=(0, 4))),
    ("eye", lambda *_: rt.Camera.look_at((0, 0, 0), (0, 0, 0))),
    ("threads", lambda *_: rt.Renderer(threads=0)),
    ("ambient", lambda scene, *_: scene.configure(ambient=(-1, 0, 0))),
    ("pose", lambda scene, *_: setattr(scene.objects[0], "pose", pose(1).T)),
    ("vertices", lambda scene, *_: setattr(scene.objects[0], "vertices", VERTICES[1:])),
    ("animation", lambda scene, *_: setattr(scene.objects[0], "animation", "Walk")),
    ("label", lambda scene, *_: scene.add(scene.objects[0].model, label=-1)),
    ("poses", lambda scene, *_: scene.set_poses(scene.objects, np.full((2, 4, 4), np.inf))),
    ("objects", lambda scene, *_: scene.set_poses(scene.copy().objects, [np.eye(4)] * 2)),
    ("outputs", lambda scene, camera, draw: draw.render(scene, camera, ("rgb", "deep"))),
    ("samples", lambda scene, camera, draw: draw.render(scene, camera, samples=2)),
    ("flow", lambda scene, camera, draw: draw.render(scene, camera, "flow")),
    ("background", lambda scene, camera, draw: draw.render(scene, camera, background=np.zeros((80, 60, 3)))),
    ("out", lambda scene, camera, draw: draw.render(scene, camera, out={"depth": np.zeros((60, 80))})),
    ("out", lambda scene, camera, draw: draw.render(scene, camera, out={"ids": np.zeros((80, 60), np.uint32).T})),
    ("cameras", lambda scene, camera, draw: draw.render_batch(scene, [camera, scene.camera(8)])),
    ("poses", lambda scene, camera, draw: draw.render_batch(scene, [camera] * 2, poses={scene.objects[0]: [pose()]})),
]


@pytest.mark.parametrize(("name", "mistake"), MISTAKES, ids=[name for name, _ in MISTAKES])
def test_a_wrong_value_names_its_argument(name, mistake, scene, camera, renderer):
    before = renderer.render(scene, camera).rgb
    with pytest.raises(ValueError, match=name):
        mistake(scene, camera, renderer)
    assert np.array_equal(renderer.render(scene, camera).rgb, before)


def test_an_array_cannot_be_both_read_and_written(scene, camera, renderer):
    photo = np.zeros((60, 80, 3), np.uint8)
    with pytest.raises(ValueError, match="shares its memory"):
        renderer.render(scene, camera, background=photo, out={"rgb": photo})


def test_a_files_problems_are_warnings_and_exceptions(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.obj"):
        rt.load(tmp_path / "absent.obj")
    with pytest.raises(ValueError, match=r"broken\.glb"):
        rt.load(b"glTF", name="broken.glb")
    (tmp_path / "a.obj").write_text("mtllib gone.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    for read in (rt.load, lambda path: rt.render(path, size=8)):
        with pytest.warns(rt.ModelWarning, match=r"gone\.mtl") as caught:
            read(tmp_path / "a.obj")
        assert caught[0].filename == __file__
    with pytest.raises(ValueError, match="azimut"):
        rt.render(tmp_path / "a.obj", azimut=3)
