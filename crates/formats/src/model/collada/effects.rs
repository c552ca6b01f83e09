//! COLLADA's materials: the constant, Lambert, Phong and Blinn effects of its common profile.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use glam::{DVec4, Vec3, Vec4};
use rastile_scene::{Material, Shading};

use super::library::{Library, numbers};
use crate::{
    Problem,
    model::{
        FileKind, Reading,
        maps::{MapFile, MapOptions, Mapped, MaterialMaps, read_maps},
        xml::Element,
    },
    quoted,
};

/// The materials of those `urls` that name one.
pub(super) fn read(urls: BTreeSet<String>, library: &Library, reading: &Reading) -> BTreeMap<String, Arc<Material>> {
    let mut effects = Vec::new();
    for url in urls {
        match library.find("material", &url).and_then(|material| Effect::of(material, library)) {
            Some(effect) => effects.push((url, effect)),
            // A symbol that nothing binds is how exporters leave a mesh without a material.
            None => reading.warn(Problem::UnknownMaterial, usize::from(url.starts_with('#')), quoted(url)),
        }
    }
    let maps = Vec::from_iter(effects.iter().map(|(_, effect)| effect.maps(reading)));
    let material = |((url, effect), mapped): ((String, Effect), _)| {
        (url, reading.named_material(effect.material(mapped), effect.name.to_owned()))
    };
    effects.into_iter().zip(read_maps(&maps, reading)).map(material).collect()
}

struct Effect<'a> {
    /// Its material's name.
    name: &'a str,
    library: &'a Library<'a>,
    effect: &'a Element<'a>,
    profile: &'a Element<'a>,
    technique: &'a Element<'a>,
    /// The element that names the lighting model, and holds its terms.
    shader: &'a Element<'a>,
}

impl<'a> Effect<'a> {
    fn of(material: &'a Element<'a>, library: &'a Library<'a>) -> Option<Self> {
        let effect = library.find("effect", material.at("instance_effect")?.get("url")?)?;
        let profile = effect.at("profile_COMMON")?;
        let technique = profile.at("technique")?;
        let shader = ["phong", "blinn", "lambert", "constant"].into_iter().find_map(|name| technique.at(name))?;
        Some(Self { name: material.get("name").or(material.get("id"))?, library, effect, profile, technique, shader })
    }

    fn parameter(&self, sid: &str) -> Option<&'a Element<'a>> {
        /// No effect has more, and each of its terms searches them.
        const MOST_PARAMETERS: usize = 256;
        let children =
            [self.profile, self.effect].into_iter().flat_map(|owner| owner.children.iter().take(MOST_PARAMETERS));
        children.into_iter().find(|child| child.name == "newparam" && child.get("sid") == Some(sid))
    }

    /// The numbers of a term, which it holds itself or takes from a parameter.
    fn values(&self, term: &str) -> Option<Vec<f64>> {
        let term = self.shader.at(term)?;
        let holder = term.at("param").and_then(|reference| self.parameter(reference.get("ref")?)).unwrap_or(term);
        let list = ["color", "float", "float3", "float4"].into_iter().find_map(|kind| holder.at(kind))?;
        numbers(list).ok().filter(|values| values.iter().all(|value| value.is_finite()))
    }

    fn color(&self, term: &str) -> Option<Vec4> {
        let values = self.values(term)?;
        let [red, green, blue] = *values.first_chunk()?;
        Some(DVec4::new(red, green, blue, values.get(3).copied().unwrap_or(1.0)).as_vec4().max(Vec4::ZERO))
    }

    fn number(&self, term: &str) -> Option<f32> {
        Some(*self.values(term)?.first()? as f32)
    }

