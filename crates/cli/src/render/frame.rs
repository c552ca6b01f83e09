//! One frame: drawn, and then encoded and written.

use std::{borrow::Cow, path::PathBuf};

use anyhow::{Context, Result};
use rastile::{
    Geometry, Image, Renderer,
    formats::{PictureFormat, encode_picture},
};

use super::{
    animation,
    outputs::{Layout, write_file},
    plan::{Plan, Planned},
    subject::Take,
};

/// Which frame, and which of its parts are wanted.
#[derive(Clone, Copy)]
pub(super) struct Order<'a> {
    pub(super) model: &'a Planned,
    pub(super) frame: u32,
    pub(super) wants_picture: bool,
    pub(super) wants_geometry: bool,
}

pub(super) struct Drawn {
    picture: Option<Image>,
    geometry: Option<Geometry>,
}

pub(super) struct Finished {
    pub(super) written: Vec<PathBuf>,
    /// The picture, if it is yet to join the other frames.
    pub(super) piece: Option<Piece>,
}

/// A picture, encoded as far as it can be on its own.
pub(super) enum Piece {
    File(Vec<u8>),
    Gif(gif::Frame<'static>),
    Pixels(Image),
}

impl Piece {
    pub(super) fn file(self) -> Option<Vec<u8>> {
        if let Self::File(bytes) = self { Some(bytes) } else { None }
    }

    pub(super) fn gif(self) -> Option<gif::Frame<'static>> {
        if let Self::Gif(frame) = self { Some(frame) } else { None }
    }

    pub(super) fn pixels(self) -> Option<Image> {
        if let Self::Pixels(picture) = self { Some(picture) } else { None }
    }
}

impl Order<'_> {
    pub(super) fn draw(self, plan: &Plan, take: Take, renderer: &mut Renderer) -> Result<Drawn> {
        let draw = || {
            let mut scene = Cow::Borrowed(&*take.scene);
            if scene.lights != take.lights {
                scene.to_mut().lights = take.lights;
            }
            let geometry = self.wants_geometry.then(|| renderer.geometry(&scene, &take.shot)).transpose()?;
            let picture = self
                .wants_picture
                .then(|| renderer.render_supersampled(&scene, &take.shot, plan.arguments.supersample));
            anyhow::Ok(Drawn { picture: picture.transpose()?, geometry })
        };
        draw().with_context(|| self.model.input.label().display().to_string())
    }

    pub(super) fn finish(self, plan: &Plan, drawn: Drawn) -> Result<Finished> {
        let (name, mut files) = (&self.model.input.name, Vec::new());
        for (geometry, map) in drawn.geometry.iter().flat_map(|it| plan.outputs.maps.iter().map(move |map| (it, map))) {
            let path = map.name.path(name, self.frame);
            if plan.wants(&path) {
                let bytes = map.encode(geometry, plan.arguments.data.depth_scale);
                files.push((bytes.with_context(|| path.display().to_string())?, path));
            }
        }
        let piece = drawn.picture.zip(plan.outputs.layout).map(|(picture, layout)| match layout {
            Layout::Frames(format) => encode_still(&picture, format).map(Piece::File),
            Layout::Gif => Ok(Piece::Gif(animation::gif_frame(&picture))),
            Layout::AnimatedPng | Layout::Sheet(_) | Layout::Catalogue(_) => Ok(Piece::Pixels(picture)),
        });
        let piece = match (piece.transpose()?, plan.outputs.picture_path(name, self.frame)) {
            (Some(Piece::File(bytes)), Some(path)) => {
                files.insert(0, (bytes, path));
                None
            }
            (piece, _) => piece,
        };
        let written = files.into_iter().map(|(bytes, path)| write_file(&path, &bytes).map(|()| path));
        Ok(Finished { written: written.collect::<Result<_>>()?, piece })
    }
}

pub(super) fn encode_still(picture: &Image, format: PictureFormat) -> Result<Vec<u8>> {
    Ok(encode_picture(picture.pixels().as_flattened(), picture.size(), format)?)
}
