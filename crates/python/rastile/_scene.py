"""Scenes and the objects in them."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from copy import copy as shallow_copy
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arguments import PathLike, Size, floats, matrices, plain, size_of, table, whole
from ._arguments import colors as linear_colors
from ._camera import Camera
from ._looks import Environment, Light, Material
from ._models import Mesh, Model

_NOTHING = _native.Model()

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class _State:
    """All that makes an object's model what it is at one moment."""

    model: Model
    material: Material | None = None
    visible: bool = True
    animation: int | str | None = None
    time: float = 0.0
    parts: Mapping[str, Any] = field(default_factory=dict)
    # The positions, normals and colours that replace a mesh's own.
    vertices: tuple[Floats, Floats | None, Floats | None] | None = None

    def build(self) -> _native.Model:
        asset = self.model._native if self.vertices is None else self.model._native.with_vertices(*self.vertices)
        is_posed = self.animation is not None or bool(self.parts)
        pose = json.dumps([self.animation, self.time, list(self.parts.values())]) if is_posed else None
        posed = asset.posed(None if self.material is None else self.material._native, pose)
        return posed if self.visible else _NOTHING


class Object:
    """A model in a scene, as `Scene.add` gives it. Set its properties between frames."""

    __slots__ = ("_index", "_scene")

    def __init__(self, scene: Scene, index: int) -> None:
        self._scene = scene
        self._index = index

    @property
    def _state(self) -> _State:
        return self._scene._states[self.id - 1]

    def _change(self, **changes: Any) -> None:
        state = replace(self._state, **changes)
        self._scene._models[self._index] = state.build()
        self._scene._states[self._index] = state

    @property
    def id(self) -> int:
        """Its value in the output `ids`, which is its position in `Scene.objects` plus one."""
        if self._index < 0:
            raise ValueError("the object has been removed from its scene")
        return self._index + 1

    @property
    def model(self) -> Model:
        """What it shows."""
        return self._state.model

    @property
    def pose(self) -> NDArray[np.float64]:
        """The 4×4 matrix from the model to the world, which may scale and mirror. To change it, assign a whole one."""
        pose: NDArray[np.float64] = self._scene._poses[self.id - 1].copy()
        pose.flags.writeable = False
        return pose

    @pose.setter
    def pose(self, pose: ArrayLike) -> None:
        self._scene._poses[self.id - 1] = matrices("pose", pose)

    @property
    def label(self) -> int:
        """Its value in the output `classes`."""
        return self._scene._labels[self.id - 1]

    @label.setter
    def label(self, label: int) -> None:
        self._scene._labels[self.id - 1] = whole("label", label)

    @property
    def visible(self) -> bool:
        """Whether it is drawn. An object that is not keeps its id."""
        return self._state.visible

    @visible.setter
    def visible(self, visible: bool) -> None:
        self._change(visible=bool(visible))

    @property
    def material(self) -> Material | None:
        """What replaces properties of the model's own materials."""
        return self._state.material

    @material.setter
    def material(self, material: Material | None) -> None:
        self._change(material=_checked(material))

    @property
    def animation(self) -> int | str | None:
        """Which of the model's animations poses it: its number from 1, its name, "all" or None."""
        return self._state.animation

    @animation.setter
    def animation(self, animation: int | str | None) -> None:
        self._change(animation=plain("animation", animation))

    @property
    def time(self) -> float:
        """The moment of the animation, in seconds. After its end it begins again."""
        return self._state.time

    @time.setter
    def time(self, time: float) -> None:
        self._change(time=float(floats("time", time, np.float64, ())))

    @property
    def vertices(self) -> Floats:
        """The V×3 positions of a `Mesh`. When they are replaced, the normals follow."""
        state = self._state
        return self._mesh().vertices if state.vertices is None else state.vertices[0]

    @vertices.setter
    def vertices(self, vertices: ArrayLike) -> None:
        self.set_vertices(vertices)

    def set_vertices(
        self, vertices: ArrayLike, *, normals: ArrayLike | None = None, colors: ArrayLike | None = None
    ) -> None:
        """Replaces the positions of a `Mesh` in this object alone, and perhaps its normals and colours."""
        count, earlier = len(self._mesh().vertices), self._state.vertices
        positions = floats("vertices", vertices, np.float32, (count, 3))
        positions.flags.writeable = False
        normals = None if normals is None else floats("normals", normals, np.float32, (count, 3))
        colors = linear_colors("colors", colors, count) if colors is not None else earlier and earlier[2]
        self._change(vertices=(positions, normals, colors))

    def set_part(
        self,
        name: str,
        *,
        hidden: bool = False,
        offset: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
        scale: ArrayLike | None = None,
    ) -> None:
        """Hides or moves the model's nodes of this name, in which `*` stands for any text, with their descendants.

        `rotation` is in degrees about the model's X, then Y, then Z. This replaces any earlier call with the same name.
        """
        part = plain("", {"name": name, "hidden": hidden, "offset": offset, "rotation": rotation, "scale": scale})
        self._change(parts={**self._state.parts, name: part})

    def _mesh(self) -> Mesh:
        if not isinstance(self.model, Mesh):
            raise TypeError("only an object that was made from a Mesh has vertices")
        return self.model

    def __repr__(self) -> str:
        return f"<Object {self.id}: {self.model!r}>" if self._index >= 0 else "<Object, removed>"


