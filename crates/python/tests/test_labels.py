"""Depth, object coordinates and flow lead back to the mesh."""

import numpy as np
import pytest
from conftest import pose, sphere

import rastile as rt

K = np.array([[90, 0, 37.2], [0, 80, 31.5], [0, 0, 1]])


def moved(matrix, points):
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def projected(world_to_camera, points):
    rays = moved(world_to_camera, points) @ K.T
    return rays[:, :2] / rays[:, 2:]


def test_labels_agree_with_the_mesh_and_with_opencv(renderer):
    vertices, faces = sphere()
    bent = vertices + [0.3, 0, 0] * vertices[:, 1:2] ** 2
    poses, views = [pose(0.2, turn=0.4), pose(0.3, 0.1, turn=0.5)], [pose(z=4, turn=0.2), pose(0.1, z=4.2, turn=0.25)]
    cameras = [rt.Camera.opencv(K, view, size=(80, 60)) for view in views]
    scene = rt.Scene()
    body = scene.add(rt.Mesh(vertices, faces), pose=poses[0], label=7)
    before = scene.copy()
    body.pose, body.vertices = poses[1], bent
    frame = renderer.render(before, cameras[0], rt.OUTPUTS, next_scene=scene, next_camera=cameras[1])

    seen = frame.ids == body.id
    assert seen.sum() > 1000
    assert np.array_equal(frame.classes, 7 * seen)
    assert not frame.depth[~seen].any()
    corners, weights = faces[frame.triangles[seen] - 1], frame.barycentrics[seen][..., None]
    on_mesh, on_bent = ((points[corners] * weights).sum(1) for points in (vertices, bent))
    np.testing.assert_allclose(frame.object_coordinates[seen], on_mesh, atol=1e-5)
    pixels, points = np.argwhere(seen)[:, ::-1], moved(poses[0], on_mesh)
    np.testing.assert_allclose(projected(views[0], points), pixels, atol=0.02)
    np.testing.assert_allclose(frame.depth[seen], moved(views[0], points)[:, 2], atol=2e-3)
    np.testing.assert_allclose(pixels + frame.flow[seen], projected(views[1], moved(poses[1], on_bent)), atol=0.02)
    np.testing.assert_allclose(frame.camera_normals[seen], frame.normals[seen] @ views[0][:3, :3].T, atol=1e-5)


def test_the_kinds_of_camera_agree(renderer, scene, camera):
    opencv = rt.Camera.opencv(camera.K, camera.world_to_camera[:3], size=camera.size)
    opengl = rt.Camera.opengl(camera.camera_to_world * [1, -1, -1, 1], fov=45, size=camera.size)
    expected = renderer.render(scene, camera, "depth").depth
    for other in (opencv, opengl):
        assert np.isclose(renderer.render(scene, other, "depth").depth, expected, atol=1e-3).mean() > 0.999


def test_a_model_that_lies_far_off_keeps_its_own_coordinates(renderer):
    model = rt.load(b"v 5000 0 0\nv 5001 0 0\nv 5000 1 0\nf 1 2 3\n", name="far.obj")
    scene = rt.Scene()
    scene.add(model, pose=pose(-5000))
    np.testing.assert_allclose(scene.bounds, [[0, 0, 0], [1, 1, 0]])
    frame = renderer.render(scene, scene.camera(32), ("ids", "object_coordinates"))
    assert frame.object_coordinates[frame.ids == 1][:, 0].min() == pytest.approx(5000, abs=0.1)


def test_instances_hold_what_each_object_shows_alone(renderer, scene, camera):
    instances, ids = renderer.instances(scene, camera), renderer.render(scene, camera, "ids").ids
    scene.objects[0].visible = False
    alone = renderer.render(scene, camera, "ids").ids == 2
    assert np.array_equal(instances.full_masks, [ids == 1, alone])
    assert instances.visible_fractions == pytest.approx([1, (ids == 2).sum() / alone.sum()])
    assert 0 < instances.visible_fractions[1] < 1
    pixels = np.argwhere(ids == 2)[:, ::-1]
    assert instances.boxes[1].tolist() == [*pixels.min(0), *(np.ptp(pixels, axis=0) + 1)]
