//! A picture of a frame's passes, in lines alone, so that it needs no font and no pass of its own.

use fourfold_core::{Color, Extent};
use glam::Vec2;

use super::DebugLines;
use crate::{Pass, Plan};

/// The strokes of 0 to 9 and A to Z, through points that are numbered as the keys of a keypad are.
const GLYPHS: &str = "179319,82,796413,7931 46,746 93,974621,971364,792,17931 46,647931,14863 46,1795 4631,9713,178621,9713 45,971 45,\
    971365,71 93 46,79 82 13,9314,71 943,713,17593,1739,17931,17964,17931 53,179643,974631,79 82,7139,729,71539,73 19,759 52,7913";
/// In logical pixels: from one letter to the next, and from one row to the next.
const PITCH: Vec2 = Vec2::new(9.0, 22.0);
const BOX_HEIGHT: f32 = 16.0;

fn reads(pass: &Pass) -> impl Iterator<Item = usize> {
    [pass.shadows, pass.prepass].into_iter().chain(pass.sources).flatten().chain(pass.offscreen.iter().map(|it| it.1))
}

fn writes(pass: &Pass, texture: usize) -> bool {
    pass.colors.contains(&Some(texture)) || pass.depth == Some(texture)
}

impl DebugLines {
    fn stroke(&mut self, points: impl Iterator<Item = Vec2> + Clone, color: u32, Extent { scale_factor, .. }: Extent) {
        let points = points.map(|at| (((at * scale_factor).floor() + 0.5) / scale_factor).extend(0.0));
        points.clone().zip(points.skip(1)).for_each(|(from, to)| self.line([from, to], Color::hex(color)));
    }

    fn label(&mut self, text: &str, corner: Vec2, extent: Extent) {
        for (index, letter) in text.chars().enumerate() {
            let glyph = letter.to_digit(36).and_then(|digit| GLYPHS.split(',').nth(digit as usize)).unwrap_or_default();
            let point = |key: u8| {
                let [column, row] = [(key - b'1') % 3, 2 - (key - b'1') / 3].map(f32::from);
                corner + Vec2::new(index as f32 * PITCH.x + 3.0 * column, 4.0 * row)
            };
            glyph.split(' ').for_each(|keys| self.stroke(keys.bytes().map(point), 0xffffff, extent));
        }
    }

    /// Neighbours of one name, such as the levels of a bloom, are one box.
    pub(crate) fn draw_plan(&mut self, plan: &Plan, extent: Extent) {
        let rows: Vec<&[Pass]> =
            plan.passes.chunk_by(|a, b| (a.camera_view, a.work.name()) == (b.camera_view, b.work.name())).collect();
        let letters = rows.iter().map(|row| row[0].work.name().chars().count()).max().unwrap_or(0);
        let size = Vec2::new(letters as f32 * PITCH.x + 8.0, BOX_HEIGHT);
        let corner = |row: usize| Vec2::new(extent.logical().x - size.x - 8.0, 8.0 + row as f32 * PITCH.y);
        for (index, row) in rows.iter().enumerate() {
            let frame = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y, Vec2::ZERO].map(|at| corner(index) + at * size);
            self.stroke(frame.into_iter(), 0x4da6ff, extent);
            self.label(row[0].work.name(), corner(index) + Vec2::new(5.0, 4.0), extent);
            // Passes take turns with a texture, so its content is from the last that wrote it.
            let writers = row.iter().enumerate().flat_map(|(place, pass)| {
                let earlier = &rows[..index];
                reads(pass)
                    .filter(move |&texture| !row[..place].iter().any(|it| writes(it, texture)))
                    .filter_map(move |texture| earlier.iter().rposition(|row| row.iter().any(|it| writes(it, texture))))
            });
            for writer in writers {
                let (from, to) = (corner(writer) + Vec2::Y * 12.0, corner(index) + Vec2::Y * 4.0);
                let out = Vec2::NEG_X * 6.0 * (index - writer) as f32;
                self.stroke([from, from + out, to + out, to].into_iter(), 0xffe14a, extent);
            }
        }
    }
}
