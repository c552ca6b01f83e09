//! A picture and its labels together. They share one snapshot of the scene and, at one sample a pixel, one visibility buffer.

use std::{collections::HashMap, sync::Arc};

use glam::{Vec3, Vec4};
use rastile_binning::{Pass, Purpose};
use rastile_math::{
    color::{LINEAR_OF_LEVEL, linear_to_srgb},
    grid::Samples,
};
use rastile_scene::{AlphaMode, Material, Object, Scene, Shot, prepared::Snapshot};
use rastile_shading::ChannelOrder;

use crate::{
    Error, Geometry, Renderer,
    frame::{ColorTarget, Frame, LabelSources},
    output::{Arrays, Output, Request, Target, byte_count},
    renderer::{check_scene, check_size},
};

impl Renderer {
    /// Finds the depth, object and normal at each pixel's centre, whatever the shot's samples are.
    pub fn geometry(&mut self, scene: &Scene, shot: &Shot) -> Result<Geometry, Error> {
        check_size(shot)?;
        let mut geometry = Geometry::new(shot.size);
        let targets = vec![
            (Output::Depth, bytemuck::cast_slice_mut(&mut geometry.depth)),
            (Output::Ids, bytemuck::cast_slice_mut(&mut geometry.ids)),
            (Output::Normals, bytemuck::cast_slice_mut(&mut geometry.normals)),
        ];
        self.render_targets(&Request::new(scene, *shot), targets)?;
        Ok(geometry)
    }

    /// Draws any of a frame's outputs. With [`Samples::One`], the scene is rasterized only once for them all.
    pub fn render_arrays(&mut self, request: &Request, outputs: &[Output]) -> Result<Arrays, Error> {
        check_size(&request.shot)?;
        let mut arrays = Arrays::zeroed(outputs, request.shot.size);
        self.render_targets(request, arrays.targets())?;
        Ok(arrays)
    }

    /// [`render_arrays`](Self::render_arrays) into your own memory.
    pub fn render_targets(&mut self, request: &Request, targets: Vec<Target>) -> Result<(), Error> {
        check(request, &targets)?;
        let (pictures, mut labels): (Vec<_>, Vec<_>) = targets.into_iter().partition(|(output, _)| output.is_picture());
        let albedos = Vec::from_iter(labels.extract_if(.., |(output, _)| *output == Output::Albedo));
        let clear = request.backdrop.map(|_| without_background(request.scene));
        let scene = clear.as_ref().unwrap_or(request.scene);
        let mut pixels = std::mem::take(&mut self.spare_pixels);
        if !pictures.is_empty() && request.supersample != 1 {
            pixels = self.render_supersampled(scene, &request.shot, request.supersample)?.into_pixels();
        } else if !(pictures.is_empty() && albedos.is_empty()) {
            pixels.resize(request.shot.size.element_product() as usize, [0; 4]);
        }
        let shot = Shot { samples: Samples::One, ..request.shot };
        self.draw(scene, &shot, Purpose::Geometry, |frame, camera| {
            let picture = Pass { samples: request.shot.samples, purpose: Purpose::Color, ..*camera };
            let picture = Some(&picture).filter(|_| !pictures.is_empty() && request.supersample == 1);
            if let Some(picture) = picture {
                frame.draw_color(picture, ColorTarget::Encoded(ChannelOrder::Rgba, &mut pixels))?;
            }
            if let Some(backdrop) = request.backdrop.filter(|_| !pictures.is_empty()) {
                pixels.iter_mut().zip(backdrop).for_each(|(pixel, &behind)| *pixel = over(*pixel, behind));
            }
            pictures.into_iter().for_each(|target| store(&pixels, target));
            if !labels.is_empty() || !albedos.is_empty() {
                frame.find_labelled(camera, picture)?;
                draw_labels(frame, camera, request, &mut labels)?;
            }
            if !albedos.is_empty() {
                frame.draw_unlit(&Pass { snapshot: &Snapshot::new(&unlit(camera.snapshot)), ..*camera }, &mut pixels);
                albedos.into_iter().for_each(|target| store(&pixels, target));
            }
            Ok(())
        })?;
        self.spare_pixels = pixels;
        Ok(())
    }
}

