//! The loading thread: it reads the input, reads it again whenever it changes, and steps through its folder.

mod folder;
mod subject;
mod watch;

use std::{
    io::{Write, stderr},
    path::PathBuf,
    time::Duration,
};

use crossbeam::channel::{Receiver, RecvTimeoutError, Sender};
pub(crate) use folder::Folder;
use rastile::{
    formats::{AssetCache, SceneFile},
    glam::Vec3,
};
pub(crate) use subject::{Subject, name_of};
use watch::Watch;

use crate::{AnyError, Opener, Viewer, app::Event};

/// How often the files are looked at. A change shows after two looks at most.
const WATCH_INTERVAL: Duration = Duration::from_millis(150);

/// What the user asks of the loading thread.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Order {
    /// Open the file that lies so many places further in the folder.
    Browse(isize),
    /// Frame the same file about this upward direction.
    Up(Vec3),
}

pub(crate) struct Loader {
    open: Opener,
    strict: bool,
    threads: usize,
    events: Sender<Event>,
    folder: Folder,
    /// The file that was last asked for, whether or not it loaded.
    path: Option<PathBuf>,
    /// The upward direction that the user chose for it.
    up: Option<Vec3>,
    /// Spares a reload the models and textures that have not changed.
    cache: AssetCache,
    watch: Watch,
}

impl Loader {
    pub(crate) fn new(viewer: Viewer, events: Sender<Event>) -> Self {
        let Viewer { input: path, open, strict, threads, .. } = viewer;
        let folder = Folder::around(path.as_deref());
        Self {
            open,
            strict,
            threads,
            events,
            folder,
            path,
            up: None,
            cache: AssetCache::default(),
            watch: Watch::default(),
        }
    }

    /// Works until `orders` is closed.
    pub(crate) fn run(mut self, orders: &Receiver<Order>) {
        self.load();
        loop {
            match orders.recv_timeout(WATCH_INTERVAL) {
                // Files that were stepped past during a load are never read.
                Ok(Order::Browse(places)) => {
                    let more =
                        orders.try_iter().map(|order| if let Order::Browse(places) = order { places } else { 0 });
                    self.browse(places + more.sum::<isize>());
                }
                Ok(Order::Up(up)) => {
                    self.up = Some(up);
                    self.load();
                }
                Err(RecvTimeoutError::Timeout) if self.watch.has_settled_change() => self.load(),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn browse(&mut self, places: isize) {
        match self.folder.neighbor(self.path.as_deref(), places) {
            Ok(Some(path)) if Some(&path) != self.path.as_ref() => {
                (self.path, self.up, self.cache, self.watch) =
                    (Some(path), None, AssetCache::default(), Watch::default());
                self.load();
            }
            Ok(_) => self.send(Event::Notice("no other model in this folder".to_owned())),
            Err(error) => self.send(Event::Notice(format!("cannot read the folder: {error}"))),
        }
    }

    fn load(&mut self) {
        self.send(Event::Loading(name_of(self.path.as_deref())));
        self.watch.add(&self.path);
        let subject = (self.open)(self.path.as_deref()).and_then(|file| self.read(file));
        self.send(Event::Loaded(subject.map(Box::new)));
    }

    fn read(&mut self, mut file: SceneFile) -> Result<Subject, AnyError> {
        file.camera.up = self.up.filter(|_| file.camera.frames_scene()).or(file.camera.up);
        // A file that is missing or broken is watched too, so that mending it is noticed.
        self.watch.add(file.named_files());
        let load = || Subject::load(self.path.clone(), file, &self.cache);
        let subject = rastile::thread_pool(self.threads)?.install(load)?;
        self.watch.add(subject.loaded.files.iter().chain(&subject.loaded.missing_files));
        for warning in &subject.loaded.warnings {
            if self.strict {
                return Err(warning.to_string().into());
            }
            writeln!(stderr(), "warning: {warning}").ok();
        }
        Ok(subject)
    }

    fn send(&self, event: Event) {
        // Nobody listens once the window has closed.
        self.events.send(event).ok();
    }
}

#[cfg(test)]
mod tests {
    use rastile::{Image, SimdLevel, glam::UVec2};

    use super::*;

    fn loader(input: PathBuf) -> (Loader, Receiver<Event>) {
        let open: Opener = Box::new(|path| Ok(SceneFile::open(path.unwrap())?));
        let viewer = Viewer { input: Some(input), open, strict: true, threads: 1, simd: SimdLevel::default() };
        let (sender, events) = crossbeam::channel::unbounded();
        (Loader::new(viewer, sender), events)
    }

    #[test]
    fn a_model_is_stood_up_as_ordered() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n").unwrap();
        let ((loader, events), (orders, inbox)) =
            (loader(folder.path().join("a.obj")), crossbeam::channel::unbounded());
        orders.send(Order::Up(Vec3::Z)).unwrap();
        drop(orders);
        loader.run(&inbox);
        let up_of =
            |event| if let Event::Loaded(Ok(subject)) = event { Some(subject.loaded.shot.camera.up) } else { None };
        assert_eq!(events.try_iter().filter_map(up_of).collect::<Vec<_>>(), [Vec3::Y, Vec3::Z]);
    }

    #[test]
    fn a_missing_file_is_loaded_once_it_is_supplied() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
        let paint = |name: &str| Image::new(UVec2::ONE).save(folder.path().join(name)).unwrap();
        write("a.toml", "[[object]]\nmodel = 'a.obj'\nmaterial.emissive_map = 'glow.png'\n");
        write("a.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
        let (mut loader, events) = loader(folder.path().join("a.toml"));
        loader.load();
        let mut is_whole_after_reload = || {
            assert!((0..2).any(|_| loader.watch.has_settled_change()));
            loader.load();
            matches!(events.try_iter().last(), Some(Event::Loaded(Ok(_))))
        };
        paint("glow.png");
        assert!(!is_whole_after_reload());
        write("a.mtl", "newmtl a\nmap_Kd C:\\Art\\wall.png\n");
        assert!(!is_whole_after_reload());
        paint("wall.png");
        assert!(is_whole_after_reload());
    }
}
