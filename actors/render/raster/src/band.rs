//! Draws a picture a few rows at a time. Those stay in the cache as floats while everything is blended into them.

use fourfold_core::Rect;
use fourfold_render::{Canvas, Picture};
use fourfold_scene3d::{Blending, Environment};
use glam::{FloatExt, Vec4};
use rustc_hash::FxHashMap;

use crate::commands::{Command, Commands, Mask};
use crate::ink::Ink;
use crate::light::{LUMA, TABLES, bytes, multiplied, straightened};
use crate::projection::Area;
use crate::shapes::Span;

pub(crate) const BAND_ROWS: u32 = 16;

/// What a pixel's 32 bits are.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Layout {
    /// Red in the lowest byte, and straight alpha in the highest.
    Rgba,
    /// Blue in the lowest. Nothing shows through it.
    Window,
}

/// A value for each pixel of an area.
struct Plane<T> {
    area: Area,
    values: Vec<T>,
}

impl<T: Clone> Plane<T> {
    fn new(area: Area, value: T) -> Self {
        Self { values: vec![value; area.x.len() * area.y.len()], area }
    }

    fn places(&self, Span { x, y, .. }: &Span<'_>) -> std::ops::Range<usize> {
        let first = (y - self.area.y.start) as usize * self.area.x.len() + (x.start - self.area.x.start) as usize;
        first..first + x.len()
    }
}

/// Finds the colours and the coverage of spans.
#[derive(Default)]
struct Shader {
    colors: Vec<Vec4>,
    coverage: Vec<f32>,
}

enum Colors<'a> {
    Same(Vec4),
    Each(&'a [Vec4]),
}

fn colors_of<'a>(ink: &Ink, span: &Span<'_>, as_light: bool, room: &'a mut Vec<Vec4>) -> Colors<'a> {
    match (span.color, ink) {
        (Some(color), _) | (None, &Ink::Solid(color)) => {
            Colors::Same(if as_light { color } else { TABLES.blendable(color) })
        }
        (None, Ink::Varying(varying)) => {
            room.resize(room.len().max(span.x.len()), Vec4::ZERO);
            varying.row([span.x.start, span.y], as_light, &mut room[..span.x.len()]);
            Colors::Each(&room[..span.x.len()])
        }
    }
}

/// A span's coverage within a window and a mask.
fn clipped<'a>(
    span: &Span<'a>,
    Rect { min, max }: Rect,
    mask: Option<&Plane<f32>>,
    room: &'a mut Vec<f32>,
) -> Option<&'a [f32]> {
    let within = |at: u32, axis: usize| ((at as f32 + 1.0).min(max[axis]) - (at as f32).max(min[axis])).clamp(0.0, 1.0);
    let [row, first, last] = [within(span.y, 1), within(span.x.start, 0), within(span.x.end - 1, 0)];
    if mask.is_none() && row * first * last == 1.0 {
        return span.coverage;
    }
    room.clear();
    room.extend(span.x.clone().map(|x| row * within(x, 0)));
    for shares in span.coverage.into_iter().chain(mask.map(|mask| &mask.values[mask.places(span)])) {
        room.iter_mut().zip(shares).for_each(|(coverage, share)| *coverage *= share);
    }
    Some(room)
}

fn blend(pixels: &mut [Vec4], colors: Colors<'_>, coverage: Option<&[f32]>) {
    let over = |(pixel, color): (&mut Vec4, Vec4)| *pixel = color + *pixel * (1.0 - color.w);
    match (colors, coverage) {
        (Colors::Same(color), None) if color.w == 1.0 => pixels.fill(color),
        (Colors::Same(color), None) => pixels.iter_mut().map(|pixel| (pixel, color)).for_each(over),
        (Colors::Same(color), Some(shares)) => {
            pixels.iter_mut().zip(shares.iter().map(|&it| color * it)).for_each(over)
        }
        (Colors::Each(colors), None) => pixels.iter_mut().zip(colors.iter().copied()).for_each(over),
        (Colors::Each(colors), Some(shares)) => {
            pixels.iter_mut().zip(colors.iter().zip(shares).map(|(&color, &it)| color * it)).for_each(over)
        }
    }
}

