//! Accessors: typed, strided and perhaps sparse arrays in buffers.

use std::ops::Range;

use gltf_json::accessor::{ComponentType, sparse::Sparse};
use rayon::prelude::*;

use super::{
    GltfFile,
    buffers::{Replaced, size},
    item, known,
};
use crate::Cause;

/// An accessor whose elements are all known to lie in their buffers.
pub(super) struct Accessor<'a> {
    pub(super) count: usize,
    format: ElementFormat,
    /// Without them, every element is zero.
    dense: Option<Strided<'a>>,
    /// The elements that are replaced, and their values.
    sparse: Option<(&'a Replaced, Strided<'a>)>,
}

/// Some elements of an accessor.
pub(super) enum Selection {
    Span(Range<usize>),
    /// In rising order.
    Listed(Vec<u32>),
}

impl Selection {
    /// How many elements it picks.
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Span(span) => span.len(),
            Self::Listed(numbers) => numbers.len(),
        }
    }

    /// How many elements an accessor must have.
    pub(super) fn end(&self) -> usize {
        match self {
            Self::Span(span) => span.end,
            Self::Listed(numbers) => numbers.last().map_or(0, |&last| last as usize + 1),
        }
    }
}

#[derive(Clone, Copy)]
struct ElementFormat {
    component: ComponentType,
    width: usize,
    is_normalized: bool,
}

#[derive(Clone, Copy)]
struct Strided<'a> {
    bytes: &'a [u8],
    stride: usize,
}

impl ElementFormat {
    /// `count` elements from `offset` in a view, unless they run past its end.
    fn within(self, (view, stride): (&[u8], Option<usize>), offset: usize, count: usize) -> Option<Strided<'_>> {
        let bytes = view.get(offset..).unwrap_or_default();
        let has_room = count <= self.room((view, stride), offset);
        has_room.then(|| Strided { bytes, stride: stride.unwrap_or(self.component.size() * self.width) })
    }

    /// How many whole elements there are from `offset` in a view.
    fn room(self, (view, stride): (&[u8], Option<usize>), offset: usize) -> usize {
        let length = self.component.size() * self.width;
        view.len().checked_sub(offset.saturating_add(length)).map_or(0, |rest| 1 + rest / stride.unwrap_or(length))
    }

    /// Components that the element lacks are 1, as a colour's alpha is.
    #[inline]
    fn element<const N: usize>(self, from: Strided, index: usize) -> [f64; N] {
        let bytes = &from.bytes[index * from.stride..];
        let component = |at: usize| self.component(&bytes[at * self.component.size()..]);
        std::array::from_fn(|at| if at < self.width { component(at) } else { 1.0 })
    }

    #[inline]
    fn component(self, bytes: &[u8]) -> f64 {
        let whole = |value: f64, one: f64| if self.is_normalized { (value / one).max(-1.0) } else { value };
        let (pair, quad) = (|| [bytes[0], bytes[1]], || [bytes[0], bytes[1], bytes[2], bytes[3]]);
        match self.component {
            ComponentType::I8 => whole(bytes[0].cast_signed().into(), i8::MAX.into()),
            ComponentType::U8 => whole(bytes[0].into(), u8::MAX.into()),
            ComponentType::I16 => whole(i16::from_le_bytes(pair()).into(), i16::MAX.into()),
            ComponentType::U16 => whole(u16::from_le_bytes(pair()).into(), u16::MAX.into()),
            ComponentType::U32 => u32::from_le_bytes(quad()).into(),
            ComponentType::F32 => f32::from_le_bytes(quad()).into(),
        }
    }
}

