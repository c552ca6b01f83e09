//! One model of a 3MF package, read tag by tag, since a large mesh is millions of them.

use std::{collections::HashMap, path::Path};

use bstr::ByteSlice;
use glam::{DAffine3, DVec3};

use super::{
    properties::{Properties, whole_number},
    slicers,
};
use crate::{
    Cause, Error, Problem,
    limits::MAX_VERTICES,
    memory,
    model::{
        Reading,
        statements::{required_number, words},
        xml::{self, Step, Tag},
    },
    quoted,
};

/// The units, in metres. The first is the default.
const UNITS: [(&str, f64); 6] =
    [("millimeter", 1e-3), ("micron", 1e-6), ("centimeter", 1e-2), ("inch", 0.0254), ("foot", 0.3048), ("meter", 1.0)];

/// The parts of their namespaces' names that tell the extensions which are read, or which change no surface.
const KNOWN_EXTENSIONS: [&str; 5] = ["/core/", "/material/", "/production/", "/slice/", "/trianglesets/"];

#[derive(Default)]
pub(super) struct Document {
    /// In metres.
    pub(super) unit: f64,
    pub(super) objects: HashMap<usize, Object>,
    pub(super) items: Vec<Placing>,
    pub(super) properties: Properties,
}

#[derive(Default)]
pub(super) struct Object {
    pub(super) name: Option<String>,
    /// Whether its type is `other`, which is never built.
    pub(super) is_unprinted: bool,
    pub(super) has_beams: bool,
    /// The group of properties, and the one in it, of the triangles that name none.
    property: Option<(u32, u32)>,
    pub(super) positions: Vec<DVec3>,
    pub(super) triangles: Vec<Triangle>,
    pub(super) components: Vec<Placing>,
}

pub(super) struct Triangle {
    /// They are in range.
    pub(super) vertices: [u32; 3],
    /// A group of properties, and the one in it for each corner.
    pub(super) properties: Option<(u32, [u32; 3])>,
    /// The filament that a slicer has painted on it, or 0.
    pub(super) paint: u8,
}

/// An item of the build, or a component.
pub(super) struct Placing {
    pub(super) object: usize,
    /// The URI of the model that holds the object, if that is another.
    pub(super) model: Option<String>,
    pub(super) transform: DAffine3,
}

impl Document {
    /// `find` gives the path of a texture's URI.
    pub(super) fn parse<'a>(
        text: &[u8],
        find: impl Fn(&str) -> Option<&'a Path>,
        reading: &Reading,
    ) -> Result<Self, Error> {
        // No tag is shorter than a third of what is kept of it.
        let _claim = memory::claim(3 * text.len(), "its meshes")?;
        let mut document = Self { unit: UNITS[0].1, ..Self::default() };
        let mut open_object = (0, Object::default());
        let finish = |document: &mut Self, (id, object)| _ = document.objects.insert(id, object);
        xml::visit(text, |step| {
            let Step::Open(tag) = step else { return Ok(()) };
            let object = &mut open_object.1;
            match tag.name {
                b"vertex" if tag.raw("z").is_some() => object.add_vertex(tag)?,
                b"triangle" => object.add_triangle(tag)?,
                b"component" => object.components.push(Placing::of(tag)?),
                b"beamlattice" => object.has_beams = true,
                b"object" => finish(
                    &mut document,
                    std::mem::replace(&mut open_object, (whole_number(tag, "id")? as usize, Object::of(tag))),
                ),
                b"item" => document.items.push(Placing::of(tag)?),
                b"model" => document.read_root(tag, reading)?,
                _ => document.properties.read(tag, &find)?,
            }
            Ok(())
        })?;
        finish(&mut document, open_object);
        Ok(document)
    }

    fn read_root(&mut self, tag: &Tag, reading: &Reading) -> Result<(), Cause> {
        if let Some(name) = tag.raw("unit") {
            let unit = UNITS.iter().find(|unit| name.eq_ignore_ascii_case(unit.0.as_bytes()));
            self.unit = unit.ok_or_else(|| Cause::Invalid(format!("{} is not one of 3MF's units", quoted(name))))?.1;
        }
        let required = tag.text("requiredextensions").unwrap_or_default();
        // A prefix is declared as `xmlns:prefix`.
        for namespace in required.split_whitespace().filter_map(|prefix| tag.raw(prefix)) {
            if !KNOWN_EXTENSIONS.iter().any(|known| namespace.contains_str(known)) {
                reading.warn(Problem::Unsupported, 1, format!("the required extension {}", quoted(namespace)));
            }
        }
        Ok(())
    }

    /// The items, and every object's components.
    pub(super) fn placings(&self) -> impl Iterator<Item = &Placing> {
        let mut objects = Vec::from_iter(&self.objects);
        objects.sort_unstable_by_key(|&(id, _)| id);
        self.items.iter().chain(objects.into_iter().flat_map(|(_, object)| &object.components))
    }
}

impl Object {
    fn of(tag: &Tag) -> Self {
        Self {
            name: tag.text("name").filter(|name| !name.is_empty()),
            is_unprinted: tag.raw("type") == Some(b"other"),
            property: whole_number(tag, "pid").ok().map(|group| (group, whole_number(tag, "pindex").unwrap_or(0))),
            ..Self::default()
        }
    }

    fn add_vertex(&mut self, tag: &Tag) -> Result<(), Cause> {
        let along = |axis| required_number(tag.raw(axis).unwrap_or_default().trim_ascii());
        self.positions.push(DVec3::new(along("x")?, along("y")?, along("z")?));
        Cause::check_limit(self.positions.len(), MAX_VERTICES, "vertices")
    }

    fn add_triangle(&mut self, tag: &Tag) -> Result<(), Cause> {
        let vertices = [whole_number(tag, "v1")?, whole_number(tag, "v2")?, whole_number(tag, "v3")?];
        let count = self.positions.len();
        if let Some(vertex) = vertices.iter().find(|&&vertex| vertex as usize >= count) {
            return Err(Cause::Invalid(format!("there is no vertex {vertex}: the mesh has {count}, counting from 0")));
        }
        let optional = |name| tag.raw(name).map(|_| whole_number(tag, name)).transpose();
        let properties = match optional("p1")? {
            Some(first) => {
                let corners = [first, optional("p2")?.unwrap_or(first), optional("p3")?.unwrap_or(first)];
                optional("pid")?.or(self.property.map(|(group, _)| group)).map(|group| (group, corners))
            }
            None => self.property.map(|(group, index)| (group, [index; 3])),
        };
        let paint = tag.raw("paint_color").or(tag.raw("mmu_segmentation")).map_or(0, slicers::painted_filament);
        self.triangles.push(Triangle { vertices, properties, paint });
        Ok(())
    }
}

impl Placing {
    fn of(tag: &Tag) -> Result<Self, Cause> {
        let numbers: Vec<f64> =
            words(tag.raw("transform").unwrap_or_default()).map(required_number).collect::<Result<_, _>>()?;
        // 3MF's rows are the images of the axes and of the origin, as glam's columns are.
        let transform = match numbers.len() {
            0 => DAffine3::IDENTITY,
            12 => DAffine3::from_cols_slice(&numbers),
            count => return Err(Cause::Invalid(format!("a transform has {count} numbers, and not 12"))),
        };
        Ok(Self { object: whole_number(tag, "objectid")? as usize, model: tag.text("path"), transform })
    }
}
