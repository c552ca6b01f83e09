//! COLLADA 1.4 and 1.5: the meshes of the visual scene, with their common materials. Skins take their bind pose.

mod effects;
mod library;
mod meshes;

use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, DMat4, DVec3, Vec3};
use library::{Library, numbers};

use super::{
    LoadedModel, Reading, assembly,
    groups::{self, Group},
    xml::Element,
};
use crate::{Cause, Error, Problem, files, limits::MAX_COPIES, parallel};

pub(super) fn read(reading: &Reading) -> Result<LoadedModel, Error> {
    let text = files::decoded(reading.bytes()?);
    let root = Element::parse(&text)?;
    Cause::check(root.name == "COLLADA", "the XML is not COLLADA")?;
    let library = Library::of(&root);
    let mut tree = Tree {
        library: &library,
        groups: Vec::new(),
        numbers: BTreeMap::new(),
        instances: Vec::new(),
        unplaced: Vec::new(),
    };
    let mut children = tree.scene(&root)?;
    children.append(&mut tree.unplaced);
    let Tree { mut groups, instances, .. } = tree;
    add_parts(&instances, &mut groups, &library, reading)?;

    let animations = root.all("library_animations").flat_map(|all| all.all("animation"));
    reading.warn(Problem::Unsupported, animations.count().min(1), "COLLADA's animations");
    let unit = root.at("asset/unit").and_then(|unit| super::statements::number(unit.get("meter")?.trim().as_bytes()));
    let in_meters = DAffine3::from_scale(DVec3::splat(unit.filter(|&unit| unit > 0.0).unwrap_or(1.0)));
    groups.push(Group { parent_from_group: in_meters, children, ..Group::default() });
    let up = match root.at("asset/up_axis").map(Element::text).as_deref() {
        Some("X_UP") => Vec3::X,
        Some("Z_UP") => Vec3::Z,
        _ => Vec3::Y,
    };
    Ok(LoadedModel { up, is_in_meters: true, ..groups::unfold(&groups, reading)? })
}

/// One use of a geometry.
struct Instance<'a> {
    /// The group that is kept for its parts.
    group: usize,
    geometry: &'a Element<'a>,
    /// The URL of the material for each of the geometry's symbols.
    bindings: BTreeMap<&'a str, &'a str>,
}

/// The walk through the nodes.
struct Tree<'a> {
    library: &'a Library<'a>,
    groups: Vec<Group>,
    /// The group of each node that has been met, by the node's address.
    numbers: BTreeMap<*const Element<'a>, usize>,
    instances: Vec<Instance<'a>>,
    /// The groups of skins, which their nodes do not move.
    unplaced: Vec<usize>,
}

impl<'a> Tree<'a> {
    /// The groups at the top. A file that has no scene is drawn whole.
    fn scene(&mut self, root: &'a Element<'a>) -> Result<Vec<usize>, Cause> {
        let chosen = root
            .at("scene/instance_visual_scene")
            .and_then(|scene| self.library.find("visual_scene", scene.get("url")?));
        let Some(scene) = chosen.or(root.at("library_visual_scenes/visual_scene")) else {
            let geometries = root.all("library_geometries").flat_map(|all| all.all("geometry"));
            return Ok(geometries.map(|geometry| self.instance(geometry, geometry)).collect());
        };
        let mut pending = Vec::new();
        let top = self.group_of(scene, &mut pending);
        while let Some((number, node)) = pending.pop() {
            self.groups[number] = self.node(node, &mut pending)?;
        }
        Ok(std::mem::take(&mut self.groups[top].children))
    }

    fn add(&mut self, group: Group) -> usize {
        self.groups.push(group);
        self.groups.len() - 1
    }

    fn group_of(&mut self, node: &'a Element<'a>, pending: &mut Vec<(usize, &'a Element<'a>)>) -> usize {
        *self.numbers.entry(node).or_insert_with(|| {
            pending.push((self.groups.len(), node));
            self.groups.push(Group::default());
            self.groups.len() - 1
        })
    }

    fn node(&mut self, node: &'a Element<'a>, pending: &mut Vec<(usize, &'a Element<'a>)>) -> Result<Group, Cause> {
        let name = node.get("name").or(node.get("id")).unwrap_or_default().to_owned();
        let mut group = Group { name, ..Group::default() };
        for child in &node.children {
            let target = |kind| self.library.get(kind, child.get("url"));
            match child.name.as_str() {
                "node" => group.children.push(self.group_of(child, pending)),
                "instance_node" => group.children.push(self.group_of(target("node")?, pending)),
                "instance_geometry" => group.children.push(self.instance(target("geometry")?, child)),
                "instance_controller" => {
                    let (geometry, bind_shape) = self.controlled(target("controller")?)?;
                    let children = vec![self.instance(geometry, child)];
                    match bind_shape {
                        Some(parent_from_group) => {
                            let skin = self.add(Group {
                                name: group.name.clone(),
                                parent_from_group,
                                children,
                                parts: Vec::new(),
                            });
                            self.unplaced.push(skin);
                        }
                        None => group.children.extend(children),
                    }
                }
                _ => group.parent_from_group *= transform(child)?,
            }
        }
        Ok(group)
    }

