//! The loading thread: it reads the input, reads it again whenever it changes, and steps through its folder.

mod folder;
mod watch;

use std::{
    io::{Write, stderr},
    path::{Path, PathBuf},
    time::Duration,
};

use crossbeam::channel::{Receiver, RecvTimeoutError, Sender};
use folder::Folder;
use rastile::{
    formats::{AssetCache, Disk, LoadedScene, SceneFile},
    glam::Vec3,
    studio::{AnimationChoice, Overrides, Posing},
};
use watch::Watch;

use crate::{error::AnyError, threads::Message};

/// How often the files are looked at. A change shows after two looks at most.
const WATCH_INTERVAL: Duration = Duration::from_millis(150);

/// What the user asks of the loading thread.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LoadOrder {
    /// Open the file that lies so many places further in the folder.
    Browse(isize),
    /// Frame the same file about this upward direction.
    Up(Vec3),
    /// Load the same file with its models' animation of this number, from 1, or with none for 0.
    Animation(usize),
}

/// What a file is called on the screen.
pub(crate) fn name_of(path: Option<&Path>) -> String {
    path.map_or("demo".into(), |path| path.file_name().unwrap_or(path.as_os_str()).to_string_lossy()).into_owned()
}

/// The input itself, or the first thing to view in a folder.
pub(crate) fn first_file(input: PathBuf) -> Result<PathBuf, AnyError> {
    let failure = |cause: &dyn std::fmt::Display| format!("{}: {cause}", input.display());
    if !input.metadata().map_err(|error| failure(&error))?.is_dir() {
        return Ok(input);
    }
    let first = Folder::first_in(&input).map_err(|error| failure(&error))?;
    Ok(first.ok_or_else(|| failure(&"the folder holds no model or scene"))?)
}

/// The scene file of a path, or the demo's for `None`.
pub(crate) fn open(path: Option<&Path>, overrides: &Overrides) -> Result<SceneFile, AnyError> {
    Ok(path.map_or_else(|| Ok(SceneFile::demo()), SceneFile::open)?.with(overrides))
}

pub(crate) struct Loader {
    pub(crate) overrides: Overrides,
    pub(crate) posing: Posing,
    pub(crate) strict: bool,
    pub(crate) disk: Disk,
    pub(crate) threads: usize,
    pub(crate) events: Sender<Message>,
}

/// The file that was last asked for, whether or not it loaded.
#[derive(Default)]
struct CurrentFile {
    path: Option<PathBuf>,
    /// The upward direction that the user chose for it.
    up: Option<Vec3>,
    /// The user's last [`LoadOrder::Animation`] for it.
    animation: Option<usize>,
    /// Spares a reload the models and textures that have not changed.
    cache: AssetCache,
    watch: Watch,
}