impl<'a> Accessor<'a> {
    /// Accessor `index`, which must have at least `least_width` components in each element.
    pub(super) fn open(index: usize, least_width: usize, source: &'a GltfFile) -> Result<Self, Cause> {
        /// An accessor with no buffer view is all zeros. It may have this many more elements than the file has bytes.
        const SPARE_ZEROS: usize = 1 << 16;
        let accessor = item(&source.document.accessors, index, "accessor")?;
        let count = size(accessor.count);
        let width = known(&accessor.type_, "type")?.multiplicity();
        let component = known(&accessor.component_type, "componentType")?.0;
        let format = ElementFormat { component, width, is_normalized: accessor.normalized };
        let too_narrow = format!("accessor {index} has {width} components where {least_width} are needed");
        Cause::check(width >= least_width, &too_narrow)?;
        let too_many = || Cause::Invalid(format!("accessor {index} counts {count} elements, more than the file holds"));
        if count > source.byte_count + SPARE_ZEROS && accessor.buffer_view.is_none() {
            return Err(too_many());
        }
        let offset = accessor.byte_offset.map_or(0, size);
        let view = accessor.buffer_view.map(|view| source.view(view)).transpose()?;
        let held = view.filter(|_| source.is_cut_short).map_or(count, |view| count.min(format.room(view, offset)));
        let dense = view.map(|view| format.within(view, offset, held).ok_or_else(too_many)).transpose()?;
        let sparse = |sparse| {
            let out_of_range = || Cause::Invalid(format!("the sparse part of accessor {index} is out of range"));
            let is_in_range = |(replaced, _): &(&Replaced, _)| {
                replaced.len() <= count && replaced.last().is_none_or(|&(last, _)| last < count)
            };
            Self::replacements(index, sparse, format, source)?.filter(is_in_range).ok_or_else(out_of_range)
        };
        Ok(Self { count: held, format, dense, sparse: accessor.sparse.as_ref().map(sparse).transpose()? })
    }

    fn replacements(
        index: usize,
        sparse: &Sparse,
        format: ElementFormat,
        source: &'a GltfFile,
    ) -> Result<Option<(&'a Replaced, Strided<'a>)>, Cause> {
        let Sparse { indices, values, .. } = sparse;
        let count = size(sparse.count);
        let component = known(&indices.component_type, "componentType")?.0;
        let index_format = ElementFormat { component, width: 1, is_normalized: false };
        let indices = index_format.within(source.view(indices.buffer_view)?, size(indices.byte_offset), count);
        let values = format.within(source.view(values.buffer_view)?, size(values.byte_offset), count);
        let sorted = |indices| {
            let mut replaced =
                Vec::from_iter((0..count).map(|at| (index_format.element::<1>(indices, at)[0] as usize, at)));
            replaced.sort_unstable();
            replaced
        };
        Ok(source.replaced[index].get_or_init(|| indices.map(sorted)).as_ref().zip(values))
    }

    /// The first `count` elements, which the accessor must have, as `make` turns them.
    pub(super) fn first<T: Send, const N: usize>(&self, count: usize, make: impl Fn([f64; N]) -> T + Sync) -> Vec<T> {
        self.select(&Selection::Span(0..count), make)
    }

    /// Some elements, which must be under [`count`](Self::count), as `make` turns them.
    pub(super) fn select<T: Send, const N: usize>(
        &self,
        selection: &Selection,
        make: impl Fn([f64; N]) -> T + Sync,
    ) -> Vec<T> {
        const ELEMENTS_PER_TASK: usize = 1 << 14;
        let zero = std::array::from_fn(|at| if at < self.format.width { 0.0 } else { 1.0 });
        let (range, listed) = match selection {
            Selection::Span(span) => (span.clone(), None),
            Selection::Listed(numbers) => (0..numbers.len(), Some(numbers)),
        };
        let element = |at: usize| {
            let index = listed.map_or(at, |numbers| numbers[at] as usize);
            let replacement = self.sparse.and_then(|(replaced, values)| {
                Some((values, replaced[replaced.binary_search_by_key(&index, |&(number, _)| number).ok()?].1))
            });
            let place = replacement.or(self.dense.map(|dense| (dense, index)));
            make(place.map_or(zero, |(values, index)| self.format.element(values, index)))
        };
        range.into_par_iter().with_min_len(ELEMENTS_PER_TASK).map(element).collect()
    }
}
