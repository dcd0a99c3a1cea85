//! How the controls over the scene look. Each line has a dark edge, so that it shows on any picture.

use fourfold_core::{Color, Rect};
use fourfold_ui::{Control, CubeFace, GizmoMode, Handle, HandleShape, PlacedGizmo, Projector, Ruler, WidgetBox};
use glam::{Affine2, Vec2, Vec3};

use super::WidgetState;
use crate::interface::content::shape;
use crate::interface::painter::{Painter, tone};

const AXIS_COLORS: [u32; 3] = [0xf5484f, 0x6ccf3c, 0x3f8cff];
const HELD_COLOR: u32 = 0xffd93b;
const EDGE: Color = Color::BLACK.alpha(0.5);
const SQUARE: [[f32; 2]; 4] = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
const ARROWHEAD: [[f32; 2]; 3] = [[-6.0, -6.5], [10.0, 0.0], [-6.0, 6.5]];

impl Painter<'_> {
    /// Returns what a ring goes round, unless that is its box.
    pub(super) fn scene_control(
        &mut self,
        control: &Control,
        spot: &WidgetBox,
        camera: &Projector,
        band: Option<Rect>,
        handling: WidgetState,
    ) -> Option<Rect> {
        self.mirrored = false;
        let (theme, lit) = (self.theme, handling.hovered.flatten());
        match control {
            Control::Gizmo(_) => return self.gizmo(spot.gizmo.as_ref()?, spot, lit),
            Control::Ruler(ruler) => self.ruler(ruler, spot, camera)?,
            Control::ViewCube(_) => self.view_cube(camera, lit),
            _ => {
                let area = Rect::enclosing([spot.locate(band?.min)?, spot.locate(band?.max)?])?;
                self.plate(area, 0.0, theme.focus.alpha(0.08), theme.focus);
            }
        }
        None
    }

    fn edged_lines(&mut self, lines: &[[Vec2; 2]], width: f32, color: Color) {
        for (width, color) in [(width + 1.5, EDGE), (width, color)] {
            lines.iter().for_each(|&line| self.line(line, width, color));
        }
    }

    fn edged_polygon(&mut self, corners: &[[f32; 2]], placement: Affine2, color: Color) {
        let corner = |index: usize| placement.transform_point2(corners[index % corners.len()].into());
        (0..corners.len()).for_each(|index| self.line([corner(index), corner(index + 1)], 1.5, EDGE));
        self.polygon(corners, placement, color);
    }

    fn gizmo(&mut self, gizmo: &PlacedGizmo, spot: &WidgetBox, lit: Option<usize>) -> Option<Rect> {
        let (own, mut reach) = (|pixel: Vec2| spot.locate(pixel).unwrap_or_default(), Vec::new());
        for (handle, shape) in gizmo.handles() {
            let color = Color::hex(match handle {
                _ if lit == Some(handle.number()) => HELD_COLOR,
                Handle::Axis(axis) | Handle::Plane(axis) => AXIS_COLORS[axis],
                Handle::Whole => 0xf2f4f8,
            });
            match shape {
                HandleShape::Dot(middle) => self.edged_lines(&[[own(middle); 2]], 11.0, color),
                HandleShape::Patch([corner, first, second]) => {
                    let [x, y] = [first, second].map(|side| (own(corner + side) - own(corner)) / 2.0);
                    self.edged_polygon(&SQUARE, Affine2::from_cols(x, y, own(corner) + x + y), color.alpha(0.75));
                }
                HandleShape::Shaft(ends) => {
                    let [from, to] = ends.map(own);
                    let way = (to - from).normalize_or(Vec2::X);
                    self.edged_lines(&[[from, to]], 3.0, color);
                    let (tip, size): (&[_], _) =
                        if gizmo.mode() == GizmoMode::Scale { (&SQUARE, 5.5) } else { (&ARROWHEAD, 1.0) };
                    self.edged_polygon(tip, Affine2::from_cols(way * size, way.perp() * size, to), color);
                    reach.extend([from, to]);
                }
                HandleShape::Ring(lines) => {
                    let lines: Vec<_> = lines.into_iter().map(|line| line.map(own)).collect();
                    self.edged_lines(&lines, if handle == Handle::Whole { 2.0 } else { 3.0 }, color);
                    reach.extend(lines.into_iter().flatten());
                }
            }
        }
        Rect::enclosing(reach).map(|reach| reach.grown(10.0))
    }

    fn ruler(&mut self, ruler: &Ruler, spot: &WidgetBox, camera: &Projector) -> Option<()> {
        let ends = [ruler.from, ruler.to].map(|end| end + camera.world_origin);
        let [from, to] = camera.visible_part(ends)?.map(|pixel| spot.locate(pixel));
        let (theme, ends, color) = (self.theme, [from?, to?], Color::hex(HELD_COLOR));
        self.edged_lines(&[ends], 2.0, color);
        self.edged_lines(&ends.map(|end| [end; 2]), 8.0, color);
        if ruler.from != ruler.to {
            let text = shape(&ruler.text(), theme);
            let size = text.size() + self.metrics.gap * Vec2::new(2.0, 0.75);
            // It goes above a line that it would hide.
            let way = (ends[1] - ends[0]).abs();
            let lift = if way.cmplt(size * 2.0).all() { way.y / 2.0 + size.y } else { 0.0 };
            let plate = Rect::around(ends[0].midpoint(ends[1]) - Vec2::Y * lift, size);
            self.plate(plate, theme.radius, theme.surface, theme.border);
            self.text(&text, plate, 0.5, theme.text);
        }
        Some(())
    }

    fn view_cube(&mut self, camera: &Projector, lit: Option<usize>) {
        let theme = self.theme;
        for (number, face) in CubeFace::all(camera, self.rect.size()).enumerate() {
            let facing = (camera.rotation * Vec3::Z).dot(face.axes[0]);
            self.polygon(&SQUARE, face.placement, tone(theme.surface, theme.text, 0.06 + 0.2 * facing).alpha(1.0));
            if let Some(part) = lit.filter(|lit| lit / 9 == number).map(|lit| lit % 9) {
                let part = Vec2::new((part % 3) as f32, (part / 3) as f32) - 1.0;
                let ninth = Affine2::from_scale_angle_translation(0.6 - 0.4 * part.abs(), 0.0, 0.8 * part);
                self.polygon(&SQUARE, face.placement * ninth, theme.accent);
            }
            for (index, corner) in SQUARE.into_iter().enumerate() {
                let ends = [corner, SQUARE[(index + 1) % 4]].map(|end| face.placement.transform_point2(end.into()));
                let color = Color::hex(AXIS_COLORS[face.axes[1 + index % 2].abs().max_position()]);
                self.line(ends, 1.5, tone(color, theme.muted, 0.3));
            }
            let (text, ink) = (shape(face.name, theme), self.ink(theme.text));
            let placement = face.placement
                * Affine2::from_scale(Vec2::splat(0.48 / theme.text_size))
                * Affine2::from_translation(-text.size() / 2.0);
            text.draw(|_| ink, |primitive, _| self.primitives.push(primitive.under(placement)));
        }
    }
}
