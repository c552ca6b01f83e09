//! What a model holds, for people and for programs.

use std::{fmt, sync::Arc};

use glam::{DVec3, UVec2, Vec3};
use rastile_scene::{Material, Model, Part, Scene, Texture, Topology};
use serde::Serialize;

use crate::{
    LoadedModel, Problem, Warning,
    model::loaded::{distinct, maps},
    printable,
};

/// A model's counts, bounds, materials, textures and problems. It displays as a report, and serializes as a record.
#[derive(Clone, Debug, Serialize)]
pub struct ModelInfo {
    /// The model's own file, and then every file that it names.
    pub files: Vec<String>,
    /// How many triangles are drawn, counting each copy of a mesh.
    pub triangles: usize,
    /// How many line segments are drawn.
    pub lines: usize,
    /// How many points are drawn.
    pub points: usize,
    /// How many vertices the meshes hold. One on a crease or a seam counts once for each side.
    pub vertices: usize,
    /// How many different meshes there are.
    pub meshes: usize,
    /// How many times a mesh is drawn.
    pub parts: usize,
    /// How many lights the file has.
    pub lights: usize,
    /// How many cameras it has.
    pub cameras: usize,
    /// The box around everything that is drawn, in the file's own coordinates.
    pub bounds: BoundsInfo,
    /// The format's upward direction.
    pub up: Vec3,
    /// The materials that are drawn.
    pub materials: Vec<MaterialInfo>,
    /// The textures that they read.
    pub textures: Vec<TextureInfo>,
    /// Each kind of problem that was found.
    pub warnings: Vec<WarningInfo>,
}

/// A box along the axes.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct BoundsInfo {
    /// Its least corner.
    pub min: DVec3,
    /// Its greatest corner.
    pub max: DVec3,
}

/// A material as it is drawn.
#[derive(Clone, Debug, Serialize)]
pub struct MaterialInfo {
    /// What the file calls it.
    pub name: Option<String>,
    /// See [`Material::diffuse`].
    pub diffuse: Vec3,
    /// See [`Material::specular`].
    pub specular: Vec3,
    /// See [`Material::emissive`].
    pub emissive: Vec3,
    /// See [`Material::shininess`].
    pub shininess: f32,
    /// See [`Material::opacity`].
    pub opacity: f32,
    /// Which of the diffuse, specular, emissive and normal maps it has.
    pub maps: Vec<&'static str>,
}

/// A texture.
#[derive(Clone, Debug, Serialize)]
pub struct TextureInfo {
    /// The file or the embedded image that it was made from.
    pub name: Option<String>,
    /// Width and height in texels.
    pub size: UVec2,
    /// Whether any texel is less than opaque.
    pub has_alpha: bool,
}

/// A [`Warning`] as text.
#[derive(Clone, Debug, Serialize)]
pub struct WarningInfo {
    /// The kind.
    pub problem: Problem,
    /// How often it occurs.
    pub count: usize,
    /// A line for each of its first occurrences.
    pub messages: Vec<String>,
}

impl ModelInfo {
    /// Describes a model.
    pub fn of(loaded: &LoadedModel) -> Self {
        let parts = &loaded.model.parts;
        let count = |topology| {
            parts.iter().filter(|part| part.mesh.topology() == topology).map(|part| part.mesh.primitive_count()).sum()
        };
        let meshes = distinct(parts.iter().map(|part| &part.mesh));
        let texture = |(texture, name): (Arc<Texture>, Option<&str>)| TextureInfo {
            name: name.map(String::from),
            size: texture.size(),
            has_alpha: texture.least_alpha() < 1.0,
        };
        Self {
            files: loaded.files.iter().map(|file| file.display().to_string()).collect(),
            triangles: count(Topology::Triangles),
            lines: count(Topology::Lines),
            points: count(Topology::Points),
            vertices: meshes.iter().map(|mesh| mesh.positions().len()).sum(),
            meshes: meshes.len(),
            parts: parts.len(),
            lights: loaded.lights.len(),
            cameras: loaded.cameras.len(),
            bounds: BoundsInfo::of(parts, loaded.origin),
            up: loaded.up,
            materials: loaded.materials().iter().map(|(material, name)| MaterialInfo::of(material, *name)).collect(),
            textures: loaded.textures().into_iter().map(texture).collect(),
            warnings: loaded.warnings.iter().map(WarningInfo::of).collect(),
        }
    }
}

