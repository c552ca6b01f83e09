//! NumPy arrays.

use crate::{Cause, Error};

/// A number that [`encode_npy`] can write.
pub trait NpyElement: bytemuck::Pod {
    /// NumPy's name for the type, without the byte order.
    const TYPE: &str;
}

impl NpyElement for f32 {
    const TYPE: &str = "f4";
}

impl NpyElement for u8 {
    const TYPE: &str = "u1";
}

impl NpyElement for i64 {
    const TYPE: &str = "i8";
}

impl NpyElement for u32 {
    const TYPE: &str = "u4";
}

/// A NumPy `.npy` file of an array whose last axis varies fastest.
pub fn encode_npy<T: NpyElement>(values: &[T], shape: &[usize]) -> Result<Vec<u8>, Error> {
    check_length(values.len(), shape)?;
    Ok([&npy_header(T::TYPE, shape)?, bytemuck::cast_slice(values)].concat())
}

/// What comes before the numbers in a `.npy` file. `element` is NumPy's name for their type.
pub(crate) fn npy_header(element: &str, shape: &[usize]) -> Result<Vec<u8>, Error> {
    const MAGIC_AND_VERSION: &[u8] = b"\x93NUMPY\x01\x00";
    const HEADER_START: usize = MAGIC_AND_VERSION.len() + size_of::<u16>();
    const DATA_ALIGNMENT: usize = 64;
    let byte_order = if cfg!(target_endian = "little") { '<' } else { '>' };
    let sides: String = shape.iter().map(|side| format!("{side}, ")).collect();
    let fields = format!("{{'descr': '{byte_order}{element}', 'fortran_order': False, 'shape': ({sides})}}");
    let padded = (HEADER_START + fields.len() + 1).next_multiple_of(DATA_ALIGNMENT) - HEADER_START;
    let length = u16::try_from(padded).map_err(|_| Cause::invalid("the array has too many axes"))?;
    let header = format!("{fields:width$}\n", width = padded - 1);
    Ok([MAGIC_AND_VERSION, &length.to_le_bytes(), header.as_bytes()].concat())
}

/// Refuses `found` values for an array of any other size.
pub(crate) fn check_length(found: usize, shape: &[usize]) -> Result<(), Cause> {
    let expected = shape.iter().try_fold(1, |count: usize, &side| count.checked_mul(side));
    Cause::check(expected == Some(found), &format!("{found} values do not make an array of shape {shape:?}"))
}
