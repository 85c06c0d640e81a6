//! A bitmap's pixels as a picture.

use std::io::Cursor;

use image::{ImageFormat, RgbaImage, imageops};

use crate::base::error::{Error, Result};

/// More than any terminal has cells for.
const LARGEST_THUMBNAIL: u32 = 400;

type ToRgba = fn(&[u8]) -> [u8; 4];

/// Never empty.
pub struct Picture(RgbaImage);

impl Picture {
    /// PNG, JPEG or WebP.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        Some(Self(image::load_from_memory(bytes).ok()?.into_rgba8())).filter(|picture| !picture.0.is_empty())
    }

    /// No field has the config, so it is told from the bytes for each pixel. A reused buffer can be too large, and is
    /// then taken for the commonest config that fits.
    pub fn of_buffer(width: u32, height: u32, bytes: &[u8]) -> Option<Self> {
        let count = width as usize * height as usize;
        let (size, convert): (usize, ToRgba) = match bytes.len().checked_div(count)? {
            0 => return None,
            1 => (1, |alpha| [0, 0, 0, alpha[0]]),
            2 | 3 => (2, rgb_565),
            8 if bytes.len() == 8 * count => (8, rgba_f16),
            _ => (4, |pixel| straight([pixel[0], pixel[1], pixel[2], pixel[3]])),
        };
        RgbaImage::from_raw(width, height, bytes.chunks_exact(size).take(count).flat_map(convert).collect()).map(Self)
    }

    pub fn size(&self) -> (u32, u32) {
        self.0.dimensions()
    }

    pub fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        self.0.get_pixel(x, y).0
    }

    /// In its own proportions, as large as fits.
    pub fn fitted(&self, width: u32, height: u32) -> Self {
        let (own_width, own_height) = self.size();
        let scale = f64::min(f64::from(width) / f64::from(own_width), f64::from(height) / f64::from(own_height));
        let side = |own: u32| ((f64::from(own) * scale) as u32).max(1);
        let filter = if scale > 1.0 { imageops::Nearest } else { imageops::Triangle };
        Self(imageops::resize(&self.0, side(own_width), side(own_height), filter))
    }

    pub fn thumbnail(self) -> Self {
        let (width, height) = self.size();
        if width.max(height) > LARGEST_THUMBNAIL { self.fitted(LARGEST_THUMBNAIL, LARGEST_THUMBNAIL) } else { self }
    }

    pub fn png(&self) -> Result<Vec<u8>> {
        let mut file = Cursor::new(Vec::new());
        let written = self.0.write_to(&mut file, ImageFormat::Png);
        written
            .map_err(|error| Error::new(format!("a bitmap cannot be made a PNG: {error}"), "Take the dump again."))?;
        Ok(file.into_inner())
    }
}

/// Android multiplies colours by their alpha, and PNG does not.
fn straight([red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
    let colour = |value: u8| (u32::from(value) * 255).checked_div(alpha.into()).unwrap_or(0).min(255) as u8;
    [colour(red), colour(green), colour(blue), alpha]
}

fn rgb_565(pixel: &[u8]) -> [u8; 4] {
    let bits = u32::from(u16::from_le_bytes([pixel[0], pixel[1]]));
    let widened = |shift: u32, most: u32| ((bits >> shift & most) * 255 / most) as u8;
    [widened(11, 31), widened(5, 63), widened(0, 31), 255]
}

fn rgba_f16(pixel: &[u8]) -> [u8; 4] {
    let channel = |at: usize| {
        let bits = u32::from(u16::from_le_bytes([pixel[2 * at], pixel[2 * at + 1]]));
        // The same exponent and fraction in a float's places, with the difference between the two biases made up.
        let value = f32::from_bits((bits & 0x8000) << 16 | (bits & 0x7fff) << 13) * 2f32.powi(112);
        (value * 255.0).round() as u8
    };
    straight([0, 1, 2, 3].map(channel))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_config_is_told_from_its_size_and_decoded() {
        let pixel = |bytes: &[u8]| Picture::of_buffer(1, 1, bytes).map(|picture| picture.pixel(0, 0));
        assert_eq!(pixel(&[200]), Some([0, 0, 0, 200]));
        assert_eq!(pixel(&0xf81f_u16.to_le_bytes()), Some([255, 0, 255, 255]));
        assert_eq!(pixel(&[128, 64, 0, 128]), Some([255, 127, 0, 128]));
        assert_eq!(pixel(&[0x00, 0x3c, 0x00, 0x38, 0, 0, 0x00, 0x3c]), Some([255, 128, 0, 255]));
        assert_eq!(pixel(&[]), None);
        assert!(Picture::of_buffer(0, 5, &[1]).is_none());
    }
}
