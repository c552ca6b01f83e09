//! How the user has moved and turned an `[[object]]`.

use rastile::{
    Bounds, Object,
    formats::{
        LoadedScene, Rescaling,
        scene_file::{ObjectTable, Rotation, Scale},
    },
    glam::{DAffine3, DQuat, DVec3, Vec3},
};

/// A turn about the object's centre, and then a move. Each copy in a grid turns about its own centre.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ObjectPose {
    turn: DQuat,
    offset: DVec3,
}

impl ObjectPose {
    pub(crate) fn shift(&mut self, offset: Vec3) {
        self.offset += offset.as_dvec3();
    }

    pub(crate) fn turn(&mut self, axis: Vec3, degrees: f32) {
        let turn = DQuat::from_axis_angle(axis.as_dvec3().normalize(), f64::from(degrees).to_radians());
        self.turn = (turn * self.turn).normalize();
    }

    /// Puts the table of `loaded`'s `entry` in this pose, for a file without `normalize`.
    pub(super) fn write_to(&self, table: &mut ObjectTable, loaded: &LoadedScene, entry: usize) {
        let rescaling = loaded.normalization.unwrap_or(Rescaling::from_origin(loaded.origin));
        let position = rescaling.apply(table.position.unwrap_or_default());
        let arm = position - center_of(&loaded.scene.objects[loaded.entries[entry].start]);
        let (axis, angle) = (self.turn * DQuat::from_mat3(&table.turn())).to_axis_angle();
        let scale = table.stretch() * rescaling.scale;
        table.position = Some(position + (self.turn * arm - arm) + self.offset + loaded.origin);
        table.rotation = (angle != 0.0).then_some(Rotation::About { axis, angle: angle.to_degrees() });
        table.scale = Some(if scale == DVec3::splat(scale.x) { Scale::Uniform(scale.x) } else { Scale::Axes(scale) });
        table.grid.iter_mut().for_each(|grid| grid.step *= rescaling.scale);
        table.poses.iter_mut().flat_map(|pose| &mut pose.position).for_each(|position| *position *= rescaling.scale);
    }

    /// The box around an object's copies in this pose. A grid's first and last copies are its opposite corners.
    pub(crate) fn bounds(&self, copies: &[Object]) -> Bounds {
        let bounds = |copy: &Object| {
            let center = center_of(copy);
            let movement = DAffine3::from_rotation_translation(self.turn, center - self.turn * center + self.offset);
            Object { transform: movement.as_affine3a() * copy.transform, ..copy.clone() }.bounds()
        };
        copies.first().into_iter().chain(copies.last()).map(bounds).collect()
    }
}

fn center_of(copy: &Object) -> DVec3 {
    copy.transform.transform_point3(copy.model.bounds().center()).as_dvec3()
}
