//! Reading and writing pictures. Nothing here is about devices.

use std::fs::Permissions;
use std::io::{Cursor, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader};

/// Decodes a PNG or a JPEG, whatever its file is called, and turns it upright.
pub(crate) fn decode(file: &[u8], max_pixels: u64) -> Result<DynamicImage> {
    let format = image::guess_format(file).ok().filter(ImageFormat::reading_enabled);
    let format = format.context("it is not a PNG or a JPEG")?;
    ensure!(format != ImageFormat::Jpeg || is_whole_jpeg(file), "the JPEG is cut short");

    let mut reader = ImageReader::with_format(Cursor::new(file), format);
    let mut limits = image::Limits::no_limits();
    limits.max_alloc = Some(max_pixels.saturating_mul(8));
    reader.limits(limits);
    let mut decoder = reader.into_decoder()?;
    let (width, height) = decoder.dimensions();
    let fits = u64::from(width) * u64::from(height) <= max_pixels;
    ensure!(fits, "it has {width} by {height} pixels, and there is memory for {max_pixels} in all");

    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

/// Whether an end marker follows the start of the pixels. The decoder would make up the rest.
fn is_whole_jpeg(file: &[u8]) -> bool {
    let mut rest = &file[2..];
    loop {
        rest = match *rest {
            [] => return false,
            [0xff, 0xda, ..] => return rest.windows(2).any(|pair| pair == [0xff, 0xd9]),
            // A segment, which may hold a whole thumbnail.
            [0xff, 0xc0..=0xfe, high, low, ..] => {
                rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default()
            }
            _ => &rest[1..],
        };
    }
}

/// Gives a picture the channels and the depth of another.
pub(crate) fn convert(picture: DynamicImage, like: ColorType) -> DynamicImage {
    match like {
        ColorType::L8 => picture.into_luma8().into(),
        ColorType::La8 => picture.into_luma_alpha8().into(),
        ColorType::Rgb8 => picture.into_rgb8().into(),
        ColorType::Rgba8 => picture.into_rgba8().into(),
        ColorType::L16 => picture.into_luma16().into(),
        ColorType::La16 => picture.into_luma_alpha16().into(),
        ColorType::Rgb16 => picture.into_rgb16().into(),
        _ => picture,
    }
}

/// Writes a PNG. Any file of that name stays as it was until the new one is whole.
pub(crate) fn save(picture: &DynamicImage, path: &Path) -> Result<()> {
    let mut encoded = Cursor::new(Vec::new());
    picture.write_to(&mut encoded, ImageFormat::Png)?;
    let mut file = tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(path.parent().unwrap_or(path))?;
    file.write_all(encoded.get_ref())?;
    file.persist(path).map_err(|failure| failure.error)?;
    Ok(())
}
