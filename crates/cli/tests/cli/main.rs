//! The real binary, run as a user would run it.

mod bench;
mod convert;
mod docs;
mod messages;
mod models;
mod profile;
mod render;
#[cfg(feature = "viewer")]
mod view;

use std::{
    path::{Path, PathBuf},
    process::{Command, Output},
};

use image::RgbaImage;
use tempfile::TempDir;

/// An empty folder in which commands run.
struct Workshop(TempDir);

impl Workshop {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// The picture that `rastile render` draws with these arguments.
    #[track_caller]
    fn rendered(&self, arguments: &str) -> RgbaImage {
        self.succeed(&format!("render {arguments} -o rendered.png"));
        self.picture("rendered.png")
    }

    fn picture(&self, name: &str) -> RgbaImage {
        image::open(self.path(name)).unwrap().into_rgba8()
    }

    /// `rastile` with arguments that are split at spaces.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rastile"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path()).env_remove("RASTILE_SIMD");
        command
    }

    fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// Runs a command that must succeed with no warning, and returns what it printed.
    #[track_caller]
    fn succeed(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        assert!(output.status.success() && output.stderr.is_empty(), "{arguments}: {output:?}");
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// Runs a command that must end with status 1, and returns its message.
    #[track_caller]
    fn fail(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        assert_eq!(output.status.code(), Some(1), "{arguments}: {output:?}");
        String::from_utf8_lossy(&output.stderr).into_owned()
    }
}
