//! A COLLADA geometry: sources of numbers, and primitives whose corners each index several of them.

use std::collections::HashMap;

use glam::{DVec2, DVec3, Vec3};
use rastile_math::color::srgb_to_linear;

use super::library::{Library, numbers};
use crate::{
    Cause, Problem, memory,
    model::{
        Reading,
        faces::{Corner, Faces, Gathered},
        statements::{leading_integer, words},
        xml::Element,
    },
    origin, quoted,
};

/// The symbol by which an instance binds a material.
type Symbol<'a> = Option<&'a str>;

/// Rows of numbers.
struct Source {
    values: Vec<f64>,
    stride: usize,
}

impl Source {
    fn read(source: &Element, library: &Library) -> Result<Self, Cause> {
        let accessor = source.at("technique_common/accessor");
        let setting = |name| accessor?.get(name)?.trim().parse::<usize>().ok();
        let array = source.at("float_array").or_else(|| library.find("float_array", accessor?.get("source")?));
        let _claim = memory::claim(array.map_or(0, |array| array.content().len() * size_of::<f64>()), "its meshes")?;
        let mut values = array.map_or(Ok(Vec::new()), numbers)?;
        values.drain(..setting("offset").unwrap_or(0).min(values.len()));
        Ok(Self { values, stride: setting("stride").unwrap_or(1).max(1) })
    }

    /// The first `N` numbers of a row.
    fn row<const N: usize>(&self, index: u32) -> Option<[f64; N]> {
        self.values.get((index as usize).checked_mul(self.stride)?..)?.first_chunk().copied()
    }
}

/// An attribute, and which of a corner's indices is into it.
type Input<'a> = Option<(&'a Source, usize)>;

/// How the corners of one element's primitives are indexed.
struct Inputs<'a> {
    /// Which of a corner's indices is its position's.
    position: usize,
    normal: Input<'a>,
    uv: Input<'a>,
    color: Input<'a>,
    /// How many indices a corner has.
    width: usize,
}

/// The meshes by their symbols, and the origin that was taken from their positions.
pub(super) fn read<'a>(
    geometry: &'a Element,
    place: usize,
    library: &Library,
    reading: &Reading,
) -> Result<(Vec<Gathered<Symbol<'a>>>, DVec3), Cause> {
    let name = quoted(geometry.get("name").or(geometry.get("id")).unwrap_or_default());
    let Some((mesh, vertices)) = geometry.at("mesh").and_then(|mesh| Some((mesh, mesh.at("vertices")?))) else {
        reading.warn(Problem::Unsupported, 1, format!("the geometry {name}, which is no mesh"));
        return Ok((Vec::new(), DVec3::ZERO));
    };
    let in_geometry = |cause| match cause {
        Cause::Invalid(why) => Cause::Invalid(format!("in the geometry {name}, {why}")),
        other => other,
    };
    let with_id = mesh.all("source").filter_map(|source| Some((source.get("id")?, source)));
    let sources = with_id.map(|(id, source)| Ok((id, Source::read(source, library)?)));
    let sources: HashMap<&str, Source> = sources.collect::<Result<_, _>>().map_err(in_geometry)?;
    let source_of = |input: &Element| sources.get(input.get("source")?.trim_start_matches('#'));
    let of_vertices =
        |semantic| vertices.all("input").find(|input| input.get("semantic") == Some(semantic)).and_then(source_of);

    let points =
        of_vertices("POSITION").ok_or_else(|| in_geometry(Cause::invalid("the vertices have no positions")))?;
    let (positions, origin) =
        origin::recentered(&Vec::from_iter((0..).map_while(|row| points.row(row)).map(DVec3::from)));
    let shared = ["NORMAL", "TEXCOORD", "COLOR"].map(|semantic| (semantic, of_vertices(semantic)));
    let mut faces = Faces::over(&positions);
    for primitives in mesh.children.iter().filter(|child| child.at("p").or(child.at("ph")).is_some()) {
        // Of several sets of one attribute, the first is the one that materials use.
        let input = |semantic| {
            let inputs = primitives.all("input").filter(move |input| input.get("semantic") == Some(semantic));
            inputs.min_by_key(|input| whole_attribute(input, "set"))
        };
        let position = input("VERTEX").map_or(0, |input| whole_attribute(input, "offset"));
        let [normal, uv, color] = shared.map(|(semantic, shared)| {
            let own = input(semantic).and_then(|input| Some((source_of(input)?, whole_attribute(input, "offset"))));
            own.or(shared.map(|source| (source, position)))
        });
        let width = 1 + primitives.all("input").map(|input| whole_attribute(input, "offset")).max().unwrap_or(0);
        let inputs = Inputs { position, normal, uv, color, width };
        add_primitives(primitives, &inputs, positions.len(), &mut faces, reading).map_err(in_geometry)?;
    }
    Ok((faces.into_meshes(place), origin))
}