    /// The group for a geometry, with the materials that `instance` binds.
    fn instance(&mut self, geometry: &'a Element<'a>, instance: &'a Element<'a>) -> usize {
        let bound =
            instance.at("bind_material/technique_common").into_iter().flat_map(|all| all.all("instance_material"));
        let bindings = bound.filter_map(|binding| binding.get("symbol").zip(binding.get("target"))).collect();
        let group = self.add(Group::default());
        self.instances.push(Instance { group, geometry, bindings });
        group
    }

    /// The geometry under a skin, a morph, or a skin of a morph; and the skin's bind shape, which places it in the scene.
    fn controlled(&self, controller: &'a Element<'a>) -> Result<(&'a Element<'a>, Option<DAffine3>), Cause> {
        let skin = controller.at("skin");
        let inner = skin.and_then(|skin| self.library.find("controller", skin.get("source")?)).unwrap_or(controller);
        let geometry = self.library.get("geometry", inner.at("morph").or(skin).and_then(|user| user.get("source")))?;
        let bind_shape = skin.map(|skin| skin.at("bind_shape_matrix").map_or(Ok(DAffine3::IDENTITY), transform));
        Ok((geometry, bind_shape.transpose()?))
    }
}

/// What an element of a node does to it, which is nothing unless it is a transform.
fn transform(element: &Element) -> Result<DAffine3, Cause> {
    let kinds =
        [("matrix", 16), ("bind_shape_matrix", 16), ("lookat", 9), ("rotate", 4), ("translate", 3), ("scale", 3)];
    let Some((kind, count)) = kinds.into_iter().find(|&(kind, _)| kind == element.name) else {
        return Ok(DAffine3::IDENTITY);
    };
    let values = numbers(element)?;
    Cause::check(values.len() >= count, &format!("a `{kind}` has {} numbers, and not {count}", values.len()))?;
    let triple = |start: usize| DVec3::from_slice(&values[start..]);
    Ok(match kind {
        "translate" => DAffine3::from_translation(triple(0)),
        "scale" => DAffine3::from_scale(triple(0)),
        "rotate" => triple(0)
            .try_normalize()
            .map_or(DAffine3::IDENTITY, |axis| DAffine3::from_axis_angle(axis, values[3].to_radians())),
        "lookat" => {
            let back = (triple(0) - triple(3)).normalize_or(DVec3::Z);
            let right = triple(6).cross(back).normalize_or(DVec3::X);
            DAffine3::from_cols(right, back.cross(right), back, triple(0))
        }
        // COLLADA writes a matrix row by row.
        _ => DAffine3::from_mat4(DMat4::from_cols_slice(&values).transpose()),
    })
}

/// Builds each geometry once, and gives every instance its parts.
fn add_parts(instances: &[Instance], groups: &mut [Group], library: &Library, reading: &Reading) -> Result<(), Cause> {
    let mut numbers = BTreeMap::new();
    let mut geometries = Vec::new();
    for instance in instances {
        numbers.entry(std::ptr::from_ref(instance.geometry)).or_insert_with(|| {
            geometries.push(instance.geometry);
            geometries.len() - 1
        });
    }
    let read = parallel::map(geometries.into_iter().enumerate(), |(place, geometry)| {
        meshes::read(geometry, place, library, reading)
    });
    let (mut origins, mut owners, mut raw_meshes) = (Vec::new(), Vec::new(), Vec::new());
    for geometry in read {
        let (gathered, origin) = geometry?;
        for mesh in gathered {
            owners.push((origins.len(), mesh.key));
            raw_meshes.push(mesh.mesh);
        }
        origins.push(origin);
    }
    let mut symbols = vec![Vec::new(); origins.len()];
    owners.iter().for_each(|&(geometry, symbol)| symbols[geometry].push(symbol));
    let number_of = |instance: &Instance| numbers[&std::ptr::from_ref(instance.geometry)];
    Cause::check_limit(
        instances.iter().map(|instance| symbols[number_of(instance)].len()).sum(),
        MAX_COPIES,
        "copies",
    )?;
    // Some exporters bind nothing, and use a material's id as its symbol.
    let url_of = |instance: &Instance<'_>, symbol: &str| (*instance.bindings.get(symbol).unwrap_or(&symbol)).to_owned();
    let urls = instances
        .iter()
        .flat_map(|instance| symbols[number_of(instance)].iter().flatten().map(move |symbol| url_of(instance, symbol)));
    let materials = effects::read(BTreeSet::from_iter(urls), library, reading);

    let mut built = vec![Vec::new(); origins.len()];
    assembly::build_all(raw_meshes, reading)?.into_iter().for_each(|mesh| built[owners[mesh.source].0].push(mesh));
    for instance in instances {
        let part = |mesh: &assembly::BuiltMesh| {
            let material = owners[mesh.source].1.and_then(|symbol| materials.get(&url_of(instance, symbol)).cloned());
            mesh.clone().into_part(material, reading)
        };
        let number = number_of(instance);
        groups[instance.group] = Group::of_parts(built[number].iter().map(part).collect(), origins[number]);
    }
    Ok(())
}
