//! 3MF: a ZIP file of XML models, with the materials and production extensions, and what slicers add to it.
//!
//! The root model's build places objects. An object is a mesh, or places other objects, which may lie in other models.

mod document;
mod meshes;
mod properties;
mod slicers;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use document::{Document, Placing};
use glam::{DAffine3, DVec3, Vec3};
use meshes::Volume;
use slicers::{Project, Settings};

use super::{
    LoadedModel, Reading,
    archive::Archive,
    groups::{self, Group},
    xml::Element,
};
use crate::{Cause, Error, Place, Problem, files, parallel, quoted};

/// The models that are used, by their paths.
type Documents<'a> = BTreeMap<&'a Path, Document>;

pub(super) fn read(reading: &Reading) -> Result<LoadedModel, Error> {
    let bytes = reading.bytes()?;
    let archive = Archive::open(reading.path, &bytes, None)?;
    let root = root_path(&archive)?;
    let mut documents = Documents::from([(root, parse(root, &archive, reading)?)]);
    // Only the root model may refer to others.
    let others: BTreeSet<&Path> =
        documents[root].placings().map(|placing| model_of(placing, root, &archive)).collect::<Result<_, _>>()?;
    let others = others.into_iter().filter(|&path| path != root);
    for parsed in parallel::map(others, |path| parse(path, &archive, reading).map(|document| (path, document))) {
        documents.extend([parsed?]);
    }

    let project = Project::read(&archive, reading);
    let mut build =
        Build { archive: &archive, documents: &documents, project: &project, root, reading, found: Found::default() };
    let items = build.items()?;
    let Found { mut groups, volumes, .. } = build.found;
    for (group, built) in meshes::build_all(volumes, &project, &archive, reading)? {
        groups[group] = built;
    }
    let in_meters = DAffine3::from_scale(DVec3::splat(documents[root].unit));
    groups.push(Group { parent_from_group: in_meters, children: items, ..Group::default() });
    Ok(LoadedModel { up: Vec3::Z, is_in_meters: true, ..groups::unfold(&groups, reading)? })
}

/// The model that the package's relationships start from, or else the one of the usual name.
fn root_path<'a>(archive: &'a Archive) -> Result<&'a Path, Cause> {
    let related = || {
        let text = files::decoded(archive.unpack(archive.path("_rels/.rels")?).ok()?);
        let relationships = Element::parse(&text).ok()?;
        let is_model = |each: &&Element| each.get("Type").is_some_and(|kind| kind.ends_with("/3dmodel"));
        part_path(relationships.children.iter().find(is_model)?.get("Target")?, archive)
    };
    related().or(archive.path("3D/3dmodel.model")).ok_or_else(|| Cause::invalid("the archive holds no 3MF model"))
}

/// A name in a package is a URI, which may or may not be escaped in the archive.
fn part_path<'a>(uri: &str, archive: &'a Archive) -> Option<&'a Path> {
    archive.path(uri).or_else(|| archive.path(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy()))
}

fn parse(path: &Path, archive: &Archive, reading: &Reading) -> Result<Document, Error> {
    let in_model = |Error { place, cause }| cause.at(Place { file: Some(path.to_owned()), ..place });
    let text = files::decoded(archive.unpack(path)?);
    Document::parse(&text, |uri| part_path(uri, archive), reading)
        .map_err(|error| Cause::Named(in_model(error).into()).into())
}

/// The model that holds the object of a placing in the model `own`.
fn model_of<'a>(placing: &Placing, own: &'a Path, archive: &'a Archive) -> Result<&'a Path, Cause> {
    let absent = |uri| Cause::Invalid(format!("the archive has no model {}", quoted(uri)));
    placing.model.as_ref().map_or(Ok(own), |uri| part_path(uri, archive).ok_or_else(|| absent(uri)))
}

/// The walk from the build's items through the objects that they use.
struct Build<'a> {
    archive: &'a Archive<'a>,
    documents: &'a Documents<'a>,
    project: &'a Project,
    root: &'a Path,
    reading: &'a Reading<'a>,
    found: Found<'a>,
}

