//! The built-in suite, and a scene that is ready to be measured.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rastile::{
    Image, Renderer, Topology,
    formats::{AssetCache, LoadedScene, SceneFile},
};
use serde::{Deserialize, Serialize};

use super::text;
use crate::{messages::report_warnings, options::PictureOptions};

/// Each built-in scene's name and text.
const SUITE: [(&str, &str); 7] = [
    ("large-triangles", include_str!("../../scenes/suite/large-triangles.toml")),
    ("simple-shading", include_str!("../../scenes/suite/simple-shading.toml")),
    ("many-lights", include_str!("../../scenes/suite/many-lights.toml")),
    ("tiny-triangles", include_str!("../../scenes/suite/tiny-triangles.toml")),
    ("many-objects", include_str!("../../scenes/suite/many-objects.toml")),
    ("overdraw", include_str!("../../scenes/suite/overdraw.toml")),
    ("thumbnail", include_str!("../../scenes/suite/thumbnail.toml")),
];

/// The names of the suite's scenes. None has an ending, so none can be mistaken for a scene file or a model.
pub(crate) fn suite() -> Vec<PathBuf> {
    SUITE.map(|(name, _)| name.into()).into()
}

/// A scene file that has been read and checked, but whose models are not loaded.
pub(crate) struct Source {
    name: String,
    file: SceneFile,
}

impl Source {
    /// A scene file, a model, or one of the suite's scenes. `None` is the demo.
    pub(crate) fn open(input: Option<&Path>, picture: &PictureOptions) -> Result<Self> {
        let Some(input) = input else { return Ok(Self { name: "demo".into(), file: picture.open(None)? }) };
        if let Some((name, text)) = SUITE.iter().find(|(name, _)| input == Path::new(name)) {
            return Self::built_in(name, text, picture);
        }
        if input.extension().is_none() {
            let names = SUITE.map(|(name, _)| name).join(", ");
            bail!("{}: not a scene file, a model, or one of the built-in scenes: {names}", input.display());
        }
        Ok(Self { name: input.display().to_string(), file: picture.open(Some(input))? })
    }

    pub(crate) fn built_in(name: &str, text: &str, picture: &PictureOptions) -> Result<Self> {
        let mut file = SceneFile::parse(text, "")?;
        picture.apply(&mut file);
        Ok(Self { name: name.into(), file })
    }

    pub(crate) fn load(&self, picture: &PictureOptions) -> Result<Subject> {
        let loaded = self.file.load(&AssetCache::default())?;
        report_warnings(&loaded.warnings, picture.strict)?;
        Ok(Subject { name: self.name.clone(), image: Image::new(loaded.shot.size), loaded })
    }
}

/// A loaded scene, and the picture that its frames are drawn into.
pub(crate) struct Subject {
    pub(crate) name: String,
    pub(crate) loaded: LoadedScene,
    pub(crate) image: Image,
}

impl Subject {
    /// Everything that one frame of the motion takes.
    pub(crate) fn draw(&mut self, renderer: &mut Renderer, frame: u32) -> Result<()> {
        self.loaded.go_to_frame(frame);
        let drawn = renderer.render_into(&self.loaded.scene, &self.loaded.shot, self.image.pixels_mut());
        drawn.with_context(|| self.name.clone())
    }

    pub(crate) fn facts(&self) -> Facts {
        let LoadedScene { scene, shot, .. } = &self.loaded;
        let meshes = scene.objects.iter().flat_map(|object| &object.model.parts).map(|part| &part.mesh);
        let surfaces = meshes.filter(|mesh| mesh.topology() == Topology::Triangles);
        Facts {
            scene: self.name.clone(),
            width: shot.size.x,
            height: shot.size.y,
            samples: shot.samples as u32,
            triangles: surfaces.map(|mesh| mesh.primitive_count() as u64).sum(),
            objects: scene.objects.len(),
            lights: scene.lights.len(),
        }
    }
}

/// How large a scene's job is.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Facts {
    pub(crate) scene: String,
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) samples: u32,
    pub(crate) triangles: u64,
    objects: usize,
    lights: usize,
}

impl Facts {
    pub(crate) fn pixels(&self) -> f64 {
        f64::from(self.width) * f64::from(self.height)
    }

    /// The name without its folders, for plots.
    pub(crate) fn short_name(&self) -> String {
        text::printable(&Path::new(&self.scene).file_name().unwrap_or_default().to_string_lossy())
    }
}

impl std::fmt::Display for Facts {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let counts = [
            text::counted(self.samples.into(), "sample"),
            text::counted(self.triangles, "triangle"),
            text::counted(self.objects as u64, "object"),
            text::counted(self.lights as u64, "light"),
        ];
        write!(formatter, "{}: {}x{}, {}", text::printable(&self.scene), self.width, self.height, counts.join(", "))
    }
}
