//! What a model holds, for people and for programs.

use std::{fmt, sync::Arc};

use glam::{DVec3, UVec2, Vec3};
use rastile_scene::{
    Material, Model, Part, Scene, Texture, Topology,
    rig::{Animation, Attachment, Node, Rig},
};
use serde::Serialize;

use crate::{LoadedModel, Problem, Warning, model::loaded::distinct, printable};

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
    /// The names of the other sets of materials that it offers.
    pub variants: Vec<String>,
    /// The textures that they read.
    pub textures: Vec<TextureInfo>,
    /// The tree of nodes. A node's number is its position here, counting from 1.
    pub nodes: Vec<NodeInfo>,
    /// The animations, likewise.
    pub animations: Vec<AnimationInfo>,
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
    /// For a physical material, see [`Physical::metallic`](rastile_scene::Physical::metallic).
    pub metallic: Option<f32>,
    /// For a physical material, see [`Physical::roughness`](rastile_scene::Physical::roughness).
    pub roughness: Option<f32>,
    /// What its maps are for: see [`MapRole::name`](rastile_scene::MapRole::name).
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

/// A node.
#[derive(Clone, Debug, Serialize)]
pub struct NodeInfo {
    /// What the file calls it.
    pub name: Option<String>,
    /// The number of the node that carries it.
    pub parent: Option<usize>,
    /// How many triangles, lines and points its own parts have.
    pub primitives: usize,
}

/// An animation.
#[derive(Clone, Debug, Serialize)]
pub struct AnimationInfo {
    /// What the file calls it.
    pub name: Option<String>,
    /// How long it takes.
    pub seconds: f32,
    /// How many properties of nodes it drives.
    pub channels: usize,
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
            variants: loaded.variants.clone(),
            textures: loaded.textures().into_iter().map(texture).collect(),
            nodes: NodeInfo::all_of(&loaded.rig),
            animations: loaded.rig.animations().iter().map(AnimationInfo::of).collect(),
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
        let maps = material.maps().map(|(role, _)| role.name()).collect();
        let (metallic, roughness) = material.physical.as_ref().map(|own| (own.metallic, own.roughness)).unzip();
        Self {
            name: name.map(String::from),
            diffuse,
            specular,
            emissive,
            shininess,
            opacity,
            metallic,
            roughness,
            maps,
        }
    }
}

impl NodeInfo {
    fn all_of(rig: &Rig) -> Vec<Self> {
        let of = |node: &Node| Self {
            name: unless_empty(&node.name),
            parent: node.parent.map(|index| index + 1),
            primitives: 0,
        };
        let mut nodes: Vec<Self> = rig.nodes().iter().map(of).collect();
        for Attachment { part, .. } in rig.attachments() {
            nodes[part.node as usize].primitives += part.mesh.primitive_count();
        }
        nodes
    }
}

impl AnimationInfo {
    fn of(animation: &Animation) -> Self {
        Self { name: unless_empty(&animation.name), seconds: animation.duration(), channels: animation.channels.len() }
    }
}

fn unless_empty(name: &str) -> Option<String> {
    (!name.is_empty()).then(|| name.to_owned())
}

/// Each node's number and name, under its parent's. `--json` has the nodes that are past the most that are shown.
fn write_tree(nodes: &[NodeInfo], formatter: &mut fmt::Formatter) -> fmt::Result {
    const MOST_SHOWN: usize = 200;
    let mut children = vec![Vec::new(); nodes.len() + 1];
    for (index, node) in nodes.iter().enumerate().rev() {
        children.get_mut(node.parent.unwrap_or(0)).into_iter().for_each(|siblings| siblings.push(index + 1));
    }
    let mut pending = Vec::from_iter(children[0].iter().map(|&root| (root, 1)));
    for _ in 0..MOST_SHOWN {
        let Some((number, depth)) = pending.pop() else { return Ok(()) };
        writeln!(formatter, "{}{number} {}", "  ".repeat(depth), label(&nodes[number - 1].name))?;
        pending.extend(children[number].iter().map(|&child| (child, depth + 1)));
    }
    if pending.is_empty() {
        Ok(())
    } else {
        writeln!(formatter, "  and {} more", nodes.len().saturating_sub(MOST_SHOWN))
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
        self.variants.iter().try_for_each(|name| writeln!(formatter, "{:10} {}", "variant", printable(name)))?;
        writeln!(formatter, "{:10} {}", "textures", self.textures.len())?;
        self.textures.iter().try_for_each(|texture| writeln!(formatter, "  {texture}"))?;
        writeln!(formatter, "{:10} {}", "nodes", self.nodes.len())?;
        write_tree(&self.nodes, formatter)?;
        writeln!(formatter, "{:10} {}", "animations", self.animations.len())?;
        for (number, AnimationInfo { name, seconds, .. }) in (1..).zip(&self.animations) {
            writeln!(formatter, "  {number} {}: {} s", label(name), rounded((*seconds).into()))?;
        }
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
        if let Some((metallic, roughness)) = self.metallic.zip(self.roughness) {
            write!(formatter, ", metallic {}, roughness {}", rounded(metallic.into()), rounded(roughness.into()))?;
        } else if self.specular != Vec3::ZERO {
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