class Scene:
    """Objects, lights and settings. Any of it may change between frames, and it can be pickled.

    A scene with no light and no environment is lit by the built-in studio, from around the camera.

    Args:
        background: A linear colour, with alpha as an optional fourth number.
        ambient: The light that reaches every surface.
        environment: The light from all around, or only its map. The scene keeps each map that it has read.
        up: The upward direction, for the cameras that frame the scene, its own lights and its ground.
        settings: Other keys of a scene file's `[render]`, such as `tone_mapping="aces"` or `ground=True`.
    """

    def __init__(
        self,
        *,
        background: ArrayLike | None = None,
        ambient: ArrayLike | None = None,
        environment: Environment | PathLike | None = None,
        up: ArrayLike | None = None,
        **settings: object,
    ) -> None:
        self._objects: list[Object] = []
        self._states: list[_State] = []
        self._models: list[_native.Model] = []
        self._labels: list[int] = []
        # It has spare rows, so that adding many objects takes time in proportion to their number.
        self._poses = np.empty((0, 4, 4))
        self._settings = _merged({}, background=background, ambient=ambient, environment=environment, up=up, **settings)
        self._lights: tuple[Light, ...] = ()
        self._stage = _stage(self._settings, self._lights, None)

    @property
    def objects(self) -> tuple[Object, ...]:
        """The objects, in the order of their ids."""
        return tuple(self._objects)

    def add(
        self, model: Model, material: Material | None = None, *, pose: ArrayLike | None = None, label: int = 0
    ) -> Object:
        """Places a model. Any number of objects may share one."""
        if not isinstance(model, Model):
            raise TypeError(f"model must be a Mesh, or what rastile.load gives, not {type(model).__name__}")
        state, index = _State(model, _checked(material)), len(self._objects)
        matrix = np.eye(4) if pose is None else matrices("pose", pose)
        label, built = whole("label", label), state.build()
        if index == len(self._poses):
            self._poses = np.concatenate([self._poses, np.zeros((index + 1, 4, 4))])
        self._poses[index] = matrix
        self._states.append(state)
        self._models.append(built)
        self._labels.append(label)
        self._objects.append(Object(self, index))
        return self._objects[index]

    def remove(self, object: Object) -> None:
        """Takes an object out. The ids of those after it fall by one."""
        (index,) = self._indices("object", [object])
        del self._objects[index], self._states[index], self._models[index], self._labels[index]
        self._poses = np.delete(self._poses, index, axis=0)
        object._index = -1
        for later in self._objects[index:]:
            later._index -= 1

    def set_poses(self, objects: Sequence[Object], poses: ArrayLike) -> None:
        """Gives each of N objects its pose from an N×4×4 array. That is much quicker than setting each."""
        self._poses[self._indices("objects", objects)] = matrices("poses", poses, len(objects))

    @property
    def lights(self) -> tuple[Light, ...]:
        """The lights. Assign others to replace them all."""
        return self._lights

    @lights.setter
    def lights(self, lights: Iterable[Light]) -> None:
        lights = tuple(lights)
        self._stage, self._lights = _stage(self._settings, lights, self._stage), lights

    def add_light(self, light: Light) -> None:
        """Adds a light."""
        self.lights = (*self._lights, light)

    def configure(self, **settings: object) -> None:
        """Changes any of the settings that `Scene` takes. None brings back a default."""
        merged = _merged(self._settings, **settings)
        self._stage, self._settings = _stage(merged, self._lights, self._stage), merged

    @property
    def bounds(self) -> NDArray[np.float64] | None:
        """The least and the greatest corner of a box around the objects, as two rows. None if nothing is drawn."""
        corners = self._frozen().bounds()
        return None if corners is None else np.array(corners)

    def camera(self, size: Size = (1280, 720), **framing: object) -> Camera:
        """A camera that the objects fill. `framing` takes `azimuth`, `elevation`, `fov`, `fill` and `orthographic`."""
        return self._cameras(size, framing, None, None)[0]

    def turntable(self, count: int, size: Size = (1280, 720), **framing: object) -> list[Camera]:
        """Cameras once around the objects, which stay in view throughout. `framing` is as for `camera`."""
        return self._cameras(size, framing, whole("count", count), None)

    def views(
        self, count: int, size: Size = (1280, 720), *, seed: int = 0, hemisphere: bool = False, **framing: object
    ) -> list[Camera]:
        """Cameras spread evenly over a sphere or its upper half, or with an `elevation` around a circle."""
        views = (whole("count", count), whole("seed", seed, most=2**64 - 1), bool(hemisphere))
        return self._cameras(size, framing, None, views)

    def copy(self) -> Scene:
        """The scene as it is now, whatever then happens to this one. The two share their models, so this is quick."""
        other = object.__new__(Scene)
        other.__dict__ = {
            name: value if name == "_stage" else shallow_copy(value) for name, value in vars(self).items()
        }
        other._objects = [Object(other, index) for index in range(len(self._objects))]
        return other

    __copy__ = copy

    def _cameras(
        self, size: Size, framing: dict[str, object], turntable: int | None, views: tuple[int, int, bool] | None
    ) -> list[Camera]:
        return [Camera(camera) for camera in self._frozen().cameras(table(**framing), size_of(size), turntable, views)]

    def _indices(self, name: str, objects: Iterable[Object]) -> list[int]:
        indices = [own._index if isinstance(own, Object) and own._scene is self else -1 for own in objects]
        if -1 in indices:
            raise ValueError(f"{name} names something that is not one of this scene's objects")
        return indices

    def _frozen(self) -> _native.Scene:
        return _native.Scene(self._stage, self._models, self._poses, self._labels)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_stage", "_models")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        # Ray and other users of pickle's buffers give arrays that cannot be written.
        self._poses = self._poses.copy()
        self._stage = _stage(self._settings, self._lights, None)
        self._models = [own.build() for own in self._states]

    def __repr__(self) -> str:
        return f"<Scene: objects {len(self._objects)}, lights {len(self._lights)}>"


def _checked(material: Material | None) -> Material | None:
    if not isinstance(material, Material | None):
        raise TypeError(f"material must be a Material, not {type(material).__name__}")
    return material


def _merged(settings: dict[str, Any], /, **changes: object) -> dict[str, Any]:
    environment = changes.get("environment")
    if isinstance(environment, str | os.PathLike):
        environment = Environment(environment)
    if not isinstance(environment, Environment | None):
        raise TypeError(f"environment must be an Environment or its map, not {type(environment).__name__}")
    merged: dict[str, Any] = plain("", settings | changes | ({"environment": environment._keys} if environment else {}))
    return merged


def _stage(settings: dict[str, Any], lights: Sequence[Light], earlier: _native.Stage | None) -> _native.Stage:
    if not all(isinstance(light, Light) for light in lights):
        raise TypeError("lights must be made by Light.directional, Light.point or Light.spot")
    render = dict(settings)
    image = {key: render.pop(key, None) for key in ("background", "background_top")}
    camera, environment = {"up": render.pop("up", None)}, render.pop("environment", None)
    tables = table(
        image=image, camera=camera, environment=environment, render=render, light=[light._keys for light in lights]
    )
    return _native.Stage(tables, earlier)
