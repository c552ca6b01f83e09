//! What a run writes, and where.

use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use clap::ValueEnum;
use rastile::formats::{PictureFormat, write_atomically};

use super::{Arguments, camera_files::Convention, maps::Map, template::Template};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    Png,
    #[value(alias = "jpg")]
    Jpeg,
    Bmp,
    Gif,
    Apng,
}

/// How frames become files.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    /// A picture for each frame.
    Frames(PictureFormat),
    /// An animation for each model.
    Gif,
    AnimatedPng,
    /// A contact sheet for each model.
    Sheet(PictureFormat),
    /// One contact sheet, with a cell for each model.
    Catalogue(PictureFormat),
}

pub(super) struct Outputs {
    /// `None` if no picture is wanted.
    pub(super) layout: Option<Layout>,
    /// `None` is standard output.
    pub(super) picture: Option<Template>,
    pub(super) maps: Vec<Map>,
    pub(super) camera_files: Vec<(Convention, Template)>,
}

impl Outputs {
    /// `is_sequence` says whether flags ask for several frames, and `is_many` whether there are several inputs.
    pub(super) fn new(arguments: &Arguments, is_sequence: bool, is_many: bool) -> Result<Self> {
        let name = arguments.output.output.as_deref();
        let picture = name.filter(|&name| name != "-").map(Template::parse).transpose()?;
        let layout = name.map(|name| choose_layout(arguments, name, picture.as_ref(), is_sequence, is_many));
        let data = &arguments.data;
        let camera_files = [(Convention::OpenCv, &data.save_cameras), (Convention::Nerf, &data.save_transforms)]
            .into_iter()
            .filter_map(|(convention, name)| Some(Template::parse(name.as_ref()?).map(|name| (convention, name))));
        let camera_files = camera_files.collect::<Result<_>>()?;
        let outputs = Self { layout: layout.transpose()?, picture, maps: Map::all_in(data)?, camera_files };
        if outputs.uses_stdout() {
            ensure!(!arguments.batch.json, "--json and -o - cannot share standard output");
            ensure!(!io::stdout().is_terminal(), "-o - writes a picture's bytes, so send it to a file or a pipe");
        }
        Ok(outputs)
    }

    pub(super) fn uses_stdout(&self) -> bool {
        self.layout.is_some() && self.picture.is_none()
    }

    /// Whether each frame's picture is a file of its own, which needs no other frame.
    pub(super) fn has_picture_files(&self) -> bool {
        matches!(self.layout, Some(Layout::Frames(_))) && self.picture.is_some()
    }

    /// Whether pictures are put together, or sent out, in order.
    pub(super) fn joins_pictures(&self) -> bool {
        self.layout.is_some() && !self.has_picture_files()
    }

    pub(super) fn is_catalogue(&self) -> bool {
        matches!(self.layout, Some(Layout::Catalogue(_)))
    }

    /// The names of which each frame has a file.
    pub(super) fn for_each_frame(&self) -> impl Iterator<Item = &Template> {
        self.picture.iter().filter(|_| self.has_picture_files()).chain(self.maps.iter().map(|map| &map.name))
    }

    /// The names of which each model has a file.
    pub(super) fn for_each_model(&self) -> impl Iterator<Item = &Template> {
        let joined = self.picture.iter().filter(|_| self.joins_pictures() && !self.is_catalogue());
        joined.chain(self.camera_files.iter().map(|(_, name)| name))
    }

    /// Where a picture goes. `None` is standard output.
    pub(super) fn picture_path(&self, model: &Path, frame: u32) -> Option<PathBuf> {
        self.picture.as_ref().map(|name| name.path(model, frame))
    }
}

fn choose_layout(
    arguments: &Arguments,
    name: &Path,
    file: Option<&Template>,
    is_sequence: bool,
    is_many: bool,
) -> Result<Layout> {
    let options = &arguments.output;
    let by_ending = || {
        let ending = name.extension().map(|ending| ending.to_string_lossy());
        let unknown = |_| anyhow!("{}: a picture's name must end in .png, .jpg, .bmp, .gif or .apng", name.display());
        ending.map_or(Ok(Format::Png), |ending| Format::from_str(&ending, true).map_err(unknown))
    };
    let format = options.format.map_or_else(by_ending, Ok)?;
    let still = match format {
        Format::Png => PictureFormat::Png,
        Format::Jpeg => PictureFormat::Jpeg,
        Format::Bmp => PictureFormat::Bmp,
        Format::Gif | Format::Apng => {
            ensure!(!options.sheet, "{}: a contact sheet is a PNG, a JPEG or a BMP", name.display());
            return Ok(if format == Format::Gif { Layout::Gif } else { Layout::AnimatedPng });
        }
    };
    Ok(if options.sheet && is_many && !file.is_some_and(Template::has_model) {
        Layout::Catalogue(still)
    } else if options.sheet {
        Layout::Sheet(still)
    } else if is_sequence && format == Format::Png && file.is_some_and(|name| !name.has_frame()) {
        Layout::AnimatedPng
    } else {
        Layout::Frames(still)
    })
}

/// Replaces a file whole, making its folders if need be.
pub(super) fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    if let Some(folder) = path.parent().filter(|folder| !folder.is_dir()) {
        std::fs::create_dir_all(folder).with_context(|| format!("{}: cannot make its folder", path.display()))?;
    }
    Ok(write_atomically(path, bytes)?)
}
