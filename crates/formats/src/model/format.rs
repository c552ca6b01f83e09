//! Telling a model's format: by its signature, else by its name's ending, else by how its text begins.

use std::path::Path;

use bstr::ByteSlice;

use super::statements::{Statements, number};
use crate::{Cause, files};

/// This much of a file's start is enough to recognise it.
pub(super) const START_LENGTH: usize = 1 << 12;

/// A kind of file that is read. Where an archive has a model in several, the earliest here is preferred.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Format {
    Gltf,
    ThreeMf,
    Fbx,
    Obj,
    Collada,
    Ply,
    Stl,
    Off,
    Xyz,
    Gzip,
    Zip,
}

/// Each format with its cargo feature, whether that is on, and its endings.
const FORMATS: [(Format, &str, bool, &str); 11] = [
    (Format::Gltf, "", true, "gltf glb vrm"),
    (Format::Obj, "", true, "obj"),
    (Format::Stl, "", true, "stl"),
    (Format::Ply, "", true, "ply"),
    (Format::ThreeMf, "3mf", cfg!(feature = "3mf"), "3mf"),
    (Format::Fbx, "fbx", cfg!(feature = "fbx"), "fbx"),
    (Format::Collada, "collada", cfg!(feature = "collada"), "dae"),
    (Format::Off, "off", cfg!(feature = "off"), "off"),
    (Format::Xyz, "xyz", cfg!(feature = "xyz"), "xyz xyzn xyzrgb pts"),
    (Format::Gzip, "gzip", cfg!(feature = "gzip"), "gz"),
    (Format::Zip, "zip", cfg!(feature = "zip"), "zip kmz zae"),
];

/// A kind of file that is known and not read.
struct Foreign {
    name: &'static str,
    endings: &'static str,
    signatures: &'static [&'static [u8]],
    remedy: &'static str,
}

const BY_FREECAD: &str = "open it in FreeCAD, and export glTF or STL";
const BY_BLENDER: &str = "open or import it in Blender, and export glTF";

