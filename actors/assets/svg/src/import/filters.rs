//! usvg's filters and blend modes in our types.

use filtra_types as ours;
use fourfold_core::Result;
use fourfold_scene2d::{FilterGraph, Group2d, GroupBlend, GroupRole};
use glam::{Affine2, Vec2};
use ours::{Input, Primitive};
use usvg::filter::{self as svg, Kind};
use usvg::{Group, NonZeroRect};

use super::Importer;

/// Maps the variants of one enumeration to those of another that have the same names.
macro_rules! alike {
    ($value:expr, $from:ty => $to:ty: $($name:ident)* $(, else $other:expr)?) => {
        match $value {
            $(<$from>::$name => <$to>::$name,)*
            $(_ => $other,)?
        }
    };
}

pub(super) fn blend_mode(mode: usvg::BlendMode) -> GroupBlend {
    alike!(mode, usvg::BlendMode => GroupBlend: Normal PlusLighter
        Multiply Screen Overlay Darken Lighten ColorDodge ColorBurn HardLight
        SoftLight Difference Exclusion Hue Saturation Color Luminosity)
}

fn rect(rect: NonZeroRect) -> ours::Rect {
    ours::Rect::new(rect.x(), rect.y(), rect.width(), rect.height())
}

fn color(usvg::Color { red, green, blue }: usvg::Color) -> ours::Color {
    let [r, g, b] = [red, green, blue].map(|part| f32::from(part) / 255.0);
    ours::Color::new(r, g, b, 1.0)
}

fn light(source: svg::LightSource) -> ours::LightSource {
    match source {
        svg::LightSource::DistantLight(it) => {
            ours::LightSource::Distant(ours::DistantLight { azimuth: it.azimuth, elevation: it.elevation })
        }
        svg::LightSource::PointLight(svg::PointLight { x, y, z }) => {
            ours::LightSource::Point(ours::PointLight { x, y, z })
        }
        svg::LightSource::SpotLight(it) => {
            let svg::SpotLight { x, y, z, points_at_x, points_at_y, points_at_z, limiting_cone_angle, .. } = it;
            let specular_exponent = it.specular_exponent.get();
            ours::LightSource::Spot(ours::SpotLight {
                x,
                y,
                z,
                points_at_x,
                points_at_y,
                points_at_z,
                specular_exponent,
                limiting_cone_angle,
            })
        }
    }
}

fn transfer(function: &svg::TransferFunction) -> ours::TransferFunction {
    match function.clone() {
        svg::TransferFunction::Identity => ours::TransferFunction::Identity,
        svg::TransferFunction::Table(values) => ours::TransferFunction::Table(values),
        svg::TransferFunction::Discrete(values) => ours::TransferFunction::Discrete(values),
        svg::TransferFunction::Linear { slope, intercept } => ours::TransferFunction::Linear { slope, intercept },
        svg::TransferFunction::Gamma { amplitude, exponent, offset } => {
            ours::TransferFunction::Gamma { amplitude, exponent, offset }
        }
    }
}

fn color_matrix(kind: &svg::ColorMatrixKind) -> ours::ColorMatrix {
    match kind {
        svg::ColorMatrixKind::Matrix(values) => ours::ColorMatrix::Matrix(std::array::from_fn(|index| values[index])),
        svg::ColorMatrixKind::Saturate(amount) => ours::ColorMatrix::Saturate(amount.get()),
        svg::ColorMatrixKind::HueRotate(degrees) => ours::ColorMatrix::HueRotate(*degrees),
        svg::ColorMatrixKind::LuminanceToAlpha => ours::ColorMatrix::LuminanceToAlpha,
    }
}

fn operator(source: svg::CompositeOperator) -> ours::CompositeOperator {
    if let svg::CompositeOperator::Arithmetic { k1, k2, k3, k4 } = source {
        return ours::CompositeOperator::Arithmetic { k1, k2, k3, k4 };
    }
    alike!(source, svg::CompositeOperator => ours::CompositeOperator: In Out Atop Xor Lighter, else ours::CompositeOperator::Over)
}