struct Band<'a> {
    pixels: Plane<Vec4>,
    blends_light: bool,
    masks: &'a [Mask],
    /// By its number, what a mask and those that it is under let through in this band.
    shares: FxHashMap<usize, Plane<f32>>,
    shader: Shader,
    room: Vec<f32>,
}

impl Band<'_> {
    fn work_out_mask(&mut self, number: usize) {
        if self.shares.contains_key(&number) {
            return;
        }
        let Mask { commands, by_luminance, area, outer } = &self.masks[number];
        outer.iter().for_each(|&outer| self.work_out_mask(outer));
        let mut content = Plane::new(area.within(&self.pixels.area), (Vec4::ZERO, 0.0));
        for command in commands {
            let area = command.area.within(&content.area);
            let mut add = |span: Span<'_>| {
                let (colors, places) =
                    (colors_of(&command.ink, &span, true, &mut self.shader.colors), content.places(&span));
                for (index, (sum, covered)) in content.values[places].iter_mut().enumerate() {
                    let color = match colors {
                        Colors::Same(color) => color,
                        Colors::Each(colors) => colors[index],
                    };
                    // Parts are taken to overlap in a pixel as little as they can, so that neighbours leave no seam.
                    let coverage = span.coverage.map_or(1.0, |shares| shares[index]);
                    let overlap = (*covered + coverage - 1.0_f32).max(0.0);
                    *sum = color * coverage + *sum * (1.0 - color.w * overlap / covered.max(1e-6));
                    *covered += coverage - overlap;
                }
            };
            command.each_span(&area, &mut self.room, &mut add);
        }
        let (tables, outer) = (&*TABLES, outer.map(|outer| &self.shares[&outer]));
        let luminance =
            |color: Vec4| if *by_luminance { tables.encode(straightened(color)).truncate().dot(LUMA) } else { 1.0 };
        let values = content.values.into_iter().map(|(color, _)| color.w * luminance(color)).collect();
        let mut shares = Plane { area: content.area, values };
        for (y, outer) in shares.area.y.clone().zip(outer.into_iter().cycle()) {
            let row = Span { y, x: shares.area.x.clone(), coverage: None, color: None };
            let places = shares.places(&row);
            shares.values[places]
                .iter_mut()
                .zip(&outer.values[outer.places(&row)])
                .for_each(|(own, outer)| *own *= outer);
        }
        self.shares.insert(number, shares);
    }

    fn draw(&mut self, command: &Command) {
        command.clip.mask.into_iter().for_each(|mask| self.work_out_mask(mask));
        let Self { pixels, blends_light, shares, shader: Shader { colors, coverage }, room, .. } = self;
        let (mask, area) = (command.clip.mask.map(|mask| &shares[&mask]), command.area.within(&pixels.area));
        command.each_span(&area, room, |span| {
            let (colors, places) = (colors_of(&command.ink, &span, *blends_light, colors), pixels.places(&span));
            blend(&mut pixels.values[places], colors, clipped(&span, command.clip.window, mask, coverage));
        });
    }

    /// Mixing the roots makes the gradient look even.
    fn clear(&mut self, &Environment { top, bottom, .. }: &Environment, height: u32, layout: Layout) {
        let [high, low] = [top, bottom].map(|color| Vec4::from(color).map(f32::sqrt));
        for (row, y) in self.pixels.values.chunks_mut(self.pixels.area.x.len()).zip(self.pixels.area.y.clone()) {
            let share = (y as f32 + 0.5) / height as f32;
            let (root, alpha) = (high.lerp(low, share), FloatExt::lerp(top.a, bottom.a, share));
            let light = multiplied((root * root).with_w(if layout == Layout::Window { 1.0 } else { alpha }));
            row.fill(if self.blends_light { light } else { TABLES.blendable(light) });
        }
    }

    fn write(&self, output: &mut [u32], layout: Layout) {
        let (tables, mut latest) = (&*TABLES, (Vec4::NAN, 0));
        for (output, &color) in output.iter_mut().zip(&self.pixels.values) {
            if color != latest.0 {
                let straight = straightened(color);
                let [r, g, b, a] = bytes(if self.blends_light { tables.encode(straight) } else { straight });
                let rgba = if a == 0 { [0; 4] } else { [r, g, b, a] };
                latest = (color, u32::from_le_bytes(if layout == Layout::Window { [b, g, r, 0] } else { rgba }));
            }
            *output = latest.1;
        }
    }
}

