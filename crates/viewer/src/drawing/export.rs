//! What leaves the viewer: screenshots and scene files.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use rastile::formats::{PictureFormat, encode_picture, write_atomically};

use super::Picture;
use crate::{AnyError, staging::Staging};

/// Saves a PNG file in `folder`, under the input's name and the first number that is free.
pub(super) fn save_screenshot(picture: &Picture, input: Option<&Path>, folder: &Path) -> Result<PathBuf, AnyError> {
    let rgba: Vec<u8> = picture.pixels.iter().flat_map(|argb| argb.rotate_left(u8::BITS).to_be_bytes()).collect();
    let png = encode_picture(&rgba, picture.size, PictureFormat::Png)?;
    let path = claim_name(input, folder)?;
    write_atomically(&path, &png).inspect_err(|_| drop(fs::remove_file(&path)))?;
    Ok(path)
}

/// Creating the file is what makes the name ours, even if another viewer wants it at the same moment.
fn claim_name(input: Option<&Path>, folder: &Path) -> Result<PathBuf, AnyError> {
    let stem = input.and_then(Path::file_stem).unwrap_or("demo".as_ref());
    let mut number = 0_u64;
    loop {
        number += 1;
        let mut name = stem.to_owned();
        name.push(format!("-{number:03}.png"));
        let path = folder.join(name);
        match File::create_new(&path) {
            Ok(_) => return Ok(path),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            Err(error) => return Err(format!("{}: {error}", path.display()).into()),
        }
    }
}

/// Writes the view to standard output as a scene file.
pub(super) fn print(staging: &Staging) -> Result<(), AnyError> {
    let (text, mut stdout) = (staging.scene_file().to_toml()?, io::stdout().lock());
    let printed = writeln!(stdout, "# A view from `rastile view`, which `rastile render` draws again.\n{text}");
    Ok(printed.and_then(|()| stdout.flush()).map_err(|error| format!("cannot print the view: {error}"))?)
}

#[cfg(test)]
mod tests {
    use rastile::glam::UVec2;

    use super::*;

    #[test]
    fn a_screenshot_never_replaces_a_file() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("cow-001.png"), "precious").unwrap();
        let picture = Picture { size: UVec2::ONE, pixels: vec![0] };
        let saved = save_screenshot(&picture, Some("farm/cow.obj".as_ref()), folder.path()).unwrap();
        assert_eq!(saved, folder.path().join("cow-002.png"));
        assert_eq!(fs::read(folder.path().join("cow-001.png")).unwrap(), b"precious");
        let error = save_screenshot(&picture, None, &folder.path().join("missing")).unwrap_err();
        assert!(error.to_string().contains("demo-001.png"), "{error}");
    }
}
