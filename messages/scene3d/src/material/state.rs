//! What a material's fragments do to the picture, and to its depth and stencil buffers.

use fourfold_core::setters;
use serde::{Deserialize, Serialize};

/// How a material's colour joins what is behind it. With any but `Normal`, it is drawn among the blended things.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum BlendMode {
    /// It covers it, as far as its alpha says.
    #[default]
    Normal,
    /// It adds to it, as a flame does.
    Add,
    /// It takes away from it.
    Subtract,
    /// It darkens it, as tinted glass does.
    Multiply,
    /// It lightens it, and never passes white.
    Screen,
}

/// How a material's reference value must compare with the one in the stencil buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum StencilTest {
    /// It always passes.
    #[default]
    Always,
    /// It never passes.
    Never,
    /// They are equal.
    Equal,
    /// They differ.
    NotEqual,
    /// The reference is less.
    Less,
    /// The reference is less, or they are equal.
    LessOrEqual,
    /// The reference is greater.
    Greater,
    /// The reference is greater, or they are equal.
    GreaterOrEqual,
}

/// What happens to the value in the stencil buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum StencilOp {
    /// Nothing.
    #[default]
    Keep,
    /// It becomes zero.
    Zero,
    /// It becomes the reference.
    Replace,
    /// Its bits are flipped.
    Invert,
    /// It gains one, and wraps at 256.
    Increment,
    /// It loses one, and wraps at zero.
    Decrement,
}

/// How a material tests and changes the stencil buffer, which has eight bits a pixel and starts each picture at zero.
///
/// Opaque materials that change it are drawn before those that do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
#[must_use]
pub struct StencilState {
    /// What must hold for a fragment to be drawn.
    pub test: StencilTest,
    /// The value that is compared and written.
    pub reference: u8,
    /// The bits that are compared.
    pub read_mask: u8,
    /// The bits that are written.
    pub write_mask: u8,
    /// What happens where it is drawn.
    pub on_pass: StencilOp,
    /// What happens where it fails the test.
    pub on_fail: StencilOp,
    /// What happens where it passes the test and is hidden by something nearer.
    pub on_hidden: StencilOp,
}

impl StencilState {
    /// Draws only where the test holds, and changes nothing.
    pub const fn only(test: StencilTest, reference: u8) -> Self {
        let keep = StencilOp::Keep;
        Self { test, reference, read_mask: 255, write_mask: 255, on_pass: keep, on_fail: keep, on_hidden: keep }
    }

    /// Writes a value wherever it is drawn.
    pub const fn write(reference: u8) -> Self {
        Self { on_pass: StencilOp::Replace, ..Self::only(StencilTest::Always, reference) }
    }

    setters! {
        /// Sets the bits that are compared.
        read_mask: u8;
        /// Sets the bits that are written.
        write_mask: u8;
        /// Sets what happens where it is drawn.
        on_pass: StencilOp;
        /// Sets what happens where it fails the test.
        on_fail: StencilOp;
        /// Sets what happens where it passes the test and is hidden.
        on_hidden: StencilOp;
    }

    #[doc(hidden)]
    pub fn writes(&self) -> bool {
        [self.on_pass, self.on_fail, self.on_hidden] != [StencilOp::Keep; 3]
    }
}
