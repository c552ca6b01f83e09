//! The flags that change a picture, as the library's [`Overrides`].

use std::path::PathBuf;

use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};
use rastile::{
    Cull, Edges, Filter, Samples, Shading, ToneMapping,
    formats::scene_file::EnvironmentTable,
    glam::{UVec2, Vec3, Vec4},
    studio::{AnimationChoice, CameraOverrides, Overrides, Posing},
};

use super::{FoldersOption, values};

/// Flags that change the picture. They override a scene file's own keys.
#[derive(Args)]
#[command(next_help_heading = "Picture")]
pub(crate) struct PictureOptions {
    /// Width and height in pixels, or one number for a square [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<UVec2>,
    /// Samples in each pixel (MSAA), which smooth edges [default: 4]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = PossibleValuesParser::new(["1", "4"]).try_map(|count| count.parse::<u32>()))]
    samples: Option<u32>,
    /// Treat every warning as an error
    #[arg(long)]
    pub(crate) strict: bool,
    #[command(flatten)]
    pub(crate) folders: FoldersOption,
    /// The colour behind everything: a CSS colour such as white or '#3080ff', or linear R,G,B
    #[arg(long, value_name = "COLOR", value_parser = values::color_and_alpha)]
    background: Option<Vec4>,
    /// Leave the background transparent
    #[arg(long, conflicts_with = "background")]
    no_background: bool,
    /// The colour of every object. Textures and vertex colours are multiplied by it
    #[arg(long, value_name = "COLOR", value_parser = values::color_and_alpha)]
    color: Option<Vec4>,
    /// Make every material physical, and this metallic, from 0 to 1
    #[arg(long, value_name = "SHARE", value_parser = values::share)]
    metallic: Option<f32>,
    /// Make every material physical, and this rough, from 0 to 1
    #[arg(long, value_name = "SHARE", value_parser = values::share)]
    roughness: Option<f32>,
    /// One of a glTF model's sets of materials. `rastile info` lists them
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    /// The lighting model, in place of a physical material's too [default: blinn-phong]
    #[arg(long, value_name = "MODEL", value_parser = values::keyword::<Shading>())]
    shading: Option<Shading>,
    /// Which faces are left out [default: none]
    #[arg(long, value_name = "FACES", value_parser = values::keyword::<Cull>())]
    cull: Option<Cull>,
    /// How texels are mixed [default: trilinear]
    #[arg(long, value_name = "FILTER", value_parser = values::keyword::<Filter>())]
    texture_filter: Option<Filter>,
    /// Draw shadows. If no light throws one, the first that can is given one
    #[arg(long, overrides_with = "no_shadows")]
    shadows: bool,
    /// Draw no shadows, and so no ground
    #[arg(long)]
    no_shadows: bool,
    /// Add an invisible floor that catches shadows, as a bare model has
    #[arg(long, overrides_with = "no_ground")]
    ground: bool,
    /// Leave the invisible floor out
    #[arg(long)]
    no_ground: bool,
    /// Use the lights that a glTF model brings
    #[arg(long)]
    model_lights: bool,
    /// Draw only the edges of polygons
    #[arg(long, conflicts_with = "edges")]
    wireframe: bool,
    /// Draw the edges of polygons over the surfaces
    #[arg(long)]
    edges: bool,
    /// The colour of the edges of polygons [default: the material's in a wireframe, else black]
    #[arg(long, value_name = "COLOR", value_parser = values::opaque_color)]
    edge_color: Option<Vec3>,
    /// The width of lines and edges [default: 1]
    #[arg(long, value_name = "PIXELS", value_parser = values::stroke_pixels)]
    line_width: Option<f32>,
    /// The width of points [default: 2]
    #[arg(long, value_name = "PIXELS", value_parser = values::stroke_pixels)]
    point_size: Option<f32>,
    /// Cut away the side towards an axis, and keep a share of the scene (half): +X, or -Z:0.3
    #[arg(long, value_name = "AXIS[:SHARE]", value_parser = values::section, allow_hyphen_values = true)]
    section: Option<rastile::studio::Section>,
    #[command(flatten)]
    light: LightOptions,
    #[command(flatten)]
    camera: CameraOptions,
    #[command(flatten)]
    pose: PoseOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Light")]
struct LightOptions {
    /// The light from all around: an equirectangular .hdr or .exr file, or studio
    #[arg(long, value_name = "FILE")]
    environment: Option<PathBuf>,
    /// Multiply the environment's light [default: 1]
    #[arg(long, value_name = "FACTOR", value_parser = values::positive)]
    environment_intensity: Option<f32>,
    /// Turn the environment counter-clockwise, seen from above [default: 0]
    #[arg(long, value_name = "DEGREES", value_parser = values::azimuth, allow_negative_numbers = true)]
    environment_rotation: Option<f32>,
    /// Show the environment behind the scene
    #[arg(long, conflicts_with_all = ["background", "no_background"])]
    show_environment: bool,
    /// Multiply the light. A model's own lights then keep their physical units [default: 1]
    #[arg(long, value_name = "FACTOR", value_parser = values::positive)]
    exposure: Option<f32>,
    /// How bright light is brought into range [default: neutral in an environment, else none]
    #[arg(long, value_name = "CURVE", value_parser = values::keyword::<ToneMapping>())]
    tone_mapping: Option<ToneMapping>,
    /// Darken creases, as for a bare model
    #[arg(long, overrides_with = "no_ambient_occlusion")]
    ambient_occlusion: bool,
    /// Leave creases as light as the rest
    #[arg(long)]
    no_ambient_occlusion: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Pose")]
struct PoseOptions {
    /// The model's animation that plays: its number from 1, its name, or all. `rastile info` lists them
    #[arg(long, value_name = "WHICH")]
    animation: Option<AnimationChoice>,
    /// The moment of the animation, which is the first unless another is chosen [default: 0]
    #[arg(long, value_name = "SECONDS")]
    time: Option<f64>,
    /// Leave out the model's nodes of this name, in which * stands for any text. May be repeated
    #[arg(long, value_name = "NAME")]
    hide: Vec<String>,
    /// Turn each model so that its own up is this axis, such as +Z, whatever its format
    #[arg(long, value_name = "AXIS", value_parser = values::direction, allow_hyphen_values = true)]
    upright: Option<Vec3>,
}

#[derive(Args)]
#[command(next_help_heading = "Camera")]
struct CameraOptions {
    /// The scene's upward direction, such as +Z or -Y [default: the format's own]
    #[arg(long, value_name = "AXIS", value_parser = values::direction, allow_hyphen_values = true)]
    up: Option<Vec3>,
    /// Degrees counter-clockwise from the front, seen from above [default: 35]
    #[arg(long, value_name = "DEGREES", value_parser = values::azimuth, allow_negative_numbers = true)]
    azimuth: Option<f32>,
    /// Degrees above the horizon [default: 22]
    #[arg(long, value_name = "DEGREES", value_parser = values::elevation, allow_negative_numbers = true)]
    elevation: Option<f32>,
    /// The vertical angle of view [default: 30]
    #[arg(long, value_name = "DEGREES", value_parser = values::fov)]
    fov: Option<f32>,
    /// Use parallel rays
    #[arg(long)]
    orthographic: bool,
    /// Frame the scene so that it fills this share of the picture [default: 0.9]
    #[arg(long, value_name = "SHARE", value_parser = values::positive)]
    fill: Option<f32>,
    /// Stand this far from the scene's centre, or from a scene file's target [default: as --fill needs]
    #[arg(long, value_name = "LENGTH", value_parser = values::positive)]
    distance: Option<f32>,
    /// Look through one of a glTF model's own cameras, counting from 1
    #[arg(long, value_name = "N", conflicts_with_all = ["azimuth", "elevation", "fill", "distance"])]
    model_camera: Option<std::num::NonZeroUsize>,
}

impl PictureOptions {
    pub(crate) fn posing(&self) -> Posing {
        Posing {
            animation: self.pose.animation.clone(),
            time: self.pose.time,
            hidden: self.pose.hide.clone(),
            upright: self.pose.upright,
        }
    }

