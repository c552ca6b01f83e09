import json
from pathlib import Path

import numpy as np
import pytest

import rastile as rt

ROOT = Path(__file__).parents[3]


def sphere(rings=12):
    """The vertices and faces of a unit ball."""
    u, v = np.meshgrid(np.linspace(0, 2 * np.pi, 2 * rings, endpoint=False), np.linspace(0.05, np.pi - 0.05, rings))
    vertices = np.stack([np.sin(v) * np.cos(u), np.cos(v), np.sin(v) * np.sin(u)], -1).reshape(-1, 3)
    a = np.arange(len(vertices)).reshape(rings, -1)
    b = np.roll(a, -1, axis=1)
    return vertices, np.stack([a[:-1], b[:-1], b[1:], a[:-1], b[1:], a[1:]], -1).reshape(-1, 3)


def pose(x=0.0, y=0.0, z=0.0, turn=0.0):
    """A turn about Z, in radians, and then a move."""
    cos, sin = np.cos(turn), np.sin(turn)
    return np.array([[cos, -sin, 0, x], [sin, cos, 0, y], [0, 0, 1, z], [0, 0, 0, 1]])


@pytest.fixture
def knot():
    return ROOT / "assets/models/knot.obj"


@pytest.fixture
def renderer():
    return rt.Renderer(threads=2)


@pytest.fixture
def camera():
    return rt.Camera.look_at((1, 2, 6), (0, 0, 0), size=(80, 60))


@pytest.fixture
def scene():
    """Two balls under a light."""
    scene = rt.Scene(background=(0, 0, 0))
    ball = rt.Mesh(*sphere())
    scene.add(ball, rt.Material(diffuse=(0.8, 0.2, 0.1)), label=3)
    scene.add(ball, pose=pose(1.2, 0, -2), label=5)
    scene.add_light(rt.Light.directional((1, -2, -1), shadow=True))
    return scene


@pytest.fixture
def lift(tmp_path):
    """A glTF model whose triangle `car` rises from 1 to 5 in a second, above its `base`."""
    numbers = np.float32([0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1, 0, 1, 0, 0, 5, 0])
    (tmp_path / "lift.bin").write_bytes(numbers.tobytes())
    accessors = [
        {"bufferView": 0, "byteOffset": 4 * first, "componentType": 5126, "count": count, "type": kind}
        for first, count, kind in [(0, 3, "VEC3"), (9, 2, "SCALAR"), (11, 2, "VEC3")]
    ]
    channel = {"sampler": 0, "target": {"node": 1, "path": "translation"}}
    document = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "lift.bin", "byteLength": numbers.nbytes}],
        "bufferViews": [{"buffer": 0, "byteLength": numbers.nbytes}],
        "accessors": accessors,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "nodes": [{"name": "base", "mesh": 0}, {"name": "car", "mesh": 0, "translation": [0, 1, 0]}],
        "animations": [{"name": "Rise", "channels": [channel], "samplers": [{"input": 1, "output": 2}]}],
    }
    (tmp_path / "lift.gltf").write_text(json.dumps(document))
    return tmp_path / "lift.gltf"
