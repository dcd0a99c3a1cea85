//! The typed way to write a graph: values that are combined as numbers and vectors are.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::ops;
use std::sync::Arc;

use fourfold_core::{Color, Result, require};
use fourfold_texture::{Texture, TextureStack};
use glam::{Vec2, Vec3, Vec4};

use super::{Function, Input, Node, Output, ShaderGraph, Source, Uniforms, Wiring};

mod sealed {
    pub trait Sealed {}
}

/// What a graph computes with: `f32`, `Vec2`, `Vec3` or `Vec4`.
pub trait Lanes: Copy + sealed::Sealed {
    #[doc(hidden)]
    const WIDTH: u8;

    #[doc(hidden)]
    fn widened(self) -> Vec4;
}

/// What can be combined with an `Expr<T>`: a `T`, an `f32`, or an expression of either.
pub trait Operand<T> {
    #[doc(hidden)]
    fn operand(self) -> Expr<T>;
}

/// A node whose inputs are yet to be numbered.
pub(super) struct Term {
    node: Node,
    inputs: Vec<Arc<Term>>,
    source: Option<Source>,
}

impl Drop for Term {
    /// A loop can build a chain too long to drop by recursion.
    fn drop(&mut self) {
        while let Some(input) = self.inputs.pop() {
            Arc::into_inner(input).into_iter().for_each(|mut term| self.inputs.append(&mut term.inputs));
        }
    }
}

impl fmt::Debug for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.node.fmt(f)
    }
}

/// A value that the GPU works out for each vertex or pixel. It is cheap to clone, and a clone is worked out once.
///
/// The arithmetic operators and the methods act on each number of a vector apart, unless they say otherwise.
#[derive(Clone, Debug)]
#[must_use]
pub struct Expr<T>(Arc<Term>, PhantomData<T>);

fn term<T>(node: Node, inputs: Vec<Arc<Term>>) -> Expr<T> {
    Expr(Arc::new(Term { node, inputs, source: None }), PhantomData)
}

pub(super) fn call<T>(function: Function, inputs: Vec<Arc<Term>>) -> Expr<T> {
    term(Node::Call(function, vec![0; inputs.len()]), inputs)
}

pub(super) fn reading<T>(node: Node, source: Source, at: Arc<Term>) -> Expr<T> {
    Expr(Arc::new(Term { node, inputs: vec![at], source: Some(source) }), PhantomData)
}

fn sample(source: Source, at: Arc<Term>) -> Expr<Vec4> {
    reading(Node::Sample { texture: 0, at: 0 }, source, at)
}

pub(super) fn flatten(outputs: &[(Output, Arc<Term>)], reach: f32) -> Result<Wiring> {
    let (mut wiring, mut numbers) = (Wiring { reach, ..Wiring::default() }, BTreeMap::new());
    for (output, root) in outputs {
        let mut waiting = vec![root];
        while let Some(&term) = waiting.last() {
            require!(
                waiting.len().max(numbers.len()) <= ShaderGraph::NODE_LIMIT,
                "the graph has over {} nodes",
                ShaderGraph::NODE_LIMIT
            );
            if let Some(input) = term.inputs.iter().find(|input| !numbers.contains_key(&Arc::as_ptr(input))) {
                waiting.push(input);
                continue;
            }
            let mut node = term.node.clone();
            node.inputs_mut().iter_mut().zip(&term.inputs).for_each(|(to, input)| *to = numbers[&Arc::as_ptr(input)]);
            if let (Node::Sample { texture, .. } | Node::Element { texture, .. }, Some(source)) =
                (&mut node, &term.source)
            {
                let known = wiring.textures.iter().position(|known| known == source);
                *texture = known.unwrap_or(wiring.textures.len()) as u8;
                wiring.textures.extend(known.is_none().then(|| source.clone()));
            }
            numbers.entry(Arc::as_ptr(term)).or_insert_with(|| {
                wiring.nodes.push(node);
                wiring.nodes.len() as u32 - 1
            });
            waiting.pop();
        }
        wiring.outputs.insert(*output, numbers[&Arc::as_ptr(root)]);
    }
    Ok(wiring)
}

impl<T> Expr<T> {
    pub(super) fn into_term(self) -> Arc<Term> {
        self.0
    }

    fn swizzle<U>(&self, lanes: &[u8]) -> Expr<U> {
        term(Node::Swizzle { of: 0, lanes: lanes.into() }, vec![self.0.clone()])
    }
}

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident($($other:ident),*) => $function:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name(&self $(, $other: impl Operand<T>)*) -> Self {
            call(Function::$function, vec![self.0.clone() $(, $other.operand().0)*])
        }
    )*};
}

