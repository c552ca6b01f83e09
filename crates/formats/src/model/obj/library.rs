//! MTL libraries, and the material of each `usemtl`.
//!
//! Names and paths are bytes in an unknown encoding, so tobj sees only their numbers in the lists that are kept here.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use bstr::ByteSlice;
use glam::DVec3;
use rastile_scene::Material;

use super::{map_statement::MapStatement, material};
use crate::{
    Problem, files,
    model::{
        FileKind, Reading,
        maps::{Mapped, MaterialMaps, read_maps},
        statements::{Statement, Statements, number, unquoted, without_comment, words},
    },
    quoted,
};

/// The line and the rest of some statements of one kind.
pub(super) type Lines = [(usize, Vec<u8>)];

/// The material of the faces that follow one `usemtl`.
#[derive(Clone)]
pub(super) struct RunMaterial {
    pub(super) material: Arc<Material>,
    pub(super) has_color_map: bool,
}

/// The material of each `usemtl` in `runs` by its line, or of line 0 if there is none. `libraries` are the `mtllib`s.
/// Only the textures of materials that are used are read.
pub(super) fn materials(libraries: &Lines, runs: &Lines, reading: &Reading) -> HashMap<usize, RunMaterial> {
    let library = Library::read(libraries, runs, reading);
    let runs = library.numbers_of(runs, reading);
    let (parsed, _) = tobj::load_mtl_buf(&mut library.text.as_bytes()).unwrap_or_default();
    let used: BTreeSet<usize> = runs.iter().map(|&(_, number)| number).filter(|&at| at < parsed.len()).collect();
    let maps: Vec<MaterialMaps> = used.iter().map(|&number| library.maps_of(&parsed[number], reading)).collect();
    let complete =
        |(number, mapped): (usize, Mapped)| (number, mapped.has_color_map, material::of(&parsed[number], mapped));
    let mut materials: Vec<_> = used.into_iter().zip(read_maps(&maps, reading)).map(complete).collect();
    // Some exporters take `d` for the transparency.
    if !materials.is_empty() && materials.iter().all(|(.., material)| material.opacity == 0.0) {
        reading.warn(Problem::Invisible, 1, "every material has `d 0`");
        materials.iter_mut().for_each(|(.., material)| material.opacity = 1.0);
    }
    let share = |(number, has_color_map, material): (usize, _, _)| {
        (
            number,
            RunMaterial { material: reading.named_material(material, library.names[number].clone()), has_color_map },
        )
    };
    let materials: HashMap<usize, RunMaterial> = materials.into_iter().map(share).collect();
    runs.iter().filter_map(|(line, number)| Some((*line, materials.get(number)?.clone()))).collect()
}

/// The names of a library that is called after its model: `scan.mtl`, or MeshLab's `scan.obj.mtl`.
pub(crate) fn own_library_names(model: &Path) -> impl Iterator<Item = Vec<u8>> {
    [model.file_stem(), model.file_name()].into_iter().flatten().map(|name| [name.as_encoded_bytes(), b".mtl"].concat())
}

fn find_own_library(reading: &Reading) -> Option<PathBuf> {
    own_library_names(reading.path).find_map(|name| reading.find(&name, reading.path, FileKind::MaterialLibrary).ok())
}

/// The files of one `mtllib`: one name that may hold spaces, or several.
fn find_libraries(names: &[u8], reading: &Reading) -> Vec<Result<PathBuf, String>> {
    /// Stands for a space that a backslash keeps in its name, while the list is split. No path holds it.
    const ESCAPED_SPACE: u8 = 0;
    let find = |name: &[u8]| reading.find(unquoted(name), reading.path, FileKind::MaterialLibrary);
    let listed = without_comment(names);
    match find(names).or_else(|_| find(listed)) {
        Err(_) if listed.is_empty() => Vec::new(),
        Err(whole) => {
            let escaped = listed.replace(b"\\ ", [ESCAPED_SPACE]);
            let names = escaped.split(u8::is_ascii_whitespace).filter(|name| !name.is_empty());
            let each: Vec<_> = names.map(|name| find(&name.replace([ESCAPED_SPACE], b" "))).collect();
            if each.iter().any(Result::is_ok) { each } else { vec![Err(whole)] }
        }
        whole => vec![whole],
    }
}

