//! The light that arrives at a surface, and how much of it goes on to the eye.

pub(crate) mod accumulate;
pub(crate) mod depth_image;
pub(crate) mod eye_dome;
pub(crate) mod lights;
pub(crate) mod specular;
pub(crate) mod view_light;