impl Loader {
    /// Loads `path`, and then works until `orders` is closed.
    pub(crate) fn run(self, path: Option<PathBuf>, orders: &Receiver<LoadOrder>) {
        let folder = Folder::around(path.as_deref());
        let current = &mut self.unread(path);
        self.load(current);
        loop {
            match orders.recv_timeout(WATCH_INTERVAL) {
                // Files that were stepped past during a load are never read.
                Ok(LoadOrder::Browse(places)) => {
                    let more =
                        orders.try_iter().map(|order| if let LoadOrder::Browse(places) = order { places } else { 0 });
                    self.browse(&folder, current, places + more.sum::<isize>());
                }
                Ok(LoadOrder::Up(up)) => {
                    current.up = Some(up);
                    self.load(current);
                }
                Ok(LoadOrder::Animation(number)) => {
                    current.animation = Some(number);
                    self.load(current);
                }
                Err(RecvTimeoutError::Timeout) if current.watch.has_settled_change() => self.load(current),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn unread(&self, path: Option<PathBuf>) -> CurrentFile {
        CurrentFile { path, cache: AssetCache::on(self.disk.clone()), ..CurrentFile::default() }
    }

    fn browse(&self, folder: &Folder, current: &mut CurrentFile, places: isize) {
        match folder.neighbor(current.path.as_deref(), places) {
            Ok(path) if path.is_some() && path != current.path => {
                *current = self.unread(path);
                self.load(current);
            }
            Ok(_) => self.send(Message::Notice("no other model in this folder".to_owned())),
            Err(error) => self.send(Message::Notice(format!("cannot read the folder: {error}"))),
        }
    }

    fn load(&self, current: &mut CurrentFile) {
        self.send(Message::Loading(name_of(current.path.as_deref())));
        self.send(Message::Loaded(self.read(current).map(Box::new)));
    }

    fn read(
        &self,
        CurrentFile { path, up, animation, cache, watch }: &mut CurrentFile,
    ) -> Result<LoadedScene, AnyError> {
        // A file that is missing or broken is watched too, so that mending it is noticed.
        watch.add(&*path);
        let mut file = open(path.as_deref(), &self.overrides)?;
        file.camera.up = up.filter(|_| file.camera.frames_scene()).or(file.camera.up);
        let mut posing = self.posing.clone();
        if let Some(number) = *animation {
            file.object.iter_mut().for_each(|object| object.animation = None);
            posing.animation = (number > 0).then_some(AnimationChoice::Number(number));
            posing.time = None;
        }
        let file = file.posed(&posing);
        watch.add(file.named_files());
        let loaded = rastile::thread_pool(self.threads)?.install(|| file.load(cache))?;
        watch.add(loaded.files.iter().chain(&loaded.missing_files));
        for warning in &loaded.warnings {
            if self.strict {
                return Err(warning.to_string().into());
            }
            writeln!(stderr(), "warning: {warning}").ok();
        }
        Ok(loaded)
    }

    fn send(&self, message: Message) {
        // Nobody listens once the window has closed.
        self.events.send(message).ok();
    }
}

#[cfg(test)]
mod tests {
    use rastile::{Image, glam::UVec2};

    use super::*;

    fn loader() -> (Loader, Receiver<Message>) {
        let (sender, events) = crossbeam::channel::unbounded();
        (
            Loader {
                overrides: Overrides::default(),
                posing: Posing::default(),
                strict: true,
                disk: Disk::default(),
                threads: 1,
                events: sender,
            },
            events,
        )
    }

    #[test]
    fn a_model_is_stood_up_as_ordered() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n").unwrap();
        let (loader, events) = loader();
        let (orders, inbox) = crossbeam::channel::unbounded();
        orders.send(LoadOrder::Up(Vec3::Z)).unwrap();
        drop(orders);
        loader.run(Some(folder.path().join("a.obj")), &inbox);
        let up_of = |event| if let Message::Loaded(Ok(loaded)) = event { Some(loaded.shot.camera.up) } else { None };
        assert_eq!(events.try_iter().filter_map(up_of).collect::<Vec<_>>(), [Vec3::Y, Vec3::Z]);
    }

    #[test]
    fn a_missing_file_is_loaded_once_it_is_supplied() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
        let paint = |name: &str| Image::new(UVec2::ONE).save(folder.path().join(name)).unwrap();
        write("a.toml", "[[object]]\nmodel = 'a.obj'\nmaterial.emissive_map = 'glow.png'\n");
        write("a.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
        let (loader, events) = loader();
        let current = &mut CurrentFile { path: Some(folder.path().join("a.toml")), ..CurrentFile::default() };
        loader.load(current);
        let mut is_whole_after_reload = || {
            assert!((0..2).any(|_| current.watch.has_settled_change()));
            loader.load(current);
            matches!(events.try_iter().last(), Some(Message::Loaded(Ok(_))))
        };
        paint("glow.png");
        assert!(!is_whole_after_reload());
        write("a.mtl", "newmtl a\nmap_Kd C:\\Art\\wall.png\n");
        assert!(!is_whole_after_reload());
        paint("wall.png");
        assert!(is_whole_after_reload());
    }
}
