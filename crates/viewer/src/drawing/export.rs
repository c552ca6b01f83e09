//! What leaves the viewer: screenshots and scene files.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use rastile::formats::{PictureFormat, encode_picture, printable, write_atomically};

use super::ArgbImage;
use crate::{error::AnyError, view_state::ViewState};

pub(super) fn save_screenshot(picture: &ArgbImage, input: Option<&Path>, folder: &Path) -> Result<PathBuf, AnyError> {
    let rgba: Vec<u8> = picture.pixels.iter().flat_map(|argb| argb.rotate_left(u8::BITS).to_be_bytes()).collect();
    save_new(&encode_picture(&rgba, picture.size, PictureFormat::Png)?, input, "png", folder)
}

pub(super) fn save_view(state: &ViewState, folder: &Path) -> Result<PathBuf, AnyError> {
    save_new(view_text(state)?.as_bytes(), state.loaded.file.path(), "toml", folder)
}

pub(super) fn print_view(state: &ViewState) -> Result<(), AnyError> {
    let text: String = view_text(state)?.lines().map(|line| printable(line) + "\n").collect();
    let printed = writeln!(io::stdout(), "{text}").and_then(|()| io::stdout().flush());
    Ok(printed.map_err(|error| format!("cannot print the view: {error}"))?)
}

fn view_text(state: &ViewState) -> Result<String, AnyError> {
    const HEADING: &str = "# A view from `rastile view`, which `rastile render` draws again.";
    Ok(format!("{HEADING}\n{}", state.scene_file().to_toml()?))
}

/// Saves a file in `folder`, under the input's name and the first number that is free.
fn save_new(bytes: &[u8], input: Option<&Path>, ending: &str, folder: &Path) -> Result<PathBuf, AnyError> {
    let stem = input.and_then(Path::file_stem).unwrap_or("demo".as_ref());
    let mut number = 0_u64;
    let path = loop {
        number += 1;
        let mut name = stem.to_owned();
        name.push(format!("-{number:03}.{ending}"));
        let path = folder.join(name);
        // Creating the file makes the name ours, even if another viewer wants it at the same moment.
        match File::create_new(&path) {
            Ok(_) => break path,
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            Err(error) => return Err(format!("{}: {error}", path.display()).into()),
        }
    };
    write_atomically(&path, bytes).inspect_err(|_| drop(fs::remove_file(&path)))?;
    Ok(path)
}

#[cfg(test)]
mod tests {
    use rastile::glam::UVec2;

    use super::*;

    #[test]
    fn a_screenshot_never_replaces_a_file() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("cow-001.png"), "precious").unwrap();
        let picture = ArgbImage { size: UVec2::ONE, pixels: vec![0] };
        let saved = save_screenshot(&picture, Some("farm/cow.obj".as_ref()), folder.path()).unwrap();
        assert_eq!(saved, folder.path().join("cow-002.png"));
        assert_eq!(fs::read(folder.path().join("cow-001.png")).unwrap(), b"precious");
        let error = save_screenshot(&picture, None, &folder.path().join("missing")).unwrap_err();
        assert!(error.to_string().contains("demo-001.png"), "{error}");
    }
}
