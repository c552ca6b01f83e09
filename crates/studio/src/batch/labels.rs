//! A frame's labels: which arrays its files need, and those files' bytes.

use std::path::Path;

use rastile_formats::{self as formats, Cause, Error, FrameOutput, MapFormat, NpzWriter};
use rastile_renderer::{Arrays, Coverage, Element, Instance, Output};

use super::{IdsOf, Outputs};
use crate::scene_file::LoadedScene;

/// What is drawn of a frame, beside its picture.
pub(super) struct Labels {
    pub(super) arrays: Arrays,
    /// For each of the scene's own objects, if they are wanted.
    pub(super) instances: Vec<Instance>,
    /// For each of those objects, how many nodes the objects before it have, if ids tell parts apart.
    pub(super) earlier_nodes: Vec<u32>,
}

impl Outputs {
    /// The arrays that one of a frame's files is made from.
    pub(super) fn arrays_for(&self, file: FrameOutput) -> &[Output] {
        match (file, self.ids_of.unwrap_or_default()) {
            (FrameOutput::Image, _) => &[],
            (FrameOutput::Depth, _) => &[Output::Depth],
            (FrameOutput::Normals, _) => &[Output::Normals],
            (FrameOutput::Ids, IdsOf::Objects) => &[Output::Ids],
            (FrameOutput::Ids, IdsOf::Parts) => &[Output::Parts],
            (FrameOutput::Ids, IdsOf::Classes) => &[Output::Classes],
            (FrameOutput::Labels, _) if self.include.is_empty() => {
                &[Output::Depth, Output::Ids, Output::Classes, Output::Parts]
            }
            (FrameOutput::Labels, _) => &self.include,
        }
    }
}

/// [`Labels::earlier_nodes`].
pub(super) fn earlier_nodes(loaded: &LoadedScene) -> Result<Vec<u32>, Error> {
    let counts = loaded.rigs().zip(&loaded.entries).flat_map(|(rig, entry)| entry.clone().map(|_| rig.nodes().len()));
    let mut total = 0;
    let earlier = counts.map(|count| {
        total += count;
        (total - count) as u32
    });
    let earlier = earlier.collect();
    Cause::check_limit(total, u32::MAX as usize, "parts with ids")?;
    Ok(earlier)
}

impl Labels {
    /// The bytes of one of the frame's files. The arrays must hold the ids, and [what it needs](Outputs::arrays_for).
    pub(super) fn encode(&self, outputs: &Outputs, file: FrameOutput, path: &Path) -> Result<Vec<u8>, Error> {
        if file == FrameOutput::Labels {
            return self.archive(outputs);
        }
        let (size, format) = (self.arrays.size(), MapFormat::from_path(path)?);
        let integers = |output| self.arrays.integers(output).unwrap_or_default();
        let floats = |output| self.arrays.floats(output).unwrap_or_default();
        match outputs.arrays_for(file) {
            [Output::Depth] => {
                let scale = outputs.depth_scale.unwrap_or(Outputs::DEFAULT_DEPTH_SCALE);
                formats::encode_depth(floats(Output::Depth), integers(Output::Ids), size, format, scale)
            }
            [Output::Normals] => formats::encode_normals(bytemuck::cast_slice(floats(Output::Normals)), size, format),
            [Output::Parts] => {
                let earlier = |id: u32| self.earlier_nodes.get((id as usize).wrapping_sub(1)).copied().unwrap_or(0);
                let parts = integers(Output::Ids).iter().zip(integers(Output::Parts));
                formats::encode_ids(&Vec::from_iter(parts.map(|(&id, part)| earlier(id) + part)), size, format)
            }
            [Output::Classes] => formats::encode_ids(integers(Output::Classes), size, format),
            _ => formats::encode_ids(integers(Output::Ids), size, format),
        }
    }

    fn archive(&self, outputs: &Outputs) -> Result<Vec<u8>, Error> {
        let (size, mut archive) = (self.arrays.size(), NpzWriter::default());
        for output in Output::all().filter(|output| outputs.arrays_for(FrameOutput::Labels).contains(output)) {
            let (name, bytes, shape) =
                (output.name(), self.arrays.bytes(output).unwrap_or_default(), &output.shape(size));
            match output.element() {
                Element::Byte => archive.add(name, bytes, shape),
                Element::Integer => archive.add::<u32>(name, bytemuck::cast_slice(bytes), shape),
                Element::Float => archive.add::<f32>(name, bytemuck::cast_slice(bytes), shape),
            }?;
        }
        if outputs.instances {
            let (all, count) = (|| self.instances.iter(), self.instances.len());
            for (prefix, coverages) in
                [("", Vec::from_iter(all().map(|own| own.visible))), ("full_", all().map(|own| own.full).collect())]
            {
                archive.add(
                    &format!("{prefix}boxes"),
                    &Vec::from_iter(coverages.iter().flat_map(Coverage::coco_box)),
                    &[count, 4],
                )?;
                archive.add(
                    &format!("{prefix}pixels"),
                    &Vec::from_iter(coverages.iter().map(|own| i64::from(own.pixels))),
                    &[count],
                )?;
            }
            archive.add("visible_fractions", &Vec::from_iter(all().map(Instance::visible_fraction)), &[count])?;
            let masks = Vec::from_iter(all().map(|own| &own.mask[..]));
            archive.add_masks("full_masks", &masks, [size.y as usize, size.x as usize])?;
        }
        archive.finish()
    }
}