impl BoundsInfo {
    fn of(parts: &[Part], origin: DVec3) -> Self {
        let mut scene = Scene::default();
        scene.add(Model { parts: parts.to_vec() });
        let [above, below] =
            [1.0, -1.0].map(|sign| Vec3::from(scene.support(Vec3::ZERO, Vec3::AXES.map(|axis| axis * sign))));
        Self { min: origin - below.as_dvec3(), max: origin + above.as_dvec3() }
    }
}

impl MaterialInfo {
    fn of(material: &Material, name: Option<&str>) -> Self {
        let &Material { diffuse, specular, emissive, shininess, opacity, .. } = material;
        let maps = maps(material).map(|(role, _)| role).collect();
        Self { name: name.map(String::from), diffuse, specular, emissive, shininess, opacity, maps }
    }
}

impl WarningInfo {
    fn of(warning: &Warning) -> Self {
        let Warning { problem, count, place, example, further } = warning;
        let message = |place, example| format!("{place}{problem}: {example}");
        let later = further.iter().map(|(place, example)| message(place, example));
        let messages = std::iter::once(message(place, example)).chain(later).collect();
        Self { problem: *problem, count: *count, messages }
    }
}

impl fmt::Display for ModelInfo {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let counts = [
            ("triangles", self.triangles),
            ("lines", self.lines),
            ("points", self.points),
            ("vertices", self.vertices),
            ("meshes", self.meshes),
            ("parts", self.parts),
            ("lights", self.lights),
            ("cameras", self.cameras),
        ];
        self.files.iter().take(1).try_for_each(|file| writeln!(formatter, "{}", printable(file)))?;
        counts.iter().try_for_each(|(label, count)| writeln!(formatter, "{label:10} {count}"))?;
        let BoundsInfo { min, max } = self.bounds;
        writeln!(formatter, "{:10} {} to {}", "bounds", triple(min), triple(max))?;
        writeln!(formatter, "{:10} {}", "size", triple(max - min))?;
        writeln!(formatter, "{:10} {}", "up", triple(self.up.as_dvec3()))?;
        writeln!(formatter, "{:10} {}", "materials", self.materials.len())?;
        self.materials.iter().try_for_each(|material| writeln!(formatter, "  {material}"))?;
        writeln!(formatter, "{:10} {}", "textures", self.textures.len())?;
        self.textures.iter().try_for_each(|texture| writeln!(formatter, "  {texture}"))?;
        write!(formatter, "{:10} {}", "problems", self.warnings.iter().map(|warning| warning.count).sum::<usize>())?;
        self.warnings
            .iter()
            .flat_map(|warning| &warning.messages)
            .try_for_each(|line| write!(formatter, "\n  {}", printable(line)))
    }
}

impl fmt::Display for MaterialInfo {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}: diffuse {}", label(&self.name), triple(self.diffuse.as_dvec3()))?;
        if self.specular != Vec3::ZERO {
            write!(formatter, ", specular {}", triple(self.specular.as_dvec3()))?;
            write!(formatter, ", shininess {}", rounded(self.shininess.into()))?;
        }
        if self.emissive != Vec3::ZERO {
            write!(formatter, ", emissive {}", triple(self.emissive.as_dvec3()))?;
        }
        if self.opacity < 1.0 {
            write!(formatter, ", opacity {}", rounded(self.opacity.into()))?;
        }
        self.maps.iter().try_for_each(|role| write!(formatter, ", {role} map"))
    }
}

impl fmt::Display for TextureInfo {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let alpha = if self.has_alpha { ", with alpha" } else { "" };
        write!(formatter, "{}: {}x{}{alpha}", label(&self.name), self.size.x, self.size.y)
    }
}

fn label(name: &Option<String>) -> String {
    printable(name.as_deref().unwrap_or("(unnamed)"))
}

fn triple(values: DVec3) -> String {
    values.to_array().map(rounded).join(" ")
}

/// Six significant digits, or more where that would leave a survey coordinate without its millimetres.
fn rounded(value: f64) -> String {
    let decimals = if value == 0.0 { 1 } else { (5.0 - libm::log10(value.abs()).floor()).max(3.0) as usize };
    format!("{:.decimals$}", value + 0.0).trim_end_matches('0').trim_end_matches('.').to_owned()
}
