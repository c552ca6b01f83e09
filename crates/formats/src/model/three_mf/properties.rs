//! What 3MF's triangles are coloured by: base materials, colours, textures, and mixtures and layers of those.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use glam::{U8Vec4, Vec2, Vec4};
use rastile_math::color::srgb_to_linear;
use rastile_scene::Wrap;

use crate::{
    Cause,
    model::{
        statements::{leading_integer, required_number, words},
        xml::Tag,
    },
    quoted,
};

/// A model's groups of properties and its textures, by their ids.
#[derive(Default)]
pub(super) struct Properties {
    groups: HashMap<u32, Group>,
    textures: HashMap<u32, TextureFile>,
    /// The id of the group that is being read.
    open: u32,
}

enum Group {
    /// Each with its name.
    Materials(Vec<(String, Srgb)>),
    Colors(Vec<Srgb>),
    Coordinates {
        texture: u32,
        uvs: Vec<Vec2>,
    },
    /// Shares of some base materials.
    Mixtures {
        materials: u32,
        members: Vec<u32>,
        colors: Vec<Srgb>,
    },
    /// A property from each of some groups, from the bottom layer up. Each layer after the first mixes or multiplies.
    Layers {
        groups: Vec<u32>,
        multiplies: Vec<bool>,
        stacks: Vec<Vec<u32>>,
    },
}

/// An sRGB colour with alpha.
pub(super) type Srgb = [u8; 4];

/// An image in the package, and how it is read.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TextureFile {
    /// Its path, or the URI that leads to none.
    pub(super) path: Result<PathBuf, String>,
    tile_styles: [Option<String>; 2],
    pub(super) is_nearest: bool,
}