    /// A term's texture. It names a sampler, which names a surface, which names an image; or it skips some of those.
    fn map(&self, term: Option<&Element>, reading: &Reading) -> Option<MapFile> {
        let texture = term?.at("texture")?;
        let named = texture.get("texture")?;
        let sampler = self.parameter(named).and_then(|parameter| parameter.at("sampler2D"));
        let by_surface = || Some(self.parameter(&sampler?.at("source")?.text())?.at("surface/init_from")?.text());
        let by_instance = || Some(sampler?.at("instance_image")?.get("url")?.to_owned());
        let id = by_surface().or_else(by_instance).unwrap_or_else(|| named.to_owned());
        let uri = self
            .library
            .find("image", &id)
            .and_then(|image| Some(image.at("init_from/ref").or(image.at("init_from"))?.text()));
        let found = uri
            .ok_or_else(|| format!("the image {} names no file", quoted(&id)))
            .and_then(|uri| reading.find_uri(uri.strip_prefix("file://").unwrap_or(&uri), FileKind::Image));
        let path = found.map_err(|why| reading.warn(Problem::MissingTexture, 1, why)).ok()?;

        // Maya's profile is the one that exporters use to move a texture.
        let setting = |name: &str, default| {
            let mut techniques = texture.all("extra").flat_map(|extra| extra.all("technique"));
            let value = techniques.find_map(|technique| Some(*numbers(technique.at(name)?).ok()?.first()? as f32));
            value.filter(|value| value.is_finite()).unwrap_or(default)
        };
        let wrap = sampler.and_then(|sampler| sampler.at("wrap_s")).map(Element::text);
        let options = MapOptions {
            scale: [setting("repeatU", 1.0), setting("repeatV", 1.0)].into(),
            offset: [setting("offsetU", 0.0), setting("offsetV", 0.0)].into(),
            is_clamped: wrap.as_deref() == Some("CLAMP"),
            ..MapOptions::PLAIN
        };
        Some(MapFile { path, options })
    }

    fn maps(&self, reading: &Reading) -> MaterialMaps {
        let map = |term| self.map(self.shader.at(term), reading);
        let mut extras = self.technique.all("extra").flat_map(|extra| extra.all("technique"));
        let is_constant = self.shader.name == "constant";
        MaterialMaps {
            diffuse: map(if is_constant { "emission" } else { "diffuse" }),
            specular: map("specular"),
            emissive: if is_constant { None } else { map("emission") },
            alpha: map("transparent"),
            bump: self.map(extras.find_map(|technique| technique.at("bump")), reading),
            ..MaterialMaps::default()
        }
    }

    fn material(&self, Mapped { material: mapped, has_color_map }: Mapped) -> Material {
        /// OpenGL's greatest exponent. Some exporters write a share of it.
        const FULL_SHININESS: f32 = 128.0;
        let color =
            |term, has_map, default| if has_map { Vec3::ONE } else { self.color(term).map_or(default, Vec4::truncate) };
        let opacity = self.opacity();
        if self.shader.name == "constant" {
            // SketchUp's edges have only a transparent colour.
            let diffuse = color("emission", has_color_map, color("transparent", false, Vec3::ZERO));
            return Material { diffuse, opacity, shading: Some(Shading::Unlit), ..mapped };
        }
        let shininess = self.number("shininess").unwrap_or(mapped.shininess);
        let has_highlight = shininess > 0.0 && self.shader.name != "lambert";
        let exponent = if shininess <= 1.0 { shininess * FULL_SHININESS } else { shininess };
        Material {
            diffuse: color("diffuse", has_color_map, mapped.diffuse),
            specular: if has_highlight {
                color("specular", mapped.specular_map.is_some(), Vec3::ZERO)
            } else {
                Vec3::ZERO
            },
            emissive: color("emission", mapped.emissive_map.is_some(), Vec3::ZERO),
            shininess: exponent.max(1.0),
            opacity,
            ..mapped
        }
    }

    /// By the specification's four modes. Exporters that invert `transparency` make an opaque surface invisible, which
    /// nobody means.
    fn opacity(&self) -> f32 {
        const LUMINANCE: Vec3 = Vec3::new(0.212_671, 0.715_16, 0.072_169);
        let color = self.color("transparent").unwrap_or(Vec4::W);
        let mode = self.shader.at("transparent").and_then(|term| term.get("opaque")).unwrap_or("A_ONE");
        let channel = if mode.starts_with("RGB") { color.truncate().dot(LUMINANCE) } else { color.w };
        let share = channel * self.number("transparency").unwrap_or(1.0);
        let opacity = if mode.ends_with("ZERO") { 1.0 - share } else { share };
        if opacity > 1e-3 { opacity.min(1.0) } else { 1.0 }
    }
}
