//! NumPy's arrays as the memory that frames are drawn into.

use numpy::{PyReadonlyArrayDyn, PyReadwriteArrayDyn};
use pyo3::{prelude::*, types::PyDict};
use rastile::{Element, Output, Target};

use crate::errors::{Failure, Outcome};

/// Each output's name, with the name of its NumPy type and its numbers for each pixel.
pub(crate) fn outputs() -> Vec<(&'static str, &'static str, usize)> {
    let type_of = |output: Output| match output.element() {
        Element::Byte => "uint8",
        Element::Integer => "uint32",
        Element::Float => "float32",
    };
    Output::all().map(|output| (output.name(), type_of(output), output.channels())).collect()
}

enum Array<'py> {
    Bytes(PyReadwriteArrayDyn<'py, u8>),
    Floats(PyReadwriteArrayDyn<'py, f32>),
    Integers(PyReadwriteArrayDyn<'py, u32>),
}

/// Arrays that are borrowed for writing, so that none overlaps another or an input.
pub(crate) struct Targets<'py>(Vec<(Output, Array<'py>)>);

impl<'py> Targets<'py> {
    pub(crate) fn borrow(arrays: &Bound<'py, PyDict>) -> Outcome<Self> {
        let borrow = |(name, array): (Bound<PyAny>, Bound<'py, PyAny>)| {
            let output: Output = name.extract::<&str>()?.parse()?;
            let refusal = || Failure::value(format!("out[\"{output}\"] shares its memory with another array in use"));
            let array = match output.element() {
                Element::Byte => array.extract().ok().map(Array::Bytes),
                Element::Integer => array.extract().ok().map(Array::Integers),
                Element::Float => array.extract().ok().map(Array::Floats),
            };
            Ok((output, array.ok_or_else(refusal)?))
        };
        arrays.iter().map(borrow).collect::<Outcome<_>>().map(Self)
    }

    /// The targets of each of `count` frames, which follow one another in every array.
    pub(crate) fn split(&mut self, count: usize) -> Outcome<Vec<Vec<Target<'_>>>> {
        let mut frames = Vec::from_iter((0..count).map(|_| Vec::new()));
        for (output, array) in &mut self.0 {
            let bytes = match array {
                Array::Bytes(array) => array.as_slice_mut(),
                Array::Integers(array) => array.as_slice_mut().map(bytemuck::cast_slice_mut),
                Array::Floats(array) => array.as_slice_mut().map(bytemuck::cast_slice_mut),
            };
            let bytes = bytes.map_err(Failure::value)?;
            let each = (bytes.len() / count.max(1)).max(1);
            frames.iter_mut().zip(bytes.chunks_mut(each)).for_each(|(frame, bytes)| frame.push((*output, bytes)));
        }
        Ok(frames)
    }
}

/// A contiguous array's numbers, in groups such as vectors or matrices.
pub(crate) fn grouped<'a, N: numpy::Element + bytemuck::Pod, Group: bytemuck::Pod>(
    array: &'a PyReadonlyArrayDyn<N>,
) -> Outcome<&'a [Group]> {
    bytemuck::try_cast_slice(array.as_slice().map_err(Failure::value)?).map_err(Failure::value)
}