fn convolution(it: &svg::ConvolveMatrix) -> ours::ConvolveMatrix {
    ours::ConvolveMatrix {
        order_x: it.matrix().columns(),
        order_y: it.matrix().rows(),
        kernel: it.matrix().data().into(),
        divisor: Some(it.divisor().get()),
        bias: it.bias(),
        target_x: Some(it.matrix().target_x() as i32),
        target_y: Some(it.matrix().target_y() as i32),
        edge_mode: alike!(it.edge_mode(), svg::EdgeMode => ours::EdgeMode: None Duplicate Wrap),
        kernel_unit_length: None,
        preserve_alpha: it.preserve_alpha(),
    }
}

fn turbulence(it: &svg::Turbulence) -> ours::Turbulence {
    ours::Turbulence {
        base_frequency_x: it.base_frequency_x().get(),
        base_frequency_y: it.base_frequency_y().get(),
        // Each octave is half as strong as the last, so later ones change no byte.
        num_octaves: it.num_octaves().min(12) as i32,
        seed: it.seed() as f32,
        stitch_tiles: it.stitch_tiles(),
        kind: alike!(it.kind(), svg::TurbulenceKind => ours::TurbulenceType: FractalNoise Turbulence),
    }
}

/// A primitive and its inputs. If it is an image, that has the number `image`.
fn primitive(kind: &Kind, image: u32) -> (Primitive<u32>, Vec<&svg::Input>) {
    let channel = |channel| alike!(channel, svg::ColorChannel => ours::ColorChannel: R G B A);
    match kind {
        Kind::Blend(it) if it.mode() == usvg::BlendMode::PlusLighter => (
            Primitive::Composite(ours::Composite { operator: ours::CompositeOperator::Lighter }),
            vec![it.input1(), it.input2()],
        ),
        Kind::Blend(it) => {
            let mode = alike!(it.mode(), usvg::BlendMode => ours::BlendMode:
                Multiply Screen Overlay Darken Lighten ColorDodge ColorBurn HardLight
                SoftLight Difference Exclusion Hue Saturation Color Luminosity, else ours::BlendMode::Normal);
            (Primitive::Blend(ours::Blend { mode, no_composite: false }), vec![it.input1(), it.input2()])
        }
        Kind::ColorMatrix(it) => (Primitive::ColorMatrix(color_matrix(it.kind())), vec![it.input()]),
        Kind::ComponentTransfer(it) => {
            let [red, green, blue, alpha] = [it.func_r(), it.func_g(), it.func_b(), it.func_a()].map(transfer);
            (Primitive::ComponentTransfer(ours::ComponentTransfer { red, green, blue, alpha }), vec![it.input()])
        }
        Kind::Composite(it) => (
            Primitive::Composite(ours::Composite { operator: operator(it.operator()) }),
            vec![it.input1(), it.input2()],
        ),
        Kind::ConvolveMatrix(it) => (Primitive::ConvolveMatrix(convolution(it)), vec![it.input()]),
        Kind::DiffuseLighting(it) => {
            let lighting = ours::DiffuseLighting {
                surface_scale: it.surface_scale(),
                diffuse_constant: it.diffuse_constant(),
                kernel_unit_length: None,
                lighting_color: color(it.lighting_color()),
                light_source: light(it.light_source()),
            };
            (Primitive::DiffuseLighting(lighting), vec![it.input()])
        }
        Kind::SpecularLighting(it) => {
            let lighting = ours::SpecularLighting {
                surface_scale: it.surface_scale(),
                specular_constant: it.specular_constant(),
                specular_exponent: it.specular_exponent(),
                kernel_unit_length: None,
                lighting_color: color(it.lighting_color()),
                light_source: light(it.light_source()),
            };
            (Primitive::SpecularLighting(lighting), vec![it.input()])
        }
        Kind::DisplacementMap(it) => {
            let [x_channel, y_channel] = [it.x_channel_selector(), it.y_channel_selector()].map(channel);
            (
                Primitive::DisplacementMap(ours::DisplacementMap { scale: it.scale(), x_channel, y_channel }),
                vec![it.input1(), it.input2()],
            )
        }
        Kind::DropShadow(it) => {
            let (std_dev_x, std_dev_y, color, opacity) =
                (it.std_dev_x().get(), it.std_dev_y().get(), color(it.color()), it.opacity().get());
            (
                Primitive::DropShadow(ours::DropShadow {
                    dx: it.dx(),
                    dy: it.dy(),
                    std_dev_x,
                    std_dev_y,
                    color,
                    opacity,
                }),
                vec![it.input()],
            )
        }
        Kind::Flood(it) => {
            (Primitive::Flood(ours::Flood { color: color(it.color()), opacity: it.opacity().get() }), Vec::new())
        }
        Kind::GaussianBlur(it) => {
            let (std_dev_x, std_dev_y) = (it.std_dev_x().get(), it.std_dev_y().get());
            (
                Primitive::GaussianBlur(ours::GaussianBlur { std_dev_x, std_dev_y, ..Default::default() }),
                vec![it.input()],
            )
        }
        Kind::Image(_) => (Primitive::Image(image), Vec::new()),
        Kind::Merge(it) => (Primitive::Merge(ours::Merge), it.inputs().iter().collect()),
        Kind::Morphology(it) => {
            let operator = alike!(it.operator(), svg::MorphologyOperator => ours::MorphologyOperator: Erode Dilate);
            (
                Primitive::Morphology(ours::Morphology {
                    operator,
                    radius_x: it.radius_x().get(),
                    radius_y: it.radius_y().get(),
                }),
                vec![it.input()],
            )
        }
        Kind::Offset(it) => {
            // It moves by whole pixels. An exact half then goes towards zero, whatever rounding has done to the scale.
            let [dx, dy] = [it.dx(), it.dy()].map(|part| part * (1.0 - 1e-5));
            (Primitive::Offset(ours::Offset { dx, dy }), vec![it.input()])
        }
        Kind::Tile(it) => (Primitive::Tile(ours::Tile), vec![it.input()]),
        Kind::Turbulence(it) => (Primitive::Turbulence(turbulence(it)), Vec::new()),
    }
}

