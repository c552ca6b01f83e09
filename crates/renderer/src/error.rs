//! Why a picture cannot be drawn.

use rastile_binning::MAX_STROKE_WIDTH;
use rastile_math::grid::MAX_SIDE;
use rastile_scene::{CameraError, LightError};

/// The most threads in a pool.
pub const MAX_THREADS: usize = 4096;

/// The greatest factor of [`render_supersampled`](crate::Renderer::render_supersampled).
pub const MAX_SUPERSAMPLING: u32 = 8;

/// Why a picture cannot be drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The exposure or the environment has a number that is out of range.
    #[error("the exposure must be over 0, an environment's intensity must not be negative, and all must be finite")]
    Exposure,
    /// A side of the picture is zero or too long.
    #[error("a picture's sides must be from 1 to {MAX_SIDE} pixels, not {0}x{1}")]
    Size(u32, u32),
    /// The caller's buffer is not the picture's size.
    #[error("the picture has {expected} pixels, but its buffer has {found}")]
    BufferLength {
        /// The picture's width times its height.
        expected: usize,
        /// The buffer's length.
        found: usize,
    },
    /// No output has this name. The second text lists those that there are.
    #[error("there is no output {0:?}: there are {1}")]
    UnknownOutput(String, String),
    /// Flow was asked for without a next frame, or with one that has another number of objects.
    #[error("flow needs a next frame with the same objects")]
    NoNextFrame,
    /// The factor of supersampling is out of range.
    #[error("the factor of supersampling must be from 1 to {MAX_SUPERSAMPLING}, not {0}")]
    Supersampling(u32),
    /// The camera cannot exist.
    #[error(transparent)]
    Camera(#[from] CameraError),
    /// The light at this position in the scene cannot exist.
    #[error("light {0}: {1}")]
    Light(usize, LightError),
    /// The transform of the object at this position in the scene, or of one of its parts, holds a NaN or an infinity.
    #[error("object {0}: its transforms must be finite")]
    Transform(usize),
    /// A shader of the object at this position in the scene may move vertices infinitely far.
    #[error("object {0}: the distance that its shader moves vertices must be finite")]
    VertexStage(usize),
    /// A shader read `Fragment::lights` without asking for them.
    #[error("a shader reads the lights, so its `Needs` must set `lights`")]
    UndeclaredLights,
    /// The scene's `line_width` or `point_size` is out of range.
    #[error("lines and points must be over 0 and at most {MAX_STROKE_WIDTH} pixels wide")]
    StrokeWidth,
    /// Over 16 million meshlets, of up to 128 triangles each, fall on the same few tiles, or millions of objects
    /// each cover much of the picture.
    #[error("too many objects or triangles lie behind one another")]
    TooDense,
    /// The thread count is out of range.
    #[error("the number of threads must be from 1 to {MAX_THREADS}, not {0}")]
    ThreadCount(usize),
    /// The system refused to start the threads.
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}
