//! Arrays of numbers that a graph reads by index.

use std::marker::PhantomData;

use fourfold_core::{Result, Size, require};
use fourfold_texture::{ColorSpace, Filter, Texture};

use super::expr::reading;
use super::{Expr, Lanes, Node, Operand, Source};

/// The texels in a row.
const WIDTH: usize = 2048;

/// An array of numbers or vectors for the graph of a material or of a screen effect, such as a reading for each vertex. It is
/// immutable, and clones share the data. A graph that differs only in its data compiles nothing new.
///
/// It is kept as a texture, with the bits of a number in each texel, and counts as one of the graph's textures.
#[derive(Clone, Debug, PartialEq)]
pub struct DataBuffer<T>(Texture, PhantomData<T>);

impl<T: Lanes> DataBuffer<T> {
    /// The most numbers that it may hold, counting each of a vector's.
    pub const LIMIT: usize = WIDTH * WIDTH - 1;

    /// From its elements.
    ///
    /// # Errors
    ///
    /// There are none or too many, or one is not finite.
    pub fn new(elements: &[T]) -> Result<Self> {
        let count = elements.len() * usize::from(T::WIDTH);
        require!(
            (1..=Self::LIMIT).contains(&count),
            "a data buffer holds from 1 to {} numbers, not {count}",
            Self::LIMIT
        );
        require!(elements.iter().all(|it| it.widened().is_finite()), "an element of the data buffer is not finite");
        // The first texel has the last index.
        let numbers = elements.iter().flat_map(|it| it.widened().to_array().into_iter().take(T::WIDTH.into()));
        let mut bytes: Vec<u8> =
            [(elements.len() - 1) as f32].into_iter().chain(numbers).flat_map(f32::to_le_bytes).collect();
        let (width, height) = (WIDTH.min(count + 1), (count + 1).div_ceil(WIDTH));
        bytes.resize(4 * width * height, 0);
        let texture = Texture::from_rgba(Size::new(width as u32, height as u32), bytes)?;
        Ok(Self(texture.color_space(ColorSpace::Linear).filter(Filter::Nearest), PhantomData))
    }

    /// The element at an index, which is rounded and held within the array.
    pub fn at(&self, index: impl Operand<f32>) -> Expr<T> {
        reading(
            Node::Element { texture: 0, at: 0, width: T::WIDTH },
            Source::Flat(self.0.clone()),
            index.operand().into_term(),
        )
    }
}
