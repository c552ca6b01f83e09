//! A scene's dimensions, counts and warnings, in words.

use std::{collections::HashSet, sync::Arc};

use rastile::{Scene, Topology, formats::LoadedScene, glam::Vec3};
use rastile_studio::text::{grouped, rounded};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Facts {
    /// Each with its label.
    pub(crate) rows: Vec<(&'static str, String)>,
    pub(crate) warnings: Vec<String>,
}

impl Facts {
    /// Of the objects as they were loaded.
    pub(crate) fn of(loaded: &LoadedScene) -> Self {
        let objects = Scene { objects: loaded.own_objects().to_vec(), ..Scene::default() };
        let [x, y, z] =
            Vec3::AXES.map(|axis| objects.support(loaded.bounds.center_or_zero(), [axis, -axis]).into_iter().sum());
        let mut rows = Vec::from(
            [("size along X", x), ("size along Y", y), ("size along Z", z)]
                .map(|(label, size)| (label, length(size, loaded))),
        );

        let parts = || objects.objects.iter().flat_map(|object| &object.model.parts);
        let count_of = |topology| {
            parts().filter(|part| part.mesh.topology() == topology).map(|part| part.mesh.primitive_count()).sum()
        };
        let materials: HashSet<_> = parts().map(|part| Arc::as_ptr(&part.material)).collect();
        let counts = [
            ("triangles", count_of(Topology::Triangles)),
            ("lines", count_of(Topology::Lines)),
            ("points", count_of(Topology::Points)),
            ("vertices", parts().map(|part| part.mesh.positions().len()).sum()),
            ("materials", materials.len()),
            ("animations", loaded.rigs().map(|rig| rig.animations().len()).sum()),
        ];
        rows.extend(
            counts.into_iter().filter(|&(_, count)| count > 0).map(|(label, count)| (label, grouped(count as u64))),
        );
        let in_words = |warning: &rastile::formats::Warning| {
            rastile::formats::printable(format_args!("{}: {}", warning.problem, warning.example))
        };
        Self { rows, warnings: loaded.warnings.iter().map(in_words).collect() }
    }
}

/// A length in a scene, with its unit if that is known. Small things are measured in millimetres, as makers do.
pub(crate) fn length(length: f32, loaded: &LoadedScene) -> String {
    match (loaded.is_in_meters(), loaded.bounds.radius() < 0.5) {
        (false, _) => rounded(length),
        (true, true) => format!("{} mm", rounded(length * 1e3)),
        (true, false) => format!("{} m", rounded(length)),
    }
}