/// Each of its images is added to `images`, with where its content's origin is.
fn graph<'a>(source: &'a svg::Filter, images: &mut Vec<(&'a Group, Vec2)>) -> FilterGraph {
    let (mut graph, mut results) = (FilterGraph::new(rect(source.rect())), std::collections::HashMap::new());
    for step in source.primitives() {
        let (primitive, inputs) = primitive(step.kind(), images.len() as u32);
        if let Kind::Image(image) = step.kind() {
            images.push((image.root(), Vec2::new(step.rect().x(), step.rect().y())));
        }
        let input = |input: &svg::Input| match input {
            svg::Input::Reference(name) => results.get(name.as_str()).copied().unwrap_or(Input::SourceGraphic),
            svg::Input::SourceAlpha => Input::SourceAlpha,
            svg::Input::SourceGraphic => Input::SourceGraphic,
        };
        let mut node = ours::Node::new(primitive, inputs.into_iter().map(input));
        // usvg gives the whole region to a primitive that names none. Its own is then that of its inputs.
        if step.rect() != source.rect() || node.inputs.is_empty() {
            node.subregion = rect(step.rect()).into();
        }
        if step.color_interpolation() == svg::ColorInterpolation::SRGB {
            node.color_interpolation = ours::ColorInterpolation::Srgb;
        }
        results.insert(step.result(), graph.push(node));
    }
    graph
}

impl Importer<'_> {
    /// Gives a node a group's filters, or with `is_apart` a new child, and returns whichever it is.
    pub(super) fn filter(&mut self, group: &Group, mut node: usize, is_apart: bool) -> Result<usize> {
        let mut images = Vec::new();
        let look =
            Group2d::new().with_svg_filters(group.filters().iter().map(|filter| graph(filter, &mut images)).collect());
        if let Err(error) = look.check() {
            self.omit(format!("a filter is left out: {error}"));
            return Ok(node);
        }
        if is_apart {
            node = self.add(node, Affine2::IDENTITY)?;
        }
        self.nodes[node].group = Some(look);
        for (number, (content, origin)) in (0..).zip(images) {
            let own = self.add_group(node, Affine2::from_translation(origin), GroupRole::FilterImage(number))?;
            self.children(content, own)?;
        }
        Ok(node)
    }
}
