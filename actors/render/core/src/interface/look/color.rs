//! How a colour picker looks.

use fourfold_core::{Color, Rect, Size};
use fourfold_texture::Texture;
use fourfold_ui::ColorPicker;
use glam::{Vec2, Vec4};

use crate::interface::painter::{Painter, tone};

impl Painter<'_> {
    /// Fills an area with colours by their places in it, from 0 to 1.
    fn swatch(&mut self, area: Rect, size: Size, color: impl Fn(Vec2) -> Color) {
        let texel = |index: u32| {
            let at = (Vec2::new((index % size.width) as f32, (index / size.width) as f32) + 0.5) / size.as_vec2();
            color(if self.mirrored { at.with_x(1.0 - at.x) } else { at }).to_srgb_bytes()
        };
        let texels: Vec<u8> = (0..size.width * size.height).flat_map(texel).collect();
        Texture::from_rgba(size, texels).iter().for_each(|texture| self.image(texture, area));
    }

    fn marker(&mut self, at: Vec2, color: Color) {
        let dot = Rect::around(at, Vec2::splat(self.metrics.knob * 0.9));
        for (inset, color) in [(0.0, Color::BLACK), (1.0, Color::WHITE), (3.0, color)] {
            self.fill(dot.grown(-inset), self.metrics.knob, color);
        }
    }

    pub(super) fn color_picker(&mut self, picker: &ColorPicker) {
        let (hsva, solid) = (picker.hsva(), picker.color.alpha(1.0));
        let hue = |hue: f32| ColorPicker::from_hsva(Vec4::ONE.with_x(hue));
        for (part, area) in self.metrics.picker_parts(self.rect.size(), picker.has_alpha).enumerate() {
            let (at, color) = match part {
                0 => {
                    self.swatch(area, Size::new(48, 48), |at| {
                        ColorPicker::from_hsva(Vec4::new(hsva.x, at.x, 1.0 - at.y, 1.0))
                    });
                    (Vec2::new(hsva.y, 1.0 - hsva.z), solid)
                }
                1 => {
                    self.swatch(area, Size::new(96, 1), |at| hue(at.x));
                    (Vec2::new(hsva.x, 0.5), hue(hsva.x))
                }
                _ => {
                    let check = |at: Vec2| {
                        Color::hex(if (at * Vec2::new(32.0, 2.0)).floor().element_sum() % 2.0 == 0.0 {
                            0xd0d0d0
                        } else {
                            0x808080
                        })
                    };
                    self.swatch(area, Size::new(128, 8), |at| tone(check(at), solid, at.x));
                    (Vec2::new(hsva.w, 0.5), solid)
                }
            };
            self.marker(area.min + area.size() * at, color);
        }
    }
}
