//! The application's own passes over a camera's picture.

use std::sync::{Arc, OnceLock};

use fourfold_core::{Error, ErrorCode, Result, require};
use fourfold_scene3d::shader::{Lanes, Uniform, Uniforms};

/// A pass of a [`RenderGraph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PassId(pub(crate) usize);

/// A picture that a pass reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PassInput {
    /// The camera's picture, as the graph is given it.
    Picture,
    /// What another pass draws.
    Pass(PassId),
    /// What the render feature of this name draws in [`Phase::Offscreen`](crate::Phase::Offscreen), which is how a graph gets a pass
    /// that draws geometry. It is clear while no node has that feature.
    Feature(&'static str),
}

impl From<PassId> for PassInput {
    fn from(pass: PassId) -> Self {
        Self::Pass(pass)
    }
}

/// A pass's WGSL.
#[derive(Debug)]
pub struct PassCode {
    pub text: String,
    /// Once the text has been checked, a digest of it, and whether it reads the prepass.
    pub checked: OnceLock<(u64, bool)>,
}

/// A pass that works out each pixel of a picture with the application's WGSL. Clones share the source.
///
/// The source defines `fn pixel(uv: vec2f) -> vec4f`, which gives light that is multiplied by its alpha, and alpha. `uv`
/// runs from 0 at the top left to 1. It declares no bindings and no names that begin with `fourfold_`, and may call:
///
/// | Function | Gives |
/// | --- | --- |
/// | `first_input(uv)`, `second_input(uv)`, `third_input(uv)` | an input's `vec4f` at a place, or zero if there is none |
/// | `scene_distance(uv)` | how far in front of the camera what is opaque is, or a billion |
/// | `scene_normal(uv)` | its normal in world space, or zero |
/// | `uniform_value(slot)` | a uniform, as a `vec4f` |
/// | `picture_size()` | the size of the camera's picture, in physical pixels |
/// | `scene_time()` | the simulated seconds that it shows |
#[derive(Clone, Debug)]
#[non_exhaustive]
#[must_use]
pub struct RenderPass {
    /// Names it in errors, statistics and profiles.
    pub name: &'static str,
    /// What it reads: up to three pictures. The default is the camera's.
    pub inputs: Vec<PassInput>,
    /// How many times smaller than the camera's its picture is, each way, from 1 to 64. The default is 1.
    pub shrink: u32,
    /// Whether it runs. If not, what reads it gets its first input, or with none the camera's picture.
    pub enabled: bool,
    code: Arc<PassCode>,
    uniforms: Uniforms,
}

impl RenderPass {
    /// A pass from its source, which is checked when its graph is set.
    pub fn new(name: &'static str, wgsl: impl Into<String>) -> Self {
        let code = Arc::new(PassCode { text: wgsl.into(), checked: OnceLock::new() });
        Self { name, inputs: vec![PassInput::Picture], shrink: 1, enabled: true, code, uniforms: Uniforms::NONE }
    }

    /// Sets what it reads.
    pub fn inputs(self, inputs: impl IntoIterator<Item = impl Into<PassInput>>) -> Self {
        Self { inputs: inputs.into_iter().map(Into::into).collect(), ..self }
    }

    /// Sets how many times smaller its picture is.
    pub fn shrink(self, shrink: u32) -> Self {
        Self { shrink, ..self }
    }

    /// Sets a value that its source reads.
    pub fn uniform<T: Lanes>(mut self, uniform: Uniform<T>, value: T) -> Self {
        self.set_uniform(uniform, value);
        self
    }

    /// The same, in place.
    pub fn set_uniform<T: Lanes>(&mut self, uniform: Uniform<T>, value: T) {
        self.uniforms.set(uniform, value);
    }

    #[doc(hidden)]
    pub fn parts(&self) -> (&PassCode, &Uniforms) {
        (&self.code, &self.uniforms)
    }
}

/// Passes of the application's own, which join the built-in ones of a camera's picture. What the last draws takes the
/// picture's place. They run in the order that their inputs need, and one that nothing reads does not run.
///
/// It is the host's, and no part of the world's state, so no scene file or recording carries its source.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct RenderGraph {
    passes: Vec<RenderPass>,
    pub(crate) is_early: bool,
}

impl RenderGraph {
    /// The most passes that it may have.
    pub const PASS_LIMIT: usize = 64;

    /// One that is given the picture after all the camera's effects, and before what is on the screen.
    pub fn new() -> Self {
        Self::default()
    }

    /// One that is given the scene's light in a high range, before bloom, grading and tone mapping.
    pub fn before_tone_mapping() -> Self {
        Self { is_early: true, ..Self::default() }
    }

    /// Adds a pass, which is the last until another is added.
    pub fn add(&mut self, pass: RenderPass) -> PassId {
        self.passes.push(pass);
        PassId(self.passes.len() - 1)
    }

    /// Its passes, in the order in which they were added.
    pub fn passes(&self) -> &[RenderPass] {
        &self.passes
    }

    /// A pass, to change, unless it is another graph's. Set the graph again for that to show.
    pub fn pass_mut(&mut self, pass: PassId) -> Option<&mut RenderPass> {
        self.passes.get_mut(pass.0)
    }

    /// Checks all but the sources.
    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        self.check_passes().map_err(|error| Error::new(ErrorCode::InvalidRenderGraph, error.to_string()))
    }

    fn check_passes(&self) -> Result<()> {
        let count = self.passes.len();
        require!(count <= Self::PASS_LIMIT, "the graph's {count} passes are over the limit of {}", Self::PASS_LIMIT);
        // A bit for each pass that it depends on.
        let mut needs = vec![0_u64; count];
        for (RenderPass { name, inputs, shrink, uniforms, .. }, needs) in self.passes.iter().zip(&mut needs) {
            require!(inputs.len() <= 3, "the pass `{name}` has {} inputs, over the limit of 3", inputs.len());
            require!((1..=64).contains(shrink), "the pass `{name}` shrinks by {shrink}, which is not from 1 to 64");
            uniforms.check()?;
            for input in inputs {
                if let PassInput::Pass(PassId(other)) = *input {
                    require!(other < count, "the pass `{name}` reads a pass of another graph");
                    *needs |= 1 << other;
                }
            }
        }
        for between in 0..count {
            let further = needs[between];
            needs.iter_mut().filter(|needs| **needs >> between & 1 == 1).for_each(|needs| *needs |= further);
        }
        for (index, pass) in self.passes.iter().enumerate() {
            require!(
                needs[index] >> index & 1 == 0,
                "the graph has a cycle: the pass `{}` depends on itself",
                pass.name
            );
        }
        Ok(())
    }
}
