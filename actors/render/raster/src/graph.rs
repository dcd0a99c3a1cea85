//! Works out a paint's shader graph, as the WGSL that is written for it does.

use std::sync::Arc;

use fourfold_scene2d::ShaderPaint;
use fourfold_scene3d::shader::{Function, Input, Node, Stage};
use glam::{Affine2, UVec3, Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::images::Sampler;
use crate::light::{TABLES, straightened};
use crate::projection::Pixel;

pub(crate) struct Program {
    pub(crate) paint: Arc<ShaderPaint>,
    pub(crate) sampler: Option<Sampler>,
    pub(crate) uv_from_form: Affine2,
    pub(crate) time: f32,
    pub(crate) screen: Vec2,
}

fn scramble(seed: u32) -> u32 {
    let once = (seed ^ (seed >> 16)).wrapping_mul(2_146_121_005);
    let twice = (once ^ (once >> 15)).wrapping_mul(2_221_713_035);
    twice ^ (twice >> 16)
}

fn eased(share: Vec4) -> Vec4 {
    let share = share.max(Vec4::ZERO).min(Vec4::ONE);
    share * share * (3.0 - 2.0 * share)
}

fn noise(at: Vec4) -> f32 {
    let (cell, far_shares) = (at.floor().xyz().as_ivec3().as_uvec3(), eased(at.fract_gl()).xyz());
    let corner = |index: u32| {
        let far = UVec3::new(index, index >> 1, index >> 2) & 1;
        let seed = cell.wrapping_add(far).wrapping_mul(UVec3::new(1, 1_597_334_677, 3_812_015_801));
        let share = Vec3::select(far.cmpeq(UVec3::ONE), far_shares, 1.0 - far_shares).element_product();
        (scramble(seed.x ^ seed.y ^ seed.z) >> 8) as f32 / 16_777_215.0 * share
    };
    (0..8).map(corner).sum()
}

/// `width` is how many numbers the first input has.
fn call(function: Function, [a, b, c]: [Vec4; 3], width: usize) -> Vec4 {
    let each = |of: fn(f32, f32) -> f32| Vec4::from_array(std::array::from_fn(|lane| of(a[lane], b[lane])));
    let dot = |other: Vec4| (a * other).to_array()[..width].iter().sum::<f32>();
    match function {
        Function::Add => a + b,
        Function::Subtract => a - b,
        Function::Multiply => a * b,
        Function::Divide => a / b,
        Function::Min => a.min(b),
        Function::Max => a.max(b),
        Function::Pow => each(|base, power| base.max(0.0).powf(power)),
        Function::Atan2 => each(f32::atan2),
        Function::Step => Vec4::select(a.cmpge(b), Vec4::ONE, Vec4::ZERO),
        Function::Mix => a + (b - a) * c,
        Function::Smoothstep => eased((a - b) / (c - b)),
        Function::Select => Vec4::select(a.cmpgt(Vec4::splat(0.5)), b, c),
        Function::Abs => a.abs(),
        Function::Floor => a.floor(),
        Function::Fract => a.fract_gl(),
        Function::Sqrt => a.map(f32::sqrt),
        Function::Exp => a.map(f32::exp),
        Function::Ln => a.map(f32::ln),
        Function::Sin => a.map(f32::sin),
        Function::Cos => a.map(f32::cos),
        Function::Normalize => a.xyz().normalize_or_zero().extend(0.0),
        Function::Length => Vec4::splat(dot(a).sqrt()),
        Function::Dot => Vec4::splat(dot(b)),
        Function::Cross => a.xyz().cross(b.xyz()).extend(0.0),
        Function::Noise => Vec4::splat(noise(a)),
    }
}

fn gathered(numbers: impl Iterator<Item = f32>) -> Vec4 {
    let mut value = Vec4::ZERO;
    numbers.enumerate().for_each(|(lane, number)| value[lane] = number);
    value
}

impl Program {
    /// Straight light at a point of the form, which is at a place in the picture. `values` is room for those of its nodes.
    pub(crate) fn color(&self, at: Vec2, place: Vec2, values: &mut Vec<Vec4>) -> Vec4 {
        let (graph, uniforms) = self.paint.parts();
        let (nodes, mut last) = (&graph.wiring().nodes, Vec4::ZERO);
        values.resize(nodes.len(), Vec4::ZERO);
        for &number in graph.order(Stage::Paint) {
            let (of, flat) = (|node: &u32| values[*node as usize], |value: Vec2| Vec4::from((value, 0.0, 0.0)));
            let value = match &nodes[number as usize] {
                Node::Constant(numbers) => gathered(numbers.iter().copied()),
                Node::Input(Input::Time) => Vec4::splat(self.time),
                Node::Input(Input::Position) => flat(at),
                Node::Input(Input::Uv) => flat(self.uv_from_form.transform_point2(at)),
                Node::Input(Input::ScreenUv) => flat(place / self.screen),
                Node::Input(Input::ScreenSize) => flat(self.screen),
                Node::Uniform { slot, .. } => uniforms.values().get(usize::from(*slot)).copied().unwrap_or_default(),
                Node::Sample { at, .. } => self.sampler.as_ref().map_or(Vec4::ZERO, |sampler| {
                    let pixel = Pixel { at: of(at).xy() * sampler.size(), across: Vec2::ZERO, down: Vec2::ZERO };
                    straightened(sampler.color(pixel, &TABLES))
                }),
                Node::Swizzle { of: whole, lanes } => gathered(lanes.iter().map(|&lane| of(whole)[lane.into()])),
                Node::Join(parts) => gathered(
                    parts.iter().flat_map(|part| of(part).to_array().into_iter().take(graph.width(*part).into())),
                ),
                Node::Call(function, inputs) => call(
                    *function,
                    [0, 1, 2].map(|it| inputs.get(it).map_or(Vec4::ZERO, of)),
                    graph.width(inputs[0]).into(),
                ),
                Node::Input(_)
                | Node::Attribute { .. }
                | Node::Element { .. }
                | Node::Picture(_)
                | Node::Distance(_) => unreachable!("a paint's graph has been checked"),
            };
            // A single number stands for as many as are needed.
            last = if graph.width(number) == 1 { value.xxxx() } else { value };
            values[number as usize] = last;
        }
        last.max(Vec4::ZERO).min(Vec4::ONE)
    }
}
