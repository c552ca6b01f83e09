//! The arrays that one frame can give, and what it is given to make them.

use std::{fmt, str::FromStr};

use glam::{UVec2, Vec3};
use rastile_scene::{Scene, Shot};

use crate::Error;

/// One array of a frame, row by row from the top.
///
/// All but the picture are *labels*. They describe the nearest surface whose alpha is over one half at each pixel's
/// centre, are never blended, and are zero where there is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Output {
    /// The picture without its alpha: three sRGB bytes.
    Rgb,
    /// The picture: three sRGB bytes and straight alpha.
    Rgba,
    /// The distance along the view's axis, in world units.
    Depth,
    /// The object's position in the scene, plus one.
    Ids,
    /// The object's [class](ObjectLabel::class).
    Classes,
    /// The part's [node](rastile_scene::Part::node), plus one.
    Parts,
    /// The primitive's position in the list that its mesh was built from, plus one. An edge has none.
    Triangles,
    /// The weights of that primitive's three corners, which sum to 1.
    Barycentrics,
    /// The unit normal in the world, after the normal map, on the side that is seen.
    Normals,
    /// The same in OpenCV's camera space: x to the right, y down and z forward.
    CameraNormals,
    /// The point in its model's own space, before the object's transform.
    ObjectCoordinates,
    /// The surface's own colour, with no light on it: three sRGB bytes.
    Albedo,
    /// How many pixels the point moves, right and down, to the [next frame](Request::next). It is NaN if the point is then
    /// behind the eye, or its part is gone.
    Flow,
}

/// The type of the numbers in an [`Output`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    /// `u8`
    Byte,
    /// `u32`
    Integer,
    /// `f32`
    Float,
}

impl Output {
    /// Each output with its name, its type and its numbers for each pixel.
    const TABLE: [(Self, &str, Element, usize); 13] = [
        (Self::Rgb, "rgb", Element::Byte, 3),
        (Self::Rgba, "rgba", Element::Byte, 4),
        (Self::Depth, "depth", Element::Float, 1),
        (Self::Ids, "ids", Element::Integer, 1),
        (Self::Classes, "classes", Element::Integer, 1),
        (Self::Parts, "parts", Element::Integer, 1),
        (Self::Triangles, "triangles", Element::Integer, 1),
        (Self::Barycentrics, "barycentrics", Element::Float, 3),
        (Self::Normals, "normals", Element::Float, 3),
        (Self::CameraNormals, "camera_normals", Element::Float, 3),
        (Self::ObjectCoordinates, "object_coordinates", Element::Float, 3),
        (Self::Albedo, "albedo", Element::Byte, 3),
        (Self::Flow, "flow", Element::Float, 2),
    ];

    /// Every output.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::TABLE.into_iter().map(|(output, ..)| output)
    }

    /// Its name, such as `camera_normals`.
    pub fn name(self) -> &'static str {
        Self::TABLE[self as usize].1
    }

    /// The type of its numbers.
    pub fn element(self) -> Element {
        Self::TABLE[self as usize].2
    }

    /// How many numbers each pixel has.
    pub fn channels(self) -> usize {
        Self::TABLE[self as usize].3
    }

    /// How many bytes each pixel has.
    pub fn pixel_bytes(self) -> usize {
        self.channels() * if self.element() == Element::Byte { 1 } else { 4 }
    }

    /// Its array's height and width, and its channels if it has several.
    pub fn shape(self, size: UVec2) -> Vec<usize> {
        let channels = Some(self.channels()).filter(|&channels| channels > 1);
        [size.y as usize, size.x as usize].into_iter().chain(channels).collect()
    }

    /// Whether it is the picture, and not a label.
    pub fn is_picture(self) -> bool {
        matches!(self, Self::Rgb | Self::Rgba)
    }
}

const _: () = {
    let mut index = 0;
    while index < Output::TABLE.len() {
        assert!(Output::TABLE[index].0 as usize == index);
        index += 1;
    }
};

