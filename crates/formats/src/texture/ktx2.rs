//! KTX2 images with Basis Universal's compression (ETC1S and UASTC), as `KHR_texture_basisu` has them.

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use image::RgbaImage;

use super::texels::claim_texels;
use crate::Cause;

pub(super) const SIGNATURE: &[u8] = b"\xabKTX 20\xbb";

/// The first image at its full size. The file's other mip levels are not used.
pub(super) fn decode(bytes: &[u8]) -> Result<RgbaImage, Cause> {
    let invalid = |error| Cause::Invalid(format!("not a valid KTX2 image of ETC1S or UASTC blocks ({error:?})"));
    let transcoder = Transcoder::new(bytes).map_err(invalid)?;
    let (width, height) = transcoder.base_dimensions();
    let _claim = claim_texels(width, height, 4)?;
    let texels = transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(invalid)?;
    RgbaImage::from_raw(width, height, texels).ok_or_else(|| Cause::invalid("the KTX2 image is cut short"))
}
