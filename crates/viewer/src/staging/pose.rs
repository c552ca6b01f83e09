//! How the user has moved and turned an `[[object]]`.
//!
//! A pose is put into the object's table first, and the transforms are taken from that table in 64 bits, as the loader
//! takes them. So a printed scene loads to the transforms that were on the screen.

use std::collections::BTreeMap;

use rastile::{
    Bounds, Object,
    formats::scene_file::{Grid, ObjectTable, Rotation, Scale},
    glam::{Affine3A, DAffine3, DQuat, DVec3, Vec3},
};

use crate::loading::Subject;

/// The pose of each entry that was moved, by its position in the file.
pub(crate) type Poses = BTreeMap<usize, Pose>;

/// A turn about the object's centre, and then a move. Each copy in a grid turns about its own centre.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pose {
    turn: DQuat,
    offset: DVec3,
}

impl Pose {
    pub(crate) fn shift(&mut self, offset: Vec3) {
        self.offset += offset.as_dvec3();
    }

    pub(crate) fn turn(&mut self, axis: Vec3, degrees: f32) {
        let turn = DQuat::from_axis_angle(axis.as_dvec3().normalize(), f64::from(degrees).to_radians());
        self.turn = (turn * self.turn).normalize();
    }

    /// The entry's table in this pose, for a file without `normalize`.
    pub(super) fn table(&self, subject: &Subject, entry: usize) -> ObjectTable {
        let (table, placement) = (&subject.file.object[entry], self.placement(subject, entry));
        let (axis, angle) = placement.rotation.to_axis_angle();
        let scale = placement.scale;
        ObjectTable {
            position: Some(placement.position + subject.loaded.origin),
            rotation: (angle != 0.0).then_some(Rotation::About { axis, angle: angle.to_degrees() }),
            scale: Some(if scale == DVec3::splat(scale.x) { Scale::Uniform(scale.x) } else { Scale::Axes(scale) }),
            grid: table.grid.map(|grid| Grid { step: grid.step * subject.scene_from_file().0, ..grid }),
            ..table.clone()
        }
    }

    fn placement(&self, subject: &Subject, entry: usize) -> Placement {
        let loaded = Placement::of(subject, entry);
        let first = &subject.copies(entry)[0];
        let center = first.transform.transform_point3(first.model.bounds().center()).as_dvec3();
        let arm = loaded.position - center;
        let position = loaded.position + (self.turn * arm - arm) + self.offset;
        Placement { position, rotation: self.turn * loaded.rotation, ..loaded }
    }

    /// Gives the transform in this pose for any of the entry's copies, as they were loaded.
    pub(super) fn transformer(&self, subject: &Subject, entry: usize) -> impl Fn(&Object) -> Affine3A + use<> {
        let start = |copy: &Object| Vec3::from(copy.transform.translation);
        let (first, position) = (start(&subject.copies(entry)[0]), Placement::of(subject, entry).position);
        // A model that lies far from its own origin was recentred when it was read.
        let recentring = if first == position.as_vec3() { DVec3::ZERO } else { first.as_dvec3() - position };
        let Placement { position, rotation, scale } = self.placement(subject, entry);
        let position = position + self.turn * recentring;
        move |copy| {
            let step = start(copy).as_dvec3() - first.as_dvec3();
            DAffine3::from_scale_rotation_translation(scale, rotation, position + step).as_affine3a()
        }
    }

    /// The box around all of the entry's copies. A grid's first and last are its opposite corners.
    pub(crate) fn bounds(&self, subject: &Subject, entry: usize) -> Bounds {
        let (copies, transformer) = (subject.copies(entry), self.transformer(subject, entry));
        let bounds = |copy: &Object| Object { transform: transformer(copy), ..copy.clone() }.bounds();
        copies.first().into_iter().chain(copies.last()).map(bounds).collect()
    }
}

/// Where a table puts its object in the loaded scene.
struct Placement {
    position: DVec3,
    rotation: DQuat,
    scale: DVec3,
}

impl Placement {
    fn of(subject: &Subject, entry: usize) -> Self {
        let (table, (enlargement, offset)) = (&subject.file.object[entry], subject.scene_from_file());
        Self {
            position: table.position.unwrap_or_default() * enlargement + offset,
            rotation: DQuat::from_mat3(&table.turn()),
            scale: table.stretch() * enlargement,
        }
    }
}
