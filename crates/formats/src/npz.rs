//! NumPy's `.npz`: a ZIP archive of `.npy` files.

use std::io::{Cursor, Write};

use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::{Cause, Error, NpyElement, npy::check_length, npy::npy_header};

/// A compressed archive of named arrays, in memory. The same arrays always give the same bytes.
pub struct NpzWriter(ZipWriter<Cursor<Vec<u8>>>);

impl Default for NpzWriter {
    fn default() -> Self {
        Self(ZipWriter::new(Cursor::default()))
    }
}

impl NpzWriter {
    /// Adds an array whose last axis varies fastest.
    pub fn add<T: NpyElement>(&mut self, name: &str, values: &[T], shape: &[usize]) -> Result<(), Error> {
        check_length(values.len(), shape)?;
        self.begin(name, T::TYPE, shape)?;
        Ok(self.0.write_all(bytemuck::cast_slice(values)).map_err(Cause::Io)?)
    }

    /// Adds an array of truths, with a layer of `height` × `width` for each list of the places that are true. Only one
    /// layer is in memory at a time. A place outside the layer is passed over.
    pub fn add_masks(&mut self, name: &str, masks: &[&[u32]], [height, width]: [usize; 2]) -> Result<(), Error> {
        self.begin(name, "b1", &[masks.len(), height, width])?;
        for mask in masks {
            let mut layer = vec![0; height * width];
            mask.iter().for_each(|&place| layer.get_mut(place as usize).into_iter().for_each(|truth| *truth = 1));
            self.0.write_all(&layer).map_err(Cause::Io)?;
        }
        Ok(())
    }

    /// The file's bytes.
    pub fn finish(self) -> Result<Vec<u8>, Error> {
        Ok(self.0.finish().map_err(Cause::invalid)?.into_inner())
    }

    fn begin(&mut self, name: &str, element: &str, shape: &[usize]) -> Result<(), Error> {
        /// Labels are mostly runs, which the quickest level finds, and floats, which no level shrinks much.
        const LEVEL: i64 = 1;
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
        let options = options.compression_level(Some(LEVEL)).large_file(true);
        self.0.start_file(format!("{name}.npy"), options).map_err(Cause::invalid)?;
        Ok(self.0.write_all(&npy_header(element, shape)?).map_err(Cause::Io)?)
    }
}