impl<T: Lanes> Expr<T> {
    functions! {
        /// The lesser.
        min(other) => Min;
        /// The greater.
        max(other) => Max;
        /// It to a power. What is negative counts as zero.
        pow(power) => Pow;
        /// The angle of the point whose Y it is.
        atan2(x) => Atan2;
        /// 0 under the edge, and otherwise 1.
        step(edge) => Step;
        /// A share of the way to another.
        mix(other, share) => Mix;
        /// From 0 at `low` to 1 at `high`, eased.
        smoothstep(low, high) => Smoothstep;
        /// Its size.
        abs() => Abs;
        /// The whole number at or under it.
        floor() => Floor;
        /// How far it is over that.
        fract() => Fract;
        /// Its square root.
        sqrt() => Sqrt;
        /// Euler's number to its power.
        exp() => Exp;
        /// Its natural logarithm.
        ln() => Ln;
        /// Its sine.
        sin() => Sin;
        /// Its cosine.
        cos() => Cos;
    }

    /// It, held between two bounds.
    pub fn clamp(&self, low: impl Operand<T>, high: impl Operand<T>) -> Self {
        self.max(low).min(high)
    }
}

macro_rules! inputs {
    ($($(#[$doc:meta])* $name:ident: $kind:ty => $input:ident;)*) => {$(
        impl Expr<$kind> {
            $(#[$doc])*
            pub fn $name() -> Self {
                term(Node::Input(Input::$input), Vec::new())
            }
        }
    )*};
}

inputs! {
    /// The simulated seconds that the picture shows. A graph that reads it is drawn again at every step.
    time: f32 => Time;
    /// The mesh's texture coordinates. For a paint they run from 0 to 1 across its shape's box, from the least X and the greatest Y.
    uv: Vec2 => Uv;
    /// Its second set.
    second_uv: Vec2 => SecondUv;
    /// The place in the mesh's own space, before any offset or skinning. For a paint it is in the path's coordinates.
    position: Vec3 => Position;
    /// The normal in the mesh's own space.
    normal: Vec3 => Normal;
    /// The place in world space.
    world_position: Vec3 => WorldPosition;
    /// The normal in world space, as the material's normal map bends it.
    world_normal: Vec3 => WorldNormal;
    /// The direction to the camera, in world space.
    towards_eye: Vec3 => TowardsEye;
    /// The material's own colour and alpha, times its map and the vertices'.
    base_color: Vec4 => BaseColor;
    /// The place in the picture, from 0 at its top left to 1.
    screen_uv: Vec2 => ScreenUv;
    /// The picture's size in physical pixels.
    screen_size: Vec2 => ScreenSize;
}

macro_rules! lanes {
    ($kind:ty: $($name:ident $lanes:expr => $to:ty),*) => {
        impl Expr<$kind> {$(
            #[doc = concat!("Its `", stringify!($name), "`.")]
            pub fn $name(&self) -> Expr<$to> {
                self.swizzle(&$lanes)
            }
        )*}
    };
}
lanes!(Vec2: x [0] => f32, y [1] => f32);
lanes!(Vec3: x [0] => f32, y [1] => f32, z [2] => f32, xy [0, 1] => Vec2, xz [0, 2] => Vec2);
lanes!(Vec4: x [0] => f32, y [1] => f32, z [2] => f32, w [3] => f32, xy [0, 1] => Vec2, xyz [0, 1, 2] => Vec3);

macro_rules! extend {
    ($($from:ty => $to:ty),*) => {$(
        impl Expr<$from> {
            /// It with one more number on the end.
            pub fn extend(&self, last: impl Operand<f32>) -> Expr<$to> {
                term(Node::Join(vec![0; 2]), vec![self.0.clone(), last.operand().0])
            }
        }
    )*};
}
extend!(f32 => Vec2, Vec2 => Vec3, Vec3 => Vec4);

impl Expr<f32> {
    /// For a screen effect, how far in front of the camera what is opaque at a place in the picture is. Where there is
    /// nothing, it is a billion.
    pub fn distance(at: Expr<Vec2>) -> Self {
        term(Node::Distance(0), vec![at.0])
    }
}

impl Expr<Vec3> {
    /// The vector of length one in its direction, or zero.
    pub fn normalize(&self) -> Self {
        call(Function::Normalize, vec![self.0.clone()])
    }

    /// The cross product.
    pub fn cross(&self, other: impl Into<Self>) -> Self {
        call(Function::Cross, vec![self.0.clone(), other.into().0])
    }

    /// Smooth noise from 0 to 1 at this place, with features about one unit across.
    pub fn noise(&self) -> Expr<f32> {
        call(Function::Noise, vec![self.0.clone()])
    }
}

impl Expr<Vec4> {
    /// A texture's colour and alpha at a place. Its bytes are sRGB unless it says otherwise.
    pub fn sample(texture: &Texture, at: Expr<Vec2>) -> Self {
        sample(Source::Flat(texture.clone()), at.0)
    }

    /// The same for a cube, an array or a volume. [`TextureStack`] says what the place means to each.
    pub fn sample_stack(stack: &TextureStack, at: Expr<Vec3>) -> Self {
        sample(Source::Stack(stack.clone()), at.0)
    }

    /// For a screen effect, the picture so far at a place: light from 0 to 1 that is multiplied by its alpha, and alpha.
    pub fn picture(at: Expr<Vec2>) -> Self {
        term(Node::Picture(0), vec![at.0])
    }
}

impl<T: Lanes> From<T> for Expr<T> {
    fn from(value: T) -> Self {
        term(Node::Constant(value.widened().to_array()[..T::WIDTH.into()].into()), Vec::new())
    }
}

impl From<Color> for Expr<Vec3> {
    fn from(color: Color) -> Self {
        Vec4::from(color).truncate().into()
    }
}

impl<T: Lanes> Operand<T> for T {
    fn operand(self) -> Expr<T> {
        self.into()
    }
}

impl<T: Lanes> Operand<T> for Expr<T> {
    fn operand(self) -> Self {
        self
    }
}

impl<T: Lanes> Operand<T> for &Expr<T> {
    fn operand(self) -> Expr<T> {
        self.clone()
    }
}

impl Operand<Vec3> for Color {
    fn operand(self) -> Expr<Vec3> {
        self.into()
    }
}

impl sealed::Sealed for f32 {}

impl Lanes for f32 {
    const WIDTH: u8 = 1;

    fn widened(self) -> Vec4 {
        Vec4::X * self
    }
}

macro_rules! vectors {
    ($($kind:ident $width:literal),*) => {$(
        impl sealed::Sealed for $kind {}

        impl Lanes for $kind {
            const WIDTH: u8 = $width;

            fn widened(self) -> Vec4 {
                Vec4::from_array(std::array::from_fn(|lane| if lane < $width { self[lane] } else { 0.0 }))
            }
        }

        impl Expr<$kind> {
            /// Its length.
            pub fn length(&self) -> Expr<f32> {
                call(Function::Length, vec![self.0.clone()])
            }

            /// The dot product.
            pub fn dot(&self, other: impl Into<Self>) -> Expr<f32> {
                call(Function::Dot, vec![self.0.clone(), other.into().0])
            }
        }

        impl Operand<$kind> for f32 {
            fn operand(self) -> Expr<$kind> {
                $kind::splat(self).into()
            }
        }

        impl Operand<$kind> for &Expr<f32> {
            fn operand(self) -> Expr<$kind> {
                self.swizzle(&[0; $width])
            }
        }

        impl Operand<$kind> for Expr<f32> {
            fn operand(self) -> Expr<$kind> {
                self.swizzle(&[0; $width])
            }
        }
    )*};
}
vectors!(Vec2 2, Vec3 3, Vec4 4);

macro_rules! operators {
    ($($name:ident $method:ident $function:ident),*) => {$(
        impl<T: Lanes, O: Operand<T>> ops::$name<O> for Expr<T> {
            type Output = Self;

            fn $method(self, other: O) -> Self {
                call(Function::$function, vec![self.0, other.operand().0])
            }
        }

        impl<T: Lanes, O: Operand<T>> ops::$name<O> for &Expr<T> {
            type Output = Expr<T>;

            fn $method(self, other: O) -> Expr<T> {
                self.clone().$method(other)
            }
        }

        impl<T: Lanes> ops::$name<Expr<T>> for f32 {
            type Output = Expr<T>;

            fn $method(self, other: Expr<T>) -> Expr<T> {
                call(Function::$function, vec![Expr::from(self).0, other.0])
            }
        }
    )*};
}
operators!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide);

impl<T: Lanes> ops::Neg for Expr<T> {
    type Output = Self;

    fn neg(self) -> Self {
        0.0 - self
    }
}

/// One of the 16 values that each material or screen effect holds for its graph. Changing one compiles nothing, and
/// nodes whose values differ are still drawn together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Uniform<T>(u8, PhantomData<T>);

impl<T: Lanes> Uniform<T> {
    /// The one in a slot from 0 to 15. Any other does not compile.
    pub const fn at<const SLOT: u8>() -> Self {
        const { assert!((SLOT as usize) < Uniforms::LIMIT, "a uniform's slot is from 0 to 15") };
        Self(SLOT, PhantomData)
    }

    /// Its value, in a graph.
    pub fn expr(self) -> Expr<T> {
        term(Node::Uniform { slot: self.0, width: T::WIDTH }, Vec::new())
    }

    pub(super) fn slot(self) -> usize {
        self.0.into()
    }
}

/// One of the two values of the application's own that a mesh may have for each vertex. On a mesh that lacks it, it is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attribute<T>(u8, PhantomData<T>);

impl<T: Lanes> Attribute<T> {
    /// The first.
    pub const FIRST: Self = Self(0, PhantomData);
    /// The second.
    pub const SECOND: Self = Self(1, PhantomData);

    /// Its value, in a graph.
    pub fn expr(self) -> Expr<T> {
        term(Node::Attribute { slot: self.0, width: T::WIDTH }, Vec::new())
    }

    pub(crate) fn slot(self) -> usize {
        self.0.into()
    }
}
