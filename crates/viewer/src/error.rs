//! Why the viewer could not start or go on.

/// Any error that can pass between threads.
pub(crate) type AnyError = Box<dyn std::error::Error + Send + Sync>;

/// Why the viewer could not start or go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The first file cannot be used. Later ones only show their error in the window.
    #[error("{0}")]
    Input(AnyError),
    /// There is no display, or it refused a window.
    #[error("cannot open a window: {0}")]
    NoWindow(String),
    /// The window stopped taking pictures.
    #[error("cannot draw in the window: {0}")]
    Window(String),
    /// The renderer cannot start.
    #[error(transparent)]
    Renderer(#[from] rastile::Error),
    /// The system refused a thread.
    #[error("cannot start a thread: {0}")]
    Thread(std::io::Error),
    /// The drawing or the loading thread panicked.
    #[error("one of the viewer's threads has stopped")]
    Stopped,
}
