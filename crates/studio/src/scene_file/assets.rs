//! The models, shapes and textures that a scene's objects name: each made once, and all in parallel.

use std::{collections::HashMap, hash::Hash, sync::Arc};

use rastile_formats::{AssetCache, LoadedModel, parallel};
use rastile_scene::{Model, Texture};

use super::{Fault, ObjectTable, Within, articulation::Articulation};

/// What one `[[object]]` names, as its files hold it.
#[derive(Clone, Debug)]
pub(super) struct ObjectAssets {
    pub(super) content: Arc<LoadedModel>,
    /// Only an object that has an `animation` or a `part` has one.
    pub(super) articulation: Option<Arc<Articulation>>,
    /// With an articulation, its envelope.
    envelope: Option<Arc<Model>>,
    /// The [extent](Self::extent) without its strays, if it has any. See [`Model::without_strays`].
    pub(super) without_strays: Option<Arc<Model>>,
    /// The diffuse, specular, emissive and normal maps of its `material`.
    pub(super) textures: [Option<Arc<Texture>>; 4],
}

impl ObjectAssets {
    /// A model that holds the object's own at every moment.
    pub(super) fn extent(&self) -> &Model {
        self.envelope.as_deref().unwrap_or(&self.content.model)
    }

    /// How many seconds the object's animations take. It is 0 if they move nothing.
    pub(super) fn duration(&self) -> f64 {
        self.articulation.as_ref().map_or(0.0, |articulation| articulation.duration)
    }

    /// Adds a table's `animation` and parts.
    pub(super) fn articulate(&mut self, table: &ObjectTable) -> Result<(), Fault> {
        if table.animation.is_some() || !table.part.is_empty() {
            let articulation = Articulation::new(&self.content.rig, table.animation.as_ref(), &table.part)?;
            let envelope = articulation.envelope();
            // A part that flies far away is no stray, so strays are sought only where the model at rest has some.
            self.without_strays = self.without_strays.take().and_then(|_| envelope.without_strays()).map(Arc::new);
            (self.articulation, self.envelope) = (Some(articulation.into()), Some(envelope.into()));
        }
        Ok(())
    }
}

/// The assets of each object in turn.
pub(super) fn gather(objects: &[ObjectTable], cache: &AssetCache) -> Result<Vec<ObjectAssets>, Fault> {
    // Lines and points are never shared, so their key is their position in the file.
    let content_keys = objects.iter().enumerate().map(|(index, object)| {
        let is_inline = object.model.is_none() && object.shape.is_none();
        (&object.model, &object.variant, object.shape, object.slices, is_inline.then_some(index))
    });
    let content = |index: usize| {
        let content = objects[index].content(cache).within(index)?;
        Ok((content.model.without_strays().map(Arc::new), content))
    };
    let contents = || make_each_once(content_keys, &content);

    let maps: Vec<_> = objects.iter().flat_map(|object| object.material.maps()).collect();
    let texture = |index: usize| {
        let (key, source, kind) = maps[index];
        source.map(|source| source.texture(kind, cache)).transpose().within(key)
    };
    // A chessboard's colours cannot be hashed, so a source's key is its printed form.
    let texture_keys = maps.iter().map(|&(_, source, kind)| (format!("{source:?}"), kind));
    let textures = || make_each_once(texture_keys, &|index| texture(index).within("material").within(index / 4));

    let (contents, textures) = rayon::join(contents, textures);
    let assets = |((without_strays, content), textures): (_, &[_; 4])| ObjectAssets {
        content,
        articulation: None,
        envelope: None,
        without_strays,
        textures: textures.clone(),
    };
    Ok(contents?.into_iter().zip(textures?.as_chunks().0).map(assets).collect())
}

/// A value for each key. Only the first of equal keys is made, from its index. A failure is that of the earliest key.
fn make_each_once<T: Clone + Send>(
    keys: impl Iterator<Item = impl Eq + Hash>,
    make: &(dyn Fn(usize) -> Result<T, Fault> + Sync),
) -> Result<Vec<T>, Fault> {
    let mut first_index = HashMap::new();
    let firsts: Vec<usize> = keys.enumerate().map(|(index, key)| *first_index.entry(key).or_insert(index)).collect();
    let distinct = (0..firsts.len()).filter(|&index| firsts[index] == index);
    let made = parallel::map(distinct, |index| Ok((index, make(index)?))).collect::<Result<HashMap<_, _>, Fault>>()?;
    Ok(firsts.iter().map(|first| made[first].clone()).collect())
}
