//! FBX's takes, which ufbx bakes from curves, layers and pivots into keys that are joined by straight lines.

use std::collections::HashMap;

use rastile_scene::rig::{Animation, Channel, Interpolation, Property};
use ufbx::{BakedAnim, BakedVec3};

use super::{budget, meshes::blend_channels, values};
use crate::{Cause, Problem, limits::MAX_MOTION_NUMBERS, model::Reading, quoted};

/// Every take that moves something. One that cannot be read is left out, with a warning.
pub(super) fn read(scene: &ufbx::Scene, reading: &Reading) -> Vec<Animation> {
    let mut number_count = 0;
    let mut animations = Vec::new();
    for take in &scene.anim_stacks {
        let name = take.element.name.to_string();
        match bake(scene, take).and_then(|baked| channels(scene, &baked, &mut number_count)) {
            Ok(channels) if channels.is_empty() => {}
            Ok(channels) => animations.push(Animation { name, channels }),
            Err(cause) => reading.warn(
                Problem::Unreadable,
                1,
                format!("the animation {}: {}", quoted(name), reading.tolerate(cause)),
            ),
        }
    }
    animations
}

fn bake(scene: &ufbx::Scene, take: &ufbx::AnimStack) -> Result<ufbx::BakedAnimRoot, Cause> {
    let baked = budget::within(0, |allocator| {
        let options = ufbx::BakeOpts {
            temp_allocator: allocator(),
            result_allocator: allocator(),
            trim_start_time: true,
            key_reduction_enabled: true,
            key_reduction_rotation: true,
            ..Default::default()
        };
        ufbx::bake_anim(scene, &take.anim, options).map_err(Box::new)
    })?;
    baked.map_err(|error| Cause::invalid(&error.description))
}

fn channels(scene: &ufbx::Scene, baked: &BakedAnim, number_count: &mut usize) -> Result<Vec<Channel>, Cause> {
    let mut channels = Vec::new();
    let mut add = |node: u32, property, times: Vec<f64>, width: usize, values: &mut dyn Iterator<Item = f64>| {
        *number_count += times.len() * width;
        Cause::check_limit(*number_count, MAX_MOTION_NUMBERS, "numbers in animations")?;
        if !times.is_empty() {
            let times = Vec::from_iter(times.into_iter().map(|time| time as f32));
            let values = Vec::from_iter(values.map(|value| value as f32));
            let channel = Channel::new(node as usize, property, Interpolation::Linear, times, values);
            channels.push(channel.map_err(Cause::invalid)?);
        }
        Ok::<_, Cause>(())
    };
    for node in &baked.nodes {
        for (property, keys) in [(Property::Translation, &node.translation_keys), (Property::Scale, &node.scale_keys)] {
            let mut numbers = keys.iter().flat_map(|key| values::vector(key.value).to_array());
            add(node.typed_id, property, keys.iter().map(|key| key.time).collect(), 3, &mut numbers)?;
        }
        let keys = &node.rotation_keys;
        let mut numbers = keys.iter().flat_map(|key| values::rotation(key.value).to_array());
        add(node.typed_id, Property::Rotation, keys.iter().map(|key| key.time).collect(), 4, &mut numbers)?;
    }

    // Each blend shape has keys of its own, and one channel drives all of a node's weights.
    let percentages = baked.elements.iter().filter_map(|element| {
        Some((element.element_id, &*element.props.iter().find(|property| property.name == "DeformPercent")?.keys))
    });
    let percentages: HashMap<u32, &[BakedVec3]> = percentages.collect();
    for node in &scene.nodes {
        let keys_of = |shape: &ufbx::BlendChannel| {
            (percentages.get(&shape.element.element_id).copied().unwrap_or_default(), shape.weight)
        };
        let shapes = Vec::from_iter(node.mesh.iter().flat_map(|mesh| blend_channels(mesh)).map(keys_of));
        let mut times = Vec::from_iter(shapes.iter().flat_map(|(keys, _)| keys.iter().map(|key| key.time)));
        times.sort_unstable_by(f64::total_cmp);
        times.dedup();
        let at = |&time: &f64| {
            shapes.iter().map(move |&(keys, rest)| value_at(keys, time).map_or(rest, |percent| percent / 100.0))
        };
        add(node.element.typed_id, Property::Weights, times.clone(), shapes.len(), &mut times.iter().flat_map(at))?;
    }
    Ok(channels)
}

/// The first number of some keys at a time, unless there are none.
fn value_at(keys: &[BakedVec3], time: f64) -> Option<f64> {
    let passed = keys.partition_point(|key| key.time <= time);
    let (from, to) = (keys.get(passed.saturating_sub(1))?, keys.get(passed).or(keys.last())?);
    let share = if to.time > from.time { (time - from.time) / (to.time - from.time) } else { 0.0 };
    Some(from.value.x + (to.value.x - from.value.x) * share)
}