/// Counts a statement's image among the model's files, even if it is of a kind or a material that is not drawn.
fn list_image(statement: &Statement, library: &Path, reading: &Reading) {
    let (keyword, rest) = statement.split();
    let keyword = keyword.to_ascii_lowercase();
    if keyword.starts_with(b"map_") || matches!(&keyword[..], b"bump" | b"norm" | b"disp" | b"decal" | b"refl") {
        MapStatement::parse(rest, library, statement.line).and_then(|map| map.find(reading).ok());
    }
}

/// Every library of a model, tidied into one.
#[derive(Default)]
struct Library {
    text: String,
    names: Vec<String>,
    /// Each material's number, by its name.
    numbers: HashMap<Vec<u8>, usize>,
    maps: Vec<MapStatement>,
}

impl Library {
    fn read(libraries: &Lines, runs: &Lines, reading: &Reading) -> Self {
        let mut library = Self::default();
        let mut seen = HashSet::new();
        let mut missing = Vec::new();
        for (line, names) in libraries {
            for found in find_libraries(names, reading) {
                match found {
                    Ok(path) if seen.insert(reading.identity(&path)) => library.add_file(&path, reading),
                    Ok(_) => {}
                    Err(why) => missing.push((*line, why)),
                }
            }
        }
        // Renaming a model and its library together leaves the old name in `mtllib`.
        let lacks_material = |library: &Self| runs.iter().any(|(_, name)| library.number_of(name).is_err());
        if (lacks_material(&library) || seen.is_empty() && !missing.is_empty())
            && let Some(own) = find_own_library(reading).filter(|own| !seen.contains(&reading.identity(own)))
        {
            let named = library.numbers.clone();
            library.add_file(&own, reading);
            library.numbers.extend(named);
            if !lacks_material(&library) {
                missing.clear();
            }
        }
        missing.into_iter().for_each(|(line, why)| reading.warn_at(Problem::MissingLibrary, (reading.path, line), why));
        library
    }

    fn add_file(&mut self, path: &Path, reading: &Reading) {
        let text = match reading.resolver.read(path) {
            Ok(bytes) => files::decoded(bytes),
            Err(error) => return reading.warn_at(Problem::MissingLibrary, path, reading.tolerate(error)),
        };
        for statement in Statements::new(&text, 0) {
            list_image(&statement, path, reading);
            match self.tidy(&statement, path) {
                Ok(line) => self.text.extend([&line, "\n"]),
                Err(problem) => reading.warn_at(problem, (path, statement.line), quoted(&statement.text)),
            }
        }
    }

    /// The statement as tobj takes it. That is empty for one which does not change the picture.
    fn tidy(&mut self, statement: &Statement, path: &Path) -> Result<String, Problem> {
        let (keyword, rest) = statement.split();
        let mut map = |keyword: &str| {
            let Some(map) = MapStatement::parse(rest, path, statement.line) else { return String::new() };
            self.maps.push(map);
            format!("{keyword} {}", self.maps.len() - 1)
        };
        Ok(match &keyword.to_ascii_lowercase()[..] {
            b"kd" => format!("Kd {}", color(rest)?),
            b"ks" => format!("Ks {}", color(rest)?),
            b"ke" => format!("Ke {}", color(rest)?),
            b"ns" => format!("Ns {}", numbers(rest)?[0]),
            b"d" => format!("d {}", numbers(rest.strip_prefix(b"-halo").unwrap_or(rest))?[0]),
            b"tr" => format!("Tr {}", numbers(rest)?[0]),
            b"ka" | b"tf" => color(rest).map(|_| String::new())?,
            b"ni" => numbers(rest).map(|_| String::new())?,
            name @ (b"pr" | b"pm" | b"ps" | b"pc" | b"pcr") => format!("{} {}", name.as_bstr(), numbers(rest)?[0]),
            b"map_pr" => map("map_Pr"),
            b"map_pm" => map("map_Pm"),
            b"illum" => format!("illum {}", numbers(rest)?[0] as u8),
            b"map_ka" => map("map_Ka"),
            b"map_kd" => map("map_Kd"),
            b"map_ks" => map("map_Ks"),
            b"map_ke" => map("map_Ke"),
            b"map_d" => map("map_d"),
            b"map_bump" | b"bump" => map("bump"),
            b"norm" | b"map_kn" | b"map_normal" => map("norm"),
            b"newmtl" => self.begin_material(rest),
            _ if keyword.is_ascii() => String::new(),
            _ => return Err(Problem::Unreadable),
        })
    }