/// An object, with the filament that it has unless it says otherwise.
type Use<'a> = (&'a Path, usize, usize);

#[derive(Default)]
struct Found<'a> {
    groups: Vec<Group>,
    /// The meshes to build, each with the group that is kept for it.
    volumes: Vec<(usize, Volume<'a>)>,
    group_of_use: BTreeMap<Use<'a>, usize>,
    /// The uses whose groups are still empty.
    pending: Vec<Use<'a>>,
}

impl<'a> Found<'a> {
    fn add(&mut self, group: Group) -> usize {
        self.groups.push(group);
        self.groups.len() - 1
    }

    fn group_of(&mut self, object: Use<'a>) -> usize {
        *self.group_of_use.entry(object).or_insert_with(|| {
            self.pending.push(object);
            self.groups.push(Group::default());
            self.groups.len() - 1
        })
    }
}

impl<'a> Build<'a> {
    /// The groups of the build's items.
    fn items(&mut self) -> Result<Vec<usize>, Cause> {
        let (documents, project) = (self.documents, self.project);
        let items = documents[self.root].items.iter();
        let items = items.map(|item| self.place(item, self.root, project.objects.get(&item.object), 1));
        let items = items.filter_map(Result::transpose).collect();
        while let Some(object) = self.found.pending.pop() {
            let group = self.found.group_of_use[&object];
            self.found.groups[group].children = self.contents(object)?;
        }
        items
    }

    /// The group that puts an object in its place, unless the object is not printed.
    fn place(
        &mut self,
        placing: &Placing,
        own_model: &'a Path,
        settings: Option<&Settings>,
        filament: usize,
    ) -> Result<Option<usize>, Cause> {
        let model = model_of(placing, own_model, self.archive)?;
        let object = self.documents.get(model).and_then(|document| document.objects.get(&placing.object));
        let absent =
            || Cause::Invalid(format!("there is no object {} in {}", placing.object, self.archive.name(model)));
        let object = object.ok_or_else(absent)?;
        if settings.is_some_and(|settings| !settings.is_printed(self.reading)) || object.is_unprinted {
            return Ok(None);
        }
        let filament = settings.and_then(|settings| settings.filament).unwrap_or(filament);
        let name = settings.and_then(|settings| settings.name.clone()).or(object.name.clone());
        let name = name.unwrap_or_else(|| format!("object {}", placing.object));
        let children = vec![self.found.group_of((model, placing.object, filament))];
        Ok(Some(self.found.add(Group { name, parent_from_group: placing.transform, children, parts: Vec::new() })))
    }

    /// The groups of an object's components, and of its mesh.
    fn contents(&mut self, (model, id, filament): Use<'a>) -> Result<Vec<usize>, Cause> {
        let (document, project) = (&self.documents[model], self.project);
        let object = &document.objects[&id];
        let settings = project.objects.get(&id).filter(|_| model == self.root);
        let mut children = Vec::new();
        for component in &object.components {
            let part = settings.and_then(|settings| settings.parts.get(&component.object));
            children.extend(self.place(component, model, part, filament)?);
        }
        let whole = [(0..object.triangles.len(), Settings::default())];
        let ranges = settings.map(|settings| &settings.volumes[..]).filter(|volumes| !volumes.is_empty());
        let mut end = 0;
        for (range, settings) in ranges.unwrap_or(&whole) {
            // Ranges that overlapped would multiply the mesh.
            let triangles = range.start.max(end)..range.end.min(object.triangles.len());
            end = end.max(triangles.end);
            if !triangles.is_empty() && settings.is_printed(self.reading) {
                let mesh = self.found.add(Group::default());
                let filament = settings.filament.unwrap_or(filament);
                self.found.volumes.push((mesh, Volume { document, object, triangles, filament }));
                let name = settings.name.clone().filter(|_| ranges.is_some_and(|ranges| ranges.len() > 1));
                children.push(self.found.add(Group {
                    name: name.unwrap_or_default(),
                    children: vec![mesh],
                    ..Group::default()
                }));
            }
        }
        self.reading.warn(Problem::Unsupported, usize::from(object.has_beams), "a beam lattice");
        Ok(children)
    }
}
