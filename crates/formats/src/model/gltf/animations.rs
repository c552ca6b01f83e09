//! Animations. A channel that cannot be read is left out with a warning, since the model can be drawn without it.

use std::collections::HashMap;

use rastile_scene::rig::{Animation, Channel, Interpolation, Property};
use serde::Deserialize;

use super::{Accessor, GltfFile, item};
use crate::{Cause, Problem, limits::MAX_MOTION_NUMBERS, quoted};

#[derive(Default, Deserialize)]
#[serde(default)]
struct WrittenAnimation {
    name: Option<String>,
    channels: Vec<WrittenChannel>,
    samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
struct WrittenChannel {
    sampler: usize,
    target: Target,
}

#[derive(Deserialize)]
struct Target {
    /// Without one, an extension says what is driven.
    node: Option<usize>,
    path: String,
}

#[derive(Clone, PartialEq, Eq, Hash, Deserialize)]
struct Sampler {
    input: usize,
    output: usize,
    interpolation: Option<String>,
}

pub(super) fn read(source: &GltfFile) -> Vec<Animation> {
    let mut reader = ChannelReader { source, known: HashMap::new(), number_count: 0 };
    let read_one = |(number, written): (usize, &serde_json::Value)| {
        let warn = |cause| source.reading.warn(Problem::Unreadable, 1, format!("animation {}: {cause}", number + 1));
        let written = WrittenAnimation::deserialize(written).map_err(|error| warn(quoted(error.to_string())));
        let WrittenAnimation { name, channels, samplers } = written.unwrap_or_default();
        let read = |channel| reader.channel(channel, &samplers).map_err(|cause| warn(cause.to_string())).ok()?;
        Animation { name: name.unwrap_or_default(), channels: channels.iter().filter_map(read).collect() }
    };
    source.document.animations.as_array().into_iter().flatten().enumerate().map(read_one).collect()
}

struct ChannelReader<'a> {
    source: &'a GltfFile<'a>,
    /// Channels that have the same sampler and path share their keys.
    known: HashMap<(Sampler, String), Channel>,
    /// How many numbers have been read. The file's length does not bound them, since accessors may overlap.
    number_count: usize,
}

impl ChannelReader<'_> {
    fn channel(&mut self, written: &WrittenChannel, samplers: &[Sampler]) -> Result<Option<Channel>, Cause> {
        let Target { node: Some(node), path } = &written.target else { return Ok(None) };
        item(&self.source.document.nodes, *node, "node")?;
        let sampler = item(samplers, written.sampler, "sampler")?;
        let key = (sampler.clone(), path.clone());
        if let Some(known) = self.known.get(&key) {
            return Ok(Some(known.for_node(*node)));
        }
        let interpolation = match sampler.interpolation.as_deref() {
            None | Some("LINEAR") => Interpolation::Linear,
            Some("STEP") => Interpolation::Step,
            Some("CUBICSPLINE") => Interpolation::CubicSpline,
            Some(other) => return Err(Cause::Invalid(format!("glTF has no interpolation {}", quoted(other)))),
        };
        let (property, values) = match path.as_str() {
            "translation" => (Property::Translation, self.numbers::<3>(sampler.output)?),
            "rotation" => (Property::Rotation, self.numbers::<4>(sampler.output)?),
            "scale" => (Property::Scale, self.numbers::<3>(sampler.output)?),
            "weights" => (Property::Weights, self.numbers::<1>(sampler.output)?),
            other => return Err(Cause::Invalid(format!("a node has no {}", quoted(other)))),
        };
        let times = self.numbers::<1>(sampler.input)?;
        let channel = Channel::new(*node, property, interpolation, times, values).map_err(Cause::invalid)?;
        self.known.insert(key, channel.clone());
        Ok(Some(channel))
    }

    fn numbers<const WIDTH: usize>(&mut self, index: usize) -> Result<Vec<f32>, Cause> {
        let accessor = Accessor::open(index, WIDTH, self.source)?;
        self.number_count = self.number_count.saturating_add(accessor.count * WIDTH);
        Cause::check_limit(self.number_count, MAX_MOTION_NUMBERS, "numbers in animations")?;
        Ok(accessor.first(accessor.count, |element: [f64; WIDTH]| element.map(|number| number as f32)).into_flattened())
    }
}