    fn begin_material(&mut self, name: &[u8]) -> String {
        let number = self.names.len();
        self.names.push(String::from_utf8_lossy(name).into_owned());
        self.numbers.insert(name_key(name), number);
        self.numbers.entry(name_key(without_comment(name))).or_insert(number);
        format!("newmtl {number}")
    }

    /// `None` for a name that means no material, and an error for one that is not defined.
    fn number_of(&self, name: &[u8]) -> Result<Option<usize>, Problem> {
        let bare = without_comment(name);
        let number = [name, bare].into_iter().find_map(|name| self.numbers.get(&name_key(name)));
        // These are Blender's names for no material.
        let is_known = number.is_some() || matches!(bare, b"" | b"(null)" | b"None");
        if is_known { Ok(number.copied()) } else { Err(Problem::UnknownMaterial) }
    }

    /// The line of each run that has a material, and that material's number.
    fn numbers_of(&self, runs: &Lines, reading: &Reading) -> Vec<(usize, usize)> {
        // Scans of one material often do not bother to use it.
        if runs.is_empty() && self.names.len() == 1 {
            return vec![(0, 0)];
        } else if runs.is_empty() && self.names.len() > 1 {
            reading.warn(
                Problem::UnknownMaterial,
                1,
                format!("no `usemtl` says which of {} is meant", self.names.len()),
            );
        }
        let number_of = |(line, name): &(usize, Vec<u8>)| {
            let warn = |problem| reading.warn_at(problem, (reading.path, *line), quoted(name));
            Some((*line, self.number_of(name).map_err(warn).ok()??))
        };
        runs.iter().filter_map(number_of).collect()
    }

    fn maps_of(&self, parsed: &tobj::Material, reading: &Reading) -> MaterialMaps {
        let map = |number: Option<&String>| self.maps.get(number?.parse::<usize>().ok()?)?.file(reading);
        let normal = map(parsed.unknown_param.get("norm"));
        MaterialMaps {
            diffuse: map(parsed.diffuse_texture.as_ref().or(parsed.ambient_texture.as_ref())),
            specular: map(parsed.specular_texture.as_ref()),
            emissive: map(parsed.unknown_param.get("map_Ke")),
            alpha: map(parsed.dissolve_texture.as_ref()),
            bump: map(parsed.normal_texture.as_ref().filter(|_| normal.is_none())),
            normal,
            metallic: map(parsed.unknown_param.get("map_Pm")),
            roughness: map(parsed.unknown_param.get("map_Pr")),
        }
    }
}

/// Equal for names that differ only in the spaces between their words.
fn name_key(name: &[u8]) -> Vec<u8> {
    bstr::join(" ", name.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()))
}

/// At least one number.
fn numbers(text: &[u8]) -> Result<Vec<f64>, Problem> {
    match words(text).map(number).collect::<Option<Vec<f64>>>() {
        Some(numbers) if numbers.iter().any(|number| number.is_nan()) => Err(Problem::NotFinite),
        Some(numbers) if !numbers.is_empty() => Ok(numbers),
        _ => Err(Problem::Unreadable),
    }
}

/// Red, green and blue, from one number or three, in RGB or in CIE XYZ.
fn color(text: &[u8]) -> Result<String, Problem> {
    /// The rows of the matrix in IEC 61966-2-1.
    const RGB_FROM_XYZ: [[f64; 3]; 3] =
        [[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.2040, 1.0570]];
    if text.starts_with(b"spectral") {
        return Err(Problem::Unsupported);
    }
    let xyz = text.strip_prefix(b"xyz");
    let color = match numbers(xyz.unwrap_or(text))?[..] {
        [grey] => DVec3::splat(grey),
        [red, green, blue, ..] => DVec3::new(red, green, blue),
        _ => return Err(Problem::Unreadable),
    };
    let [red, green, blue] = if xyz.is_some() { RGB_FROM_XYZ.map(|row| color.dot(row.into())) } else { color.into() };
    Ok(format!("{red} {green} {blue}"))
}