fn whole_attribute(element: &Element, name: &str) -> usize {
    element.get(name).and_then(|number| number.trim().parse::<u16>().ok()).map_or(0, usize::from)
}

/// A negative index stands for a value that is missing, and becomes one that is out of range.
fn indices(list: &Element) -> Result<Vec<u32>, Cause> {
    let index = |word| match leading_integer(word) {
        (Some(index), []) => Ok(u32::try_from(index).unwrap_or(u32::MAX)),
        _ => Err(Cause::Invalid(format!("{} is not an index", quoted(word)))),
    };
    words(&list.content()).map(index).collect()
}

impl Inputs<'_> {
    fn corners(&self, list: &Element, position_count: usize) -> Result<Vec<Corner>, Cause> {
        let indices = indices(list)?;
        let _claim = memory::claim(indices.len() / self.width * Corner::BYTES, "its meshes")?;
        let corner = |indices: &[u32]| {
            fn value<const N: usize>(input: Input, indices: &[u32]) -> Option<[f64; N]> {
                input.and_then(|(source, offset)| source.row(indices[offset]))
            }
            let position = indices[self.position];
            if position as usize >= position_count {
                return Err(Cause::Invalid(format!(
                    "there is no vertex {position}: it has {position_count}, counting from 0"
                )));
            }
            let triple = |input| value(input, indices).map(|values| DVec3::from(values).as_vec3());
            Ok(Corner {
                position,
                normal: triple(self.normal).unwrap_or_default(),
                uv: value(self.uv, indices).map_or_else(Default::default, |uv| DVec2::from(uv).as_vec2()),
                color: triple(self.color).map_or(Vec3::ONE, |color| color.saturate().map(srgb_to_linear)).extend(1.0),
            })
        };
        indices.chunks_exact(self.width).map(corner).collect()
    }
}

fn add_primitives<'a>(
    primitives: &'a Element,
    inputs: &Inputs,
    position_count: usize,
    faces: &mut Faces<Symbol<'a>>,
    reading: &Reading,
) -> Result<(), Cause> {
    let symbol = primitives.get("material").filter(|symbol| !symbol.is_empty());
    let mut add = |corners: &[Corner]| faces.add(symbol, corners);
    let mut lengths = primitives.at("vcount").map(indices).transpose()?.unwrap_or_default().into_iter();
    for list in primitives.all("p") {
        let corners = inputs.corners(list, position_count)?;
        let mut rest = &corners[..];
        match primitives.name.as_str() {
            "triangles" => std::iter::from_fn(|| rest.split_off(..3)).for_each(&mut add),
            "lines" => std::iter::from_fn(|| rest.split_off(..2)).for_each(&mut add),
            "polylist" => lengths.by_ref().map_while(|length| rest.split_off(..length as usize)).for_each(&mut add),
            kind => {
                rest = &[];
                match kind {
                    "linestrips" => corners.windows(2).for_each(&mut add),
                    "trifans" => corners.windows(2).skip(1).for_each(|side| add(&[corners[0], side[0], side[1]])),
                    "tristrips" => {
                        let triangles = corners.windows(3).enumerate();
                        triangles.for_each(|(at, three)| add(&[three[at % 2], three[1 - at % 2], three[2]]));
                    }
                    _ => add(&corners),
                }
            }
        }
        reading.warn(Problem::DroppedElement, rest.len().min(1), "a primitive ends before its last corner");
    }
    for outline in primitives.all("ph").filter_map(|pierced| pierced.at("p")) {
        reading.warn(Problem::Unsupported, 1, "a hole in a polygon");
        add(&inputs.corners(outline, position_count)?);
    }
    Ok(())
}