fn check(request: &Request, targets: &[Target]) -> Result<(), Error> {
    check_size(&request.shot)?;
    let expected = request.shot.size.element_product() as usize;
    if let Some((output, bytes)) =
        targets.iter().find(|(output, bytes)| bytes.len() != byte_count(*output, request.shot.size))
    {
        return Err(Error::BufferLength { expected, found: bytes.len() / output.pixel_bytes() });
    }
    match request.backdrop {
        Some(backdrop) if backdrop.len() != expected => Err(Error::BufferLength { expected, found: backdrop.len() }),
        _ => Ok(()),
    }
}

fn draw_labels(frame: &mut Frame, camera: &Pass, request: &Request, targets: &mut [Target]) -> Result<(), Error> {
    let mut next = None;
    if targets.iter().any(|(output, _)| *output == Output::Flow) {
        let has_same_objects = |(scene, _): &(&Scene, Shot)| scene.objects.len() == request.scene.objects.len();
        let (scene, shot) = request.next.filter(has_same_objects).ok_or(Error::NoNextFrame)?;
        check_scene(scene)?;
        let snapshot = Snapshot::new(scene);
        let view = shot.camera.view(shot.size, snapshot.bounds)?;
        next = Some((snapshot, view));
    }
    if !targets.is_empty() {
        let next = next.as_ref().map(|(snapshot, view)| (snapshot, view));
        frame.draw_labels(camera, LabelSources { objects: request.objects, next }, targets);
    }
    Ok(())
}

fn without_background(scene: &Scene) -> Scene {
    let mut clear = Scene { background: Vec4::ZERO, background_top: None, ..scene.clone() };
    clear.environment.iter_mut().for_each(|environment| environment.background = false);
    clear
}

/// The same parts in their bare colours, against black. Holes are in the visibility buffer already, so nothing needs an
/// alpha, except that a part which labels do not show stays clear.
fn unlit(snapshot: &Snapshot) -> Scene {
    let bare = |own: &Material| Material {
        diffuse_map: own.diffuse_map.clone(),
        alpha: Some(AlphaMode::Opaque),
        opacity: if own.opacity > 0.5 { 1.0 } else { 0.0 },
        // The visibility buffer names the primitives of the mesh that a vertex stage makes.
        shader: own.shader.clone().filter(|shader| shader.needs().vertex_stage.is_some() || shader.needs().blend),
        ..Material::unlit(own.diffuse)
    };
    let mut models = HashMap::new();
    let object = |own: &Object| {
        let model = models.entry(Arc::as_ptr(&own.model)).or_insert_with(|| Arc::new(own.model.map_materials(bare)));
        Object { model: model.clone(), ..own.clone() }
    };
    let Scene { ref objects, defaults, edges, edge_color, line_width, point_size, .. } = *snapshot.scene;
    let objects = objects.iter().map(object).collect();
    Scene { objects, defaults, edges, edge_color, line_width, point_size, background: Vec4::W, ..Scene::default() }
}

/// A pixel laid over an opaque one, in linear light.
#[inline]
fn over([red, green, blue, alpha]: [u8; 4], behind: [u8; 3]) -> [u8; 4] {
    const WHITE: f32 = u8::MAX as f32;
    let linear = |levels: [u8; 3]| Vec3::from(levels.map(|level| LINEAR_OF_LEVEL[usize::from(level)]));
    let [red, green, blue] = match alpha {
        0 => behind,
        u8::MAX => [red, green, blue],
        _ => {
            let mixed = linear(behind).lerp(linear([red, green, blue]), f32::from(alpha) / WHITE);
            (mixed.map(linear_to_srgb) * WHITE).round().as_u8vec3().to_array()
        }
    };
    [red, green, blue, u8::MAX]
}

/// Copies pixels to an output of three or four bytes each.
fn store(pixels: &[[u8; 4]], (output, bytes): Target) {
    if output == Output::Rgba {
        return bytes.copy_from_slice(pixels.as_flattened());
    }
    // Each pixel is written whole, and the next one covers its alpha. That is one store where three bytes take two.
    let Some((last, others)) = pixels.split_last() else { return };
    for (eight, first) in others.chunks(8).zip((0..).step_by(24)) {
        match (eight.first_chunk::<8>(), bytes[first..].first_chunk_mut::<25>()) {
            (Some(eight), Some(to)) => (0..8).for_each(|index| to[3 * index..][..4].copy_from_slice(&eight[index])),
            _ => bytes[first..].chunks_mut(3).zip(eight).for_each(|(to, pixel)| to.copy_from_slice(&pixel[..3])),
        }
    }
    bytes[3 * others.len()..].copy_from_slice(&last[..3]);
}
