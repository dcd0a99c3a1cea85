//! The operations that a graph may have, and their types. A value is from one to four numbers wide.

use fourfold_core::{Result, require};
use serde::{Deserialize, Serialize};

use super::{Source, Uniforms};

/// Where a part of a graph is worked out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Vertex,
    Surface,
    Screen,
    Paint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Output {
    Offset,
    Color,
    Alpha,
    Metallic,
    Roughness,
    Emissive,
    Normal,
    Occlusion,
    Pixel,
    Paint,
}

impl Output {
    pub fn stage(self) -> Stage {
        match self {
            Self::Offset => Stage::Vertex,
            Self::Pixel => Stage::Screen,
            Self::Paint => Stage::Paint,
            _ => Stage::Surface,
        }
    }

    pub(super) fn width(self) -> u8 {
        match self {
            Self::Alpha | Self::Metallic | Self::Roughness | Self::Occlusion => 1,
            Self::Offset | Self::Color | Self::Emissive | Self::Normal => 3,
            Self::Pixel | Self::Paint => 4,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Input {
    Time,
    Uv,
    SecondUv,
    Position,
    Normal,
    WorldPosition,
    WorldNormal,
    TowardsEye,
    BaseColor,
    ScreenUv,
    ScreenSize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Function {
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
    Pow,
    Atan2,
    Step,
    Mix,
    Smoothstep,
    Abs,
    Floor,
    Fract,
    Sqrt,
    Exp,
    Ln,
    Sin,
    Cos,
    Normalize,
    Length,
    Dot,
    Cross,
    Noise,
    /// The second input where the first is over a half, and otherwise the third.
    Select,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Node {
    Constant(Vec<f32>),
    Input(Input),
    Uniform {
        slot: u8,
        width: u8,
    },
    Attribute {
        slot: u8,
        width: u8,
    },
    Sample {
        texture: u8,
        at: u32,
    },
    /// The picture so far, at a place.
    Picture(u32),
    /// How far away what is opaque there is.
    Distance(u32),
    Swizzle {
        of: u32,
        lanes: Vec<u8>,
    },
    Join(Vec<u32>),
    /// A single number stands for as many as the other inputs have.
    Call(Function, Vec<u32>),
    /// An element of a data buffer.
    Element {
        texture: u8,
        at: u32,
        width: u8,
    },
}

impl Node {
    pub(super) fn inputs(&self) -> &[u32] {
        match self {
            Self::Sample { at, .. }
            | Self::Element { at, .. }
            | Self::Picture(at)
            | Self::Distance(at)
            | Self::Swizzle { of: at, .. } => std::slice::from_ref(at),
            Self::Join(inputs) | Self::Call(_, inputs) => inputs,
            _ => &[],
        }
    }

    pub(super) fn inputs_mut(&mut self) -> &mut [u32] {
        match self {
            Self::Sample { at, .. }
            | Self::Element { at, .. }
            | Self::Picture(at)
            | Self::Distance(at)
            | Self::Swizzle { of: at, .. } => std::slice::from_mut(at),
            Self::Join(inputs) | Self::Call(_, inputs) => inputs,
            _ => &mut [],
        }
    }

    pub(super) fn is_known_in(&self, stage: Stage) -> bool {
        match self {
            Self::Input(Input::Uv | Input::Position) => stage != Stage::Screen,
            Self::Input(Input::SecondUv | Input::Normal) | Self::Attribute { .. } => {
                matches!(stage, Stage::Vertex | Stage::Surface)
            }

            Self::Input(Input::WorldPosition | Input::WorldNormal | Input::TowardsEye | Input::BaseColor) => {
                stage == Stage::Surface
            }
            Self::Input(Input::ScreenUv) => stage != Stage::Vertex,
            Self::Picture(_) | Self::Distance(_) => stage == Stage::Screen,
            _ => true,
        }
    }

    /// `widths` has those of its inputs.
    pub(super) fn width(&self, widths: &[u8], textures: &[Source]) -> Result<u8> {
        let given: Vec<usize> = self.inputs().iter().map(|&input| widths[input as usize].into()).collect();
        let takes = |wanted: &[usize], width: usize| {
            require!(given == wanted, "its inputs must be {wanted:?} numbers wide, and are {given:?}");
            Ok(width)
        };
        let width = match *self {
            Self::Constant(ref numbers) => {
                require!(numbers.iter().all(|number| number.is_finite()), "the constant {numbers:?} is not finite");
                numbers.len()
            }
            Self::Input(Input::Time) => 1,
            Self::Input(Input::Uv | Input::SecondUv | Input::ScreenUv | Input::ScreenSize) => 2,
            Self::Input(Input::BaseColor) => 4,
            Self::Input(_) => 3,
            Self::Uniform { slot, width } | Self::Attribute { slot, width } => {
                let slots = if matches!(self, Self::Uniform { .. }) { Uniforms::LIMIT } else { 2 };
                require!(usize::from(slot) < slots, "slot {slot} is out of range, since there are {slots}");
                width.into()
            }
            Self::Sample { texture, .. } => {
                let source = textures.get(usize::from(texture));
                require!(source.is_some(), "texture {texture} is out of range, since there are {}", textures.len());
                takes(&[if matches!(source, Some(Source::Flat(_))) { 2 } else { 3 }], 4)?
            }
            Self::Element { texture, width, .. } => {
                require!(
                    matches!(textures.get(usize::from(texture)), Some(Source::Flat(_))),
                    "texture {texture} is not a data buffer"
                );
                takes(&[1], width.into())?
            }
            Self::Picture(_) => takes(&[2], 4)?,
            Self::Distance(_) => takes(&[2], 1)?,
            Self::Swizzle { ref lanes, .. } => {
                require!(lanes.iter().all(|&lane| usize::from(lane) < given[0]), "a lane of {lanes:?} is out of range");
                lanes.len()
            }
            Self::Join(_) => given.iter().sum(),
            Self::Call(function, _) => {
                use Function::*;
                let widest = given.iter().copied().max().unwrap_or(1);
                let alike = |count: usize| {
                    require!(given.len() == count, "{function:?} takes {count} inputs, not {}", given.len());
                    require!(given.iter().all(|it| [1, widest].contains(it)), "its inputs differ in width: {given:?}");
                    Ok(widest)
                };
                match function {
                    Add | Subtract | Multiply | Divide | Min | Max | Pow | Atan2 | Step => alike(2)?,
                    Mix | Smoothstep | Select => alike(3)?,
                    Abs | Floor | Fract | Sqrt | Exp | Ln | Sin | Cos => alike(1)?,
                    Normalize => takes(&[3], 3)?,
                    Length => takes(&[widest], 1)?,
                    Dot => takes(&[widest.max(2); 2], 1)?,
                    Cross => takes(&[3; 2], 3)?,
                    Noise => takes(&[3], 1)?,
                }
            }
        };
        require!((1..=4).contains(&width), "it would be {width} numbers wide, and the range is 1 to 4");
        Ok(width as u8)
    }
}
