//! What Bambu Studio, OrcaSlicer and PrusaSlicer keep beside a project's meshes.
//!
//! Their modifiers and support blockers are meshes like any other, and only these files say that they are not printed.
//! They also give the parts their names and filaments, and the filaments their colours.

use std::{collections::HashMap, ops::Range};

use bstr::ByteSlice;

use super::properties::{Srgb, parse_color};
use crate::{
    Problem, files,
    model::{Reading, archive::Archive, xml::Element},
};

const OBJECT_SETTINGS: [&str; 2] = ["Metadata/model_settings.config", "Metadata/Slic3r_PE_model.config"];

#[derive(Default)]
pub(super) struct Project {
    /// By the ids of the root model's objects.
    pub(super) objects: HashMap<usize, Settings>,
    pub(super) filaments: Vec<Option<Srgb>>,
}

/// The settings of an object, or of a piece of one.
#[derive(Default)]
pub(super) struct Settings {
    pub(super) name: Option<String>,
    /// It counts from 1.
    pub(super) filament: Option<usize>,
    role: Option<String>,
    /// Bambu's pieces, by the ids of the objects that its components place.
    pub(super) parts: HashMap<usize, Settings>,
    /// Prusa's pieces, each a range of the object's triangles.
    pub(super) volumes: Vec<(Range<usize>, Settings)>,
}

impl Project {
    /// A file that no slicer wrote has no settings.
    pub(super) fn read(archive: &Archive, reading: &Reading) -> Self {
        let contents = |name| {
            let unpacked = archive.unpack(archive.path(name)?);
            unpacked
                .map(files::decoded)
                .map_err(|cause| reading.warn(Problem::Unreadable, 1, reading.tolerate(cause)))
                .ok()
        };
        let mut objects = HashMap::new();
        for (name, text) in OBJECT_SETTINGS.into_iter().filter_map(|name| Some((name, contents(name)?))) {
            match Element::parse(&text) {
                Ok(config) => objects.extend(config.all("object").filter_map(Settings::with_id)),
                Err(error) => reading.warn(Problem::Unreadable, 1, format!("{name}: {error}")),
            }
        }
        let of_bambu = contents("Metadata/project_settings.config").and_then(|json| bambu_filaments(&json));
        let filaments = of_bambu.or_else(|| Some(prusa_filaments(&contents("Metadata/Slic3r_PE.config")?)));
        Self { objects, filaments: filaments.unwrap_or_default() }
    }
}

fn bambu_filaments(json: &[u8]) -> Option<Vec<Option<Srgb>>> {
    #[derive(serde::Deserialize)]
    struct Colors {
        filament_colour: Vec<String>,
    }
    Some(serde_json::from_slice::<Colors>(json).ok()?.filament_colour.iter().map(|text| parse_color(text)).collect())
}

/// From lines such as `; filament_colour = #FF8000;#DB5182`. An extruder's colour comes before its filament's.
fn prusa_filaments(text: &[u8]) -> Vec<Option<Srgb>> {
    let colors = |key: &str| {
        let list = text.lines().find_map(|line| line.strip_prefix(key.as_bytes())).unwrap_or_default();
        Vec::from_iter(list.to_str_lossy().split(';').map(|color| parse_color(color.trim().trim_matches('"'))))
    };
    let [extruders, filaments] = ["; extruder_colour =", "; filament_colour ="].map(colors);
    let color = |number| [&extruders, &filaments].into_iter().find_map(|colors| *colors.get(number)?);
    (0..extruders.len().max(filaments.len())).map(color).collect()
}

impl Settings {
    fn with_id(element: &Element) -> Option<(usize, Self)> {
        Some((element.get("id")?.parse().ok()?, Self::of(element)))
    }

    fn of(element: &Element) -> Self {
        let value = |key| element.all("metadata").find(|entry| entry.get("key") == Some(key))?.get("value");
        let volume = |volume: &Element| {
            let [first, last] = ["firstid", "lastid"].map(|end| volume.get(end)?.parse::<usize>().ok());
            Some((first?..last?.checked_add(1)?, Self::of(volume)))
        };
        // Before PrusaSlicer had types of volume, it had only this mark.
        let old_role = value("modifier").filter(|&mark| mark == "1").map(|_| "modifier");
        Self {
            name: value("name").filter(|name| !name.is_empty()).map(str::to_owned),
            filament: value("extruder")
                .and_then(|number| number.parse::<u8>().ok())
                .filter(|&number| number > 0)
                .map(usize::from),
            role: element.get("subtype").or(value("volume_type")).or(old_role).map(str::to_lowercase),
            parts: element.all("part").filter_map(Self::with_id).collect(),
            volumes: element.all("volume").filter_map(volume).collect(),
        }
    }

    /// A negative volume is not printed either, but the hole that it would cut is missed, so it gives a warning.
    pub(super) fn is_printed(&self, reading: &Reading) -> bool {
        let has_role = |word| self.role.as_ref().is_some_and(|role| role.contains(word));
        reading.warn(Problem::Unsupported, usize::from(has_role("negative")), "a negative volume cuts no hole");
        !["negative", "modifier", "support"].into_iter().any(has_role)
    }
}

/// The filament that covers most of a painted triangle, or 0 if that is the volume's own.
///
/// The hexadecimal digits, from the last to the first, are a tree of the triangle's pieces. A digit's low two bits
/// count the sides that are cut, which makes one piece more than that. If none is, its high two bits are the filament,
/// unless they are 3, and then the digits that follow are added for as long as they are 15.
pub(super) fn painted_filament(code: &[u8]) -> u8 {
    let mut digits = code.iter().rev().map_while(|&digit| Some(char::from(digit).to_digit(16)? as u8));
    let mut areas = [0.0_f32; 64];
    let mut pieces = vec![1.0];
    while let Some(area) = pieces.pop()
        && let Some(digit) = digits.next()
    {
        let count = usize::from(digit & 3) + 1;
        if count > 1 {
            pieces.extend(std::iter::repeat_n(area / count as f32, count));
            continue;
        }
        let mut filament = usize::from(digit >> 2);
        let mut goes_on = filament == 3;
        while goes_on && let Some(digit) = digits.next() {
            filament += usize::from(digit);
            goes_on = digit == 15;
        }
        areas[filament.min(areas.len() - 1)] += area;
    }
    (0..areas.len()).rev().max_by(|&one, &other| areas[one].total_cmp(&areas[other])).unwrap_or(0) as u8
}
