"""A very fast renderer for the CPU: pictures, depth and labels as NumPy arrays, with no GPU, EGL or OSMesa.

`render` draws a file as the `rastile` command does. For anything else, put models in a `Scene`, and give it to a
`Renderer` with a `Camera`. Colours are linear, pictures are sRGB, angles are in degrees, and sizes are (width, height).
"""

from . import _native
from ._camera import Camera
from ._files import render, render_sequence
from ._frames import OUTPUTS, Batch, Frame, Instances
from ._looks import Environment, Light, Material
from ._models import Mesh, Model, ModelWarning, load
from ._renderer import Renderer
from ._scene import Object, Scene

__version__ = _native.VERSION

__all__ = [
    "OUTPUTS",
    "Batch",
    "Camera",
    "Environment",
    "Frame",
    "Instances",
    "Light",
    "Material",
    "Mesh",
    "Model",
    "ModelWarning",
    "Object",
    "Renderer",
    "Scene",
    "load",
    "render",
    "render_sequence",
]