impl fmt::Display for Output {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Output {
    type Err = Error;

    /// Takes an output's name, with `-` or `_` between its words.
    fn from_str(name: &str) -> Result<Self, Error> {
        let plain = name.replace('-', "_");
        Self::all().find(|output| output.name() == plain).ok_or_else(|| {
            Error::UnknownOutput(name.to_owned(), Vec::from_iter(Self::all().map(Self::name)).join(", "))
        })
    }
}

/// What labels say of one object.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ObjectLabel {
    /// Its value in [`Output::Classes`].
    pub class: u32,
    /// What is added to its [`Output::ObjectCoordinates`], for a model that was recentred when it was loaded.
    pub origin: Vec3,
}

/// All that one frame's [`Output`]s depend on. Make one with [`new`](Self::new), and then set its fields.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Request<'a> {
    /// What is drawn.
    pub scene: &'a Scene,
    /// How it is seen.
    pub shot: Shot,
    /// A label for each of the scene's objects. Those that are missing are all zero.
    pub objects: &'a [ObjectLabel],
    /// The frame that [`Output::Flow`] leads to: the same objects in the same order, in other poses or with other vertices.
    pub next: Option<(&'a Scene, Shot)>,
    /// Opaque sRGB pixels that take the place of the scene's background.
    pub backdrop: Option<&'a [[u8; 3]]>,
    /// The picture's factor of [supersampling](crate::Renderer::render_supersampled).
    pub supersample: u32,
}

impl<'a> Request<'a> {
    /// A plain frame.
    pub fn new(scene: &'a Scene, shot: Shot) -> Self {
        Self { scene, shot, objects: &[], next: None, backdrop: None, supersample: 1 }
    }
}

/// Your memory for one output, as bytes in the machine's order. Every byte of it is written.
pub type Target<'a> = (Output, &'a mut [u8]);

/// The outputs of one frame.
#[derive(Clone, PartialEq, Eq)]
pub struct Arrays {
    size: UVec2,
    /// Words, so that the bytes are aligned for any element.
    arrays: Vec<(Output, Vec<u32>)>,
}

impl Arrays {
    pub(crate) fn zeroed(outputs: &[Output], size: UVec2) -> Self {
        let array = |&output: &Output| (output, vec![0; byte_count(output, size).div_ceil(4)]);
        Self { size, arrays: outputs.iter().map(array).collect() }
    }

    pub(crate) fn targets(&mut self) -> Vec<Target<'_>> {
        let arrays = self.arrays.iter_mut();
        arrays
            .map(|(output, words)| (*output, &mut bytemuck::cast_slice_mut(words)[..byte_count(*output, self.size)]))
            .collect()
    }

    /// Width and height in pixels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The bytes of an output of any type, if it was drawn.
    pub fn bytes(&self, output: Output) -> Option<&[u8]> {
        let (_, words) = self.arrays.iter().find(|(own, _)| *own == output)?;
        Some(&bytemuck::cast_slice(words)[..byte_count(output, self.size)])
    }

    /// The numbers of an output, if it was drawn and they are integers.
    pub fn integers(&self, output: Output) -> Option<&[u32]> {
        self.bytes(output).filter(|_| output.element() == Element::Integer).map(bytemuck::cast_slice)
    }

    /// The numbers of an output, if it was drawn and they are floats.
    pub fn floats(&self, output: Output) -> Option<&[f32]> {
        self.bytes(output).filter(|_| output.element() == Element::Float).map(bytemuck::cast_slice)
    }
}

impl fmt::Debug for Arrays {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let outputs = Vec::from_iter(self.arrays.iter().map(|(output, _)| output));
        write!(formatter, "Arrays({}x{}, {outputs:?})", self.size.x, self.size.y)
    }
}

pub(crate) fn byte_count(output: Output, size: UVec2) -> usize {
    size.x as usize * size.y as usize * output.pixel_bytes()
}
