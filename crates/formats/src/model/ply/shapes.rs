//! What a PLY file's tables mean: faces, strips, edges or a cloud of points.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, Vec2, Vec3, Vec4};
use ply_rs_bw::ply::ScalarType;
use rastile_scene::Topology;

use super::{splats, tables::*};
use crate::{
    Cause, Problem,
    model::{RawMesh, RawVertices, Reading, geometry::decode_colors, polygon::Triangulation},
    origin,
};

/// A mesh, and the number of its texture if it has the coordinates for one.
pub(super) type Shape = (RawMesh, Option<usize>);

/// The faces and the edges, or the points if there are neither, and the origin that was taken from their positions.
pub(super) fn of(mut tables: Tables, reading: &Reading) -> Result<(Vec<Shape>, DVec3), Cause> {
    if tables.contains_key("chunk") && tables.get("vertex").is_none_or(|vertex| vertex.rows(POSITION).is_none()) {
        return Err(Cause::Unsupported("a compressed file of splats".into()));
    }
    let [vertex, face, strip, edge] =
        ["vertex", "face", "tristrips", "edge"].map(|name| tables.remove(name).unwrap_or_default());
    let lacking = || Cause::invalid("the header has no `vertex` element with `x`, `y` and `z`");
    let positions: Vec<DVec3> = vertex.rows(POSITION).ok_or_else(lacking)?.map(DVec3::from).collect();
    let count = positions.len();
    let index = |&index: &f64| match index as u32 {
        whole if f64::from(whole) == index && (whole as usize) < count => Ok(whole),
        _ => Err(Cause::Invalid(format!("there is no vertex {index}: the file has {count}, counting from 0"))),
    };
    let mut corners = Vec::new();
    for corner in face.lists(CORNERS).into_iter().flatten().flatten() {
        corners.push(index(corner)?);
    }
    let strips: Vec<u32> = strip_corners(&strip).map(|corner| index(&corner)).collect::<Result<_, _>>()?;
    let ends: Vec<u32> =
        edge.rows(ENDS).into_iter().flatten().flatten().map(|end| index(&end)).collect::<Result<_, _>>()?;

    let is_cloud = corners.is_empty() && strips.is_empty() && ends.is_empty();
    let mut is_used = vec![is_cloud; positions.len()];
    corners.iter().chain(&strips).chain(&ends).for_each(|&vertex| is_used[vertex as usize] = true);
    let origin =
        origin::of(positions.iter().zip(is_used).filter_map(|(&position, is_used)| is_used.then_some(position)));
    let vertices = vertices_of(&vertex, positions.into_iter().map(|position| (position - origin).as_vec3()).collect());

    let others =
        [(Topology::Triangles, strips), (Topology::Lines, ends)].into_iter().filter(|(_, indices)| !indices.is_empty());
    let with_first_texture = |mesh: RawMesh| {
        let texture = mesh.vertices.uvs.is_some().then_some(0);
        (mesh, texture)
    };
    let others = others.map(|(topology, indices)| RawMesh::new(topology, vertices.clone(), Some(indices)));
    let mut geometries: Vec<Shape> = others.map(with_first_texture).collect();
    if is_cloud {
        geometries.push(with_first_texture(splats::cloud(&vertex, vertices)));
    } else if !corners.is_empty() {
        let mesh = faces(&face, corners, vertices, reading);
        geometries.extend(if mesh.vertices.uvs.is_some() { by_texture(mesh, &face) } else { vec![(mesh, None)] });
    }
    Ok((geometries, origin))
}

fn vertices_of(table: &ElementTable, positions: Vec<Vec3>) -> RawVertices {
    RawVertices {
        positions,
        normals: table.rows(NORMAL).map(|rows| rows.map(|normal| DVec3::from(normal).as_vec3()).collect()),
        uvs: table.rows(UV).map(|rows| rows.map(|uv| DVec2::from(uv).as_vec2()).collect()),
        colors: colors(table).or_else(|| splats::colors(table)),
        ..RawVertices::default()
    }
}