    pub(crate) fn overrides(&self) -> Overrides {
        let CameraOptions { up, azimuth, elevation, fov, orthographic, fill, distance, model_camera } = self.camera;
        let model_camera = model_camera.map(usize::from);
        Overrides {
            size: self.size,
            samples: self.samples.map(|count| if count == 1 { Samples::One } else { Samples::Four }),
            background: self.background,
            no_background: self.no_background,
            color: self.color,
            metallic: self.metallic,
            roughness: self.roughness,
            variant: self.variant.clone(),
            environment: EnvironmentTable {
                map: self.light.environment.clone(),
                intensity: self.light.environment_intensity,
                rotation: self.light.environment_rotation,
                background: self.light.show_environment.then_some(true),
                ..EnvironmentTable::default()
            },
            ambient_occlusion: switch(self.light.ambient_occlusion, self.light.no_ambient_occlusion),
            exposure: self.light.exposure,
            tone_mapping: self.light.tone_mapping,
            shading: self.shading,
            cull: self.cull,
            texture_filter: self.texture_filter,
            shadows: switch(self.shadows, self.no_shadows),
            ground: switch(self.ground, self.no_ground),
            model_lights: self.model_lights,
            edges: self.wireframe.then_some(Edges::Alone).or(self.edges.then_some(Edges::Overlaid)),
            edge_color: self.edge_color,
            line_width: self.line_width,
            point_size: self.point_size,
            normalize: false,
            section: self.section,
            camera: CameraOverrides { up, azimuth, elevation, fov, orthographic, fill, distance, model_camera },
        }
    }
}

/// What a pair of flags such as `--ground` and `--no-ground` says, if anything.
fn switch(on: bool, off: bool) -> Option<bool> {
    (on || off).then_some(on)
}
