//! The most that a file may ask for. Each limit is checked before the memory for it is taken.

pub use rastile_math::grid::MAX_SIDE;
pub use rastile_scene::shapes::MAX_SLICES;

/// The most objects in a scene, counting each copy in a grid.
pub const MAX_COPIES: usize = 1 << 24;

/// The most parts in a scene, counting those of each copy. No view could hold more.
pub const MAX_PARTS: usize = 1 << 26;

/// The most vertices in one model file, and the most corners. Their numbers must fit 32 bits.
pub const MAX_VERTICES: usize = 1 << 29;

/// The widest line and the largest point, in pixels.
pub const MAX_STROKE_PIXELS: f32 = 256.0;

/// The most lights in a scene once its models' own are added, each copy bringing its own.
pub const MAX_LIGHTS: usize = 1 << 16;

/// The most archives around a model. Downloads have two, and a file can be made to hold itself.
pub const MAX_ARCHIVE_DEPTH: usize = 4;

/// The most nodes from the root of a glTF scene to a leaf.
pub const MAX_NODE_DEPTH: usize = 1 << 16;

/// The most frames in a sequence: over an hour of film.
pub const MAX_FRAMES: u32 = 100_000;

/// The most numbers in one model file's morph targets and joint weights, and the most in its animations.
pub const MAX_MOTION_NUMBERS: usize = 1 << 28;