impl Command {
    /// Those within an area that have any pixels.
    fn each_span(&self, area: &Area, room: &mut Vec<f32>, mut visit: impl FnMut(Span<'_>)) {
        if !area.is_empty() {
            self.shape.spans(area, room, |span| {
                if !span.x.is_empty() {
                    visit(span)
                }
            });
        }
    }
}

/// Gives each band its rows of `pixels` and the commands that touch it.
fn each_band<T: Send>(
    canvas: Canvas<'_>,
    commands: &Commands,
    pixels: &mut [T],
    visit: impl Fn(Band<'_>, &mut [T], Vec<&Command>) + Sync + Send,
) {
    let size = canvas.extent.size;
    let mut by_band = vec![Vec::new(); size.height.div_ceil(BAND_ROWS) as usize];
    for command @ Command { area: Area { y, .. }, .. } in &commands.list {
        (y.start / BAND_ROWS..y.end.div_ceil(BAND_ROWS)).for_each(|band| by_band[band as usize].push(command));
    }
    let bands = pixels.chunks_mut((size.width * BAND_ROWS).max(1) as usize).zip(by_band).enumerate();
    canvas.workers.for_each(bands, |(index, (rows, own))| {
        let top = index as u32 * BAND_ROWS;
        let band = Band {
            pixels: Plane::new(Area { x: 0..size.width, y: top..size.height.min(top + BAND_ROWS) }, Vec4::ZERO),
            blends_light: canvas.blending != Blending::Srgb,
            masks: &commands.masks,
            shares: FxHashMap::default(),
            shader: Shader::default(),
            room: Vec::new(),
        };
        visit(band, rows, own);
    });
}

pub(crate) fn draw(picture: &Picture<'_>, commands: &Commands, output: &mut [u32], layout: Layout) {
    let (height, environment) = (picture.extent.size.height, &picture.environment);
    each_band(picture.canvas(), commands, output, |mut band, output, own| {
        band.clear(environment, height, layout);
        own.into_iter().for_each(|command| band.draw(command));
        band.write(output, layout);
    });
}

/// Draws over sRGB bytes that are multiplied by their alpha.
pub(crate) fn draw_over(canvas: Canvas<'_>, commands: &Commands, pixels: &mut [[u8; 4]]) {
    each_band(canvas, commands, pixels, |mut band, rows, own| {
        if own.is_empty() {
            return;
        }
        let (tables, as_light) = (&*TABLES, band.blends_light);
        for (color, bytes) in band.pixels.values.iter_mut().zip(&*rows).filter(|(_, bytes)| bytes[3] > 0) {
            let srgb = Vec4::from(bytes.map(f32::from)) / 255.0;
            *color = if as_light { multiplied(tables.decode(straightened(srgb))) } else { srgb };
        }
        own.into_iter().for_each(|command| band.draw(command));
        for (output, &color) in rows.iter_mut().zip(&band.pixels.values).filter(|(_, color)| color.w > 0.0) {
            *output = bytes(if as_light { tables.blendable(color) } else { color });
        }
    });
}
