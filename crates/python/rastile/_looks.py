"""Materials, lights and environments. Their keywords are those of scene files."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any, Literal, TypeAlias

from numpy.typing import ArrayLike

from . import _native
from ._arguments import PathLike, pixels, plain, table, with_alpha

Image: TypeAlias = PathLike | ArrayLike


class Material:
    """Properties that replace those of each of a model's materials. A material never changes.

    With `metallic` or `roughness` it is a physical material, whose base colour is `diffuse`.

    Colours are linear triples. A map is the path of an image, or an H×W×3 or H×W×4 array of sRGB bytes or of floats
    from 0 to 1, whose first row is the top. Any other key of a scene file's `material` may be given too.
    """

    def __init__(
        self,
        *,
        diffuse: ArrayLike | None = None,
        specular: ArrayLike | None = None,
        emissive: ArrayLike | None = None,
        shininess: float | None = None,
        metallic: float | None = None,
        roughness: float | None = None,
        opacity: float | None = None,
        diffuse_map: Image | None = None,
        normal_map: Image | None = None,
        shading: Literal["blinn-phong", "phong", "gouraud", "flat", "unlit"] | None = None,
        cull: Literal["none", "back", "front"] | None = None,
        **keys: object,
    ) -> None:
        keys |= {"diffuse": diffuse, "specular": specular, "emissive": emissive, "shininess": shininess}
        keys |= {"opacity": opacity, "diffuse_map": diffuse_map, "normal_map": normal_map}
        keys |= {"metallic": metallic, "roughness": roughness, "shading": shading, "cull": cull}
        self._images = {}
        for key in [key for key in keys if key.endswith("_map")]:
            source: Any = keys[key]
            if isinstance(source, str | os.PathLike):
                keys[key] = Path(source)
            elif source is not None and not isinstance(source, dict):
                self._images[key] = with_alpha(pixels(key, source, (None, None, 3), (None, None, 4)))
                # The array takes the place of this name, which stays so that the key is checked.
                keys[key] = "an array"
        self._table = table(**keys)
        self._native = _native.Material(self._table, self._images)

    def __getstate__(self) -> tuple[Any, ...]:
        return self._table, self._images

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._table, self._images = state
        self._native = _native.Material(self._table, self._images)

    def __repr__(self) -> str:
        return _call("Material", json.loads(self._table))


class Light:
    """One light, which never changes. Make one with `directional`, `point` or `spot`.

    `shadow` is True, or a table such as `{"size": 2048, "filter": "hard"}`. Any other key of a scene file's `[[light]]`
    may be given too, such as `attenuation` and `range`.
    """

    def __init__(self, type: str, **keys: object) -> None:
        if isinstance(keys.get("shadow"), bool):
            keys["shadow"] = {} if keys["shadow"] else None
        self._keys: dict[str, Any] = plain("", {"type": type, **keys})
        _native.Stage(table(light=[self._keys]), None)

    @classmethod
    def directional(
        cls,
        direction: ArrayLike,
        *,
        color: ArrayLike | None = None,
        intensity: float | None = None,
        shadow: bool | dict[str, Any] = False,
        **keys: object,
    ) -> Light:
        """A distant light. `direction` is the way that it travels."""
        return cls("directional", direction=direction, color=color, intensity=intensity, shadow=shadow, **keys)

    @classmethod
    def point(
        cls,
        position: ArrayLike,
        *,
        color: ArrayLike | None = None,
        intensity: float | None = None,
        shadow: bool | dict[str, Any] = False,
        **keys: object,
    ) -> Light:
        """A light that shines every way. It fades only if it has an `attenuation` or a `range`."""
        return cls("point", position=position, color=color, intensity=intensity, shadow=shadow, **keys)

    @classmethod
    def spot(
        cls,
        position: ArrayLike,
        direction: ArrayLike,
        cone: tuple[float, float],
        *,
        color: ArrayLike | None = None,
        intensity: float | None = None,
        shadow: bool | dict[str, Any] = False,
        **keys: object,
    ) -> Light:
        """A light that fades out between the inner and outer half-angles of `cone`."""
        keys |= {"color": color, "intensity": intensity, "shadow": shadow}
        return cls("spot", position=position, direction=direction, cone=cone, **keys)

    def __repr__(self) -> str:
        return _call("Light", self._keys)


class Environment:
    """The light from all around, which never changes. With neither `map` nor `color`, it adjusts the built-in lighting.

    Args:
        map: The path of an equirectangular `.hdr` or `.exr` file, or "studio".
        color: One linear colour from everywhere.
        intensity: Multiplies the light.
        rotation: Degrees counter-clockwise about the scene's `up`.
        background: Whether it shows behind the scene.
    """

    def __init__(
        self,
        map: PathLike | None = None,
        *,
        color: ArrayLike | None = None,
        intensity: float | None = None,
        rotation: float | None = None,
        background: bool = False,
    ) -> None:
        source = Path(map) if isinstance(map, str) and map != "studio" else map
        keys = {"map": source, "color": color, "intensity": intensity, "rotation": rotation, "background": background}
        self._keys: dict[str, Any] = plain("", keys)

    def __repr__(self) -> str:
        return _call("Environment", self._keys)


def _call(name: str, keys: dict[str, Any]) -> str:
    return f"{name}({', '.join(f'{key}={value!r}' for key, value in keys.items())})"
