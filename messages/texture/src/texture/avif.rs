//! AVIF pictures. rav1d decodes their planes, and this makes colours of them.

use avif_parse::AvifData;
use fourfold_core::{Error, ErrorCode, Result, Size};
use re_rav1d::pixel::{MatrixCoefficients, YUVRange};
use re_rav1d::{Decoder, Picture, PixelLayout, PlanarImageComponent, Plane, Settings};

fn damaged(error: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::AssetLoadFailed, format!("it is not a sound AVIF picture of one tile: {error}"))
}

fn parse(mut bytes: &[u8]) -> Result<AvifData> {
    AvifData::from_reader(&mut bytes).map_err(damaged)
}

pub(super) fn size(bytes: &[u8]) -> Result<Size> {
    let metadata = parse(bytes)?.primary_item_metadata().map_err(damaged)?;
    Ok(Size::new(metadata.max_frame_width.get(), metadata.max_frame_height.get()))
}

fn decode_item(item: &[u8], size: Size) -> Result<Picture> {
    let mut settings = Settings::new();
    settings.set_n_threads(1);
    settings.set_max_frame_delay(1);
    settings.set_frame_size_limit(size.width * size.height);
    let mut decoder = Decoder::with_settings(&settings).map_err(damaged)?;
    decoder.send_data(item.to_vec(), None, None, None).map_err(damaged)?;
    let picture = decoder.get_picture().map_err(damaged)?;
    if Size::new(picture.width(), picture.height()) == size {
        Ok(picture)
    } else {
        Err(damaged("its parts differ in size"))
    }
}

/// One plane, as numbers from 0 to 1, or for chroma from -0.5 to 0.5.
struct Samples {
    plane: Plane,
    stride: usize,
    is_deep: bool,
    /// Whether it has half the picture's columns, and half its rows.
    is_halved: [bool; 2],
    last: [u32; 2],
    zero: f32,
    range: f32,
}

impl Samples {
    fn of(picture: &Picture, component: PlanarImageComponent, is_chroma: bool) -> Self {
        let (step, layout) = ((1 << (picture.bit_depth() - 8)) as f32, picture.pixel_layout());
        let (zero, range) = match (picture.color_range() == YUVRange::Full, is_chroma) {
            (true, _) => (if is_chroma { 128.0 * step } else { 0.0 }, 256.0 * step - 1.0),
            (false, true) => (128.0 * step, 224.0 * step),
            (false, false) => (16.0 * step, 219.0 * step),
        };
        let is_halved = [layout != PixelLayout::I444, layout == PixelLayout::I420].map(|it| it && is_chroma);
        let last = [0, 1].map(|axis| ([picture.width(), picture.height()][axis] - 1) >> u32::from(is_halved[axis]));
        Self {
            plane: picture.plane(component),
            stride: picture.stride(component) as usize,
            is_deep: step > 1.0,
            is_halved,
            last,
            zero,
            range,
        }
    }

    /// Between the two nearest samples each way, where it is halved.
    fn at(&self, x: u32, y: u32) -> f32 {
        let [columns, rows] = [(x, 0), (y, 1)].map(|(at, axis)| match self.is_halved[axis] {
            true => [(at / 2, 0.75), ((at / 2 + 2 * (at % 2)).saturating_sub(1).min(self.last[axis]), 0.25)],
            false => [(at, 1.0), (at, 0.0)],
        });
        let sample = |x: u32, y: u32| {
            let row = &self.plane[y as usize * self.stride..];
            f32::from(if self.is_deep {
                u16::from_ne_bytes(row.as_chunks().0[x as usize])
            } else {
                row[x as usize].into()
            })
        };
        let sum: f32 = rows.iter().flat_map(|&(y, tall)| columns.map(|(x, wide)| sample(x, y) * tall * wide)).sum();
        (sum - self.zero) / self.range
    }
}

/// Its rows of straight RGBA bytes.
pub(super) fn decode(bytes: &[u8], size: Size) -> Result<Vec<u8>> {
    let file = parse(bytes)?;
    let picture = decode_item(&file.primary_item, size)?;
    let alpha = file.alpha_item.as_deref().map(|item| decode_item(item, size)).transpose()?;
    let alpha = alpha.map(|alpha| Samples::of(&alpha, PlanarImageComponent::Y, false));
    // The shares of red and blue in luma. The identity has the planes hold green, blue and red.
    let shares = match picture.matrix_coefficients() {
        MatrixCoefficients::Identity => None,
        MatrixCoefficients::BT709 => Some([0.2126, 0.0722]),
        MatrixCoefficients::BT2020NonConstantLuminance => Some([0.2627, 0.0593]),
        _ => Some([0.299, 0.114]),
    };
    let luma = Samples::of(&picture, PlanarImageComponent::Y, false);
    let chroma = (picture.pixel_layout() != PixelLayout::I400).then(|| {
        [PlanarImageComponent::U, PlanarImageComponent::V].map(|it| Samples::of(&picture, it, shares.is_some()))
    });
    if shares.is_none() && !matches!(picture.pixel_layout(), PixelLayout::I444 | PixelLayout::I400) {
        return Err(damaged("its red and blue are subsampled"));
    }
    let pixel = |x: u32, y: u32| {
        let (luma, alpha) = (luma.at(x, y), alpha.as_ref().map_or(1.0, |alpha| alpha.at(x, y)));
        let [r, g, b] = match (chroma.as_ref().map(|planes| planes.each_ref().map(|it| it.at(x, y))), shares) {
            (None, _) => [luma; 3],
            (Some([blue, red]), None) => [red, luma, blue],
            (Some([u, v]), Some([of_red, of_blue])) => {
                let [red, blue] = [luma + 2.0 * (1.0 - of_red) * v, luma + 2.0 * (1.0 - of_blue) * u];
                [red, (luma - of_red * red - of_blue * blue) / (1.0 - of_red - of_blue), blue]
            }
        };
        let scale = if file.premultiplied_alpha { alpha.max(1e-6).recip() } else { 1.0 };
        [r * scale, g * scale, b * scale, alpha].map(|part| (part * 255.0 + 0.5) as u8)
    };
    Ok((0..size.height).flat_map(|y| (0..size.width).flat_map(move |x| pixel(x, y))).collect())
}