const FOREIGN: [Foreign; 11] = [
    Foreign { name: "STEP", endings: "step stp", signatures: &[b"ISO-10303-21"], remedy: BY_FREECAD },
    Foreign {
        name: "this CAD format",
        endings: "iges igs brep fcstd ifc dxf amf",
        signatures: &[],
        remedy: BY_FREECAD,
    },
    Foreign { name: "USD", endings: "usd usda usdc usdz", signatures: &[b"PXR-USDC", b"#usda"], remedy: BY_BLENDER },
    Foreign { name: "Blender's own format", endings: "blend", signatures: &[b"BLENDER"], remedy: BY_BLENDER },
    Foreign { name: "Alembic", endings: "abc", signatures: &[b"Ogawa"], remedy: BY_BLENDER },
    Foreign {
        name: "this mesh format",
        endings: "3ds ac lwo md2 md3 md5mesh pmx x3d",
        signatures: &[],
        remedy: "convert it with `assimp export FILE model.glb`",
    },
    Foreign {
        name: "this format of point clouds",
        endings: "e57 las laz pcd",
        signatures: &[b"ASTM-E57", b"LASF", b"# .PCD"],
        remedy: "open it in CloudCompare, and save it as PLY",
    },
    Foreign {
        name: "this format of scientific data",
        endings: "msh vtk vtp vtu",
        signatures: &[b"# vtk DataFile"],
        remedy: "open it in ParaView, and save its surface as PLY",
    },
    Foreign {
        name: "this format",
        endings: "3dm c4d drc dwg f3d ma max mb scad skp sldprt splat spz vox vrml wrl",
        signatures: &[],
        remedy: "export glTF, OBJ, PLY or STL from the program that made it",
    },
    Foreign {
        name: "this kind of archive",
        endings: "7z rar tar tgz",
        signatures: &[b"7z\xbc\xaf", b"Rar!\x1a"],
        remedy: "unpack it first",
    },
    Foreign {
        name: "compression other than gzip",
        endings: "",
        signatures: &[b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"],
        remedy: "unpack it first",
    },
];

fn ends_in(path: &Path, endings: &str) -> bool {
    let own = files::ending(path);
    endings.split_whitespace().any(|ending| ending == own)
}

/// The name that a gzip file has once it is unpacked.
pub(super) fn without_gz(path: &Path) -> std::path::PathBuf {
    if files::ending(path) == "gz" { path.with_extension("") } else { path.to_owned() }
}

/// Whether a file's name ends like that of a model or an archive that is known, but is not read.
pub fn is_foreign_model(path: impl AsRef<Path>) -> bool {
    let path = without_gz(path.as_ref());
    FOREIGN.iter().any(|foreign| ends_in(&path, foreign.endings))
        || FORMATS.iter().any(|&(_, _, is_built, endings)| !is_built && ends_in(&path, endings))
}

/// The first ending of each format that this build reads, as in `.gltf, .obj, .stl`.
pub fn model_endings() -> String {
    let endings = FORMATS.iter().filter(|entry| entry.2).filter_map(|entry| entry.3.split(' ').next());
    Vec::from_iter(endings.map(|ending| format!(".{ending}"))).join(", ")
}

impl Format {
    /// The format that a name gives, if this build reads it. A gzip file's name must have a model's within it.
    pub(super) fn of_name(path: &Path) -> Option<Self> {
        let of_ending = |path: &Path| Self::of_ending(path).filter(|format| format.check_built().is_ok());
        of_ending(path).filter(|&format| format != Self::Gzip || of_ending(&path.with_extension("")).is_some())
    }

    fn of_ending(path: &Path) -> Option<Self> {
        FORMATS.iter().find(|entry| ends_in(path, entry.3)).map(|entry| entry.0)
    }

    /// The format of a file of `length` bytes that begins with `start`, or why it cannot be read.
    pub(super) fn of(name: &Path, start: &[u8], length: usize) -> Result<Self, Cause> {
        let refusal = |Foreign { name, remedy, .. }: &Foreign| Cause::OtherFormat { format: name, remedy };
        let named = Self::of_ending(name).filter(|&format| format != Self::Gzip);
        let foreign = FOREIGN.iter().find(|foreign| ends_in(&without_gz(name), foreign.endings));
        let format = match (Self::of_signature(start), foreign) {
            // Many formats are ZIP or gzip files on the outside.
            (None | Some(Self::Zip | Self::Gzip), Some(foreign)) => return Err(refusal(foreign)),
            (Some(Self::Zip), _) if named == Some(Self::ThreeMf) => Self::ThreeMf,
            (Some(signed), _) => signed,
            _ if is_binary_stl(start, length) && named.is_none_or(|named| named == Self::Stl) => Self::Stl,
            _ => {
                let text = files::decoded(start);
                check_is_no_stand_in(text.trim_ascii_start())?;
                let is_signed = |foreign: &&Foreign| foreign.signatures.iter().any(|own| text.starts_with(own));
                let unknown = || {
                    let endings = model_endings();
                    let cause = format!("not a model in a format that is read ({endings}), by its name or its content");
                    if length == 0 {
                        Cause::Empty
                    } else {
                        FOREIGN.iter().find(is_signed).map_or(Cause::Invalid(cause), refusal)
                    }
                };
                named.or_else(|| Self::of_text(&text)).ok_or_else(unknown)?
            }
        };
        format.check_built().map(|()| format)
    }

    pub(super) fn check_built(self) -> Result<(), Cause> {
        match FORMATS.iter().find(|&&(format, _, is_built, _)| format == self && !is_built) {
            Some((_, feature, ..)) => {
                Err(Cause::Unsupported(format!("in a build without the feature `{feature}`, this format")))
            }
            None => Ok(()),
        }
    }

    /// Only signatures that no other file begins with by chance.
    fn of_signature(start: &[u8]) -> Option<Self> {
        match start {
            [b'g', b'l', b'T', b'F', 1 | 2, 0, 0, 0, ..] => Some(Self::Gltf),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Self::Zip),
            [0x1f, 0x8b, 8, ..] => Some(Self::Gzip),
            _ => start.starts_with(b"Kaydara FBX Binary").then_some(Self::Fbx),
        }
    }

    fn of_text(text: &[u8]) -> Option<Self> {
        const OBJ_KEYWORDS: [&[u8]; 8] = [b"v", b"vn", b"vt", b"o", b"g", b"s", b"mtllib", b"usemtl"];
        let mut statements = Statements::unjoined(text, 0);
        let first = statements.next()?;
        let keyword = first.split().0;
        let is_point = |line: &[u8]| line.split(|byte| b" \t,;".contains(byte)).filter_map(number).count() >= 3;
        Some(match keyword {
            b"ply" => Self::Ply,
            [b'{', ..] => Self::Gltf,
            [b'<', ..] => text.contains_str("<COLLADA").then_some(Self::Collada)?,
            _ if text.starts_with(b"; FBX") || text.contains_str("FBXHeaderExtension") => Self::Fbx,
            _ if keyword.trim_start_with(|letter| "STCN".contains(letter)).starts_with(b"OFF") => Self::Off,
            _ if keyword.eq_ignore_ascii_case(b"solid") => Self::Stl,
            _ if OBJ_KEYWORDS.contains(&keyword) => Self::Obj,
            // A list of points may begin with a count, or with the names of its columns.
            _ => is_point(&statements.next()?.text).then_some(Self::Xyz)?,
        })
    }
}

/// Binary STL has no signature, but its count of triangles gives its length.
fn is_binary_stl(start: &[u8], length: usize) -> bool {
    const COUNT_AT: usize = 80;
    const TRIANGLE_LENGTH: u64 = 50;
    let count = start.get(COUNT_AT..).and_then(<[u8]>::first_chunk).map(|&word| u64::from(u32::from_le_bytes(word)));
    count.is_some_and(|count| (COUNT_AT + size_of::<u32>()) as u64 + count * TRIANGLE_LENGTH == length as u64)
}

/// Refuses what a download or a checkout leaves in the place of a model.
fn check_is_no_stand_in(text: &[u8]) -> Result<(), Cause> {
    let starts_with =
        |start: &str| text.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start.as_bytes()));
    Cause::check(
        !starts_with("version https://git-lfs"),
        "the file is a Git LFS pointer: fetch the model with `git lfs pull`",
    )?;
    Cause::check(
        !starts_with("<!doctype html") && !starts_with("<html"),
        "the file is a web page, and not the model that it offers",
    )
}
