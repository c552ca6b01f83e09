//! Accessors: typed, strided and perhaps sparse arrays in buffers.

use std::ops::Range;

use gltf_json::accessor::{ComponentType, sparse::Sparse};
use rayon::prelude::*;

use super::{GltfFile, buffers::size, item, known};
use crate::Cause;

/// An accessor whose elements are all known to lie in their buffers.
pub(super) struct Accessor<'a> {
    pub(super) count: usize,
    format: ElementFormat,
    /// Without them, every element is zero.
    dense: Option<Strided<'a>>,
    sparse: Option<Replacements<'a>>,
}

/// The numbers of the elements that a sparse accessor replaces, and their values.
type Replacements<'a> = (Vec<usize>, Strided<'a>);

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
        let length = self.component.size() * self.width;
        let bytes = view.get(offset..)?;
        let stride = stride.unwrap_or(length);
        let needed = count.checked_sub(1).map_or(Some(0), |last| last.checked_mul(stride)?.checked_add(length))?;
        (needed <= bytes.len()).then_some(Strided { bytes, stride })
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
        let dense =
            |view| format.within(source.view(view)?, accessor.byte_offset.map_or(0, size), count).ok_or_else(too_many);
        let sparse = |sparse| {
            let is_in_range =
                |(numbers, _): &(Vec<usize>, _)| numbers.len() <= count && numbers.iter().all(|&number| number < count);
            let out_of_range = || Cause::Invalid(format!("the sparse part of accessor {index} is out of range"));
            Self::replacements(sparse, format, source)?.filter(is_in_range).ok_or_else(out_of_range)
        };
        let dense = accessor.buffer_view.map(dense).transpose()?;
        Ok(Self { count, format, dense, sparse: accessor.sparse.as_ref().map(sparse).transpose()? })
    }

    fn replacements(
        sparse: &Sparse,
        format: ElementFormat,
        source: &'a GltfFile,
    ) -> Result<Option<Replacements<'a>>, Cause> {
        let Sparse { indices, values, .. } = sparse;
        let count = size(sparse.count);
        let component = known(&indices.component_type, "componentType")?.0;
        let index_format = ElementFormat { component, width: 1, is_normalized: false };
        let indices = index_format.within(source.view(indices.buffer_view)?, size(indices.byte_offset), count);
        let values = format.within(source.view(values.buffer_view)?, size(values.byte_offset), count);
        let numbers = |indices| (0..count).map(|at| index_format.element::<1>(indices, at)[0] as usize).collect();
        Ok(indices.map(numbers).zip(values))
    }

    /// Every element, as `make` turns it.
    pub(super) fn all<T: Send, const N: usize>(&self, make: impl Fn([f64; N]) -> T + Sync) -> Vec<T> {
        self.part(0..self.count, make)
    }

    /// Some elements, which must be under [`count`](Self::count), as `make` turns them.
    pub(super) fn part<T: Send, const N: usize>(
        &self,
        range: Range<usize>,
        make: impl Fn([f64; N]) -> T + Sync,
    ) -> Vec<T> {
        const ELEMENTS_PER_TASK: usize = 1 << 14;
        let zero = std::array::from_fn(|at| if at < self.format.width { 0.0 } else { 1.0 });
        let element = |index| make(self.dense.map_or(zero, |dense| self.format.element(dense, index)));
        let mut elements: Vec<T> = range.clone().into_par_iter().with_min_len(ELEMENTS_PER_TASK).map(element).collect();
        if let Some((numbers, values)) = &self.sparse {
            for (at, number) in numbers.iter().enumerate().filter(|(_, number)| range.contains(number)) {
                elements[number - range.start] = make(self.format.element(*values, at));
            }
        }
        elements
    }
}
