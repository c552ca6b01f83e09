//! What maps and their filters give.

use rastile::{
    Camera, Filter, Map, Material, Mesh, Model, Renderer, Samples, Scene, Shot, Texture, TextureKind, UvSet,
    glam::{Vec2, Vec3, uvec2, vec2, vec3},
};

use crate::{at_pixel, clear_scene, pixel_shot, render};

const SQUARE: [Vec2; 4] = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y];
const HALVES: [u32; 6] = [0, 1, 2, 0, 2, 3];

#[test]
fn the_pixelated_filter_is_crisp_up_close_and_even_far_away() {
    let chessboard =
        Texture::from_fn(64, 64, TextureKind::Color, |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    let material = Material { diffuse_map: Some(Map::new(chessboard.unwrap())), ..Material::unlit(Vec3::ONE) };
    let greys_at = |side: f32| {
        let mut scene = clear_scene();
        scene.defaults.filter = Filter::Pixelated;
        let mesh = Mesh::triangles(SQUARE.map(|corner| at_pixel(corner * side, 0.0))).uvs(SQUARE).indices(HALVES);
        scene.add(Model::new(mesh.build().unwrap(), material.clone()));
        let image = render(&scene, &pixel_shot(uvec2(12, 12), Samples::One));
        image.pixels().iter().map(|pixel| pixel[0]).collect::<std::collections::BTreeSet<_>>()
    };
    assert!(greys_at(64.0 * 3.3).into_iter().eq([0, 255]));
    assert!(greys_at(13.0).iter().all(|grey| grey.abs_diff(188) <= 1));
}

#[test]
fn a_normal_map_follows_its_own_coordinates_and_its_scale() {
    // The map leans the normal by 45° along rising u, and the second set's u runs against the first's.
    let leaning = Texture::from_fn(1, 1, TextureKind::Data, |_, _| [218, 128, 218, 255]).unwrap();
    let second_set = SQUARE.map(|corner| vec2(1.0 - corner.x, corner.y).extend(0.0).extend(0.0));
    let mesh = Mesh::triangles(SQUARE.map(|corner| corner.extend(0.0))).uvs(SQUARE).extras(second_set).indices(HALVES);
    let shot = Shot::new(Camera::look_at(vec3(0.5, 0.5, 1.0), vec3(0.5, 0.5, 0.0)), 8, 8);
    for (uv_set, normal_scale, slope) in
        [(UvSet::First, 1.0, 1.0), (UvSet::Second, 1.0, -1.0), (UvSet::First, 0.25, 0.25)]
    {
        let normal_map = Some(Map { uv_set, ..Map::new(leaning.clone()) });
        let mut scene = Scene::default();
        scene.add(Model::new(
            mesh.clone().build().unwrap(),
            Material { normal_map, normal_scale, ..Material::default() },
        ));
        let normal = Renderer::new().geometry(&scene, &shot).unwrap().normals[4 * 8 + 4];
        assert!(normal.distance(vec3(slope, 0.0, 1.0).normalize()) < 0.01, "{normal} for {slope}");
    }
}

#[test]
fn a_plain_texture_keeps_its_colour_in_every_layout_level_and_filter() {
    let square = Mesh::triangles(SQUARE.map(|corner| at_pixel(corner * 9.0, 0.0))).uvs(SQUARE).indices(HALVES);
    let square = std::sync::Arc::new(square.build().unwrap());
    for texel in [&[255][..], &[3], &[77, 255], &[255, 0, 130], &[1, 254, 20, 255]] {
        for (side, filter) in
            [(3, Filter::Bilinear), (37, Filter::Trilinear), (300, Filter::Trilinear), (9, Filter::Nearest)]
        {
            let texture = Texture::from_bytes(side, side, texel.repeat((side * side) as usize), TextureKind::Color);
            let map = Map { filter: Some(filter), ..Map::new(texture.unwrap()) };
            let mut scene = clear_scene();
            scene.add(Model::new(square.clone(), Material { diffuse_map: Some(map), ..Material::unlit(Vec3::ONE) }));
            let expected = if let [red, green, blue, ..] = *texel { [red, green, blue] } else { [texel[0]; 3] };
            let image = render(&scene, &pixel_shot(uvec2(9, 9), Samples::One));
            assert!(image.pixels().iter().all(|pixel| pixel[..3] == expected), "{texel:?} at {side}, {filter:?}");
        }
    }
}
