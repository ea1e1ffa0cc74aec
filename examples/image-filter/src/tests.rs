use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::{ColorType, ImageEncoder, ImageFormat, Luma, Rgba, RgbaImage};

use super::*;

offload_test_support::again_on_other_devices!();

/// Runs the program on a file, and gives both results. A failure must leave older results alone.
fn filtered(file: &[u8], radius: u16) -> Result<(DynamicImage, GrayImage)> {
    let folder = tempfile::tempdir()?;
    let [input, blurred, edges] =
        ["a é.data", "a é-blurred.png", "a é-edges.png"].map(|name| folder.path().join(name));
    for (path, contents) in [(&input, file), (&blurred, b"older"), (&edges, b"older")] {
        fs::write(path, contents)?;
    }
    let outcome = run(Options { picture: Some(input), folder: folder.path().into(), radius });
    assert_eq!(fs::read_dir(&folder)?.count(), 3);
    for path in [&blurred, &edges] {
        assert_eq!(fs::read(path)? == b"older", outcome.is_err());
    }
    outcome?;
    Ok((image::open(blurred)?, image::open(edges)?.into_luma8()))
}

fn encoded(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    picture.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

fn pattern(width: u32, height: u32) -> DynamicImage {
    let pixel =
        |x: u32, y: u32| Rgba([7919, 104_729, 613, 40_503].map(|n| (n * (x + 3 * y)) as u16 | 512));
    DynamicImage::ImageRgba16(ImageBuffer::from_fn(width, height, pixel))
}

/// Black on the left, and white on the right.
fn step() -> GrayImage {
    GrayImage::from_fn(32, 8, |x, _| Luma([if x < 16 { 0 } else { 255 }]))
}

#[test]
fn a_step_becomes_a_ramp_with_an_edge() -> Result<()> {
    let (blurred, edges) = filtered(&encoded(step(), ImageFormat::Png), 3)?;
    let row = &blurred.as_bytes()[..32];
    assert!(row.is_sorted() && row[12] == 0 && (60..120).contains(&row[15]) && row[19] == 255);
    assert_eq!([0, 15, 16, 31].map(|x| edges[(x, 4)][0]), [0, 255, 255, 0]);
    Ok(())
}

#[test]
fn each_colour_type_is_kept_to_the_last_bit() -> Result<()> {
    use ColorType::*;
    for colour in [L8, La8, Rgb8, Rgba8, L16, La16, Rgb16, Rgba16] {
        let picture = files::convert(pattern(7, 5), colour);
        let (blurred, _) = filtered(&encoded(picture.clone(), ImageFormat::Png), 0)?;
        assert!(blurred.color() == colour && blurred == picture, "{colour:?}");
    }
    Ok(())
}

#[test]
fn a_hidden_colour_of_a_palette_does_not_spread() -> Result<()> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 8, 1);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_depth(png::BitDepth::One);
    encoder.set_palette(&[255, 0, 0, 0, 0, 255]);
    encoder.set_trns(&[0, 255]);
    encoder.write_header()?.write_image_data(&[0b0000_1111])?;

    let blurred: RgbaImage = filtered(&file, 2)?.0.into_rgba8();
    let Rgba([red, green, blue, alpha]) = blurred[(3, 0)];
    assert!([red, green, blue] == [0, 0, 255] && (1..128).contains(&alpha));
    Ok(())
}

#[test]
fn any_shape_will_do() -> Result<()> {
    for (width, height) in [(1, 1), (1500, 1), (1, 300), (19, 17)] {
        let (_, edges) = filtered(&encoded(pattern(width, height), ImageFormat::Png), 2)?;
        assert_eq!(edges.dimensions(), (width, height));
    }
    Ok(())
}

#[test]
fn a_photograph_is_turned_upright() -> Result<()> {
    // One tag, 0x0112, whose value of 6 asks for a quarter turn clockwise.
    let exif = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let mut file = Vec::new();
    let mut encoder = JpegEncoder::new(&mut file);
    encoder.set_exif_metadata(exif.into())?;
    step().write_with_encoder(encoder)?;

    let blurred = filtered(&file, 1)?.0.into_luma8();
    assert!(blurred.dimensions() == (8, 32) && blurred[(4, 2)][0] < 9 && blurred[(4, 29)][0] > 246);
    Ok(())
}

#[test]
fn a_bad_file_is_explained() {
    let png = encoded(pattern(40, 40), ImageFormat::Png);
    let jpeg = encoded(pattern(40, 40).into_rgb8(), ImageFormat::Jpeg);
    let mut huge = Vec::new();
    let encoder = png::Encoder::new(&mut huge, 2_000_000, 2_000_000);
    encoder.write_header().unwrap().write_chunk(png::chunk::IDAT, &[0; 9]).unwrap();
    for (file, reason) in [
        (&b""[..], "not a PNG or a JPEG"),
        (b"GIF89a", "not a PNG or a JPEG"),
        (&png[..png.len() / 2], "end of file"),
        (&jpeg[..jpeg.len() - 100], "cut short"),
        (&huge, "2000000 by 2000000 pixels"),
    ] {
        let error = format!("{:#}", filtered(file, 1).unwrap_err());
        assert!(error.contains("a é.data") && error.contains(reason), "{error}");
    }
}
