//! Triangle set-up, and the bins. The smaller a triangle is, the more precisely it is binned.

pub(crate) mod entries;
pub(crate) mod large;
pub(crate) mod micro;
pub(crate) mod setup;
pub(crate) mod size_class;
pub(crate) mod small;
