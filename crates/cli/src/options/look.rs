//! The flags for colours, shading, shadows and lines.

use clap::Args;
use rastile::{
    Cull, Edges, Filter, Scene, Shading,
    formats::{SceneFile, scene_file::MaterialTable},
    glam::{Vec3, Vec4},
};

use super::values;

#[derive(Args, Clone, Debug, Default)]
pub(super) struct LookOptions {
    /// The colour behind everything: a CSS colour such as white or '#3080ff', or linear R,G,B
    #[arg(long, value_name = "COLOR", value_parser = values::color_and_alpha)]
    background: Option<Vec4>,
    /// Leave the background transparent
    #[arg(long, conflicts_with = "background")]
    no_background: bool,
    /// The colour of every object. Textures and vertex colours are multiplied by it
    #[arg(long, value_name = "COLOR", value_parser = values::color_and_alpha)]
    color: Option<Vec4>,
    /// The lighting model [default: blinn-phong]
    #[arg(long, value_name = "MODEL", value_parser = values::keyword::<Shading>())]
    shading: Option<Shading>,
    /// Which faces are left out [default: none]
    #[arg(long, value_name = "FACES", value_parser = values::keyword::<Cull>())]
    cull: Option<Cull>,
    /// How texels are mixed [default: trilinear]
    #[arg(long, value_name = "FILTER", value_parser = values::keyword::<Filter>())]
    texture_filter: Option<Filter>,
    /// Draw shadows, from the first light if no light has one
    #[arg(long, overrides_with = "no_shadows")]
    shadows: bool,
    /// Draw no shadows, and so no ground
    #[arg(long)]
    no_shadows: bool,
    /// Add an invisible floor that catches shadows, as a bare model has
    #[arg(long, overrides_with = "no_ground")]
    ground: bool,
    /// Leave that floor out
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
    /// The colour of those edges [default: the material's in a wireframe, else black]
    #[arg(long, value_name = "COLOR", value_parser = values::opaque_color)]
    edge_color: Option<Vec3>,
    /// The width of lines and edges [default: 1]
    #[arg(long, value_name = "PIXELS", value_parser = values::stroke_pixels)]
    line_width: Option<f32>,
    /// The side of points [default: 2]
    #[arg(long, value_name = "PIXELS", value_parser = values::stroke_pixels)]
    point_size: Option<f32>,
}

impl LookOptions {
    pub(super) fn apply(&self, file: &mut SceneFile) {
        let own_background = file.image.background.unwrap_or_else(|| Scene::default().background);
        let clear = self.no_background.then(|| own_background.with_w(0.0));
        file.image.background = self.background.or(clear).or(file.image.background);

        let render = &mut file.render;
        render.shading = self.shading.or(render.shading);
        render.cull = self.cull.or(render.cull);
        render.texture_filter = self.texture_filter.or(render.texture_filter);
        let edges = self.wireframe.then_some(Edges::Alone).or(self.edges.then_some(Edges::Overlaid));
        render.edges = edges.or(render.edges);
        render.edge_color = self.edge_color.or(render.edge_color);
        render.line_width = self.line_width.or(render.line_width);
        render.point_size = self.point_size.or(render.point_size);
        render.shadows = switch(self.shadows, self.no_shadows).or(render.shadows);
        render.ground = switch(self.ground, self.no_ground || self.no_shadows).or(render.ground);
        render.model_lights = self.model_lights.then_some(true).or(render.model_lights);

        // `[render]` only gives defaults, so a flag must also go to the materials to win over a model's own choices.
        file.object.iter_mut().for_each(|object| self.apply_to_material(&mut object.material));
        file.needs_shadow |= self.shadows;
    }

    fn apply_to_material(&self, material: &mut MaterialTable) {
        material.diffuse = self.color.map(Vec4::truncate).or(material.diffuse);
        material.opacity = self.color.map(|color| color.w).filter(|&alpha| alpha < 1.0).or(material.opacity);
        material.shading = self.shading.or(material.shading);
        material.cull = self.cull.or(material.cull);
        material.texture_filter = self.texture_filter.or(material.texture_filter);
    }
}

/// What a pair of flags such as `--ground` and `--no-ground` says, if anything.
fn switch(on: bool, off: bool) -> Option<bool> {
    (on || off).then_some(on)
}