/// One property, or one layer of it.
#[derive(Clone, Copy)]
pub(super) enum Property<'a> {
    Material(&'a str, Srgb),
    Color(Srgb),
    Texel(&'a TextureFile, Vec2),
}

/// An attribute that counts from 0.
pub(super) fn whole_number(tag: &Tag, name: &str) -> Result<u32, Cause> {
    let written = tag.raw(name).unwrap_or_default();
    let invalid =
        || Cause::Invalid(format!("`{name}` of a {} is {}, and not a whole number", quoted(tag.name), quoted(written)));
    as_whole_number(written.trim_ascii()).ok_or_else(invalid)
}

fn as_whole_number(word: &[u8]) -> Option<u32> {
    match leading_integer(word) {
        (Some(number), []) => number.try_into().ok(),
        _ => None,
    }
}

/// `#RRGGBB` or `#RRGGBBAA`.
pub(super) fn parse_color(text: &str) -> Option<Srgb> {
    let digits = text.trim().strip_prefix('#')?;
    let value = u32::from_str_radix(digits, 16).ok()?;
    match digits.len() {
        6 => Some((value << 8 | 0xff).to_be_bytes()),
        8 => Some(value.to_be_bytes()),
        _ => None,
    }
}

pub(super) fn linear(color: Srgb) -> Vec4 {
    let shares = U8Vec4::from(color).as_vec4() / f32::from(u8::MAX);
    shares.truncate().map(srgb_to_linear).extend(shares.w)
}

impl TextureFile {
    /// Beyond a texture whose style is `none` lies the layer below, which its border usually matches.
    pub(super) fn wrap(&self) -> [Wrap; 2] {
        self.tile_styles.each_ref().map(|style| match style.as_deref() {
            Some("clamp" | "none") => Wrap::Clamp,
            Some("mirror") => Wrap::Mirror,
            _ => Wrap::Repeat,
        })
    }
}

impl Properties {
    /// Takes what a tag says of properties, if anything. `find` gives the path of a texture's URI.
    pub(super) fn read<'a>(&mut self, tag: &Tag, find: impl Fn(&str) -> Option<&'a Path>) -> Result<(), Cause> {
        let listed = |name| words(tag.raw(name).unwrap_or_default());
        let whole_numbers = |name| Vec::from_iter(listed(name).map(|word| as_whole_number(word).unwrap_or(u32::MAX)));
        let group = match tag.name {
            b"basematerials" => Group::Materials(Vec::new()),
            b"colorgroup" => Group::Colors(Vec::new()),
            b"texture2dgroup" => Group::Coordinates { texture: whole_number(tag, "texid")?, uvs: Vec::new() },
            b"compositematerials" => Group::Mixtures {
                materials: whole_number(tag, "matid")?,
                members: whole_numbers("matindices"),
                colors: Vec::new(),
            },
            b"multiproperties" => {
                let multiplies = listed("blendmethods").map(|method| method == b"multiply").collect();
                Group::Layers { groups: whole_numbers("pids"), multiplies, stacks: Vec::new() }
            }
            b"texture2d" => {
                let uri = tag.text("path").unwrap_or_default();
                let path = find(&uri).map(Path::to_owned).ok_or_else(|| quoted(&uri));
                let tile_styles = ["tilestyleu", "tilestylev"].map(|name| tag.text(name));
                let is_nearest = tag.raw("filter") == Some(b"nearest");
                self.textures.insert(whole_number(tag, "id")?, TextureFile { path, tile_styles, is_nearest });
                return Ok(());
            }
            _ => return self.add_to_open_group(tag, || whole_numbers("pindices")),
        };
        self.open = whole_number(tag, "id")?;
        self.groups.insert(self.open, group);
        Ok(())
    }

    fn add_to_open_group(&mut self, tag: &Tag, stack: impl Fn() -> Vec<u32>) -> Result<(), Cause> {
        let color = |name| {
            let text = tag.text(name).unwrap_or_default();
            parse_color(&text).ok_or_else(|| Cause::Invalid(format!("{} is not a colour", quoted(&text))))
        };
        let number = |name| required_number(tag.raw(name).unwrap_or_default().trim_ascii()).map(|number| number as f32);
        let mixture = (tag.name == b"composite").then(|| self.mixture(tag.raw("values").unwrap_or_default()));
        match (tag.name, self.groups.get_mut(&self.open)) {
            (b"base", Some(Group::Materials(all))) => {
                all.push((tag.text("name").unwrap_or_default(), color("displaycolor")?));
            }
            (b"color", Some(Group::Colors(all))) => all.push(color("color")?),
            (b"tex2coord", Some(Group::Coordinates { uvs, .. })) => uvs.push(Vec2::new(number("u")?, number("v")?)),
            (b"composite", Some(Group::Mixtures { colors, .. })) => colors.extend(mixture),
            (b"multi", Some(Group::Layers { stacks, .. })) => stacks.push(stack()),
            _ => {}
        }
        Ok(())
    }

    /// The mean of the open group's members by their shares, taken in linear light.
    fn mixture(&self, shares: &[u8]) -> Srgb {
        let Some(Group::Mixtures { materials, members, .. }) = self.groups.get(&self.open) else { return [u8::MAX; 4] };
        let (mut sum, mut total) = (Vec4::ZERO, 0.0);
        for (&member, share) in members.iter().zip(words(shares)) {
            if let (Some(Property::Material(_, color)), Ok(share)) =
                (self.single(*materials, member), required_number(share))
            {
                // Members that all have no share are mixed evenly.
                let share = (share as f32).max(1e-6);
                sum += linear(color) * share;
                total += share;
            }
        }
        encoded(if total > 0.0 { sum / total } else { Vec4::ONE })
    }

    fn single(&self, group: u32, index: u32) -> Option<Property<'_>> {
        let index = index as usize;
        match self.groups.get(&group)? {
            Group::Materials(all) => all.get(index).map(|(name, color)| Property::Material(name, *color)),
            Group::Colors(all) => all.get(index).copied().map(Property::Color),
            Group::Mixtures { colors, .. } => colors.get(index).map(|&color| Property::Material("mixture", color)),
            Group::Coordinates { texture, uvs } => Some(Property::Texel(self.textures.get(texture)?, *uvs.get(index)?)),
            Group::Layers { .. } => None,
        }
    }

    /// Fills `layers` with a property's, from the bottom up, each with whether it multiplies. `None` if it is undefined.
    pub(super) fn layers<'a>(&'a self, group: u32, index: u32, layers: &mut Vec<(Property<'a>, bool)>) -> Option<()> {
        /// More than any printer has a use for.
        const MOST_LAYERS: usize = 8;
        layers.clear();
        let Group::Layers { groups, multiplies, stacks } = self.groups.get(&group)? else {
            layers.push((self.single(group, index)?, false));
            return Some(());
        };
        let stack = stacks.get(index as usize)?;
        for (layer, &group) in groups.iter().enumerate().take(MOST_LAYERS) {
            let multiplies = layer > 0 && multiplies.get(layer - 1) == Some(&true);
            layers.push((self.single(group, stack.get(layer).copied().unwrap_or(0))?, multiplies));
        }
        (!layers.is_empty()).then_some(())
    }
}

pub(super) fn encoded(color: Vec4) -> Srgb {
    let shares = color.truncate().saturate().map(rastile_math::color::linear_to_srgb).extend(color.w);
    (shares * f32::from(u8::MAX) + 0.5).as_u8vec4().into()
}

/// A linear colour with a layer on it. The result is opaque, as a print is.
pub(super) fn blend(below: Vec4, layer: Vec4, multiplies: bool) -> Vec4 {
    if multiplies { below * layer } else { below.lerp(layer, layer.w) }.with_w(1.0)
}