/// Bytes run to 255. Any other type runs to 1, 255 or 65,535, and only its values say which.
fn colors(table: &ElementTable) -> Option<Vec<Vec4>> {
    let brightest = table.rows(COLOR)?.flatten().filter(|channel| channel.is_finite()).fold(0.0, f64::max);
    let white = match table.scalars(COLOR[0])?.1 {
        ScalarType::Float | ScalarType::Double if brightest < 2.0 => 1.0,
        _ if brightest > f64::from(u8::MAX) => f64::from(u16::MAX),
        _ => f64::from(u8::MAX),
    };
    let mut colors: Vec<Vec4> =
        table.rows(COLOR)?.map(|color| (DVec3::from(color) / white).as_vec3().extend(1.0)).collect();
    decode_colors(&mut colors);
    Some(colors)
}

/// The corners of the triangles in strips that are ended by −1.
fn strip_corners(table: &ElementTable) -> impl Iterator<Item = f64> {
    let strips = table.lists(CORNERS).into_iter().flatten().flat_map(|list| list.split(|&index| index == -1.0));
    strips.flat_map(|strip| {
        strip.windows(3).enumerate().flat_map(|(at, three)| [three[at % 2], three[1 - at % 2], three[2]])
    })
}

/// `corners` are the checked indices of all the faces in turn.
fn faces(table: &ElementTable, mut corners: Vec<u32>, mut vertices: RawVertices, reading: &Reading) -> RawMesh {
    let lengths = || table.lists(CORNERS).into_iter().flatten().map(<[f64]>::len);
    let colors = colors(table).filter(|_| vertices.colors.is_none());
    let colors = colors.map(|colors| {
        colors.into_iter().zip(lengths()).flat_map(|(color, length)| std::iter::repeat_n(color, length)).collect()
    });
    let uvs = table
        .lists(CORNER_UVS)
        .map(|lists| lists.zip(lengths()).flat_map(|(list, length)| corner_uvs(list, length)).collect());
    if colors.is_some() || uvs.is_some() {
        let unshared = vertices.picked(&corners);
        vertices = RawVertices { colors: colors.or(unshared.colors), uvs: uvs.or(unshared.uvs), ..unshared };
        corners = (0..corners.len() as u32).collect();
    }
    if lengths().all(|length| length == 3) {
        return RawMesh::new(Topology::Triangles, vertices, Some(corners));
    }
    let mut triangles = Triangulation::default();
    let mut rest = &corners[..];
    for polygon in lengths().map_while(|length| rest.split_off(..length)).filter(|polygon| polygon.len() >= 3) {
        triangles.add_polygon(polygon, &vertices.positions);
    }
    let dropped = lengths().filter(|&length| length < 3).count();
    reading.warn(Problem::DroppedElement, dropped, "a face has fewer than three corners");
    RawMesh::of_polygons(vertices, triangles)
}

/// The mesh of all the faces, cut into one for each texture.
fn by_texture(mesh: RawMesh, table: &ElementTable) -> Vec<Shape> {
    let numbers = table.scalars(TEXTURE_NUMBER).map(|(numbers, _)| numbers);
    let mut uv_lists = table.lists(CORNER_UVS);
    let mut triangles: BTreeMap<Option<usize>, Vec<usize>> = BTreeMap::new();
    let mut next = 0;
    for (face, corners) in table.lists(CORNERS).into_iter().flatten().enumerate() {
        let has_uvs = uv_lists.as_mut().and_then(Iterator::next).is_none_or(|list| !list.is_empty());
        let number = numbers.map_or(0.0, |numbers| numbers[face]);
        let first = next;
        next += corners.len().saturating_sub(2);
        triangles.entry((has_uvs && number >= 0.0).then_some(number as usize)).or_default().extend(first..next);
    }
    match Vec::from_iter(triangles)[..] {
        [(texture, _)] => vec![(mesh, texture)],
        ref several => several.iter().map(|(texture, triangles)| (mesh.picked(triangles), *texture)).collect(),
    }
}

/// A face without a texture has an empty list.
fn corner_uvs(list: &[f64], corners: usize) -> impl Iterator<Item = Vec2> {
    list.as_chunks().0.iter().map(|&uv| DVec2::from(uv).as_vec2()).chain(std::iter::repeat(Vec2::ZERO)).take(corners)
}
